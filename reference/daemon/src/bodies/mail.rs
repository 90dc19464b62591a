//! Messages, and what has come of them.

use std::{fmt, num::NonZeroUsize, sync::Arc};

use inbox_protocol::{CancelOutcome, Expiry, MachineId, Message, MessageId, SessionId, Timestamp, TurnEnd};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::word;

/// Which part of a list to give.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub(crate) struct Page {
    /// The most entries to give. Default: all.
    pub limit: Option<NonZeroUsize>,
    /// The `next` of the page before.
    pub after: Option<u64>,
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
    /// If `limit` cut the list short: the `after` that gives the rest.
    pub next: Option<u64>,
}

/// A message, and where it stands on this machine.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct MessageStatus {
    #[serde(flatten)]
    pub message: Message,
    /// Where it stands.
    pub state: Standing,
    /// What has come of it.
    pub outcome: Outcome,
    /// The turn that took it, once that has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Arc<Turn>>,
    /// For people: what stands or stood in its way, such as another machine's reason to refuse it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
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
    /// When it goes, or went, stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline_ms: Option<Timestamp>,
}

/// What came of asking to withdraw a message.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Cancellation {
    /// Only `cancelled` means that it never arrived.
    pub outcome: CancelOutcome,
}

/// Where a message stands on this machine.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Standing {
    /// It is queued, or in an open attempt.
    Waiting,
    /// Its session's door took it.
    Delivered,
    /// A `read` returned it.
    Read,
    /// Its machine has stored it.
    Carried,
    /// Its delivery was given up.
    Expired,
    /// It may or may not have reached its session.
    Unconfirmed,
    /// It was withdrawn, and never arrived.
    Cancelled,
    /// It was withdrawn, but may have arrived before.
    Withdrawn,
    /// Its deadline passed.
    Stale,
}

/// What has come of a message. A wait ends at any but `pending`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    /// It waits, or its turn still runs.
    Pending,
    /// Its turn ran to its end.
    Completed,
    /// Its turn ended in another way, which `turn` tells.
    Failed,
    /// No turn is known to have taken it, and none is due. `state` tells why.
    Undelivered,
    /// It has arrived, and this machine knows nothing of its turn. For carried mail, a wait asks the other.
    Unknown,
}

/// A turn that has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    /// How.
    pub end: TurnOutcome,
    /// Why, for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What the agent said in it, where the door knows that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
}

/// How a turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TurnOutcome {
    /// It ran to its end.
    Completed,
    /// It was stopped.
    Aborted,
    /// It failed.
    Error,
    /// Its agent ended in the middle of it.
    Died,
}

impl fmt::Display for TurnOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&word(self))
    }
}

impl From<TurnEnd> for TurnOutcome {
    fn from(end: TurnEnd) -> Self {
        match end {
            TurnEnd::Completed => Self::Completed,
            TurnEnd::Aborted => Self::Aborted,
            TurnEnd::Error => Self::Error,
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
    /// If `limit` cut the list short: the `after` that gives the rest.
    pub next: Option<u64>,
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
    /// `expired`, unless it has been read or withdrawn since.
    pub state: Standing,
    #[serde(flatten)]
    pub expiry: Expiry,
}

impl ExpiryRecord {
    pub fn of(MessageStatus { message, state, expiry, .. }: &MessageStatus) -> Option<Self> {
        Some(Self {
            expiry: (*expiry)?,
            message_id: message.message_id.clone(),
            machine: message.machine.clone(),
            session_id: message.session_id.clone(),
            state: *state,
        })
    }
}
