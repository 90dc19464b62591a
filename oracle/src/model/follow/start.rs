//! A start, and what the kill before it has left behind.

use inbox_protocol::open::{Feature, Init, Output, Profile, Reply};

use super::Follower;
use crate::model::{Fact, Life, OpenOffer, Uncounted};

impl Follower<'_> {
    pub(super) fn start(&mut self, init: &Init, reply: &Reply) {
        let ready = match reply.outputs.first() {
            Some(Output::Ready(ready)) => Some(&**ready),
            _ => None,
        };
        self.tell(Fact::Starting(ready));
        let Some(ready) = ready else { return };
        let is_restart = self.claims.replace(ready.claims()).is_some();
        self.params = ready.params_over(init.params);
        if self.life == Life::Broken {
            return;
        }
        self.life = Life::Running;
        self.floor = self.now();
        if is_restart {
            self.recover();
        }
        self.started = self.clock.moment().stamp;
        for session in &init.sessions {
            self.learn_session(session);
        }
    }

    /// Closes the calls that the kill cut off. They end now, at the next start.
    fn recover(&mut self) {
        let calls = std::mem::take(&mut self.calls);
        let keeps_mail = self.has(Profile::Wake) || self.has(Feature::Restart);
        let promised = self.has(Profile::Durable) || (keeps_mail && !calls.any_attempt_open());
        self.requests_cut_off();
        for OpenOffer { mailbox, messages, .. } in calls.offers.into_values() {
            self.ledger[mailbox].open_offers -= 1;
            for message in messages {
                self.ledger.close_attempt(message);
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
                self.ledger[message].may_have_crossed = true;
                self.count_nothing(message, Uncounted::Kill);
            }
        }
        if !promised {
            self.forgive_everything();
        } else if !self.has(Profile::Wake) {
            // KEEP-1 leaves the same latitude as after an aborted turn.
            for mailbox in self.ledger.mailboxes() {
                self.may_hold(mailbox, self.ledger[mailbox].waiting() > 0);
            }
        }
    }

    /// Only a recording can hold a kill that the node promises nothing about.
    fn forgive_everything(&mut self) {
        for message in self.ledger.messages() {
            self.stop_judging(message);
        }
        self.requests = Default::default();
    }
}
