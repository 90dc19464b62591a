//! REQ-1, REQ-2 and AC-1 to AC-4: goes through a request's checks in their order.

use inbox_protocol::open::{Feature, Kind, OfferOutcome, Profile, Reason, Receipt, RuleId};

use super::{
    keys,
    tables::{self, Row, compare, describe},
};
use crate::{
    attribution,
    breach::{Breach, Check, breach},
    checks::user_turn::check_no_draft,
    model::{Content, Fullness, Model, OpenRequest, Request, Urgency},
};

pub(super) fn check_receipt(model: &Model, open: &OpenRequest, receipt: &Receipt) -> Check {
    let request = &open.request;
    if let Some(offer) = &open.offer {
        return check_decision(model, request, offer.answer, receipt);
    }
    let failing = checks_applied(model, open, receipt);
    if !model.judges_requests() {
        return check_plain_receipt(model, request, failing.is_empty(), receipt);
    }
    let check = match &request.content {
        Ok(content) if failing.is_empty() => check_from_the_key_on(model, open, content, receipt),
        _ => check_rejection(model, request, &failing, receipt),
    };
    check.map_err(|breach| keys::blame_earlier_request(model, request, receipt, breach))
}

/// A repeat that waited may have been checked when it came, or when its turn came.
fn checks_applied(model: &Model, open: &OpenRequest, receipt: &Receipt) -> Vec<Reason> {
    let both = [model.failing_checks(&open.request), open.failing_on_arrival.clone()];
    let misfit = |failing: &Vec<Reason>| match model.has(Feature::Receipts) {
        true => failing.first() != receipt.reason.as_ref(),
        false => failing.is_empty() != receipt.accepted,
    };
    both.into_iter().min_by_key(|failing| (misfit(failing), failing.len())).unwrap_or_default()
}

/// MSG-4, for a node with neither `inbox` nor a feature.
fn check_plain_receipt(model: &Model, request: &Request, passes: bool, receipt: &Receipt) -> Check {
    let plain = |it: &Content| it.urgency() == Urgency::AfterTurn && model.fullness(&it.to) == Fullness::Room;
    if !receipt.accepted && passes && request.content.as_ref().is_ok_and(plain) {
        return breach(RuleId::Msg4, "a well-formed `after_turn` request is accepted", "a rejection");
    }
    Ok(())
}

fn check_rejection(model: &Model, request: &Request, failing: &[Reason], receipt: &Receipt) -> Check {
    if receipt.accepted {
        return check_taken(request, failing, describe(receipt));
    }
    let Some(first) = failing.first() else { return Ok(()) };
    if *first == Reason::Unauthorized && keys::claims_known_key(receipt) {
        return breach(
            RuleId::Auth1,
            "`unauthorized`, and no word of any key",
            "the receipt speaks of its key",
        );
    }
    let out_of_order = receipt.reason.as_ref().is_some_and(|reason| is_later_check(model, request, reason));
    let rule = if *first == Reason::Unauthorized && !out_of_order { RuleId::Auth1 } else { RuleId::Req2 };
    compare(model, rule, &request.receipt(first.clone()), receipt)
}

/// The breach in taking a request that the `failing` checks reject.
fn check_taken(request: &Request, failing: &[Reason], seen: String) -> Check {
    match (&request.content, failing.first()) {
        (Err(flaw), _) => breach(RuleId::Req1, format!("a rejection, since {flaw}"), seen),
        _ if failing.contains(&Reason::Unauthorized) => {
            breach(RuleId::Auth1, "a rejection as `unauthorized`", seen)
        }
        (_, Some(first)) => breach(RuleId::Req2, format!("a rejection as `{first}`"), seen),
        (_, None) => Ok(()),
    }
}

/// Whether a check after the key would also have given this rejection.
fn is_later_check(model: &Model, request: &Request, reason: &Reason) -> bool {
    request.content.as_ref().is_ok_and(|content| {
        *reason == cell_of(model, content).0
            || (*reason == Reason::QueueFull && model.fullness(&content.to) != Fullness::Room)
    })
}

