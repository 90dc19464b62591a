//! BOUNCE-1 and BOUNCE-2: mail that does not get through gets one true bounce, which is then ordinary mail.

use inbox_protocol::open::{ExpiryReason, Kind, MessageId, Notice, Output, RuleId, Undelivered};

use crate::{
    breach::{Breach, Check, breach, same_feature_field, same_field, shown},
    findings::Findings,
    model::{BounceState, ExpiryState, Fact, MessageRef, Model},
};

pub(super) fn observe(fact: &Fact, model: &Model, findings: &mut Findings) {
    match *fact {
        Fact::Bounced { about, notice, undelivered } => {
            findings.credit_for(model, about, RuleId::Bounce1);
            findings.of_message(model, about, check_bounce(model, about, notice, undelivered));
        }
        Fact::UnaskedNotice { id, in_reply_to, is_bounce: true } => {
            report_unasked(model, findings, id, in_reply_to)
        }
        Fact::Handover { subject, given, .. } if subject.taken(model).kind == Kind::Notice => {
            let taken = subject.taken(model);
            if model.is_bounce(taken) {
                findings.credit(RuleId::Bounce2);
            }
            if taken.unknown.get("undelivered") != given.unknown.get("undelivered") {
                let check = same_feature_field(
                    RuleId::Bounce1,
                    "undelivered",
                    taken.undelivered(),
                    given,
                    given.undelivered(),
                );
                findings.of_subject(model, subject, check);
            }
        }
        Fact::Carry { message, given } => {
            let expected = model.ledger[message].message.bounce_to();
            let check = same_feature_field(RuleId::Bounce1, "bounce_to", expected, given, given.bounce_to());
            findings.of_message(model, message, check);
        }
        _ => {}
    }
}

fn report_unasked(model: &Model, findings: &mut Findings, id: &MessageId, in_reply_to: &MessageId) {
    let about = model.ledger.find(in_reply_to);
    let about_notice = about.is_some_and(|about| model.ledger[about].message.kind == Kind::Notice);
    let rule = if about_notice { RuleId::Bounce2 } else { RuleId::Bounce1 };
    let seen = format!("a notice with `undelivered` for {in_reply_to}");
    let breach = Breach::new(rule, "a bounce only for a message with `bounce_to`", seen);
    match about {
        Some(about) => findings.of_message(model, about, Err(breach)),
        None if model.ledger.strays.contains(in_reply_to) => {}
        None => findings.of_machine(model, breach, Some(id), Vec::new()),
    }
}

fn check_bounce(model: &Model, about: MessageRef, notice: Notice, undelivered: Option<Undelivered>) -> Check {
    match model.notices.bounce(about).map(|bounce| bounce.state) {
        Some(BounceState::Made) => return breach(RuleId::Bounce1, "one bounce for it", "a second one"),
        Some(BounceState::Superseded(filed))
            if !model.clock.outlived(filed, model.params.filed_id_retention_ms) =>
        {
            return breach(RuleId::Bounce1, "no bounce, since one for it is already filed here", "a bounce");
        }
        _ => {}
    }
    let causes = causes(model, about);
    let Some(first) = causes.first() else {
        let expected =
            "no bounce until it expires, is left unconfirmed, goes stale or is withdrawn by another caller";
        return breach(
            RuleId::Bounce1,
            expected,
            format!("one where `undelivered` is {}", shown(undelivered.as_ref())),
        );
    };
    let expected = undelivered.as_ref().filter(|why| causes.contains(why)).unwrap_or(first);
    same_field(RuleId::Bounce1, "undelivered", Some(expected), undelivered.as_ref())?;
    same_field(RuleId::Bounce1, "notice", Some(&Notice::Expired), Some(&notice))
}

/// The ways in which the message has not got through, whether or not the node has said so yet.
fn causes(model: &Model, about: MessageRef) -> Vec<Undelivered> {
    let tracked = &model.ledger[about];
    let mut causes = model.notices.bounce(about).map(|bounce| bounce.causes.clone()).unwrap_or_default();
    let expires_offline = |output: &Output| {
        matches!(output, Output::Expired { message_id, expiry, .. }
            if *message_id == tracked.message.message_id && expiry.reason == ExpiryReason::Offline)
    };
    let unsaid = tracked.withdrawal.is_some_and(|withdrawal| withdrawal.expiry_unsaid);
    let past_ceiling =
        matches!(tracked.expiry, ExpiryState::PastCeiling(_)) || model.outputs().iter().any(expires_offline);
    let can_go_stale = model.ledger.is_unread(about) && tracked.open_attempts == 0;
    let others = [
        (
            matches!(tracked.expiry, ExpiryState::Unreported(_)) || (unsaid && tracked.failures > 0),
            Undelivered::Failed,
        ),
        (past_ceiling || (unsaid && model.waited_offline(about)), Undelivered::Offline),
        (can_go_stale && model.may_be_past_deadline(about), Undelivered::Stale),
    ];
    causes.extend(others.into_iter().filter_map(|(fits, why)| fits.then_some(why)));
    causes
}
