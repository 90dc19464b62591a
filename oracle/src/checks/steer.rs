//! STEER-1 and STEER-2: steer mail enters a running turn between two steps, and is otherwise a lane of its own.

use inbox_protocol::open::{InputKind, RuleId};

use crate::{
    attribution,
    breach::{Breach, Check, breach, same_feature_field},
    findings::Findings,
    model::{Fact, LaneKey, Mailbox, MessageRef, Model},
};

#[derive(Default)]
pub(super) struct Steer {
    /// What the reply to the current `tool_call` has to offer, and the rule that asks for it.
    owed: Option<(MessageRef, RuleId)>,
}

impl Steer {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        match *fact {
            Fact::Replied { input: InputKind::ToolCall { session_id }, .. } => {
                self.owed = model
                    .ledger
                    .find_mailbox(&model.local(session_id))
                    .and_then(|it| owed_at_step(model, it));
            }
            Fact::Offer { mailbox, messages, first } => {
                let mailbox = &model.ledger[mailbox];
                if model.steers(mailbox, messages) {
                    self.owed = None;
                    findings.credit(RuleId::Steer1);
                    findings.of_message(model, first, check_into_turn(model, mailbox, messages));
                } else if messages.iter().any(|&message| model.ledger[message].lane == LaneKey::Steer) {
                    findings.credit(RuleId::Steer2);
                }
            }
            Fact::Overtook { message, ahead }
                if model.ledger[ahead].lane == LaneKey::Steer
                    && attribution::of_overtaking(model, message, ahead).is_none() =>
            {
                let rule =
                    if model.ledger.mailbox_of(ahead).is_busy() { RuleId::Steer1 } else { RuleId::Steer2 };
                let [id, ahead_id] = [message, ahead].map(|it| &model.ledger[it].message.message_id);
                let expected = format!("{ahead_id}, the oldest steer message that waits, goes next");
                findings.of_pair(
                    model,
                    [message, ahead],
                    Breach::new(rule, expected, format!("{id} goes first")),
                );
            }
            // The field has no effect on a user turn.
            Fact::Carry { message, given } if !model.ledger[message].is_user_turn() => {
                let steer = model.ledger[message].message.steer();
                if steer {
                    findings.credit_for(model, message, RuleId::Steer2);
                }
                if steer || given.unknown.get("steer") != Some(&false.into()) {
                    let (expected, read) = (steer.then_some(true), given.steer().then_some(true));
                    findings.of_message(
                        model,
                        message,
                        same_feature_field(RuleId::Steer2, "steer", expected, given, read),
                    );
                }
            }
            Fact::ReplyEnded => {
                let missed =
                    |&(message, _): &(MessageRef, _)| model.ledger.mailbox_of(message).open_offers == 0;
                if let Some((message, rule)) = self.owed.take().filter(missed) {
                    let to = &model.ledger.mailbox_of(message).address;
                    let expected =
                        format!("an offer to {to} in the reply to its `tool_call`: steer mail waits");
                    findings.of_message(model, message, breach(rule, expected, "there is none"));
                }
            }
            _ => {}
        }
    }
}

fn owed_at_step(model: &Model, mailbox: &Mailbox) -> Option<(MessageRef, RuleId)> {
    let lane =
        mailbox.lanes.get(&LaneKey::Steer).filter(|_| mailbox.is_busy() && mailbox.open_offers == 0)?;
    let head = model.ledger.ready_head(lane)?;
    let in_wait = model.ledger[head].retry.is_some_and(|retry| model.now() < retry.due);
    let rule = if lane.may_be_held && lane.first_held.is_some() { RuleId::Queue3 } else { RuleId::Steer1 };
    (!in_wait && !model.may_be_past_deadline(head)).then_some((head, rule))
}

fn check_into_turn(model: &Model, mailbox: &Mailbox, messages: &[MessageRef]) -> Check {
    let to = &mailbox.address;
    if !matches!(model.input(), Some(InputKind::ToolCall { session_id }) if *session_id == to.session_id) {
        let expected = format!("steer mail enters a turn of {to} only in the reply to its `tool_call`");
        return breach(RuleId::Steer1, expected, "an offer at another moment");
    }
    match messages.iter().map(|&message| &model.ledger[message]).find(|it| it.lane != LaneKey::Steer) {
        Some(other) => {
            let seen = format!("{} goes in with it", other.message.message_id);
            breach(RuleId::Steer1, "only steer mail goes into a running turn", seen)
        }
        None => Ok(()),
    }
}
