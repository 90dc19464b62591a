//! Mail between machines: carrying it out, and filing what is carried in.

use std::collections::{BTreeMap, BTreeSet};

use inbox_protocol::open::{
    Address, Call, Caller, CarryOutcome, FileOutcome, Kind, MAX_EXPIRES_IN_MS, MachineId, Message, Output,
    RefusedBy, SessionId, Timestamp,
};

use super::{Core, agenda::Task, mailbox::may_send};
use crate::record::{Cohort, Pace, Phase, Seen, Serial};

/// One caller's mail for a session elsewhere. Callers have a lane each, so that one who is refused
/// holds up nobody else (CARRY-1).
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RemoteLane {
    to: Address,
    caller: Option<Caller>,
}

impl RemoteLane {
    pub fn of(message: &Message) -> Self {
        Self { to: message.to(), caller: message.caller.clone() }
    }
}

pub(super) struct OpenCarry {
    serial: Serial,
    /// The message's `never_left` before this carry, which an answer that turns it away restores.
    never_left: bool,
}

/// Another machine, for as long as mail waits for it. That mail's places are its serials.
#[derive(Default)]
pub(super) struct Peer {
    pub waiting: BTreeSet<Serial>,
    pub lanes: BTreeMap<RemoteLane, BTreeSet<Serial>>,
    counts: BTreeMap<SessionId, usize>,
    /// The messages in open carries.
    pub open: BTreeSet<Serial>,
    /// When the last carry of this process began.
    pub last_carry: Option<Timestamp>,
    pub pace: Option<Pace>,
    pub cohorts: BTreeSet<Cohort>,
}

impl Peer {
    pub fn waiting_for(&self, session_id: &SessionId) -> usize {
        self.counts.get(session_id).copied().unwrap_or(0)
    }

    pub fn head(&self, lane: &RemoteLane) -> Option<Serial> {
        self.lanes.get(lane)?.first().copied()
    }

    pub fn join(&mut self, lane: &RemoteLane, serial: Serial) {
        self.waiting.insert(serial);
        self.lanes.entry(lane.clone()).or_default().insert(serial);
        *self.counts.entry(lane.to.session_id.clone()).or_default() += 1;
    }

    pub fn leave(&mut self, lane: &RemoteLane, serial: Serial) {
        self.waiting.remove(&serial);
        if self.lanes.get_mut(lane).is_some_and(|serials| serials.remove(&serial) && serials.is_empty()) {
            self.lanes.remove(lane);
        }
        match self.counts.get_mut(&lane.to.session_id) {
            Some(count) if *count > 1 => *count -= 1,
            _ => _ = self.counts.remove(&lane.to.session_id),
        }
    }
}

impl Core {
    pub(super) fn peer(&mut self, machine: &MachineId) -> &mut Peer {
        self.peers.entry(machine.clone()).or_default()
    }

    /// CARRY-1, QUEUE-2, WAKE-2. While the machine is paced, OFF-2 replaces all of them.
    pub(super) fn plan_carry(&mut self, lane: RemoteLane) {
        let Some(peer) = self.peers.get(&lane.to.machine) else { return };
        let head = peer.head(&lane).filter(|head| peer.pace.is_none() && !peer.open.contains(head));
        let due = head.map(|head| self.held(head).entry.due());
        if peer.pace.is_some() {
            self.plan_probe(&lane.to.machine);
        }
        self.agenda.set(Task::Carry(lane), due);
    }

    pub(super) fn carry_head(&mut self, lane: &RemoteLane) {
        if let Some(head) = self.peers.get(&lane.to.machine).and_then(|peer| peer.head(lane)) {
            self.carry(head);
        }
    }

    pub(super) fn carry(&mut self, serial: Serial) {
        let (call, now) = (self.next_call(), self.now);
        let held = self.held(serial);
        let (mut message, deadline, never_left) =
            (Message::clone(&held.message), held.entry.deadline, held.entry.never_left);
        if let Some(deadline) = deadline {
            message.set_expires_in_ms(Some(deadline.since(now).min(MAX_EXPIRES_IN_MS)));
            self.deadlines.remove(&(deadline, serial));
        }
        let peer = self.peer(&message.machine);
        peer.open.insert(serial);
        peer.last_carry = Some(now);
        self.update(serial, |entry| {
            entry.backoff = None;
            entry.never_left = false;
        });
        self.carries.insert(call, OpenCarry { serial, never_left });
        self.outputs.push(Output::Carry { call, message });
    }

    pub(super) fn carry_answered(&mut self, call: Call, outcome: CarryOutcome, by: Option<RefusedBy>) {
        let Some(OpenCarry { serial, never_left }) = self.carries.remove(&call) else { return };
        let lane = RemoteLane::of(&self.held(serial).message);
        let machine = lane.to.machine.clone();
        self.peer(&machine).open.remove(&serial);
        self.deadlines.extend(self.held(serial).entry.deadline.map(|deadline| (deadline, serial)));
        if never_left && matches!(outcome, CarryOutcome::Refused | CarryOutcome::Offline) {
            self.update(serial, |entry| entry.never_left = true);
        }
        match outcome {
            CarryOutcome::Filed => {
                let phase = Phase::Carried(self.now);
                self.update(serial, |entry| {
                    entry.enter(phase);
                    entry.subscription = None;
                });
            }
            CarryOutcome::Refused | CarryOutcome::Unreachable => self.count_failure(serial),
            // OFF-1: no counted failure.
            CarryOutcome::Offline => self.found_offline(&machine),
        }
        let answered_itself = matches!(
            (outcome, by),
            (CarryOutcome::Filed, _) | (CarryOutcome::Refused, Some(RefusedBy::Machine))
        );
        if answered_itself {
            self.end_pacing(&machine);
        }
        self.plan_carry(lane);
        self.forget_peer_if_drained(&machine);
    }

    /// OFF-2 lets pacing end when no mail waits.
    pub(super) fn forget_peer_if_drained(&mut self, machine: &MachineId) {
        if self.peers.get(machine).is_some_and(|peer| peer.waiting.is_empty()) {
            self.end_pacing(machine);
            self.peers.remove(machine);
        }
    }

    /// CARRY-2, IDLE-4.
    pub(super) fn file(&mut self, call: Call, message: &Message) {
        let id = Seen::Message(message.message_id.clone());
        let notice = self.notice_mark(message);
        let known = self.seen.contains(&id)
            || self.by_id.contains_key(&message.message_id)
            || notice.as_ref().is_some_and(|notice| self.seen.contains(notice));
        let refusal = if known { None } else { self.check_carried(message).err() };
        let outcome = if refusal.is_some() { FileOutcome::Refused } else { FileOutcome::Filed };
        self.outputs.push(Output::FileResult { call, outcome, detail: refusal });
        if outcome == FileOutcome::Filed {
            self.remember(id);
            if !known {
                let serial = self.next_serial();
                self.insert(serial, message.clone(), self.entry_for(serial, message));
                if let Some(notice) = notice {
                    self.notice_arrived(notice);
                }
                self.settle_if_ended(serial);
            }
        }
    }

    fn check_carried(&self, message: &Message) -> Result<(), String> {
        let session = self.session(&message.session_id).filter(|_| message.machine == self.machine);
        let session = session.ok_or("there is no such session")?;
        if message.kind == Kind::Notice {
            return Ok(());
        }
        if !message.caller.as_ref().is_some_and(|caller| may_send(session, caller, message.kind)) {
            return Err("the caller may not send that to this session".into());
        }
        self.check_size(&message.text)?;
        if self.is_full(&message.to()) { Err("the session's queue is full".into()) } else { Ok(()) }
    }
}
