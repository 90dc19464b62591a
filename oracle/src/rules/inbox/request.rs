//! Reads a request by the contract's table.

use inbox_protocol::{
    Address, Caller, DeliveryRequested, Importance, Kind, MachineId, Message, MessageId, SessionId, Text,
};
use serde_json::Value;

const MAX_KEY_BYTES: usize = 255;

/// A request's fields after defaults: the content that a key stands for.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Content {
    pub to: Address,
    pub text: Text,
    pub delivery: DeliveryRequested,
    strict: bool,
    source: Text,
    importance: Importance,
    pub kind: Kind,
    notify_when_idle: bool,
    pub from: Option<Address>,
}

/// The column of the first receipt table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Urgency {
    AfterTurn,
    Now,
    Immediate,
}

/// Where a key counts: KEY-3.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct KeyScope {
    key: String,
    caller: Caller,
    to: Address,
}

pub(super) struct Request {
    pub caller: Caller,
    /// What its receipt must give as `delivery_requested`.
    pub delivery: DeliveryRequested,
    pub has_key: bool,
    pub scope: Option<KeyScope>,
    /// The content, or what makes the request malformed.
    pub content: Result<Content, String>,
}

impl Request {
    pub fn read(value: &Value, caller: &Caller, here: &MachineId) -> Self {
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
            content: Content::read(value, &delivery, here),
            delivery,
            has_key: key.is_some(),
            scope: scope.map(|(key, to)| KeyScope { key: key.to_owned(), caller: caller.clone(), to }),
        }
    }
}

impl Content {
    fn read(value: &Value, delivery: &DeliveryRequested, here: &MachineId) -> Result<Self, String> {
        if !value.is_object() {
            return Err("it is not an object".to_owned());
        }
        if *delivery == DeliveryRequested::Unknown {
            return Err("`delivery` names no mode".to_owned());
        }
        key(value)?;
        let notify_when_idle = flag(value, "notify_when_idle")?;
        let from = if notify_when_idle { Some(required(value, "from")?) } else { string(value, "from")? };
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
        })
    }

    pub fn urgency(&self) -> Urgency {
        match self.delivery {
            DeliveryRequested::Now if !self.strict => Urgency::Now,
            DeliveryRequested::Now | DeliveryRequested::Immediate => Urgency::Immediate,
            _ => Urgency::AfterTurn,
        }
    }

    pub fn message(&self, id: &MessageId, caller: &Caller) -> Message {
        Message {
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
        }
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
