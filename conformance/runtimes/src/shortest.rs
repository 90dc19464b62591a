//! Keeps, for each rule that a runtime breaks, the shortest scenario that shows it.

use std::{fs, path::PathBuf, time::Duration};

use inbox_conformance::{Budget, Harness, Scenario, Suite, protocol::Rule, to_yaml};

use crate::{
    Result,
    catalog::Runtime,
    files,
    record::{Cell, Record},
};

/// Every try starts the runtime anew.
const SHRINK_TIME: Duration = Duration::from_secs(30 * 60);

pub fn path_of(runtime: Runtime, rule: Rule) -> PathBuf {
    runtime.folder().join(format!("{rule}.yaml"))
}

/// Shrinks the shortest run that broke each rule, unless the scenario that is kept still breaks it.
pub fn update(runtime: Runtime, record: &Record, harness: &Harness, suite: &Suite) -> Result {
    for &rule in Rule::ALL {
        let path = files::root().join(path_of(runtime, rule));
        let Some(Cell::Broken { scenarios, seeds }) = record.rules.get(&rule) else {
            for stale in [path.with_extension("txt"), path].iter().filter(|path| path.exists()) {
                fs::remove_file(stale)?;
            }
            continue;
        };
        let still_breaks = |kept: Suite| kept.scenarios().iter().any(|kept| harness.run(kept).breaks(rule));
        if Suite::load(&[&path]).is_ok_and(still_breaks) {
            continue;
        }
        let written = suite.scenarios().iter().filter(|scenario| scenarios.contains(&scenario.id)).cloned();
        let failing = written.chain(seeds.iter().map(|&seed| harness.generate(seed)));
        let start = failing.min_by_key(|scenario| scenario.steps.len()).ok_or("no run broke the rule")?;
        eprintln!("{}: shrinking {} for {rule}", runtime.name(), start.id);
        let mut scenario = shrink(harness, &start, rule)?;
        scenario.id = format!("{}-{}", runtime.name(), rule.as_str().to_lowercase());
        scenario.about.clear();
        scenario.covers.clear();
        files::write(&path_of(runtime, rule), &to_yaml(&scenario))?;
    }
    Ok(())
}

fn shrink(harness: &Harness, scenario: &Scenario, rule: Rule) -> Result<Scenario> {
    let mut budget = Budget::default();
    budget.time = SHRINK_TIME;
    let shrunk = harness.shrink(scenario, rule, budget, |_| {});
    if !shrunk.complete {
        return Err(format!("{} did not break {rule} again, or took too long to shrink", scenario.id).into());
    }
    Ok(shrunk.scenario)
}
