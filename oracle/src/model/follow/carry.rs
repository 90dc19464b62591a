//! The sending half of a carry.

use inbox_protocol::open::{Call, CarryOutcome, Message, MessageState, Profile, RefusedBy};

use super::Follower;
use crate::model::{Fact, LaneKey, MessageRef, OpenCarry, Origin, Uncounted, Way};

impl Follower<'_> {
    pub(super) fn carry(&mut self, call: Call, given: &Message) {
        if !self.open_call(call, 1) {
            return;
        }
        let began = self.clock.moment();
        let known = self.handed_over(given, &given.to(), Way::Carry);
        if let Some(message) = known {
            self.tell(Fact::Attempted { message, way: Way::Carry, twice: false });
            self.tell(Fact::Carry { message, given });
            self.place_notice(message, given);
            self.compare_with_lane(known.into_iter());
        }
        self.time_carry(call, &given.machine, known);
        if let Some(message) = known {
            self.attempt_began(message, began.stamp);
            if self.ledger[message].waits() {
                // OFF-4 exempts a message in an open carry.
                self.ledger.set_expiry_due(message, None);
            }
        }
        // A notice that went around the pacing has had its finding, and does not make the next probe early.
        let went_around =
            known.is_some_and(|it| !self.ledger[it].judged && self.ledger[it].origin == Origin::Notice);
        let peer = self.ledger.peer(&given.machine);
        peer.open_carries += 1;
        if !went_around {
            peer.last_began = began;
        }
        self.calls
            .carries
            .insert(call, OpenCarry { to: given.machine.clone(), message: known, began: began.stamp });
    }

    /// The first carry of a notice shows its lane, and so whether later mail has overtaken it.
    fn place_notice(&mut self, notice: MessageRef, given: &Message) {
        let (LaneKey::Unplaced, Some(caller)) = (&self.ledger[notice].lane, &given.caller) else { return };
        self.ledger.place(notice, LaneKey::Remote(caller.clone()));
        if let Some(younger) = self.ledger.lane_of(notice).youngest_attempted.filter(|&other| other > notice)
            && self.has(Profile::Queue)
            && self.ledger[notice].judged
        {
            self.tell(Fact::Overtook { message: younger, ahead: notice });
        }
    }

    pub(super) fn carry_ended(&mut self, call: Call, carry: &OpenCarry) {
        let ended = self.clock.moment();
        let peer = self.ledger.peer(&carry.to);
        peer.open_carries -= 1;
        peer.last_ended = ended;
        peer.probe.take_if(|probe| *probe == call);
        // Any of the peer's mailboxes brings its probe up to date.
        let mut mailbox = peer.mailboxes.first().copied();
        if let Some(message) = carry.message {
            self.ledger.close_attempt(message);
            mailbox = Some(self.ledger[message].mailbox);
        }
        self.ledger.changed.extend(mailbox);
    }

    pub(super) fn carry_answered(&mut self, call: Call, outcome: CarryOutcome, by: Option<RefusedBy>) {
        let Some(carry) = self.calls.carries.remove(&call) else { return };
        if let Some(message) = carry.message {
            self.tell(Fact::HubAnswered { message, outcome });
        }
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
        self.ledger[message].may_have_crossed |= outcome == CarryOutcome::Unreachable;
        match outcome {
            CarryOutcome::Filed => {
                let mailbox = self.ledger[message].mailbox;
                self.ledger[mailbox].last_success = self.clock.moment().stamp;
                self.ledger.finish(message, MessageState::Carried);
                self.ledger.set_expiry_due(message, None);
                self.subscription_handed_over(message);
            }
            _ if !self.ledger[message].waits() => {}
            CarryOutcome::Refused | CarryOutcome::Unreachable => self.count_failure(message, carry.began),
            CarryOutcome::Offline => self.count_nothing(message, Uncounted::Offline),
        }
        self.touch(message);
    }
}
