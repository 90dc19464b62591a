//! What the oracle has to say about a trace.

use std::sync::Arc;

use inbox_protocol::{Event, MachineId, MessageId, Rule};

/// The oracle's word on one trace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Judgement {
    /// The breaches, in the order found.
    pub findings: Vec<Finding>,
    /// How often each rule was put to the test.
    pub coverage: Coverage,
}

/// How many findings a judgement keeps for one rule. More would only repeat the fault.
const FINDINGS_PER_RULE: usize = 20;

impl Judgement {
    pub(crate) fn record(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            if self.findings.iter().filter(|kept| kept.rule == finding.rule).count() < FINDINGS_PER_RULE {
                self.findings.push(finding);
            }
        }
    }
}

/// One breach of one rule. `expected` and `seen` can quote a node, so escape them for display.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The most specific rule that was broken.
    pub rule: Rule,
    /// The machine whose node is at fault.
    pub machine: MachineId,
    /// The message concerned, if there is one.
    pub message_id: Option<MessageId>,
    /// What the rule asked for here.
    pub expected: String,
    /// What the node did.
    pub seen: String,
    /// The event at which the breach showed.
    pub at: Evidence,
    /// The few earlier events that led there, oldest first.
    pub history: Vec<Evidence>,
}

/// An event, and its place in the trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// How many events came before it.
    pub index: usize,
    /// The event.
    pub event: Arc<Event>,
}

/// How often each rule was really put to the test: at a moment when a node could have broken it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage([u64; Rule::ALL.len()]);

impl Default for Coverage {
    fn default() -> Self {
        Self([0; Rule::ALL.len()])
    }
}

impl Coverage {
    /// The count for `rule`.
    pub fn of(&self, rule: Rule) -> u64 {
        self.0[rule as usize]
    }

    /// Adds the counts of another trace.
    pub fn add(&mut self, other: &Self) {
        for (sum, count) in self.0.iter_mut().zip(other.0) {
            *sum += count;
        }
    }

    pub(crate) fn count(&mut self, rule: Rule) {
        self.0[rule as usize] += 1;
    }
}
