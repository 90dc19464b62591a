//! Turns the world's inputs into calls, and what the model was sent into outputs.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use inbox_protocol::open::{
    Call, Caller, CancelOutcome, Feature, Init, Input, InputKind, Kind, MachineId, Message, MessageId,
    Millis, Output, Params, Ready, Receipt, Reply, Session, SessionId, SessionState, Text, Timestamp,
    TurnEnd,
};
use inbox_simulator::{Ending, live::LiveNode};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Flow, Halt, NEEDS_CLOCK, Pool,
    mail::{Mailbag, Standing},
    runtime::Runtime,
    turns::{Arrival, Turns},
};
use crate::{
    link::lock,
    wire::{Cancel, Delivery, SendMessage},
};

/// A scenario that lets this much time pass is about time. Shorter waits only let deadlines pass, and take none.
const LONG_TIME: Millis = Millis(3_600_000);
/// How many sessions a runtime is asked to have in one run.
const MOST_SESSIONS: usize = 32;

/// The part of a request that a driver is given.
#[derive(Deserialize)]
struct Request {
    session_id: SessionId,
    text: Text,
    delivery: Delivery,
    strict: Option<bool>,
    idempotency_key: Option<String>,
    steer: Option<bool>,
}

/// A runtime, for the length of one run.
pub(super) struct Node {
    turns: Turns,
    ready: Ready,
    machine: Option<MachineId>,
    offers: u64,
    /// When each message was sent, and by whom.
    sends: HashMap<MessageId, (Instant, Caller)>,
}

impl Node {
    pub fn new(runtime: Runtime, ready: Ready) -> Self {
        let turns = Turns::new(runtime, Mailbag::new("".into()));
        Self { turns, ready, machine: None, offers: 0, sends: HashMap::new() }
    }

    pub fn answer(&mut self, input: &InputKind) -> Flow<Reply> {
        let answer = match input {
            InputKind::Init(init) => Some(self.init(init)?),
            InputKind::Inject { call, caller, request } => return self.inject(*call, caller, request),
            InputKind::Cancel { call, caller, message_id } => {
                Some(Output::CancelResult { call: *call, outcome: self.cancel(caller, message_id)? })
            }
            InputKind::Session(session) => self.follow(session).map(|()| None)?,
            InputKind::ToolCall { session_id } => {
                let at = self.turns.session(session_id)?;
                self.turns.step(at).map(|()| None)?
            }
            // An offer has arrived by the time that it is reported, and the runtime keeps its own time.
            _ => self.turns.read_calls(Duration::ZERO, None).map(|_| None)?,
        };
        Ok(Reply::new(answer.into_iter().chain(self.offers()).collect(), None))
    }

    fn init(&mut self, init: &Init) -> Flow<Output> {
        if self.machine.replace(init.machine.clone()).is_some() {
            self.turns.restart()?;
        } else {
            self.turns.mail = Mailbag::new(init.machine.clone());
        }
        // Only a session from before a kill has anything to do.
        (0..self.turns.sessions.len()).try_for_each(|at| self.turns.settle(at))?;
        for session in &init.sessions {
            let at = self.turns.session(&session.session_id)?;
            if session.state == SessionState::Busy {
                self.turns.start_turn(at)?;
            }
        }
        Ok(Output::Ready(Box::new(self.ready.clone())))
    }

    fn follow(&mut self, session: &Session) -> Flow {
        let at = self.turns.session(&session.session_id)?;
        if session.state == SessionState::Busy {
            self.turns.start_turn(at)
        } else if self.turns.sessions[at].is_idle() {
            Ok(())
        } else {
            self.turns.end_turn(at, session.turn_end.unwrap_or(TurnEnd::Completed))?;
            self.turns.settle(at)
        }
    }

