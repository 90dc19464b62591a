//! The core, with all that its steps have come to since the last commit.

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
};

use inbox_protocol::open::{
    Call, Caller, EventKind, Expiry, FileOutcome, Init, Input, InputKind, MachineId, Message, MessageId,
    OfferOutcome, Output, Params, Receipt, SessionId, Timestamp,
};
use inbox_reference::{Core, OpenStep, Record, Write};
use serde_json::Value;

use super::{
    Refusal,
    backlog::Backlogs,
    handle::{Answer, Responder},
    notes::Note,
    sessions::Registration,
};

/// The work of one commit: what to store, and what to let out once that is done.
#[derive(Default)]
pub(super) struct Batch {
    /// The one reading of the clock that all its inputs share.
    pub now: Timestamp,
    /// Whether it begins with `init`.
    pub starts: bool,
    pub writes: Vec<Write>,
    pub events: Vec<EventKind>,
    /// The same events, as lines of the trace.
    pub trace: String,
    pub offers: Vec<(Call, SessionId, Vec<Message>)>,
    pub carries: Vec<(Call, Message)>,
    pub expiries: Vec<(MessageId, Expiry)>,
    pub answers: Vec<Answer>,
    /// The requests that came in with it.
    requests: Vec<Call>,
    /// These can also be for requests of earlier batches, which hung on an offer.
    receipts: Vec<(Call, Receipt)>,
}

pub(super) struct State {
    pub machine: MachineId,
    pub params: Params,
    pub now: Timestamp,
    pub next_tick: Option<Timestamp>,
    pub sessions: BTreeMap<SessionId, Registration>,
    pub backlogs: Backlogs,
    pub batch: Batch,
    /// The daemon is shutting down, and opens no more offers.
    pub closing: bool,
    /// `None` from a failed commit until the store is reopened.
    core: Option<Core>,
    /// Why the last commit to fail did.
    failure: String,
    tracing: bool,
    last_call: Call,
    open_requests: BTreeMap<Call, Responder<Receipt>>,
}

impl State {
    pub fn new(machine: MachineId, params: Params, now: Timestamp, tracing: bool) -> Self {
        Self {
            machine,
            params,
            now,
            next_tick: None,
            sessions: BTreeMap::new(),
            backlogs: Backlogs::default(),
            batch: Batch::default(),
            closing: false,
            core: None,
            failure: String::new(),
            tracing,
            last_call: Call(0),
            open_requests: BTreeMap::new(),
        }
    }

    pub fn start(&mut self, records: Vec<Record>) {
        self.batch.starts = true;
        self.store_changed_sessions(&records);
        if !Note::Machine.is_in(&records) {
            self.batch.writes.push(Note::Machine.put(&self.machine));
        }
        // A trace that has missed a run cannot be taken up again.
        if !self.tracing && Note::Trace.is_in(&records) {
            self.batch.writes.push(Note::Trace.delete());
        }
        let sessions = self.sessions.values().map(Registration::for_core).collect();
        let init = Init::new(self.machine.clone(), Default::default(), self.params, sessions);
        let (core, step) = Core::start_open(&init, self.now, records);
        self.core = Some(core);
        self.absorb(Input::new(InputKind::Init(Box::new(init)), self.now), step);
    }

    /// Drops the core, as a kill would. The sessions are facts about the world, so they stay.
    pub fn stop(&mut self, failure: String) {
        self.core = None;
        self.failure = failure;
        self.next_tick = None;
        self.sessions.values_mut().for_each(Registration::orphan_offer);
    }

    pub fn is_running(&self) -> bool {
        self.core.is_some()
    }

    pub fn core(&self) -> Result<&Core, Refusal> {
        self.core.as_ref().ok_or_else(|| self.storage_error())
    }

    pub fn tick_if_due(&mut self) {
        let next_prune = self.core.as_ref().and_then(Core::next_prune);
        if self.next_tick.into_iter().chain(next_prune).any(|time| time <= self.now) {
            self.tell(InputKind::Tick);
        }
    }

    pub fn inject(&mut self, caller: Caller, request: Value, responder: Responder<Receipt>) {
        if !self.is_running() {
            _ = responder.send(Err(self.storage_error()));
            return;
        }
        let call = self.next_call();
        self.open_requests.insert(call, responder);
        self.batch.requests.push(call);
        self.tell(InputKind::Inject { call, caller, request });
    }

