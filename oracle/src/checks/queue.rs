//! QUEUE-1 to QUEUE-3: mail waits for the end of a turn, and keeps its order.

use inbox_protocol::open::RuleId;

use super::restraint::Restraint;
use crate::{
    attribution,
    breach::{Breach, Check, breach},
    findings::Findings,
    model::{Fact, LaneKey, Mailbox, MessageRef, Model, Retry},
};

#[derive(Default)]
pub(super) struct Queue {
    no_offer_in_turn: Restraint,
}

impl Queue {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        self.no_offer_in_turn.observe(fact, model, findings, RuleId::Queue1, |mailbox| {
            holds_mail_back(model, &model.ledger[mailbox])
        });
        match *fact {
            Fact::Offer { mailbox, messages, first } => {
                let mailbox = &model.ledger[mailbox];
                if !model.steers(mailbox, messages) {
                    findings.of_message(model, first, check_door_free(mailbox));
                }
                if !mailbox.is_busy() && messages.iter().any(|&message| could_be_held(model, message)) {
                    findings.credit(RuleId::Queue3);
                }
            }
            // A retry can fall due in a turn with no input to show it.
            Fact::SessionTold { mailbox, .. } if holds_retry_back(model, &model.ledger[mailbox]) => {
                findings.credit(RuleId::Queue1);
            }
            Fact::InOrder(first) if model.ledger[first].lane != LaneKey::Steer => {
                findings.credit(RuleId::Queue2)
            }
            Fact::Overtook { message, ahead } => report_overtaking(model, findings, message, ahead),
            Fact::HeldTwice(message) => {
                let check = breach(RuleId::Queue2, "no attempt while an open one holds it", "a second one");
                findings.of_message(model, message, check);
            }
            _ => {}
        }
    }
}

fn check_door_free(mailbox: &Mailbox) -> Check {
    let obstacle = match (mailbox.is_busy(), mailbox.open_offers) {
        (true, _) => "is busy",
        (false, 1..) => "has an open offer",
        (false, 0) => return Ok(()),
    };
    breach(RuleId::Queue1, format!("no offer while {} {obstacle}", mailbox.address), "an offer")
}

/// Whether mail would be due but for a turn or an open offer.
fn holds_mail_back(model: &Model, mailbox: &Mailbox) -> bool {
    let is_ready =
        |message: MessageRef| model.ledger[message].retry.is_none_or(|retry| retry.due <= model.now());
    mailbox.is_occupied()
        && mailbox.lanes.iter().any(|(key, lane)| {
            let behind_draft = *key == LaneKey::UserTurns && mailbox.has_draft();
            !behind_draft && model.ledger.ready_head(lane).is_some_and(is_ready)
        })
}

fn holds_retry_back(model: &Model, mailbox: &Mailbox) -> bool {
    let head = mailbox.lanes.get(&LaneKey::LocalMail).and_then(|lane| model.ledger.ready_head(lane));
    let overdue = |retry: Retry| !model.is_within_slack_of(retry.due);
    mailbox.is_busy() && head.and_then(|head| model.ledger[head].running_wait()).is_some_and(overdue)
}

/// Whether QUEUE-3 alone asks for this offer.
fn could_be_held(model: &Model, message: MessageRef) -> bool {
    let lane = model.ledger.mailbox_of(message).lanes.get(&model.ledger[message].lane);
    lane.is_some_and(|lane| lane.may_be_held && lane.first_held == Some(message))
}

fn report_overtaking(model: &Model, findings: &mut Findings, message: MessageRef, ahead: MessageRef) {
    let [id, ahead_id] = [message, ahead].map(|it| &model.ledger[it].message.message_id);
    let (rule, which, pair) = match attribution::of_overtaking(model, message, ahead) {
        Some(cause) => (cause.rule, cause.why, [ahead, message]),
        None => (RuleId::Queue2, "was filed earlier", [message, ahead]),
    };
    let breach =
        Breach::new(rule, format!("{ahead_id}, which {which}, goes next"), format!("{id} goes first"));
    findings.of_pair(model, pair, breach);
}
