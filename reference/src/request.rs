//! Reading a request, and writing its receipt.

use inbox_protocol::{
    DeliveryEffective, DeliveryRequested, IdempotencyStatus, Importance, Kind, MAX_EXPIRES_IN_MS, MachineId,
    Message, MessageId, Millis, Reason, Receipt, SessionId, Text,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAX_KEY_BYTES: usize = 255;

/// The mode that a well-formed request names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// After the current turn.
    AfterTurn,
    /// At once if possible, and else after the turn.
    Now,
    /// At once or not at all.
    Immediate,
}

const DELIVERIES: &[(&str, Delivery)] =
    &[("after_turn", Delivery::AfterTurn), ("now", Delivery::Now), ("immediate", Delivery::Immediate)];
const IMPORTANCES: &[(&str, Importance)] =
    &[("low", Importance::Low), ("normal", Importance::Normal), ("high", Importance::High)];
const KINDS: &[(&str, Kind)] = &[("message", Kind::Message), ("user_turn", Kind::UserTurn)];

/// A well-formed request, after defaults.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub machine: MachineId,
    pub session_id: SessionId,
    pub text: Text,
    pub delivery: Delivery,
    pub strict: bool,
    pub key: Option<Text>,
    pub source: Text,
    pub importance: Importance,
    pub kind: Kind,
    pub notify_when_idle: bool,
    pub from: Option<SessionId>,
    pub options: Options,
}

/// What a request asks of the features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Options {
    pub steer: bool,
    pub expires_in_ms: Option<Millis>,
    pub notify_undelivered: bool,
}

impl Options {
    fn parse(request: &Fields) -> Result<Self, String> {
        Ok(Self {
            steer: flag(request, "steer")?,
            expires_in_ms: lifetime(request, "expires_in_ms")?,
            notify_undelivered: flag(request, "notify_undelivered")?,
        })
    }

    /// Those of the request that made `message`.
    pub fn of(message: &Message) -> Self {
        Self {
            steer: message.steer(),
            expires_in_ms: message.expires_in_ms(),
            notify_undelivered: message.bounce_to().is_some(),
        }
    }
}

/// What keeps a request from being delivered at once: a row of the contract's session table.
#[derive(Clone, Copy)]
pub(crate) enum Obstacle {
    Remote,
    Busy,
    Unavailable,
}

impl Request {
    /// REQ-1. The error says, for people, what is malformed.
    pub fn parse(value: &Value, here: &MachineId, has_features: bool) -> Result<Self, String> {
        if !value.is_object() {
            return Err("a request is a JSON object".into());
        }
        let value = &Fields(value);
        let required = |name: &str| format!("`{name}` is required");
        let request = Self {
            machine: string(value, "machine")?.map_or_else(|| here.clone(), Into::into),
            session_id: string(value, "session_id")?.ok_or_else(|| required("session_id"))?.into(),
            text: string(value, "text")?.ok_or_else(|| required("text"))?.into(),
            delivery: word(value, "delivery", DELIVERIES)?.ok_or_else(|| required("delivery"))?,
            strict: flag(value, "strict")?,
            key: key(value)?.map(Into::into),
            source: string(value, "source")?.unwrap_or("external_inbox").into(),
            importance: word(value, "importance", IMPORTANCES)?.unwrap_or(Importance::Normal),
            kind: word(value, "kind", KINDS)?.unwrap_or(Kind::Message),
            notify_when_idle: flag(value, "notify_when_idle")?,
            from: string(value, "from")?.map(Into::into),
            options: if has_features { Options::parse(value)? } else { Options::default() },
        };
        if request.notify_when_idle && request.from.is_none() {
            return Err("`notify_when_idle` needs `from`".into());
        }
        if request.options.notify_undelivered && request.from.is_none() {
            return Err("`notify_undelivered` needs `from`".into());
        }
        Ok(request)
    }

    /// The contract's session table (AC-1, AC-2, AC-4): why the message is queued, or why it is rejected.
    pub fn behind(&self, obstacle: Obstacle) -> Result<Reason, Reason> {
        let (downgraded, rejected) = match obstacle {
            Obstacle::Remote => (Reason::DowngradedRemote, Reason::Remote),
            Obstacle::Busy => (Reason::DowngradedBusy, Reason::Busy),
            Obstacle::Unavailable => (Reason::DowngradedUnavailable, Reason::Unavailable),
        };
        match self.delivery {
            Delivery::AfterTurn => Ok(Reason::Queued),
            Delivery::Now if !self.strict => Ok(downgraded),
            Delivery::Now | Delivery::Immediate => Err(rejected),
        }
    }