    pub fn file(&mut self, message: Message) -> Result<(FileOutcome, Option<String>), Refusal> {
        let call = self.next_call();
        match self.ask(InputKind::File { call, message: Box::new(message) }) {
            Some(Output::FileResult { outcome, detail, .. }) => Ok((outcome, detail)),
            _ => Err(self.storage_error()),
        }
    }

    pub fn read(&mut self, session_id: SessionId) -> Result<Vec<Message>, Refusal> {
        let call = self.next_call();
        match self.ask(InputKind::Read { call, session_id }) {
            Some(Output::Mail { messages, .. }) => Ok(messages),
            _ => Err(self.storage_error()),
        }
    }

    /// Gives the core an input, if it is running.
    pub fn tell(&mut self, kind: InputKind) {
        self.ask(kind);
    }

    /// The same, for an input that is answered in its own reply.
    fn ask(&mut self, kind: InputKind) -> Option<Output> {
        let input = Input::new(kind, self.now);
        let step = self.core.as_mut()?.handle_open(&input);
        self.absorb(input, step)
    }

    /// Adds a step to the batch. An offer that can go to no door is answered here and now, so that a
    /// `read` never finds its mail held back by one.
    fn absorb(&mut self, input: Input, step: OpenStep) -> Option<Output> {
        let mut answer = None;
        let mut steps = VecDeque::from([(input, step)]);
        while let Some((input, OpenStep { reply, writes })) = steps.pop_front() {
            self.batch.writes.extend(writes);
            self.next_tick = reply.next_tick_ms;
            if self.tracing {
                let (machine, reply) = (self.machine.clone(), reply.clone());
                self.batch.events.push(EventKind::Exchange { machine, input, reply, lost: false });
            }
            for output in reply.outputs {
                match output {
                    Output::Offer { call, session_id, messages } => match self.shut_door(&session_id) {
                        None => self.batch.offers.push((call, session_id, messages)),
                        Some(outcome) => {
                            let input = Input::new(InputKind::OfferResult { call, outcome }, self.now);
                            let step = self.core.as_mut()?.handle_open(&input);
                            steps.push_back((input, step));
                        }
                    },
                    Output::Carry { call, message } => self.batch.carries.push((call, message)),
                    Output::Receipt { call, receipt } => self.batch.receipts.push((call, receipt)),
                    Output::Expired { message_id, expiry, .. } => {
                        self.batch.expiries.push((message_id, expiry))
                    }
                    Output::Mail { .. } | Output::FileResult { .. } => answer = Some(output),
                    _ => {}
                }
            }
        }
        answer
    }

    /// The outcome of an offer to this session, if it is not to go to a door.
    fn shut_door(&self, session_id: &SessionId) -> Option<OfferOutcome> {
        match self.sessions.get(session_id).filter(|registration| registration.door.is_some()) {
            None => Some(OfferOutcome::Failed),
            Some(it) => {
                (self.closing || self.batch.starts && it.awaits_its_agent()).then_some(OfferOutcome::Busy)
            }
        }
    }

    pub fn take_batch(&mut self) -> Batch {
        Batch { now: self.now, ..mem::take(&mut self.batch) }
    }

    /// Answers everyone who waits for a batch that is stored.
    pub fn answer(&mut self, batch: &mut Batch) {
        for (call, receipt) in batch.receipts.drain(..) {
            if let Some(responder) = self.open_requests.remove(&call) {
                _ = responder.send(Ok(receipt));
            }
        }
        batch.answers.drain(..).for_each(|answer| answer(None));
    }

    /// Answers everyone who waits for a batch that is not.
    pub fn refuse(&mut self, batch: &mut Batch) {
        for call in batch.requests.drain(..) {
            if let Some(responder) = self.open_requests.remove(&call) {
                _ = responder.send(Err(self.storage_error()));
            }
        }
        batch.answers.drain(..).for_each(|answer| answer(Some(self.storage_error())));
        self.drop_open_requests();
    }

    /// DUR-1: a stored request that hangs on an offer gets no receipt. The retry of its key does.
    pub fn drop_open_requests(&mut self) {
        self.open_requests.clear();
    }

    fn storage_error(&self) -> Refusal {
        Refusal::Storage(self.failure.clone())
    }

    fn next_call(&mut self) -> Call {
        self.last_call.0 += 1;
        self.last_call
    }
}
