//! As much of the adapter protocol as the declared profiles need. `docs/adapter.md` gives the meanings.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One line from the harness.
#[derive(Deserialize)]
pub struct Input {
    pub now_ms: i64,
    #[serde(flatten)]
    pub event: Event,
}

/// What an input says.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Init {
        machine: String,
        data_dir: PathBuf,
        sessions: Vec<Session>,
    },
    Session(Session),
    Inject {
        call: u64,
        caller: String,
        request: Request,
    },
    #[serde(rename = "offer_result", alias = "carry_result")]
    Answer {
        outcome: Outcome,
    },
    File {
        call: u64,
        message: Message,
    },
    Read {
        call: u64,
        session_id: String,
    },
    Inspect {
        call: u64,
    },
    #[serde(other)]
    Tick,
}

/// A local session as it is now.
#[derive(Deserialize)]
pub struct Session {
    pub session_id: String,
    pub state: State,
    pub draft: bool,
}

/// What a session is doing.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Idle,
    Busy,
    Ended,
}

/// The answer to an offer or a carry.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Ok,
    Failed,
    Filed,
    Refused,
    Offline,
    Unreachable,
}

/// A request. Without the `inbox` profile it is always well formed and `after_turn`.
#[derive(Deserialize)]
pub struct Request {
    pub session_id: String,
    pub text: String,
    pub machine: Option<String>,
    pub kind: Option<Kind>,
    pub notify_when_idle: Option<bool>,
    pub from: Option<String>,
}

/// What sort of mail a message is.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Message,
    UserTurn,
    Notice,
}

/// A message as it is offered, carried and read.
#[derive(Deserialize, Serialize)]
pub struct Message {
    pub message_id: String,
    pub machine: String,
    pub session_id: String,
    pub kind: Kind,
    pub caller: String,
    pub text: String,
    pub notify: Option<Subscriber>,
    pub in_reply_to: Option<String>,
    pub notice: Option<String>,
}

/// The session that a notice goes to.
#[derive(Deserialize, Serialize)]
pub struct Subscriber {
    pub machine: String,
    pub session_id: String,
}

/// One line to the harness.
#[derive(Serialize)]
pub struct Reply {
    pub outputs: Vec<Value>,
    pub next_tick_ms: Option<u64>,
}
