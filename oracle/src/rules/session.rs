//! News of a session, which can release its mail and settle subscriptions to it.

use inbox_protocol::{Rule, Session, SessionState};

use crate::{
    machine::Machine,
    state::{KnownSession, MailboxRef},
};

impl Machine {
    pub(crate) fn session_input(&mut self, session: &Session) {
        let mailbox = self.local_mailbox(&session.session_id);
        self.turn_ended(mailbox, session);
        self.learn_session(session);
        let stamp = self.clock.moment().stamp;
        if let Some(known) = &mut self.ledger[mailbox].session {
            known.last_input = stamp;
        }
    }

    /// Takes a session's state from a `session` input or from `init`.
    pub(crate) fn learn_session(&mut self, session: &Session) {
        let mailbox = self.local_mailbox(&session.session_id);
        let stamp = self.clock.moment().stamp;
        let known = self.ledger[mailbox].session.get_or_insert_with(|| KnownSession::new(session.clone()));
        known.enter(session.state, stamp);
        known.told = session.clone();
        self.mailbox_changed(mailbox);
        if session.state != SessionState::Busy && self.ledger[mailbox].any_reached {
            self.exercise(Rule::Msg2);
        }
        self.receiver_changed(mailbox, session.state);
    }

    pub(crate) fn mailbox_changed(&mut self, mailbox: MailboxRef) {
        self.ledger[mailbox].last_change = Some(self.current.clone());
        self.ledger.changed.insert(mailbox);
    }
}
