//! The mail on one machine for one session, here or elsewhere.

use std::collections::{BTreeMap, BTreeSet};

use inbox_protocol::open::{Address, Caller, SessionState, Timestamp};

use super::{KnownSession, MessageRef, Stamp, Withdrawal};
use crate::verdict::Evidence;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LaneKey {
    UserTurns,
    LocalMail,
    Steer,
    Remote(Caller),
    /// Notices for a session elsewhere, until a carry shows their caller.
    Unplaced,
}

#[derive(Default)]
pub(crate) struct Lane {
    /// In the order filed.
    pub waiting: BTreeSet<MessageRef>,
    pub retries: BTreeSet<(Timestamp, MessageRef)>,
    pub youngest_attempted: Option<MessageRef>,
    /// An aborted turn or a restart left mail here, so until a turn completes only QUEUE-3 asks for it.
    pub may_be_held: bool,
    /// The oldest mail that no attempt held at that turn's end. A retry of what is ahead of it shows no release.
    pub first_held: Option<MessageRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fullness {
    Room,
    Unclear,
    Full,
}

pub(crate) struct Mailbox {
    pub address: Address,
    pub local: bool,
    /// None for a session that is elsewhere, or unknown.
    pub session: Option<KnownSession>,
    pub lanes: BTreeMap<LaneKey, Lane>,
    /// Waiting, expired and unconfirmed messages.
    pub unread: BTreeSet<MessageRef>,
    pub open_offers: u32,
    pub last_success: Stamp,
    pub last_attempt: Stamp,
    /// How many of its messages were withdrawn, and the last time.
    pub withdrawn: usize,
    pub last_withdrawal: Option<Withdrawal>,
    /// Waiting messages that the node may not hold.
    pub possible: usize,
    /// Expired messages that the node may still count as waiting.
    pub unreported: usize,
    /// A breach has left the count of its mail unknown.
    pub doubtful: bool,
    /// The last event that changed what can be offered.
    pub last_change: Option<Evidence>,
}

impl Mailbox {
    pub fn new(address: Address, local: bool) -> Self {
        Self {
            address,
            local,
            session: None,
            lanes: BTreeMap::new(),
            unread: BTreeSet::new(),
            open_offers: 0,
            last_success: Stamp::default(),
            last_attempt: Stamp::default(),
            withdrawn: 0,
            last_withdrawal: None,
            possible: 0,
            unreported: 0,
            doubtful: false,
            last_change: None,
        }
    }

    pub fn waiting(&self) -> usize {
        self.lanes.values().map(|lane| lane.waiting.len()).sum()
    }

    pub fn head(&self, key: &LaneKey) -> Option<MessageRef> {
        self.lanes.get(key)?.waiting.first().copied()
    }

    pub fn fullness(&self, capacity: u64) -> Fullness {
        let waiting = self.waiting();
        if self.doubtful {
            Fullness::Unclear
        } else if (waiting - self.possible) as u64 >= capacity {
            Fullness::Full
        } else if (waiting + self.unreported) as u64 >= capacity {
            Fullness::Unclear
        } else {
            Fullness::Room
        }
    }

    pub fn has_draft(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.told.draft)
    }

    pub fn holds_a_user_turn_back(&self) -> bool {
        self.has_draft() && self.head(&LaneKey::UserTurns).is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.is(SessionState::Busy))
    }

    pub fn has_ended(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.is(SessionState::Ended))
    }

    /// Whether its session is busy, or has an open offer.
    pub fn is_occupied(&self) -> bool {
        self.is_busy() || self.open_offers > 0
    }
}
