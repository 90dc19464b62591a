//! How far a run may go, and how it ended.

use inbox_protocol::{MessageId, Millis, Rule, RuleId};

use crate::Pairs;

/// How far a run may go before it ends without a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The most events in its trace.
    pub events: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { events: 2_000_000 }
    }
}

/// What the world has to say of a run. Whether the nodes kept the rules is for the oracle to say.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Why it ended.
    pub ending: Ending,
    /// How much happened in it.
    pub totals: Totals,
    /// The pairs of a message's state and an event that it met.
    pub pairs: Pairs,
    /// For each message that a [live](crate::live) node waited for in vain, what it saw, in terms of real time.
    pub waits_in_vain: Vec<(MessageId, String)>,
}

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every step ran.
    Completed,
    /// The scenario is not for these nodes, for this reason. Some steps may have run.
    Skipped(String),
    /// An `await` or `expect` was not met.
    Missed(Miss),
    /// A node broke the protocol. The last event shows how, and the oracle reports it.
    Broken,
    /// The observer asked for it.
    Stopped,
    /// It could not be finished, for this reason: its budget ran out, or it had no temporary folder.
    Undecided(String),
}

/// An `await` or `expect` that was not met.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miss {
    /// The step, counted from 0.
    pub step: usize,
    /// The rule that the step names, if it is a profile's.
    pub rule: Option<Rule>,
    pub(crate) rule_id: Option<RuleId>,
    /// What should have happened.
    pub expected: String,
    /// What did.
    pub seen: String,
}

impl Miss {
    /// The rule that the step names, be it a profile's or a feature's.
    pub fn rule_id(&self) -> Option<RuleId> {
        self.rule_id
    }
}

/// How much happened in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// Events in the trace.
    pub events: u64,
    /// Inputs to nodes.
    pub inputs: u64,
    /// Datagrams put on the network.
    pub datagrams: u64,
    /// Simulated time.
    pub elapsed: Millis,
}
