//! Counted failures, retry waits, expiry, and a clock that steps back.

use inbox_protocol::open::{
    Address, Expiry, ExpiryReason, Message, MessageState, Millis, Output, Undelivered,
};

use super::{Engine, disk::Place};
use crate::flaw::Flaw;

impl Engine {
    /// An attempt uses up the retry wait, however it is answered.
    pub fn begin_attempt(&mut self, place: Place) -> Option<Message> {
        let stored = self.disk.mailbox.get_mut(&place)?;
        stored.in_attempt = true;
        stored.retry_at = None;
        Some(stored.message.clone())
    }

    /// WAKE-2 and WAKE-3: a counted failure.
    pub fn fail(&mut self, place: Place) {
        let Some(stored) = self.disk.mailbox.get(&place) else { return };
        let (failures, first) = (stored.failures + 1, stored.first_failure.unwrap_or(self.now));
        let local = stored.message.machine == self.machine;
        let lifetime =
            if local { self.params.local_wake_lifetime_ms } else { self.params.remote_wake_lifetime_ms };
        let since = if self.flawed(Flaw::LifetimeRunsFromFiling) { stored.filed_at } else { first };
        let (often, long) = (failures >= self.params.wake_attempts, self.now.since(since) >= lifetime);
        let retry_at = self.now + self.wait(failures);
        self.disk.mailbox.entry(place).and_modify(|stored| {
            (stored.failures, stored.first_failure, stored.retry_at) =
                (failures, Some(first), Some(retry_at));
        });
        if often && long || (often || long) && self.flawed(Flaw::ExpiresOnEitherLimit) {
            self.give_up(place, ExpiryReason::Failed);
        }
    }

    pub fn wait(&self, failures: u64) -> Millis {
        let doubled = 2u64.saturating_pow(u32::try_from(failures - 1).unwrap_or(u32::MAX));
        let factor = if self.flawed(Flaw::BacksOffLinearly) { failures } else { doubled };
        Millis(self.params.first_retry_ms.0.saturating_mul(factor)).min(self.params.last_retry_ms)
    }

    /// TTL-2: a message past its deadline goes stale in place of expiring.
    pub(super) fn give_up(&mut self, place: Place, reason: ExpiryReason) {
        if self.is_overdue(&self.disk.mailbox[&place]) {
            self.keep_overdue(place);
        } else {
            self.expire(place, reason);
        }
    }

    /// WAKE-4.
    pub fn expire(&mut self, place: Place, reason: ExpiryReason) {
        let Some(stored) = self.disk.mailbox.get_mut(&place) else { return };
        let expiry = Expiry { at_ms: self.now, attempts: stored.failures, reason };
        (stored.state, stored.expiry) = (MessageState::Expired, Some(expiry));
        self.outputs.push(Output::Expired {
            message_id: stored.message.message_id.clone(),
            expiry,
            detail: None,
        });
        let why = if reason == ExpiryReason::Offline { Undelivered::Offline } else { Undelivered::Failed };
        self.owe_bounce(place, why);
    }

    pub fn end_retry_waits(&mut self, to: &Address) {
        self.disk.waiting_mut().filter(|stored| stored.is_for(to)).for_each(|stored| stored.retry_at = None);
    }

    /// CLOCK-1.
    pub(super) fn follow_clock(&mut self) {
        let (now, at_once) = (self.now, self.choices.retries_on_step_back);
        if now >= std::mem::replace(&mut self.disk.last_seen, now) {
            return;
        }
        if !self.flawed(Flaw::RetriesIgnoreStepBack) {
            let latest = if at_once { now } else { now + self.params.last_retry_ms };
            self.disk.waiting_mut().for_each(|stored| stored.retry_at = stored.retry_at.min(Some(latest)));
        }
        if !self.flawed(Flaw::ProbesIgnoreStepBack) {
            for peer in self.disk.peers.values_mut() {
                let latest = Some(now).filter(|_| !(at_once && peer.paced));
                (peer.last_began, peer.last_ended) =
                    (peer.last_began.min(latest), peer.last_ended.min(latest));
            }
        }
    }
}