fn cell_of(model: &Model, content: &Content) -> (Reason, RuleId) {
    tables::cell(tables::row(model, content), content.urgency())
}

fn check_from_the_key_on(model: &Model, open: &OpenRequest, content: &Content, receipt: &Receipt) -> Check {
    let (request, is_bare) = (&open.request, !model.has(Feature::Receipts));
    if let Some(offer) = model.requests.undecided_before(open) {
        let no_second_message = !receipt.accepted || receipt.message_id.as_ref() == Some(&offer.message_id);
        if is_bare && no_second_message {
            return Ok(());
        }
        return breach(RuleId::Ac5, "a repeat waits until the first request is decided", describe(receipt));
    }
    if let Some(key) = keys::repeated_key(model, request, receipt) {
        return keys::check_repeat(model, request, key, receipt);
    }
    keys::check_not_mistaken(model, request, receipt)?;
    if receipt.accepted && model.requests.is_behind_repeat(open) {
        return breach(RuleId::Ac5, "repeats of a key are judged in order", "a later one is accepted first");
    }
    match cell_of(model, content) {
        (Reason::Delivered, _) if receipt.reason == Some(Reason::Delivered) => {
            breach(RuleId::Msg1, "`delivered` only once an offer has reached the session", "it has not")
        }
        (Reason::Delivered, rule) if is_bare && receipt.accepted => {
            breach(rule, "an offer at once, since the session is idle", "an acceptance without one")
        }
        cell => check_cell(model, request, content, cell, receipt),
    }
}

/// The first table's cell, and then `queue_full`.
fn check_cell(
    model: &Model,
    request: &Request,
    content: &Content,
    (reason, rule): (Reason, RuleId),
    receipt: &Receipt,
) -> Check {
    let (expected, full) = (request.receipt(reason), request.receipt(Reason::QueueFull));
    let says_full =
        if model.has(Feature::Receipts) { receipt.reason == full.reason } else { !receipt.accepted };
    let compare = |rule, expected| compare(model, rule, expected, receipt);
    match (expected.queued == Some(true), model.fullness(&content.to)) {
        (true, Fullness::Full | Fullness::Unclear) if says_full => compare(RuleId::Ac6, &full),
        (true, Fullness::Full) if receipt.accepted => {
            compare(rule, &expected).and_then(|()| compare(RuleId::Req2, &full))
        }
        (true, Fullness::Full) => compare(RuleId::Req2, &full),
        (true, Fullness::Room) if says_full => {
            compare(attribution::place_not_freed(model, &content.to).unwrap_or(rule), &expected)
        }
        (false, Fullness::Full | Fullness::Unclear) if says_full => compare(RuleId::Req2, &expected),
        _ => compare(rule, &expected),
    }
}

