//! Adds runs up to a report, in memory that does not grow with the number of seeds.

use std::{collections::BTreeMap, ops::ControlFlow};

use inbox_oracle::Coverage;
use inbox_protocol::{MachineId, RuleId};
use inbox_simulator::{Pair, Pairs};

use crate::{
    Baseline, Check, NodeInfo, Report, RuleStatus, Run, RunStatus, RunSummary, Verdict, Violation,
    baseline::Ledger, suggest::did_you_mean, violation::Weight,
};

const SEEDS_LISTED: usize = 100;
/// Fewer seeds leave too many pairs unmet to be worth a note.
const SEEDS_FOR_PAIRS: u64 = 50;
const PAIRS_LISTED: usize = 12;
const DIAGRAMS_KEPT: usize = 20;
const SEEDS_KEPT_PER_RULE: u64 = 5;
/// Each run that loses a node can cost a whole time-out, so a batch stops after these many.
const LOST_IN_A_ROW: u32 = 3;
const LOST_IN_ALL: u32 = 6;

/// How runs are turned into a verdict.
#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// A breach of a SHOULD is a failure.
    pub strict: bool,
    /// The batch ends with its first failing run.
    pub fail_fast: bool,
    /// The failures that are known.
    pub baseline: Baseline,
    /// Every failure counts as known, and the report's updated baseline lists them.
    pub update_baseline: bool,
}

