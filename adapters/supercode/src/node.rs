//! Turns inputs into calls of the crate, and what its passes do into outputs.

use std::collections::VecDeque;
use std::io::Write;
use std::os::unix::net::UnixStream;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use supercode_harness::mail_watch::{
    IDLE_SUBSCRIPTION_LIFETIME, LOCAL_WAKE_LIFETIME, REMOTE_WAKE_LIFETIME, WAKE_ATTEMPTS,
};
use supercode_harness::mailbox::now_ms;

use crate::pass::{Passes, Progress};
use crate::records::Records;
use crate::sessions::{PANE_PREFIX, Sessions};
use crate::stand_in::Knock;
use crate::wire::{Event, Kind, Message, Outcome, Reply};
use crate::{mail, names};

/// Something that a pass did, to be told to the harness.
enum Report {
    /// An output that gets no answer.
    Fact(Value),
    /// An offer or a carry, with the stand-in that waits for the answer, if there is one.
    Attempt(Value, Option<UnixStream>),
}

/// The crate as a node. It has one attempt open at most, as the crate does.
pub struct Node {
    sessions: Sessions,
    passes: Passes,
    records: Records,
    /// Oldest first. An attempt stays at the front while it is open, and holds back the rest.
    reports: VecDeque<Report>,
    attempt_is_open: bool,
    pass_is_running: bool,
    /// Whether an input has come since the last pass began.
    pass_is_wanted: bool,
    calls: u64,
}

impl Node {
    /// Takes up whatever an earlier process left in the data folder.
    pub fn start() -> Result<Self> {
        let sessions = Sessions::default();
        sessions.publish()?;
        let mut records = Records::default();
        // The process that made them reported these.
        records.news()?;
        Ok(Self {
            sessions,
            passes: Passes::new()?,
            records,
            reports: VecDeque::new(),
            attempt_is_open: false,
            pass_is_running: false,
            pass_is_wanted: false,
            calls: 0,
        })
    }

    /// The reply to an input, once the crate is at rest or blocked on the harness.
    pub fn handle(&mut self, event: Event) -> Result<Reply> {
        self.pass_is_wanted |= !matches!(event, Event::Inspect { .. } | Event::Answer { .. });
        let mut outputs = Vec::from_iter(self.take(event)?);
        self.settle(&mut outputs)?;
        // A pass that is blocked cannot be followed by another.
        let next_tick_ms = if self.attempt_is_open { None } else { mail::next_due_ms()? };
        Ok(Reply { outputs, next_tick_ms: next_tick_ms.map(|due_ms| due_ms.max(now_ms())) })
    }

    fn take(&mut self, event: Event) -> Result<Option<Value>> {
        Ok(match event {
            Event::Init { sessions, .. } => {
                sessions.iter().try_for_each(|session| self.sessions.update(session))?;
                Some(ready()?)
            }
            Event::Session(session) => {
                self.sessions.update(&session)?;
                None
            }
            Event::Inject { call, caller, request } => {
                let receipt = json!({"accepted": true, "message_id": mail::send(&caller, &request)?});
                Some(json!({"type": "receipt", "call": call, "receipt": receipt}))
            }
            Event::Answer { outcome } => {
                self.attempt_is_open = false;
                if let Some(Report::Attempt(_, Some(stand_in))) = self.reports.pop_front() {
                    answer(stand_in, outcome)?;
                }
                None
            }
            Event::File { call, message } => {
                let to = names::address(None, &message.session_id)?;
                let known = self.sessions.knows(&to.session_id);
                if known {
                    mail::take_in(&to, &message)?;
                }
                Some(
                    json!({"type": "file_result", "call": call, "outcome": if known { "filed" } else { "refused" }}),
                )
            }
            Event::Read { call, session_id } => {
                let messages = mail::read(&names::address(None, &session_id)?)?;
                Some(json!({"type": "mail", "call": call, "messages": messages}))
            }
            Event::Inspect { call } => {
                Some(json!({"type": "state", "call": call, "messages": mail::states()?}))
            }
            Event::Tick => None,
        })
    }

    /// Drives passes and gives out their reports, until an attempt is open or nothing is left to do.
    fn settle(&mut self, outputs: &mut Vec<Value>) -> Result<()> {
        while !self.attempt_is_open {
            match self.reports.front_mut() {
                Some(Report::Fact(output)) => {
                    outputs.push(output.take());
                    self.reports.pop_front();
                }
                Some(Report::Attempt(output, _)) => {
                    self.calls += 1;
                    output["call"] = self.calls.into();
                    outputs.push(output.take());
                    self.attempt_is_open = true;
                }
                None if self.pass_is_running => self.follow_pass()?,
                None if self.pass_is_wanted => {
                    (self.pass_is_wanted, self.pass_is_running) = (false, true);
                    self.passes.start();
                }
                None => break,
            }
        }
        Ok(())
    }

