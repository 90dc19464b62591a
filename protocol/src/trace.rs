//! A trace: everything that happened in a run. As a file it is JSON lines, a [`TraceHeader`] and
//! then one [`Event`] a line.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Input, MachineId, Millis, NodeError, Reply, Timestamp, WorldEvent, words::words};

/// The version of the trace format.
pub const TRACE_VERSION: u32 = 1;

words! {
    /// Marks a file as a trace.
    TraceFormat {
        /// The only value.
        InboxTrace = "inbox-trace",
    }
}

/// The first line of a trace file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TraceHeader {
    /// What this file is.
    pub format: TraceFormat,
    /// The format's version.
    pub version: u32,
    /// What was recorded: a scenario's id, a seed or a machine.
    pub name: String,
}

impl TraceHeader {
    /// A header of the current version.
    pub fn new(name: impl Into<String>) -> Self {
        Self { format: TraceFormat::InboxTrace, version: TRACE_VERSION, name: name.into() }
    }
}

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    /// The time since the run began, on a clock that never steps. It is for people: the oracle
    /// judges by each machine's own clock.
    pub at_ms: Millis,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// Defines `EventKind`, here and in `open`.
macro_rules! event_kind {
    ($(#[$open:meta] { $($more:tt)* })?) => {
        /// What happened.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "event", rename_all = "snake_case")]
        $(#[$open])?
        pub enum EventKind {
            /// A node took an input and replied. An `init` is a start, and implies a kill if none was recorded.
            Exchange {
                /// The node's machine.
                machine: MachineId,
                /// What it was told.
                input: Input,
                /// What it said.
                reply: Reply,
                /// Nobody got to read the reply, and a kill follows.
                #[serde(default, skip_serializing_if = "std::ops::Not::not")]
                lost: bool,
            },
            /// A node gave no well-formed reply, or would not settle. Nothing more is judged on its machine.
            Broken {
                /// The node's machine.
                machine: MachineId,
                /// What it was told.
                input: Input,
                /// What went wrong.
                error: NodeError,
            },
            /// A node stopped, and its open calls are lost.
            Kill {
                /// The node's machine.
                machine: MachineId,
                /// Its clock.
                now_ms: Timestamp,
            },
            /// A machine's clock jumped, whether or not its node was running.
            ClockStep {
                /// The machine.
                machine: MachineId,
                /// Its clock before.
                from_ms: Timestamp,
                /// Its clock after.
                to_ms: Timestamp,
            },
            /// A machine's clock has got this far, so a deadline before it has passed. A run ends with one for
            /// each machine.
            Clock {
                /// The machine.
                machine: MachineId,
                /// Its clock.
                now_ms: Timestamp,
            },
            /// Something that the world did around the nodes. The oracle does not read these.
            World(WorldEvent),
            $($($more)*)?
        }
    };
}
pub(crate) use event_kind;

event_kind!();

impl Event {
    /// The machine whose node or clock this is about.
    pub fn machine(&self) -> Option<&MachineId> {
        match &self.kind {
            EventKind::Exchange { machine, .. }
            | EventKind::Broken { machine, .. }
            | EventKind::Kill { machine, .. }
            | EventKind::ClockStep { machine, .. }
            | EventKind::Clock { machine, .. } => Some(machine),
            EventKind::World(_) => None,
        }
    }
}
