//! A local session, as far as its node has been told.

use inbox_protocol::open::{Session, SessionState};

use super::Stamp;

pub(crate) struct KnownSession {
    /// The last `session` input, changed by the door's answers since.
    pub told: Session,
    /// The last `session` input. An `init` is none.
    pub last_input: Stamp,
    last_busy: Stamp,
    last_ended: Stamp,
    /// The end of the last turn after which it went idle.
    worked_until: Stamp,
}

impl KnownSession {
    pub fn new(told: Session) -> Self {
        let never = Stamp::default();
        Self { told, last_input: never, last_busy: never, last_ended: never, worked_until: never }
    }

    pub fn is(&self, state: SessionState) -> bool {
        self.told.state == state
    }

    pub fn enter(&mut self, state: SessionState, stamp: Stamp) {
        match std::mem::replace(&mut self.told.state, state) {
            SessionState::Busy => self.last_busy = stamp,
            SessionState::Ended => self.last_ended = stamp,
            SessionState::Idle => {}
        }
        if state == SessionState::Idle {
            self.worked_until = self.last_busy;
        }
    }

    /// An offer that a kill cut off may have started a turn.
    pub fn may_have_been_busy(&mut self, stamp: Stamp) {
        self.last_busy = stamp;
    }

    /// Whether it was busy at or after `stamp`, and then idle.
    pub fn worked_since(&self, stamp: Stamp) -> bool {
        self.worked_until > stamp
    }

    /// Whether it was ended at or after `stamp`.
    pub fn ended_since(&self, stamp: Stamp) -> bool {
        self.is(SessionState::Ended) || self.last_ended > stamp
    }
}
