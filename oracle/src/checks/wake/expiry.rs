//! WAKE-3 and WAKE-4: a wake expires when it should, and leaves one true record. For the reason `offline`,
//! OFF-4 and OFF-5 say when.

use inbox_protocol::open::{Expiry, ExpiryReason, MessageState, Profile, RuleId};

use crate::{
    attribution::{self, Symptom},
    breach::{Breach, Check, breach},
    findings::Findings,
    model::{ExpiryState, Fact, MessageRef, Model},
};

pub(super) fn observe(fact: &Fact, model: &Model, findings: &mut Findings) {
    match *fact {
        Fact::StrayExpired(id) => {
            let breach =
                Breach::new(RuleId::Wake4, "records only of messages filed here", format!("one of {id}"));
            findings.of_machine(model, breach, Some(id), Vec::new());
        }
        Fact::Expired { message, expiry } if model.ledger[message].withdrawal.is_none() => {
            let check =
                check_may_expire(model, message, expiry).and_then(|()| check_record(model, message, expiry));
            findings.of_message(model, message, check);
            let earned: &[RuleId] = match expiry.reason {
                ExpiryReason::Failed => &[RuleId::Wake1, RuleId::Wake3, RuleId::Wake4],
                ExpiryReason::Offline => {
                    findings.of_message(model, message, check_asked_once_more(model, message));
                    &[RuleId::Off4, RuleId::Wake4]
                }
            };
            earned.iter().for_each(|&rule| findings.credit_for(model, message, rule));
            if expiry.reason == ExpiryReason::Offline && could_have_gone_unasked(model, message) {
                findings.credit_for(model, message, RuleId::Off5);
            }
        }
        Fact::Attempted { message, .. } if model.ledger[message].state == MessageState::Expired => {
            let (rule, expected) = match model.ledger[message].expiry {
                ExpiryState::Unreported(_) => (RuleId::Wake3, model.why_it_expires(message)),
                _ => (RuleId::Wake4, "no attempt of an expired message".to_owned()),
            };
            findings.of_message(model, message, breach(rule, expected, "it is attempted again"));
        }
        _ => {}
    }
}

fn check_may_expire(model: &Model, message: MessageRef, expiry: Expiry) -> Check {
    let tracked = &model.ledger[message];
    if !model.has(Profile::Wake) {
        return breach(RuleId::Msg4, "the mail stays", "it expired on a node without `wake`");
    }
    let early = match (tracked.expiry, expiry.reason) {
        (ExpiryState::Reported(_), _) => {
            return breach(RuleId::Wake4, "one record of an expiry", "a second `expired`");
        }
        (ExpiryState::Unreported(_), ExpiryReason::Failed) => return Ok(()),
        (ExpiryState::Unreported(_), ExpiryReason::Offline) => {
            return breach(RuleId::Wake4, "the reason `failed`", "`offline`");
        }
        _ if !tracked.waits() => {
            let seen = format!("it expired when it was `{}`", tracked.state);
            return breach(RuleId::Wake3, "only a waiting message expires", seen);
        }
        (ExpiryState::PastCeiling(_), ExpiryReason::Failed) => {
            return breach(RuleId::Wake4, "the reason `offline`", "`failed`");
        }
        (_, ExpiryReason::Offline) => check_past_ceiling(model, message),
        (ExpiryState::Alive, ExpiryReason::Failed) => expired_early(model, message),
    };
    early.map_err(|breach| blame_the_count(model, message, expiry, breach))
}

fn expired_early(model: &Model, message: MessageRef) -> Check {
    let tracked = &model.ledger[message];
    let behind_draft = model.ledger.mailbox_of(message).has_draft() && tracked.is_user_turn();
    let age = tracked.first_failure.map(|first| format!(", the first {} old", model.now().since(first)));
    breach(
        if behind_draft { RuleId::Turn1 } else { RuleId::Wake3 },
        format!(
            "expiry only on a counted failure, with at least {} of them and the first at least {} old",
            model.params.wake_attempts,
            model.lifetime(message)
        ),
        format!("it expired after {}{}", tracked.failures, age.unwrap_or_default()),
    )
}

/// A record with too many failures shows that the node has counted an answer that is none.
fn blame_the_count(model: &Model, message: MessageRef, expiry: Expiry, breach: Breach) -> Breach {
    if expiry.attempts > model.ledger[message].failures {
        return attribution::named(Symptom::Overcounted, model, message, breach);
    }
    breach
}

fn check_record(model: &Model, message: MessageRef, expiry: Expiry) -> Check {
    let (tracked, now) = (&model.ledger[message], model.now());
    if expiry.attempts != tracked.failures {
        let expected = format!("a record of {} counted failures", tracked.failures);
        let breach = Breach::new(RuleId::Wake4, expected, format!("`attempts` is {}", expiry.attempts));
        return Err(blame_the_count(model, message, expiry, breach));
    }
    // A node that reports late, within its slack, may give the time of the cause or of the report.
    let cause = match tracked.expiry {
        ExpiryState::Unreported(failed) => failed.time,
        ExpiryState::PastCeiling(answered) => answered,
        // Under a shared ceiling, any `offline` answer within the slack may have been the cause.
        ExpiryState::Alive | ExpiryState::Reported(_) => {
            let answered =
                model.lingering_ceiling(message).or(model.outage_of(message).map(|outage| outage.last));
            answered.unwrap_or(now).min(now - model.params.slack_ms)
        }
    };
    if !(cause.min(now)..=cause.max(now)).contains(&expiry.at_ms) {
        return breach(RuleId::Wake4, format!("`at_ms` is {cause}"), format!("it is {}", expiry.at_ms));
    }
    Ok(())
}

/// OFF-4's floor.
fn check_past_ceiling(model: &Model, message: MessageRef) -> Check {
    let ceiling = model.params.offline_ceiling_ms;
    let age = model.outage_of(message).map(|outage| model.now().max(outage.last).since(outage.first));
    let is_ripe = matches!(model.ledger[message].expiry, ExpiryState::PastCeiling(_));
    if age >= Some(ceiling) || is_ripe || model.lingering_ceiling(message).is_some() {
        return Ok(());
    }
    breach(
        if model.ledger.mailbox_of(message).local { RuleId::Wake3 } else { RuleId::Off4 },
        format!("no expiry as `offline` until {ceiling} after the first `offline` answer"),
        age.map_or("it expired with no such answer since its machine last answered".to_owned(), |age| {
            format!("it expired after {age}")
        }),
    )
}

/// OFF-5: the expiry follows an `offline` answer that was itself past the ceiling.
fn check_asked_once_more(model: &Model, message: MessageRef) -> Check {
    let Some(outage) = model.outage_of(message) else { return Ok(()) };
    let past_ceiling = matches!(model.ledger[message].expiry, ExpiryState::PastCeiling(_))
        || outage.last.since(outage.first) >= model.params.offline_ceiling_ms;
    if (past_ceiling && model.is_within_slack_of(outage.last)) || model.lingering_ceiling(message).is_some() {
        return Ok(());
    }
    let seen = format!("it expired {} after the last one", model.now().since(outage.last));
    breach(RuleId::Off5, "expiry as `offline` only on an `offline` answer", seen)
}

/// Whether a node that expires mail by a timer would have done so before this answer.
fn could_have_gone_unasked(model: &Model, message: MessageRef) -> bool {
    let allowed = model.params.offline_ceiling_ms + model.params.slack_ms;
    let since_filing = model.now().since(model.ledger[message].filed.time);
    model.outage_of(message).is_some_and(|outage| outage.last.since(outage.first).min(since_filing) > allowed)
}
