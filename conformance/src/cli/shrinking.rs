//! `--out`: failing runs, cut down to short scenarios.

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use inbox_protocol::RuleId;

use super::{files::write_file, terminal};
use crate::{Budget, Harness, Scenario, Shrunk, to_yaml};

/// Gives each of `failures` an equal share of what is left of `time` when its turn comes.
pub(super) fn share_out<T>(time: Duration, failures: &[T]) -> impl Iterator<Item = (usize, &T, Duration)> {
    let began = Instant::now();
    failures.iter().enumerate().map(move |(index, failure)| {
        (index, failure, time.saturating_sub(began.elapsed()) / (failures.len() - index) as u32)
    })
}

/// A replay of a few steps can show a cause that one of the whole run did not. The rule is then that one.
pub(super) fn shrink_to_plainest(
    harness: &Harness,
    scenario: &Scenario,
    rule: RuleId,
    time: Duration,
) -> (RuleId, Shrunk) {
    let began = Instant::now();
    let shrink = |scenario: &Scenario, rule| {
        let id = inbox_view::escape(&scenario.id);
        terminal::log(format_args!("shrinking {id} ({rule}) from {} steps", scenario.steps.len()));
        let bar = terminal::progress_bar(None, "tries");
        let budget = Budget { time: time.saturating_sub(began.elapsed()), ..Budget::default() };
        harness.shrink(scenario, rule, budget, |best| {
            bar.set_message(format!("- down to {} steps", best.scenario.steps.len()));
            bar.inc(1);
        })
    };
    let shrunk = shrink(scenario, rule);
    let violations = harness.run(&shrunk.scenario).violations;
    let renamed = violations.iter().find(|violation| violation.first_seen_as == Some(rule.into()));
    match renamed.and_then(|violation| violation.rule.rule()) {
        Some(plainer) => (plainer, shrink(&shrunk.scenario, plainer)),
        None => (rule, shrunk),
    }
}

/// Writes `scenario` into `folder`, once it has broken `rule` again. Gives the file's path and text.
pub(super) fn save(
    harness: &Harness,
    scenario: &Scenario,
    rule: RuleId,
    folder: &Path,
) -> Result<(PathBuf, String), Box<dyn Error>> {
    let confirmed = harness.run(scenario).breaks(rule);
    terminal::halt_if_interrupted();
    if !confirmed {
        return Err(format!("it does not break {rule} every time, so the node is not deterministic").into());
    }
    let (path, yaml) = (folder.join(format!("{}.yaml", scenario.id)), to_yaml(scenario));
    write_file(&path, |path| fs::write(path, &yaml))?;
    Ok((path, yaml))
}
