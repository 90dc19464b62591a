//! One fault, one name.
//!
//! The oracle sees one trace, so it blames what stands out in it: a kill, a second machine, a kind of message.
//! Whether that is the cause only an experiment can tell. So a failing scenario is replayed without it, and if
//! the same message then fails in the same way, the plainer rule names the fault.

mod change;
mod clue;

use std::ops::ControlFlow;

use change::Change;
pub(crate) use clue::Clue;
use inbox_protocol::{Level, Profile, RuleId};

use crate::{Harness, Run, Scenario, Violation};

/// The most replays for one failing run. An external node is slow, and one fault tends to fail many runs.
const MAX_REPLAYS: usize = 3;

/// A replay may take twice the events that led to the breach, and this many more.
const SPARE_EVENTS: usize = 100;

impl Harness {
    /// Gives each violation of `run` the rule that names its cause. Returns, for each new name, a scenario in
    /// which the oracle finds that rule by itself.
    pub(crate) fn name_causes(&self, scenario: &Scenario, run: &mut Run) -> Vec<(RuleId, Scenario)> {
        if run.lost_a_node || run.violations.is_empty() {
            return Vec::new();
        }
        let last_event = run.violations.iter().filter_map(|it| it.events.last()).map(|it| it.index).max();
        let max_events = 2 * last_event.unwrap_or(0) + scenario.steps.len() + SPARE_EVENTS;
        let mut replays = Replays { harness: self, scenario, max_events, done: Vec::new() };
        let mut shown_by = Vec::new();
        for violation in run.violations.iter_mut().filter(|it| it.level == Level::Must) {
            let Some(seen_as) = violation.rule.rule() else { continue };
            let plainer = replays.plainer_rule(violation, seen_as);
            let Some((rule, changes)) = plainer.or_else(|| replays.lost_in_a_kill(violation, seen_as)) else {
                continue;
            };
            let lessons = Vec::from_iter(changes.iter().map(|change| change.lesson()));
            violation.cause = Some(format!("first seen as {seen_as}, but {}", lessons.join("; and ")));
            violation.first_seen_as = Some(violation.rule);
            (violation.rule, violation.rule_text) = (rule.into(), Some(rule.text()));
            // The run does not show that the rule is broken, and neither that it holds.
            run.coverage.withdraw(seen_as);
            shown_by.extend(replays.of(&changes).map(|replay| (rule, replay.scenario.clone())));
        }
        shown_by
    }
}

struct Replays<'a> {
    harness: &'a Harness,
    scenario: &'a Scenario,
    max_events: usize,
    done: Vec<Replay>,
}

struct Replay {
    changes: Vec<Change>,
    scenario: Scenario,
    /// The breaches of a MUST in it.
    breaches: Vec<(RuleId, Clue)>,
}

/// A better name, and the changes to the scenario that show it.
type Renaming = (RuleId, Vec<Change>);

impl Replays<'_> {
    /// Takes away what the rule blames, for as long as the same fault shows.
    fn plainer_rule(&mut self, violation: &Violation, mut rule: RuleId) -> Option<Renaming> {
        let (clue, mut changes) = (violation.clue.as_ref()?, Vec::new());
        while let Some(change) = Change::testing(rule, clue).filter(|change| !changes.contains(change)) {
            let tried = [changes.as_slice(), &[change]].concat();
            let mut breaches = self.of(&tried).into_iter().flat_map(|replay| &replay.breaches);
            let Some(&(plainer, _)) = breaches.find(|(_, other)| clue.is_same_fault(other)) else { break };
            if Change::testing(plainer, clue) == Some(change) {
                break;
            }
            (rule, changes) = (plainer, tried);
        }
        (!changes.is_empty()).then_some((rule, changes))
    }

    /// Mail that a kill has lost is missed by whichever rule next needs it. That is one fault, under DUR-1.
    fn lost_in_a_kill(&mut self, violation: &Violation, rule: RuleId) -> Option<Renaming> {
        let clue = violation.clue.as_ref().filter(|clue| clue.follows_a_kill)?;
        let is_durable = self.harness.declaration(&clue.machine).has(Profile::Durable);
        if !is_durable || rule == RuleId::Dur2 || Change::testing(rule, clue) == Some(Change::WithoutKills) {
            return None;
        }
        let breaches = &self.of(&[Change::Inspected])?.breaches;
        let (_, lost) = breaches.iter().find(|(rule, lost)| *rule == RuleId::Dur1 && clue.involves(lost))?;
        let lost = lost.clone();
        let is_lost_anyway = self.of(&[Change::WithoutKills])?.breaches.iter().any(|it| it.1.involves(&lost));
        (!is_lost_anyway).then(|| (RuleId::Dur1, vec![Change::Inspected]))
    }

    /// None if the changes leave no other valid scenario, or there have been replays enough.
    fn of(&mut self, changes: &[Change]) -> Option<&Replay> {
        if let Some(earlier) = self.done.iter().position(|replay| replay.changes == changes) {
            return self.done.get(earlier);
        }
        let scenario = changes.iter().fold(self.scenario.clone(), |scenario, change| change.apply(scenario));
        if self.done.len() == MAX_REPLAYS || scenario == *self.scenario || scenario.validate().is_err() {
            return None;
        }
        self.harness.announce(&format!("{} again, changed to find the cause", scenario.id));
        let mut events = 0;
        let run = self.harness.play(&scenario, |_, _| {
            events += 1;
            if events > self.max_events { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let musts = run.violations.into_iter().filter(|it| it.level == Level::Must);
        let breaches = musts.filter_map(|it| Some((it.rule.rule()?, it.clue?))).collect();
        self.done.push(Replay { changes: changes.into(), scenario, breaches });
        self.done.last()
    }
}
