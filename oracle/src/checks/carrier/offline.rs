//! OFF-1 to OFF-3: an `offline` answer paces its machine, and counts for nothing else.

use std::collections::BTreeMap;

use inbox_protocol::open::{CarryOutcome, InputKind, MachineId, RuleId, Timestamp};

use crate::{
    breach::Breach,
    findings::Findings,
    model::{EarlyCarry, Fact, MessageRef, Model, Pacing},
};

#[derive(Default)]
pub(super) struct Offline {
    answers: BTreeMap<MessageRef, Answers>,
}

/// The `offline` answers to one message's carries.
struct Answers {
    count: u64,
    first: Timestamp,
    last: Timestamp,
}

impl Offline {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        match *fact {
            Fact::Probe { to, message, early: Some(early) } => {
                findings.of_pacing(model, to, message, too_early(model, to, early));
            }
            Fact::Probe { to, message: Some(message), .. } if !findings.paces_badly(to) => {
                credit_probe(model, findings, message);
            }
            Fact::Timed { leaders: &[message] }
                if was_held_back(model, message)
                    && !findings.paces_badly(&model.ledger[message].message.machine) =>
            {
                findings.credit_for(model, message, RuleId::Off3);
            }
            Fact::HubAnswered { message, outcome: CarryOutcome::Offline } => {
                let now = model.now();
                let answers =
                    self.answers.entry(message).or_insert(Answers { count: 0, first: now, last: now });
                (answers.count, answers.last) = (answers.count + 1, now);
            }
            // A node that had counted those answers would have another record, or none of this mail left.
            Fact::Expired { message, .. } if self.answers.remove(&message).is_some() => {
                findings.credit_for(model, message, RuleId::Off1);
            }
            Fact::Carry { message, .. } if self.would_have_expired(model, message) => {
                findings.credit_for(model, message, RuleId::Off1);
            }
            _ => {}
        }
    }

    fn would_have_expired(&self, model: &Model, message: MessageRef) -> bool {
        self.answers.get(&message).is_some_and(|answers| {
            answers.count >= model.params.wake_attempts
                && answers.last.since(answers.first) >= model.lifetime(message)
        })
    }
}

fn too_early(model: &Model, to: &MachineId, early: EarlyCarry) -> Breach {
    match early {
        EarlyCarry::ProbeOpen => Breach::new(
            RuleId::Off2,
            format!("one carry at a time while {to} is paced"),
            "a second while one is open",
        ),
        EarlyCarry::After(gap) => {
            let expected =
                format!("{} between the starts of carries while {to} is paced", model.params.last_retry_ms);
            Breach::new(RuleId::Off2, expected, format!("a carry after {gap}"))
        }
    }
}

fn credit_probe(model: &Model, findings: &mut Findings, message: MessageRef) {
    let Some(peer) = model.ledger.peer_of(message).filter(|peer| peer.pacing == Pacing::On) else { return };
    let due = peer.next_probe(model.params.last_retry_ms);
    // Anywhere from `last_retry_ms` after the last carry began is lawful.
    let waited = model.floor < model.now() && model.now() <= due + model.params.slack_ms;
    match model.limit_after_step_back(peer.last_began.stamp) {
        None if waited => findings.credit_for(model, message, RuleId::Off2),
        Some(limit) if limit.max(model.now()) < due && matches!(model.input(), Some(InputKind::Tick)) => {
            findings.credit_for(model, message, RuleId::Clock1);
        }
        _ => {}
    }
}

/// Whether the message has waited out the pacing of its machine, which has ended since.
fn was_held_back(model: &Model, message: MessageRef) -> bool {
    let tracked = &model.ledger[message];
    model.is_flushed(message)
        && model.ledger.peer_of(message).is_some_and(|peer| tracked.filed.stamp < peer.last_ended.stamp)
        && tracked.running_wait().is_none()
}
