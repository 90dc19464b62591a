//! The rows that tell how a machine stands: its start, its sessions and what it holds.

use inbox_protocol::open::{
    Feature, HeldMessage, Init, MachineId, MessageState, Output, Reply, Session, SessionId,
};

use super::Narrator;
use crate::{
    phrase,
    row::{Lane, Shape, Tone},
    text::{list, word},
};

impl Narrator {
    pub(super) fn start(&mut self, machine: &MachineId, init: &Init, reply: &Reply) {
        self.sequence.forget(machine);
        self.requests.retain(|request| request.machine != *machine);
        for session in &init.sessions {
            self.allowed.insert((machine.clone(), session.session_id.clone()), session.allow.clone());
        }
        let restarts = !self.started.insert(machine.clone());
        let params = match reply.outputs.first() {
            Some(Output::Ready(ready)) => {
                self.steering.extend(ready.has(Feature::Steer).then(|| machine.clone()));
                ready.params_over(init.params)
            }
            _ => init.params,
        };
        // Without them, a reader would take a wake that expires after 2 s for a fault.
        if !restarts && params != self.params {
            let whose =
                if self.started.len() == 1 { String::new() } else { format!(" of {}", word(machine)) };
            let text = format!("parameters{whose}: {}", phrase::params(&params));
            let row = self.row(None, Shape::Note(Lane::World), text);
            self.sequence.tell(row);
        }
        if self.started.len() == 1 {
            self.params = params;
        }
        let verb = if restarts { "restarts" } else { "starts" };
        self.tell_of(machine, format!("{verb} with {}", phrase::sessions(&init.sessions)), Tone::Plain);
    }

    pub(super) fn change_session(&mut self, machine: &MachineId, session: &Session) {
        let allowed =
            self.allowed.insert((machine.clone(), session.session_id.clone()), session.allow.clone());
        let text = phrase::session_change(session, &allowed.unwrap_or_default());
        self.tell_of_session(machine, &session.session_id, text);
    }

    /// The lane of a session, if the run has one of that name.
    pub(super) fn session_lane(&self, machine: &MachineId, session: &SessionId) -> Option<Lane> {
        let key = (machine.clone(), session.clone());
        self.allowed.contains_key(&key).then_some(Lane::Session(key.0, key.1))
    }

    pub(super) fn tell_of_session(&mut self, machine: &MachineId, session: &SessionId, text: String) {
        let lane = Lane::Session(machine.clone(), session.clone());
        let row = self.row(Some(machine), Shape::Note(lane), text);
        self.sequence.tell(row);
    }

    /// As in `holds m3 waiting; m1, m2 delivered`.
    pub(super) fn tell_holdings(&mut self, machine: &MachineId, messages: &[HeldMessage]) {
        let mut groups = Vec::new();
        for &state in MessageState::ALL {
            let mut held = messages.iter().filter(|held| held.state == state).peekable();
            if held.peek().is_some() {
                let names = list(held.map(|held| self.names.of(&held.message_id, self.now).name.clone()));
                groups.push(format!("{names} {state}"));
            }
        }
        let text =
            if groups.is_empty() { "holds nothing".into() } else { format!("holds {}", groups.join("; ")) };
        // A scenario asks once for each message that it has an expectation of.
        let holdings = (self.now, text);
        if self.holdings.insert(machine.clone(), holdings.clone()).as_ref() != Some(&holdings) {
            self.tell_of(machine, holdings.1, Tone::Plain);
        }
    }
}
