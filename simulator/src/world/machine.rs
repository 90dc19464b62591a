//! One machine, as the world sees it.

use std::collections::VecDeque;

use inbox_protocol::open::{Call, Claim, Claims, MachineId, Millis, Params, SessionId, Timestamp};
use indexmap::IndexMap;

use super::{doors::Offer, sessions::LiveSession};
use crate::{
    clock::Clock,
    host::Host,
    ledger::Place,
    scenario::{Crash, SessionSetup},
};

pub(super) struct Machine {
    pub id: MachineId,
    pub host: Host,
    pub clock: Clock,
    /// As the last `ready` declared them.
    pub claims: Claims,
    pub params: Params,
    pub sessions: IndexMap<SessionId, LiveSession>,
    pub trap: Option<Crash>,
    /// Whether the link to the hub is cut, and whether the link from it.
    pub cuts: [bool; 2],
    /// The highest call that any of its nodes was asked.
    pub highest_call: Call,
    /// The inputs that its node has brought on itself at this instant, within this step.
    pub spins: u64,
    /// What the last `inspect` that an `expect` made has cost, less what later ones have paid off.
    pub inspect_debt: usize,
    pub process: Process,
}

/// What a kill loses.
#[derive(Default)]
pub(super) struct Process {
    pub timer: Option<Timestamp>,
    /// Each process is asked from call 1, which exposes ids that are made of call numbers.
    calls: u64,
    /// Offers that no door has seen yet.
    pub offers: VecDeque<Offer>,
    /// Sessions that a door's answer has changed, and that the node is about to hear of.
    pub news: VecDeque<usize>,
}

impl Machine {
    pub fn new(id: MachineId, host: Host, clock: Clock, setups: &IndexMap<SessionId, SessionSetup>) -> Self {
        Self {
            id,
            host,
            clock,
            claims: Claims::default(),
            params: Params::default(),
            sessions: setups.iter().map(|(id, setup)| (id.clone(), LiveSession::new(id, setup))).collect(),
            trap: None,
            cuts: [false; 2],
            highest_call: Call(0),
            spins: 0,
            inspect_debt: 0,
            process: Process::default(),
        }
    }

    pub fn has(&self, claim: impl Into<Claim>) -> bool {
        self.claims.has(claim)
    }

    pub fn is_running(&self) -> bool {
        self.host.is_running()
    }

    /// Whether the hub sees it as connected.
    pub fn is_online(&self) -> bool {
        self.is_running() && self.cuts != [true; 2]
    }

    pub fn next_call(&mut self) -> Call {
        self.process.calls += 1;
        self.highest_call = self.highest_call.max(Call(self.process.calls));
        Call(self.process.calls)
    }

    /// The world's time at which its node wants a tick.
    pub fn tick_due(&self) -> Option<Millis> {
        self.process.timer.map(|reading| self.clock.when(reading))
    }

    pub fn place(&self, machine: usize, now: Millis) -> Place<'_> {
        let filed_id_retention = self.params.filed_id_retention_ms;
        Place { machine, id: &self.id, claims: self.claims, clock: &self.clock, filed_id_retention, now }
    }
}
