//! What is due when, and when the node gets round to it.

use std::collections::BTreeSet;

use inbox_protocol::open::{
    Caller, ExpiryReason, Importance, Kind, MAX_EXPIRES_IN_MS, MachineId, Millis, Profile, SessionId,
    Timestamp,
};

use super::{
    Engine,
    disk::{Place, StoredMessage},
};
use crate::{
    choices::{First, Timing},
    flaw::Flaw,
};

/// The time of work that waits for nothing.
pub(super) const AT_ONCE: Timestamp = Timestamp(i64::MIN);

pub(super) struct Timer {
    started: Timestamp,
    /// When the earliest work that is not yet done became due, or will.
    due: Option<Timestamp>,
    /// The tick that the last reply asked for.
    pub asked: Option<Timestamp>,
}

impl Timer {
    pub fn new(started: Timestamp) -> Self {
        Self { started, due: None, asked: None }
    }
}

#[derive(Clone, Copy)]
enum Work {
    Settle,
    Bounce,
    SayStale(Place),
    Offer(Place),
    Carry(Place),
    GiveUp(Place),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lane<'a> {
    Local { session: &'a SessionId, user_turns: bool, steer: bool },
    Remote { machine: &'a MachineId, session: &'a SessionId, caller: Option<&'a Caller> },
}

impl Engine {
    /// Does the work that is due, if its choices let it now, and sets the timer.
    pub(super) fn work(&mut self, ticked: bool) {
        self.note_due();
        let willing = ticked || self.choices.timing == Timing::Prompt;
        if willing && self.timer.due.is_some_and(|due| self.gets_round_to(due) <= self.now) {
            while let Some(work) = self.next_work() {
                match work {
                    Work::Settle => self.settle(),
                    Work::Bounce => self.make_bounces(),
                    Work::SayStale(place) => self.say_stale(place),
                    Work::Offer(head) => self.offer_waiting(head),
                    Work::Carry(head) => self.carry(head),
                    Work::GiveUp(place) => self.expire(place, ExpiryReason::Offline),
                }
            }
            self.timer.due = None;
            self.note_due();
        }
        let needed = self.timer.due.map(|due| self.gets_round_to(due));
        self.timer.asked =
            if self.choices.spurious_timers { Some(self.spurious_tick(needed)) } else { needed };
        if self.choices.caps_times {
            self.timer.asked = self.timer.asked.min(Some(Timestamp(0) + MAX_EXPIRES_IN_MS));
        }
    }

    fn note_due(&mut self) {
        let earliest = self.agenda().into_iter().map(|(at, _)| at).min();
        let overdue_since = self.timer.due.map_or(self.now, |due| due.min(self.now));
        self.timer.due = earliest.map(|at| if at > self.now { at } else { overdue_since });
    }

    fn gets_round_to(&self, due: Timestamp) -> Timestamp {
        let slack = self.params.slack_ms;
        match self.choices.timing {
            Timing::Prompt | Timing::OnTicks => due,
            Timing::Polling => due + Millis(due.0.wrapping_neg().rem_euclid(slack.0.max(1) as i64) as u64),
            Timing::LastMoment => due + slack,
        }
    }

    fn spurious_tick(&self, needed: Option<Timestamp>) -> Timestamp {
        match needed {
            None => self.now + Millis(777) + self.now.since(self.timer.started),
            Some(at) if at <= self.now => at - Millis(60_000),
            Some(at) => (at - Millis(1)).max(self.now + Millis(1)),
        }
    }

    fn next_work(&self) -> Option<Work> {
        let due = self.agenda().into_iter().filter(|&(at, _)| at <= self.now).map(|(_, work)| work);
        due.min_by_key(|work| match *work {
            Work::Settle | Work::Bounce | Work::SayStale(_) | Work::GiveUp(_) => None,
            Work::Offer(place) | Work::Carry(place) => {
                let yields = self.choices.steers_first && !self.disk.mailbox[&place].steers;
                Some((yields, self.rank(place)))
            }
        })
    }

    fn rank(&self, place: Place) -> (bool, u64) {
        let user_turn = self.disk.mailbox.get(&place).is_some_and(|it| it.message.kind == Kind::UserTurn);
        match self.choices.first {
            First::Oldest => (false, place.0),
            First::Newest => (false, u64::MAX - place.0),
            First::UserTurns => (!user_turn, place.0),
            First::OtherMail => (user_turn, place.0),
        }
    }

    /// All work that waits for nothing but its time.
    fn agenda(&self) -> Vec<(Timestamp, Work)> {
        let mut agenda: Vec<_> =
            self.disk.subscriptions.iter().map(|held| (self.notice_time(held), Work::Settle)).collect();
        agenda.extend(self.disk.owed_bounces.first().map(|_| (AT_ONCE, Work::Bounce)));
        agenda.extend(self.stale_times().map(|(at, place)| (at, Work::SayStale(place))));
        if self.choices.says_stale_first || self.choices.bounces_as_stale {
            agenda.reverse();
        }
        let serial = self.choices.one_attempt_at_a_time && !self.choices.has(Profile::Queue);
        let may_attempt = !serial || self.disk.open.is_empty();
        let mut lanes = BTreeSet::new();
        for (place, stored) in self.disk.waiting() {
            if self.flawed(Flaw::ExpiresOfflineMailByTimer) {
                agenda.extend(self.ceiling_time(stored).map(|at| (at, Work::GiveUp(place))));
            }
            let is_head =
                !self.keeps_lanes() || self.is_passed_over(stored) || lanes.insert(self.lane(stored));
            let shunned = || self.hooks.never_attempts.is_some_and(|hook| hook(self, stored));
            if !is_head || stored.in_attempt || !may_attempt || self.is_overdue(stored) || shunned() {
                continue;
            }
            if stored.message.machine != self.machine {
                agenda.extend(self.carry_time(stored).map(|at| (at, Work::Carry(place))));
            } else if self.can_offer(stored) {
                agenda.push((stored.retry_at.unwrap_or(AT_ONCE), Work::Offer(place)));
            }
        }
        agenda
    }

    /// The flaws by which a message stands outside its lane.
    fn is_passed_over(&self, stored: &StoredMessage) -> bool {
        self.flawed(Flaw::OvertakesFailedHead) && stored.retry_at.is_some_and(|at| at > self.now)
            || self.flawed(Flaw::PipelinesCarries)
                && stored.in_attempt
                && stored.message.machine != self.machine
            || self.flawed(Flaw::NoticesJumpQueue) && stored.message.kind == Kind::Notice
            || self.flawed(Flaw::ImportantMailJumpsQueue)
                && stored.message.importance == Some(Importance::High)
    }

    pub(super) fn keeps_lanes(&self) -> bool {
        self.choices.has(Profile::Queue) || !self.choices.ignores_order
    }

    pub(super) fn lane<'a>(&self, stored: &'a StoredMessage) -> Lane<'a> {
        let message = &stored.message;
        if message.machine == self.machine {
            let user_turns = message.kind == Kind::UserTurn && !self.flawed(Flaw::UserTurnsShareTheLane);
            Lane::Local { session: &message.session_id, user_turns, steer: stored.steers }
        } else {
            let caller = message.caller.as_ref().filter(|_| !self.flawed(Flaw::CallersShareTheLane));
            Lane::Remote { machine: &message.machine, session: &message.session_id, caller }
        }
    }
}