    /// Its receipt, which accepts it if there is a message.
    pub fn receipt(&self, reason: Reason, message_id: Option<MessageId>) -> Receipt {
        receipt(Some(self.delivery), self.key.is_some(), reason, message_id)
    }
}

/// The receipt that rejects `request`, however malformed it is. A program around the core uses it for
/// requests that cannot reach the core: `storage_error`, or a body that is no JSON.
pub fn rejection(request: &Value, reason: Reason, detail: impl Into<String>) -> Receipt {
    let request = &Fields(request);
    let delivery = word(request, "delivery", DELIVERIES).ok().flatten();
    let keyed = matches!(key(request), Ok(Some(_)));
    Receipt { detail: Some(detail.into()), ..receipt(delivery, keyed, reason, None) }
}

/// The contract's reason table (AC-6).
fn receipt(
    delivery: Option<Delivery>,
    keyed: bool,
    reason: Reason,
    message_id: Option<MessageId>,
) -> Receipt {
    let downgraded =
        matches!(reason, Reason::DowngradedBusy | Reason::DowngradedRemote | Reason::DowngradedUnavailable);
    let queued = downgraded || reason == Reason::Queued;
    let accepted = message_id.is_some();
    Receipt {
        accepted,
        queued: Some(queued),
        downgraded: Some(downgraded),
        delivery_requested: Some(match delivery {
            Some(Delivery::AfterTurn) => DeliveryRequested::AfterTurn,
            Some(Delivery::Now) => DeliveryRequested::Now,
            Some(Delivery::Immediate) => DeliveryRequested::Immediate,
            None => DeliveryRequested::Unknown,
        }),
        delivery_effective: Some(match (accepted, queued) {
            (false, _) => DeliveryEffective::None,
            (true, true) => DeliveryEffective::AfterTurn,
            (true, false) => DeliveryEffective::Immediate,
        }),
        idempotency_status: Some(match reason {
            Reason::IdempotencyConflict => IdempotencyStatus::Conflict,
            _ if keyed => IdempotencyStatus::New,
            _ => IdempotencyStatus::None,
        }),
        reason: Some(reason),
        message_id,
        detail: None,
    }
}

/// A request's fields.
struct Fields<'a>(&'a Value);

impl<'a> Fields<'a> {
    /// A request has few fields, so a search costs a fraction of hashing the name.
    fn get(&self, name: &str) -> &'a Value {
        let mut fields = self.0.as_object().into_iter().flatten();
        fields.find(|(field, _)| *field == name).map_or(&Value::Null, |(_, value)| value)
    }
}

fn string<'a>(request: &Fields<'a>, name: &str) -> Result<Option<&'a str>, String> {
    match request.get(name) {
        Value::Null => Ok(None),
        Value::String(text) if !text.is_empty() => Ok(Some(text)),
        _ => Err(format!("`{name}` must be a non-empty string")),
    }
}

fn flag(request: &Fields, name: &str) -> Result<bool, String> {
    match *request.get(name) {
        Value::Null => Ok(false),
        Value::Bool(set) => Ok(set),
        _ => Err(format!("`{name}` must be true or false")),
    }
}

fn lifetime(request: &Fields, name: &str) -> Result<Option<Millis>, String> {
    // Every number in the range is exact as a float, and JSON's `7.0` is as whole as `7`.
    let (given, max) = (request.get(name), MAX_EXPIRES_IN_MS.0);
    match given.as_f64() {
        Some(ms) if ms.fract() == 0.0 && (1.0..=max as f64).contains(&ms) => Ok(Some(Millis(ms as u64))),
        _ if given.is_null() => Ok(None),
        _ => Err(format!("`{name}` must be a whole number from 1 to {max}")),
    }
}

fn word<T: Clone>(request: &Fields, name: &str, words: &[(&str, T)]) -> Result<Option<T>, String> {
    let given = request.get(name);
    if given.is_null() {
        return Ok(None);
    }
    let found = words.iter().find(|(word, _)| given == word);
    found.map(|(_, meaning)| Some(meaning.clone())).ok_or_else(|| {
        let known: Vec<_> = words.iter().map(|(word, _)| *word).collect();
        format!("`{name}` must be one of {}", known.join(", "))
    })
}

fn key<'a>(request: &Fields<'a>) -> Result<Option<&'a str>, String> {
    match string(request, "idempotency_key")? {
        Some(key) if key.len() > MAX_KEY_BYTES => {
            Err(format!("`idempotency_key` is over {MAX_KEY_BYTES} bytes"))
        }
        key => Ok(key),
    }
}
