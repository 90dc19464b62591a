//! READ-1 and READ-2: `read` and `inspect` tell the truth.

use std::collections::BTreeSet;

use inbox_protocol::{Expiry, HeldMessage, Message, MessageState, Rule, SessionId};

use crate::{
    breach::{Breach, Check, breach},
    machine::Machine,
    state::{Lapse, MessageRef, Origin, Presence, Task},
};

impl Machine {
    pub(crate) fn mail(&mut self, session_id: &SessionId, messages: &[Message]) {
        let to = self.local(session_id);
        let mailbox = self.ledger.mailbox(&to);
        if !self.ledger[mailbox].unread.is_empty() || self.ledger[mailbox].open_offers > 0 {
            self.exercise(Rule::Read1);
        }
        if self.ledger[mailbox].any_reached {
            self.exercise(Rule::Msg2);
        }
        let mut returned = Vec::new();
        for message in messages {
            if self.requests.is_offering(&message.message_id) {
                let breach =
                    Breach::new(Rule::Read1, "no message that is in an open offer", "it is returned");
                self.report(breach, Some(message.message_id.clone()), Vec::new());
            } else if let Some(known) = self.recognise(message, &to) {
                self.judge(known, self.check_readable(known));
                self.duties.clear(&Task::Expire(known));
                self.reach(known, MessageState::Read);
                self.shown(known);
                returned.push(known);
            }
        }
        for left in self.ledger[mailbox].unread.clone() {
            let tracked = &self.ledger[left];
            let may_still_wait = tracked.is_user_turn() && matches!(tracked.lapse, Lapse::Unreported(_));
            if may_still_wait || self.check_readable(left).is_err() {
                continue;
            }
            if tracked.presence == Presence::Possible {
                self.ledger.set_presence(left, Presence::Absent);
            } else {
                let rule = if self.lost_in_restart(left) { Rule::Dur1 } else { Rule::Read1 };
                let expected = format!("`read` returns it: it is `{}` and unread", tracked.state);
                self.judge(left, breach(rule, expected, "it is left out"));
            }
        }
        self.judge_read_order(returned);
    }

    fn check_readable(&self, message: MessageRef) -> Check {
        let tracked = &self.ledger[message];
        let returned = "`read` returns it";
        if tracked.has_reached() {
            breach(Rule::Msg2, format!("it reaches its session once, and is `{}`", tracked.state), returned)
        } else if tracked.open_attempts > 0 {
            breach(Rule::Read1, "no message that is in an open offer", returned)
        } else if tracked.is_user_turn() && tracked.waits() {
            breach(Rule::Read1, "no user turn that still waits", returned)
        } else {
            Ok(())
        }
    }

    fn judge_read_order(&mut self, mut returned: Vec<MessageRef>) {
        returned.retain(|&m| self.ledger[m].judged && self.ledger[m].origin != Origin::CutOffRequest);
        if returned.len() > 1 {
            self.exercise(Rule::Read2);
        }
        if let Some(pair) = returned.windows(2).find(|pair| pair[0] > pair[1]) {
            let [later, earlier] = [pair[0], pair[1]].map(|m| &self.ledger[m].message.message_id);
            self.judge(
                pair[0],
                breach(Rule::Read2, format!("{earlier} before {later}"), "the other way round"),
            );
        }
    }

    pub(crate) fn inspected(&mut self, rows: &[HeldMessage]) {
        let mut listed = BTreeSet::new();
        for row in rows {
            let id = &row.message_id;
            match self.ledger.find(id) {
                Some(message) => self.judge_row(message, row, !listed.insert(message)),
                None if self.requests.is_offering(id) && row.state == MessageState::Waiting => {}
                None if self.ledger.strays.insert(id.clone()) => {
                    let seen = format!("{id} is listed as `{}`", row.state);
                    let breach = Breach::new(Rule::Read1, "only messages that were filed here", seen);
                    self.report(breach, Some(id.clone()), Vec::new());
                }
                None => {}
            }
        }
        let unread = self.ledger.mailboxes().flat_map(|mailbox| &self.ledger[mailbox].unread);
        let missing: Vec<MessageRef> = unread.copied().filter(|message| !listed.contains(message)).collect();
        for message in missing {
            self.judge_missing_row(message);
        }
    }

