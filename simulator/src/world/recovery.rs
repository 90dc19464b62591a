//! Ending the faults, and seeing the mail through.

use inbox_protocol::{Millis, Profile, SessionState};

use super::{Flow, World, carries::DEFAULT_TIMEOUT, if_applicable, sessions::SessionIndex};
use crate::{countdown::Countdown, network::Conditions};

impl World<'_> {
    pub(super) fn heal(&mut self) -> Flow {
        self.note("every fault ends")?;
        self.network.set_conditions(Conditions::default());
        self.network.set_hub(None, Countdown::default());
        self.post.timeout = DEFAULT_TIMEOUT;
        self.power_on(self.network.hub())?;
        for index in self.each_machine() {
            let machine = &mut self.machines[index];
            machine.trap = None;
            for door in machine.sessions.values_mut().map(|live| &mut live.door) {
                (door.answer, door.turn, door.silent) = Default::default();
            }
            self.set_link(index, [Some(false); 2])?;
            if_applicable(self.power_on(index))?;
            for at in self.sessions_on(index) {
                while !self[at].door.held.is_empty() {
                    self.answer_held(at, None)?;
                }
                if self[at].untold {
                    self.set_state(at, self[at].session.state, None)?;
                }
            }
        }
        self.network.release(None);
        Ok(())
    }

    pub(super) fn drain(&mut self) -> Flow {
        self.heal()?;
        let sessions: Vec<_> = self.each_machine().flat_map(|machine| self.sessions_on(machine)).collect();
        sessions.iter().for_each(|&at| self[at].door.turn = Some(Millis::ZERO));
        sessions.iter().try_for_each(|&at| self.make_ready(at))?;
        self.wait_until_nothing_moves()?;
        sessions.iter().for_each(|&at| self[at].door.turn = None);
        for machine in self.each_machine() {
            if self.machines[machine].has(Profile::Wake) {
                self.inspect(machine)?;
                self.sessions_on(machine).try_for_each(|at| self.read(at))?;
            }
        }
        Ok(())
    }

    /// Leaves a session with no reason for its mail to wait.
    fn make_ready(&mut self, at: SessionIndex) -> Flow {
        let had_draft = std::mem::take(&mut self[at].session.draft);
        if self[at].cut_short && !self[at].is(SessionState::Busy) {
            self.set_state(at, SessionState::Busy, None)?;
        }
        if had_draft || !self[at].is(SessionState::Idle) { self.complete_turn(at) } else { Ok(()) }
    }

    /// Mail that can still move does so within one longest retry wait of the last time-out.
    fn wait_until_nothing_moves(&mut self) -> Flow {
        let last_time_out = self.post.last_time_out().unwrap_or_default();
        let has_retries = self.machines.values().any(|machine| machine.has(Profile::Wake));
        let longest_wait = self.largest(|params| params.last_retry_ms);
        self.settle()?;
        loop {
            let moves = self.ledger.moves;
            let mut until = self.now;
            if has_retries && self.ledger.waiting > 0 {
                until = until.max(self.post.last_time_out().unwrap_or_default().min(last_time_out))
                    + longest_wait;
            }
            if !self.pass_time(until + self.grace(), |world| world.ledger.moves != moves)? {
                return Ok(());
            }
        }
    }
}
