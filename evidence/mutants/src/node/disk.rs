//! What outlives a kill.

use std::collections::BTreeMap;

use inbox_protocol::open::{
    Address, Call, Caller, CancelOutcome, Expiry, HeldMessage, MachineId, Message, MessageId, MessageState,
    Millis, Notice, Receipt, SessionId, Timestamp, Undelivered,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::request::{Asked, Request};

/// A message's place in the order of filing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place(pub u64);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Disk {
    /// The clock at the last input, by which a step back is noticed.
    pub last_seen: Timestamp,
    pub monotonic: Option<Millis>,
    pub ids_made: u64,
    pub places_taken: u64,
    /// Mail that is waiting, expired or unconfirmed.
    pub mailbox: BTreeMap<Place, StoredMessage>,
    /// Mail that is delivered, read or carried.
    pub finished: Vec<HeldMessage>,
    pub keys: Vec<UsedKey>,
    /// When each message that was carried in was filed.
    pub carried_in: BTreeMap<MessageId, Timestamp>,
    /// When a notice for a local subscriber was filed, by its `in_reply_to`.
    pub noticed: BTreeMap<MessageId, Timestamp>,
    /// The same for bounces.
    pub bounced: BTreeMap<MessageId, Timestamp>,
    pub owed_bounces: Vec<OwedBounce>,
    /// With `cancel`: mail that has left the mailbox.
    pub departed: BTreeMap<MessageId, Departed>,
    pub subscriptions: Vec<Subscription>,
    /// Settled subscriptions that a mutant has left on the disk.
    pub unerased: Vec<Subscription>,
    /// Whatever else a mutant remembers.
    pub notes: BTreeMap<String, Value>,
    pub peers: BTreeMap<MachineId, Peer>,
    pub open: Vec<(Call, Attempt)>,
}

impl Disk {
    pub fn take_place(&mut self) -> Place {
        self.places_taken += 1;
        Place(self.places_taken)
    }

    pub fn place_of(&self, id: &MessageId) -> Option<Place> {
        self.mailbox.iter().find(|(_, stored)| stored.message.message_id == *id).map(|(&place, _)| place)
    }

    pub fn waiting(&self) -> impl Iterator<Item = (Place, &StoredMessage)> {
        self.mailbox.iter().filter(|(_, stored)| stored.waits()).map(|(&place, stored)| (place, stored))
    }

    pub fn waiting_mut(&mut self) -> impl Iterator<Item = &mut StoredMessage> {
        self.mailbox.values_mut().filter(|stored| stored.waits())
    }

    /// Takes an attempt off the open list, and frees its messages.
    pub fn close(&mut self, call: Call) -> Option<Attempt> {
        let (_, attempt) = self.open.remove(self.open.iter().position(|(open, _)| *open == call)?);
        for place in attempt.places() {
            self.mailbox.entry(*place).and_modify(|stored| stored.in_attempt = false);
        }
        Some(attempt)
    }
}

/// A filed message.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredMessage {
    pub message: Message,
    pub state: MessageState,
    pub filed_at: Timestamp,
    pub in_attempt: bool,
    /// Kept back until a turn completes, as QUEUE-3 advises against.
    pub held: bool,
    pub failures: u64,
    pub first_failure: Option<Timestamp>,
    pub retry_at: Option<Timestamp>,
    /// The first `offline` answer that it waited through.
    pub offline_since: Option<Timestamp>,
    pub expiry: Option<Expiry>,
    /// Whether it is in its session's lane of steer mail.
    pub steers: bool,
    /// Whether one of its carries went unanswered.
    pub may_have_arrived: bool,
    pub deadline: Option<Timestamp>,
    /// Where its bounce goes, until it has one.
    pub bounce_to: Option<Address>,
}

impl StoredMessage {
    pub fn new(message: Message, filed_at: Timestamp) -> Self {
        Self {
            message,
            state: MessageState::Waiting,
            filed_at,
            in_attempt: false,
            held: false,
            failures: 0,
            first_failure: None,
            retry_at: None,
            offline_since: None,
            expiry: None,
            steers: false,
            may_have_arrived: false,
            deadline: None,
            bounce_to: None,
        }
    }

    pub fn waits(&self) -> bool {
        self.state == MessageState::Waiting
    }

    pub fn is_for(&self, to: &Address) -> bool {
        self.message.machine == to.machine && self.message.session_id == to.session_id
    }

    pub fn row(&self) -> HeldMessage {
        HeldMessage { message_id: self.message.message_id.clone(), state: self.state, expiry: self.expiry }
    }
}

/// What a `cancel` needs to know of a message that is no longer held.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Departed {
    pub caller: Option<Caller>,
    pub to: Address,
    pub outcome: CancelOutcome,
    pub at: Timestamp,
}

/// A bounce that is due.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct OwedBounce {
    pub message_id: MessageId,
    pub caller: Option<Caller>,
    pub to: Address,
    pub why: Undelivered,
    /// Whether the message was already past its deadline.
    pub is_overdue: bool,
}

/// An idempotency key, with the request that used it.
#[derive(Serialize, Deserialize)]
pub(crate) struct UsedKey {
    pub caller: Caller,
    pub request: Request,
    pub receipt: Receipt,
    pub at: Timestamp,
    pub place: Option<Place>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Subscription {
    pub message_id: MessageId,
    pub caller: Option<Caller>,
    pub subscriber: Address,
    pub receiver: Address,
    pub filed_at: Timestamp,
    pub reach: Reach,
    /// Whether the receiver has been busy since `reach` last changed.
    pub saw_turn: bool,
    /// What has come true, and is still to be said.
    pub outcome: Option<Notice>,
}

/// Whether a subscription's message is part of a turn.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reach {
    NotYet,
    Perhaps,
    Surely,
}

/// What is known of another machine.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Peer {
    pub paced: bool,
    pub last_began: Option<Timestamp>,
    pub last_ended: Option<Timestamp>,
    /// The first `offline` answer since it last answered itself.
    pub offline_since: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Attempt {
    Offer { session: SessionId, places: Vec<Place> },
    Undecided(Box<Undecided>),
    Carry { to: Address, place: Place, probe: bool },
}

impl Attempt {
    /// The filed messages in it.
    pub fn places(&self) -> &[Place] {
        match self {
            Self::Offer { places, .. } => places,
            Self::Undecided(_) => &[],
            Self::Carry { place, .. } => std::slice::from_ref(place),
        }
    }

    /// The session whose door it is at.
    pub fn door(&self) -> Option<&SessionId> {
        match self {
            Self::Offer { session, .. } => Some(session),
            Self::Undecided(undecided) => Some(&undecided.message.session_id),
            Self::Carry { .. } => None,
        }
    }

    pub fn undecided(&self) -> Option<&Undecided> {
        match self {
            Self::Undecided(undecided) => Some(undecided),
            _ => None,
        }
    }
}

/// A request whose own offer is open.
#[derive(Serialize, Deserialize)]
pub(crate) struct Undecided {
    pub asked: Asked,
    pub message: Message,
    /// Where and when it would have been filed on arrival.
    pub arrival: (Place, Timestamp),
}
