//! The rules of `inbox` and of its five parts: the receipt or offer that a request has earned.
//!
//! A request meets its checks in one order, so AUTH-1 and DOOR-1 are judged here too. Without `receipts` the
//! model leaves only `accepted` and `message_id` in a receipt.

mod credit;
mod decision;
mod keys;
mod tables;

use std::collections::HashSet;

use inbox_protocol::open::{Feature, Message, MessageId, OfferOutcome, Profile, Receipt, RuleId};

use super::wire::rule_for_ids;
use crate::{
    attribution::{self, Symptom},
    breach::{Breach, Check, breach, kept_field, shown},
    findings::Findings,
    model::{Fact, Ground, Model, OpenRequest, Urgency},
};

#[derive(Default)]
pub(super) struct Inbox {
    credit: credit::Credit,
    /// Without `receipts`: the `immediate` messages that were accepted before their offer was answered.
    accepted_early: HashSet<MessageId>,
}

impl Inbox {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        match *fact {
            Fact::RequestOffered { open, offer_len } => {
                findings.of_request(model, open, decision::check_offered(model, open, offer_len));
                self.credit.request(model, findings, open, None);
            }
            Fact::Receipt { open, receipt } => {
                let check = decision::check_receipt(model, open, receipt);
                let is_warning = check.as_ref().is_err_and(|breach| !breach.is_must());
                findings.of_request(model, open, check);
                if is_warning {
                    findings.of_request(model, open, tables::check_consistent(model, receipt));
                }
                self.credit.request(model, findings, open, Some(receipt));
            }
            Fact::Accepted { open, receipt } => {
                findings.of_request(model, open, check_id(model, open, receipt));
                let is_immediate =
                    open.request.content.as_ref().is_ok_and(|it| it.urgency() == Urgency::Immediate);
                let early = open
                    .offer
                    .as_ref()
                    .filter(|it| is_immediate && it.answer.is_none() && !model.has(Feature::Receipts));
                self.accepted_early.extend(early.map(|offer| offer.message_id.clone()));
            }
            Fact::DoorAnswered { message, outcome } => {
                let was_early = self.accepted_early.remove(&model.ledger[message].message.message_id);
                if was_early && !matches!(outcome, OfferOutcome::Ok | OfferOutcome::Unknown) {
                    let expected = format!("a rejection, since its offer was answered `{outcome}`");
                    findings.of_message(
                        model,
                        message,
                        breach(RuleId::Door1, expected, "it was accepted before that"),
                    );
                }
            }
            Fact::Unanswered(open) => findings.of_request(model, open, Err(decision::silence(model, open))),
            Fact::Handover { subject, given, .. } if !subject.is_own_notice(model) => {
                findings.credit(RuleId::Req3);
                let required = model.has(Profile::Inbox);
                findings.of_subject(model, subject, compare_fields(subject.taken(model), given, required));
            }
            Fact::Refused { ground: Some(Ground::TooLarge | Ground::Full), .. } => {
                findings.credit(RuleId::Req2)
            }
            Fact::CarriedIn { message, ground: Some(ground @ (Ground::TooLarge | Ground::Full)) } => {
                let ground =
                    if ground == Ground::Full { "the queue is full" } else { "its text is too large" };
                findings.of_message(
                    model,
                    message,
                    breach(RuleId::Req2, format!("`refused`: {ground}"), "`filed`"),
                );
            }
            _ => {}
        }
    }
}

fn check_id(model: &Model, open: &OpenRequest, receipt: &Receipt) -> Check {
    let wrong = |expected: String| {
        Breach::new(
            rule_for_ids(model),
            expected,
            format!("`message_id` is {}", shown(receipt.message_id.as_ref())),
        )
    };
    let holder = receipt.message_id.as_ref().and_then(|id| model.ledger.find(id));
    match (&receipt.message_id, &open.offer, holder) {
        (Some(id), Some(offer), _) if *id != offer.message_id => {
            Err(wrong(format!("the id that was offered, {}", offer.message_id)))
        }
        (_, _, Some(holder)) => Err(attribution::named(
            Symptom::IdReused,
            model,
            holder,
            wrong("an id that no other message has".into()),
        )),
        (Some(id), ..) if !id.is_empty() => Ok(()),
        _ => Err(wrong("a `message_id` in an acceptance".into())),
    }
}

/// REQ-3. With `required`, leaving out a field is a change to it.
pub(crate) fn compare_fields(taken: &Message, given: &Message, required: bool) -> Check {
    macro_rules! field {
        ($name:ident) => {
            let taken = taken.$name.as_ref().filter(|_| required || given.$name.is_some());
            kept_field(RuleId::Req3, stringify!($name), taken, given.$name.as_ref())?;
        };
    }
    kept_field(RuleId::Req3, "kind", Some(&taken.kind), Some(&given.kind))?;
    field!(caller);
    field!(source);
    field!(importance);
    Ok(())
}