    fn inject(&mut self, call: Call, caller: &Caller, request: &Value) -> Flow<Reply> {
        let Request { session_id, text, delivery, strict, idempotency_key, steer } =
            Request::deserialize(request)
                .map_err(|_| Halt::Skip("sends a malformed request, which a driver is never given".into()))?;
        let has = |feature| self.ready.has(feature);
        let send = SendMessage {
            session: session_id,
            text,
            delivery,
            strict: strict.filter(|_| has(Feature::Now) && has(Feature::Immediate)),
            idempotency_key: idempotency_key.filter(|_| has(Feature::Keys)),
            steer: steer.filter(|_| has(Feature::Steer)),
        };
        let (at, began) = (self.turns.session(&send.session)?, Instant::now());
        self.turns.settle_if_restless(at)?;
        let mut receipt = self.send(at, &send)?;
        self.check_key_age(&send)?;

        let has_own_id = receipt.message_id.is_some();
        let sent = self.turns.mail.record(&send, &mut receipt);
        let id = self.turns.mail.sent[sent].id.clone();
        self.sends.insert(id.clone(), (began, caller.clone()));
        if self.ready.has(Feature::Receipts) {
            receipt.message_id.take_if(|_| !has_own_id);
        } else {
            let Receipt { accepted, message_id, detail, .. } = receipt;
            receipt = Receipt { accepted, message_id, detail, ..Receipt::default() };
        }

        let is_urgent = delivery != Delivery::AfterTurn;
        self.turns.urgent = is_urgent.then_some(sent);
        if self.turns.sessions[at].is_idle() {
            self.turns.settle(at)?;
        }
        self.turns.urgent = None;
        if self.turns.mail.has_twin_in_other_lane(sent) {
            return Err(Halt::Skip("has one text wait in two lanes, which a model cannot tell apart".into()));
        }
        // An urgent request is decided by its offer. Other mail is filed by its receipt, and then offered.
        let holds_it = |arrival: &Arrival| arrival.messages.iter().any(|(arrived, _)| *arrived == id);
        let place =
            self.turns.arrivals.iter().position(holds_it).filter(|_| is_urgent).map_or(0, |at| at + 1);
        let mut outputs = self.offers();
        outputs.insert(place, Output::Receipt { call, receipt });
        Ok(Reply::new(outputs, None))
    }

    fn send(&mut self, at: usize, send: &SendMessage) -> Flow<Receipt> {
        self.turns.sessions.iter_mut().for_each(|session| session.conversation.expect(send.text.as_str()));
        let session = self.turns.sessions[at].name.clone();
        let idempotency_key = send.idempotency_key.as_deref().map(|key| self.turns.runtime.key(key));
        let mut receipt = self.turns.call(SendMessage { session, idempotency_key, ..send.clone() })?;
        self.turns.sessions[at].last_send = Some(Instant::now());
        receipt.message_id.take_if(|id| id.is_empty());
        if receipt.accepted && receipt.message_id.is_none() && self.ready.has(Feature::Cancel) {
            let problem = "the driver lists `cancel`, but gave no `message_id` for a `send` that it accepted";
            return Err(self.turns.runtime.link.error(problem).into());
        }
        Ok(receipt)
    }

    /// A key ages in real time, which the oracle does not see.
    fn check_key_age(&self, send: &SendMessage) -> Flow {
        let first = self.turns.mail.first_with_key(send).map(|first| &self.turns.mail.sent[first].id);
        let retention = Duration::from_millis(self.ready.params_over(Params::default()).key_retention_ms.0);
        match first.and_then(|id| self.sends.get(id)) {
            Some((sent, _)) if sent.elapsed() > retention => {
                Err(Halt::Skip("repeats a key after more real time than `key_retention_ms`".into()))
            }
            _ => Ok(()),
        }
    }

    fn cancel(&mut self, caller: &Caller, id: &MessageId) -> Flow<CancelOutcome> {
        if self.sends.get(id).is_some_and(|(_, sender)| sender != caller) {
            return Err(Halt::Skip("needs a second caller, and a driver has one".into()));
        }
        let sent = self.turns.mail.sent.iter().position(|mail| mail.id == *id);
        let mail = sent.map(|sent| &self.turns.mail.sent[sent]);
        let message_id =
            mail.and_then(|mail| mail.own_id.clone()).unwrap_or_else(|| format!("never-sent-{id}").into());
        let session =
            mail.map(|mail| &mail.session).or(self.turns.sessions.first().map(|session| &session.id));
        let at = self.turns.session(&session.cloned().unwrap_or_else(|| "any".into()))?;
        let session = self.turns.sessions[at].name.clone();
        let outcome = self.turns.call(Cancel { session, message_id })?.outcome;
        if let (Some(sent), CancelOutcome::Cancelled | CancelOutcome::Unconfirmed) = (sent, outcome)
            && self.turns.mail.sent[sent].is_awaited()
        {
            self.turns.mail.sent[sent].standing = Standing::NotOwed;
        }
        if self.turns.sessions[at].is_idle() {
            self.turns.settle(at)?;
        }
        Ok(outcome)
    }

