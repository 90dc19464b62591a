//! What the harness says to a node.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::params::Params;
use crate::{
    Call, Caller, CarryOutcome, MachineId, Message, MessageId, Millis, OfferOutcome, PROTOCOL_VERSION,
    RefusedBy, Session, SessionId, Timestamp,
    input::{init, input_kind},
};

/// One input line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Input {
    /// What it says.
    #[serde(flatten)]
    pub kind: InputKind,
    /// This machine's clock.
    pub now_ms: Timestamp,
    /// The simulated time since the run began, which no step of the clock and no restart changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub monotonic_ms: Option<Millis>,
}

impl Input {
    /// An input without `monotonic_ms`.
    pub fn new(kind: InputKind, now_ms: Timestamp) -> Self {
        Self { kind, now_ms, monotonic_ms: None }
    }
}

input_kind! {
    #[non_exhaustive] {
        /// With `cancel`: withdraws a message, answered with `cancel_result` in the same reply.
        Cancel {
            /// Echoed in the answer.
            call: Call,
            /// Who asks.
            caller: Caller,
            /// The message.
            message_id: MessageId,
        },
        /// Only in a recording, and never from the harness: a `read` of one expired or unconfirmed message.
        ReadOne {
            /// Echoed in the answer, which is `mail`.
            call: Call,
            /// The message's session.
            session_id: SessionId,
            /// The message.
            message_id: MessageId,
        },
    }
}

init!(#[non_exhaustive]);

impl Init {
    /// An `init` of this version of the protocol.
    pub fn new(machine: MachineId, data_dir: PathBuf, params: Params, sessions: Vec<Session>) -> Self {
        Self { protocol: PROTOCOL_VERSION, machine, data_dir, params, sessions }
    }
}
