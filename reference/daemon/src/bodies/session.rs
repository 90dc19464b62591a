//! Sessions.

use std::path::PathBuf;

use inbox_protocol::{Caller, MessageId, Session, SessionId, SessionState, Timestamp, TurnEnd};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::WaitReason;

/// A session's state, as its owner reports it.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SessionReport {
    /// What it is doing.
    pub state: SessionState,
    /// Whether a person has unsent text in its composer. If absent, that stays as it was.
    pub draft: Option<bool>,
    /// Who else can send to it: `user@machine`, or `user` on this machine. If absent, that stays as it was.
    pub allow: Option<Vec<Caller>>,
    /// With `idle`: how the turn ended.
    pub turn_end: Option<TurnEnd>,
}

impl From<SessionState> for SessionReport {
    fn from(state: SessionState) -> Self {
        Self { state, draft: None, allow: None, turn_end: None }
    }
}

/// A session to add, with a door made from a template in the config file.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewSession {
    /// Its id, of 1 to 255 bytes.
    #[schemars(length(min = 1, max = 255))]
    pub session_id: String,
    /// The NAME of an `[agents.NAME]`.
    pub agent: String,
    /// The absolute path of the folder that its program runs in. Default: the template's.
    pub cwd: Option<PathBuf>,
}

/// The caller's sessions.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SessionList {
    /// By id.
    pub sessions: Vec<SessionStatus>,
}

/// A session, and what waits for it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SessionStatus {
    #[serde(flatten)]
    pub session: Session,
    /// When it entered its state, in milliseconds since the Unix epoch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since_ms: Option<Timestamp>,
    /// How many messages wait for it.
    #[serde(default)]
    pub waiting: usize,
    /// Why the oldest of them does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait_reason: Option<WaitReason>,
    /// How many of its messages are expired or unconfirmed, and so wait for a `read` or a `retry`.
    #[serde(default)]
    pub stranded: usize,
    /// What is wrong at its door, for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The template that it was added with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

/// A session that was removed.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Removal {
    /// The session.
    pub session_id: SessionId,
    /// The unread mail that it had, which is now withdrawn.
    pub withdrawn: Vec<MessageId>,
}
