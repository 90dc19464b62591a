//! Starting, calling and killing nodes.

use std::sync::Arc;

use inbox_protocol::open::{Event, EventKind, Feature, Input, InputKind, NodeError, Output, Profile, Reply};

use super::{Flow, World, applies, check_needs, doors::Offer, machine::Process};
use crate::{
    Ending,
    cluster::declaration,
    host::Host,
    scenario::{Crash, InputType, Label},
};

/// How many ticks and answers a node can bring on itself at one instant, apart from those for its mail.
const SPINS: u64 = 1_000;
/// Several times what one message, with its notices, needs on one machine.
const SPINS_PER_MESSAGE: u64 = 32;
const QUOTED_CHARS: usize = 400;

impl World<'_> {
    pub(super) fn start(&mut self, index: usize) -> Flow {
        let machine = &mut self.machines[index];
        applies(!machine.is_running() && self.network.is_powered(index))?;
        let sessions = machine.sessions.values_mut().map(|live| live.announce(None)).collect();
        let init = Host::init(&machine.id, self.proposed, sessions);
        self.exchange(index, init, None)?;
        self.answer_doors(index)
    }

    /// Only `durable` promises anything about a kill while a call is open.
    pub(super) fn may_kill(&self, index: usize) -> bool {
        self.machines[index].has(Profile::Durable) || !self.ledger.has_open_call(index)
    }

    pub(super) fn kill(&mut self, index: usize) -> Flow {
        applies(self.machines[index].is_running() && self.may_kill(index))?;
        self.cut_off_offers(index);
        self.cut_off_carries(index);
        if !self.machines[index].has(Profile::Wake) {
            self.abort_turns(index);
        }
        let machine = &mut self.machines[index];
        machine.host.kill();
        machine.process = Process::default();
        self.ledger.killed(&machine.place(index, self.now));
        self.network.set_online(index, false);
        let kill = EventKind::Kill { machine: machine.id.clone(), now_ms: machine.clock.read(self.now) };
        self.emit(kill).map(drop)
    }

    /// Gives a running node an input, and lets the doors answer what it offers.
    pub(super) fn give(&mut self, index: usize, input: InputKind) -> Flow {
        applies(self.machines[index].is_running())?;
        self.exchange(index, input, None)?;
        self.answer_doors(index)
    }

    /// One input and its reply. The offers in it wait for [`Self::answer_doors`]. Unless the input is `init`,
    /// the node must be running.
    pub(super) fn exchange(
        &mut self,
        index: usize,
        kind: InputKind,
        label: Option<&Label>,
    ) -> Flow<Arc<Event>> {
        let input = self.input(index, kind);
        let answered = self.machines[index].host.exchange(&input)?;
        self.take_reply(index, input, answered, label)
    }

    /// An input that the node is about to be given.
    pub(super) fn input(&mut self, index: usize, kind: InputKind) -> Input {
        let mut input = Input::new(kind, self.machines[index].clock.read(self.now));
        input.monotonic_ms = Some(self.now);
        self.totals.inputs += 1;
        input
    }

    /// Records what came of an input, and acts on it.
    pub(super) fn take_reply(
        &mut self,
        index: usize,
        input: Input,
        answered: Result<Reply, NodeError>,
        label: Option<&Label>,
    ) -> Flow<Arc<Event>> {
        let id = self.machines[index].id.clone();
        let mut reply = match answered.and_then(|reply| self.check_reply(index, &input, reply)) {
            Ok(reply) => reply,
            Err(error) => {
                self.emit(EventKind::Broken { machine: id, input, error })?;
                return Err(Ending::Broken.into());
            }
        };
        // The oracle keeps events as evidence, and a list of one output has room for four.
        reply.outputs.shrink_to_fit();
        let trap = self.spring_trap(index, &input.kind);
        let lost = trap.as_ref().is_some_and(|trap| trap.lose_reply)
            && self.machines[index].has(Profile::Durable)
            && !reply.outputs.iter().any(|output| matches!(output, Output::Mail { .. }));

        let event = self.emit(EventKind::Exchange { machine: id, input, reply, lost })?;
        self.ledger.follow(&event, label, &self.machines[index].place(index, self.now));
        if let EventKind::Exchange { input, reply, lost: false, .. } = &event.kind {
            self.act_on(index, &input.kind, reply)?;
        }
        match trap {
            Some(trap) if self.may_kill(index) => {
                self.kill(index)?;
                if trap.restart {
                    self.start(index)?;
                }
            }
            Some(trap) => self.machines[index].trap = Some(trap),
            None => {}
        }
        Ok(event)
    }

    /// The trap that this input springs, if it does.
    fn spring_trap(&mut self, index: usize, input: &InputKind) -> Option<Crash> {
        self.machines[index].trap.take_if(|trap| {
            let input = InputType::from(input);
            if !trap.after.map_or(input != InputType::Init, |after| after == input) {
                return false;
            }
            let is_sprung = trap.skip == 0;
            trap.skip = trap.skip.saturating_sub(1);
            is_sprung
        })
    }

    /// Takes a node's declaration, and refuses a reply that the run cannot go on from.
    fn check_reply(&mut self, index: usize, input: &Input, reply: Reply) -> Result<Reply, NodeError> {
        let machine = &mut self.machines[index];
        let mut problem = None;
        match input.kind {
            InputKind::Init(_) => match declaration(&reply) {
                Ok(ready) => {
                    machine.claims = ready.claims();
                    machine.params = ready.params_over(self.proposed);
                }
                Err(unusable) => problem = Some(unusable),
            },
            InputKind::Tick | InputKind::OfferResult { .. } | InputKind::CarryResult { .. } => {
                machine.spins += 1;
                if machine.spins > SPINS + SPINS_PER_MESSAGE * self.mail {
                    problem = Some(spinning(&input.kind, &reply));
                }
            }
            _ => {}
        }
        for output in &reply.outputs {
            if let Output::Receipt { call, .. }
            | Output::FileResult { call, .. }
            | Output::CancelResult { call, .. }
            | Output::Mail { call, .. }
            | Output::State { call, .. } = output
                && !(1..=machine.highest_call.0).contains(&call.0)
            {
                problem = Some(format!("it answers call {call}, which nobody made: echo the input's `call`"));
            }
        }
        let Some(problem) = problem else { return Ok(reply) };
        let line = serde_json::to_string(&reply).ok().map(|line| line.chars().take(QUOTED_CHARS).collect());
        Err(NodeError { line, ..machine.host.error(problem) })
    }

    fn act_on(&mut self, index: usize, input: &InputKind, reply: &Reply) -> Flow {
        self.machines[index].process.timer = reply.next_tick_ms;
        for output in &reply.outputs {
            match output {
                Output::Ready(ready) => {
                    // Later, other claims are a breach, which the oracle reports.
                    if self.totals.inputs <= self.machines.len() as u64 {
                        check_needs(self.scenario, ready)?;
                    }
                    self.network.set_online(index, self.machines[index].is_online());
                }
                Output::Offer { call, session_id, messages } => {
                    let machine = &mut self.machines[index];
                    let session = machine.sessions.get_index_of(session_id);
                    let is_between_steps = machine.has(Feature::Steer)
                        && matches!(input, InputKind::ToolCall { session_id: caller } if caller == session_id);
                    let turn =
                        session.filter(|_| is_between_steps).map(|it| machine.sessions[it].turns_ended);
                    machine.process.offers.push_back(Offer::new(*call, session, messages, turn));
                }
                Output::Carry { call, message } => self.begin_carry(index, *call, message),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn forgive_spinning(&mut self) {
        self.machines.values_mut().for_each(|machine| machine.spins = 0);
    }
}

fn spinning(input: &InputKind, reply: &Reply) -> String {
    if *input == InputKind::Tick && reply.outputs.is_empty() {
        "it keeps asking for a tick at the same instant: `next_tick_ms` is a time after `now_ms`, not a delay"
    } else {
        "it keeps making attempts at the same instant, and never settles"
    }
    .into()
}
