//! What the oracle has to say about a trace.

use std::sync::Arc;

use inbox_protocol::open::{Event, MachineId, MessageId, RuleId};

use crate::coverage::Coverage;

/// The oracle's word on one trace.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Finding {
    /// The most specific rule that was broken.
    pub rule: RuleId,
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
    /// If the breach is a missed deadline: what was owed, without any time on the trace's clock.
    pub overdue: Option<Overdue>,
}

/// Something that a node owed and did not do in time.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overdue {
    /// What it owed, such as "an offer to a/s1".
    pub action: String,
    /// Why that was due.
    pub why: String,
}

/// An event, and its place in the trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// How many events came before it.
    pub index: usize,
    /// The event.
    pub event: Arc<Event>,
}
