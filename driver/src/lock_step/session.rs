//! One session, as the model sees it.

use std::time::Instant;

use inbox_protocol::{SessionId, TurnEnd};

use crate::model::{Answer, Call, Conversation};

pub(super) struct Session {
    /// The scenario's name for it.
    pub id: SessionId,
    /// The runtime's name for it.
    pub name: SessionId,
    pub mark: Option<String>,
    pub conversation: Conversation,
    pub phase: Phase,
    /// The calls that keep its turn open. There are several only if the runtime runs two turns at once.
    pub held: Vec<Call>,
    pub held_since: Instant,
    /// The calls of aborted turns. They no longer count, but a runtime may be unable to hang up.
    pub aborted: Vec<Call>,
    pub last_send: Option<Instant>,
    /// A turn of it has been ended since it was last seen at rest.
    pub is_restless: bool,
    /// It has let a time-out pass with mail owed, and may never say that it is at rest.
    pub is_stuck: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// The world takes it for idle. Its last turn ended so.
    Idle(TurnEnd),
    /// It has been prompted, and the call is awaited.
    Prompted,
    /// It has been told to use a tool, and the next call is a step.
    Stepping,
    /// A call is held.
    Held,
}

impl Session {
    pub fn new(id: SessionId, name: SessionId, conversation: Conversation) -> Self {
        Self {
            id,
            name,
            mark: None,
            conversation,
            phase: Phase::Idle(TurnEnd::Completed),
            held: Vec::new(),
            held_since: Instant::now(),
            aborted: Vec::new(),
            last_send: None,
            is_restless: false,
            is_stuck: false,
        }
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.phase, Phase::Idle(_))
    }

    pub fn hold(&mut self, call: Call) {
        self.held.retain(Call::is_open);
        self.held.push(call);
        (self.phase, self.held_since, self.is_stuck) = (Phase::Held, Instant::now(), false);
    }

    pub fn release_aborted(&mut self) {
        self.aborted.drain(..).for_each(|call| call.answer(&Answer::End));
    }
}
