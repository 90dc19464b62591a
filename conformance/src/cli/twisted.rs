//! `run --twist`, and the shrinking of what fails only under a twist.

use std::{path::Path, time::Duration};

use inbox_oracle::open::Oracle;
use inbox_protocol::RuleId;
use inbox_simulator::Twist;

use super::{
    shrinking::{save, share_out, shrink_to_plainest},
    watch::Watch,
};
use crate::{Harness, Report, Run, RunStatus, Scenario, Shrunk, Suite};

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
pub(super) fn shrink_failures(
    harness: &Harness,
    suite: &Suite,
    folder: Option<&Path>,
    time: Duration,
    report: &mut Report,
) {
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
    let mut with_a_file = Vec::from_iter(failures.iter().map(|(rule, _)| *rule));
    for (_, (first_seen_as, twisted), time) in share_out(time, &failures) {
        let (rule, Shrunk { mut scenario, complete, .. }) =
            shrink_to_plainest(harness, twisted, *first_seen_as, time);
        if rule != *first_seen_as {
            report.notes.push(format!(
                "cut down, {} shows that its {first_seen_as} is a breach of {rule}",
                twisted.id
            ));
            if with_a_file.contains(&rule) {
                continue;
            }
            with_a_file.push(rule);
        }
        scenario.id = format!("twisted-{}", rule.as_str().to_lowercase());
        scenario.about = format!("Cut down from {}, in which a node broke {rule}.", twisted.id);
        report.notes.push(match save(harness, &scenario, rule, folder) {
            Ok((path, _)) => format!(
                "{} breaks {rule} in {} steps, cut down from {}{}",
                path.display(),
                scenario.steps.len(),
                twisted.id,
                if complete { "" } else { " as far as the budget allowed" }
            ),
            Err(error) => format!("{} was not shrunk: {error}", twisted.id),
        });
    }
}
