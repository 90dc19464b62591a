//! What a node says to the harness.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call, Message, MessageId, Notice, PROTOCOL_VERSION, ParamError, ParamOverrides, Params, Profile, Receipt,
    Rule, SessionId, Timestamp, id::whole_number, receipt::if_typed, words::words,
};

words! {
    /// A machine's answer to a message carried in.
    FileOutcome {
        /// It is stored.
        Filed = "filed",
        /// It is not taken.
        Refused = "refused",
    }
}

words! {
    /// Why a wake expired.
    ExpiryReason {
        /// Its attempts kept failing.
        Failed = "failed",
        /// Its machine stayed offline.
        Offline = "offline",
    }
}

words! {
    /// Where a message stands on one machine.
    MessageState {
        /// It has a wake, or is in an open attempt.
        Waiting = "waiting",
        /// An offer of it was answered `ok`.
        Delivered = "delivered",
        /// A `read` returned it.
        Read = "read",
        /// A carry of it was answered `filed`.
        Carried = "carried",
        /// Its wake expired.
        Expired = "expired",
        /// An offer of it was answered `unknown`, or cut off by a kill.
        Unconfirmed = "unconfirmed",
    }
}

/// One reply line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reply {
    /// What the node does, in order.
    pub outputs: Vec<Output>,
    /// When it wants a `tick`. Every reply replaces the timer, and absent cancels it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_tick_ms: Option<Timestamp>,
}

/// Defines `Output`, here and in `open`, which adds variants, and fields to `Noticed`.
macro_rules! output {
    ($(#[$open:meta] { $($variants:tt)* } Noticed { $($noticed:tt)* })?) => {
        /// One thing that a node does.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "type", rename_all = "snake_case")]
        $(#[$open])?
        pub enum Output {
            /// The first output of every process.
            Ready(Box<Ready>),
            /// Answers an `inject`.
            Receipt {
                /// The request's call.
                call: Call,
                /// The receipt.
                receipt: Receipt,
            },
            /// Hands messages to a session's door.
            Offer {
                /// Echoed in the `offer_result`.
                call: Call,
                /// The session.
                session_id: SessionId,
                /// One or more messages.
                messages: Vec<Message>,
            },
            /// Sends a message through the hub.
            Carry {
                /// Echoed in the `carry_result`.
                call: Call,
                /// The message.
                message: Message,
            },
            /// Answers a `file`.
            FileResult {
                /// The call of the `file`.
                call: Call,
                /// Whether the message is stored.
                outcome: FileOutcome,
                /// For people.
                #[serde(default, deserialize_with = "if_typed", skip_serializing_if = "Option::is_none")]
                detail: Option<String>,
            },
            /// A wake has expired.
            Expired {
                /// Its message.
                message_id: MessageId,
                /// The record.
                #[serde(flatten)]
                expiry: Expiry,
                /// For people.
                #[serde(default, deserialize_with = "if_typed", skip_serializing_if = "Option::is_none")]
                detail: Option<String>,
            },
            /// This machine has made a notice, which files it.
            Noticed {
                /// The notice's own id.
                message_id: MessageId,
                /// The message whose subscription it settles.
                in_reply_to: MessageId,
                /// What it says.
                notice: Notice,
                $($($noticed)*)?
            },
            /// Answers a `read`.
            Mail {
                /// The call of the `read`.
                call: Call,
                /// The unread messages.
                messages: Vec<Message>,
            },
            /// Answers an `inspect`.
            State {
                /// The call of the `inspect`.
                call: Call,
                /// The messages held here.
                messages: Vec<HeldMessage>,
            },
            $($($variants)*)?
        }
    };
}
pub(crate) use output;

output!();

/// The record of an expired wake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Expiry {
    /// When it expired.
    pub at_ms: Timestamp,
    /// Its counted failures.
    #[serde(deserialize_with = "whole_number")]
    pub attempts: u64,
    /// Why it expired.
    pub reason: ExpiryReason,
}

/// One row of the answer to `inspect`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HeldMessage {
    /// The message.
    pub message_id: MessageId,
    /// Where it stands.
    pub state: MessageState,
    /// Its record, if it ever expired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expiry: Option<Expiry>,
}

/// Defines `Ready`, here and in `open`, which adds fields.
macro_rules! ready {
    ($rule:ty $(, #[$open:meta] { $($fields:tt)* })?) => {
        /// What a node declares about itself.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        $(#[$open])?
        pub struct Ready {
            /// The protocol's version.
            pub protocol: u32,
            /// The implementation's name.
            pub name: String,
            /// The implementation's version.
            pub version: String,
            /// The profiles that it is judged on.
            pub profiles: Vec<Profile>,
            $($($fields)*)?
            /// The values that it uses in place of the proposed ones.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub params: Option<ParamOverrides>,
            /// The rules that the adapter, not the runtime behind it, takes care of.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub shimmed: Option<Vec<$rule>>,
            /// Whether its process can go on to another run: it takes a further `init` as a new process would.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub reusable: Option<bool>,
        }
    };
}
pub(crate) use ready;

ready!(Rule);

/// A declaration by which no node can be judged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadyError {
    /// It speaks another version of the protocol.
    #[error("it speaks protocol {0}, and this tool speaks protocol {PROTOCOL_VERSION}")]
    Protocol(u32),
    /// It declares the first profile without the second.
    #[error("it declares the profile `{0}`, which needs `{1}`")]
    MissingProfile(Profile, Profile),
    /// It declares a parameter out of range.
    #[error(transparent)]
    Param(#[from] ParamError),
}

impl Ready {
    /// Declares `profiles` under the proposed parameters, with nothing shimmed.
    pub fn new(name: impl Into<String>, version: impl Into<String>, profiles: &[Profile]) -> Self {
        Self {
            protocol: PROTOCOL_VERSION,
            name: name.into(),
            version: version.into(),
            profiles: profiles.to_vec(),
            params: None,
            shimmed: None,
            reusable: None,
        }
    }

    /// Whether it declares `profile`.
    pub fn has(&self, profile: Profile) -> bool {
        self.profiles.contains(&profile)
    }

    /// The parameters in force, given those that `init` proposed.
    pub fn params_over(&self, proposed: Params) -> Params {
        proposed.with(&self.params.unwrap_or_default())
    }

    /// Checks the version, the profiles' needs and the parameters' ranges.
    pub fn validate(&self) -> Result<(), ReadyError> {
        if self.protocol != PROTOCOL_VERSION {
            return Err(ReadyError::Protocol(self.protocol));
        }
        for &profile in &self.profiles {
            if let Some(needed) = profile.needs().filter(|&needed| !self.has(needed)) {
                return Err(ReadyError::MissingProfile(profile, needed));
            }
        }
        Ok(self.params_over(Params::default()).validate()?)
    }
}
