//! Keeps, for each rule that a runtime breaks, the shortest scenario that shows it, and its trace.

use std::{fs, path::PathBuf, time::Duration};

use inbox_conformance::{Budget, Harness, RunStatus, Scenario, Suite, protocol::RuleId, to_yaml};

use crate::{
    Result,
    catalog::Runtime,
    difference::Difference,
    files,
    record::{Cell, Record},
};

pub fn path_of(runtime: Runtime, rule: RuleId) -> PathBuf {
    runtime.folder().join(format!("{rule}.yaml"))
}

/// The extension of a scenario's receipt story, with the breach under it.
pub const TRACE: &str = "trace.txt";

fn kept(runtime: Runtime, rule: RuleId) -> Option<Scenario> {
    Suite::load(&[files::root().join(path_of(runtime, rule))]).ok()?.scenarios().first().cloned()
}

/// Seeds change with the tool. So a rule that no run broke is still broken if its kept scenario breaks it.
pub fn replay_kept(runtime: Runtime, harness: &Harness, record: &mut Record) -> Result {
    for (&rule, cell) in record.rules.iter_mut().filter(|(_, cell)| !matches!(cell, Cell::Broken { .. })) {
        let Some(run) = kept(runtime, rule).map(|scenario| harness.run(&scenario)) else { continue };
        if run.proves(rule) {
            *cell = Cell::Broken { scenarios: Vec::new(), seeds: Vec::new() };
        } else if run.status == RunStatus::Undecided {
            return Err(format!("{}: {}", run.name, run.reason.unwrap_or_default()).into());
        }
    }
    Ok(())
}

/// Removes the scenarios, traces and transcripts of rules that are not broken.
pub fn remove_stale(runtime: Runtime, record: &Record) -> Result {
    for &rule in RuleId::ALL.iter().filter(|&&rule| record.broken().all(|broken| broken != rule)) {
        let path = files::root().join(path_of(runtime, rule));
        for stale in
            [path.with_extension("txt"), path.with_extension(TRACE), path].iter().filter(|path| path.exists())
        {
            fs::remove_file(stale)?;
        }
    }
    Ok(())
}

/// Finds short scenarios for one runtime.
pub struct Finder<'a> {
    pub runtime: Runtime,
    pub record: &'a Record,
    pub harness: Harness,
    pub suite: &'a Suite,
    pub shrink_time: Duration,
}

impl Finder<'_> {
    /// Every try of the shrinker takes real seconds. So a scenario that is kept for this difference,
    /// its own or another runtime's, is taken if it breaks the rule.
    pub fn update(&self, difference: &Difference) -> Result {
        let (runtime, rule) = (self.runtime, difference.rule);
        let owners = [runtime].into_iter().chain(difference.runtimes().filter(|&other| other != runtime));
        let kept = owners
            .filter_map(|owner| kept(owner, rule))
            .find(|scenario| self.harness.run(scenario).proves(rule));
        let mut scenario = kept.map_or_else(|| self.shrink(difference), Ok)?;
        scenario.id = format!("{}-{}", runtime.name(), rule.as_str().to_lowercase());
        scenario.about.clear();
        scenario.set_covered([]);
        let (run, story) = self.harness.story(&scenario);
        let breach = run.violations.iter().find(|violation| violation.rule == rule);
        let breach = breach.ok_or_else(|| format!("{} did not break {rule} again", scenario.id))?;
        files::write(&path_of(runtime, rule).with_extension(TRACE), &format!("{story}\n{breach}"))?;
        files::write(&path_of(runtime, rule), &to_yaml(&scenario))
    }

    fn shrink(&self, &Difference { rule, ref from, .. }: &Difference) -> Result<Scenario> {
        let name = self.runtime.name();
        let Some(Cell::Broken { scenarios, seeds }) = self.record.rules.get(&rule) else {
            return Err(format!("{name} does not break {rule}").into());
        };
        let written = self.suite.scenarios().iter().filter(|scenario| scenarios.contains(&scenario.id));
        let mut starts =
            Vec::from_iter(written.cloned().chain(seeds.iter().map(|&seed| self.harness.generate(seed))));
        starts.sort_by_key(|scenario| (from.as_ref() != Some(&scenario.id), scenario.steps.len()));
        let start = starts
            .into_iter()
            .find(|scenario| self.harness.run(scenario).proves(rule))
            .ok_or_else(|| format!("no trace of {name} shows a breach of {rule}: judge it again"))?;
        eprintln!("{name}: shrinking {} for {rule}", start.id);
        let mut budget = Budget::default();
        budget.time = self.shrink_time;
        Ok(self.harness.shrink(&start, rule, budget, |_| {}).scenario)
    }
}
