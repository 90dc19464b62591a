//! Letting time pass, up to the edges of a node's deadlines.

use inbox_protocol::{MachineId, Profile};

use super::writer::{Writer, expr, nudged};
use crate::scenario::{Advance, Expr, Label, Step, StepClock};

/// What one wait may cost. Under the contract's own parameters it covers a local wake, and no more.
const INPUTS_PER_WAIT: u64 = 60;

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
        self.push(Step::Advance(Advance {
            by: Some(expr(span)),
            to: None,
            max_inputs: Some(INPUTS_PER_WAIT),
        }));
    }

    pub fn wait_a_while(&mut self) {
        let span = self.dice.pick(SPANS);
        self.wait(span);
    }

    pub fn wait_until(&mut self, instant: Expr) {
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
                self.meddle();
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

    pub fn step_clock(&mut self) {
        let span = if self.dice.percent(30) { "1h" } else { self.dice.pick(SPANS) };
        let by = if self.dice.percent(60) { expr(format!("0 - ({span})")) } else { expr(span) };
        let machine = Some(self.either_end());
        self.push(Step::StepClock(StepClock { machine, by }));
        if self.dice.percent(50) {
            self.wait("last_retry + 1ms");
        }
    }
}
