//! The bare costs that the simulation is compared with.

use std::{
    env, future,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    time::Duration,
};

use inbox_protocol::{
    Call, Expiry, ExpiryReason, Input, InputKind, Message, Node, NodeError, NodeFactory, Output, Params,
    Profile, Ready, Receipt, Reply, Timestamp,
};
use serde_json::json;

use crate::{Fallible, sample::Sample};

/// How many idle steps are timed, to be scaled.
const SLICE: u64 = 20_000;

/// What so many steps of 1 ms cost turmoil, with so many hosts that do nothing.
pub fn idle_steps(hosts: usize, steps: u64) -> Fallible<Sample> {
    let mut sim = turmoil::Builder::new().tick_duration(Duration::from_millis(1)).build();
    (0..hosts).for_each(|host| sim.host(format!("host-{host}"), future::pending));
    let slice = Sample::of(|| (0..SLICE).try_for_each(|_| sim.step().map(drop)).map(|()| 0))?;
    Ok(slice.scaled(steps as f64 / SLICE as f64))
}

/// Sends each line to another process, and waits for it to come back.
pub fn echo(lines: &[String]) -> Fallible<Sample> {
    Sample::of(|| {
        let mut child = Command::new(env::current_exe()?)
            .arg("echo")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("no pipes")?;
        let (mut output, mut echoed) = (BufReader::new(output), String::new());
        for line in lines {
            input.write_all(line.as_bytes())?;
            echoed.clear();
            output.read_line(&mut echoed)?;
        }
        drop(input);
        child.wait()?;
        Ok(0)
    })
}

/// Installs [`Prober`]s, which need no folder.
pub struct Probers;

impl NodeFactory for Probers {
    fn install(&self) -> Box<dyn inbox_protocol::Installation> {
        Prober::default.install()
    }

    fn uses_data_dir(&self) -> bool {
        false
    }
}

/// Makes the carries of `offline-ceiling`, and does nothing else.
#[derive(Default)]
struct Prober {
    params: Params,
    /// The message, and when it expires.
    mail: Option<(Message, Timestamp)>,
    calls: u64,
}

impl Prober {
    fn carry(&mut self) -> Option<Output> {
        self.calls += 1;
        self.mail
            .as_ref()
            .map(|(message, _)| Output::Carry { call: Call(self.calls), message: message.clone() })
    }
}

impl Node for Prober {
    fn handle(&mut self, input: &Input) -> Result<Reply, NodeError> {
        let (now, mut reply) = (input.now_ms, Reply::default());
        match &input.kind {
            InputKind::Init(init) => {
                self.params = init.params;
                reply.outputs.push(Output::Ready(Box::new(Ready::new("prober", "1", Profile::ALL))));
            }
            &InputKind::Inject { call, .. } => {
                let message = json!({
                    "message_id": "a-1", "machine": "b", "session_id": "s1", "kind": "message", "caller": "ops",
                    "text": "[m]", "source": "external_inbox", "importance": "normal",
                });
                let message = serde_json::from_value(message).map_err(NodeError::new)?;
                self.mail = Some((message, now + self.params.offline_ceiling_ms));
                let receipt =
                    Receipt { accepted: true, message_id: Some("a-1".into()), ..Receipt::default() };
                reply.outputs.extend([Output::Receipt { call, receipt }].into_iter().chain(self.carry()));
            }
            InputKind::Tick => reply.outputs.extend(self.carry()),
            InputKind::CarryResult { .. } => match self.mail.take_if(|(_, expires)| *expires <= now) {
                Some((Message { message_id, .. }, _)) => {
                    let expiry = Expiry { at_ms: now, attempts: 0, reason: ExpiryReason::Offline };
                    reply.outputs.push(Output::Expired { message_id, expiry, detail: None });
                }
                None => reply.next_tick_ms = Some(now + self.params.last_retry_ms),
            },
            _ => reply.next_tick_ms = self.mail.as_ref().map(|&(_, expires)| expires),
        }
        Ok(reply)
    }
}
