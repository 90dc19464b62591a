//! TURN-1 and TURN-2: a user turn waits for an empty composer, and goes alone.

use inbox_protocol::open::RuleId;

use super::restraint::Restraint;
use crate::{
    breach::{Check, breach},
    findings::Findings,
    model::{Fact, Mailbox, Model},
};

#[derive(Default)]
pub(super) struct UserTurn {
    no_offer_over_draft: Restraint,
}

impl UserTurn {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        self.no_offer_over_draft.observe(fact, model, findings, RuleId::Turn1, |mailbox| {
            model.ledger[mailbox].holds_a_user_turn_back() && !model.ledger[mailbox].is_occupied()
        });
        let Fact::Offer { mailbox, messages, .. } = *fact else { return };
        let Some(&turn) = messages.iter().find(|&&message| model.ledger[message].is_user_turn()) else {
            return;
        };
        findings.credit_for(model, turn, RuleId::Turn2);
        let check = check_no_draft(&model.ledger[mailbox]).and_then(|()| match messages.len() {
            1 => Ok(()),
            len => {
                breach(RuleId::Turn2, "a user turn is alone in its offer", format!("it holds {len} messages"))
            }
        });
        findings.of_message(model, turn, check);
    }
}

pub(super) fn check_no_draft(mailbox: &Mailbox) -> Check {
    if mailbox.has_draft() {
        return breach(
            RuleId::Turn1,
            format!("no user turn while {} has a draft", mailbox.address),
            "one is offered",
        );
    }
    Ok(())
}
