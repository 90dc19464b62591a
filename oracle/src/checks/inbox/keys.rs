//! AC-5 and KEY-1 to KEY-3: idempotency keys.

use inbox_protocol::open::{Feature, IdempotencyStatus, Reason, Receipt, RuleId};

use super::tables;
use crate::{
    attribution::{self, Symptom},
    breach::{Breach, Check, shown},
    model::{Model, Request, UsedKey, receipt as receipt_for},
};

/// The key's first use, if the node must take the request for a repeat of it, or shows that it did.
pub(super) fn repeated_key<'a>(
    model: &'a Model,
    request: &Request,
    receipt: &Receipt,
) -> Option<&'a UsedKey> {
    let bare_rejection = !model.has(Feature::Receipts) && !receipt.accepted;
    let remembered = |key: &&UsedKey| {
        claims_known_key(receipt) || bare_rejection || key.receipt.message_id == receipt.message_id
    };
    model.retained_key(request).or(model.requests.used_key(request).filter(remembered))
}

pub(super) fn check_repeat(model: &Model, request: &Request, key: &UsedKey, receipt: &Receipt) -> Check {
    let first = &key.receipt;
    if !model.ledger[key.message].judged {
        return Ok(());
    }
    if receipt.accepted && receipt.message_id != first.message_id {
        let expected = format!("no second message: its key stands for {}", shown(first.message_id.as_ref()));
        let seen = format!("`message_id` is {}", shown(receipt.message_id.as_ref()));
        return Err(second_message(model, key, expected, seen));
    }
    if request.content.as_ref() != Ok(&key.content) {
        let conflict =
            receipt_for(Reason::IdempotencyConflict, &request.delivery, IdempotencyStatus::Conflict);
        return tables::compare(model, RuleId::Key1, &conflict, receipt);
    }
    if !model.has(Feature::Receipts) {
        return Ok(());
    }
    let again = Receipt { idempotency_status: Some(IdempotencyStatus::SkippedDuplicate), ..first.clone() };
    let unconfirmed = first.reason == Some(Reason::Unconfirmed) && receipt.reason != first.reason;
    tables::compare(model, if unconfirmed { RuleId::Dur2 } else { RuleId::Ac5 }, &again, receipt).map_err(
        |breach| {
            let expected = format!("the first receipt again, {}", breach.expected);
            attribution::named(Symptom::KeyLost, model, key.message, Breach { expected, ..breach })
        },
    )
}

/// The breach in making a second message for the key.
pub(super) fn second_message(
    model: &Model,
    key: &UsedKey,
    expected: impl Into<String>,
    seen: impl Into<String>,
) -> Breach {
    let rule = if key.receipt.reason == Some(Reason::Unconfirmed) { RuleId::Dur2 } else { RuleId::Ac5 };
    attribution::named(Symptom::KeyLost, model, key.message, Breach::new(rule, expected, seen))
}

/// KEY-3: a key that is new in its scope is not mistaken for another.
pub(super) fn check_not_mistaken(model: &Model, request: &Request, receipt: &Receipt) -> Check {
    let holder = receipt.message_id.as_ref().and_then(|id| model.ledger.find(id));
    let is_its_twin =
        holder.filter(|&it| model.ledger[it].filed.stamp > model.started).is_some_and(|holder| {
            let same_text =
                request.content.as_ref().is_ok_and(|it| it.text == model.ledger[holder].message.text);
            let bare_and_keyed = !model.has(Feature::Receipts) && request.has_key;
            same_text || (bare_and_keyed && model.requests.used_keys().any(|(_, key)| key.message == holder))
        });
    if claims_known_key(receipt) || (receipt.accepted && is_its_twin && model.has(Feature::Keys)) {
        return Err(mistaken(request, "it is taken for a repeat of another request"));
    }
    Ok(())
}

fn mistaken(request: &Request, seen: &str) -> Breach {
    let expected = if request.has_key {
        "a new message: its key is new for this caller, machine and session"
    } else {
        "a new message: it has no key"
    };
    Breach::new(RuleId::Key3, expected, seen)
}

/// A wrong rejection breaks KEY-2 alone if it follows from an earlier one of the key. Where no reason is given,
/// it breaks KEY-3 if a request that was much the same came before.
pub(super) fn blame_earlier_request(
    model: &Model,
    request: &Request,
    receipt: &Receipt,
    breach: Breach,
) -> Breach {
    if receipt.accepted || !model.has(Feature::Keys) {
        return breach;
    }
    let is_bare = !model.has(Feature::Receipts);
    let follows = model.requests.rejections(request).is_some_and(|earlier| match &receipt.reason {
        None => is_bare,
        Some(reason) if breach.rule == RuleId::Req2 && earlier.out_of_order.contains(reason) => false,
        Some(Reason::IdempotencyConflict) => model.retained_key(request).is_none(),
        Some(reason) => earlier.reasons.contains(reason),
    });
    if follows {
        let expected = format!("a fresh judgement after the key's rejection: {}", breach.expected);
        Breach { rule: RuleId::Key2, expected, ..breach }
    } else if is_bare && has_lookalike(model, request) {
        mistaken(request, "a rejection, as if it repeated another request")
    } else {
        breach
    }
}

fn has_lookalike(model: &Model, request: &Request) -> bool {
    let Ok(content) = &request.content else { return false };
    let same_text = model.ledger.tracked().iter().any(|earlier| earlier.message.text == content.text);
    let letters = |key: &str| -> String {
        key.to_lowercase().chars().filter(char::is_ascii_alphanumeric).take(16).collect()
    };
    let own = request.scope.as_ref().map(|scope| letters(&scope.key));
    same_text
        || own.is_some_and(|own| {
            model
                .requests
                .used_keys()
                .map(|(scope, _)| letters(&scope.key))
                .any(|it| it.starts_with(&own) || own.starts_with(&it))
        })
}

pub(super) fn claims_known_key(receipt: &Receipt) -> bool {
    matches!(
        receipt.idempotency_status,
        Some(IdempotencyStatus::SkippedDuplicate | IdempotencyStatus::Conflict)
    ) || receipt.reason == Some(Reason::IdempotencyConflict)
}
