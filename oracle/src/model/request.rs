//! Reads a request by the contract's table. A field of a feature that the node lacks is ignored.

use inbox_protocol::open::{
    Address, Caller, Claims, DeliveryEffective, DeliveryRequested, Feature, IdempotencyStatus, Importance,
    Kind, MAX_EXPIRES_IN_MS, MachineId, Message, MessageId, Millis, Reason, Receipt, SessionId, Text,
};
use serde_json::Value;

const MAX_KEY_BYTES: usize = 255;

/// A request's fields after defaults: the content that a key stands for.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Content {
    pub to: Address,
    pub text: Text,
    pub delivery: DeliveryRequested,
    strict: bool,
    source: Text,
    importance: Importance,
    pub kind: Kind,
    notify_when_idle: bool,
    pub from: Option<Address>,
    steer: bool,
    pub expires_in: Option<Millis>,
    notify_undelivered: bool,
}

/// The column of the first receipt table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Urgency {
    AfterTurn,
    Now,
    Immediate,
}

/// Where a key counts: KEY-3.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KeyScope {
    pub key: String,
    caller: Caller,
    to: Address,
}

pub(crate) struct Request {
    pub caller: Caller,
    /// What its receipt must give as `delivery_requested`.
    pub delivery: DeliveryRequested,
    pub has_key: bool,
    pub scope: Option<KeyScope>,
    /// The content, or what makes the request malformed.
    pub content: Result<Content, String>,
}

impl Request {
    pub fn read(value: &Value, caller: &Caller, here: &MachineId, claims: Claims) -> Self {
        let delivery = match value["delivery"].as_str() {
            Some("after_turn") => DeliveryRequested::AfterTurn,
            Some("now") => DeliveryRequested::Now,
            Some("immediate") => DeliveryRequested::Immediate,
            _ => DeliveryRequested::Unknown,
        };
        let key = key(value).ok().flatten();
        let scope = key.zip(target(value, here).ok());
        Self {
            caller: caller.clone(),
            content: Content::read(value, &delivery, here, claims),
            delivery,
            has_key: key.is_some(),
            scope: scope.map(|(key, to)| KeyScope { key: key.to_owned(), caller: caller.clone(), to }),
        }
    }

    /// The `idempotency_status` of a request that repeats no key.
    pub fn unused_key(&self) -> IdempotencyStatus {
        if self.has_key { IdempotencyStatus::New } else { IdempotencyStatus::None }
    }

    /// Its whole receipt for `reason` if it repeats no key, but for `message_id`.
    pub fn receipt(&self, reason: Reason) -> Receipt {
        receipt(reason, &self.delivery, self.unused_key())
    }
}

/// The contract's second table.
pub(crate) fn receipt(reason: Reason, requested: &DeliveryRequested, status: IdempotencyStatus) -> Receipt {
    let (accepted, queued, downgraded, effective) = match reason {
        Reason::Delivered | Reason::Unconfirmed => (true, false, false, DeliveryEffective::Immediate),
        Reason::Queued => (true, true, false, DeliveryEffective::AfterTurn),
        Reason::DowngradedBusy | Reason::DowngradedRemote | Reason::DowngradedUnavailable => {
            (true, true, true, DeliveryEffective::AfterTurn)
        }
        _ => (false, false, false, DeliveryEffective::None),
    };
    Receipt {
        accepted,
        queued: Some(queued),
        downgraded: Some(downgraded),
        delivery_requested: Some(requested.clone()),
        delivery_effective: Some(effective),
        reason: Some(reason),
        idempotency_status: Some(status),
        message_id: None,
        detail: None,
    }
}

