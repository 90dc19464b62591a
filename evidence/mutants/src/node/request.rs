//! Reads a request, and words a receipt.

use inbox_protocol::open::{
    Address, Call, Caller, DeliveryEffective, DeliveryRequested, Feature, IdempotencyStatus, Importance,
    Kind, MAX_EXPIRES_IN_MS, MachineId, MessageId, Millis, Reason, Receipt, SessionId, Text,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::choices::Choices;

const MAX_KEY_BYTES: usize = 255;

/// A well-formed request, after defaults.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Request {
    pub to: Address,
    pub text: Text,
    pub delivery: DeliveryRequested,
    pub strict: bool,
    pub key: Option<Text>,
    pub source: Text,
    pub importance: Importance,
    pub kind: Kind,
    pub notify: bool,
    pub from: Option<SessionId>,
    pub steer: bool,
    pub expires_in: Option<Millis>,
    pub bounce: bool,
    /// The request as written, which only a flawed node keeps.
    pub spelling: Option<String>,
}

/// A request as it arrived.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Asked {
    pub call: Call,
    pub caller: Caller,
    pub request: Request,
}

pub(crate) struct Malformed;

impl Request {
    /// REQ-1. Indexing anything but an object gives `null`, so that lacks its required fields.
    pub fn parse(raw: &Value, here: &MachineId, choices: &Choices) -> Result<Self, Malformed> {
        let field_of = |feature: Feature, name| if choices.has(feature) { &raw[name] } else { &Value::Null };
        let request = Self {
            to: Address {
                machine: string(&raw["machine"])?.map_or_else(|| here.clone(), Into::into),
                session_id: string(&raw["session_id"])?.ok_or(Malformed)?.into(),
            },
            text: string(&raw["text"])?.ok_or(Malformed)?.into(),
            delivery: delivery(raw).ok_or(Malformed)?,
            strict: flag(&raw["strict"])?,
            key: key(raw)?.map(Into::into),
            source: string(&raw["source"])?.unwrap_or("external_inbox").into(),
            importance: match string(&raw["importance"])? {
                Some("low") => Importance::Low,
                Some("normal") | None => Importance::Normal,
                Some("high") => Importance::High,
                Some(_) => return Err(Malformed),
            },
            kind: match string(&raw["kind"])? {
                Some("message") | None => Kind::Message,
                Some("user_turn") => Kind::UserTurn,
                Some(_) => return Err(Malformed),
            },
            notify: flag(&raw["notify_when_idle"])?,
            from: string(&raw["from"])?.map(Into::into),
            steer: flag(field_of(Feature::Steer, "steer"))?,
            expires_in: duration(field_of(Feature::Deadline, "expires_in_ms"))?,
            bounce: flag(field_of(Feature::Bounce, "notify_undelivered"))?,
            spelling: None,
        };
        if (request.notify || request.bounce) && request.from.is_none() {
            Err(Malformed)
        } else {
            Ok(request)
        }
    }

    /// The contract's first table, but for the request that is delivered.
    pub fn reason(&self, obstacle: Obstacle) -> Reason {
        let (downgraded, rejected) = match obstacle {
            Obstacle::Remote => (Reason::DowngradedRemote, Reason::Remote),
            Obstacle::Busy => (Reason::DowngradedBusy, Reason::Busy),
            Obstacle::Unavailable => (Reason::DowngradedUnavailable, Reason::Unavailable),
        };
        match self.delivery {
            DeliveryRequested::AfterTurn => Reason::Queued,
            DeliveryRequested::Now if !self.strict => downgraded,
            _ => rejected,
        }
    }

    pub fn receipt(&self, reason: Reason, message_id: Option<MessageId>) -> Receipt {
        receipt(reason, self.delivery.clone(), self.key.is_some(), message_id)
    }
}

/// Why a message cannot be delivered at once: a row of the first table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Remote,
    Busy,
    Unavailable,
}

pub(crate) fn is_queued(reason: &Reason) -> bool {
    use Reason::*;
    matches!(reason, Queued | DowngradedBusy | DowngradedRemote | DowngradedUnavailable)
}

pub(crate) fn malformed_receipt(raw: &Value) -> Receipt {
    let requested = delivery(raw).unwrap_or(DeliveryRequested::Unknown);
    receipt(Reason::InvalidRequest, requested, matches!(key(raw), Ok(Some(_))), None)
}

/// The contract's second table.
fn receipt(
    reason: Reason,
    requested: DeliveryRequested,
    keyed: bool,
    message_id: Option<MessageId>,
) -> Receipt {
    let queued = is_queued(&reason);
    let effective = match reason {
        Reason::Delivered | Reason::Unconfirmed => DeliveryEffective::Immediate,
        _ if queued => DeliveryEffective::AfterTurn,
        _ => DeliveryEffective::None,
    };
    Receipt {
        accepted: effective != DeliveryEffective::None,
        queued: Some(queued),
        downgraded: Some(queued && reason != Reason::Queued),
        delivery_requested: Some(requested),
        delivery_effective: Some(effective),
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

fn delivery(raw: &Value) -> Option<DeliveryRequested> {
    match raw["delivery"].as_str()? {
        "after_turn" => Some(DeliveryRequested::AfterTurn),
        "now" => Some(DeliveryRequested::Now),
        "immediate" => Some(DeliveryRequested::Immediate),
        _ => None,
    }
}

fn key(raw: &Value) -> Result<Option<&str>, Malformed> {
    match string(&raw["idempotency_key"])? {
        Some(key) if key.len() > MAX_KEY_BYTES => Err(Malformed),
        key => Ok(key),
    }
}

fn string(value: &Value) -> Result<Option<&str>, Malformed> {
    match value {
        Value::Null => Ok(None),
        Value::String(string) if !string.is_empty() => Ok(Some(string)),
        _ => Err(Malformed),
    }
}

fn duration(value: &Value) -> Result<Option<Millis>, Malformed> {
    match value.as_f64() {
        Some(ms) if ms.fract() == 0.0 && (1.0..=MAX_EXPIRES_IN_MS.0 as f64).contains(&ms) => {
            Ok(Some(Millis(ms as u64)))
        }
        None if value.is_null() => Ok(None),
        _ => Err(Malformed),
    }
}

fn flag(value: &Value) -> Result<bool, Malformed> {
    if value.is_null() { Ok(false) } else { value.as_bool().ok_or(Malformed) }
}