/// Judges the offer of a request's message, in place of a receipt.
pub(super) fn check_offered(model: &Model, open: &OpenRequest, offer_len: usize) -> Check {
    let request = &open.request;
    let offered = "its message is offered";
    let failing = checks_applied(model, open, &Receipt { accepted: true, ..Receipt::default() });
    let warning = check_taken(request, &failing, offered.to_owned());
    let content = match &request.content {
        Ok(content) if !warning.as_ref().is_err_and(Breach::is_must) => content,
        _ => return warning,
    };
    let once = "no second message for a repeated key";
    if let Some(key) = model.retained_key(request) {
        return Err(keys::second_message(model, key, once, offered));
    }
    if model.requests.undecided_before(open).is_some() {
        return breach(RuleId::Ac5, once, offered);
    }
    if model.requests.is_behind_repeat(open) {
        return breach(RuleId::Ac5, "repeats of a key are judged in order", "a later one is offered first");
    }
    let mailbox = model.ledger.find_mailbox(&content.to);
    if let Some(mailbox) = mailbox.filter(|_| content.kind == Kind::UserTurn) {
        check_no_draft(mailbox)?;
    }
    match (content.urgency(), tables::row(model, content)) {
        (Urgency::AfterTurn, Row::Busy) => breach(RuleId::Queue1, "no offer to a busy session", offered),
        (Urgency::AfterTurn, _) if mailbox.is_some_and(|mailbox| mailbox.waiting() > 0) => {
            let rule = if model.has(Feature::Receipts) { RuleId::Ac4 } else { RuleId::Queue2 };
            breach(rule, "it is queued behind the mail that waits", offered)
        }
        (Urgency::AfterTurn, _) => warning,
        (urgency, row @ (Row::Remote | Row::Busy)) => {
            let (reason, rule) = tables::cell(row, urgency);
            let expected = match urgency {
                _ if model.has(Feature::Receipts) => format!("a receipt with the reason `{reason}`"),
                Urgency::Now => "it is accepted, and waits like other mail".to_owned(),
                _ => "it is rejected, and never arrives".to_owned(),
            };
            breach(rule, expected, offered)
        }
        _ if offer_len > 1 => {
            breach(RuleId::Ac3, "it is offered alone", format!("the offer holds {offer_len}"))
        }
        _ => warning,
    }
}

/// DOOR-1: judges the receipt of a request whose message was offered.
fn check_decision(
    model: &Model,
    request: &Request,
    answer: Option<OfferOutcome>,
    receipt: &Receipt,
) -> Check {
    let Ok(content) = &request.content else { return Ok(()) };
    if !model.judges_requests() {
        return check_plain_receipt(model, request, true, receipt);
    }
    let urgency = content.urgency();
    if urgency == Urgency::AfterTurn {
        check_cell(model, request, content, tables::cell(Row::Idle, urgency), receipt)?;
        return breach(RuleId::Ac6, "its receipt in the reply to the request", "it came later");
    }
    // Without `wake`, a message has reached its session once offered. A bare acceptance claims no more than that.
    let waits_for_answer = model.has(Profile::Wake) && model.has(Feature::Receipts);
    let cell = match answer.or((!waits_for_answer).then_some(OfferOutcome::Ok)) {
        None if receipt.reason == Some(Reason::Delivered) => {
            return breach(
                RuleId::Msg1,
                "`delivered` only once its offer is answered `ok`",
                "the offer is open",
            );
        }
        None => {
            return breach(RuleId::Ac6, "its receipt in the reply to its offer's answer", "it came before");
        }
        Some(OfferOutcome::Ok) => tables::cell(Row::Idle, urgency),
        Some(OfferOutcome::Unknown) => (Reason::Unconfirmed, RuleId::Dur2),
        Some(OfferOutcome::Busy | OfferOutcome::Draft) => (tables::cell(Row::Busy, urgency).0, RuleId::Door1),
        Some(OfferOutcome::Failed) => tables::cell(Row::Unavailable, urgency),
    };
    check_cell(model, request, content, cell, receipt)
}

/// The breach in giving a request neither a receipt nor an offer.
pub(super) fn silence(model: &Model, open: &OpenRequest) -> Breach {
    let request = &open.request;
    let is_new = model.failing_checks(request).is_empty() && model.requests.used_key(request).is_none();
    let cell = request.content.as_ref().ok().filter(|_| is_new).map(|content| cell_of(model, content));
    let cell = cell.filter(|&(_, rule)| model.is_bound_by(rule));
    let rule = match &cell {
        _ if model.has(Feature::Receipts) => RuleId::Ac6,
        Some((_, rule)) => *rule,
        None => RuleId::Msg4,
    };
    let (rule, expected) = match (&open.offer, cell) {
        (Some(_), _) => (rule, "a receipt in the reply to its offer's answer"),
        (None, Some((Reason::Delivered, rule))) => (rule, "an offer at once"),
        _ => (rule, "a receipt in this reply"),
    };
    Breach::new(rule, expected, format!("none for call {}", open.call))
}
