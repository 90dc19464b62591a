//! The calls of one process.

use std::collections::BTreeMap;

use inbox_protocol::{Call, MachineId};
use rangemap::RangeInclusiveSet;

use super::{MailboxRef, MessageRef, Stamp};

pub(crate) struct OpenOffer {
    pub mailbox: MailboxRef,
    /// Without the message of an undecided request, which is not filed yet.
    pub messages: Vec<MessageRef>,
    pub began: Stamp,
}

pub(crate) struct OpenCarry {
    pub to: MachineId,
    pub message: Option<MessageRef>,
    pub began: Stamp,
}

#[derive(Default)]
pub(crate) struct Calls {
    pub offers: BTreeMap<Call, OpenOffer>,
    pub carries: BTreeMap<Call, OpenCarry>,
    /// Ranges, so that a month of probes with consecutive numbers takes no room.
    pub made: RangeInclusiveSet<u64>,
    pub answered_requests: RangeInclusiveSet<u64>,
}

impl Calls {
    pub fn any_attempt_open(&self) -> bool {
        !self.offers.is_empty() || !self.carries.is_empty()
    }
}
