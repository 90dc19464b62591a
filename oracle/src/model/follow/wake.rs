//! How a wake goes on after an attempt that did not get through, and how it ends.

use inbox_protocol::open::{Expiry, ExpiryReason, MessageId, MessageState, Millis, Params, Undelivered};

use super::Follower;
use crate::model::{ExpiryState, Fact, MessageRef, Retry, Stamp, Uncounted};

/// The contract's `wait(n)`.
fn wait(params: &Params, failures: u64) -> Millis {
    let doublings = failures.saturating_sub(1).min(u64::BITS.into());
    let doubled = u128::from(params.first_retry_ms.0) << doublings;
    u64::try_from(doubled).map_or(params.last_retry_ms, |doubled| Millis(doubled).min(params.last_retry_ms))
}

impl Follower<'_> {
    pub(super) fn count_failure(&mut self, message: MessageRef, attempt_began: Stamp) {
        let failed = self.clock.moment();
        let tracked = &mut self.ledger[message];
        tracked.failures += 1;
        let failures = tracked.failures;
        let age = failed.time.since(*tracked.first_failure.get_or_insert(failed.time));
        // TTL-2: past its deadline, it goes stale in place of any expiry.
        if failures >= self.params.wake_attempts
            && age >= self.lifetime(message)
            && !self.is_past_deadline(message)
        {
            self.ledger.finish(message, MessageState::Expired);
            self.ledger.set_expiry(message, ExpiryState::Unreported(failed));
            self.ledger.set_expiry_due(message, Some(failed.time));
        } else {
            let due = failed.time + wait(&self.params, failures);
            self.ledger.set_retry(message, Some(Retry { due, attempt_began, failed }));
        }
    }

    pub(super) fn count_nothing(&mut self, message: MessageRef, answer: Uncounted) {
        self.ledger[message].uncounted = Some((answer, self.clock.moment()));
    }

    pub(super) fn leave_unconfirmed(&mut self, message: MessageRef) {
        self.ledger.finish(message, MessageState::Unconfirmed);
        self.ledger[message].reached = Some(self.clock.moment().stamp);
        self.undelivered(message, Undelivered::Unconfirmed);
    }

    pub(super) fn expired(&mut self, id: &MessageId, expiry: Expiry) {
        let Some(message) = self.ledger.find(id) else {
            if self.ledger.strays.insert(id.clone()) {
                self.tell(Fact::StrayExpired(id));
            }
            return;
        };
        self.tell(Fact::Expired { message, expiry });
        self.ledger.set_expiry_due(message, None);
        self.ledger.set_expiry(message, ExpiryState::Reported(expiry));
        if self.ledger[message].waits() {
            self.ledger.finish(message, MessageState::Expired);
        }
        if let Some(withdrawal) = &mut self.ledger[message].withdrawal {
            withdrawal.expiry_unsaid = false;
        }
        self.shown(message);
        let why = match expiry.reason {
            ExpiryReason::Failed => Undelivered::Failed,
            ExpiryReason::Offline => Undelivered::Offline,
        };
        self.undelivered(message, why);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_the_last_retry() {
        let seconds: Vec<u64> = (1..=10).map(|n| wait(&Params::default(), n).0 / 1000).collect();
        assert_eq!(seconds, [2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
    }

    #[test]
    fn waits_do_not_overflow() {
        let mut params = Params::default();
        (params.core.first_retry_ms, params.core.last_retry_ms) = (Millis(3), Millis(u64::MAX));
        assert_eq!(wait(&params, 63), Millis(3 << 62));
        assert_eq!(wait(&params, 64), Millis(u64::MAX));
        assert_eq!(wait(&params, u64::MAX), Millis(u64::MAX));
    }
}
