//! What a race keeps: every call, answer and kill, in one order.
//!
//! The harness notes what it does before it does it, and what it sees after it saw it. So if something seen stands
//! before something done, it really happened before. No other order in a history proves anything.

use std::fmt;

use inbox_protocol::open::{CancelOutcome, MessageId, SessionId};
use serde::{Deserialize, Serialize};

use crate::wire::{Delivery, Started};

/// The version of a history's format.
pub const HISTORY_VERSION: u32 = 1;

/// A history's first line.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The format's version.
    pub race_history: u32,
    /// What fixed the plan.
    pub seed: u64,
    /// What the driver declared.
    pub driver: Started,
    /// The silence that was taken for rest, if the driver has no `at_rest`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quiet_ms: Option<u64>,
}

/// A place in the history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place(pub usize);

/// What tells one text from all others. The sends of one key share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Token(pub u64);

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "m{}", self.0)
    }
}

/// Each later line of a history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its place.
    pub place: Place,
    /// Real microseconds since the race began.
    pub at_us: u64,
    /// Its session. A kill has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<SessionId>,
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
}

/// How a message is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode {
    /// Its `delivery`.
    pub delivery: Delivery,
    /// Its `strict`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub strict: bool,
    /// Its `steer`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steer: bool,
    /// Whether it has a key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keyed: bool,
}

impl Mode {
    /// `delivery`, and nothing more.
    pub const fn of(delivery: Delivery) -> Self {
        Self { delivery, strict: false, steer: false, keyed: false }
    }

    /// Whether it goes in at once or not at all.
    pub fn is_immediate(self) -> bool {
        self.delivery == Delivery::Immediate || (self.delivery == Delivery::Now && self.strict)
    }
}

/// A text that has reached a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrival {
    /// Its token.
    pub message: Token,
    /// The start of what came in its place, if it did not come whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub altered: Option<String>,
}

/// What the model answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Move {
    /// The turn is complete.
    End,
    /// The turn takes a step.
    Tool,
    /// The turn fails.
    Fail,
}

/// Something that the harness did or saw. `to` and `call` give the place of the entry that it answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum Event {
    /// Wrote `prompt`.
    Prompt { message: Token },
    /// Wrote `send`.
    Send { message: Token, mode: Mode },
    /// Read its answer.
    Receipt { to: Place, message: Token, accepted: bool, message_id: Option<MessageId> },
    /// Wrote `cancel`.
    Cancel { message: Token },
    /// Read its answer.
    CancelResult { to: Place, message: Token, outcome: CancelOutcome },
    /// Wrote `at_rest`.
    AskRest,
    /// Read its answer.
    Rest { to: Place, at_rest: bool },
    /// Stopped waiting for a model call, with no call open and nothing sent meanwhile.
    Silence { waited_ms: u64 },
    /// Got a model call, which is the first to bring these texts.
    ModelCall { brings: Vec<Arrival> },
    /// Answered it, while its client was still there.
    Answer { call: Place, with: Move },
    /// Wrote `abort` while holding it.
    Abort { call: Place },
    /// Found that its client had gone.
    HungUp { call: Place },
    /// Began a kill.
    Kill { power_cut: bool },
    /// Had read all that the dead process wrote. A power cut names the writes that it took back, or says why it
    /// could not be made.
    Dead {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        lost: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        power_stayed_on: Option<String>,
    },
    /// Was done with the session.
    Close,
    /// Could not go on, because the driver failed.
    Failure { problem: String },
}

impl fmt::Display for Event {
    /// It can quote a runtime, so escape it for display.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Prompt { message } => write!(f, "prompt {message}"),
            Self::Send { message, mode } => {
                let delivery = match mode.delivery {
                    Delivery::AfterTurn => "after_turn",
                    Delivery::Now => "now",
                    Delivery::Immediate => "immediate",
                };
                write!(f, "send {message}, {delivery}")?;
                let flags = [(mode.strict, "strict"), (mode.steer, "steer"), (mode.keyed, "with its key")];
                flags.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, flag)| write!(f, ", {flag}"))
            }
            Self::Receipt { message, accepted: false, .. } => write!(f, "{message} is refused"),
            Self::Receipt { message, message_id: None, .. } => write!(f, "{message} is accepted"),
            Self::Receipt { message, message_id: Some(id), .. } => write!(f, "{message} is accepted as {id}"),
            Self::Cancel { message } => write!(f, "cancel {message}"),
            Self::CancelResult { message, outcome, .. } => {
                write!(f, "the cancel of {message}: {}", outcome.as_str())
            }
            Self::AskRest => write!(f, "at_rest?"),
            Self::Rest { at_rest, .. } => write!(f, "at_rest: {at_rest}"),
            Self::Silence { waited_ms } => write!(f, "no model call for {waited_ms} ms of real time"),
            Self::ModelCall { brings } if brings.is_empty() => write!(f, "a model call brings nothing new"),
            Self::ModelCall { brings } => {
                let name = |it: &Arrival| {
                    format!("{}{}", it.message, it.altered.as_ref().map_or("", |_| " (altered)"))
                };
                write!(f, "a model call brings {}", Vec::from_iter(brings.iter().map(name)).join(", "))
            }
            Self::Answer { with: Move::End, .. } => write!(f, "the model ends the turn"),
            Self::Answer { with: Move::Tool, .. } => write!(f, "the model calls a tool"),
            Self::Answer { with: Move::Fail, .. } => write!(f, "the model fails the turn"),
            Self::Abort { .. } => write!(f, "abort"),
            Self::HungUp { .. } => write!(f, "the runtime has closed its model call"),
            Self::Kill { power_cut: false } => write!(f, "kill"),
            Self::Kill { power_cut: true } => write!(f, "power cut"),
            Self::Dead { lost, .. } if lost.is_empty() => write!(f, "restart"),
            Self::Dead { lost, .. } => write!(f, "restart, without {}", lost.join("; ")),
            Self::Close => write!(f, "the session is done"),
            Self::Failure { problem } => write!(f, "{problem}"),
        }
    }
}
