//! What offers and carries have in common.

use inbox_protocol::open::{Address, Call, Message, Profile};

use super::Follower;
use crate::model::{Fact, Life, MessageRef, Presence, Stamp, Subject, Way};

impl Follower<'_> {
    /// False if the node is broken by this call.
    pub(super) fn open_call(&mut self, call: Call, len: usize) -> bool {
        self.tell(Fact::Call { call, len });
        self.life != Life::Broken
    }

    /// Looks up a message in an offer, a carry or mail.
    pub(super) fn handed_over(&mut self, given: &Message, to: &Address, way: Way) -> Option<MessageRef> {
        let Some(message) = self.ledger.find(&given.message_id) else {
            if self.ledger.strays.insert(given.message_id.clone()) {
                self.tell(Fact::StrayHandedOver { id: &given.message_id, text: &given.text });
            }
            return None;
        };
        self.tell(Fact::Shown { message, way });
        self.tell(Fact::Handover { subject: Subject::Message(message), given, to });
        if self.ledger[message].presence == Presence::Possible {
            self.ledger.set_presence(message, Presence::Certain);
        }
        Some(message)
    }

    /// Lays the messages of an attempt beside the start of the first one's lane. A copy that the node only
    /// may have held, and that the attempt passes over, is not there.
    pub(super) fn compare_with_lane(&mut self, attempt: impl Iterator<Item = MessageRef>) {
        let ledger = &self.ledger;
        let mut attempt = attempt.filter(|&message| ledger[message].judged).peekable();
        let Some(&first) = attempt.peek().filter(|_| self.has(Profile::Queue)) else { return };
        let Some(lane) = ledger.mailbox_of(first).lanes.get(&ledger[first].lane) else { return };
        let contested = lane.waiting.len() > 1;
        let mut rest = lane.waiting.iter().copied().filter(|&message| ledger[message].judged);
        let mut passed_over = Vec::new();
        let out_of_place = attempt.find_map(|message| {
            let next = rest.find(|&next| {
                let skippable = next != message && ledger[next].presence == Presence::Possible;
                passed_over.extend(skippable.then_some(next));
                !skippable
            });
            (next != Some(message) || ledger[message].open_attempts > 0).then_some((message, next))
        });
        drop(attempt);
        for copy in passed_over {
            self.ledger.set_presence(copy, Presence::Absent);
        }
        self.tell(match out_of_place {
            Some((message, Some(ahead))) if ahead != message => Fact::Overtook { message, ahead },
            Some((message, _)) => Fact::HeldTwice(message),
            None if contested => Fact::InOrder(first),
            None => return,
        });
    }

    pub(super) fn attempt_began(&mut self, message: MessageRef, began: Stamp) {
        self.shown(message);
        let tracked = &mut self.ledger[message];
        tracked.attempts += 1;
        tracked.open_attempts += 1;
        tracked.last_attempt = Some(began);
        let mailbox = tracked.mailbox;
        self.ledger[mailbox].last_attempt = began;
        let lane = self.ledger.lane_of(message);
        lane.youngest_attempted = lane.youngest_attempted.max(Some(message));
        lane.may_be_held &= Some(message) < lane.first_held;
    }

    /// Without `queue`, nothing was due while the attempt was open.
    pub(super) fn attempt_ended(&mut self) {
        if !self.has(Profile::Queue) {
            self.floor = self.now();
        }
    }
}
