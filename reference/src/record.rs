//! What the core keeps across a restart. The serde form of these types is the data folder's format.

use std::{ops::Not, sync::Arc};

use inbox_protocol::{Expiry, MachineId, Message, MessageId, Reason, SessionId, Text, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Delivery;

/// A number from the machine's one counter, which names messages and orders them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Serial(pub u64);

/// One change to a store.
#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    /// Adds a record, or replaces the one with its key.
    Put(Record),
    /// Removes a record, if it is there.
    Delete(Key),
}

/// The name of a [`Record`], variant for variant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "each variant is described at `Record`")]
pub enum Key {
    Body(Serial),
    Entry(Serial),
    Counter,
    Seen(Seen),
    Pace(MachineId),
    Cohort(MachineId, Serial),
    Note(String),
}

/// One stored fact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// A message. It is apart from its entry, so that a retry does not write the text again.
    Body(Serial, Arc<Message>),
    /// Where a message stands.
    Entry(Serial, Entry),
    /// The source of serials and message ids.
    Counter(Counter),
    /// Something that must not be filed twice, and when it was filed.
    Seen(Seen, Timestamp),
    /// A machine that has answered `offline`.
    Pace(MachineId, Pace),
    /// Some of the mail for such a machine.
    Cohort(MachineId, Cohort),
    /// A named value that the program around the core commits along with it. The core ignores it.
    Note(String, Value),
}

impl Record {
    /// The key that it is stored under.
    pub fn key(&self) -> Key {
        match self {
            Self::Body(serial, _) => Key::Body(*serial),
            Self::Entry(serial, _) => Key::Entry(*serial),
            Self::Counter(_) => Key::Counter,
            Self::Seen(seen, _) => Key::Seen(seen.clone()),
            Self::Pace(machine, _) => Key::Pace(machine.clone()),
            Self::Cohort(machine, cohort) => Key::Cohort(machine.clone(), cohort.from),
            Self::Note(name, _) => Key::Note(name.clone()),
        }
    }
}

/// The source of serials and message ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    /// When the store took its first message. It is part of every id, so that a machine whose data
    /// was wiped does not reuse ids that its peers still remember.
    pub born: Timestamp,
    /// The last serial given out.
    pub last: Serial,
}

/// Where a message stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Its place in the order filed. This is its serial, unless its request was undecided for a time.
    pub place: Serial,
    /// How far it has got.
    pub phase: Phase,
    /// Its counted failures, once it has one.
    pub failures: Option<Failures>,
    /// The wait before its next attempt.
    pub backoff: Option<Backoff>,
    /// Its record, if it ever expired.
    pub expiry: Option<Expiry>,
    /// The idempotency key that it holds.
    pub claim: Option<Arc<Claim>>,
    /// Its subscription, while this machine holds it.
    pub subscription: Option<Subscription>,
    /// Whether it may enter a running turn here.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub steer: bool,
    /// When it goes stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Timestamp>,
    /// Whether its sender is still to be told if it does not get through.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub bounces: bool,
    /// Whether every carry of it is known to have been turned away. Format 1 did not keep this, so its
    /// mail is taken to have perhaps arrived.
    #[serde(default)]
    pub never_left: bool,
}

/// How far a message has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Its request hangs on an open offer, so it is not filed yet.
    Undecided,
    /// It is in its lane. An open carry is not stored, since a kill just makes it due again (DUR-1).
    Waiting,
    /// It is in its lane and in an open offer, which a kill turns into `Unconfirmed` (DUR-2).
    Offered,
    /// Its wake expired.
    Expired,
    /// It may or may not have reached its session.
    Unconfirmed,
    /// An offer of it was answered `ok` at this time.
    Delivered(Timestamp),
    /// A `read` returned it at this time.
    Read(Timestamp),
    /// A carry of it was answered `filed` at this time.
    Carried(Timestamp),
    /// It was taken back before it got through.
    Withdrawn {
        /// When.
        at: Timestamp,
        /// By its deadline, not by a `cancel`.
        stale: bool,
        /// An earlier attempt may have got it through all the same.
        may_have_arrived: bool,
    },
}

/// A message's counted failures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failures {
    /// How many.
    pub count: u64,
    /// When the first was.
    pub first: Timestamp,
}

/// A retry wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Backoff {
    /// When it began. A clock that reads less than this has stepped back.
    pub since: Timestamp,
    /// When it ends.
    pub until: Timestamp,
}

/// An idempotency key in use, with the parts of its request and receipt that the message lacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// The key.
    pub key: Text,
    /// The request's `delivery`.
    pub delivery: Delivery,
    /// The request's `strict`.
    pub strict: bool,
    /// The request's `from`.
    pub from: Option<SessionId>,
    /// The receipt's `reason`.
    pub reason: Reason,
    /// When the receipt was given.
    pub at: Timestamp,
}

/// A subscription that is not settled yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subscription {
    /// When it settles as `expired`.
    pub until: Timestamp,
    /// How near it is to settling as `idle`.
    pub stage: Stage,
}

/// How near a subscription is to settling as `idle`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The message has not reached its session, so no turn counts (IDLE-3).
    Unreached,
    /// The message is, or may be, with its session, and the next turn counts.
    BeforeTurn,
    /// A turn that counts is running.
    InTurn,
}

/// Something that must not be filed twice within `filed_id_retention_ms`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seen {
    /// A message that was carried in (CARRY-2).
    Message(MessageId),
    /// A notice in reply to this message (IDLE-4).
    NoticeFor(MessageId),
    /// A bounce of this message (BOUNCE-2).
    BounceFor(MessageId),
}

/// The pacing of an offline machine (OFF-2).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pace {
    /// When the last carry to it began, unless the clock has stepped back past that.
    pub last_carry: Option<Timestamp>,
    /// Its mail from this serial on is in no cohort yet.
    pub fresh_from: Serial,
}

/// The mail for one machine that first waited through the same `offline` answer (OFF-4). It is a range
/// of serials, so that an answer costs one write however much mail waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cohort {
    /// When that answer came.
    pub since: Timestamp,
    /// The first serial in it.
    pub from: Serial,
    /// The last serial in it.
    pub to: Serial,
}
