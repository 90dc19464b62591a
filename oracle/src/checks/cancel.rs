//! CANCEL-1 and CANCEL-2: a `cancel` gets the table's answer, and withdrawn mail is gone.

use std::collections::BTreeMap;

use inbox_protocol::open::{
    Address, Caller,
    CancelOutcome::{self, Cancelled, InFlight, TooLate, Unconfirmed, UnknownMessage},
    InputKind, Kind, MessageId, MessageState, RuleId,
};

use super::{restraint::Restraint, withdrawn};
use crate::{
    breach::Breach,
    findings::Findings,
    model::{Fact, LaneKey, MailboxRef, MessageRef, Model, Presence, Withdrawal, Withdrawn},
};

#[derive(Default)]
pub(super) struct Cancel {
    /// For each session, the last message that was withdrawn, and whether it would be offered at its next chance.
    last: BTreeMap<MailboxRef, (MessageRef, bool)>,
    no_offer: Restraint,
}

impl Cancel {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        withdrawn::observe(fact, model, findings, Withdrawn::is_cancel, RuleId::Cancel2);
        self.credit_absence(fact, model, findings);
        let Fact::Cancel { caller, id, outcome } = *fact else { return };
        let message = model.ledger.find(id);
        let Row { answers, why } = row(model, caller, id);
        if !answers.contains(&outcome) {
            let breach =
                Breach::new(RuleId::Cancel1, format!("`{}`: {why}", answers[0]), format!("`{outcome}`"));
            return match message {
                Some(message) => findings.of_message(model, message, Err(breach)),
                None if model.ledger.strays.contains(id) => {}
                None => findings.of_machine(model, breach, Some(id), Vec::new()),
            };
        }
        // A node that withdraws nothing could give the other answers too.
        if matches!(outcome, Cancelled | Unconfirmed | InFlight) {
            findings.credit(RuleId::Cancel1);
        }
        if let Some(message) =
            message.filter(|&it| matches!(outcome, Cancelled | Unconfirmed) && model.ledger.is_unread(it))
        {
            let tracked = &model.ledger[message];
            self.last.insert(tracked.mailbox, (message, tracked.waits() && tracked.retry.is_none()));
        }
    }

    /// CANCEL-2 is kept where the message would otherwise have shown.
    fn credit_absence(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        self.no_offer.observe(fact, model, findings, RuleId::Cancel2, |mailbox| {
            self.last.get(&mailbox).is_some_and(|&(message, is_ready)| {
                is_ready && !model.is_shut(&model.ledger[mailbox], &model.ledger[message].lane)
            })
        });
        let shows = match *fact {
            Fact::Replied { input: InputKind::Inspect { .. }, .. } => !self.last.is_empty(),
            Fact::Mail { mailbox, .. } => self
                .last
                .get(&mailbox)
                .is_some_and(|&(message, _)| model.ledger[message].lane != LaneKey::UserTurns),
            Fact::Attempted { message, .. } => {
                self.last.get(&model.ledger[message].mailbox).is_some_and(|&(gone, _)| {
                    let was_waiting = model.ledger[gone].state == MessageState::Waiting;
                    was_waiting && gone < message && model.ledger[gone].lane == model.ledger[message].lane
                })
            }
            _ => false,
        };
        if shows {
            findings.credit(RuleId::Cancel2);
        }
    }
}

/// A row of the table. Its own answer is the first, and the rest are for a node that has forgotten.
struct Row {
    answers: &'static [CancelOutcome],
    why: &'static str,
}

fn row(model: &Model, caller: &Caller, id: &MessageId) -> Row {
    let row = |answers, why| Row { answers, why };
    let may_withdraw = |own: Option<&Caller>, to: &Address| {
        own == Some(caller)
            || model.ledger.find_session(to).is_some_and(|session| session.told.owner == *caller)
    };
    let stranger = row(&[UnknownMessage], "the caller neither sent it nor owns its session");
    if let Some(open) = model.requests.offering(id) {
        let allowed =
            open.request.content.as_ref().is_ok_and(|it| may_withdraw(Some(&open.request.caller), &it.to));
        return if allowed { row(&[InFlight], "its request is undecided") } else { stranger };
    }
    let Some(tracked) = model.ledger.find_tracked(id) else {
        return row(&[UnknownMessage], "no such message was filed here");
    };
    let forgettable =
        |withdrawal: Withdrawal| model.clock.outlived(withdrawal.at, model.params.key_retention_ms);
    let again = "an earlier `cancel` withdrew it with that answer";
    match tracked.withdrawal.map(|withdrawal| (withdrawal.how, forgettable(withdrawal))) {
        _ if tracked.message.kind == Kind::Notice => row(&[UnknownMessage], "it is a notice"),
        _ if !may_withdraw(tracked.message.caller.as_ref(), &tracked.message.to()) => stranger,
        _ if tracked.presence != Presence::Certain => {
            row(&[TooLate, UnknownMessage, Cancelled, Unconfirmed], "no copy of it is in an attempt")
        }
        Some((Withdrawn::Stale, _)) => row(&[TooLate, UnknownMessage], "it is stale"),
        Some((Withdrawn::ByCancel(Cancelled), false)) => row(&[Cancelled], again),
        Some((Withdrawn::ByCancel(Cancelled), true)) => row(&[Cancelled, UnknownMessage], again),
        Some((_, false)) => row(&[Unconfirmed], again),
        Some((_, true)) => row(&[Unconfirmed, UnknownMessage], again),
        None if tracked.has_reached() => row(&[TooLate, UnknownMessage], "it has reached its session"),
        None if tracked.state == MessageState::Carried => row(&[TooLate, UnknownMessage], "it was carried"),
        None if tracked.open_attempts > 0 => row(&[InFlight], "it is in an open attempt"),
        None if tracked.state == MessageState::Unconfirmed => {
            row(&[Unconfirmed], "an offer of it may have gone in")
        }
        None if tracked.may_have_crossed => {
            row(&[Unconfirmed], "a carry of it went unanswered, and may have arrived")
        }
        None if tracked.waits() => row(&[Cancelled], "it waits"),
        None => row(&[Cancelled], "it has expired"),
    }
}
