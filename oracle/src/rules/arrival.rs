//! CARRY-2: the receiving half of a carry.

use inbox_protocol::{FileOutcome, Kind, Message, Profile, Rule};

use crate::{
    breach::{Breach, Check, breach},
    machine::Machine,
    state::{Fullness, MessageRef, Origin, Presence},
};

/// Whether the node has had a message, or a notice about the same one, before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Memory {
    New,
    MayRemember,
    MustRemember,
}

impl Machine {
    pub(crate) fn carried_in(&mut self, message: &Message, outcome: FileOutcome) {
        self.exercise(Rule::Carry2);
        let earlier = self.ledger.find(&message.message_id);
        let made_here = earlier.filter(|&earlier| self.ledger[earlier].origin != Origin::CarriedIn);
        if let Some(own) = made_here.filter(|_| message.machine == self.id) {
            self.touch(own);
            return self.judge(own, Err(self.shared_id("another machine")));
        }
        let by_id = earlier.map_or(Memory::New, |earlier| self.memory_of_id(earlier));
        if let Some(earlier) = earlier {
            self.exercise(Rule::Msg2);
            if outcome == FileOutcome::Refused && by_id == Memory::MustRemember {
                self.judge(
                    earlier,
                    breach(Rule::Carry2, "`filed` again for an id that was filed", "`refused`"),
                );
            }
            self.touch(earlier);
            if made_here.is_some() || (by_id != Memory::MustRemember && self.is_unread(earlier)) {
                // Nothing on the wire would tell the two apart.
                return self.stop_judging(earlier);
            }
            if by_id == Memory::MustRemember {
                return;
            }
        }
        let memory = by_id.max(self.memory_of_notice(message));
        let (to_refuse, refusable) = self.grounds_for_refusal(message);
        match outcome {
            FileOutcome::Refused if refusable && memory != Memory::MustRemember => {}
            FileOutcome::Refused => {
                let rule = if message.kind == Kind::Notice && self.has(Profile::IdleNotice) {
                    Rule::Idle4
                } else {
                    Rule::Carry2
                };
                let breach = Breach::new(rule, "`filed`: there is no ground to refuse it", "`refused`");
                self.report(breach, Some(message.message_id.clone()), Vec::new());
            }
            FileOutcome::Filed => self.file_arrival(message, memory, to_refuse, earlier),
        }
    }

    fn is_unread(&self, message: MessageRef) -> bool {
        self.ledger.mailbox_of(message).unread.contains(&message)
    }

    fn memory_of_id(&self, earlier: MessageRef) -> Memory {
        let tracked = &self.ledger[earlier];
        let retained = !self.clock.outlived(tracked.filed, self.params.filed_id_retention_ms);
        if retained && tracked.presence == Presence::Certain {
            Memory::MustRemember
        } else {
            Memory::MayRemember
        }
    }

    /// The breach that filing the message would be, and whether it may be refused.
    fn grounds_for_refusal(&mut self, message: &Message) -> (Check, bool) {
        let to = message.to();
        let Some(mailbox) = self.ledger.find_mailbox(&to).filter(|mailbox| mailbox.session.is_some()) else {
            return (
                breach(Rule::Carry2, format!("`refused`: there is no session {to} to wake"), "`filed`"),
                true,
            );
        };
        let fullness = mailbox.fullness(self.params.queue_capacity);
        let too_large = message.text.len() as u64 > self.params.max_text_bytes;
        if message.kind == Kind::Notice && self.has(Profile::IdleNotice) {
            return (Ok(()), false);
        }
        let caller = message.caller.as_ref();
        let foreign = caller.is_some_and(|caller| self.is_foreign(caller, &to));
        if foreign {
            self.exercise(Rule::Auth1);
        }
        let forbidden = caller.is_some_and(|caller| self.forbids(caller, message.kind, &to));
        let to_refuse = if forbidden && self.has(Profile::Auth) {
            breach(Rule::Auth1, format!("`refused`: its caller may not send that to {to}"), "`filed`")
        } else if message.kind != Kind::Notice && (too_large || fullness == Fullness::Full) {
            self.exercise(Rule::Req2);
            let ground = if too_large { "its text is too large" } else { "the queue is full" };
            breach(Rule::Req2, format!("`refused`: {ground}"), "`filed`")
        } else {
            Ok(())
        };
        let stranger = foreign && !self.has(Profile::Auth);
        (to_refuse, forbidden || stranger || too_large || fullness != Fullness::Room)
    }

    fn file_arrival(
        &mut self,
        message: &Message,
        memory: Memory,
        to_refuse: Check,
        earlier: Option<MessageRef>,
    ) {
        let presence = match (memory, &to_refuse) {
            (Memory::New, _) => Presence::Certain,
            (Memory::MayRemember, Err(breach)) if breach.is_must() => Presence::Absent,
            (Memory::MayRemember, _) => Presence::Possible,
            (Memory::MustRemember, _) => Presence::Absent,
        };
        let now = self.clock.moment();
        let filed = self.ledger.file(message.clone(), Origin::CarriedIn, now, self.current.clone());
        self.ledger[filed].second_copy = earlier.is_some();
        self.ledger.set_presence(filed, presence);
        if earlier.is_some_and(|earlier| !self.ledger[earlier].judged) {
            self.stop_judging(filed);
        }
        if presence == Presence::Certain {
            self.judge(filed, to_refuse);
        }
        if message.kind == Kind::Notice {
            self.notice_filed(filed);
        } else if presence != Presence::Absent {
            self.subscribe(filed, now.time);
        }
    }
}
