//! AC-5 and KEY-1 to KEY-3: idempotency keys.

use std::collections::BTreeMap;

use inbox_protocol::{IdempotencyStatus, Reason, Receipt, Rule};

use super::{
    request::{Content, KeyScope, Request},
    tables,
};
use crate::{
    Evidence,
    breach::{Breach, Check, breach, shown},
    machine::Machine,
    state::{MessageRef, Moment},
};

/// The accepted request that a key stands for.
pub(super) struct UsedKey {
    pub content: Content,
    pub receipt: Receipt,
    pub since: Moment,
    pub message: MessageRef,
    pub last_repeat: Option<Evidence>,
}

#[derive(Default)]
pub(super) struct Keys {
    pub used: BTreeMap<KeyScope, UsedKey>,
    pub rejected: BTreeMap<KeyScope, Rejections>,
}

/// How the requests with one key were rejected.
pub(super) struct Rejections {
    reasons: Vec<Reason>,
    /// Those reasons that broke REQ-2, and that a fresh judgement would therefore give again.
    out_of_order: Vec<Reason>,
    pub last: Evidence,
}

impl Machine {
    pub(super) fn used_key(&self, request: &Request) -> Option<&UsedKey> {
        self.requests.keys.used.get(request.scope.as_ref()?)
    }

    /// The key's first use, if the node must still know of it.
    pub(super) fn retained_key(&self, request: &Request) -> Option<&UsedKey> {
        self.used_key(request).filter(|key| {
            self.ledger[key.message].waits() || !self.clock.outlived(key.since, self.params.key_retention_ms)
        })
    }

    /// The key's first use, if the node must take the request for a repeat of it, or shows that it did.
    pub(super) fn repeated_key(&self, request: &Request, receipt: &Receipt) -> Option<&UsedKey> {
        let remembered =
            |key: &&UsedKey| claims_known_key(receipt) || key.receipt.message_id == receipt.message_id;
        self.retained_key(request).or(self.used_key(request).filter(remembered))
    }

    pub(super) fn check_repeat(&self, request: &Request, key: &UsedKey, receipt: &Receipt) -> Check {
        let first = &key.receipt;
        if !self.ledger[key.message].judged {
            return Ok(());
        }
        if receipt.accepted && receipt.message_id != first.message_id {
            return breach(
                rule_for_repeats(first),
                format!("no second message: its key stands for {}", shown(first.message_id.as_ref())),
                format!("`message_id` is {}", shown(receipt.message_id.as_ref())),
            );
        }
        if request.content.as_ref() == Ok(&key.content) {
            let again =
                Receipt { idempotency_status: Some(IdempotencyStatus::SkippedDuplicate), ..first.clone() };
            let unconfirmed = first.reason == Some(Reason::Unconfirmed) && receipt.reason != first.reason;
            return tables::compare(if unconfirmed { Rule::Dur2 } else { Rule::Ac5 }, &again, receipt)
                .map_err(|breach| Breach {
                    expected: format!("the first receipt again, {}", breach.expected),
                    ..breach
                });
        }
        let conflict =
            tables::receipt(Reason::IdempotencyConflict, &request.delivery, IdempotencyStatus::Conflict);
        tables::compare(Rule::Key1, &conflict, receipt)
    }

    /// KEY-3: a key that is new in its scope is not mistaken for another.
    pub(super) fn check_not_mistaken(&self, request: &Request, receipt: &Receipt) -> Check {
        let same_text =
            receipt.message_id.as_ref().and_then(|id| self.ledger.find_tracked(id)).is_some_and(|known| {
                known.filed.stamp > self.started
                    && request.content.as_ref().is_ok_and(|c| c.text == known.message.text)
            });
        if claims_known_key(receipt) || (receipt.accepted && same_text) {
            let expected = if request.has_key {
                "a new message: its key is new for this caller, machine and session"
            } else {
                "a new message: it has no key"
            };
            return breach(Rule::Key3, expected, "it is taken for a repeat of another request");
        }
        Ok(())
    }

    /// KEY-2 alone is broken if a wrong receipt follows from an earlier rejection of the key.
    pub(super) fn blame_earlier_rejection(
        &self,
        request: &Request,
        receipt: &Receipt,
        breach: Breach,
    ) -> Breach {
        let earlier = request.scope.as_ref().and_then(|scope| self.requests.keys.rejected.get(scope));
        let follows = earlier.zip(receipt.reason.as_ref()).is_some_and(|(earlier, reason)| match reason {
            _ if breach.rule == Rule::Req2 && earlier.out_of_order.contains(reason) => false,
            Reason::IdempotencyConflict => self.retained_key(request).is_none(),
            reason => earlier.reasons.contains(reason),
        });
        if receipt.accepted || !follows {
            return breach;
        }
        let expected = format!("a fresh judgement after the key's rejection: {}", breach.expected);
        Breach { rule: Rule::Key2, expected, seen: breach.seen }
    }

    pub(super) fn remember_rejection(&mut self, request: &Request, receipt: &Receipt, broke: Option<Rule>) {
        let (Some(scope), Some(reason)) = (&request.scope, &receipt.reason) else { return };
        let last = self.current.clone();
        let none_yet = Rejections { reasons: Vec::new(), out_of_order: Vec::new(), last: last.clone() };
        let earlier = self.requests.keys.rejected.entry(scope.clone()).or_insert(none_yet);
        if !earlier.reasons.contains(reason) {
            earlier.reasons.push(reason.clone());
        }
        if broke == Some(Rule::Req2) && !earlier.out_of_order.contains(reason) {
            earlier.out_of_order.push(reason.clone());
        }
        earlier.last = last;
    }

    /// Counts the key rules that a well-formed request puts to the test.
    pub(super) fn count_key_rules(&mut self, request: &Request, content: &Content) {
        let keys = &self.requests.keys;
        let retried = request.scope.as_ref().is_some_and(|scope| keys.rejected.contains_key(scope));
        let rule = match self.retained_key(request) {
            Some(key) if key.content == *content => Some(Rule::Ac5),
            Some(_) => Some(Rule::Key1),
            None => {
                let among_keys = keys.used.len() > usize::from(self.used_key(request).is_some());
                (among_keys || self.requests.last_text.as_ref() == Some(&content.text)).then_some(Rule::Key3)
            }
        };
        for rule in rule.into_iter().chain(retried.then_some(Rule::Key2)) {
            self.exercise(rule);
        }
        self.requests.last_text = Some(content.text.clone());
    }
}

pub(super) fn claims_known_key(receipt: &Receipt) -> bool {
    matches!(
        receipt.idempotency_status,
        Some(IdempotencyStatus::SkippedDuplicate | IdempotencyStatus::Conflict)
    ) || receipt.reason == Some(Reason::IdempotencyConflict)
}

/// The most specific rule against a second message for the key that got the receipt `first`.
pub(super) fn rule_for_repeats(first: &Receipt) -> Rule {
    if first.reason == Some(Reason::Unconfirmed) { Rule::Dur2 } else { Rule::Ac5 }
}
