//! OFF-1 to OFF-5: pacing, the flush, and the offline ceiling.

use std::ops::Bound;

use inbox_protocol::{Call, Level, MachineId, Rule, Timestamp};

use crate::{
    breach::{Breach, Check, breach},
    machine::Machine,
    schedule::Late,
    state::{Duty, Lapse, MessageRef, Outage, Pacing, Peer, Task},
};

impl Machine {
    /// Judges the time of a carry by OFF-2 if its machine is paced, and else by WAKE-2.
    pub(crate) fn judge_carry_time(&mut self, call: Call, to: &MachineId, message: Option<MessageRef>) {
        let pacing = self.ledger.peer(to).pacing;
        let as_probe = self.ledger.peers.get(to).map_or(Ok(()), |peer| self.check_probe(to, peer, pacing));
        match (pacing, as_probe) {
            (Pacing::Off, _) => self.judge_not_sooner(message.as_slice()),
            (Pacing::Either, Err(_)) => {
                // Only a node that has ended the pacing can do this.
                self.end_pacing(to);
                self.judge_not_sooner(message.as_slice());
            }
            (_, check) => {
                self.ledger.peer(to).probe = Some(call);
                if let Err(breach) = check {
                    self.report_pacing(to, message, breach);
                }
            }
        }
    }

    fn check_probe(&self, to: &MachineId, peer: &Peer, pacing: Pacing) -> Check {
        let gap = self.now().since(peer.last_began.time);
        if pacing == Pacing::Off {
            Ok(())
        } else if peer.probe.is_some() {
            breach(
                Rule::Off2,
                format!("one carry at a time while {to} is paced"),
                "a second while one is open",
            )
        } else if gap < self.params.last_retry_ms
            && self.clock.stepped_back_since(peer.last_began.stamp).is_none()
        {
            let expected =
                format!("{} between the starts of carries while {to} is paced", self.params.last_retry_ms);
            breach(Rule::Off2, expected, format!("a carry after {gap}"))
        } else {
            Ok(())
        }
    }

    /// Pacing is about a machine, so its mail is still judged by the other rules.
    fn report_pacing(&mut self, to: &MachineId, message: Option<MessageRef>, breach: Breach) {
        if let Some(notice) =
            message.filter(|&message| self.rule_for_its_kind(message, breach.rule).is_some())
        {
            self.judge(notice, Err(breach));
        } else if !std::mem::replace(&mut self.ledger.peer(to).pacing_reported, true) {
            let id = message.map(|message| self.ledger[message].message.message_id.clone());
            let history = message.map(|message| self.history_of(message)).unwrap_or_default();
            self.report(breach, id, history);
        }
    }

    /// When the next probe is due.
    pub(crate) fn probe_due(&self, to: &MachineId) -> Option<Duty> {
        let peer =
            self.ledger.peers.get(to).filter(|peer| peer.pacing != Pacing::Off && peer.open_carries == 0)?;
        let message = peer.waiting.first().copied().filter(|&oldest| self.ledger[oldest].is_binding())?;
        // A carry ends before it began only over a step back, and keeping the old time then breaks CLOCK-1 alone.
        let mut at = Some(peer.last_ended.time.max(peer.last_began.time) + self.params.last_retry_ms);
        if peer.pacing == Pacing::Either {
            // If the pacing has ended, retry waits are back in force.
            let mailboxes = peer.mailboxes.iter().map(|&mailbox| &self.ledger[mailbox]);
            let lanes =
                mailboxes.flat_map(|m| m.lanes.iter().filter_map(|(key, lane)| self.lane_due(m, key, lane)));
            at = at.max(lanes.map(|duty| duty.at).min()?);
        }
        Some(Duty { message, at })
    }

    /// CLOCK-1: the earlier deadline for a probe, from a step back or the end of the carry that spanned it.
    pub(crate) fn probe_after_step_back(&self, to: &MachineId, duty: Duty) -> Option<Duty> {
        let Peer { last_began, last_ended, .. } = self.ledger.peers.get(to)?;
        let sooner = self.sooner_after_step_back(duty, last_began.stamp)?;
        let spanned = self.clock.stepped_back_since(last_ended.stamp).is_none();
        let at = sooner.at.max(spanned.then(|| last_ended.time + self.params.last_retry_ms));
        (at < duty.at).then_some(Duty { at, ..duty })
    }

