//! The sessions, and what their nodes are told of them.

use std::ops::{Index, IndexMut};

use inbox_protocol::open::{Address, Caller, InputKind, Session, SessionId, SessionState, TurnEnd};

use super::{Flow, Halt, World, applies, doors::Door, if_applicable, time::Slot};
use crate::scenario::{DEFAULT_OWNER, SessionChange, SessionRef, SessionSetup};

/// A session, with its door.
pub(super) struct Seat {
    pub session: Session,
    pub door: Door,
    /// Its node is owed a `session` input.
    pub untold: bool,
    /// Its last turn did not complete, so a node may be holding its mail (QUEUE-3).
    pub cut_short: bool,
    /// When the running turn completes by itself.
    pub turn_ends: Option<Slot>,
}

#[derive(Clone, Copy)]
pub(super) struct SeatRef {
    pub machine: usize,
    pub seat: usize,
}

impl Seat {
    pub fn new(id: &SessionId, setup: &SessionSetup) -> Self {
        let session = Session {
            session_id: id.clone(),
            state: setup.state,
            draft: setup.draft,
            owner: setup.owner.clone().unwrap_or_else(|| DEFAULT_OWNER.into()),
            allow: setup.allow.clone(),
            turn_end: None,
        };
        Self { session, door: Door::default(), untold: false, cut_short: false, turn_ends: None }
    }

    pub fn is(&self, state: SessionState) -> bool {
        self.session.state == state
    }

    /// The session as its node is now told it.
    pub fn announce(&mut self, turn_end: Option<TurnEnd>) -> Session {
        self.untold = false;
        Session { turn_end, ..self.session.clone() }
    }
}

impl World<'_> {
    pub(super) fn seat(&self, name: &SessionRef) -> Flow<SeatRef> {
        let machine = self.machine(&name.machine)?;
        let seat = self.machines[machine].sessions.get_index_of(&name.session).ok_or(Halt::Inapplicable)?;
        Ok(SeatRef { machine, seat })
    }

    pub(super) fn seats(&self, machine: usize) -> impl Iterator<Item = SeatRef> + use<> {
        (0..self.machines[machine].sessions.len()).map(move |seat| SeatRef { machine, seat })
    }

    pub(super) fn address(&self, at: SeatRef) -> Address {
        let machine = self.machines[at.machine].id.clone();
        Address { machine, session_id: self[at].session.session_id.clone() }
    }

    /// The owner of a session, or the usual one if there is no such session.
    pub(super) fn owner(&self, of: &Address) -> Caller {
        let seat = self.machines.get(&of.machine).and_then(|machine| machine.sessions.get(&of.session_id));
        seat.map_or_else(|| DEFAULT_OWNER.into(), |seat| seat.session.owner.clone())
    }

    pub(super) fn change_session(&mut self, change: &SessionChange) -> Flow {
        let (machine, id) = (self.machine(&change.name.machine)?, &change.name.session);
        let seat = self.machines[machine].sessions.entry(id.clone());
        let at = SeatRef { machine, seat: seat.index() };
        let session = &mut seat.or_insert_with(|| Seat::new(id, &SessionState::Idle.into())).session;
        session.draft = change.draft.unwrap_or(session.draft);
        if let Some(owner) = &change.owner {
            session.owner = owner.clone();
        }
        if let Some(allow) = &change.allow {
            session.allow.clone_from(allow);
        }
        let state = change.new_state().unwrap_or(session.state);
        self.set_state(at, state, change.turn_end)
    }

    /// The node is told even if the state stays the same.
    pub(super) fn set_state(&mut self, at: SeatRef, state: SessionState, turn_end: Option<TurnEnd>) -> Flow {
        let seat = &mut self[at];
        let ends_turn = seat.is(SessionState::Busy) && state == SessionState::Idle;
        let turn_end = turn_end.filter(|_| ends_turn);
        if ends_turn {
            seat.cut_short = turn_end.is_some_and(|end| end != TurnEnd::Completed);
        }
        seat.session.state = state;
        let session = seat.announce(turn_end);
        if let Some(slot) = seat.turn_ends.take_if(|_| state != SessionState::Busy) {
            self.agenda.remove(&slot);
        }
        if_applicable(self.give(at.machine, InputKind::Session(session)))
    }

    pub(super) fn complete_turn(&mut self, at: SeatRef) -> Flow {
        self.set_state(at, SessionState::Idle, None)
    }

    pub(super) fn tool_call(&mut self, at: SeatRef) -> Flow {
        applies(self[at].is(SessionState::Busy))?;
        self.give(at.machine, InputKind::ToolCall { session_id: self[at].session.session_id.clone() })
    }

    pub(super) fn turns(&mut self, at: SeatRef) -> Flow {
        let is_busy = |world: &Self| world[at].is(SessionState::Busy);
        let progress = |world: &Self| (world.ledger.moves, world[at].door.answer);
        let mut before = None;
        // A node that starts turns without moving any mail would do so for ever.
        while self.pass_time(self.now + self.grace(), is_busy)? && before != Some(progress(self)) {
            // An attempt that the door was told to turn away is the scenario's doing.
            if before.is_some_and(|(_, answer)| answer != self[at].door.answer) {
                self.forgive_spinning();
            }
            before = Some(progress(self));
            self.complete_turn(at)?;
        }
        Ok(())
    }
}

impl Index<SeatRef> for World<'_> {
    type Output = Seat;

    fn index(&self, at: SeatRef) -> &Seat {
        &self.machines[at.machine].sessions[at.seat]
    }
}

impl IndexMut<SeatRef> for World<'_> {
    fn index_mut(&mut self, at: SeatRef) -> &mut Seat {
        &mut self.machines[at.machine].sessions[at.seat]
    }
}
