//! An offer and its answer.

use std::collections::BTreeSet;

use inbox_protocol::open::{Call, Message, MessageState, OfferOutcome, Profile, SessionId, SessionState};

use super::Follower;
use crate::model::{Fact, LaneKey, MailboxRef, MessageRef, OpenOffer, Stamp, Uncounted, Way};

impl Follower<'_> {
    pub(super) fn offer(&mut self, call: Call, session_id: &SessionId, messages: &[Message]) {
        if !self.open_call(call, messages.len()) {
            return;
        }
        let to = self.local(session_id);
        let mailbox = self.ledger.mailbox(&to);
        let began = self.clock.moment().stamp;
        let mut filed = Vec::new();
        let mut for_request = false;
        for message in messages {
            if self.offered_for_request(call, &to, message, messages.len()) {
                for_request = true;
            } else {
                filed.extend(self.handed_over(message, &to, Way::Offer));
            }
        }
        if for_request {
            // The request has had the finding for this company.
            filed.iter().for_each(|&message| self.stop_judging(message));
        }
        self.tell_of_offer(mailbox, &filed);
        for &message in &filed {
            self.attempt_began(message, began);
        }
        self.ledger[mailbox].open_offers += 1;
        self.mailbox_changed(mailbox);
        self.calls.offers.insert(call, OpenOffer { mailbox, messages: filed, began });
    }

    fn tell_of_offer(&mut self, mailbox: MailboxRef, messages: &[MessageRef]) {
        let mut seen = BTreeSet::new();
        for &message in messages {
            let twice = messages.len() > 1 && !seen.insert(message);
            self.tell(Fact::Attempted { message, way: Way::Offer, twice });
        }
        let Some(&first) = messages.iter().find(|&&message| self.ledger[message].judged) else { return };
        // Order and time say nothing of an offer that should not have been made.
        if self.tell(Fact::Offer { mailbox, messages, first }).found {
            return;
        }
        if !self.has(Profile::Queue) {
            self.tell(Fact::Timed { leaders: messages });
            return;
        }
        let (steer, other): (Vec<_>, Vec<_>) =
            messages.iter().partition(|&&message| self.ledger[message].lane == LaneKey::Steer);
        self.compare_with_lane(other.iter().copied());
        self.compare_with_lane(steer.iter().copied());
        match (other.first(), steer.first()) {
            (Some(&one), Some(&another)) => self.tell(Fact::Timed { leaders: &[one, another] }),
            _ => self.tell(Fact::Timed { leaders: &messages[..1] }),
        };
    }

    pub(super) fn offer_answered(&mut self, call: Call, outcome: OfferOutcome) {
        let Some(OpenOffer { mailbox, messages, began }) = self.calls.offers.remove(&call) else { return };
        self.attempt_ended();
        self.ledger[mailbox].open_offers -= 1;
        self.mailbox_changed(mailbox);
        let stamp = self.clock.moment().stamp;
        if outcome == OfferOutcome::Ok {
            self.ledger[mailbox].last_success = stamp;
        }
        if let Some(session) = &mut self.ledger[mailbox].session {
            match outcome {
                OfferOutcome::Ok | OfferOutcome::Busy | OfferOutcome::Unknown => {
                    session.enter(SessionState::Busy, stamp);
                }
                OfferOutcome::Draft => session.told.draft = true,
                OfferOutcome::Failed => {}
            }
        }
        for message in messages {
            self.ledger.close_attempt(message);
            self.take_door_answer(message, outcome, began);
        }
    }

    pub(super) fn take_door_answer(&mut self, message: MessageRef, outcome: OfferOutcome, began: Stamp) {
        self.tell(Fact::DoorAnswered { message, outcome });
        match outcome {
            OfferOutcome::Ok => self.reach(message, MessageState::Delivered),
            _ if !self.ledger[message].waits() => {}
            OfferOutcome::Failed => self.count_failure(message, began),
            OfferOutcome::Busy | OfferOutcome::Draft => self.count_nothing(message, Uncounted::Door),
            OfferOutcome::Unknown => self.leave_unconfirmed(message),
        }
        self.touch(message);
    }

    pub(super) fn reach(&mut self, message: MessageRef, state: MessageState) {
        self.ledger.finish(message, state);
        let stamp = self.clock.moment().stamp;
        self.ledger[message].reached.get_or_insert(stamp);
        self.subscribed_message_reached(message);
    }
}
