//! The `cancel` step, and what a scenario expects of its answer.

use inbox_protocol::open::{CancelOutcome, Feature, InputKind};

use super::{Flow, Halt, World, applies, expecting::Difference};
use crate::scenario::{Cancel, DEFAULT_OWNER, Label};

impl World<'_> {
    pub(super) fn cancel(&mut self, step: &Cancel) -> Flow {
        let named = step.message.as_ref().and_then(|label| self.ledger.named(label));
        let index = match (&step.on, named) {
            (None, Some(named)) => named.machine,
            (on, _) => self.machine(on)?,
        };
        let message = named.and_then(|named| named.message);
        let message_id =
            message.map(|it| self.ledger.id(it)).or(step.id.as_ref()).ok_or(Halt::Inapplicable)?.clone();
        let caller = step.caller.clone().or_else(|| self.ledger[message?].caller.clone());
        let caller = caller.unwrap_or_else(|| DEFAULT_OWNER.into());
        let machine = &mut self.machines[index];
        if !machine.has(Feature::Cancel) {
            self.altered.extend(step.message.clone());
        }
        applies(machine.has(Feature::Cancel) && machine.is_running())?;
        let call = machine.next_call();
        self.give(index, InputKind::Cancel { call, caller, message_id })
    }

    pub(super) fn cancel_difference(&self, label: &Label, wanted: CancelOutcome) -> Flow<Difference> {
        let message = self.subject(label)?.message.ok_or(Halt::Inapplicable)?;
        let said = self.ledger[message].last_cancel;
        // A node may forget a message that it is done with.
        let has_forgotten = wanted == CancelOutcome::TooLate && said == Some(CancelOutcome::UnknownMessage);
        Ok((said != Some(wanted) && !has_forgotten).then(|| {
            let seen = said.map_or("no answer".into(), |said| format!("the answer `{said}`"));
            (format!("the cancel of `{label}` is answered `{wanted}`"), seen)
        }))
    }
}
