//! The events of a trace.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{input::Input, output::Reply};
use crate::{DiskFault, MachineId, Millis, NodeError, Timestamp, WorldEvent, trace::event_kind};

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Event {
    /// The time since the run began, on a clock that never steps. It is for people: the oracle
    /// judges by each machine's own clock.
    pub at_ms: Millis,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
}

event_kind!(#[non_exhaustive] {
    /// The harness struck the disk of a node with `disk`. It follows the kill that it caused, or else comes just
    /// before the exchange that met it.
    Strike {
        /// The node's machine.
        machine: MachineId,
        /// What happened to the disk.
        fault: DiskFault,
        /// The request that met it, which is then repeated. Absent for a power cut between two inputs.
        #[serde(skip_serializing_if = "Option::is_none")]
        request: Option<serde_json::Value>,
        /// The file and the operation, in words.
        detail: String,
    },
});

impl Event {
    /// What happened at `at_ms`.
    pub fn new(at_ms: Millis, kind: EventKind) -> Self {
        Self { at_ms, kind }
    }

    /// The machine whose node or clock this is about.
    pub fn machine(&self) -> Option<&MachineId> {
        match &self.kind {
            EventKind::Exchange { machine, .. }
            | EventKind::Broken { machine, .. }
            | EventKind::Kill { machine, .. }
            | EventKind::ClockStep { machine, .. }
            | EventKind::Strike { machine, .. }
            | EventKind::Clock { machine, .. } => Some(machine),
            EventKind::World(_) => None,
        }
    }
}
