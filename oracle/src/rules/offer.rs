//! An offer and its answer, which most profiles have something to say about.

use std::collections::BTreeSet;

use inbox_protocol::{Call, Message, MessageState, OfferOutcome, Profile, Rule, SessionId, SessionState};

use crate::{
    breach::breach,
    machine::Machine,
    state::{MailboxRef, MessageRef, OpenOffer, Stamp},
};

impl Machine {
    pub(crate) fn offer(&mut self, call: Call, session_id: &SessionId, messages: &[Message]) {
        if messages.is_empty() {
            return self.break_wire("one or more messages in an offer", "none");
        }
        if !self.take_call(call) {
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
                filed.extend(self.recognise(message, &to));
            }
        }
        if for_request {
            // The request has had the finding for this company.
            filed.iter().for_each(|&message| self.stop_judging(message));
        }
        self.judge_offer(mailbox, &filed);
        for &message in &filed {
            self.attempt_began(message, began);
        }
        self.ledger[mailbox].open_offers += 1;
        self.mailbox_changed(mailbox);
        self.calls.offers.insert(call, OpenOffer { mailbox, messages: filed, began });
    }

    fn judge_offer(&mut self, mailbox: MailboxRef, messages: &[MessageRef]) {
        let mut seen = BTreeSet::new();
        for &message in messages {
            self.exercise(Rule::Msg4);
            let once = if seen.insert(message) {
                Ok(())
            } else {
                breach(Rule::Msg2, "it reaches its session once", "it stands twice in one offer")
            };
            self.judge(message, once.and_then(|()| self.check_has_wake(message)));
        }
        let Some(&first) = messages.iter().find(|&&message| self.ledger[message].judged) else { return };
        let before = self.findings.len();
        self.judge(first, self.check_door_free(mailbox));
        self.judge_user_turns(mailbox, messages);
        if self.findings.len() == before {
            self.judge_order(messages);
            self.judge_not_sooner(messages);
        }
    }

    pub(crate) fn attempt_began(&mut self, message: MessageRef, began: Stamp) {
        self.shown(message);
        self.ledger[message].attempts += 1;
        self.ledger[message].open_attempts += 1;
        self.ledger[message].last_attempt = Some(began);
        let lane = self.ledger.lane_of(message);
        lane.youngest_attempted = lane.youngest_attempted.max(Some(message));
        lane.may_be_held &= Some(message) < lane.first_held;
    }

    /// Without `queue`, nothing was due while the attempt was open.
    pub(crate) fn attempt_ended(&mut self) {
        if !self.has(Profile::Queue) {
            self.floor = self.now();
        }
    }

    pub(crate) fn offer_answered(&mut self, call: Call, outcome: OfferOutcome) {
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
            self.ledger[message].open_attempts -= 1;
            self.take_door_answer(message, outcome, began);
        }
    }

    pub(crate) fn take_door_answer(&mut self, message: MessageRef, outcome: OfferOutcome, began: Stamp) {
        match outcome {
            OfferOutcome::Ok => {
                if self.ledger[message].has_reached() {
                    self.judge(
                        message,
                        breach(Rule::Msg2, "it reaches its session once", "it has reached it again"),
                    );
                }
                self.reach(message, MessageState::Delivered);
            }
            _ if !self.ledger[message].waits() => {}
            OfferOutcome::Failed => self.count_failure(message, began),
            OfferOutcome::Busy | OfferOutcome::Draft => self.count_nothing(message, Rule::Wake1),
            OfferOutcome::Unknown => self.leave_unconfirmed(message),
        }
        self.touch(message);
    }

    pub(crate) fn reach(&mut self, message: MessageRef, state: MessageState) {
        self.ledger.finish(message, state);
        let stamp = self.clock.moment().stamp;
        self.ledger[message].reached.get_or_insert(stamp);
        self.subscribed_message_reached(message);
    }
}
