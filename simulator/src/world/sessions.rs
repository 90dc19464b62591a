//! The sessions, and what their nodes are told of them.

use std::ops::{Index, IndexMut};

use inbox_protocol::open::{Address, Caller, InputKind, Profile, Session, SessionId, SessionState, TurnEnd};

use super::{Flow, Halt, World, applies, doors::Door, if_applicable, time::Slot};
use crate::scenario::{DEFAULT_OWNER, SessionChange, SessionRef, SessionSetup};

/// A session, with its door.
pub(super) struct LiveSession {
    pub session: Session,
    pub door: Door,
    /// Its node is owed a `session` input.
    pub untold: bool,
    /// Its last turn did not complete, so a node may be holding its mail (QUEUE-3).
    pub cut_short: bool,
    /// When the running turn completes by itself.
    pub turn_ends: Option<Slot>,
    pub turns_ended: u64,
}

#[derive(Clone, Copy)]
pub(super) struct SessionIndex {
    pub machine: usize,
    pub index: usize,
}

impl LiveSession {
    pub fn new(id: &SessionId, setup: &SessionSetup) -> Self {
        let session = Session {
            session_id: id.clone(),
            state: setup.state,
            draft: setup.draft,
            owner: setup.owner.clone().unwrap_or_else(|| DEFAULT_OWNER.into()),
            allow: setup.allow.clone(),
            turn_end: None,
        };
        Self {
            session,
            door: Door::default(),
            untold: false,
            cut_short: false,
            turn_ends: None,
            turns_ended: 0,
        }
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
    pub(super) fn session_at(&self, name: &SessionRef) -> Flow<SessionIndex> {
        let machine = self.machine(&name.machine)?;
        let index = self.machines[machine].sessions.get_index_of(&name.session).ok_or(Halt::Inapplicable)?;
        Ok(SessionIndex { machine, index })
    }

    pub(super) fn sessions_on(&self, machine: usize) -> impl Iterator<Item = SessionIndex> + use<> {
        (0..self.machines[machine].sessions.len()).map(move |index| SessionIndex { machine, index })
    }

    pub(super) fn address(&self, at: SessionIndex) -> Address {
        let machine = self.machines[at.machine].id.clone();
        Address { machine, session_id: self[at].session.session_id.clone() }
    }

    /// The owner of a session, or the usual one if there is no such session.
    pub(super) fn owner(&self, of: &Address) -> Caller {
        let live = self.machines.get(&of.machine).and_then(|machine| machine.sessions.get(&of.session_id));
        live.map_or_else(|| DEFAULT_OWNER.into(), |live| live.session.owner.clone())
    }

    pub(super) fn change_session(&mut self, change: &SessionChange) -> Flow {
        let (machine, id) = (self.machine(&change.name.machine)?, &change.name.session);
        let entry = self.machines[machine].sessions.entry(id.clone());
        let at = SessionIndex { machine, index: entry.index() };
        let session = &mut entry.or_insert_with(|| LiveSession::new(id, &SessionState::Idle.into())).session;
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
    pub(super) fn set_state(
        &mut self,
        at: SessionIndex,
        state: SessionState,
        turn_end: Option<TurnEnd>,
    ) -> Flow {
        let machine = &self.machines[at.machine];
        // Without `wake` the node is the runtime that runs the turns.
        applies(machine.is_running() || machine.has(Profile::Wake))?;
        let id = self[at].session.session_id.clone();
        if self.machines[at.machine].host.approach(&id, state)? {
            self.give(at.machine, InputKind::Tick)?;
        }
        let session = self.enter_state(at, state, turn_end);
        if_applicable(self.give(at.machine, InputKind::Session(session)))
    }

    /// Gives the session as its node is to be told it.
    fn enter_state(&mut self, at: SessionIndex, state: SessionState, turn_end: Option<TurnEnd>) -> Session {
        let live = &mut self[at];
        let ends_turn = live.is(SessionState::Busy) && state == SessionState::Idle;
        let turn_end = turn_end.filter(|_| ends_turn);
        if ends_turn {
            live.cut_short = turn_end.is_some_and(|end| end != TurnEnd::Completed);
        }
        live.turns_ended += u64::from(live.is(SessionState::Busy) && state != SessionState::Busy);
        live.session.state = state;
        let session = live.announce(turn_end);
        if let Some(slot) = live.turn_ends.take_if(|_| state != SessionState::Busy) {
            self.agenda.remove(&slot);
        }
        session
    }

    /// The turns of a runtime that owns its sessions die with it.
    pub(super) fn abort_turns(&mut self, machine: usize) {
        for at in self.sessions_on(machine) {
            self.enter_state(at, SessionState::Idle, Some(TurnEnd::Aborted));
        }
    }

    pub(super) fn complete_turn(&mut self, at: SessionIndex) -> Flow {
        self.set_state(at, SessionState::Idle, None)
    }

    pub(super) fn tool_call(&mut self, at: SessionIndex) -> Flow {
        applies(self[at].is(SessionState::Busy))?;
        self.give(at.machine, InputKind::ToolCall { session_id: self[at].session.session_id.clone() })
    }

    pub(super) fn turns(&mut self, at: SessionIndex) -> Flow {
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

impl Index<SessionIndex> for World<'_> {
    type Output = LiveSession;

    fn index(&self, at: SessionIndex) -> &LiveSession {
        &self.machines[at.machine].sessions[at.index]
    }
}

impl IndexMut<SessionIndex> for World<'_> {
    fn index_mut(&mut self, at: SessionIndex) -> &mut LiveSession {
        &mut self.machines[at.machine].sessions[at.index]
    }
}
