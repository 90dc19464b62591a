//! Letting time pass, up to the edges of a node's deadlines.

use inbox_protocol::{MachineId, Millis, Param, Profile};

use super::writer::{Writer, expr, nudged};
use crate::scenario::{Advance, Expr, Label, Step, StepClock};

/// What one wait may cost. Under the contract's own parameters it covers a local wake, and no more.
const INPUTS_PER_WAIT: u64 = 60;

/// Waits and steps are cut to this where a node's parameters would take the run past the world's horizon.
const LONGEST_SPAN: Millis = Millis(2 * 365 * 86_400_000);

const SPANS: &[&str] = &[
    "1ms",
    "first_retry / 2",
    "first_retry",
    "last_retry / 3",
    "last_retry",
    "2 * last_retry",
    "local_wake_lifetime + last_retry",
    "offline_ceiling",
    "key_retention",
    "idle_subscription_lifetime",
];

impl Writer {
    pub fn wait(&mut self, span: &str) {
        self.wait_at_most(span, INPUTS_PER_WAIT);
    }

    pub fn wait_at_most(&mut self, span: &str, inputs: u64) {
        let by = Some(expr(self.bounded(span)));
        self.push(Step::Advance(Advance { by, to: None, max_inputs: Some(inputs) }));
    }

    /// Mostly lets what is due at once become late, before the next step can hide that. It costs no input.
    pub fn pause(&mut self) {
        let has_just_paused =
            matches!(self.scenario.steps.last(), Some(Step::Advance(it)) if it.max_inputs.is_none());
        if !has_just_paused && self.dice.percent(80) {
            let slack = self.values(Param::Slack).max().unwrap_or_default();
            self.push(Step::Advance(Advance {
                by: Some(Expr::duration(slack as i64 + 1)),
                ..Advance::default()
            }));
        }
    }

    fn has_vast_times(&self) -> bool {
        let sizes = [Param::QueueCapacity, Param::MaxTextBytes];
        let times = Param::ALL.iter().filter(|param| !sizes.contains(param));
        times.flat_map(|&param| self.values(param)).any(|value| value > LONGEST_SPAN.0 / 10)
    }

    pub fn bounded(&self, span: &str) -> String {
        if self.has_vast_times() { self.bounded_always(span) } else { span.into() }
    }

    pub fn bounded_always(&self, span: &str) -> String {
        format!("min({span}, {LONGEST_SPAN})")
    }

    pub fn mark(&mut self) -> Label {
        let mark = self.label("t");
        self.push(Step::Mark(mark.clone()));
        mark
    }

    pub fn wait_a_while(&mut self) {
        let span = self.dice.pick(SPANS);
        self.wait(span);
    }

    pub fn wait_until(&mut self, instant: Expr) {
        let instant = if self.has_vast_times() {
            expr(format!("min({instant}, now + {LONGEST_SPAN})"))
        } else {
            instant
        };
        self.push(Step::Advance(Advance { by: None, to: Some(instant), max_inputs: Some(INPUTS_PER_WAIT) }));
    }

    /// Goes to the last instant of a limit that `machine` counts from `start`, or one either side.
    pub fn wait_for_limit(&mut self, start: &Label, machine: &MachineId, limit: &str) {
        let edge = self.dice.edge();
        self.wait_until(nudged(format_args!("{start} + {machine}.{limit}"), edge, "ms"));
    }

    /// Goes to the next deadline of `machine`, with something else happening just before it or on the dot.
    pub fn next_deadline(&mut self, machine: &MachineId) {
        let timer = format!("timer({machine})");
        match self.dice.between(0, 9) {
            0 | 1 => {
                self.wait_until(nudged(&timer, -1, "ms"));
                self.push(Step::Tick(machine.clone()));
                self.wait("1ms");
            }
            2 => {
                self.push(Step::Rush);
                self.wait_until(expr(timer));
                self.interfere();
            }
            _ => self.wait_until(expr(timer)),
        }
    }

    /// Lets `span` pass while `machine` is down, which costs nothing however long it is.
    pub fn sleep_through(&mut self, machine: &MachineId, span: &str) {
        let is_power_cut = self.has(Profile::Carrier) && self.dice.percent(50);
        self.push(if is_power_cut { Step::PowerOff } else { Step::Kill }(machine.clone()));
        self.wait(span);
        self.push(if is_power_cut { Step::PowerOn } else { Step::Start }(machine.clone()));
    }

    pub fn outage(&mut self) {
        let (machine, span) = (self.either_end(), self.dice.pick(SPANS));
        self.sleep_through(&machine, span);
    }

    /// Steps a clock forward by `span`, and at times back again.
    pub fn step_clock_by(&mut self, machine: MachineId, span: &str) {
        let step = |by| Step::StepClock(StepClock { machine: Some(machine.clone()), by });
        self.push(step(expr(span)));
        if self.dice.percent(50) {
            self.pause();
            self.push(step(expr(format!("0 - {span}"))));
        }
    }

    /// Steps a clock, at times while its node is down, so that only `init` shows the step.
    pub fn step_clock(&mut self) {
        let span = if self.dice.percent(40) { "1h + last_retry" } else { self.dice.pick(SPANS) };
        let span = self.bounded(span);
        let by = if self.dice.percent(65) { expr(format!("0 - ({span})")) } else { expr(span) };
        let machine = self.either_end();
        let step = Step::StepClock(StepClock { machine: Some(machine.clone()), by });
        match self.dice.between(0, 3) {
            0 => self.scenario.steps.extend([Step::Kill(machine.clone()), step, Step::Start(machine)]),
            1 => self.scenario.steps.extend([step, Step::Restart(machine)]),
            _ => self.push(step),
        }
        if self.dice.percent(70) {
            self.wait("last_retry + slack + 1ms");
        }
    }
}
