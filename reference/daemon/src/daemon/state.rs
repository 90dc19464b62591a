//! The core, with all that its steps have come to since the last commit.

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
};

use inbox_protocol::open::{
    Call, Caller, EventKind, Expiry, FileOutcome, Init, Input, InputKind, Kind, MachineId, Message,
    MessageId, OfferOutcome, Output, Params, Reason, Receipt, RefusedBy, SessionId, Timestamp, shorten,
};
use inbox_reference::{Core, OpenStep, Record, Write, rejection};
use serde_json::Value;

use super::{
    Refusal,
    backlog::Backlogs,
    catalog::Catalog,
    chains::Chains,
    events::EventLog,
    fates::Fates,
    handle::{Answer, Responder},
    notes::Note,
    sent::SentMail,
    sessions::Registration,
};
use crate::{
    CarryAnswer,
    bodies::word,
    metrics::{Metric, Metrics},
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
    /// Those who want all that is stored, once it is.
    pub backups: Vec<Responder<Vec<Record>>>,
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
    pub catalog: Catalog,
    pub chains: Chains,
    pub fates: Fates,
    pub events: EventLog,
    pub metrics: Metrics,
    sent: SentMail,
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
            catalog: Catalog::new(machine.clone(), &[]),
            chains: Chains::default(),
            fates: Fates::default(),
            events: EventLog::default(),
            metrics: Metrics::default(),
            sent: SentMail::default(),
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
        self.catalog = Catalog::new(self.machine.clone(), &records);
        self.events = EventLog::new(&records);
        self.sent = SentMail::new(&records, &self.machine, &self.params, self.now, &mut self.batch.writes);
        let stored_fates = Fates::new(&records);
        self.forget_removed_sessions();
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
        self.store_changed_fates(&stored_fates);
        self.absorb(Input::new(InputKind::Init(Box::new(init)), self.now), step);
    }

    /// Drops the core, as a kill would. The sessions are facts about the world, so they stay.
    pub fn stop(&mut self, failure: String) {
        self.core = None;
        self.failure = failure;
        self.fates.watched.clear();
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
        let call = self.submit(caller, request);
        self.open_requests.insert(call, responder);
        self.batch.requests.push(call);
    }

    /// Takes an `after_turn` request, whose receipt hangs on nothing.
    pub fn queue(&mut self, caller: Caller, request: Value) -> Result<Receipt, Refusal> {
        let call = self.submit(caller, request);
        let receipt = self.batch.receipts.extract_if(.., |(answered, _)| *answered == call).next();
        receipt.map(|(_, receipt)| receipt).ok_or_else(|| self.storage_error())
    }

    /// The core cannot forget a session, so a request that names a removed one does not get to it.
    fn submit(&mut self, caller: Caller, request: Value) -> Call {
        let call = self.next_call();
        let is_local = request["machine"].as_str().is_none_or(|machine| *machine == *self.machine);
        let named = [request["session_id"].as_str().filter(|_| is_local), request["from"].as_str()];
        let removed = named.into_iter().flatten().find(|id| self.is_removed(id)).map(String::from);
        let from =
            request["from"].as_str().map(SessionId::from).filter(|id| self.check_owner(&caller, id).is_ok());
        let admitted = match removed {
            Some(id) => Err((Reason::UnknownSession, format!("the session {id:?} was removed"))),
            None => self.chains.admit(from, &request, self.now),
        };
        match admitted {
            Ok(()) => self.tell(InputKind::Inject { call, caller, request }),
            Err((reason, detail)) => self.batch.receipts.push((call, rejection(&request, reason, detail))),
        }
        call
    }

    pub fn carry_answered(&mut self, call: Call, message: &Message, answer: CarryAnswer) {
        let detail = match &answer {
            CarryAnswer::Filed | CarryAnswer::Offline => None,
            CarryAnswer::Unreachable => {
                Some("no answer came through the hub, or the config names none".into())
            }
            CarryAnswer::Refused { by, detail } => {
                let who = if *by == RefusedBy::Hub { "the hub" } else { &message.machine };
                Some(format!(
                    "{who} refused it: {}",
                    shorten(detail.as_deref().unwrap_or("no reason given"), 200)
                ))
            }
        };
        self.explain(&message.message_id, detail);
        let input = answer.into_input(call);
        if let InputKind::CarryResult { outcome, .. } = &input {
            self.metrics.count(Metric::Carries, &word(outcome));
        }
        self.tell(input);
    }

    pub fn file(&mut self, mut message: Message) -> Result<(FileOutcome, Option<String>), Refusal> {
        self.core()?;
        let refused = |detail: &str| Ok((FileOutcome::Refused, Some(detail.into())));
        if self.is_removed(&message.session_id) && !self.catalog.holds(&message.message_id) {
            return refused("there is no such session");
        }
        if message.kind == Kind::Notice {
            match self.sent.admit(message, &self.params, self.now, &mut self.batch.writes) {
                Some(notice) => message = notice,
                None => return refused("it answers no message that went there and asked for a notice"),
            }
        }
        let call = self.next_call();
        match self.ask(InputKind::File { call, message: Box::new(message) }) {
            Some(Output::FileResult { outcome, detail, .. }) => Ok((outcome, detail)),
            _ => Err(self.storage_error()),
        }
    }

    pub fn read(&mut self, session_id: SessionId) -> Result<Vec<Message>, Refusal> {
        let call = self.next_call();
        self.fetch(InputKind::Read { call, session_id })
    }

    /// Reads one message, if it is expired or unconfirmed.
    pub fn read_one(
        &mut self,
        session_id: SessionId,
        message_id: MessageId,
    ) -> Result<Option<Message>, Refusal> {
        let call = self.next_call();
        Ok(self.fetch(InputKind::ReadOne { call, session_id, message_id })?.pop())
    }

    fn fetch(&mut self, read: InputKind) -> Result<Vec<Message>, Refusal> {
        match self.ask(read) {
            Some(Output::Mail { messages, .. }) => {
                messages.iter().for_each(|message| self.chains.arrives(message, self.now));
                Ok(messages)
            }
            _ => Err(self.storage_error()),
        }
    }

    /// Gives the core an input, if it is running.
    pub fn tell(&mut self, kind: InputKind) {
        self.ask(kind);
    }

    /// The same, for an input that is answered in its own reply.
    pub fn ask(&mut self, kind: InputKind) -> Option<Output> {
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
            for write in writes {
                if let Some((message, moved)) = self.catalog.follow(&write) {
                    self.message_moved(&message, moved);
                }
                self.batch.writes.push(write);
            }
            self.next_tick = reply.next_tick_ms;
            if self.tracing {
                let (machine, reply) = (self.machine.clone(), reply.clone());
                self.batch.events.push(EventKind::Exchange { machine, input, reply, lost: false });
            }
            for output in reply.outputs {
                match output {
                    Output::Offer { call, session_id, messages } => match self.shut_door(&session_id) {
                        None => {
                            messages.iter().for_each(|message| self.chains.arrives(message, self.now));
                            self.batch.offers.push((call, session_id, messages));
                        }
                        Some(outcome) => {
                            let input = Input::new(InputKind::OfferResult { call, outcome }, self.now);
                            let step = self.core.as_mut()?.handle_open(&input);
                            steps.push_back((input, step));
                        }
                    },
                    Output::Carry { call, message } => {
                        self.batch.writes.extend(self.sent.add(&message));
                        self.batch.carries.push((call, message));
                    }
                    Output::Receipt { call, mut receipt } => {
                        if receipt.reason == Some(Reason::QueueFull) {
                            let limit = self.params.queue_capacity;
                            receipt.detail =
                                Some(format!("the session's queue is full: `queue_capacity` is {limit}"));
                        }
                        self.batch.receipts.push((call, receipt));
                    }
                    Output::Expired { message_id, expiry, .. } => {
                        self.batch.expiries.push((message_id, expiry))
                    }
                    Output::Mail { .. } | Output::FileResult { .. } | Output::CancelResult { .. } => {
                        answer = Some(output)
                    }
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
        if self.is_running() {
            self.events.store(&mut self.batch.writes);
        }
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
        batch.backups.drain(..).for_each(|responder| _ = responder.send(Err(self.storage_error())));
        batch.answers.drain(..).for_each(|answer| answer(Some(self.storage_error())));
        self.drop_open_requests();
    }

    /// DUR-1: a stored request that hangs on an offer gets no receipt. The retry of its key does.
    pub fn drop_open_requests(&mut self) {
        self.open_requests.clear();
    }

    pub fn storage_error(&self) -> Refusal {
        Refusal::Storage(self.failure.clone())
    }

    pub fn next_call(&mut self) -> Call {
        self.last_call.0 += 1;
        self.last_call
    }
}
