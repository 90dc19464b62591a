//! The open attempts of one process.

use std::collections::BTreeMap;

use inbox_protocol::open::{Call, MachineId};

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
}

impl Calls {
    pub fn any_attempt_open(&self) -> bool {
        !self.offers.is_empty() || !self.carries.is_empty()
    }
}