    pub(crate) fn probe_overdue(&mut self, to: &MachineId, message: MessageRef, level: Level, late: &Late) {
        let action = format!("a probe of {to}");
        match level {
            Level::Should => {
                self.judge(
                    message,
                    Err(late.of(Rule::Clock1, &action, "`last_retry_ms` after the clock stepped back")),
                );
            }
            Level::Must => {
                let why = format!("{} after the last carry to it ended", self.params.last_retry_ms);
                self.report_pacing(to, Some(message), late.of(Rule::Off2, &action, &why));
            }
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

    pub(crate) fn answered_itself(&mut self, to: &MachineId) {
        let peer = self.ledger.peer(to);
        let flushes = peer.pacing != Pacing::Off && peer.waiting.len() > 1;
        if let Some(outage) = peer.outage.take() {
            let mut past_ceiling = outage.last.since(outage.first) >= self.params.offline_ceiling_ms;
            for message in self.ledger.peer(to).waiting.clone() {
                self.duties.clear(&Task::Expire(message));
                if let Lapse::PastCeiling(_) = self.ledger[message].lapse {
                    self.ledger.set_lapse(message, Lapse::Alive);
                    past_ceiling = true;
                }
            }
            self.ledger.peer(to).ended_past_ceiling = past_ceiling.then_some(outage.last);
        }
        if flushes {
            self.exercise(Rule::Off3);
        }
        self.end_pacing(to);
    }

    /// The hub answered for the machine, which may or may not be there.
    pub(crate) fn answered_for(&mut self, to: &MachineId) {
        if self.ledger.peer(to).pacing == Pacing::On {
            self.ledger.set_pacing(to, Pacing::Either);
        }
    }

    pub(crate) fn answered_offline(&mut self, to: &MachineId) {
        for rule in [Rule::Off2, Rule::Off4, Rule::Off5] {
            self.exercise(rule);
        }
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
            if let Lapse::Alive = self.ledger[message].lapse {
                self.ledger.set_lapse(message, Lapse::PastCeiling(now));
            }
            if past_floor && self.ledger[message].open_attempts == 0 {
                self.duties.set(Task::Expire(message), Some(Duty { message, at: None }), now);
            }
        }
    }

    pub(super) fn outage_of(&self, message: MessageRef) -> Option<&Outage> {
        self.ledger.peer_of(message)?.outage.as_ref()
    }

    fn is_within_slack_of(&self, cause: Timestamp) -> bool {
        self.now() <= cause.max(self.floor) + self.params.slack_ms || self.deadlines_suspended()
    }

    /// The `offline` answer whose expiries the node may still report, although that outage is over.
    pub(crate) fn lingering_ceiling(&self, message: MessageRef) -> Option<Timestamp> {
        self.ledger.peer_of(message)?.ended_past_ceiling.filter(|&answered| self.is_within_slack_of(answered))
    }

    /// OFF-4's floor.
    pub(crate) fn check_past_ceiling(&self, message: MessageRef) -> Check {
        let ceiling = self.params.offline_ceiling_ms;
        let age = self.outage_of(message).map(|outage| self.now().max(outage.last).since(outage.first));
        let is_ripe = matches!(self.ledger[message].lapse, Lapse::PastCeiling(_));
        if age >= Some(ceiling) || is_ripe || self.lingering_ceiling(message).is_some() {
            return Ok(());
        }
        breach(
            if self.ledger.mailbox_of(message).local { Rule::Wake3 } else { Rule::Off4 },
            format!("no expiry as `offline` until {ceiling} after the first `offline` answer"),
            age.map_or("it expired with no such answer since its machine last answered".to_owned(), |age| {
                format!("it expired after {age}")
            }),
        )
    }

    /// OFF-5: the expiry follows an `offline` answer that was itself past the ceiling.
    pub(crate) fn judge_asked_once_more(&mut self, message: MessageRef) {
        let Some(outage) = self.outage_of(message) else { return };
        let past_ceiling = matches!(self.ledger[message].lapse, Lapse::PastCeiling(_))
            || outage.last.since(outage.first) >= self.params.offline_ceiling_ms;
        let follows_an_answer = past_ceiling && self.is_within_slack_of(outage.last);
        if !follows_an_answer && self.lingering_ceiling(message).is_none() {
            let seen = format!("it expired {} after the last one", self.now().since(outage.last));
            self.judge(message, breach(Rule::Off5, "expiry as `offline` only on an `offline` answer", seen));
        }
    }
}
