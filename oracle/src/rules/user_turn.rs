//! TURN-1 and TURN-2: a user turn waits for an empty composer, and goes alone.

use inbox_protocol::Rule;

use crate::{
    breach::{Check, breach},
    machine::Machine,
    state::{Mailbox, MailboxRef, MessageRef},
};

impl Machine {
    pub(crate) fn judge_user_turns(&mut self, mailbox: MailboxRef, offer: &[MessageRef]) {
        let Some(&turn) = offer.iter().find(|&&message| self.ledger[message].is_user_turn()) else { return };
        self.exercise(Rule::Turn2);
        let check = check_no_draft(&self.ledger[mailbox]).and_then(|()| match offer.len() {
            1 => Ok(()),
            len => {
                breach(Rule::Turn2, "a user turn is alone in its offer", format!("it holds {len} messages"))
            }
        });
        self.judge(turn, check);
    }
}

pub(super) fn check_no_draft(mailbox: &Mailbox) -> Check {
    if mailbox.has_draft() {
        return breach(
            Rule::Turn1,
            format!("no user turn while {} has a draft", mailbox.address),
            "one is offered",
        );
    }
    Ok(())
}
