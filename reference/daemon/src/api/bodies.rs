//! The JSON bodies of the API. Their comments are the descriptions in the OpenAPI document.

use std::fmt;

use clap::{Args, builder::PossibleValuesParser};
use inbox_protocol::{
    Caller, Expiry, Kind, MachineId, Message, MessageId, MessageState, Session, SessionId, SessionState,
    Timestamp, TurnEnd,
};
use inbox_reference::Status;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A request of the inbox contract. `null` means absent, and unknown fields are ignored.
// The daemon never parses this type: what is malformed is for the core to say.
#[derive(Args, Serialize, JsonSchema)]
pub(crate) struct InjectRequest {
    /// The session to send to
    #[arg(long = "session", value_name = "ID")]
    pub session_id: String,
    /// The text, which arrives byte for byte
    #[arg(help = "The text, or - to read it from standard input")]
    pub text: String,
    /// after_turn: queue it. now: at once if the session is idle, else queue it. immediate: at once or not at all
    #[arg(long, value_name = "MODE", value_parser = PossibleValuesParser::new(DELIVERIES))]
    #[schemars(extend("enum" = DELIVERIES))]
    pub delivery: String,
    /// With `now`: reject the request rather than queue it
    #[arg(long)]
    #[serde(default)]
    pub strict: bool,
    /// Makes a retry safe: a repeat gets the first receipt, and sends nothing. At most 255 bytes
    #[arg(long = "key", value_name = "KEY")]
    pub idempotency_key: Option<String>,
    /// The session's machine, if it is not this one
    #[arg(long, value_name = "NAME")]
    pub machine: Option<String>,
    /// Send the `from` session a notice when the receiver has worked and gone idle
    #[arg(long)]
    #[serde(default)]
    pub notify_when_idle: bool,
    /// The sender's own session on this machine
    #[arg(long, value_name = "ID")]
    pub from: Option<String>,
    /// A user turn is sent as if the owner had typed it, once the composer is empty
    #[arg(skip)]
    #[schemars(with = "Option<String>", extend("enum" = ["message", "user_turn", null]))]
    pub kind: Option<Kind>,
    /// Where the text came from. It is passed on, as `external_inbox` by default
    #[arg(long)]
    pub source: Option<String>,
    /// A hint that is passed on, and changes no order
    #[arg(long, value_parser = PossibleValuesParser::new(IMPORTANCES))]
    #[schemars(extend("enum" = IMPORTANCES.map(Some).into_iter().chain([None]).collect::<Vec<_>>()))]
    pub importance: Option<String>,
}

const DELIVERIES: [&str; 3] = ["after_turn", "now", "immediate"];
const IMPORTANCES: [&str; 3] = ["low", "normal", "high"];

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

/// The caller's sessions.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SessionList {
    /// By id.
    pub sessions: Vec<Session>,
}

/// The mail that was unread, and is now read.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Mail {
    /// In the order filed.
    pub messages: Vec<Message>,
}

/// The mail that is held for a session, in any state.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct MessageList {
    /// In the order filed.
    pub messages: Vec<MessageStatus>,
}

/// A message, and where it stands on this machine.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct MessageStatus {
    #[serde(flatten)]
    pub message: Message,
    /// Where it stands.
    pub state: MessageState,
    /// Its counted failures.
    pub failures: u64,
    /// If it waits: why it does, or why the first message of its queue does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait_reason: Option<WaitReason>,
    /// If only time holds it up: when its queue is next tried, in milliseconds since the Unix epoch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_attempt_ms: Option<Timestamp>,
    /// The first message of its queue, if that is another one that the caller may see.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behind: Option<MessageId>,
    /// Its record, if it ever expired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expiry: Option<Expiry>,
}

impl From<Status> for MessageStatus {
    fn from(Status { message, state, failures, expiry, hold, .. }: Status) -> Self {
        Self {
            message: Message::clone(&message),
            state,
            failures,
            wait_reason: hold.as_ref().map(|hold| hold.reason.into()),
            next_attempt_ms: hold.as_ref().and_then(|hold| hold.next_attempt),
            behind: hold.and_then(|hold| hold.behind),
            expiry,
        }
    }
}

/// Why a message waits.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WaitReason {
    /// Its session is in a turn.
    Busy,
    /// It is a user turn, and its session has a draft.
    Draft,
    /// Its last attempt failed.
    Retry,
    /// Its machine is offline.
    Offline,
    /// It is being offered or carried now.
    Attempt,
}

impl From<inbox_reference::WaitReason> for WaitReason {
    fn from(reason: inbox_reference::WaitReason) -> Self {
        match reason {
            inbox_reference::WaitReason::Busy => Self::Busy,
            inbox_reference::WaitReason::Draft => Self::Draft,
            inbox_reference::WaitReason::Retry => Self::Retry,
            inbox_reference::WaitReason::Offline => Self::Offline,
            inbox_reference::WaitReason::Attempt => Self::Attempt,
        }
    }
}

impl fmt::Display for WaitReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Busy => "the session is busy",
            Self::Draft => "the session has a draft",
            Self::Retry => "the last attempt failed, and a retry follows",
            Self::Offline => "the machine is offline",
            Self::Attempt => "an attempt is under way",
        })
    }
}

/// The expiry records of the caller's mail.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ExpiryList {
    /// In the order in which their messages were filed.
    pub expired: Vec<ExpiryRecord>,
}

/// A message whose delivery was given up.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ExpiryRecord {
    /// The message.
    pub message_id: MessageId,
    /// The machine that it was for.
    pub machine: MachineId,
    /// The session that it was for.
    pub session_id: SessionId,
    /// `expired`, or `read` if it has been read since.
    pub state: MessageState,
    #[serde(flatten)]
    pub expiry: Expiry,
}

impl ExpiryRecord {
    pub fn of(Status { message, state, expiry, .. }: &Status) -> Option<Self> {
        Some(Self {
            expiry: (*expiry)?,
            message_id: message.message_id.clone(),
            machine: message.machine.clone(),
            session_id: message.session_id.clone(),
            state: *state,
        })
    }
}

/// Why a call other than `inject` failed.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Problem {
    /// For programs: `invalid_request`, `too_large`, `unknown_session`, `unknown_message`, `unauthorized`,
    /// `managed_session`, `storage_error`, `not_found` or `method_not_allowed`.
    pub error: String,
    /// For people.
    pub detail: String,
}
