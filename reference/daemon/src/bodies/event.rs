//! What the stream of events tells.

use inbox_protocol::{MachineId, MessageId, SessionId, SessionState, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Standing, TurnOutcome};

/// The `data` of a server-sent event.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Event {
    /// Its `id` in the stream. Ids rise, across restarts too.
    pub id: u64,
    /// When it happened, in milliseconds since the Unix epoch.
    pub at_ms: Timestamp,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Change {
    /// A message was filed, or has a new state.
    Message { message_id: MessageId, machine: MachineId, session_id: SessionId, state: Standing },
    /// The turn that took a message has ended.
    Turn { message_id: MessageId, session_id: SessionId, end: TurnOutcome },
    /// A session is new, or has a new state.
    Session { session_id: SessionId, state: SessionState, draft: bool },
    /// A session was removed.
    Removed { session_id: SessionId },
    /// The events that followed the last one seen are no longer kept: ask how things stand.
    Gap,
}
