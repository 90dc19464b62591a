//! IDLE-1 to IDLE-4: each subscription gets one true notice, on time.

use std::collections::BTreeSet;

use inbox_protocol::open::{Kind, Message, MessageId, Notice, Output, Profile, RuleId, SessionState};

use crate::{
    breach::{Breach, Check, breach, kept_field, same_field},
    findings::Findings,
    model::{Fact, MessageRef, Model, Origin, Presence, Subscription},
};

#[derive(Default)]
pub(super) struct IdleNotice {
    /// Mail with a subscription that a turn has ended ahead of.
    waited_behind: BTreeSet<MessageRef>,
}

impl IdleNotice {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        match *fact {
            Fact::SessionTold { mailbox, session }
                if session.state == SessionState::Idle && model.ledger[mailbox].is_busy() =>
            {
                let youngest = model.notices.open_for(mailbox).next_back();
                self.waited_behind
                    .extend(youngest.filter(|&message| model.ledger[message].reached.is_none()));
            }
            Fact::Noticed { about, notice } => {
                findings.credit_for(model, about, RuleId::Idle1);
                findings.credit_for(model, about, RuleId::Idle2);
                if self.waited_behind.remove(&about) {
                    findings.credit_for(model, about, RuleId::Idle3);
                }
                let check = check_unsettled(model, about).and_then(|()| check_true(model, about, notice));
                findings.of_message(model, about, check);
                if notice == Notice::Idle {
                    findings.of_message(model, about, check_own_turn(model, about));
                }
            }
            Fact::UnaskedNotice { id, in_reply_to, is_bounce: false } => {
                report_unasked(model, findings, id, in_reply_to)
            }
            Fact::BadNoticeId { about, id, is_bounce } => match model.ledger.find(id) {
                Some(holder) if !id.is_empty() => {
                    let seen = format!("the notice has the id {id}, like an earlier message");
                    let rule = if is_bounce { RuleId::Bounce2 } else { RuleId::Idle4 };
                    findings.of_message(
                        model,
                        holder,
                        breach(rule, "an id of its own for each message", seen),
                    );
                }
                _ => {
                    let check = breach(RuleId::Wire1, "a `message_id` for its notice", "an empty one");
                    findings.of_message(model, about, check);
                }
            },
            Fact::Shown { message, .. } => {
                let tracked = &model.ledger[message];
                if let (Presence::Absent, Some(about)) = (tracked.presence, &tracked.message.in_reply_to) {
                    let what = if model.is_bounce(&tracked.message) { "bounce" } else { "notice" };
                    let check = breach(
                        RuleId::Idle4,
                        format!("one {what} in reply to {about}"),
                        "a second one was filed",
                    );
                    findings.of_message(model, message, check);
                }
            }
            Fact::Handover { subject, given, .. } if model.has(Profile::IdleNotice) => {
                let taken = subject.taken(model);
                if taken.kind == Kind::Notice {
                    if !model.is_bounce(taken) {
                        findings.credit(RuleId::Idle4);
                    }
                    findings.of_subject(model, subject, compare_notice(taken, given));
                }
            }
            Fact::Carry { message, given } => {
                findings.of_message(model, message, check_carried_along(model, message, given))
            }
            _ => {}
        }
    }
}

fn report_unasked(model: &Model, findings: &mut Findings, id: &MessageId, in_reply_to: &MessageId) {
    let about = model.ledger.find(in_reply_to);
    let about_notice = about.is_some_and(|about| model.ledger[about].message.kind == Kind::Notice);
    let rule = if about_notice { RuleId::Idle4 } else { RuleId::Idle1 };
    let breach = Breach::new(rule, "a notice only for a subscription", format!("one for {in_reply_to}"));
    match about {
        Some(about) => findings.of_message(model, about, Err(breach)),
        None if model.ledger.strays.contains(in_reply_to) => {}
        None => findings.of_machine(model, breach, Some(id), Vec::new()),
    }
}

fn compare_notice(taken: &Message, given: &Message) -> Check {
    same_field(RuleId::Idle4, "kind", Some(&taken.kind), Some(&given.kind))?;
    kept_field(RuleId::Idle4, "in_reply_to", taken.in_reply_to.as_ref(), given.in_reply_to.as_ref())?;
    kept_field(RuleId::Idle2, "notice", taken.notice.as_ref(), given.notice.as_ref())
}

/// A carry takes the subscription with it, unless the sender may have settled that.
fn check_carried_along(model: &Model, message: MessageRef, given: &Message) -> Check {
    let tracked = &model.ledger[message];
    let settles = |output: &Output| {
        let Output::Noticed { in_reply_to, notice, .. } = output else { return false };
        model
            .ledger
            .find(in_reply_to)
            .is_some_and(|named| named == message || model.could_share(message, named, *notice))
    };
    let is_open = || matches!(model.notices.subscription(message), Some(Subscription::Open { .. }));
    if given.notify.is_none() && (!is_open() || model.outputs().iter().any(settles)) {
        return Ok(());
    }
    let rule = if tracked.origin == Origin::Notice { RuleId::Idle4 } else { RuleId::Idle1 };
    same_field(rule, "notify", tracked.message.notify.as_ref(), given.notify.as_ref())
}

fn check_unsettled(model: &Model, about: MessageRef) -> Check {
    let seen = "a notice";
    match model.notices.subscription(about) {
        Some(Subscription::Settled) => {
            breach(RuleId::Idle1, "one notice for its subscription", "a second one")
        }
        Some(Subscription::HandedOver) => {
            breach(RuleId::Idle1, "no notice from the sender once a carry is answered `filed`", seen)
        }
        Some(Subscription::Superseded(filed))
            if !model.clock.outlived(filed, model.params.filed_id_retention_ms) =>
        {
            breach(RuleId::Idle4, "no notice, since one for it is already filed here", seen)
        }
        _ => Ok(()),
    }
}

fn check_true(model: &Model, about: MessageRef, notice: Notice) -> Check {
    let condition = match notice {
        _ if model.is_true(about, notice) => return Ok(()),
        Notice::Idle => "the receiver was busy at or after the filing, and then idle".to_owned(),
        Notice::Ended => "the receiver has ended".to_owned(),
        Notice::Expired => {
            format!("{} have passed since the filing", model.params.idle_subscription_lifetime_ms)
        }
    };
    let age = model.now().since(model.ledger[about].filed.time);
    let seen = format!("`{notice}` without that, {age} after the filing");
    breach(RuleId::Idle2, format!("`{notice}` only once {condition}"), seen)
}

fn check_own_turn(model: &Model, about: MessageRef) -> Check {
    match (model.ledger[about].reached, &model.ledger.mailbox_of(about).session) {
        (Some(reached), Some(session)) if session.worked_since(reached) => Ok(()),
        _ => breach(
            RuleId::Idle3,
            "`idle` after a turn that it reached",
            "`idle` for one that it waited behind",
        ),
    }
}
