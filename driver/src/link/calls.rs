//! Pairs answers with their calls.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use serde_json::{Map, Value};

use super::diagnose::Fault;
use crate::{
    CallError,
    wire::{Call, Start, UNSUPPORTED},
};

/// How many time-outs `start` gets: a runtime takes far longer to come up than to answer.
const START_TIMEOUTS: u32 = 6;

/// Whoever waits for an answer of some type.
pub(super) trait Asker: Send {
    /// Takes the answer. If that is not of its type, it comes back with what is wrong, and still waits.
    fn answer(self: Box<Self>, answer: &Value) -> Result<(), (Box<dyn Asker>, String)>;
    fn fail(self: Box<Self>, error: CallError);
}

type OnAnswer<A> = Box<dyn FnOnce(Result<A, CallError>) + Send>;

impl<A: serde::de::DeserializeOwned + 'static> Asker for OnAnswer<A> {
    fn answer(self: Box<Self>, answer: &Value) -> Result<(), (Box<dyn Asker>, String)> {
        match serde_path_to_error::deserialize(answer) {
            Ok(answer) => {
                self(Ok(answer));
                Ok(())
            }
            Err(cause) => Err((self, cause.to_string())),
        }
    }

    fn fail(self: Box<Self>, error: CallError) {
        self(Err(error));
    }
}

/// A call that has no id yet.
pub(super) struct Question {
    op: &'static str,
    optional: bool,
    fields: serde_json::Result<Value>,
    pub asker: Box<dyn Asker>,
}

impl Question {
    pub fn new<C: Call>(
        call: &C,
        on_answer: impl FnOnce(Result<C::Answer, CallError>) + Send + 'static,
    ) -> Self {
        let on_answer: OnAnswer<C::Answer> = Box::new(on_answer);
        Self {
            op: C::OP,
            optional: C::OPTIONAL,
            fields: serde_json::to_value(call),
            asker: Box::new(on_answer),
        }
    }
}

pub(super) struct OpenCall {
    op: &'static str,
    optional: bool,
    since: Instant,
    pub asker: Box<dyn Asker>,
}

impl OpenCall {
    /// Hands the answer over. After a fault, the asker is still to be told.
    pub fn settle(self, answer: &Value) -> Result<(), (Box<dyn Asker>, Fault)> {
        let Self { op, optional, asker, .. } = self;
        match &answer["error"] {
            Value::Null => {
                asker.answer(answer).map_err(|(asker, cause)| (asker, Fault::WrongAnswer { op, cause }))
            }
            error if optional && error == UNSUPPORTED => {
                asker.fail(CallError::Unsupported);
                Ok(())
            }
            Value::String(error) => Err((asker, Fault::Error { op, error: error.clone() })),
            error => Err((asker, Fault::Error { op, error: error.to_string() })),
        }
    }
}

/// The calls of one process.
#[derive(Default)]
pub(super) struct Calls {
    last_id: u64,
    open: BTreeMap<u64, OpenCall>,
}

impl Calls {
    /// Opens a call, and returns its line.
    pub fn open(&mut self, question: Question) -> Result<String, Fault> {
        let Question { op, optional, fields, asker } = question;
        self.last_id += 1;
        self.open.insert(self.last_id, OpenCall { op, optional, since: Instant::now(), asker });
        let mut line = Map::from_iter([("id".into(), self.last_id.into()), ("op".into(), op.into())]);
        if let Value::Object(fields) = fields.map_err(|cause| Fault::Io(cause.into()))? {
            line.extend(fields);
        }
        Ok(format!("{}\n", Value::Object(line)))
    }

    /// Closes the call that `answer` names.
    pub fn close(&mut self, answer: &Value) -> Result<OpenCall, Fault> {
        // JSON has one number type, so `7.0` is as whole as `7`.
        let id = answer["id"].as_f64().filter(|id| id.fract() == 0.0).ok_or(Fault::NoId)? as u64;
        let was_made = (1..=self.last_id).contains(&id);
        self.open.remove(&id).ok_or(if was_made { Fault::AnsweredTwice(id) } else { Fault::NeverAsked })
    }

    /// The oldest call that has had its time.
    pub fn overdue(&self, timeout: Duration) -> Option<Fault> {
        self.open.iter().find_map(|(&id, call)| {
            let waited = timeout.saturating_mul(if call.op == Start::OP { START_TIMEOUTS } else { 1 });
            (call.since.elapsed() >= waited).then_some(Fault::Silent { id, op: call.op, waited })
        })
    }

    /// The oldest open call's `op`.
    pub fn oldest(&self) -> Option<&'static str> {
        self.open.values().next().map(|call| call.op)
    }

    pub fn close_all(&mut self) -> impl Iterator<Item = Box<dyn Asker>> + use<> {
        std::mem::take(&mut self.open).into_values().map(|call| call.asker)
    }
}
