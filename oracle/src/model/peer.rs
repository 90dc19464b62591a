//! Another machine, as the sender knows it.

use std::collections::{BTreeMap, BTreeSet};

use inbox_protocol::open::{Call, Millis, Timestamp};

use super::{MailboxRef, MessageRef, Moment, Stamp};
use crate::verdict::Evidence;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Pacing {
    #[default]
    Off,
    On,
    /// The node was free to end it, and has not shown whether it did.
    Either,
}

#[derive(Default)]
pub(crate) struct Peer {
    pub mailboxes: Vec<MailboxRef>,
    pub waiting: BTreeSet<MessageRef>,
    pub pacing: Pacing,
    pub pacing_ended: Stamp,
    pub open_carries: u32,
    /// The open carry that began under pacing.
    pub probe: Option<Call>,
    pub last_began: Moment,
    pub last_ended: Moment,
    /// The `offline` answers since the machine last answered itself.
    pub outage: Option<Outage>,
    /// The last `offline` answer of an outage that has ended past the ceiling.
    pub ended_past_ceiling: Option<Timestamp>,
    pub last_offline: Stamp,
    pub last_answer: Option<Evidence>,
}

impl Peer {
    /// A carry ends before it began only over a step back, and keeping the old time then breaks CLOCK-1 alone.
    pub fn next_probe(&self, last_retry: Millis) -> Timestamp {
        self.last_ended.time.max(self.last_began.time) + last_retry
    }
}

/// Why a carry cannot be a probe.
#[derive(Clone, Copy)]
pub(crate) enum EarlyCarry {
    ProbeOpen,
    /// It began this soon after the last one.
    After(Millis),
}

pub(crate) struct Outage {
    pub first: Timestamp,
    pub last: Timestamp,
    /// The messages from the key to the value waited through their first `offline` answer at that time.
    pub cohorts: BTreeMap<(Timestamp, MessageRef), MessageRef>,
    pub youngest_counted: Option<MessageRef>,
}

impl Outage {
    pub fn new(first: Timestamp) -> Self {
        Self { first, last: first, cohorts: BTreeMap::new(), youngest_counted: None }
    }
}
