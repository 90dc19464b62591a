//! Works out which attempts are due, and reports the duties whose deadlines have passed.

use inbox_protocol::{Level, MachineId, Millis, Profile, Rule};

use crate::{
    breach::Breach,
    machine::Machine,
    state::{Duty, Lane, LaneKey, Mailbox, MailboxRef, MessageRef, Origin, Pacing, Presence, Stamp, Task},
};

impl Machine {
    /// Brings the duties of every changed mailbox up to date.
    pub(crate) fn reschedule(&mut self) {
        let mut peers: Vec<MachineId> = Vec::new();
        while let Some(mailbox) = self.ledger.changed.pop_first() {
            self.reschedule_lanes(mailbox);
            let Mailbox { address, local, .. } = &self.ledger[mailbox];
            if !local && !peers.contains(&address.machine) {
                peers.push(address.machine.clone());
            }
        }
        for machine in peers {
            let due = self.probe_due(&machine);
            let should = due.and_then(|duty| self.probe_after_step_back(&machine, duty));
            let now = self.now();
            self.duties.set(Task::Probe(machine.clone(), Level::Must), due, now);
            self.duties.set(Task::Probe(machine, Level::Should), should, now);
        }
    }

    fn reschedule_lanes(&mut self, mailbox_ref: MailboxRef) {
        let mailbox = &self.ledger[mailbox_ref];
        let shut = if mailbox.local {
            mailbox.session.is_none() || mailbox.is_occupied()
        } else {
            self.ledger.peers.get(&mailbox.address.machine).is_some_and(|peer| peer.pacing != Pacing::Off)
        };
        let now = self.now();
        for (key, lane) in &mailbox.lanes {
            let shut = shut || (*key == LaneKey::UserTurns && mailbox.has_draft());
            let duty = if shut { None } else { self.lane_due(mailbox, key, lane) };
            let (must, should) = match duty {
                Some(duty) if lane.may_be_held => (None, Some(duty)),
                Some(duty) => {
                    let retry = self.ledger[duty.message].retry;
                    (
                        Some(duty),
                        retry.and_then(|retry| self.sooner_after_step_back(duty, retry.failed.stamp)),
                    )
                }
                None => (None, None),
            };
            self.duties.set(Task::Attempt(mailbox_ref, key.clone(), Level::Must), must, now);
            self.duties.set(Task::Attempt(mailbox_ref, key.clone(), Level::Should), should, now);
        }
        self.count_restraint(mailbox_ref);
    }

    /// When the lane's next attempt is due, if nothing but order and retry waits stands in its way.
    pub(crate) fn lane_due(&self, mailbox: &Mailbox, key: &LaneKey, lane: &Lane) -> Option<Duty> {
        let head = lane.waiting.iter().copied().find(|&m| self.ledger[m].presence == Presence::Certain)?;
        if !self.ledger[head].judged || self.ledger[head].open_attempts > 0 {
            return None;
        }
        let unplaced = *key == LaneKey::Unplaced;
        if self.has(Profile::Queue) {
            // An unplaced notice may be ahead of, or behind, the head of any lane.
            let is_older = |other: &LaneKey| mailbox.head(other).is_some_and(|other| other < head);
            let blocked =
                if unplaced { mailbox.lanes.keys().any(is_older) } else { is_older(&LaneKey::Unplaced) };
            return (!blocked)
                .then(|| Duty { message: head, at: self.ledger[head].retry.map(|retry| retry.due) });
        }
        // Any order is lawful, so any message of the lane may be the one that the rest wait behind.
        if mailbox.doubtful {
            return None;
        }
        let last_wait = if unplaced {
            mailbox.lanes.values().filter_map(|lane| lane.retries.last()).max()
        } else {
            lane.retries.last()
        };
        Some(
            last_wait
                .map_or(Duty { message: head, at: None }, |&(at, message)| Duty { message, at: Some(at) }),
        )
    }

    /// CLOCK-1: the earlier deadline for a wait that began at `since`, if the clock has stepped back.
    pub(crate) fn sooner_after_step_back(&self, duty: Duty, since: Stamp) -> Option<Duty> {
        let limit = self.clock.stepped_back_since(since)? + self.params.last_retry_ms;
        (Some(limit) < duty.at).then_some(Duty { at: Some(limit), ..duty })
    }

    /// Without `queue`, nothing is due while an attempt is open.
    pub(crate) fn deadlines_suspended(&self) -> bool {
        !self.has(Profile::Queue) && self.calls.any_attempt_open()
    }

