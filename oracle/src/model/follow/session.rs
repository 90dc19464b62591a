//! News of a session, which can release its mail and settle subscriptions to it.

use inbox_protocol::open::{Feature, Profile, Session, SessionId, SessionState, TurnEnd};

use super::Follower;
use crate::model::{Fact, KnownSession, LaneKey, MailboxRef};

impl Follower<'_> {
    pub(super) fn local_mailbox(&mut self, session_id: &SessionId) -> MailboxRef {
        let address = self.local(session_id);
        self.ledger.mailbox(&address)
    }

    pub(super) fn session_told(&mut self, session: &Session) {
        let mailbox = self.local_mailbox(&session.session_id);
        self.tell(Fact::SessionTold { mailbox, session });
        if session.state == SessionState::Idle && self.has(Profile::Queue) {
            match session.turn_end {
                Some(TurnEnd::Aborted | TurnEnd::Error) if self.ledger[mailbox].waiting() > 0 => {
                    self.may_hold(mailbox, true);
                }
                Some(TurnEnd::Completed) | None if self.ledger[mailbox].is_busy() => {
                    self.may_hold(mailbox, false)
                }
                _ => {}
            }
        }
        self.learn_session(session);
        let stamp = self.clock.moment().stamp;
        if let Some(known) = &mut self.ledger[mailbox].session {
            known.last_input = stamp;
        }
    }

    /// Takes a session's state from a `session` input or from `init`.
    pub(super) fn learn_session(&mut self, session: &Session) {
        let mailbox = self.local_mailbox(&session.session_id);
        let stamp = self.clock.moment().stamp;
        let known = self.ledger[mailbox].session.get_or_insert_with(|| KnownSession::new(session.clone()));
        known.enter(session.state, stamp);
        known.told = session.clone();
        self.mailbox_changed(mailbox);
        self.receiver_changed(mailbox, session.state);
    }

    pub(super) fn mailbox_changed(&mut self, mailbox: MailboxRef) {
        self.ledger[mailbox].last_change = Some(self.current.clone());
        self.ledger.changed.insert(mailbox);
    }

    /// QUEUE-3: notes whether the node may now be holding the session's mail.
    pub(super) fn may_hold(&mut self, mailbox: MailboxRef, held: bool) {
        let steer = self.has(Feature::Steer).then_some(LaneKey::Steer);
        for key in [LaneKey::UserTurns, LaneKey::LocalMail].into_iter().chain(steer) {
            let mut waiting = self.ledger[mailbox].lanes.get(&key).into_iter().flat_map(|lane| &lane.waiting);
            let first_held = waiting.find(|&&message| self.ledger[message].open_attempts == 0).copied();
            let lane = self.ledger[mailbox].lanes.entry(key).or_default();
            (lane.may_be_held, lane.first_held) = (held, first_held);
        }
    }
}
