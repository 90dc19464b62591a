//! The features that a node can declare, and their words and message fields.

use serde::de::DeserializeOwned;
use serde_json::json;

use crate::{Address, Message, Millis, Profile, id::whole_number, words::words};

words! {
    /// A small claim that stands apart from the profiles.
    #[non_exhaustive]
    Feature {
        /// `delivery: immediate`.
        Immediate = "immediate",
        /// `delivery: now`.
        Now = "now",
        /// Idempotency keys.
        Keys = "keys",
        /// Rejects a request that is malformed, for an unknown session, or beyond the limits.
        Checks = "checks",
        /// Every field of a receipt.
        Receipts = "receipts",
        /// Keeps its mail across a kill while no call is open.
        Restart = "restart",
        /// Mail that enters a running turn between two steps.
        Steer = "steer",
        /// Withdraws a message that still waits.
        Cancel = "cancel",
        /// Mail that goes stale if it is not delivered in time.
        Deadline = "deadline",
        /// Tells a sender that its message did not get through.
        Bounce = "bounce",
        /// A message names the session that sent it.
        Sender = "sender",
        /// Survives a loss of power, a torn write and a full disk.
        Disk = "disk",
    }
}

impl Feature {
    /// The features that the profile `inbox` implies.
    pub const PARTS_OF_INBOX: &[Self] =
        &[Self::Immediate, Self::Now, Self::Keys, Self::Checks, Self::Receipts];

    /// The profile that must be declared with it.
    pub const fn needs(self) -> Option<Profile> {
        match self {
            Self::Immediate | Self::Now | Self::Keys | Self::Checks | Self::Receipts => Some(Profile::Queue),
            Self::Restart | Self::Steer => Some(Profile::Queue),
            Self::Cancel => None,
            Self::Deadline => Some(Profile::Wake),
            Self::Bounce => Some(Profile::IdleNotice),
            Self::Sender => Some(Profile::Inbox),
            Self::Disk => Some(Profile::Durable),
        }
    }
}

words! {
    /// The answer to a `cancel`.
    #[non_exhaustive]
    CancelOutcome {
        /// This machine has no such message that the caller may withdraw.
        UnknownMessage = "unknown_message",
        /// It has reached its session, was carried, or is stale.
        TooLate = "too_late",
        /// It is in an open attempt. The caller can ask again.
        InFlight = "in_flight",
        /// It is withdrawn here, but may have arrived.
        Unconfirmed = "unconfirmed",
        /// It is withdrawn.
        Cancelled = "cancelled",
    }
}

words! {
    /// Why a message bounced.
    #[non_exhaustive]
    Undelivered {
        /// Its attempts kept failing.
        Failed = "failed",
        /// Its machine stayed offline.
        Offline = "offline",
        /// It was offered, and may or may not have gone in.
        Unconfirmed = "unconfirmed",
        /// Its deadline passed.
        Stale = "stale",
        /// Someone other than its caller withdrew it.
        Cancelled = "cancelled",
    }
}

/// The largest `expires_in_ms`: 2^53 - 1.
pub const MAX_EXPIRES_IN_MS: Millis = Millis((1 << 53) - 1);

/// The fields of features, which live in [`Message::unknown`]. One of a wrong type reads as absent.
impl Message {
    /// With `steer`: whether it may enter a running turn.
    pub fn steer(&self) -> bool {
        self.field("steer").unwrap_or(false)
    }

    /// With `deadline`: the time that it had left when its carry began.
    pub fn expires_in_ms(&self) -> Option<Millis> {
        whole_number(self.unknown.get("expires_in_ms")?).ok().map(Millis)
    }

    /// With `bounce`: the session to tell if it does not get through.
    pub fn bounce_to(&self) -> Option<Address> {
        self.field("bounce_to")
    }

    /// With `bounce`, in a notice that is one: why the message did not get through.
    pub fn undelivered(&self) -> Option<Undelivered> {
        self.field("undelivered")
    }

    /// With `sender`: its field `from`, the session that sent it.
    pub fn sender(&self) -> Option<Address> {
        self.field("from")
    }

    /// Sets `steer`, or removes it.
    pub fn set_steer(&mut self, steer: bool) {
        self.set_field("steer", steer.then_some(true));
    }

    /// Sets `expires_in_ms`, or removes it.
    pub fn set_expires_in_ms(&mut self, left: Option<Millis>) {
        self.set_field("expires_in_ms", left);
    }

    /// Sets `bounce_to`, or removes it.
    pub fn set_bounce_to(&mut self, address: Option<Address>) {
        self.set_field("bounce_to", address);
    }

    /// Sets `undelivered`, or removes it.
    pub fn set_undelivered(&mut self, why: Option<Undelivered>) {
        self.set_field("undelivered", why);
    }

    /// Sets `from`, or removes it.
    pub fn set_sender(&mut self, address: Option<Address>) {
        self.set_field("from", address);
    }

    fn field<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        // Serde would read an array as a struct.
        T::deserialize(self.unknown.get(name).filter(|value| !value.is_array())?).ok()
    }

    fn set_field(&mut self, name: &str, value: Option<impl serde::Serialize>) {
        match value {
            Some(value) => self.unknown.insert(name.to_owned(), json!(value)),
            None => self.unknown.shift_remove(name),
        };
    }
}

words! {
    /// What the harness does to the disk of a node with `disk`.
    #[non_exhaustive]
    DiskFault {
        /// Kills the node at a file operation, which is not done.
        Kill = "kill",
        /// Kills it when half of a write is done.
        TornWrite = "torn_write",
        /// Kills it, after which each file holds what it held at its last sync.
        PowerCut = "power_cut",
        /// Fails its writes and syncs with `ENOSPC`.
        FullDisk = "full_disk",
    }
}
