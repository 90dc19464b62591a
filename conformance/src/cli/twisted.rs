//! `run --twist`, and the shrinking of what fails only under a twist.

use std::{error::Error, fs, path::Path};

use inbox_oracle::open::Oracle;
use inbox_protocol::RuleId;
use inbox_simulator::Twist;

use super::{files::write_file, terminal, watch::Watch};
use crate::{Budget, Harness, Report, Run, RunStatus, Scenario, Suite, to_yaml};

/// The run of `scenario` under `twist` alone.
pub(super) fn play(watch: &Watch, harness: &Harness, scenario: &Scenario, twist: Twist) -> Run {
    harness.play_twisted(scenario, twist, |twisted| watch.play(harness, twisted, |_| {})).unwrap_or_else(
        || {
            let mut run = Run::new(&scenario.id, Oracle::default().finish(), &Default::default(), |_| None);
            run.set_aside(RunStatus::Skipped, format!("the twist `{}` does not apply", twist.name()));
            run
        },
    )
}

/// Cuts down the first twisted run that breaks each rule, and says in notes where that went.
pub(super) fn shrink_failures(harness: &Harness, suite: &Suite, folder: Option<&Path>, report: &mut Report) {
    let mut failures: Vec<(RuleId, Scenario)> = Vec::new();
    for violation in report.violations.iter().filter(|violation| violation.fails(report.strict)) {
        if let Some(rule) = violation.rule.rule().filter(|rule| failures.iter().all(|it| it.0 != *rule))
            && let Some(twist) = violation.twist.and_then(Twist::from_name)
            && let Some(scenario) = suite.scenarios().iter().find(|it| it.id == violation.scenario)
        {
            failures.extend(harness.twist(scenario, twist).map(|twisted| (rule, twisted)));
        }
    }
    let Some(folder) = folder else {
        let advice = "with --out DIR, what fails under a twist is cut down to a short scenario";
        return report.notes.extend(failures.first().map(|_| advice.to_owned()));
    };
    for (rule, twisted) in failures {
        let note = shrink(harness, &twisted, rule, folder);
        report.notes.push(note.unwrap_or_else(|error| format!("{} was not shrunk: {error}", twisted.id)));
    }
}

fn shrink(
    harness: &Harness,
    twisted: &Scenario,
    rule: RuleId,
    folder: &Path,
) -> Result<String, Box<dyn Error>> {
    terminal::log(format_args!(
        "shrinking {} ({rule}) from {} steps",
        inbox_view::escape(&twisted.id),
        twisted.steps.len()
    ));
    let mut scenario = harness.shrink(twisted, rule, Budget::default(), |_| {}).scenario;
    scenario.id = format!("twisted-{}", rule.as_str().to_lowercase());
    scenario.about = format!("Cut down from {}, in which a node broke {rule}.", twisted.id);
    let confirmed = harness.run(&scenario).breaks(rule);
    terminal::halt_if_interrupted();
    if !confirmed {
        return Err(format!("it does not break {rule} every time, so the node is not deterministic").into());
    }
    let path = folder.join(format!("{}.yaml", scenario.id));
    write_file(&path, |path| fs::write(path, to_yaml(&scenario)))?;
    Ok(format!(
        "{} breaks {rule} in {} steps, cut down from {}",
        path.display(),
        scenario.steps.len(),
        twisted.id
    ))
}
