//! The receiving half of a carry.

use inbox_protocol::open::{Feature, FileOutcome, Kind, Message, Profile};

use super::Follower;
use crate::model::{Deadline, Fact, Fullness, Ground, Memory, MessageRef, Moment, Origin, Presence};

impl Follower<'_> {
    pub(super) fn carried_in(&mut self, given: &Message, outcome: FileOutcome) {
        let earlier = self.ledger.find(&given.message_id);
        let made_here = earlier.filter(|&earlier| self.ledger[earlier].origin != Origin::CarriedIn);
        if let Some(own) = made_here.filter(|_| given.machine == self.id) {
            self.touch(own);
            self.tell(Fact::IdClash(own));
            return;
        }
        let by_id =
            earlier.map_or(Memory::New, |it| self.memory(it, self.ledger[it].presence == Presence::Certain));
        if let Some(earlier) = earlier {
            if by_id == Memory::MustRemember {
                self.tell(Fact::CarriedInAgain {
                    message: earlier,
                    refused: outcome == FileOutcome::Refused,
                });
            }
            self.touch(earlier);
            if made_here.is_some() || (by_id != Memory::MustRemember && self.ledger.is_unread(earlier)) {
                // Nothing on the wire would tell the two apart.
                return self.stop_judging(earlier);
            }
            if by_id == Memory::MustRemember {
                return;
            }
        }
        let (memory, ground) = (by_id.max(self.memory_of_notice(given)), self.ground_to_refuse(given));
        match outcome {
            FileOutcome::Refused => drop(self.tell(Fact::Refused { given, ground, memory })),
            FileOutcome::Filed => self.file_arrival(given, memory, ground, earlier),
        }
    }

    fn memory(&self, earlier: MessageRef, binding: bool) -> Memory {
        let retained = !self.clock.outlived(self.ledger[earlier].filed, self.params.filed_id_retention_ms);
        if retained && binding { Memory::MustRemember } else { Memory::MayRemember }
    }

    fn memory_of_notice(&self, given: &Message) -> Memory {
        let about = given.in_reply_to.as_ref().filter(|_| given.kind == Kind::Notice);
        about.and_then(|about| self.notices.filed_about(about, self.is_bounce(given))).map_or(
            Memory::New,
            |earlier| {
                self.memory(earlier, self.ledger[earlier].is_binding() && self.has(Profile::IdleNotice))
            },
        )
    }

    fn ground_to_refuse(&self, given: &Message) -> Option<Ground> {
        let to = given.to();
        if self.ledger.find_session(&to).is_none() {
            return Some(Ground::NoSession);
        }
        let is_notice = given.kind == Kind::Notice;
        if is_notice && self.has(Profile::IdleNotice) {
            return None;
        }
        // Without `auth`, a node may take mail from a session's owner alone.
        let kind = if self.has(Profile::Auth) { given.kind } else { Kind::UserTurn };
        let forbidden = given.caller.as_ref().is_some_and(|caller| self.forbids(caller, kind, &to));
        let too_large = given.text.len() as u64 > self.params.max_text_bytes;
        match self.fullness(&to) {
            _ if forbidden && self.has(Profile::Auth) => Some(Ground::Forbidden),
            _ if too_large && !is_notice => Some(Ground::TooLarge),
            Fullness::Full if !is_notice => Some(Ground::Full),
            Fullness::Room if !forbidden && !too_large => None,
            _ => Some(Ground::Unclear),
        }
    }

    fn file_arrival(
        &mut self,
        given: &Message,
        memory: Memory,
        ground: Option<Ground>,
        earlier: Option<MessageRef>,
    ) {
        let presence = match (memory, ground) {
            (Memory::New, _) => Presence::Certain,
            (Memory::MustRemember, _) | (_, Some(Ground::NoSession | Ground::Forbidden)) => Presence::Absent,
            (Memory::MayRemember, _) => Presence::Possible,
        };
        let now = self.clock.moment();
        let message = self.file(given.clone(), (Origin::CarriedIn, now), self.current.clone());
        self.ledger[message].second_copy = earlier.is_some();
        self.ledger.set_presence(message, presence);
        if earlier.is_some_and(|earlier| !self.ledger[earlier].judged) {
            self.stop_judging(message);
        }
        if self.has(Feature::Deadline) {
            self.take_time_left(message, earlier, now);
        }
        if presence == Presence::Certain {
            self.tell(Fact::CarriedIn { message, ground });
        }
        if given.kind == Kind::Notice {
            self.notice_filed(message);
        } else if presence != Presence::Absent {
            self.subscribe(message, now.time);
        }
    }

    fn take_time_left(&mut self, message: MessageRef, earlier: Option<MessageRef>, filed: Moment) {
        let given = &self.ledger[message].message;
        match given.expires_in_ms().filter(|left| left.0 > 0) {
            Some(left) => {
                // A node that knows a second copy for what it is gives it the first one's deadline.
                let first = earlier.and_then(|earlier| self.ledger[earlier].deadline);
                let own = filed.time + left;
                let (earliest, latest) =
                    first.map_or((own, own), |it| (it.earliest.min(own), it.latest.max(own)));
                self.ledger.set_deadline(message, Deadline { earliest, latest });
            }
            // That is the sender's fault, and the contract does not say what the receiver makes of it.
            None if given.unknown.get("expires_in_ms").is_some_and(|left| !left.is_null()) => {
                self.stop_judging(message);
            }
            None => {}
        }
    }
}
