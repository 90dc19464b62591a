//! The state machine. Each file adds one concern's methods to [`Core`].
//!
//! A handler changes messages only through `ledger`, which keeps the indexes, the agenda and the batch
//! of writes in step. No handler starts a queued message's attempt: that is left to `do_what_is_due`.

mod agenda;
mod cancel;
mod carrier;
mod deadline;
mod door;
mod inject;
mod ledger;
mod mailbox;
mod notice;
mod pacing;
mod start;
mod status;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    mem,
};

use inbox_protocol::open::{
    Call, Input, InputKind, MachineId, MessageId, Output, Params, Reply, SessionId, Timestamp,
};

use self::{
    agenda::{Agenda, Task},
    carrier::{OpenCarry, Peer},
    door::OpenOffer,
    inject::KeyScope,
    ledger::Held,
    mailbox::Mailbox,
};
pub use self::{
    ledger::maker_of,
    notice::notice_text,
    start::FEATURES,
    status::{Hold, Status, WaitReason, Withdrawal},
};
use crate::record::{Counter, Seen, Serial, Write};

/// What one input comes to. The writes must be stored, all or none, before the reply is let out (DUR-1).
#[derive(Debug)]
#[must_use]
pub struct Step<R = inbox_protocol::Reply> {
    /// The reply.
    pub reply: R,
    /// The changes to the store, in order.
    pub writes: Vec<Write>,
}

/// A step whose reply can hold the outputs of features.
pub type OpenStep = Step<Reply>;

impl OpenStep {
    fn into_core(self) -> Step {
        Step { reply: self.reply.into_core(), writes: self.writes }
    }
}

/// One machine's node, with no I/O and no clock of its own.
// The hash maps are only looked up in, never walked, so their order cannot leak into a reply.
pub struct Core {
    machine: MachineId,
    params: Params,
    /// Whether it reads the features' fields in what it takes in.
    has_features: bool,
    now: Timestamp,
    counter: Option<Counter>,

    /// Boxed, since a tree that grows at one end leaves its nodes half empty.
    messages: BTreeMap<Serial, Box<Held>>,
    by_id: HashMap<MessageId, Serial>,
    by_key: HashMap<KeyScope, Serial>,
    /// Finished messages, by the last instant at which they are kept.
    finished: BTreeSet<(Timestamp, Serial)>,
    seen: HashSet<Seen>,
    /// The same, by when they were filed.
    seen_order: BTreeSet<(Timestamp, Seen)>,

    mailboxes: BTreeMap<SessionId, Mailbox>,
    peers: BTreeMap<MachineId, Peer>,
    agenda: Agenda,
    /// The deadlines of unread mail that is in no open attempt. They come before the whole agenda (TTL-1).
    deadlines: BTreeSet<(Timestamp, Serial)>,
    /// Retry waits by their start, to find those that a step of the clock voids.
    backoffs: BTreeSet<(Timestamp, Serial)>,
    /// The same for the waits between probes.
    probe_waits: BTreeSet<(Timestamp, MachineId)>,

    last_call: Call,
    offers: BTreeMap<Call, OpenOffer>,
    carries: BTreeMap<Call, OpenCarry>,

    outputs: Vec<Output>,
    writes: Vec<Write>,
}

impl Core {
    /// [`Core::handle_open`] in the core's types.
    pub fn handle(&mut self, input: &inbox_protocol::Input) -> Step {
        self.handle_open(&input.clone().into()).into_core()
    }

    /// Takes one input. An `init` belongs to [`Core::start_open`], and here counts as a tick.
    pub fn handle_open(&mut self, input: &Input) -> OpenStep {
        if let InputKind::Inspect { call } = input.kind {
            self.inspect(call);
            return self.finish_step();
        }
        self.now = input.now_ms;
        self.prune();
        self.void_waits_from_the_future();
        self.drop_stale_mail();
        match &input.kind {
            InputKind::ToolCall { session_id } => self.steer(session_id),
            InputKind::Session(session) => self.learn_session(session),
            InputKind::Inject { call, caller, request } => self.inject(*call, caller, request),
            InputKind::OfferResult { call, outcome } => self.offer_answered(*call, *outcome),
            InputKind::CarryResult { call, outcome, by } => self.carry_answered(*call, *outcome, *by),
            InputKind::File { call, message } => self.file(*call, message),
            InputKind::Read { call, session_id } => self.read(*call, session_id),
            InputKind::ReadOne { call, session_id, message_id } => {
                self.read_one(*call, session_id, message_id)
            }
            InputKind::Cancel { call, caller, message_id } => self.cancel(*call, caller, message_id),
            _ => {}
        }
        self.do_what_is_due();
        self.finish_step()
    }

    fn do_what_is_due(&mut self) {
        self.drop_stale_mail();
        while let Some(task) = self.agenda.pop_due(self.now) {
            match task {
                Task::Offer(session_id) => self.offer_next(&session_id),
                Task::Carry(lane) => self.carry_head(&lane),
                Task::Probe(machine) => self.probe(&machine),
                Task::Lapse(serial) => self.lapse(serial),
            }
        }
    }

    /// CLOCK-1: a wait that began in the future was cut by a step back, and is over. Any other ends
    /// within `last_retry_ms` of now, so this needs no memory of the clock's last reading.
    fn void_waits_from_the_future(&mut self) {
        while let Some(&(_, serial)) = self.backoffs.last().filter(|(since, _)| *since > self.now) {
            self.update(serial, |entry| entry.backoff = None);
        }
        while let Some((_, machine)) = self.probe_waits.last().filter(|(since, _)| *since > self.now).cloned()
        {
            self.update_pace(&machine, |pace| pace.last_carry = None);
        }
    }

    fn next_call(&mut self) -> Call {
        self.last_call.0 += 1;
        self.last_call
    }

    fn finish_step(&mut self) -> OpenStep {
        let next_deadline = self.deadlines.first().map(|(deadline, _)| *deadline);
        let next_tick = self.agenda.next().into_iter().chain(next_deadline).min();
        // A harness keeps replies, and a growing list would leave most of them three quarters empty.
        let mut outputs = Vec::with_capacity(self.outputs.len());
        outputs.append(&mut self.outputs);
        let reply = Reply::new(outputs, next_tick);
        Step { reply, writes: mem::take(&mut self.writes) }
    }
}