    pub(crate) fn report_overdue(&mut self) {
        if self.deadlines_suspended() {
            return;
        }
        let limit = self.now() - self.params.slack_ms;
        while let Some((task, duty, deadline)) =
            (self.floor < limit).then(|| self.duties.pop_before(limit)).flatten()
        {
            let by = self.now().since(deadline.max(self.floor));
            let late = Late { by, slack: self.params.slack_ms, noticed: self.current.event.at_ms };
            match task {
                Task::Attempt(_, _, level) => self.attempt_overdue(duty.message, level, &late),
                Task::Probe(machine, level) => self.probe_overdue(&machine, duty.message, level, &late),
                Task::Expire(message) => self.expiry_overdue(message, &late),
                Task::Notice(message) => self.notice_overdue(message, &late),
            }
        }
    }

    fn attempt_overdue(&mut self, message: MessageRef, level: Level, late: &Late) {
        let tracked = &self.ledger[message];
        let mailbox = self.ledger.mailbox_of(message);
        let held = mailbox.lanes.get(&tracked.lane).is_some_and(|lane| lane.may_be_held);
        let (rule, why) = match level {
            Level::Should if held => {
                (Rule::Queue3, "a turn that is aborted or fails releases mail".to_owned())
            }
            Level::Should => (Rule::Clock1, "`last_retry_ms` after the clock stepped back".to_owned()),
            Level::Must => self.why_due(message),
        };
        let attempt = if mailbox.local { "an offer" } else { "a carry" };
        let breach = late.of(rule, &format!("{attempt} to {}", mailbox.address), &why);
        self.judge(message, Err(breach));
    }

    /// The most specific rule that asks for the attempt, and its reason.
    fn why_due(&self, message: MessageRef) -> (Rule, String) {
        let tracked = &self.ledger[message];
        let mailbox = self.ledger.mailbox_of(message);
        if let Some(retry) = tracked.running_wait() {
            let wait = retry.due.since(retry.failed.time);
            return (Rule::Wake2, format!("{wait} after counted failure {}", tracked.failures));
        }
        let last_moved = tracked.last_attempt.unwrap_or(tracked.filed.stamp);
        let flushed = self.ledger.peer_of(message).is_some_and(|peer| peer.pacing_ended > last_moved);
        let backing_off = tracked.uncounted.filter(|(_, answered)| {
            answered.stamp > last_moved
                && self.timer.is_some_and(|timer| timer <= answered.time + self.params.last_retry_ms)
        });
        let (rule, why) = if flushed {
            (Rule::Off3, "its machine is no longer paced")
        } else if self.lost_in_restart(message) {
            (Rule::Dur1, "it was waiting when the node was killed")
        } else if let Some((rule, _)) = backing_off {
            (rule, "the answer to its last attempt was no counted failure, and starts no wait")
        } else if tracked.origin == Origin::Notice {
            (Rule::Idle4, "a notice is ordinary mail")
        } else if !mailbox.local {
            (Rule::Carry1, "nothing is ahead of it in its lane")
        } else if tracked.is_user_turn() && self.has(Profile::UserTurn) {
            (Rule::Turn2, "the session is not busy and its composer is empty")
        } else if mailbox.has_draft() && mailbox.head(&LaneKey::UserTurns).is_some() {
            (Rule::Turn1, "a user turn that waits for the composer holds up no other mail")
        } else if tracked.origin == Origin::CarriedIn && tracked.last_attempt.is_none() {
            (Rule::Carry2, "it was answered `filed`, and the session is not busy")
        } else if mailbox.has_ended() {
            (Rule::Wake1, "mail for an ended session is offered as for an idle one")
        } else {
            (Rule::Msg4, "mail waits and the session is not busy")
        };
        (if self.is_bound_by(rule) { rule } else { Rule::Msg4 }, why.to_owned())
    }
}

/// A deadline that has passed.
pub(crate) struct Late {
    by: Millis,
    slack: Millis,
    /// On the trace's clock, like the events that a finding quotes.
    noticed: Millis,
}

impl Late {
    pub fn of(&self, rule: Rule, action: &str, why: &str) -> Breach {
        let slack =
            if self.slack == Millis::ZERO { String::new() } else { format!(" plus {} of slack", self.slack) };
        let deadline = self.noticed - self.by;
        Breach::new(
            rule,
            format!("{action} by {deadline}{slack}: {why}"),
            format!("none by {}, which is {} later", self.noticed, self.by),
        )
    }
}
