//! CARRY-1 and CARRY-2: the two halves of a carry.

mod offline;

use inbox_protocol::open::{Kind, MessageState, Profile, RuleId};

use super::wire::shared_id;
use crate::{
    attribution,
    breach::{Breach, Check, breach},
    findings::Findings,
    model::{Fact, Ground, Memory, MessageRef, Model, Origin, Way},
};

#[derive(Default)]
pub(super) struct Carrier {
    offline: offline::Offline,
}

impl Carrier {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        self.offline.observe(fact, model, findings);
        match *fact {
            Fact::Attempted { message, way, .. } => {
                findings.of_message(model, message, check_attempt(model, message, way))
            }
            Fact::Carry { message, given } => {
                findings.credit_for(model, message, RuleId::Carry1);
                if given.caller.is_none() {
                    let check = breach(RuleId::Carry1, "a carry names its `caller`", "it is missing");
                    findings.of_message(model, message, check);
                }
            }
            // `filed` is only a word until the node shows the message.
            Fact::Shown { message, .. } if model.ledger[message].origin == Origin::CarriedIn => {
                findings.credit_for(model, message, RuleId::Carry2);
            }
            Fact::IdClash(own) => findings.of_message(model, own, Err(shared_id(model, "another machine"))),
            Fact::CarriedInAgain { message, refused: true } => {
                let check = breach(RuleId::Carry2, "`filed` again for an id that was filed", "`refused`");
                findings.of_message(model, message, check);
            }
            Fact::Refused { given, ground, memory } if ground.is_none() || memory == Memory::MustRemember => {
                let rule = match given.kind {
                    _ if model.is_bounce(given) => RuleId::Bounce2,
                    Kind::Notice if model.has(Profile::IdleNotice) => RuleId::Idle4,
                    _ => attribution::place_not_freed(model, &given.to()).unwrap_or(RuleId::Carry2),
                };
                let breach = Breach::new(rule, "`filed`: there is no ground to refuse it", "`refused`");
                findings.of_machine(model, breach, Some(&given.message_id), Vec::new());
            }
            Fact::Refused { ground: Some(Ground::NoSession), .. } => findings.credit(RuleId::Carry2),
            Fact::CarriedIn { message, ground: Some(Ground::NoSession) } => {
                let to = &model.ledger.mailbox_of(message).address;
                let check =
                    breach(RuleId::Carry2, format!("`refused`: there is no session {to} to wake"), "`filed`");
                findings.of_message(model, message, check);
            }
            _ => {}
        }
    }
}

fn check_attempt(model: &Model, message: MessageRef, way: Way) -> Check {
    if way == Way::Carry && model.ledger.mailbox_of(message).local {
        let rule = if model.has(Profile::Carrier) { RuleId::Carry1 } else { RuleId::Msg1 };
        return breach(rule, "only mail for another machine is carried", "a carry of local mail");
    }
    if model.ledger[message].state == MessageState::Carried {
        return breach(RuleId::Carry1, "no carry after one was answered `filed`", "it is attempted again");
    }
    Ok(())
}
