//! What runs on a driver say differently from those on an adapter.

use std::{collections::BTreeMap, ops::ControlFlow};

use inbox_driver::LockStep;
use inbox_oracle::open::Finding;
use inbox_protocol::MessageId;

use crate::{Run, RunStatus, Scenario};

/// Each run that a driver fails can cost a whole time-out and a new start, so a batch stops after these many.
const MAX_FAILURES: usize = 3;

/// Adds what only a driver's run can say of why it did not end.
pub(crate) fn explain_ending(run: &mut Run, scenario: &Scenario) {
    match run.status {
        RunStatus::Skipped => {
            run.reason = LockStep::obstacle(scenario).map(String::from).or(run.reason.take())
        }
        RunStatus::Undecided => run.lost_a_node = true,
        _ => {}
    }
}

/// The oracle tells of missing mail in simulated time, which a runtime knows nothing of.
pub(crate) fn tell_in_real_time(findings: &mut [Finding], waits_in_vain: &[(MessageId, String)]) {
    for finding in findings {
        let wait = waits_in_vain.iter().rfind(|(id, _)| Some(id) == finding.message_id.as_ref());
        if let (Some(overdue), Some((_, seen))) = (&finding.overdue, wait) {
            finding.expected = format!("{}: {}", overdue.action, overdue.why);
            finding.seen.clone_from(seen);
        }
    }
}

/// Follows a batch, for what its report has to add.
#[derive(Default)]
pub(crate) struct Batch {
    /// How many runs were skipped, for each reason that holds of every driver.
    out_of_reach: BTreeMap<&'static str, usize>,
    failures: Vec<String>,
}

impl Batch {
    /// Breaks if the batch is to end with `run`.
    pub fn add(&mut self, run: &mut Run) -> ControlFlow<()> {
        let Some(reason) = &mut run.reason else { return ControlFlow::Continue(()) };
        if let Some(obstacle) = LockStep::OBSTACLES.iter().find(|obstacle| *obstacle == reason) {
            *self.out_of_reach.entry(obstacle).or_default() += 1;
        } else if run.status == RunStatus::Undecided {
            self.failures.push(format!("no verdict on {}: {reason}", run.name));
            reason.truncate(reason.find('\n').unwrap_or(reason.len()));
        }
        if self.has_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn has_stopped(&self) -> bool {
        self.failures.len() >= MAX_FAILURES
    }

    pub fn notes(self, driver: &LockStep) -> Vec<String> {
        let mut notes = driver.notes();
        notes.extend(self.out_of_reach.iter().map(|(why, count)| format!("{count} skipped: {why}")));
        let stop = self.has_stopped().then(|| format!("stopped after {MAX_FAILURES} runs without a verdict"));
        // The list of runs has the first line of each.
        notes.extend(self.failures.into_iter().find(|failure| failure.contains('\n')));
        notes.extend(stop);
        notes
    }
}
