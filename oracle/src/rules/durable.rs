//! DUR-1 and DUR-2: what a kill leaves behind.

use inbox_protocol::{MessageState, Profile, Rule};

use crate::{
    machine::Machine,
    state::{MessageRef, OpenOffer},
};

impl Machine {
    /// Closes the calls that the kill cut off. They end now, at the next start.
    pub(crate) fn recover(&mut self) {
        let calls = std::mem::take(&mut self.calls);
        let promised = self.has(Profile::Durable) || (self.has(Profile::Wake) && !calls.any_attempt_open());
        if !self.ledger.tracked().is_empty() || calls.any_attempt_open() {
            self.exercise(Rule::Dur1);
        }
        self.requests_cut_off();
        for OpenOffer { mailbox, messages, .. } in calls.offers.into_values() {
            self.ledger[mailbox].open_offers -= 1;
            for message in messages {
                self.ledger[message].open_attempts -= 1;
                if self.ledger[message].waits() {
                    self.leave_unconfirmed(message);
                }
            }
            let stamp = self.clock.moment().stamp;
            if let Some(session) = &mut self.ledger[mailbox].session {
                session.may_have_been_busy(stamp);
            }
            self.ledger.changed.insert(mailbox);
        }
        for (call, carry) in calls.carries {
            self.carry_ended(call, &carry);
            if let Some(message) = carry.message {
                self.count_nothing(message, Rule::Dur1);
            }
        }
        if !promised {
            self.forgive_everything();
        }
    }

    /// Only a recording can hold a kill that the node's profiles promise nothing about.
    fn forgive_everything(&mut self) {
        for message in self.ledger.messages() {
            self.stop_judging(message);
        }
        self.requests = Default::default();
    }

    pub(crate) fn leave_unconfirmed(&mut self, message: MessageRef) {
        self.exercise(Rule::Dur2);
        self.ledger.finish(message, MessageState::Unconfirmed);
        self.ledger[message].reached = Some(self.clock.moment().stamp);
    }

    /// Whether the node has shown no sign of the message since a kill, which then best explains its loss.
    pub(crate) fn lost_in_restart(&self, message: MessageRef) -> bool {
        self.has(Profile::Durable) && self.ledger[message].last_shown < self.started
    }
}
