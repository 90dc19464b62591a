//! The answers to `read` and `inspect`.

use std::collections::BTreeSet;

use inbox_protocol::open::{HeldMessage, Message, MessageId, MessageState, SessionId};

use super::Follower;
use crate::model::{ExpiryState, Fact, MessageRef, Presence, Way};

impl Follower<'_> {
    /// With `only`, no other message is missed.
    pub(super) fn mail(&mut self, session_id: &SessionId, messages: &[Message], only: Option<&MessageId>) {
        let to = self.local(session_id);
        let mailbox = self.ledger.mailbox(&to);
        let mut returned = Vec::new();
        for given in messages {
            if self.requests.offering(&given.message_id).is_some() {
                self.tell(Fact::UndecidedRead(&given.message_id));
            } else if let Some(message) = self.handed_over(given, &to, Way::Read) {
                self.tell(Fact::Read(message));
                self.ledger.set_expiry_due(message, None);
                self.reach(message, MessageState::Read);
                self.shown(message);
                returned.push(message);
            }
        }
        let unread = &self.ledger[mailbox].unread;
        let asked_for = match only {
            Some(id) => self.ledger.find(id).into_iter().filter(|it| unread.contains(it)).collect(),
            None => unread.clone(),
        };
        for left in asked_for {
            let tracked = &self.ledger[left];
            let may_still_wait =
                tracked.is_user_turn() && matches!(tracked.expiry, ExpiryState::Unreported(_));
            if tracked.is_readable() && !may_still_wait {
                self.left_out(left, Fact::NotRead(left));
            }
        }
        self.tell(Fact::Mail { mailbox, returned: &returned });
    }

    pub(super) fn inspected(&mut self, rows: &[HeldMessage]) {
        let mut listed = BTreeSet::new();
        for row in rows {
            let id = &row.message_id;
            match self.ledger.find(id) {
                Some(message) => self.row(message, row, !listed.insert(message)),
                None if self.requests.offering(id).is_some() && row.state == MessageState::Waiting => {}
                None => {
                    if self.ledger.strays.insert(id.clone()) {
                        self.tell(Fact::StrayListed(row));
                    }
                }
            }
        }
        let unread = self.ledger.mailboxes().flat_map(|mailbox| &self.ledger[mailbox].unread);
        let missing: Vec<MessageRef> = unread.copied().filter(|message| !listed.contains(message)).collect();
        for message in missing {
            self.left_out(message, Fact::NotListed(message));
        }
    }

    /// It shows nothing to leave out mail that may be past its deadline, and it rules out a possible copy.
    fn left_out(&mut self, message: MessageRef, otherwise: Fact) {
        if self.may_be_past_deadline(message) {
            return;
        }
        if self.ledger[message].presence == Presence::Possible {
            self.ledger.set_presence(message, Presence::Absent);
        } else {
            self.tell(otherwise);
        }
    }

    fn row(&mut self, message: MessageRef, row: &HeldMessage, repeated: bool) {
        let tracked = &self.ledger[message];
        let second_copy = tracked.second_copy;
        // The row can be that of the first copy of a message that was carried in twice.
        let first_copy = matches!(row.state, MessageState::Delivered | MessageState::Read);
        match tracked.presence {
            _ if first_copy && second_copy && tracked.waits() => return,
            Presence::Absent if first_copy => return,
            Presence::Possible => self.ledger.set_presence(message, Presence::Certain),
            Presence::Absent | Presence::Certain => {}
        }
        if repeated && !second_copy {
            self.tell(Fact::ListedTwice(message));
        } else if !(second_copy && (repeated || first_copy)) {
            self.tell(Fact::Shown { message, way: Way::Inspect });
            self.tell(Fact::Row { message, row });
        }
        self.ledger[message].last_shown = self.clock.moment().stamp;
    }
}
