//! What the harness says to a node.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Call, Caller, MachineId, Message, Params, SessionId, Timestamp, words::words};

words! {
    /// What a session is doing.
    SessionState {
        /// Running, and between turns.
        Idle = "idle",
        /// In a turn.
        Busy = "busy",
        /// Not running. It can be resumed.
        Ended = "ended",
    }
}

words! {
    /// How a turn ended.
    TurnEnd {
        /// It ran to its end.
        Completed = "completed",
        /// It was stopped.
        Aborted = "aborted",
        /// It failed.
        Error = "error",
    }
}

words! {
    /// A door's answer to an offer.
    OfferOutcome {
        /// The text is in the model's input.
        Ok = "ok",
        /// The session turned out to be in a turn.
        Busy = "busy",
        /// The session turned out to have a draft.
        Draft = "draft",
        /// The door did not take it.
        Failed = "failed",
        /// The text may or may not have gone in.
        Unknown = "unknown",
    }
}

words! {
    /// The hub's answer to a carry.
    CarryOutcome {
        /// The receiving machine has stored it.
        Filed = "filed",
        /// The receiving machine or the hub turned it down.
        Refused = "refused",
        /// The receiving machine is not connected to the hub.
        Offline = "offline",
        /// No answer came in time. It may have been filed.
        Unreachable = "unreachable",
    }
}

words! {
    /// Who refused a carry.
    RefusedBy {
        /// The receiving machine.
        Machine = "machine",
        /// The hub.
        Hub = "hub",
    }
}

/// One input line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Input {
    /// What it says.
    #[serde(flatten)]
    pub kind: InputKind,
    /// This machine's clock.
    pub now_ms: Timestamp,
}

/// Defines `InputKind`, here and in `open`, which adds variants.
macro_rules! input_kind {
    ($(#[$open:meta] { $($variants:tt)* })?) => {
        /// What an input says.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "type", rename_all = "snake_case")]
        $(#[$open])?
        pub enum InputKind {
            /// The first line of every process.
            Init(Box<Init>),
            /// A new session, or a change to one.
            Session(Session),
            /// A busy session has finished a tool call, and stays busy.
            ToolCall {
                /// The session.
                session_id: SessionId,
            },
            /// A request, answered with a `receipt`.
            Inject {
                /// Echoed in the receipt.
                call: Call,
                /// Who sends it.
                caller: Caller,
                /// Any JSON value: the node decides whether it is well-formed.
                request: Value,
            },
            /// The answer to an `offer`.
            OfferResult {
                /// The offer's call.
                call: Call,
                /// What the door said.
                outcome: OfferOutcome,
            },
            /// The answer to a `carry`.
            CarryResult {
                /// The carry's call.
                call: Call,
                /// What the hub said.
                outcome: CarryOutcome,
                /// With `refused`: by whom.
                #[serde(skip_serializing_if = "Option::is_none")]
                by: Option<RefusedBy>,
            },
            /// A message carried in, answered with `file_result` in the same reply.
            File {
                /// Echoed in the answer.
                call: Call,
                /// The message.
                message: Box<Message>,
            },
            /// Takes a session's unread mail, answered with `mail` in the same reply.
            Read {
                /// Echoed in the answer.
                call: Call,
                /// The session.
                session_id: SessionId,
            },
            /// Asks for every message's state, answered with `state` in the same reply.
            Inspect {
                /// Echoed in the answer.
                call: Call,
            },
            $($($variants)*)?
            /// The node does what is due. An input of unknown type reads as this.
            #[serde(other)]
            Tick,
        }
    };
}
pub(crate) use input_kind;

input_kind!();

/// Defines `Init`, here and in `open`.
macro_rules! init {
    ($(#[$open:meta])?) => {
        /// The fields of `init`.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        $(#[$open])?
        pub struct Init {
            /// The protocol's version.
            pub protocol: u32,
            /// This machine's name.
            pub machine: MachineId,
            /// A folder that is empty at a run's start, and kept across kills.
            pub data_dir: PathBuf,
            /// The proposed parameters.
            pub params: Params,
            /// Each local session as it is now.
            pub sessions: Vec<Session>,
        }
    };
}
pub(crate) use init;

init!();

/// A session as it is now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Session {
    /// Its name.
    pub session_id: SessionId,
    /// What it is doing.
    pub state: SessionState,
    /// Whether a person has unsent text in its composer.
    pub draft: bool,
    /// Whose it is.
    pub owner: Caller,
    /// Who else can send to it.
    pub allow: Vec<Caller>,
    /// With `idle`: how the turn ended. The default is `completed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn_end: Option<TurnEnd>,
}
