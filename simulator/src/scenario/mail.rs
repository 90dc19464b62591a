//! Steps that bring mail to a node, or take it back.

use inbox_protocol::{Caller, Importance, Kind, MachineId, MessageId, Notice, SessionId, Text, Undelivered};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::{Expr, Label, SessionRef, is_default};

/// The mode that a request asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// After the current turn.
    AfterTurn,
    /// At once if possible, and else after the turn.
    Now,
    /// At once or not at all.
    Immediate,
}

/// A request.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Send {
    /// A label for the request and its message.
    #[serde(rename = "as")]
    pub label: Option<Label>,
    /// An earlier request, which this one repeats but for the keys given here.
    pub like: Option<Label>,
    /// The machine that takes it. The default is the first.
    pub via: Option<MachineId>,
    /// The session. A bare name is on `via`.
    pub to: Option<SessionRef>,
    /// The default is `after_turn`.
    pub delivery: Option<Delivery>,
    /// Makes `now` act as `immediate`.
    pub strict: Option<bool>,
    /// The default is the label in brackets.
    pub text: Option<Text>,
    /// Pads or cuts the text at its front, to this size.
    pub text_bytes: Option<Expr>,
    /// The idempotency key.
    pub key: Option<Text>,
    /// Pads or cuts the key at its front, to this size.
    pub key_bytes: Option<Expr>,
    /// What to pad with. The default is `x`.
    pub fill: Option<Text>,
    /// The default is the session's owner.
    pub caller: Option<Caller>,
    /// `message` or `user_turn`.
    pub kind: Option<Kind>,
    /// A session on `via`, to be told when the receiver has gone idle.
    pub notify: Option<SessionId>,
    /// The session on `via` that sends it.
    pub from: Option<SessionId>,
    /// Whether the sender is told if it does not get through. True needs `from` or `notify`.
    pub bounce: Option<bool>,
    /// Whether it may enter a running turn.
    pub steer: Option<bool>,
    /// How long after its filing it goes stale.
    pub expires_in: Option<Expr>,
    /// Where it comes from.
    pub source: Option<Text>,
    /// `low`, `normal` or `high`.
    pub importance: Option<Importance>,
    /// Fields of the request to overwrite, with any JSON.
    pub set: Option<Map<String, Value>>,
    /// Fields of the request to leave out.
    pub omit: Option<Vec<String>>,
    /// Any JSON, in place of the whole request.
    #[serde(default, deserialize_with = "even_if_null")]
    pub raw: Option<Value>,
    /// How many to send. The label names the last, and `{n}` in `text` or `key` counts them from 1.
    pub count: Option<Expr>,
}

impl Send {
    pub(crate) fn has_key(&self) -> bool {
        self.key.is_some() || self.key_bytes.is_some()
    }

    /// This request, with what it leaves open taken from `earlier`.
    pub(crate) fn over(self, earlier: &Self) -> Self {
        let earlier = earlier.clone();
        Self {
            via: self.via.or(earlier.via),
            to: self.to.or(earlier.to),
            delivery: self.delivery.or(earlier.delivery),
            strict: self.strict.or(earlier.strict),
            text: self.text.or(earlier.text),
            text_bytes: self.text_bytes.or(earlier.text_bytes),
            key: self.key.or(earlier.key),
            key_bytes: self.key_bytes.or(earlier.key_bytes),
            fill: self.fill.or(earlier.fill),
            caller: self.caller.or(earlier.caller),
            kind: self.kind.or(earlier.kind),
            notify: self.notify.or(earlier.notify),
            from: self.from.or(earlier.from),
            bounce: self.bounce.or(earlier.bounce),
            steer: self.steer.or(earlier.steer),
            expires_in: self.expires_in.or(earlier.expires_in),
            source: self.source.or(earlier.source),
            importance: self.importance.or(earlier.importance),
            set: self.set.or(earlier.set),
            omit: self.omit.or(earlier.omit),
            raw: self.raw.or(earlier.raw),
            ..self
        }
    }
}

/// `raw: null` is a request, not the lack of one.
fn even_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// A message carried in from a machine outside the run.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// A label for the message.
    #[serde(rename = "as")]
    pub label: Option<Label>,
    /// The session.
    pub to: SessionRef,
    /// Its id. The default is a new one.
    pub id: Option<MessageId>,
    /// The default is `message`, or `notice` with `in_reply_to`, `notice` or `undelivered`.
    pub kind: Option<Kind>,
    /// The default is the session's owner.
    pub caller: Option<Caller>,
    /// The default is the label in brackets.
    pub text: Option<Text>,
    /// Pads or cuts the text at its front, to this size.
    pub text_bytes: Option<Expr>,
    /// The session to tell when the receiver has gone idle.
    pub notify: Option<SessionRef>,
    /// The message whose subscription it settles.
    pub in_reply_to: Option<Label>,
    /// What it says, as a notice. The default is `idle`.
    pub notice: Option<Notice>,
    /// Makes it a bounce that gives this cause.
    pub undelivered: Option<Undelivered>,
    /// The session that sent it.
    pub from: Option<SessionRef>,
    /// The session to tell if it does not get through.
    pub bounce_to: Option<SessionRef>,
    /// Whether it may enter a running turn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub steer: bool,
    /// How long after its filing it goes stale.
    pub expires_in: Option<Expr>,
}

impl File {
    /// A plain message for this session.
    pub fn to(to: SessionRef) -> Self {
        let (label, id, kind, caller, text, text_bytes, notify, in_reply_to, notice) = Default::default();
        let (undelivered, from, bounce_to, steer, expires_in) = Default::default();
        Self {
            label,
            to,
            id,
            kind,
            caller,
            text,
            text_bytes,
            notify,
            in_reply_to,
            notice,
            undelivered,
            from,
            bounce_to,
            steer,
            expires_in,
        }
    }

    pub(crate) fn kind(&self) -> Kind {
        let is_notice = self.in_reply_to.is_some() || self.notice.is_some() || self.undelivered.is_some();
        if is_notice { Kind::Notice } else { self.kind.unwrap_or(Kind::Message) }
    }
}

/// A request to withdraw a message. It has either `message` or `id`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cancel {
    /// The message.
    pub message: Option<Label>,
    /// Any id, in place of a message's.
    pub id: Option<MessageId>,
    /// The machine that is asked. The default is the one that took the message.
    pub on: Option<MachineId>,
    /// The default is the message's caller.
    pub caller: Option<Caller>,
}

/// An old carry that arrives again.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replay {
    /// The message.
    pub message: Option<Label>,
    /// Without `message`: the machine that it was carried to.
    pub to: Option<MachineId>,
    /// Without `message`: how many were carried there after it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub back: usize,
}
