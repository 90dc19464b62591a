//! What the node knows of its sessions, and who may send to them.

use inbox_protocol::open::{Caller, Kind, Profile, Session, SessionId, SessionState, TurnEnd};

use super::Engine;
use crate::flaw::Flaw;

impl Engine {
    pub(super) fn session_changed(&mut self, session: &Session) {
        let (id, to) = (&session.session_id, self.local(&session.session_id));
        if self.is(id, SessionState::Busy) && session.state == SessionState::Idle {
            let hold = match session.turn_end.unwrap_or(TurnEnd::Completed) {
                TurnEnd::Completed => false,
                TurnEnd::Aborted => self.flawed(Flaw::HoldsMailAfterAbort),
                TurnEnd::Error => self.flawed(Flaw::HoldsMailAfterError),
            };
            let mail = self.disk.waiting_mut().filter(|stored| stored.is_for(&to) && !stored.in_attempt);
            mail.for_each(|stored| stored.held = hold);
        }
        self.sessions.insert(id.clone(), session.clone());
        self.watch(id, session.state);
        if self.choices.retries_on_session_input {
            self.end_retry_waits(&to);
        }
    }

    /// What a door's answer says of its session holds until the next `session` input.
    pub(super) fn take_for_busy(&mut self, id: &SessionId) {
        self.sessions.entry(id.clone()).and_modify(|session| session.state = SessionState::Busy);
        self.watch(id, SessionState::Busy);
    }

    pub fn is(&self, id: &SessionId, state: SessionState) -> bool {
        self.sessions.get(id).is_some_and(|session| session.state == state)
    }

    /// TURN-1.
    pub fn draft_blocks(&self, id: &SessionId, kind: Kind) -> bool {
        let yields = kind == Kind::UserTurn || self.flawed(Flaw::DraftBlocksAllMail);
        yields && self.sessions.get(id).is_some_and(|session| session.draft)
    }

    pub fn has_open_offer(&self, id: &SessionId) -> bool {
        self.disk.open.iter().any(|(_, attempt)| attempt.door() == Some(id))
    }

    /// AUTH-1.
    pub fn admits(&self, id: &SessionId, caller: Option<&Caller>, kind: Kind) -> bool {
        let owner_only = kind == Kind::UserTurn && !self.flawed(Flaw::AllowedCallersSendUserTurns);
        !self.choices.has(Profile::Auth)
            || self.sessions.get(id).zip(caller).is_some_and(|(session, caller)| {
                session.owner == *caller || !owner_only && session.allow.contains(caller)
            })
    }
}
