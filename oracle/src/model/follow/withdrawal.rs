//! The two ways in which mail is withdrawn: by a `cancel`, and by going stale.

use inbox_protocol::open::{Caller, CancelOutcome, Feature, MessageId, Timestamp, Undelivered};

use super::Follower;
use crate::model::{ExpiryState, Fact, MessageRef, Presence, Withdrawal, Withdrawn};

impl Follower<'_> {
    pub(super) fn cancel_answered(&mut self, caller: &Caller, id: &MessageId, outcome: CancelOutcome) {
        if !self.has(Feature::Cancel) {
            return;
        }
        self.tell(Fact::Cancel { caller, id, outcome });
        let Some(message) = self.ledger.find(id).filter(|&it| self.ledger.is_unread(it)) else { return };
        if matches!(outcome, CancelOutcome::Cancelled | CancelOutcome::Unconfirmed) {
            // Such an answer can be for the first copy, which the node remembers in place of this one.
            if self.ledger[message].presence == Presence::Possible {
                self.stop_judging(message);
            }
            self.withdraw(message, Withdrawn::ByCancel(outcome));
            if self.ledger[message].message.caller.as_ref() != Some(caller) {
                self.undelivered(message, Undelivered::Cancelled);
            }
        }
    }

    pub(super) fn went_stale(&mut self, id: &MessageId, at: Timestamp) {
        if !self.has(Feature::Deadline) {
            return;
        }
        self.tell(Fact::Stale { id, at });
        if let Some(message) = self.ledger.find(id).filter(|&it| self.ledger.is_unread(it)) {
            self.withdraw(message, Withdrawn::Stale);
            self.undelivered(message, Undelivered::Stale);
        }
    }

    fn withdraw(&mut self, message: MessageRef, how: Withdrawn) {
        self.shown(message);
        let expiry_unsaid = match self.ledger[message].expiry {
            ExpiryState::Unreported(_) | ExpiryState::PastCeiling(_) => true,
            ExpiryState::Alive | ExpiryState::Reported(_) => false,
        };
        let at = self.clock.moment();
        self.ledger.withdraw(message, Withdrawal { how, at, expiry_unsaid });
        self.subscription_withdrawn(message);
    }
}
