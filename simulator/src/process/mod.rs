//! Nodes that are external commands, speaking the adapter protocol on standard input and output.
//!
//! Whatever such a command does, an exchange ends within the time-out and in bounded memory, and
//! nothing that it started in its process group outlives its [`Adapter`].

mod diagnose;
mod log;
mod pipes;
mod registry;
mod standby;
#[cfg(test)]
mod tests;

use std::{ffi::OsString, fmt, process::Command, sync::Arc, time::Duration};

pub use diagnose::{not_started, quote};
use inbox_protocol::open::{
    Input, InputKind, Installation, MachineId, Node, NodeError, NodeFactory, OpenNode, Output, Prepare, Reply,
};
pub use log::LogTail;
use pipes::{Fault, Pipes};
pub use registry::{Exit, Group, TempFolder, clean_up};
use standby::Standby;

/// How long a node has for one exchange, unless [`Adapter::reply_timeout`] says otherwise (WIRE-1).
pub const DEFAULT_REPLY_TIMEOUT: Duration = Duration::from_secs(10);

/// The longest reply. It leaves room for a `mail` of over a hundred texts of the default largest size.
pub const MAX_LINE_BYTES: usize = 128 << 20;

/// One of an adapter's three standard streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Its standard input.
    Input,
    /// Its standard output.
    Reply,
    /// Its standard error.
    Log,
}

impl fmt::Display for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Input => ">",
            Self::Reply => "<",
            Self::Log => "!",
        })
    }
}

type Tap = Arc<dyn Fn(&MachineId, Stream, &str) + Send + Sync>;

/// An implementation behind a command. Each node has a process group of its own.
#[derive(Clone)]
pub struct Adapter {
    program: OsString,
    args: Vec<OsString>,
    reply_timeout: Duration,
    tap: Option<Tap>,
    standby: Standby,
    /// With this, each node is a new process.
    prepare: Option<Prepare>,
}

impl Adapter {
    /// Runs `program` with `args`, as they are: no shell reads them.
    pub fn new(program: impl Into<OsString>, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            program: program.into(),
            args: args.into_iter().map(Into::into).collect(),
            reply_timeout: DEFAULT_REPLY_TIMEOUT,
            tap: None,
            standby: Standby::default(),
            prepare: None,
        }
    }

    /// Sets the real time that a node has to take one input and reply to it.
    pub fn reply_timeout(mut self, reply_timeout: Duration) -> Self {
        self.reply_timeout = reply_timeout;
        self
    }

    /// Shows every line to and from every node to `tap`, unescaped.
    pub fn tap(mut self, tap: impl Fn(&MachineId, Stream, &str) + Send + Sync + 'static) -> Self {
        self.tap = Some(Arc::new(tap));
        self
    }

    fn start(&self) -> Result<Box<dyn Node>, NodeError> {
        Ok(Box::new(Process {
            pipes: self.standby.take().map_or_else(|| self.spawn(), Ok)?,
            adapter: self.clone(),
            machine: "".into(),
            is_reusable: false,
            outgoing: Vec::new(),
        }))
    }

    fn spawn(&self) -> Result<Pipes, NodeError> {
        let mut command = Command::new(&self.program);
        command.args(&self.args);
        self.prepare.iter().for_each(|prepare| prepare(&mut command));
        Pipes::spawn(command).map_err(|cause| diagnose::not_started(&self.program, &cause))
    }
}

impl fmt::Display for Adapter {
    /// The command's words, for people. They are not quoted for a shell.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.program.display())?;
        self.args.iter().try_for_each(|arg| write!(f, " {}", arg.display()))
    }
}

impl NodeFactory for Adapter {
    fn install(&self) -> Box<dyn Installation> {
        let adapter = self.clone();
        Box::new(move || adapter.start())
    }

    fn install_as_processes(&self, prepare: Prepare) -> Option<Box<dyn Installation>> {
        Some(Self { standby: Standby::default(), prepare: Some(prepare), ..self.clone() }.install())
    }
}

struct Process {
    pipes: Pipes,
    adapter: Adapter,
    /// Learnt from `init`, for the tap.
    machine: MachineId,
    /// Its `ready` said so, and no exchange has failed.
    is_reusable: bool,
    outgoing: Vec<u8>,
}

impl Process {
    fn exchange(&mut self, input: &Input) -> Result<Reply, NodeError> {
        self.outgoing.clear();
        serde_json::to_writer(&mut self.outgoing, input).map_err(NodeError::new)?;
        self.outgoing.push(b'\n');

        let show = |stream, bytes: &[u8]| {
            if let Some(tap) = &self.adapter.tap {
                String::from_utf8_lossy(bytes).lines().for_each(|line| tap(&self.machine, stream, line));
            }
        };
        show(Stream::Input, &self.outgoing);
        let reply = match self.pipes.exchange(&self.outgoing, self.adapter.reply_timeout, &show) {
            Ok(line) => {
                show(Stream::Reply, line);
                diagnose::parse(line)?
            }
            Err(fault) => return Err(diagnose::explain(fault, self.pipes.unread())),
        };
        // After `ready`, the next exchange reports it: timing must not decide whether a node started.
        if !self.pipes.unread().is_empty() && !matches!(input.kind, InputKind::Init(_)) {
            return Err(diagnose::explain(Fault::Unasked, self.pipes.unread()));
        }
        Ok(reply)
    }
}

impl OpenNode for Process {
    fn answer(&mut self, input: &Input) -> Result<Reply, NodeError> {
        if let InputKind::Init(init) = &input.kind {
            self.machine = init.machine.clone();
        }
        let mut reply = self.exchange(input);
        // A spare can fail for having been started beside another process, as on a port that is taken.
        if reply.is_err() && self.pipes.is_spare && self.pipes.has_read_nothing() {
            self.adapter.standby.give_up_spares();
            self.pipes = self.adapter.spawn()?;
            reply = self.exchange(input);
        }
        let reply = reply.map_err(|error| NodeError { stderr: self.pipes.log_tail(), ..error });
        match reply.as_ref().map(|reply| reply.outputs.first()) {
            Ok(Some(Output::Ready(ready))) => {
                self.is_reusable = ready.reusable == Some(true) && self.adapter.prepare.is_none()
            }
            Ok(_) => {}
            Err(_) => self.is_reusable = false,
        }
        if self.is_reusable && matches!(input.kind, InputKind::Init(_)) {
            self.adapter.standby.add_spares(|| self.adapter.spawn().ok());
        }
        reply
    }

    fn log_tail(&mut self) -> Option<String> {
        self.pipes.log_tail()
    }

    fn retire(mut self: Box<Self>) {
        if self.is_reusable {
            self.pipes.forget_log();
            self.adapter.standby.retire(self.pipes);
        }
    }
}
