//! What CANCEL-2 asks of withdrawn mail, and TTL-2 of stale mail: it is gone.

use inbox_protocol::open::RuleId;

use crate::{
    breach::breach,
    findings::Findings,
    model::{Fact, Model, Subscription, Way, Withdrawn},
};

/// Judges under `rule` the mail that was withdrawn in that `way`.
pub(super) fn observe(
    fact: &Fact,
    model: &Model,
    findings: &mut Findings,
    way: fn(Withdrawn) -> bool,
    rule: RuleId,
) {
    let (message, seen) = match *fact {
        Fact::Shown { message, way: Way::Offer } => (message, "it is offered"),
        Fact::Shown { message, way: Way::Carry } => (message, "it is carried"),
        Fact::Shown { message, way: Way::Read } => (message, "`read` returns it"),
        Fact::Shown { message, way: Way::Inspect } => (message, "`inspect` lists it"),
        Fact::Expired { message, .. }
            if model.ledger[message].withdrawal.is_some_and(|it| !it.expiry_unsaid) =>
        {
            (message, "it expires")
        }
        Fact::Noticed { about, .. }
            if matches!(model.notices.subscription(about), Some(Subscription::Withdrawn)) =>
        {
            (about, "its subscription gets a notice")
        }
        _ => return,
    };
    if let Some(withdrawal) = model.ledger[message].withdrawal.filter(|withdrawal| way(withdrawal.how)) {
        let since = if withdrawal.how.is_stale() { "it went stale" } else { "it was withdrawn" };
        findings.of_message(model, message, breach(rule, format!("no more of it, since {since}"), seen));
    }
}
