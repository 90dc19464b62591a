//! The result of one run.

use inbox_oracle::{
    Coverage,
    open::{Finding, Judgement},
};
use inbox_protocol::open::{Claim, EventKind, MachineId, Ready, RuleId};
use inbox_simulator::Pairs;
use inbox_view::{Excerpts, html::Diagram};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Check, Violation};

/// A node that gets something wrong for every message would fill a report with it.
const KEPT_PER_RULE: usize = 3;

/// How a run came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RunStatus {
    /// It broke nothing, though it may have warnings.
    Passed,
    /// It broke a rule or an expectation.
    Failed,
    /// It failed only in ways that the baseline lists.
    Known,
    /// It does not apply to this node.
    Skipped,
    /// It was cut short with nothing broken.
    Undecided,
}

/// One scenario, seed or recording, judged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// A scenario's id, `seed-N`, or the name of a trace.
    pub name: String,
    /// The seed, for a generated run.
    pub seed: Option<u64>,
    /// How it came out.
    pub status: RunStatus,
    /// Why it was skipped or is undecided.
    pub reason: Option<String>,
    /// What it broke, warnings included: the first three for each rule.
    pub violations: Vec<Violation>,
    /// How often it put each rule to the test.
    pub coverage: Coverage,
    /// How many inputs its nodes had.
    pub inputs: u64,
    /// Whether a node hung, died or wrote something other than a reply.
    pub(crate) lost_a_node: bool,
    /// The profiles and features that its scenario needs.
    pub(crate) needs: Vec<Claim>,
    /// The one for want of which it was skipped.
    pub(crate) missing: Option<Claim>,
    /// The twists under which its scenario was played too.
    pub(crate) twists: Vec<&'static str>,
    /// The pairs of a message's state and an event that it met.
    pub(crate) pairs: Pairs,
    /// The machines on which a node ran.
    pub(crate) machines: Vec<MachineId>,
    /// What happened in it, if a page is to show that.
    pub(crate) diagram: Option<Diagram>,
}

impl Run {
    /// A run whose status is still to be settled.
    pub(crate) fn new<'a>(
        name: &str,
        judgement: Judgement,
        excerpts: &Excerpts,
        node_on: impl Fn(&MachineId) -> Option<&'a Ready>,
    ) -> Self {
        let mut findings: Vec<Finding> = Vec::new();
        for finding in judgement.findings {
            if findings.iter().filter(|kept| kept.rule == finding.rule).count() < KEPT_PER_RULE {
                findings.push(finding);
            }
        }
        let violation =
            |finding: &Finding| Violation::of_finding(finding, name, node_on(&finding.machine), excerpts);
        Self {
            name: name.to_owned(),
            seed: None,
            status: RunStatus::Passed,
            reason: None,
            violations: findings.iter().map(violation).collect(),
            coverage: judgement.coverage,
            inputs: 0,
            lost_a_node: findings.iter().any(|it| matches!(it.at.event.kind, EventKind::Broken { .. })),
            needs: Vec::new(),
            missing: None,
            twists: Vec::new(),
            pairs: Pairs::default(),
            machines: Vec::new(),
            diagram: None,
        }
    }

    /// Whether it broke `rule`, at whatever level. A renamed violation counts under both its names.
    pub fn breaks(&self, rule: impl Into<RuleId>) -> bool {
        let rule = Check::from(rule.into());
        self.violations.iter().any(|violation| violation.answers_to(rule))
    }

    /// Whether its trace shows a breach of `rule`. A missed expectation does not count.
    pub fn proves(&self, rule: impl Into<RuleId>) -> bool {
        let rule = Check::from(rule.into());
        self.violations.iter().any(|violation| violation.answers_to(rule) && violation.machine.is_some())
    }

    /// Makes it the run of `seed`.
    pub(crate) fn seeded(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self.violations.iter_mut().for_each(|violation| violation.seed = Some(seed));
        self
    }

    /// Marks it as skipped or undecided.
    pub(crate) fn set_aside(&mut self, status: RunStatus, reason: impl Into<String>) {
        self.status = status;
        self.reason = Some(reason.into());
    }

    /// Lets its violations decide its status.
    pub(crate) fn settle(&mut self, strict: bool) {
        if self.violations.iter().any(|violation| violation.fails(strict)) {
            self.status = RunStatus::Failed;
        } else if self.violations.iter().any(|violation| violation.is_grave(strict)) {
            self.status = RunStatus::Known;
        }
    }
}
