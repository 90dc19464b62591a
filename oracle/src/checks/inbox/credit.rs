//! Which rules a request has put to the test. A wrong answer earns nothing, so these take it to be right.

use inbox_protocol::open::{OfferOutcome, Reason, Receipt, RuleId};

use super::tables;
use crate::{
    findings::Findings,
    model::{Content, Fullness, Model, OpenRequest},
};

/// Enough to find a key that is still retained, without a search of them all for each request.
const KEYS_TRIED: usize = 8;

#[derive(Default)]
pub(super) struct Credit {
    /// The last request that was accepted.
    last: Option<Content>,
}

impl Credit {
    /// `receipt` is none for the offer of the request's message.
    pub fn request(
        &mut self,
        model: &Model,
        findings: &mut Findings,
        open: &OpenRequest,
        receipt: Option<&Receipt>,
    ) {
        if !open.judged || !model.judges_requests() {
            return;
        }
        let mut credit = |rule| findings.credit(rule);
        if receipt.is_some() {
            credit(RuleId::Ac6);
        }
        let request = &open.request;
        let Ok(content) = &request.content else {
            return [RuleId::Req1, RuleId::Req2].into_iter().for_each(credit);
        };
        let same_as_last = |last: &Content| (&last.text, &last.to) == (&content.text, &content.to);
        let has_last_text = self.last.as_ref().is_some_and(same_as_last);
        if receipt.is_some_and(|receipt| receipt.accepted) {
            self.last = Some(content.clone());
        }
        if let (Some(offer), Some(_)) = (&open.offer, receipt) {
            if matches!(offer.answer, Some(OfferOutcome::Busy | OfferOutcome::Draft | OfferOutcome::Failed)) {
                credit(RuleId::Door1);
            }
            return;
        }
        match model.failing_checks(request).first() {
            Some(Reason::Unauthorized) => return credit(RuleId::Auth1),
            Some(_) => return credit(RuleId::Req2),
            None => {}
        }
        let (reason, rule) = tables::cell(tables::row(model, content), content.urgency());
        let is_full = model.fullness(&content.to) != Fullness::Room;
        let accepted = receipt.is_none_or(|receipt| receipt.accepted);
        // A bare rejection says nothing of a key where a new request would be rejected too.
        let tells = accepted
            || receipt.is_some_and(|it| it.reason.is_some())
            || (request.receipt(reason.clone()).accepted && !is_full);
        match model.retained_key(request) {
            Some(key) if tells && model.ledger[key.message].judged => {
                credit(if key.content == *content { RuleId::Ac5 } else { RuleId::Key1 });
            }
            Some(_) => {}
            // The node may still know of the key, or be about to.
            None if model.requests.used_key(request).is_some()
                || model.requests.undecided_before(open).is_some() => {}
            None if !accepted && is_full && request.receipt(reason).queued == Some(true) => {
                credit(RuleId::Req2)
            }
            None => {
                credit(rule);
                if accepted {
                    new_message(model, open, has_last_text, credit);
                }
            }
        }
    }
}

fn new_message(model: &Model, open: &OpenRequest, has_last_text: bool, mut credit: impl FnMut(RuleId)) {
    if model.requests.rejections(&open.request).is_some() {
        credit(RuleId::Key2);
    }
    let mut others = model.requests.used_keys().take(KEYS_TRIED);
    if has_last_text || (open.request.has_key && others.any(|(_, key)| model.is_retained(key))) {
        credit(RuleId::Key3);
    }
}
