//! What happens next, and when.

use inbox_protocol::open::{InputKind, Millis};

use super::{Flow, World, carries::OpenCarry, network_failed, sessions::SessionIndex, skip};
use crate::scenario::Advance;

/// The longest run. Every clock stays far below 2^53 ms, which any JSON parser keeps exactly.
pub(super) const HORIZON: Millis = Millis(1_000 * 365 * 86_400_000);

/// When an appointment is, and its place among those of the same instant.
pub(super) type Slot = (Millis, u64);

/// Something that the world does later.
pub(super) enum Appointment {
    TimeOut(OpenCarry),
    EndTurn(SessionIndex),
}

impl World<'_> {
    pub(super) fn schedule(&mut self, after: Millis, appointment: Appointment) -> Slot {
        self.appointments += 1;
        let slot = (self.now + after, self.appointments);
        self.agenda.insert(slot, appointment);
        slot
    }

    pub(super) fn advance(&mut self, advance: &Advance) -> Flow {
        let by = self.optional(0, &advance.by)?.map(|by| self.now + Millis(by));
        let until = by.or(self.optional(0, &advance.to)?.map(Millis)).unwrap_or_default();
        let last_input = advance.max_inputs.map_or(u64::MAX, |max| self.totals.inputs.saturating_add(max));
        self.pass_time(until, |world| world.totals.inputs >= last_input).map(drop)
    }

    /// Lets time pass up to and including `until`, or until `is_over` holds of the settled world, which
    /// gives true.
    pub(super) fn pass_time(&mut self, until: Millis, is_over: impl Fn(&Self) -> bool) -> Flow<bool> {
        loop {
            if self.now < until || !self.rushing {
                self.settle()?;
            }
            if is_over(self) {
                return Ok(true);
            } else if self.now >= until {
                return Ok(false);
            }
            let ticks = self.machines.values().filter_map(|machine| machine.tick_due());
            let appointment = self.agenda.keys().next().map(|slot| slot.0);
            let next = ticks.chain(appointment).chain(self.network.next_arrival()).fold(until, Millis::min);
            if next > HORIZON {
                return skip("with the node's parameters, it would last over 1,000 years");
            }
            self.now = next;
            self.forgive_spinning();
        }
    }

    pub(super) fn settle_unless_rushing(&mut self) -> Flow {
        if self.rushing { Ok(()) } else { self.settle() }
    }

    /// Does all that is due now. Ticks and datagrams take turns, so that neither starves the other, and an
    /// answer that arrives on the dot beats its time-out.
    pub(super) fn settle(&mut self) -> Flow {
        loop {
            let ticked = self.tick_timers()?;
            if let Some(report) = self.network.poll(self.now).map_err(network_failed)? {
                self.take_report(report)?;
            } else if let Some(due) = self.agenda.first_entry().filter(|first| first.key().0 <= self.now) {
                match due.remove() {
                    Appointment::TimeOut(carry) => self.time_out(carry)?,
                    Appointment::EndTurn(at) => self.complete_turn(at)?,
                }
            } else if !ticked {
                return Ok(());
            }
        }
    }

    fn tick_timers(&mut self) -> Flow<bool> {
        let mut ticked = false;
        for index in self.each_machine() {
            if self.machines[index].tick_due().is_some_and(|due| due <= self.now) {
                self.give(index, InputKind::Tick)?;
                ticked = true;
            }
        }
        Ok(ticked)
    }
}
