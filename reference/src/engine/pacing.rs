//! Machines that are offline: one probe for all their mail, and its ceiling.

use std::mem;

use inbox_protocol::{ExpiryReason, MachineId, Timestamp};

use super::{
    Core,
    agenda::{AT_ONCE, Task},
};
use crate::record::{Cohort, Key, Pace, Record, Serial, Write};

impl Core {
    /// OFF-2: the earliest time of the next probe.
    pub(super) fn probe_time(&self, pace: Pace) -> Timestamp {
        pace.last_carry.map_or(AT_ONCE, |began| began + self.params.last_retry_ms)
    }

    pub(super) fn plan_probe(&mut self, machine: &MachineId) {
        let peer = self.peers.get(machine).filter(|peer| peer.open.is_empty() && !peer.waiting.is_empty());
        let due = peer.and_then(|peer| peer.pace).map(|pace| self.probe_time(pace));
        self.agenda.set(Task::Probe(machine.clone()), due);
    }

    /// The oldest message for a machine is the head of its lane.
    pub(super) fn probe(&mut self, machine: &MachineId) {
        if let Some(&oldest) = self.peer(machine).waiting.first() {
            self.carry(oldest);
            let now = self.now;
            self.update_pace(machine, |pace| pace.last_carry = Some(now));
        }
    }

    pub(super) fn update_pace(&mut self, machine: &MachineId, change: impl FnOnce(&mut Pace)) {
        if let Some(mut pace) = self.peer(machine).pace {
            change(&mut pace);
            self.writes.push(Write::Put(Record::Pace(machine.clone(), pace)));
            self.hold_pace(machine, Some(pace));
        }
    }

    /// Puts a pace in force without storing it.
    pub(super) fn hold_pace(&mut self, machine: &MachineId, pace: Option<Pace>) {
        let before = mem::replace(&mut self.peer(machine).pace, pace);
        if let Some(began) = before.and_then(|pace| pace.last_carry) {
            self.probe_waits.remove(&(began, machine.clone()));
        }
        self.probe_waits.extend(pace.and_then(|pace| pace.last_carry).map(|began| (began, machine.clone())));
        self.plan_probe(machine);
        // OFF-2 stops every lane, and OFF-3 starts them again.
        if before.is_some() != pace.is_some() {
            for lane in self.peer(machine).lanes.keys().cloned().collect::<Vec<_>>() {
                self.plan_carry(lane);
            }
        }
    }

    /// An `offline` answer, which is the only thing that expires mail as `offline` (OFF-5).
    pub(super) fn found_offline(&mut self, machine: &MachineId) {
        let now = self.now;
        let peer = self.peer(machine);
        let Some(&newest) = peer.waiting.last() else { return };
        let unpaced = Pace { last_carry: peer.last_carry.map(|began| began.min(now)), fresh_from: Serial(0) };
        let pace = peer.pace.unwrap_or(unpaced);
        if newest >= pace.fresh_from {
            let cohort = Cohort { since: now, from: pace.fresh_from, to: newest };
            peer.cohorts.insert(cohort);
            self.writes.push(Write::Put(Record::Cohort(machine.clone(), cohort)));
            self.hold_pace(machine, Some(pace));
            self.update_pace(machine, |pace| pace.fresh_from = Serial(newest.0 + 1));
        }
        self.expire_cohorts(machine);
    }

    /// OFF-4, with a full ceiling for each message.
    fn expire_cohorts(&mut self, machine: &MachineId) {
        let (now, ceiling) = (self.now, self.params.offline_ceiling_ms);
        let cohorts = self.peer(machine).cohorts.iter().copied();
        for cohort in cohorts.take_while(|cohort| now.since(cohort.since) >= ceiling).collect::<Vec<_>>() {
            let peer = self.peer(machine);
            let (open, spent): (Vec<_>, Vec<_>) =
                peer.waiting.range(cohort.from..=cohort.to).partition(|serial| peer.open.contains(serial));
            if open.is_empty() {
                peer.cohorts.remove(&cohort);
                self.writes.push(Write::Delete(Key::Cohort(machine.clone(), cohort.from)));
            }
            for serial in spent {
                self.expire(serial, ExpiryReason::Offline);
            }
        }
    }

    pub(super) fn end_pacing(&mut self, machine: &MachineId) {
        let peer = self.peer(machine);
        if peer.pace.is_some() {
            let cohorts = mem::take(&mut peer.cohorts).into_iter();
            self.writes
                .extend(cohorts.map(|cohort| Write::Delete(Key::Cohort(machine.clone(), cohort.from))));
            self.writes.push(Write::Delete(Key::Pace(machine.clone())));
            self.hold_pace(machine, None);
        }
    }
}
