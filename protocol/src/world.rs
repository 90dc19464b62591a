//! What the simulated world records for people: steps, labels and faults.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Call, MachineId};

/// One end of a network link.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Host {
    /// The relay between machines.
    Hub,
    /// A machine.
    Machine(MachineId),
}

/// Something that the world did around the nodes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum WorldEvent {
    /// The scenario's name for the request that follows, and so for its message.
    Label {
        /// The machine that takes the request.
        machine: MachineId,
        /// The request's call.
        call: Call,
        /// The name.
        label: String,
    },
    /// A host lost power.
    PowerOff {
        /// The host.
        host: Host,
    },
    /// A host came back.
    PowerOn {
        /// The host.
        host: Host,
    },
    /// One direction of a link was cut. A two-way partition is two of these.
    Partition {
        /// The sending end.
        from: Host,
        /// The receiving end.
        to: Host,
    },
    /// One direction of a link was repaired.
    Repair {
        /// The sending end.
        from: Host,
        /// The receiving end.
        to: Host,
    },
    /// Anything else that helps a reader: a lost datagram, a change to a door, a phase of the run.
    Note {
        /// A short phrase.
        text: String,
    },
}
