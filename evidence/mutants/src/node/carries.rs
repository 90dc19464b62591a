//! Carries, and the pacing of an offline machine.

use inbox_protocol::open::{
    Call, CarryOutcome, ExpiryReason, MachineId, MessageState, Output, RefusedBy, Timestamp,
};

use super::{
    Engine,
    disk::{Attempt, Peer, Place, StoredMessage},
    schedule::AT_ONCE,
};
use crate::flaw::Flaw;

impl Engine {
    /// When a head for another machine is to be carried; never, while it waits for an answer.
    pub(super) fn carry_time(&self, stored: &StoredMessage) -> Option<Timestamp> {
        let machine = &stored.message.machine;
        let peer = self.peer(machine);
        let mut open = self.disk.open.iter().map(|(_, attempt)| attempt);
        if self.flawed(Flaw::OneCarryPerMachine)
            && open.any(|attempt| matches!(attempt, Attempt::Carry { to, .. } if to.machine == *machine))
        {
            return None;
        }
        if !peer.paced || self.flawed(Flaw::EachMessageProbes) {
            return Some(stored.retry_at.unwrap_or(AT_ONCE));
        }
        // OFF-2
        let blocked = self.disk.open.iter().any(|(_, attempt)| {
            matches!(attempt, Attempt::Carry { to, probe, .. }
                if to.machine == *machine && (*probe || !self.choices.probes_past_open_carries))
        }) && !self.flawed(Flaw::OverlapsProbes);
        let last =
            if self.choices.probes_early { peer.last_began } else { peer.last_began.max(peer.last_ended) };
        (!blocked).then(|| last.map_or(AT_ONCE, |last| last + self.params.last_retry_ms))
    }

    pub fn carry(&mut self, place: Place) {
        let Some(mut message) = self.begin_attempt(place) else { return };
        message.set_expires_in_ms(self.time_left(place));
        let peer = self.disk.peers.entry(message.machine.clone()).or_default();
        peer.last_began = Some(self.now);
        let attempt = Attempt::Carry { to: message.to(), place, probe: peer.paced };
        let call = self.open_call(attempt);
        self.outputs.push(Output::Carry { call, message });
    }

    pub(super) fn carry_answered(&mut self, call: Call, outcome: CarryOutcome, by: Option<RefusedBy>) {
        let Some(Attempt::Carry { to, place, .. }) = self.disk.close(call) else { return };
        if outcome == CarryOutcome::Unreachable {
            self.disk.mailbox.entry(place).and_modify(|stored| stored.may_have_arrived = true);
        }
        match outcome {
            CarryOutcome::Filed => self.end_wake(place, MessageState::Carried, false),
            CarryOutcome::Unreachable if self.flawed(Flaw::UnreachableIsNotCounted) => self.put_off(place),
            CarryOutcome::Refused | CarryOutcome::Unreachable => self.fail(place), // WAKE-1
            CarryOutcome::Offline if self.flawed(Flaw::CountsOffline) => self.fail(place),
            CarryOutcome::Offline if self.flawed(Flaw::EachMessageProbes) => self.put_off(place),
            CarryOutcome::Offline => {} // OFF-1
        }
        if outcome == CarryOutcome::Filed && self.choices.retries_on_success {
            self.end_retry_waits(&to);
        }
        let mut peer = Peer { last_ended: Some(self.now), ..self.peer(&to.machine) };
        if outcome == CarryOutcome::Offline {
            peer.paced = true;
            self.waited_through_offline(&to.machine, place, *peer.offline_since.get_or_insert(self.now));
        } else if outcome == CarryOutcome::Filed || by == Some(RefusedBy::Machine) {
            (peer.paced, peer.offline_since) = (false, None);
            self.mail_for(&to.machine).for_each(|stored| stored.offline_since = None);
        } else if self.choices.unpaces_on_other_answers {
            peer.paced = false;
        }
        if self.choices.unpaces_when_empty && self.mail_for(&to.machine).next().is_none() {
            peer.paced = false;
        }
        self.disk.peers.insert(to.machine, peer);
    }

    /// OFF-4 and OFF-5.
    fn waited_through_offline(&mut self, machine: &MachineId, probe: Place, first_answer: Timestamp) {
        let mut spent = Vec::new();
        for (&place, stored) in &mut self.disk.mailbox {
            if stored.waits() && stored.message.machine == *machine {
                let own_first = *stored.offline_since.get_or_insert(self.now);
                let since =
                    if self.choices.ceiling_per_machine { first_answer.min(own_first) } else { own_first };
                if !stored.in_attempt && self.now.since(since) >= self.params.offline_ceiling_ms {
                    spent.push(place);
                }
            }
        }
        // TTL-2: mail whose own carry outlasted its deadline goes stale, whichever answer would expire it.
        if self.disk.mailbox.get(&probe).is_some_and(|stored| self.is_overdue(stored)) {
            self.keep_overdue(probe);
        }
        for place in spent {
            if self.choices.expires_overdue_mail && self.disk.mailbox[&place].deadline != Some(AT_ONCE) {
                self.expire(place, ExpiryReason::Offline);
            } else {
                self.give_up(place, ExpiryReason::Offline);
            }
        }
    }

    /// When a message has waited out the ceiling, and so has its machine.
    pub fn ceiling_time(&self, stored: &StoredMessage) -> Option<Timestamp> {
        let since = stored.offline_since?.max(self.peer(&stored.message.machine).offline_since?);
        (!stored.in_attempt).then_some(since + self.params.offline_ceiling_ms)
    }

    pub fn put_off(&mut self, place: Place) {
        let retry_at = Some(self.now + self.params.last_retry_ms);
        self.disk.mailbox.entry(place).and_modify(|stored| stored.retry_at = retry_at);
    }

    pub fn peer(&self, machine: &MachineId) -> Peer {
        self.disk.peers.get(machine).copied().unwrap_or_default()
    }

    pub fn mail_for(&mut self, machine: &MachineId) -> impl Iterator<Item = &mut StoredMessage> {
        self.disk.waiting_mut().filter(move |stored| stored.message.machine == *machine)
    }
}
