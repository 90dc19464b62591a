//! The answer to a request.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{MessageId, words::words};

words! {
    /// The mode that a request named.
    open DeliveryRequested {
        /// After the current turn.
        AfterTurn = "after_turn",
        /// At once if possible, and else after the turn.
        Now = "now",
        /// At once or not at all.
        Immediate = "immediate",
        /// The request named no valid mode.
        Unknown = "unknown",
    }
}

words! {
    /// The mode that a request got.
    open DeliveryEffective {
        /// It was offered at once.
        Immediate = "immediate",
        /// It was queued.
        AfterTurn = "after_turn",
        /// It was rejected.
        None = "none",
    }
}

words! {
    /// Why a request was accepted or rejected.
    open Reason {
        /// It reached its session.
        Delivered = "delivered",
        /// It was offered, and may or may not have reached its session.
        Unconfirmed = "unconfirmed",
        /// It waits, as asked.
        Queued = "queued",
        /// It waits because its session is busy.
        DowngradedBusy = "downgraded_busy",
        /// It waits because its session is on another machine.
        DowngradedRemote = "downgraded_remote",
        /// It waits because its session has ended or its door failed.
        DowngradedUnavailable = "downgraded_unavailable",
        /// Rejected: its session is busy.
        Busy = "busy",
        /// Rejected: its session is on another machine.
        Remote = "remote",
        /// Rejected: its session has ended or its door failed.
        Unavailable = "unavailable",
        /// Rejected: it is malformed.
        InvalidRequest = "invalid_request",
        /// Rejected: its text is over `max_text_bytes`.
        TooLarge = "too_large",
        /// Rejected: its target or `from` is no session here.
        UnknownSession = "unknown_session",
        /// Rejected: its caller may not do that.
        Unauthorized = "unauthorized",
        /// Rejected: its key was used for other content.
        IdempotencyConflict = "idempotency_conflict",
        /// Rejected: `queue_capacity` messages already wait.
        QueueFull = "queue_full",
        /// Rejected: the node could not store it.
        StorageError = "storage_error",
    }
}

words! {
    /// What a request's idempotency key did.
    open IdempotencyStatus {
        /// The request has no valid key.
        None = "none",
        /// The key was not in use.
        New = "new",
        /// The request repeats an earlier one.
        SkippedDuplicate = "skipped_duplicate",
        /// The key was used for other content.
        Conflict = "conflict",
    }
}

/// A receipt. The `inbox` profile requires every field but `detail`; without it only `accepted` and
/// `message_id` are read, so a value of another type counts as absent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    /// Whether a message was created, or had been by the request that this one repeats.
    pub accepted: bool,
    /// Whether the message waits.
    #[serde(default, deserialize_with = "if_typed", skip_serializing_if = "Option::is_none")]
    pub queued: Option<bool>,
    /// Whether `now` became `after_turn`.
    #[serde(default, deserialize_with = "if_typed", skip_serializing_if = "Option::is_none")]
    pub downgraded: Option<bool>,
    /// The mode that the request named.
    #[serde(default, deserialize_with = "if_typed", skip_serializing_if = "Option::is_none")]
    pub delivery_requested: Option<DeliveryRequested>,
    /// The mode that it got.
    #[serde(default, deserialize_with = "if_typed", skip_serializing_if = "Option::is_none")]
    pub delivery_effective: Option<DeliveryEffective>,
    /// Why.
    #[serde(default, deserialize_with = "if_typed", skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// What its key did.
    #[serde(default, deserialize_with = "if_typed", skip_serializing_if = "Option::is_none")]
    pub idempotency_status: Option<IdempotencyStatus>,
    /// The message, if accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<MessageId>,
    /// For people.
    #[serde(default, deserialize_with = "if_typed", skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// Reads a value of another type as absent.
pub(crate) fn if_typed<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Ok(T::deserialize(Value::deserialize(deserializer)?).ok())
}
