//! WAKE-1, WAKE-2 and CLOCK-1: the waits between counted failures.

use inbox_protocol::open::{InputKind, RuleId};

use crate::{
    attribution::{self, Symptom},
    breach::{Check, breach},
    findings::Findings,
    model::{Fact, MessageRef, Model},
};

pub(super) fn observe(fact: &Fact, model: &Model, findings: &mut Findings) {
    let Fact::Timed { leaders: leaders @ &[first, ..] } = *fact else { return };
    if leaders.iter().all(|&message| check_not_sooner(model, message).is_err()) {
        let name = |breach| attribution::named(Symptom::OffSchedule, model, first, breach);
        return findings.of_message(model, first, check_not_sooner(model, first).map_err(name));
    }
    let Some(retry) = model.ledger[first].running_wait() else { return };
    if model.is_woken_for(retry.due) {
        findings.credit_for(model, first, RuleId::Wake1);
        findings.credit_for(model, first, RuleId::Wake2);
    }
    let cut_short = model.limit_after_step_back(retry.failed.stamp).is_some_and(|limit| limit < retry.due);
    if cut_short && model.now() < retry.due && matches!(model.input(), Some(InputKind::Tick)) {
        findings.credit_for(model, first, RuleId::Clock1);
    }
}

fn check_not_sooner(model: &Model, message: MessageRef) -> Check {
    let tracked = &model.ledger[message];
    let Some(retry) = tracked.running_wait().filter(|retry| model.now() < retry.due) else { return Ok(()) };
    let mailbox = model.ledger.mailbox_of(message);
    let last_input = mailbox.session.as_ref().map(|session| session.last_input).unwrap_or_default();
    if last_input.max(mailbox.last_success) > retry.attempt_began
        || model.clock.stepped_back_since(retry.failed.stamp).is_some()
    {
        return Ok(());
    }
    breach(
        RuleId::Wake2,
        format!(
            "the next attempt no sooner than {} after counted failure {}",
            retry.wait(),
            tracked.failures
        ),
        format!("an attempt after {}", model.now().since(retry.failed.time)),
    )
}
