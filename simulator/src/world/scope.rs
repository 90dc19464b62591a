//! The values of a scenario's expressions.

use inbox_protocol::{MachineId, Millis, Params};

use super::{Flow, Halt, World};
use crate::scenario::{Expr, Label, Scope, Tally};

/// The world, as seen by a step that acts on one machine.
struct View<'w, 'a> {
    world: &'w World<'a>,
    machine: usize,
}

impl World<'_> {
    pub(super) fn scope(&self, machine: usize) -> impl Scope {
        View { world: self, machine }
    }

    /// The value of a key that can be left out. A step with an expression that has no value does not apply.
    pub(super) fn optional(&self, machine: usize, expr: &Option<Expr>) -> Flow<Option<u64>> {
        expr.as_ref().map(|expr| expr.amount(&self.scope(machine)).ok_or(Halt::Inapplicable)).transpose()
    }
}

impl Scope for View<'_, '_> {
    fn params(&self, machine: Option<&MachineId>) -> Option<&Params> {
        let machines = &self.world.machines;
        machine
            .map_or(Some(&machines[self.machine]), |id| machines.get(id))
            .map(|machine| &machine.params.core)
    }

    fn now(&self) -> Option<Millis> {
        Some(self.world.now)
    }

    fn mark(&self, mark: &Label) -> Option<Millis> {
        self.world.marks.get(mark).copied()
    }

    fn timer(&self, machine: &MachineId) -> Option<Millis> {
        self.world.machines.get(machine)?.tick_due()
    }

    fn tally(&self, tally: Tally, label: &Label) -> Option<u64> {
        let ledger = &self.world.ledger;
        Some(self.world.subject(label).ok()?.message.map_or(0, |message| match tally {
            Tally::Offers => ledger[message].offers.count,
            Tally::Carries => ledger[message].carries.count,
            Tally::Failures => ledger[message].failures,
            Tally::Bounces => ledger[message].bounces.len() as u64,
            Tally::Notices => ledger[message].notices.len() as u64,
        }))
    }
}
