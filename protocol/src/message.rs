//! A message as it is offered, carried and read.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Caller, MachineId, MessageId, SessionId, Text, words::words};

words! {
    /// What a message is.
    Kind {
        /// Ordinary mail.
        Message = "message",
        /// A turn typed on the owner's behalf.
        UserTurn = "user_turn",
        /// Settles a subscription.
        Notice = "notice",
    }
}

words! {
    /// A hint that is passed on, and changes no order.
    open Importance {
        /// Less than usual.
        Low = "low",
        /// The default.
        Normal = "normal",
        /// More than usual.
        High = "high",
    }
}

words! {
    /// How a subscription was settled.
    Notice {
        /// The receiver worked, and then went idle.
        Idle = "idle",
        /// The receiver has ended.
        Ended = "ended",
        /// The subscription's lifetime ran out.
        Expired = "expired",
    }
}

/// A session on a machine.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Address {
    /// The session's machine.
    pub machine: MachineId,
    /// The session.
    pub session_id: SessionId,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.machine, self.session_id)
    }
}

/// A message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    /// Unique across machines and restarts.
    pub message_id: MessageId,
    /// The machine that it goes to.
    pub machine: MachineId,
    /// The session that it goes to.
    pub session_id: SessionId,
    /// What it is.
    pub kind: Kind,
    /// Who sent it. Without `inbox`, only a carry needs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<Caller>,
    /// The text, byte for byte.
    pub text: Text,
    /// Where it came from. Optional without `inbox`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Text>,
    /// Optional without `inbox`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importance: Option<Importance>,
    /// The session to tell, if it has a subscription.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notify: Option<Address>,
    /// In a notice: the message whose subscription it settles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_reply_to: Option<MessageId>,
    /// In a notice: what it says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<Notice>,
    /// Fields that the protocol does not know. The hub passes them on.
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

impl Message {
    /// Where it goes.
    pub fn to(&self) -> Address {
        Address { machine: self.machine.clone(), session_id: self.session_id.clone() }
    }
}
