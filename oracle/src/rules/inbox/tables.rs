//! The contract's two receipt tables.

use inbox_protocol::{DeliveryEffective, DeliveryRequested, IdempotencyStatus, Reason, Receipt, Rule};

use super::request::Urgency;
use crate::breach::{Check, breach, shown};

/// The row of the first table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Row {
    Remote,
    Busy,
    Unavailable,
    Idle,
}

/// A cell of the first table: the reason, and the rule that states it.
pub(super) fn cell(row: Row, urgency: Urgency) -> (Reason, Rule) {
    match (row, urgency) {
        (_, Urgency::AfterTurn) => (Reason::Queued, Rule::Ac4),
        (Row::Remote, Urgency::Now) => (Reason::DowngradedRemote, Rule::Ac6),
        (Row::Remote, Urgency::Immediate) => (Reason::Remote, Rule::Ac6),
        (Row::Busy, Urgency::Now) => (Reason::DowngradedBusy, Rule::Ac2),
        (Row::Busy, Urgency::Immediate) => (Reason::Busy, Rule::Ac1),
        (Row::Unavailable, Urgency::Now) => (Reason::DowngradedUnavailable, Rule::Door1),
        (Row::Unavailable, Urgency::Immediate) => (Reason::Unavailable, Rule::Door1),
        (Row::Idle, _) => (Reason::Delivered, Rule::Ac3),
    }
}

/// The whole receipt for a reason, by the second table, but for `message_id`.
pub(super) fn receipt(reason: Reason, requested: &DeliveryRequested, status: IdempotencyStatus) -> Receipt {
    let (accepted, queued, downgraded, effective) = match reason {
        Reason::Delivered | Reason::Unconfirmed => (true, false, false, DeliveryEffective::Immediate),
        Reason::Queued => (true, true, false, DeliveryEffective::AfterTurn),
        Reason::DowngradedBusy | Reason::DowngradedRemote | Reason::DowngradedUnavailable => {
            (true, true, true, DeliveryEffective::AfterTurn)
        }
        _ => (false, false, false, DeliveryEffective::None),
    };
    Receipt {
        accepted,
        queued: Some(queued),
        downgraded: Some(downgraded),
        delivery_requested: Some(requested.clone()),
        delivery_effective: Some(effective),
        reason: Some(reason),
        idempotency_status: Some(status),
        message_id: None,
        detail: None,
    }
}

/// AC-6 for a receipt on its own terms: it has every field, and they fit its reason.
pub(super) fn check_consistent(seen: &Receipt) -> Check {
    let (Some(reason), Some(requested), Some(status)) =
        (&seen.reason, &seen.delivery_requested, &seen.idempotency_status)
    else {
        let expected = "a receipt with `reason`, `delivery_requested` and `idempotency_status`";
        return breach(Rule::Ac6, expected, "one is missing");
    };
    compare(Rule::Ac6, &receipt(reason.clone(), requested, status.clone()), seen)
}

/// Compares two receipts, `detail` and `message_id` aside. A wrong value breaks `rule` where that rule
/// speaks of the field, and anything else breaks AC-6.
pub(super) fn compare(rule: Rule, expected: &Receipt, seen: &Receipt) -> Check {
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
                return breach(if stated { rule } else { Rule::Ac6 }, tell(expected), tell(seen));
            }
        };
    }
    if expected.accepted != seen.accepted || (expected.reason != seen.reason && seen.reason.is_some()) {
        return breach(rule, describe(expected), describe(seen));
    }
    field!(reason, Rule::Ac5);
    field!(queued, Rule::Ac2 | Rule::Ac4 | Rule::Ac5);
    field!(downgraded, Rule::Ac2 | Rule::Ac5);
    field!(delivery_effective, Rule::Ac2 | Rule::Ac3 | Rule::Ac5);
    field!(delivery_requested, Rule::Ac5);
    field!(idempotency_status, Rule::Ac5);
    Ok(())
}

pub(super) fn describe(receipt: &Receipt) -> String {
    let verdict = if receipt.accepted { "an acceptance" } else { "a rejection" };
    match &receipt.reason {
        Some(reason) => format!("{verdict} as `{reason}`"),
        None => verdict.to_owned(),
    }
}
