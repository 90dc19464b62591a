//! CARRY-1: the sending half of a carry.

use inbox_protocol::{Call, CarryOutcome, Message, MessageState, RefusedBy, Rule};

use crate::{
    breach::{Check, breach},
    machine::Machine,
    state::{LaneKey, MessageRef, OpenCarry, Origin, Task},
};

impl Machine {
    pub(crate) fn carry(&mut self, call: Call, message: &Message) {
        if !self.take_call(call) {
            return;
        }
        let began = self.clock.moment();
        let known = self.recognise(message, &message.to());
        if let Some(known) = known {
            self.exercise(Rule::Carry1);
            self.judge(known, self.check_carry(known, message));
            self.place_notice(known, message);
            self.judge_order(&[known]);
        }
        self.judge_carry_time(call, &message.machine, known);
        if let Some(known) = known {
            self.attempt_began(known, began.stamp);
            if self.ledger[known].waits() {
                // OFF-4 exempts a message in an open carry.
                self.duties.clear(&Task::Expire(known));
            }
        }
        // A notice that went around the pacing has had its finding, and does not make the next probe early.
        let went_around =
            known.is_some_and(|m| !self.ledger[m].judged && self.ledger[m].origin == Origin::Notice);
        let peer = self.ledger.peer(&message.machine);
        peer.open_carries += 1;
        if !went_around {
            peer.last_began = began;
        }
        self.calls
            .carries
            .insert(call, OpenCarry { to: message.machine.clone(), message: known, began: began.stamp });
    }

    fn check_carry(&self, known: MessageRef, message: &Message) -> Check {
        if self.ledger.mailbox_of(known).local {
            let rule = if self.is_bound_by(Rule::Carry1) { Rule::Carry1 } else { Rule::Msg1 };
            return breach(rule, "only mail for another machine is carried", "a carry of local mail");
        }
        self.check_has_wake(known)?;
        if message.caller.is_none() {
            return breach(Rule::Carry1, "a carry names its `caller`", "it is missing");
        }
        self.check_carries_subscription(known, message)
    }

    /// The first carry of a notice shows its lane, and so whether later mail has overtaken it.
    fn place_notice(&mut self, notice: MessageRef, message: &Message) {
        let (LaneKey::Unplaced, Some(caller)) = (&self.ledger[notice].lane, &message.caller) else { return };
        self.ledger.place(notice, LaneKey::Remote(caller.clone()));
        if let Some(younger) = self.ledger.lane_of(notice).youngest_attempted.filter(|&other| other > notice)
            && self.is_bound_by(Rule::Queue2)
            && self.ledger[notice].judged
        {
            self.overtook(younger, notice);
        }
    }

    pub(crate) fn carry_ended(&mut self, call: Call, carry: &OpenCarry) {
        let ended = self.clock.moment();
        let peer = self.ledger.peer(&carry.to);
        peer.open_carries -= 1;
        peer.last_ended = ended;
        peer.probe.take_if(|probe| *probe == call);
        if let Some(message) = carry.message {
            self.ledger[message].open_attempts -= 1;
        }
        // Any of the peer's mailboxes brings its probe up to date.
        let mailbox = carry.message.map(|message| self.ledger[message].mailbox);
        let mailbox = mailbox.or(self.ledger.peer(&carry.to).mailboxes.first().copied());
        self.ledger.changed.extend(mailbox);
    }

    pub(crate) fn carry_answered(&mut self, call: Call, outcome: CarryOutcome, by: Option<RefusedBy>) {
        let Some(carry) = self.calls.carries.remove(&call) else { return };
        self.attempt_ended();
        self.carry_ended(call, &carry);
        self.ledger.peer(&carry.to).last_answer = Some(self.current.clone());
        match (outcome, by) {
            (CarryOutcome::Offline, _) => self.answered_offline(&carry.to),
            (CarryOutcome::Filed, _) | (CarryOutcome::Refused, Some(RefusedBy::Machine)) => {
                self.answered_itself(&carry.to);
            }
            (CarryOutcome::Refused | CarryOutcome::Unreachable, _) => self.answered_for(&carry.to),
        }
        let Some(message) = carry.message else { return };
        match outcome {
            CarryOutcome::Filed => {
                let mailbox = self.ledger[message].mailbox;
                self.ledger[mailbox].last_success = self.clock.moment().stamp;
                self.ledger.finish(message, MessageState::Carried);
                self.duties.clear(&Task::Expire(message));
                self.subscription_handed_over(message);
            }
            _ if !self.ledger[message].waits() => {}
            CarryOutcome::Refused | CarryOutcome::Unreachable => self.count_failure(message, carry.began),
            CarryOutcome::Offline => self.count_nothing(message, Rule::Off1),
        }
        self.touch(message);
    }
}