impl Content {
    fn read(
        value: &Value,
        delivery: &DeliveryRequested,
        here: &MachineId,
        claims: Claims,
    ) -> Result<Self, String> {
        if !value.is_object() {
            return Err("it is not an object".to_owned());
        }
        if *delivery == DeliveryRequested::Unknown {
            return Err("`delivery` names no mode".to_owned());
        }
        key(value)?;
        let notify_when_idle = flag(value, "notify_when_idle")?;
        let notify_undelivered = claims.has(Feature::Bounce) && flag(value, "notify_undelivered")?;
        let from = if notify_when_idle || notify_undelivered {
            Some(required(value, "from")?)
        } else {
            string(value, "from")?
        };
        Ok(Self {
            to: target(value, here)?,
            text: required(value, "text")?.into(),
            delivery: delivery.clone(),
            strict: flag(value, "strict")?,
            source: string(value, "source")?.unwrap_or("external_inbox").into(),
            importance: match string(value, "importance")? {
                Some("low") => Importance::Low,
                Some("normal") | None => Importance::Normal,
                Some("high") => Importance::High,
                Some(_) => return Err("`importance` has an unknown value".to_owned()),
            },
            kind: match string(value, "kind")? {
                Some("message") | None => Kind::Message,
                Some("user_turn") => Kind::UserTurn,
                Some(_) => return Err("`kind` has an unknown value".to_owned()),
            },
            notify_when_idle,
            from: from.map(|from| Address { machine: here.clone(), session_id: from.into() }),
            steer: claims.has(Feature::Steer) && flag(value, "steer")?,
            expires_in: if claims.has(Feature::Deadline) { expires_in(value)? } else { None },
            notify_undelivered,
        })
    }

    pub fn urgency(&self) -> Urgency {
        match self.delivery {
            DeliveryRequested::Now if !self.strict => Urgency::Now,
            DeliveryRequested::Now | DeliveryRequested::Immediate => Urgency::Immediate,
            _ => Urgency::AfterTurn,
        }
    }

    /// The message as the node has to hand it over, but for the time that it has left.
    pub fn message(&self, id: &MessageId, caller: &Caller, claims: Claims) -> Message {
        let mut message = Message {
            message_id: id.clone(),
            machine: self.to.machine.clone(),
            session_id: self.to.session_id.clone(),
            kind: self.kind,
            caller: Some(caller.clone()),
            text: self.text.clone(),
            source: Some(self.source.clone()),
            importance: Some(self.importance.clone()),
            notify: self.from.clone().filter(|_| self.notify_when_idle),
            in_reply_to: None,
            notice: None,
            unknown: Default::default(),
        };
        message.set_steer(self.steer);
        message.set_bounce_to(self.from.clone().filter(|_| self.notify_undelivered));
        message.set_sender(self.from.clone().filter(|_| claims.has(Feature::Sender)));
        message
    }
}

fn target(value: &Value, here: &MachineId) -> Result<Address, String> {
    Ok(Address {
        machine: string(value, "machine")?.map_or_else(|| here.clone(), MachineId::from),
        session_id: SessionId::from(required(value, "session_id")?),
    })
}

fn key(value: &Value) -> Result<Option<&str>, String> {
    match string(value, "idempotency_key")? {
        Some(key) if key.len() > MAX_KEY_BYTES => Err(format!("its key has {} bytes", key.len())),
        key => Ok(key),
    }
}

fn expires_in(value: &Value) -> Result<Option<Millis>, String> {
    let in_range =
        |number: &f64| number.fract() == 0.0 && (1.0..=MAX_EXPIRES_IN_MS.0 as f64).contains(number);
    match &value["expires_in_ms"] {
        Value::Null => Ok(None),
        given => match given.as_f64().filter(in_range) {
            Some(number) => Ok(Some(Millis(number as u64))),
            None => Err("`expires_in_ms` is not a whole number from 1 to 2^53 - 1".to_owned()),
        },
    }
}

fn required<'a>(value: &'a Value, field: &str) -> Result<&'a str, String> {
    string(value, field)?.ok_or_else(|| format!("`{field}` is missing"))
}

fn string<'a>(value: &'a Value, field: &str) -> Result<Option<&'a str>, String> {
    match &value[field] {
        Value::Null => Ok(None),
        Value::String(text) if text.is_empty() => Err(format!("`{field}` is empty")),
        Value::String(text) => Ok(Some(text)),
        _ => Err(format!("`{field}` is not a string")),
    }
}

fn flag(value: &Value, field: &str) -> Result<bool, String> {
    match value[field] {
        Value::Null => Ok(false),
        Value::Bool(flag) => Ok(flag),
        _ => Err(format!("`{field}` is not true or false")),
    }
}
