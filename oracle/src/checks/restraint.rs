//! Credit for a rule that is kept by doing nothing.

use std::collections::BTreeMap;

use inbox_protocol::open::{Millis, RuleId, Timestamp};

use crate::{
    findings::Findings,
    model::{Fact, MailboxRef, Model},
};

/// A node without the rule would have acted within its slack, so the credit comes once that has run out.
#[derive(Default)]
pub(super) struct Restraint {
    tempted_since: BTreeMap<MailboxRef, Timestamp>,
    /// No later than any of those times.
    earliest: Option<Timestamp>,
}

impl Restraint {
    /// `is_tempted` says whether a node without `rule` would now make an offer to that session.
    pub fn observe(
        &mut self,
        fact: &Fact,
        model: &Model,
        findings: &mut Findings,
        rule: RuleId,
        is_tempted: impl Fn(MailboxRef) -> bool,
    ) {
        let slack = model.params.slack_ms;
        match *fact {
            Fact::MailboxChanged(mailbox) if model.ledger[mailbox].doubtful || !is_tempted(mailbox) => {
                self.tempted_since.remove(&mailbox);
            }
            Fact::MailboxChanged(_) if slack == Millis::ZERO => findings.credit(rule),
            Fact::MailboxChanged(mailbox) => {
                self.tempted_since.entry(mailbox).or_insert(model.now());
                self.earliest.get_or_insert(model.now());
            }
            Fact::TimePassed
                if self.earliest.is_some_and(|since| since.max(model.floor) + slack < model.now()) =>
            {
                let outlasted = self.tempted_since.extract_if(.., |_, since| *since + slack < model.now());
                outlasted.for_each(|_| findings.credit(rule));
                self.earliest = self.tempted_since.values().min().copied();
            }
            _ => {}
        }
    }
}
