//! MSG-1 to MSG-3 and REQ-3: what a node hands over is what it took, to the session named, once.

use inbox_protocol::{Address, Kind, Message, MessageState, Profile, Rule};

use crate::{
    breach::{Breach, Check, breach, excerpt, shown},
    machine::Machine,
    state::{MessageRef, Origin, Presence},
};

impl Machine {
    /// Looks up a message in an offer, a carry or mail, and checks where it goes and what it says.
    pub(crate) fn recognise(&mut self, message: &Message, to: &Address) -> Option<MessageRef> {
        self.exercise(Rule::Msg1);
        let Some(known) = self.ledger.find(&message.message_id) else {
            self.report_stray(message);
            return None;
        };
        self.exercise(Rule::Msg3);
        self.exercise(Rule::Req3);
        let tracked = &self.ledger[known];
        let check = self
            .check_presence(known)
            .and_then(|()| self.check_handover(&tracked.message, tracked.origin, message, to));
        self.judge(known, check);
        if self.ledger[known].presence == Presence::Possible {
            self.ledger.set_presence(known, Presence::Certain);
        }
        Some(known)
    }

    /// Notes that an output has shown the node to hold `message`.
    pub(crate) fn shown(&mut self, message: MessageRef) {
        self.ledger[message].last_shown = self.clock.moment().stamp;
        self.touch(message);
    }

    fn report_stray(&mut self, message: &Message) {
        if !self.ledger.strays.insert(message.message_id.clone()) {
            return;
        }
        let seen = format!("{} with the text {}", message.message_id, excerpt(&message.text));
        let (breach, history) = match self.requests.repeat_with_text(&message.text) {
            Some(history) => (Breach::new(Rule::Ac5, "no second message for a repeated key", seen), history),
            None => {
                (Breach::new(Rule::Msg1, "only messages that were accepted or filed here", seen), Vec::new())
            }
        };
        self.report(breach, Some(message.message_id.clone()), history);
    }

    pub(crate) fn check_presence(&self, message: MessageRef) -> Check {
        let tracked = &self.ledger[message];
        match (tracked.presence, &tracked.message.in_reply_to) {
            (Presence::Absent, Some(about)) => {
                breach(Rule::Idle4, format!("one notice in reply to {about}"), "a second one was filed")
            }
            (Presence::Absent, None) => breach(Rule::Msg2, "it reaches its session once", "a second copy"),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_handover(
        &self,
        taken: &Message,
        origin: Origin,
        given: &Message,
        to: &Address,
    ) -> Check {
        if taken.to() != *to {
            return breach(
                Rule::Msg1,
                format!("it goes to {} alone", taken.to()),
                format!("it is sent to {to}"),
            );
        }
        if given.to() != *to {
            return breach(Rule::Msg1, format!("it is addressed to {}", taken.to()), given.to().to_string());
        }
        if taken.kind == Kind::Notice && self.has(Profile::IdleNotice) {
            field(Rule::Idle4, "kind", Some(&taken.kind), Some(&given.kind), true)?;
            field(Rule::Idle4, "in_reply_to", taken.in_reply_to.as_ref(), given.in_reply_to.as_ref(), true)?;
            field(Rule::Idle2, "notice", taken.notice.as_ref(), given.notice.as_ref(), true)?;
        }
        if origin == Origin::Notice { Ok(()) } else { compare_content(taken, given, true) }
    }

    /// Whether a message that is in no open attempt may be attempted at all.
    pub(crate) fn check_has_wake(&self, message: MessageRef) -> Check {
        let tracked = &self.ledger[message];
        let again = "it is attempted again";
        match tracked.state {
            MessageState::Waiting => Ok(()),
            MessageState::Delivered => {
                breach(Rule::Msg2, "no attempt after an offer of it was answered `ok`", again)
            }
            MessageState::Read => breach(Rule::Msg2, "no attempt after a `read` returned it", again),
            MessageState::Carried => breach(Rule::Carry1, "no carry after one was answered `filed`", again),
            MessageState::Unconfirmed => breach(Rule::Dur2, "no offer of an `unconfirmed` message", again),
            MessageState::Expired => self.attempted_after_expiry(message),
        }
    }
}

/// MSG-3 and REQ-3. With `required`, leaving out a field is a change to it.
pub(crate) fn compare_content(taken: &Message, given: &Message, required: bool) -> Check {
    if taken.text != given.text {
        let common = taken.text.chars().zip(given.text.chars()).take_while(|(a, b)| a == b);
        let at: usize = common.map(|(same, _)| same.len_utf8()).sum();
        let tell = |text: &str| format!("{} bytes, from byte {at} on {}", text.len(), excerpt(&text[at..]));
        return breach(Rule::Msg3, format!("a text of {}", tell(&taken.text)), tell(&given.text));
    }
    field(Rule::Req3, "kind", Some(&taken.kind), Some(&given.kind), required)?;
    field(Rule::Req3, "caller", taken.caller.as_ref(), given.caller.as_ref(), required)?;
    field(Rule::Req3, "source", taken.source.as_ref(), given.source.as_ref(), required)?;
    field(Rule::Req3, "importance", taken.importance.as_ref(), given.importance.as_ref(), required)
}

/// A field that was absent when the message was taken may be filled in.
fn field<T: PartialEq + std::fmt::Display>(
    rule: Rule,
    name: &str,
    taken: Option<&T>,
    given: Option<&T>,
    required: bool,
) -> Check {
    if taken.is_none() || taken == given || (given.is_none() && !required) {
        return Ok(());
    }
    breach(rule, format!("`{name}` is {}", shown(taken)), format!("it is {}", shown(given)))
}