pub(crate) struct Tally<'a> {
    policy: &'a Policy,
    report: Report,
    ledger: Ledger,
    coverage: Coverage,
    /// What the seeds have met, and how many they are.
    pairs: (Pairs, u64),
    /// How many seeds have broken each check, the known failures apart.
    breaching_seeds: BTreeMap<(Check, bool), u64>,
    /// Machines with an implementation of their own that no run has had yet.
    unused_machines: Vec<MachineId>,
    lost_in_a_row: u32,
    lost_in_all: u32,
    stopped: bool,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(policy: &'a Policy, nodes: Vec<NodeInfo>) -> Self {
        Self {
            policy,
            unused_machines: nodes.iter().filter_map(|node| node.machine.clone()).collect(),
            report: Report { strict: policy.strict, nodes, ..Report::empty() },
            ledger: Ledger::new(&policy.baseline, policy.update_baseline),
            coverage: Coverage::default(),
            pairs: Default::default(),
            breaching_seeds: BTreeMap::new(),
            lost_in_a_row: 0,
            lost_in_all: 0,
            stopped: false,
        }
    }

    /// Settles `run` and counts it. Breaks if the batch is to end with it.
    pub(crate) fn add(&mut self, run: &mut Run) -> ControlFlow<()> {
        self.ledger.excuse(run, self.policy.strict);
        run.settle(self.policy.strict);
        *match run.status {
            RunStatus::Passed => &mut self.report.passed,
            RunStatus::Failed => &mut self.report.failed,
            RunStatus::Known => &mut self.report.known,
            RunStatus::Skipped => &mut self.report.skipped,
            RunStatus::Undecided => &mut self.report.undecided,
        } += 1;
        self.coverage.add(&run.coverage);
        if run.seed.is_some() {
            self.pairs.0.add(&run.pairs);
            self.pairs.1 += 1;
        }
        self.unused_machines.retain(|machine| !run.machines.contains(machine));
        self.record(run);

        if self.loses_too_many_nodes(run) {
            let lost = self.lost_in_all;
            self.stop(format!(
                "stopped after {}: the node hung, died or gave no well-formed reply in {lost} runs, \
                 so mend WIRE-1 first",
                run.name
            ))
        } else if self.policy.fail_fast && run.status == RunStatus::Failed {
            self.stop(format!("stopped at the first failure, {}", run.name))
        } else {
            ControlFlow::Continue(())
        }
    }

    fn stop(&mut self, note: String) -> ControlFlow<()> {
        self.stopped = true;
        self.report.notes.push(note);
        ControlFlow::Break(())
    }

    fn record(&mut self, run: &mut Run) {
        let (mut broke, kept_before) = (Vec::new(), self.report.violations.len());
        for violation in &run.violations {
            let first_in_run = !broke.contains(&violation.rule);
            if first_in_run {
                broke.push(violation.rule);
                if let Some(rule) = violation.rule.rule()
                    && let Some(result) = self.report.all_rules.get_mut(&rule)
                {
                    result.breaches += 1;
                    result.status = result.status.min(match violation.weight(self.policy.strict) {
                        Weight::Failure => RuleStatus::Failed,
                        Weight::Warning => RuleStatus::Warned,
                        Weight::Known => RuleStatus::Known,
                    });
                }
            }
            if run.seed.is_some() {
                if !first_in_run {
                    continue;
                }
                let seeds =
                    self.breaching_seeds.entry((violation.rule, violation.known.is_some())).or_default();
                *seeds += 1;
                if *seeds > SEEDS_KEPT_PER_RULE {
                    continue;
                }
            }
            self.report.violations.push(violation.clone());
        }
        // One fault tends to fail many runs, so each check gets a diagram before any gets a second.
        let (earlier, kept) = self.report.violations.split_at(kept_before);
        let is_new = |violation: &Violation| earlier.iter().all(|other| other.rule != violation.rule);
        let has_room = self.report.diagrams.len() < DIAGRAMS_KEPT;
        if let Some(diagram) = run.diagram.take()
            && (run.violations.is_empty() || kept.iter().any(|violation| has_room || is_new(violation)))
        {
            self.report.diagrams.push((run.name.clone(), diagram));
        }
        let notable = !matches!(run.status, RunStatus::Passed | RunStatus::Known);
        if run.seed.is_none() || (notable && self.report.runs.len() < SEEDS_LISTED) {
            self.report.runs.push(RunSummary::new(run, broke));
        }
    }

    fn loses_too_many_nodes(&mut self, run: &Run) -> bool {
        let is_new = |violation: &Violation| violation.rule == RuleId::Wire1 && violation.known.is_none();
        if run.lost_a_node && run.violations.iter().any(is_new) {
            self.lost_in_a_row += 1;
            self.lost_in_all += 1;
        } else if run.status != RunStatus::Skipped {
            self.lost_in_a_row = 0;
        }
        self.lost_in_a_row >= LOST_IN_A_ROW || self.lost_in_all >= LOST_IN_ALL
    }

    /// `whole_suite`: the runs were not a selection.
    pub(crate) fn finish(self, whole_suite: bool) -> Report {
        let mut report = self.report;
        let whole_suite = whole_suite && !self.stopped;
        for (&rule, result) in &mut report.all_rules {
            result.exercised = self.coverage.of(rule);
            let mut judged_on_it =
                report.nodes.iter().filter(|node| rule.applies_to(node.claims())).peekable();
            result.status = match (result.breaches, result.exercised) {
                (1.., _) => result.status,
                _ if judged_on_it.peek().is_none() => RuleStatus::NotDeclared,
                (_, 0) => RuleStatus::NotExercised,
                _ if judged_on_it.any(|node| node.all_shimmed.contains(&rule)) => RuleStatus::Shimmed,
                _ => RuleStatus::Passed,
            };
        }
        report.sum_up_rules();
        report.notes.extend(report.nodes.iter().flat_map(NodeInfo::notes));
        report
            .notes
            .extend(unmet_pairs(self.pairs.0, &report.nodes).filter(|_| self.pairs.1 >= SEEDS_FOR_PAIRS));
        let many = self.breaching_seeds.iter().filter(|(_, seeds)| **seeds > SEEDS_KEPT_PER_RULE);
        let many =
            Vec::from_iter(many.map(|((check, _), seeds)| format!("{seeds} seeds broke {check}"))).join(", ");
        if !many.is_empty() {
            report.notes.push(format!("{many}; the first {SEEDS_KEPT_PER_RULE} of each are named"));
        }
        let unknown = |name: &&str| report.runs.iter().all(|run| run.scenario != *name);
        for name in self.ledger.untried().filter(unknown) {
            // A selection leaves scenarios out, so there only a likeness to one that failed shows a slip.
            let candidates = report.runs.iter().filter(|run| whole_suite || run.status == RunStatus::Failed);
            let hint = did_you_mean(name, candidates.map(|run| run.scenario.as_str()));
            if whole_suite || !hint.is_empty() {
                report
                    .notes
                    .push(format!("the baseline lists `{name}`, which is no scenario of this run{hint}"));
            }
        }
        let (mended, baseline) = self.ledger.close(whole_suite);
        if self.policy.update_baseline {
            report.updated_baseline = Some(baseline);
        } else {
            report.mended = mended;
        }

        for machine in &self.unused_machines {
            report.notes.push(format!("no run had a machine `{machine}`, so its node was not judged"));
        }
        report.verdict = if report.failed > 0 || !report.mended.is_empty() {
            Verdict::Fail
        } else if report.undecided > 0 || !self.unused_machines.is_empty() {
            Verdict::None
        } else if report.passed + report.known == 0 {
            let why = if report.skipped > 0 { "every run was skipped" } else { "nothing ran" };
            report.notes.push(format!("{why}, which is no pass"));
            Verdict::None
        } else {
            Verdict::Pass
        };
        report
    }
}

/// Names the pairs of a message's state and an event that could have come about, and did not.
fn unmet_pairs(met: Pairs, nodes: &[NodeInfo]) -> Option<String> {
    let claims = nodes.iter().map(NodeInfo::claims).reduce(|common, other| common.intersection(other))?;
    let unmet: Vec<_> =
        Pair::possible(claims).filter(|&pair| !met.has(pair)).map(|pair| pair.to_string()).collect();
    let (all, more) = (Pair::possible(claims).count(), if unmet.len() > PAIRS_LISTED { "; …" } else { "" });
    let listed = unmet[..unmet.len().min(PAIRS_LISTED)].join("; ");
    (!unmet.is_empty()).then(|| {
        format!(
            "the seeds met {} of {all} pairs of a message's state and an event, and not: {listed}{more}",
            all - unmet.len()
        )
    })
}