    fn judge_row(&mut self, message: MessageRef, row: &HeldMessage, repeated: bool) {
        self.exercise(Rule::Read1);
        let first_copy = matches!(row.state, MessageState::Delivered | MessageState::Read);
        match self.ledger[message].presence {
            // The row can be that of the first copy of a message that was carried in twice.
            _ if first_copy && self.ledger[message].second_copy && self.ledger[message].waits() => return,
            Presence::Absent if first_copy => return,
            Presence::Possible => self.ledger.set_presence(message, Presence::Certain),
            Presence::Absent | Presence::Certain => {}
        }
        let check = match (repeated, self.ledger[message].second_copy) {
            (true, true) => Ok(()),
            (true, false) => {
                let rule =
                    if self.ledger[message].origin == Origin::CarriedIn { Rule::Carry2 } else { Rule::Read1 };
                breach(rule, "one copy of it", "`inspect` lists two")
            }
            (false, true) if first_copy => Ok(()),
            (false, _) => self.check_presence(message).and_then(|()| self.check_row(message, row)),
        };
        self.judge(message, check);
        self.ledger[message].last_shown = self.clock.moment().stamp;
    }

    fn check_row(&self, message: MessageRef, row: &HeldMessage) -> Check {
        let tracked = &self.ledger[message];
        let also_true = match (tracked.lapse, tracked.state) {
            (Lapse::Unreported(_), MessageState::Expired) => Some(MessageState::Waiting),
            // It expired in an open carry, which was then answered `filed`.
            (Lapse::Reported(_), MessageState::Carried) => Some(MessageState::Expired),
            (Lapse::Reported(_), MessageState::Expired) if tracked.open_attempts > 0 => {
                Some(MessageState::Waiting)
            }
            _ => None,
        };
        if row.state != tracked.state && Some(row.state) != also_true {
            let rule = match tracked.state {
                MessageState::Unconfirmed => Rule::Dur2,
                MessageState::Expired => Rule::Wake4,
                MessageState::Waiting if row.state == MessageState::Carried => Rule::Carry1,
                _ => Rule::Read1,
            };
            return breach(
                rule,
                format!("its state is `{}`", tracked.state),
                format!("`inspect` says `{}`", row.state),
            );
        }
        let record = match tracked.lapse {
            Lapse::Unreported(_) => return Ok(()),
            Lapse::Reported(expiry) => Some(expiry),
            Lapse::Alive | Lapse::PastCeiling(_) => None,
        };
        if row.expiry != record {
            return breach(Rule::Wake4, tell(record), format!("`inspect` gives {}", tell(row.expiry)));
        }
        Ok(())
    }

    fn judge_missing_row(&mut self, message: MessageRef) {
        self.exercise(Rule::Read1);
        let tracked = &self.ledger[message];
        if tracked.presence == Presence::Possible {
            return self.ledger.set_presence(message, Presence::Absent);
        }
        let rule = match tracked.state {
            MessageState::Expired => Rule::Wake4,
            MessageState::Unconfirmed => Rule::Dur2,
            _ if self.lost_in_restart(message) => Rule::Dur1,
            _ if !self.ledger.mailbox_of(message).local => Rule::Carry1,
            _ if tracked.origin == Origin::CarriedIn && tracked.last_attempt.is_none() => Rule::Carry2,
            _ => Rule::Read1,
        };
        self.judge(
            message,
            breach(rule, format!("it is held as `{}`", tracked.state), "`inspect` does not list it"),
        );
    }
}

fn tell(record: Option<Expiry>) -> String {
    record.map_or_else(
        || "no expiry record".to_owned(),
        |Expiry { at_ms, attempts, reason }| {
            format!("an expiry at {at_ms} as `{reason}`, with {attempts} attempts")
        },
    )
}
