//! The contract's first receipt table, and the comparison of two receipts.

use inbox_protocol::open::{Feature, Reason, Receipt, RuleId};

use crate::{
    breach::{Check, breach, shown},
    model::{Content, Model, Urgency, receipt},
};

/// The row of the first table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Row {
    Remote,
    Busy,
    Unavailable,
    Idle,
}

pub(super) fn row(model: &Model, content: &Content) -> Row {
    if content.to.machine != model.id {
        Row::Remote
    } else if model.finds_busy(content) {
        Row::Busy
    } else if model.ledger.find_mailbox(&content.to).is_some_and(|mailbox| mailbox.has_ended()) {
        Row::Unavailable
    } else {
        Row::Idle
    }
}

/// A cell of the first table: the reason, and the rule that states it.
pub(super) fn cell(row: Row, urgency: Urgency) -> (Reason, RuleId) {
    match (row, urgency) {
        (_, Urgency::AfterTurn) => (Reason::Queued, RuleId::Ac4),
        (Row::Remote, Urgency::Now) => (Reason::DowngradedRemote, RuleId::Ac6),
        (Row::Remote, Urgency::Immediate) => (Reason::Remote, RuleId::Ac6),
        (Row::Busy, Urgency::Now) => (Reason::DowngradedBusy, RuleId::Ac2),
        (Row::Busy, Urgency::Immediate) => (Reason::Busy, RuleId::Ac1),
        (Row::Unavailable, Urgency::Now) => (Reason::DowngradedUnavailable, RuleId::Door1),
        (Row::Unavailable, Urgency::Immediate) => (Reason::Unavailable, RuleId::Door1),
        (Row::Idle, _) => (Reason::Delivered, RuleId::Ac3),
    }
}

/// AC-6 for a receipt on its own terms: it has every field, and they fit its reason.
pub(super) fn check_consistent(model: &Model, seen: &Receipt) -> Check {
    if !model.has(Feature::Receipts) {
        return Ok(());
    }
    let (Some(reason), Some(requested), Some(status)) =
        (&seen.reason, &seen.delivery_requested, &seen.idempotency_status)
    else {
        let expected = "a receipt with `reason`, `delivery_requested` and `idempotency_status`";
        return breach(RuleId::Ac6, expected, "one is missing");
    };
    compare(model, RuleId::Ac6, &receipt(reason.clone(), requested, status.clone()), seen)
}

/// Compares two receipts, `detail` and `message_id` aside. A wrong value breaks `rule` where that rule
/// speaks of the field, and anything else breaks AC-6.
pub(super) fn compare(model: &Model, rule: RuleId, expected: &Receipt, seen: &Receipt) -> Check {
    macro_rules! field {
        ($name:ident, $stated_by:pat) => {
            if expected.$name != seen.$name {
                let stated = seen.$name.is_some() && matches!(rule, $stated_by);
                let tell = |receipt: &Receipt| {
                    format!(
                        "{} where `{}` is {}",
                        describe(receipt),
                        stringify!($name),
                        shown(receipt.$name.as_ref())
                    )
                };
                return breach(if stated { rule } else { RuleId::Ac6 }, tell(expected), tell(seen));
            }
        };
    }
    if !model.has(Feature::Receipts) {
        let verdict = |accepted| describe(&Receipt { accepted, ..Receipt::default() });
        let same = expected.accepted == seen.accepted;
        return if same { Ok(()) } else { breach(rule, verdict(expected.accepted), verdict(seen.accepted)) };
    }
    if expected.accepted != seen.accepted || (expected.reason != seen.reason && seen.reason.is_some()) {
        return breach(rule, describe(expected), describe(seen));
    }
    field!(reason, RuleId::Ac5);
    field!(queued, RuleId::Ac2 | RuleId::Ac4 | RuleId::Ac5);
    field!(downgraded, RuleId::Ac2 | RuleId::Ac5);
    field!(delivery_effective, RuleId::Ac2 | RuleId::Ac3 | RuleId::Ac5);
    field!(delivery_requested, RuleId::Ac5);
    field!(idempotency_status, RuleId::Ac5);
    Ok(())
}

pub(super) fn describe(receipt: &Receipt) -> String {
    let verdict = if receipt.accepted { "an acceptance" } else { "a rejection" };
    match &receipt.reason {
        Some(reason) => format!("{verdict} as `{reason}`"),
        None => verdict.to_owned(),
    }
}
