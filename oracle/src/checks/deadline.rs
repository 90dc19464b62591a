//! TTL-1 and TTL-2: mail is ordinary until its deadline, and then goes stale.

use inbox_protocol::open::{
    ExpiryReason, MAX_EXPIRES_IN_MS, Message, MessageId, MessageState, RuleId, Timestamp,
};

use super::withdrawn;
use crate::{
    breach::{Breach, Check, breach, same_feature_field},
    findings::Findings,
    model::{ExpiryState, Fact, MessageRef, Model, Uncounted, Way, Withdrawn},
};

pub(super) fn observe(fact: &Fact, model: &Model, findings: &mut Findings) {
    match *fact {
        Fact::Shown { message, way } if way != Way::Inspect && model.is_past_deadline(message) => {
            // Mail that is gone in some other way breaks the rule for that.
            let tracked = &model.ledger[message];
            if tracked.waits()
                || tracked.is_withdrawn(Withdrawn::is_stale)
                || (way == Way::Read && model.ledger.is_unread(message))
            {
                let what = if way == Way::Read { "`read` returns it" } else { "an attempt" };
                let late =
                    tracked.deadline.map(|deadline| model.now().since(deadline.latest)).unwrap_or_default();
                let seen = format!("{what}, {late} after the deadline");
                let expected = "no attempt or `read` of it once the clock has reached its deadline";
                findings.of_message(model, message, breach(RuleId::Ttl1, expected, seen));
            }
        }
        Fact::Carry { message, given } => {
            if model.ledger[message].deadline.is_some() {
                findings.credit_for(model, message, RuleId::Ttl1);
            }
            findings.of_message(model, message, check_time_left(model, message, given));
        }
        Fact::Overtook { message, ahead } if model.may_be_past_deadline(ahead) => {
            let [id, ahead_id] = [message, ahead].map(|it| &model.ledger[it].message.message_id);
            let expected = format!("{ahead_id} keeps its place until it is said `stale`");
            findings.of_pair(
                model,
                [ahead, message],
                Breach::new(RuleId::Ttl2, expected, format!("{id} passes it")),
            );
        }
        Fact::Expired { message, expiry } if died_in_attempt(model, message, expiry.reason) => {
            let expected = "`stale` in place of an expiry: its attempt ended past its deadline";
            findings.of_message(model, message, breach(RuleId::Ttl2, expected, "`expired`"));
        }
        Fact::Stale { id, at } => judge_stale(model, findings, id, at),
        _ => {}
    }
    withdrawn::observe(fact, model, findings, Withdrawn::is_stale, RuleId::Ttl2);
}

fn check_time_left(model: &Model, message: MessageRef, given: &Message) -> Check {
    let read = given.expires_in_ms();
    let expected = model.ledger[message].deadline.map(|deadline| {
        let [least, most] = [deadline.earliest, deadline.latest].map(|it| it.since(model.now()));
        read.filter(|left| (least.min(MAX_EXPIRES_IN_MS)..=most).contains(left)).unwrap_or(most)
    });
    same_feature_field(RuleId::Ttl1, "expires_in_ms", expected.map(|it| it.0), given, read.map(|it| it.0))
}

/// Whether the answer on which it expires ended an attempt of it that had outlasted its deadline.
fn died_in_attempt(model: &Model, message: MessageRef, reason: ExpiryReason) -> bool {
    let tracked = &model.ledger[message];
    let answered = match (reason, tracked.expiry, tracked.uncounted) {
        (ExpiryReason::Failed, ExpiryState::Alive, _) => {
            tracked.running_wait().map(|retry| retry.failed.time)
        }
        (ExpiryReason::Offline, _, Some((Uncounted::Offline, answered))) => Some(answered.time),
        _ => None,
    };
    tracked.waits()
        && answered.zip(tracked.deadline).is_some_and(|(answered, deadline)| answered >= deadline.latest)
}

fn judge_stale(model: &Model, findings: &mut Findings, id: &MessageId, at: Timestamp) {
    let Some(message) = model.ledger.find(id) else {
        if !model.ledger.strays.contains(id) {
            let breach = Breach::new(
                RuleId::Ttl2,
                "only mail that is filed here goes stale",
                format!("`stale` for {id}"),
            );
            findings.of_machine(model, breach, Some(id), Vec::new());
        }
        return;
    };
    findings.credit_for(model, message, RuleId::Ttl1);
    findings.credit_for(model, message, RuleId::Ttl2);
    findings.of_message(model, message, check_stale(model, message, at));
}

fn check_stale(model: &Model, message: MessageRef, at: Timestamp) -> Check {
    let tracked = &model.ledger[message];
    let seen = "`stale`";
    let Some(deadline) = tracked.deadline else {
        return breach(RuleId::Ttl2, "only mail with a deadline goes stale", seen);
    };
    match tracked.withdrawal.map(|withdrawal| withdrawal.how) {
        Some(Withdrawn::Stale) => breach(RuleId::Ttl2, "one `stale`", "a second one"),
        Some(Withdrawn::ByCancel(_)) => breach(RuleId::Ttl2, "no `stale` for mail that was withdrawn", seen),
        None if tracked.has_reached() || tracked.state == MessageState::Carried => {
            breach(RuleId::Ttl2, format!("no `stale` for mail that is `{}`", tracked.state), seen)
        }
        None if !model.may_be_past_deadline(message) => {
            let seen = format!("`stale`, {} before it", deadline.earliest.since(model.now()));
            breach(RuleId::Ttl1, "it is ordinary mail until its deadline", seen)
        }
        None if tracked.open_attempts > 0 => breach(
            RuleId::Ttl2,
            "no `stale` until its open attempt has ended without getting it through",
            seen,
        ),
        None if at != model.now() => breach(
            RuleId::Ttl2,
            format!("`at_ms` is {}, the clock when it is said", model.now()),
            format!("it is {at}"),
        ),
        None => Ok(()),
    }
}
