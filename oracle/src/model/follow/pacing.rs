//! Offline machines: pacing, its end, and the ceiling.

use std::ops::Bound;

use inbox_protocol::open::{Call, MachineId};

use super::Follower;
use crate::model::{EarlyCarry, ExpiryState, Fact, MessageRef, Outage, Pacing, Peer};

impl Follower<'_> {
    /// A carry is a probe if its machine is paced, and else follows the retry waits.
    pub(super) fn time_carry(&mut self, call: Call, to: &MachineId, message: Option<MessageRef>) {
        let Peer { pacing, probe, last_began, .. } = *self.ledger.peer(to);
        let gap = self.now().since(last_began.time);
        let too_soon =
            gap < self.params.last_retry_ms && self.clock.stepped_back_since(last_began.stamp).is_none();
        let early = probe.map(|_| EarlyCarry::ProbeOpen).or(too_soon.then_some(EarlyCarry::After(gap)));
        if pacing == Pacing::On || (pacing == Pacing::Either && early.is_none()) {
            self.tell(Fact::Probe { to, message, early });
            self.ledger.peer(to).probe = Some(call);
        } else {
            // If the pacing may have ended, this carry shows that it has.
            self.end_pacing(to);
            self.tell(Fact::Timed { leaders: message.as_slice() });
        }
    }

    fn end_pacing(&mut self, to: &MachineId) {
        let stamp = self.clock.moment().stamp;
        let peer = self.ledger.peer(to);
        if peer.pacing != Pacing::Off {
            peer.pacing_ended = stamp;
            peer.probe = None;
            self.ledger.set_pacing(to, Pacing::Off);
        }
    }

    pub(super) fn answered_itself(&mut self, to: &MachineId) {
        if let Some(outage) = self.ledger.peer(to).outage.take() {
            let mut past_ceiling = outage.last.since(outage.first) >= self.params.offline_ceiling_ms;
            for message in self.ledger.peer(to).waiting.clone() {
                self.ledger.set_expiry_due(message, None);
                if let ExpiryState::PastCeiling(_) = self.ledger[message].expiry {
                    self.ledger.set_expiry(message, ExpiryState::Alive);
                    past_ceiling = true;
                }
            }
            self.ledger.peer(to).ended_past_ceiling = past_ceiling.then_some(outage.last);
        }
        self.end_pacing(to);
    }

    /// The hub answered for the machine, which may or may not be there.
    pub(super) fn answered_for(&mut self, to: &MachineId) {
        if self.ledger.peer(to).pacing == Pacing::On {
            self.ledger.set_pacing(to, Pacing::Either);
        }
    }

    pub(super) fn answered_offline(&mut self, to: &MachineId) {
        let answered = self.clock.moment();
        let peer = self.ledger.peer(to);
        if peer.pacing != Pacing::On {
            peer.probe = None;
        }
        peer.last_offline = answered.stamp;
        let outage = peer.outage.get_or_insert_with(|| Outage::new(answered.time));
        outage.last = answered.time;
        let uncounted = outage.youngest_counted.map_or(Bound::Unbounded, Bound::Excluded);
        if let (Some(&from), Some(&through)) =
            (peer.waiting.range((uncounted, Bound::Unbounded)).next(), peer.waiting.last())
        {
            outage.cohorts.insert((answered.time, from), through);
            outage.youngest_counted = Some(through);
        }
        let pacing = if peer.waiting.is_empty() { Pacing::Either } else { Pacing::On };
        self.ledger.set_pacing(to, pacing);
        self.reach_ceiling(to);
    }

    /// OFF-4: makes expiry due for the mail that has waited out its own ceiling.
    fn reach_ceiling(&mut self, to: &MachineId) {
        let (now, ceiling) = (self.now(), self.params.offline_ceiling_ms);
        let Peer { outage: Some(outage), waiting, .. } = self.ledger.peer(to) else { return };
        // After a step of the clock the floor can lie beyond the deadline, and then either will do.
        let past_floor = now.since(outage.first) >= ceiling;
        let ripe = outage.cohorts.iter().take_while(|((first, _), _)| now.since(*first) >= ceiling);
        let ripe: Vec<_> = ripe.map(|(&key, &through)| (key, through)).collect();
        let mut messages = Vec::new();
        for (key @ (_, from), through) in ripe {
            let before = messages.len();
            messages.extend(waiting.range(from..=through).copied());
            if messages.len() == before {
                outage.cohorts.remove(&key);
            }
        }
        for message in messages {
            if let ExpiryState::Alive = self.ledger[message].expiry {
                self.ledger.set_expiry(message, ExpiryState::PastCeiling(now));
            }
            if past_floor && self.ledger[message].open_attempts == 0 {
                self.ledger.set_expiry_due(message, Some(now));
            }
        }
    }
}
