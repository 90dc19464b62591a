//! The hub: the one relay between machines.

mod arrival;
mod inquiry;
mod login;
mod nats;
mod parts;

use inbox_protocol::open::{Call, CarryOutcome, InputKind, Message, RefusedBy};
use serde::{Deserialize, Serialize};

pub(crate) use self::nats::Nats;

/// Carries messages to other machines. What it carries in, it gives to [`Handle::file`](crate::Handle::file).
pub trait Hub: Send + Sync + 'static {
    /// Carries one message. It must be answered in bounded time: `unreachable`, if nothing better is known.
    fn carry(&self, message: Message) -> impl Future<Output = CarryAnswer> + Send;
}

/// With no hub there is no connection.
impl<H: Hub> Hub for Option<H> {
    async fn carry(&self, message: Message) -> CarryAnswer {
        match self {
            Some(hub) => hub.carry(message).await,
            None => CarryAnswer::Unreachable,
        }
    }
}

/// What came of a carry.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum CarryAnswer {
    /// The receiving machine has stored the message.
    Filed,
    /// It was turned down.
    Refused {
        /// By whom.
        by: RefusedBy,
        /// Why, for people.
        detail: Option<String>,
    },
    /// The receiving machine is not connected to the hub.
    Offline,
    /// There was no answer, so it may have been filed.
    Unreachable,
}

impl CarryAnswer {
    fn refused(by: RefusedBy, detail: impl ToString) -> Self {
        Self::Refused { by, detail: Some(detail.to_string()) }
    }

    pub(crate) fn into_input(self, call: Call) -> InputKind {
        let (outcome, by) = match self {
            Self::Filed => (CarryOutcome::Filed, None),
            Self::Refused { by, .. } => (CarryOutcome::Refused, Some(by)),
            Self::Offline => (CarryOutcome::Offline, None),
            Self::Unreachable => (CarryOutcome::Unreachable, None),
        };
        InputKind::CarryResult { call, outcome, by }
    }
}
