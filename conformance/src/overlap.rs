//! Plays a suite's scenarios together on a runtime that mostly keeps the harness waiting.
//!
//! Runs that share a runtime can get in each other's way, so only a clean pass is kept. Any other scenario is
//! played again alone, and no finding ever comes from here.

use std::{collections::HashMap, ops::ControlFlow, sync::Arc};

use inbox_driver::LockStep;
use inbox_protocol::open::{Event, Feature};

use crate::{Harness, Run, RunStatus, Scenario, Suite, pool};

/// The runs that have passed already, by their scenario's id.
#[derive(Clone, Default)]
pub(crate) struct Passes(Arc<HashMap<String, Pass>>);

struct Pass {
    scenario: Scenario,
    events: Vec<Event>,
    run: Run,
}

impl Passes {
    /// Plays what it can of `suite`. It stops at a run without a verdict, or with `fail_fast` at any breach.
    pub fn of(suite: &Suite, harness: &Harness, driver: &LockStep, fail_fast: bool) -> Self {
        let can_share =
            |it: &&Scenario| harness.applies(it) && !it.claims().contains(&Feature::Restart.into());
        let scenarios = Vec::from_iter(suite.scenarios().iter().filter(can_share));
        if scenarios.len() < 2 {
            return Self::default();
        }
        let passes = driver.share(|seats| {
            let (harness, mut passes) = (Harness::on_driver(seats).with_budget_of(harness), HashMap::new());
            let ends = |Pass { run, .. }: &Pass| run.lost_a_node || (fail_fast && !run.violations.is_empty());
            let play = |scenario| Pass::attempt(&harness, scenario);
            pool::fold_in_order(LockStep::SEATS, scenarios.into_iter(), play, ends, |pass| {
                if ends(&pass) {
                    return ControlFlow::Break(());
                }
                if pass.run.status == RunStatus::Passed && pass.run.violations.is_empty() {
                    passes.insert(pass.scenario.id.clone(), pass);
                }
                ControlFlow::Continue(())
            });
            passes
        });
        Self(Arc::new(passes.unwrap_or_default()))
    }

    /// What a report has to say of them.
    pub fn note(&self) -> Option<String> {
        let note = "the runtime is slow, so runs overlapped in it; --jobs 1 plays each alone";
        (!self.0.is_empty()).then(|| note.to_owned())
    }

    /// The run of `scenario`, and its events.
    pub fn get(&self, scenario: &Scenario) -> Option<(&Run, &[Event])> {
        let pass = self.0.get(&scenario.id).filter(|pass| pass.scenario == *scenario)?;
        Some((&pass.run, &pass.events))
    }
}

impl Pass {
    fn attempt(harness: &Harness, scenario: &Scenario) -> Self {
        let mut events = Vec::new();
        let run = harness.play(scenario, |event, findings| {
            events.push(event.clone());
            // It is going to be played again.
            if findings.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        Self { scenario: scenario.clone(), events, run }
    }
}
