//! What is due by when, and the rule that asks for it. All times are on the machine's own clock.
//!
//! | Task | Due | Charged to |
//! | --- | --- | --- |
//! | Attempt | When its lane is open, after any retry wait | The cause of `Symptom::NotAttempted`, or MSG-4 |
//! | Attempt, as a SHOULD | The same in a lane that may be held; sooner after a step back | QUEUE-3; CLOCK-1 |
//! | Probe | `last_retry_ms` after the last carry | OFF-2; as a SHOULD, CLOCK-1 |
//! | Expire | On the answer that ends the wake | WAKE-3, OFF-4 |
//! | Notice | When the subscription settles | IDLE-2; BOUNCE-2 if a bounce stood in for it |
//! | Stale | At the message's deadline, outside an attempt | TTL-2 |
//! | Bounce | When the message first fails to get through | BOUNCE-1; BOUNCE-2 if another notice stood in for it |

mod agenda;
mod attempts;
mod late;

use inbox_protocol::open::{Level, MachineId};

use self::{
    agenda::{Agenda, Due, Task},
    late::Late,
};
use crate::{
    findings::Findings,
    model::{BounceState, Fact, MailboxRef, MessageRef, Model, Subscription},
};

#[derive(Default)]
pub(crate) struct Deadlines {
    agenda: Agenda,
    /// The machines whose mail has changed in this reply.
    changed_peers: Vec<MachineId>,
}

impl Deadlines {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        match *fact {
            Fact::MailboxChanged(mailbox) => self.plan_attempts(model, mailbox),
            Fact::MessageChanged(message) => self.plan_outputs(model, message),
            Fact::ReplyEnded => self.plan_probes(model),
            Fact::TimePassed => self.report_late(model, findings),
            _ => {}
        }
    }

    fn plan_attempts(&mut self, model: &Model, mailbox_ref: MailboxRef) {
        let mailbox = &model.ledger[mailbox_ref];
        for (key, lane) in &mailbox.lanes {
            for (level, due) in attempts::of_lane(model, mailbox, key, lane) {
                self.agenda.set(Task::Attempt(mailbox_ref, key.clone(), level), due, model.now());
            }
        }
        if !mailbox.local && !self.changed_peers.contains(&mailbox.address.machine) {
            self.changed_peers.push(mailbox.address.machine.clone());
        }
    }

    fn plan_probes(&mut self, model: &Model) {
        for machine in self.changed_peers.drain(..) {
            for (level, due) in attempts::of_probe(model, &machine) {
                self.agenda.set(Task::Probe(machine.clone(), level), due, model.now());
            }
        }
    }

    fn plan_outputs(&mut self, model: &Model, message: MessageRef) {
        let tracked = &model.ledger[message];
        let can_go_stale =
            tracked.is_binding() && model.ledger.is_unread(message) && tracked.open_attempts == 0;
        let notice = match model.notices.subscription(message) {
            Some(Subscription::Open { due, .. }) => Some(due),
            _ => None,
        };
        let bounce = model.notices.bounce(message).filter(|bounce| matches!(bounce.state, BounceState::Due));
        for (task, at) in [
            (Task::Expire(message), tracked.expiry_due.map(Some)),
            (Task::Notice(message), notice),
            (Task::Stale(message), tracked.deadline.filter(|_| can_go_stale).map(|it| Some(it.latest))),
            (Task::Bounce(message), bounce.map(|_| None)),
        ] {
            self.agenda.set(task, at.map(|at| Due { message, at }), model.now());
        }
    }

    fn report_late(&mut self, model: &Model, findings: &mut Findings) {
        let limit = model.now() - model.params.slack_ms;
        if model.deadlines_suspended() || model.floor >= limit {
            return;
        }
        while let Some((task, message, deadline)) = self.agenda.pop_before(limit) {
            let late = Late { model, message, deadline: deadline.max(model.floor) };
            match &task {
                _ if late.is_excused(&task) => {}
                Task::Probe(to, Level::Must) => {
                    findings.of_pacing(model, to, Some(message), late.breach(&task))
                }
                _ => findings.of_message(model, message, Err(late.breach(&task))),
            }
        }
    }
}
