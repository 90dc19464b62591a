//! The oracle for the core's closed types. Such events declare no feature, so they break no feature's rule.

use std::sync::Arc;

use inbox_protocol::{Event, MachineId, MessageId, Rule};

use crate::{coverage::Coverage, oracle, verdict};

/// Judges one trace, an event at a time, as [`open::Oracle`](crate::open::Oracle) does.
#[derive(Default)]
pub struct Oracle {
    open: oracle::Oracle,
    findings: Vec<Finding>,
}

impl Oracle {
    /// Takes the next event.
    pub fn observe(&mut self, event: &Arc<Event>) {
        let before = self.open.findings().len();
        self.open.observe(&Arc::new(Event::clone(event).into()));
        self.findings.extend(self.open.findings()[before..].iter().cloned().filter_map(finding));
    }

    /// The breaches found so far.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Ends the trace, and compares what the machines said of the same messages.
    pub fn finish(self) -> Judgement {
        let verdict::Judgement { findings, coverage } = self.open.finish();
        Judgement { findings: findings.into_iter().filter_map(finding).collect(), coverage }
    }
}

/// The oracle's word on one trace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Judgement {
    /// The breaches, in the order found.
    pub findings: Vec<Finding>,
    /// How often each rule was put to the test.
    pub coverage: Coverage,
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

fn finding(open: verdict::Finding) -> Option<Finding> {
    let verdict::Finding { rule, machine, message_id, expected, seen, at, history, .. } = open;
    let (at, history) = (evidence(at), history.into_iter().map(evidence).collect());
    Some(Finding { rule: rule.core()?, machine, message_id, expected, seen, at, history })
}

fn evidence(verdict::Evidence { index, event }: verdict::Evidence) -> Evidence {
    Evidence { index, event: Arc::new(Arc::unwrap_or_clone(event).into_core()) }
}
