//! Replays a scenario under its twists, as part of its run.

use inbox_simulator::Twist;

use crate::{Check, Harness, Run, RunStatus, Scenario, Suite, Violation, smoke};

impl Harness {
    /// `scenario` under `twist` for these nodes, as a plain scenario. None if the twist has nothing to do in it.
    pub fn twist(&self, scenario: &Scenario, twist: Twist) -> Option<Scenario> {
        twist.apply(scenario, &self.declarations())
    }

    /// Runs one scenario of `suite`, and then each twist that the suite gives it.
    pub fn run_in(&self, suite: &Suite, scenario: &Scenario) -> Run {
        self.settled(|| self.play_in(suite, scenario, |scenario| self.watch(scenario, |_| {})))
    }

    /// Has `play` make the run of `scenario`, and adds its twists. In a sample, one twist may take its place.
    pub(crate) fn play_in(&self, suite: &Suite, scenario: &Scenario, play: impl Fn(&Scenario) -> Run) -> Run {
        // A baseline knows what the scenario itself shows, and on a driver a twist takes real seconds.
        let may_stand_in =
            suite.is_sample && suite.file_of(scenario).is_none() && !self.is_driven() && !self.has_baseline();
        let stand_in = smoke::best_twist(&scenario.id).filter(|_| may_stand_in);
        stand_in
            .and_then(|twist| self.play_twisted(scenario, twist, &play))
            .unwrap_or_else(|| self.with_twists(suite, scenario, play(scenario)))
    }

    /// The run of `scenario` under `twist` alone, if that applies.
    pub(crate) fn play_twisted(
        &self,
        scenario: &Scenario,
        twist: Twist,
        play: impl Fn(&Scenario) -> Run,
    ) -> Option<Run> {
        let mut run = play(&Scenario { id: scenario.id.clone(), ..self.twist(scenario, twist)? });
        run.violations.iter_mut().for_each(|violation| violation.twist = Some(twist.name()));
        Some(run)
    }

    /// Adds to `plain`, the run of `scenario`, what its twists show. It stays one run under the scenario's id, so
    /// the baseline's entries for that hold. A run that has failed already is not twisted: that would only
    /// show the same fault again, under other names.
    pub(crate) fn with_twists(&self, suite: &Suite, scenario: &Scenario, mut plain: Run) -> Run {
        // A lawful node can earn less than the reference does, and its author cannot mend an embedded file.
        if suite.file_of(scenario).is_none() {
            plain.violations.retain(|violation| violation.rule != Check::Covers);
        }
        // On a driver a run takes real seconds, so twists have to be asked for.
        let twists = if self.is_driven() && !suite.thorough { Vec::new() } else { suite.twists_of(scenario) };
        for twist in twists {
            let has_failed = plain.violations.iter().any(|it| it.twist.is_none() && it.is_grave(false));
            if plain.status != RunStatus::Passed || plain.lost_a_node || has_failed {
                break;
            }
            if let Some(twisted) = self.twist(scenario, twist) {
                self.announce(&twisted.id);
                plain.take_in(twist, self.watch(&twisted, |_| {}));
            }
        }
        plain
    }
}

impl Run {
    fn take_in(&mut self, twist: Twist, twisted: Self) {
        self.coverage.add(&twisted.coverage);
        self.inputs += twisted.inputs;
        self.lost_a_node |= twisted.lost_a_node;
        match twisted.status {
            RunStatus::Skipped => {}
            RunStatus::Undecided => {
                let why = twisted.reason.unwrap_or_default();
                self.set_aside(RunStatus::Undecided, format!("under the twist `{}`: {why}", twist.name()));
            }
            _ => self.twists.push(twist.name()),
        }
        for violation in twisted.violations {
            if violation.rule != Check::Covers && !self.violations.iter().any(|it| it.rule == violation.rule)
            {
                self.violations.push(Violation {
                    scenario: self.name.clone(),
                    twist: Some(twist.name()),
                    ..violation
                });
            }
        }
    }
}