    /// A turn that the harness starts can bring mail that was held back, and one that it is about to end may have
    /// been broken into. Either happened before the change.
    fn approach(&mut self, id: &SessionId, state: SessionState) -> Flow<bool> {
        let at = self.turns.session(id)?;
        if state == SessionState::Busy {
            self.turns.start_turn(at)?;
        } else if !self.turns.sessions[at].is_idle() {
            self.turns.linger(at)?;
        }
        Ok(!self.turns.arrivals.is_empty())
    }

    fn offers(&mut self) -> Vec<Output> {
        let machine = self.machine.clone().unwrap_or_else(|| "".into());
        let offer = |Arrival { session, messages }| {
            let message = |(message_id, text)| Message {
                message_id,
                machine: machine.clone(),
                session_id: session.clone(),
                kind: Kind::Message,
                caller: None,
                text,
                source: None,
                importance: None,
                notify: None,
                in_reply_to: None,
                notice: None,
                unknown: Default::default(),
            };
            self.offers += 1;
            let messages = Vec::into_iter(messages).map(message).collect();
            Output::Offer { call: Call(self.offers), session_id: session, messages }
        };
        self.turns.arrivals.drain(..).map(offer).collect()
    }
}

/// One run of the world. It takes a runtime from the pool, and gives it back if that is fit for another.
pub(super) struct Run {
    pool: Arc<Pool>,
    node: Option<Node>,
    began: Option<Timestamp>,
    is_running: bool,
    has_failed: bool,
}

impl Run {
    pub fn new(pool: Arc<Pool>) -> Self {
        Self { pool, node: None, began: None, is_running: false, has_failed: false }
    }

    fn with_node<T>(&mut self, act: impl FnOnce(&mut Node) -> Flow<T>) -> Result<T, Ending> {
        let node = self.node.take().map_or_else(|| self.pool.lease(), Ok);
        let result = node.map_err(Halt::from).and_then(|node| act(self.node.insert(node)));
        self.has_failed |= matches!(result, Err(Halt::Fail(_)));
        Ok(result?)
    }
}

impl LiveNode for Run {
    fn answer(&mut self, input: &Input) -> Result<Reply, Ending> {
        let retention = self.pool.ready.params_over(Params::default()).key_retention_ms;
        if input.now_ms.since(*self.began.get_or_insert(input.now_ms)) >= LONG_TIME.min(retention) {
            return Err(Ending::Skipped(NEEDS_CLOCK.into()));
        }
        if matches!(&input.kind, InputKind::Init(init) if init.sessions.len() > MOST_SESSIONS) {
            return Err(Ending::Skipped(format!(
                "has over {MOST_SESSIONS} sessions, and each may be a process"
            )));
        }
        self.is_running = true;
        self.with_node(|node| node.answer(&input.kind))
    }

    fn approach(&mut self, session: &SessionId, state: SessionState) -> Result<bool, Ending> {
        self.with_node(|node| node.approach(session, state))
    }

    fn is_running(&self) -> bool {
        self.is_running
    }

    fn kill(&mut self) {
        self.is_running = false;
        self.node.iter_mut().for_each(|node| node.turns.kill());
    }

    fn waits_in_vain(&self) -> Vec<(MessageId, String)> {
        self.node.as_ref().map(|node| node.turns.waits.clone()).unwrap_or_default()
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let Some(Node { turns, .. }) = self.node.take() else { return };
        let is_stuck = turns.sessions.iter().any(|session| session.is_stuck);
        let runtime = turns.finish();
        if self.is_running && !self.has_failed && !is_stuck && !runtime.is_runaway() {
            lock(&self.pool.idle).push(runtime);
        }
    }
}
