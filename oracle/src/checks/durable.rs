//! DUR-1, DUR-2 and KEEP-1. What a kill loses shows under other rules, and `attribution` gives it these names.
//! So most of this is credit: for showing something that only a store could have kept.

use std::collections::BTreeSet;

use inbox_protocol::open::{CancelOutcome, Feature, MessageState, Reason, RuleId};

use crate::{
    breach::breach,
    findings::Findings,
    model::{Fact, MessageRef, Model, Way},
};

#[derive(Default)]
pub(super) struct Durable {
    /// Since the last start, these were sent again. A node that had lost them would now hold them too.
    sent_again: BTreeSet<MessageRef>,
}

impl Durable {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        match *fact {
            Fact::Starting(_) => self.sent_again.clear(),
            Fact::Attempted { message, .. } if model.ledger[message].state == MessageState::Unconfirmed => {
                let check =
                    breach(RuleId::Dur2, "no offer of an `unconfirmed` message", "it is attempted again");
                findings.of_message(model, message, check);
            }
            // A node may forget what it has finished with.
            Fact::Shown { message, way } if model.ledger.is_unread(message) => {
                self.credit_if_kept(model, findings, message);
                if model.ledger[message].state == MessageState::Unconfirmed
                    && matches!(way, Way::Read | Way::Inspect)
                {
                    findings.credit_for(model, message, RuleId::Dur2);
                }
            }
            Fact::Expired { message, .. }
            | Fact::Noticed { about: message, .. }
            | Fact::Bounced { about: message, .. } => {
                self.credit_if_kept(model, findings, message);
            }
            Fact::Stale { id, .. }
            | Fact::Cancel { id, outcome: CancelOutcome::Cancelled | CancelOutcome::Unconfirmed, .. } => {
                model
                    .ledger
                    .find(id)
                    .into_iter()
                    .for_each(|message| self.credit_if_kept(model, findings, message));
            }
            Fact::CarriedInAgain { message, .. } => drop(self.sent_again.insert(message)),
            Fact::Receipt { open, receipt } if open.judged => {
                if receipt.reason == Some(Reason::Unconfirmed) {
                    findings.credit(RuleId::Dur2);
                }
                let Some(key) =
                    model.retained_key(&open.request).filter(|key| key.since.stamp < model.started)
                else {
                    return;
                };
                // A node that counts its ids anew could give a bare receipt the first one's by chance.
                if !model.has(Feature::Receipts) && receipt.accepted && model.ledger[key.message].waits() {
                    self.sent_again.insert(key.message);
                } else if model.failing_checks(&open.request).is_empty() && model.ledger[key.message].judged {
                    credit_memory(findings);
                }
            }
            _ => {}
        }
    }

    fn credit_if_kept(&self, model: &Model, findings: &mut Findings, message: MessageRef) {
        if model.is_unseen_since_start(message)
            && model.ledger[message].judged
            && !self.sent_again.contains(&message)
        {
            credit_memory(findings);
        }
    }
}

fn credit_memory(findings: &mut Findings) {
    findings.credit(RuleId::Dur1);
    findings.credit(RuleId::Keep1);
}