    fn follow_pass(&mut self) -> Result<()> {
        let progress = self.passes.wait()?;
        let news = self.records.news()?;
        self.reports.extend(news.notices.iter().map(noticed));
        self.reports.extend(news.doorless.iter().map(|messages| offer(messages, None)));
        for record in &news.expiries {
            let mut expired = mail::expiry(record);
            expired["type"] = "expired".into();
            expired["message_id"] = names::decode_id(&record.id)?.into();
            self.reports.push_back(Report::Fact(expired));
        }
        match progress {
            Progress::Done => self.pass_is_running = false,
            Progress::Knocked(Knock::Door { pane, id, text }, stand_in) => {
                self.at_door(&pane, &id, text, stand_in)?
            }
            Progress::Knocked(Knock::Hub(parcel), stand_in) => {
                let message = mail::message(&parcel.to, &parcel.envelope)?;
                // A notice for another machine is in no mailbox here, so this is the first sight of it.
                self.reports.extend(mail::is_own_notice(&parcel.envelope).then(|| noticed(&message)));
                self.reports
                    .push_back(Report::Attempt(json!({"type": "carry", "message": message}), Some(stand_in)));
            }
        }
        Ok(())
    }

    fn at_door(&mut self, pane: &str, id: &str, typed: String, stand_in: UnixStream) -> Result<()> {
        let session = pane.strip_prefix(PANE_PREFIX).context("not a session's pane")?;
        let to = names::address(None, &names::decode(session)?)?;
        let stored = mail::mailbox(&to)?.find(id)?.context("the crate typed a message that is not filed")?;
        let mut message = mail::message(&to, &stored.envelope)?;
        let is_user_turn = message.kind == Kind::UserTurn;
        // The crate has the pane daemon look at the composer, so TURN-1 is shimmed.
        if is_user_turn && self.sessions.has_draft(session) {
            return answer(stand_in, Outcome::Failed);
        }
        message.text = names::decode_text(&if is_user_turn { typed } else { mail::unwrap_text(&typed)? });
        self.reports.push_back(offer(&[message], Some(stand_in)));
        Ok(())
    }
}

fn offer(messages: &[Message], stand_in: Option<UnixStream>) -> Report {
    let session_id = messages.first().map(|message| &message.session_id);
    Report::Attempt(json!({"type": "offer", "session_id": session_id, "messages": messages}), stand_in)
}

fn noticed(Message { message_id, in_reply_to, notice, .. }: &Message) -> Report {
    Report::Fact(
        json!({"type": "noticed", "message_id": message_id, "in_reply_to": in_reply_to, "notice": notice}),
    )
}

/// Words an outcome as the pane daemon or the hub would.
fn answer(mut stand_in: UnixStream, outcome: Outcome) -> Result<()> {
    let answer = match outcome {
        Outcome::Ok => json!({"delivered": true}),
        Outcome::Failed => json!({"delivered": false}),
        Outcome::Filed => json!({"code": 0}),
        Outcome::Offline => json!({"code": 1, "text": "machine_offline"}),
        Outcome::Refused | Outcome::Unreachable => json!({"code": 1, "text": format!("{outcome:?}")}),
    };
    Ok(stand_in.write_all(answer.to_string().as_bytes())?)
}

fn ready() -> Result<Value> {
    const LOCK_FILE: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.lock"));
    let entry = LOCK_FILE.split_once("name = \"supercode-harness\"\nversion = \"");
    let (version, _) =
        entry.and_then(|(_, rest)| rest.split_once('"')).context("no version in Cargo.lock")?;
    Ok(json!({
        "type": "ready",
        "protocol": 1,
        "name": "supercode-harness",
        "version": version,
        "profiles": ["wake", "carrier", "idle_notice", "user_turn"],
        "shimmed": ["MSG-3", "CARRY-2", "TURN-1"],
        "params": {
            "wake_attempts": WAKE_ATTEMPTS,
            "local_wake_lifetime_ms": LOCAL_WAKE_LIFETIME.as_millis(),
            "remote_wake_lifetime_ms": REMOTE_WAKE_LIFETIME.as_millis(),
            "idle_subscription_lifetime_ms": IDLE_SUBSCRIPTION_LIFETIME.as_millis(),
            // Constants that the crate keeps private, or that 0.5.144 lacks.
            "first_retry_ms": 2_000,
            "last_retry_ms": 300_000,
            "offline_ceiling_ms": mail::OFFLINE_CEILING_MS,
            // Text goes to a pane as one argument, which Linux holds to 128 KiB, and escaping can make it five times as long.
            "max_text_bytes": 25_000,
            // The crate polls, and a subscription is expired by the first poll past its lifetime.
            "slack_ms": 1,
        },
    }))
}
