//! The beats that tell how a machine stands: its start, its sessions and what it holds.

use inbox_protocol::open::{HeldMessage, Init, MachineId, MessageState, Output, Reply, Session, SessionId};

use super::Narrator;
use crate::{
    beat::{Lane, Shape, Tone},
    phrase,
    text::{list, word},
};

impl Narrator {
    pub(super) fn start(&mut self, machine: &MachineId, init: &Init, reply: &Reply) {
        self.script.forget(machine);
        self.requests.retain(|request| request.machine != *machine);
        for session in &init.sessions {
            self.allowed.insert((machine.clone(), session.session_id.clone()), session.allow.clone());
        }
        let restarts = !self.started.insert(machine.clone());
        let params = match reply.outputs.first() {
            Some(Output::Ready(ready)) => ready.params_over(init.params),
            _ => init.params,
        };
        // Without them, a reader would take a wake that expires after 2 s for a fault.
        if !restarts && params != self.params {
            let whose =
                if self.started.len() == 1 { String::new() } else { format!(" of {}", word(machine)) };
            let text = format!("parameters{whose}: {}", phrase::params(&params));
            let beat = self.beat(None, Shape::Note(Lane::World), text);
            self.script.tell(beat);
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

    pub(super) fn tell_of_session(&mut self, machine: &MachineId, session: &SessionId, text: String) {
        let lane = Lane::Session(machine.clone(), session.clone());
        let beat = self.beat(Some(machine), Shape::Note(lane), text);
        self.script.tell(beat);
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
