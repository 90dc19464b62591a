//! MSG-1 to MSG-4: what a node hands over is what it took, to the session named, once.

use std::collections::BTreeSet;

use inbox_protocol::open::{Address, Message, MessageId, MessageState, OfferOutcome, RuleId, Text};

use super::restraint::Restraint;
use crate::{
    breach::{Breach, Check, breach, excerpt},
    findings::Findings,
    model::{Fact, MailboxRef, Model, Presence, Tracked, Way},
};

const ONCE: &str = "it reaches its session once";

#[derive(Default)]
pub(super) struct EveryNode {
    /// The sessions that have taken an offer.
    offered_to: BTreeSet<MailboxRef>,
    /// Those whose `read` has returned mail.
    read_by: BTreeSet<MailboxRef>,
    no_second_offer: Restraint,
}

impl EveryNode {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        self.no_second_offer.observe(fact, model, findings, RuleId::Msg2, |mailbox| {
            !model.ledger[mailbox].is_occupied() && self.offered_to.contains(&mailbox)
        });
        match *fact {
            Fact::StrayHandedOver { id, text } => report_stray(model, findings, id, text),
            Fact::Shown { message, .. } => {
                let tracked = &model.ledger[message];
                if tracked.presence == Presence::Absent && tracked.message.in_reply_to.is_none() {
                    findings.of_message(model, message, breach(RuleId::Msg2, ONCE, "a second copy"));
                }
            }
            Fact::Handover { subject, given, to } => {
                let taken = subject.taken(model);
                if to.machine == model.id {
                    findings.credit(RuleId::Msg1);
                }
                findings.of_subject(model, subject, check_address(taken, given, to));
                if !subject.is_own_notice(model) {
                    findings.credit(RuleId::Msg3);
                    findings.of_subject(model, subject, compare_text(taken, given));
                }
            }
            Fact::Attempted { message, way, twice } => {
                if way == Way::Offer {
                    findings.credit_for(model, message, RuleId::Msg4);
                }
                findings.of_message(model, message, check_not_reached(&model.ledger[message], twice));
            }
            Fact::DoorAnswered { message, outcome: OfferOutcome::Ok } => {
                self.offered_to.insert(model.ledger[message].mailbox);
                if model.ledger[message].has_reached() {
                    findings.of_message(
                        model,
                        message,
                        breach(RuleId::Msg2, ONCE, "it has reached it again"),
                    );
                }
            }
            Fact::Read(message) if model.ledger[message].has_reached() => {
                let expected = format!("{ONCE}, and is `{}`", model.ledger[message].state);
                findings.of_message(model, message, breach(RuleId::Msg2, expected, "`read` returns it"));
            }
            Fact::Mail { mailbox, .. } if self.read_by.contains(&mailbox) => findings.credit(RuleId::Msg2),
            Fact::Mail { mailbox, returned: [_, ..] } => drop(self.read_by.insert(mailbox)),
            _ => {}
        }
    }
}

fn report_stray(model: &Model, findings: &mut Findings, id: &MessageId, text: &Text) {
    let (rule, expected, cause) = if let Some(repeat) = model.requests.repeat_with_text(text) {
        (RuleId::Ac5, "no second message for a repeated key", Some(repeat))
    } else if let Some(rejection) =
        model.requests.turned_away_with_text(text).filter(|_| model.is_bound_by(RuleId::Ac1))
    {
        (RuleId::Ac1, "an `immediate` message that a busy session turned away never arrives", Some(rejection))
    } else {
        (RuleId::Msg1, "only messages that were accepted or filed here", None)
    };
    let breach = Breach::new(rule, expected, format!("{id} with the text {}", excerpt(text)));
    findings.of_machine(model, breach, Some(id), cause.into_iter().cloned().collect());
}

fn check_address(taken: &Message, given: &Message, to: &Address) -> Check {
    let goes_there = |message: &Message| message.session_id == to.session_id && message.machine == to.machine;
    if !goes_there(taken) {
        return breach(
            RuleId::Msg1,
            format!("it goes to {} alone", taken.to()),
            format!("it is sent to {to}"),
        );
    }
    if !goes_there(given) {
        return breach(RuleId::Msg1, format!("it is addressed to {}", taken.to()), given.to().to_string());
    }
    Ok(())
}

/// MSG-3.
pub(crate) fn compare_text(taken: &Message, given: &Message) -> Check {
    if taken.text == given.text {
        return Ok(());
    }
    let common = taken.text.chars().zip(given.text.chars()).take_while(|(a, b)| a == b);
    let at: usize = common.map(|(same, _)| same.len_utf8()).sum();
    let tell = |text: &str| format!("{} bytes, from byte {at} on {}", text.len(), excerpt(&text[at..]));
    breach(RuleId::Msg3, format!("a text of {}", tell(&taken.text)), tell(&given.text))
}

fn check_not_reached(tracked: &Tracked, twice: bool) -> Check {
    let again = "it is attempted again";
    match tracked.state {
        _ if twice => breach(RuleId::Msg2, ONCE, "it stands twice in one offer"),
        MessageState::Delivered => {
            breach(RuleId::Msg2, "no attempt after an offer of it was answered `ok`", again)
        }
        MessageState::Read => breach(RuleId::Msg2, "no attempt after a `read` returned it", again),
        _ => Ok(()),
    }
}
