//! The profiles that a node can declare.

use crate::words::words;

words! {
    /// A group of rules. A node is judged on the profiles that it declares.
    Profile {
        /// Mail waits, in order, for the end of a turn.
        Queue = "queue",
        /// Delivery modes, receipts and idempotency keys.
        Inbox = "inbox",
        /// Owners and allowed callers.
        Auth = "auth",
        /// Retries, expiry and reading.
        Wake = "wake",
        /// Survives a kill at any point.
        Durable = "durable",
        /// Mail for other machines.
        Carrier = "carrier",
        /// Tells a sender when the receiver has gone idle.
        IdleNotice = "idle_notice",
        /// Turns typed on the owner's behalf.
        UserTurn = "user_turn",
    }
}

impl Profile {
    /// The profile that must be declared with this one.
    pub const fn needs(self) -> Option<Self> {
        match self {
            Self::Queue | Self::Wake => None,
            Self::Inbox => Some(Self::Queue),
            Self::Auth => Some(Self::Inbox),
            Self::Durable | Self::Carrier | Self::IdleNotice | Self::UserTurn => Some(Self::Wake),
        }
    }
}
