//! One message on one machine.

use inbox_protocol::open::{CancelOutcome, Expiry, Kind, Message, MessageState, Millis, Timestamp};

use super::{LaneKey, MailboxRef, Moment, Stamp, Trail};
use crate::verdict::Evidence;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Request,
    /// A request that a kill cut off, so its place in the order is not known.
    CutOffRequest,
    /// A notice that this machine made. Its caller and text are the node's choice.
    Notice,
    CarriedIn,
}

/// Whether the node holds the message. `filed` does not tell a new copy from a remembered one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Certain,
    Possible,
    Absent,
}

/// The wait after a counted failure.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Retry {
    pub due: Timestamp,
    pub attempt_began: Stamp,
    pub failed: Moment,
}

impl Retry {
    pub fn wait(self) -> Millis {
        self.due.since(self.failed.time)
    }
}

/// An end of an attempt that is no counted failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Uncounted {
    /// `busy` or `draft`.
    Door,
    Offline,
    Kill,
}

/// When a message goes stale. The two differ where the wire does not show the time of its filing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    pub earliest: Timestamp,
    pub latest: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Withdrawn {
    /// By a `cancel` with this answer.
    ByCancel(CancelOutcome),
    Stale,
}

impl Withdrawn {
    pub fn is_cancel(self) -> bool {
        self != Self::Stale
    }

    pub fn is_stale(self) -> bool {
        self == Self::Stale
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Withdrawal {
    pub how: Withdrawn,
    pub at: Moment,
    /// Its wake had ended before, and the node has yet to say so.
    pub expiry_unsaid: bool,
}

/// How far a wake is on its way to an expiry record.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ExpiryState {
    Alive,
    /// The `offline` answer at that time lets it expire, and it waits until the node says so.
    PastCeiling(Timestamp),
    /// WAKE-3 has ended it, and the node has its slack to say so.
    Unreported(Moment),
    Reported(Expiry),
}

pub(crate) struct Tracked {
    /// What every output of it must say.
    pub message: Message,
    pub origin: Origin,
    pub presence: Presence,
    /// Its id was carried in before, longer ago than `filed_id_retention_ms`.
    pub second_copy: bool,
    pub mailbox: MailboxRef,
    pub lane: LaneKey,
    pub filed: Moment,
    pub state: MessageState,
    pub attempts: u64,
    pub open_attempts: u32,
    pub last_attempt: Option<Stamp>,
    pub failures: u64,
    pub first_failure: Option<Timestamp>,
    pub retry: Option<Retry>,
    /// The last end of an attempt that was no counted failure.
    pub uncounted: Option<(Uncounted, Moment)>,
    /// A carry of it went unanswered, so it may have been filed there.
    pub may_have_crossed: bool,
    pub expiry: ExpiryState,
    /// Since when the node owes its `expired`.
    pub expiry_due: Option<Timestamp>,
    pub deadline: Option<Deadline>,
    /// With one, `state` is what it was until then.
    pub withdrawal: Option<Withdrawal>,
    /// A later request has repeated its key.
    pub repeated: bool,
    /// When it reached its session, or may have.
    pub reached: Option<Stamp>,
    /// The last output that showed the node to hold it.
    pub last_shown: Stamp,
    /// False once it is part of a breach of a MUST.
    pub judged: bool,
    pub trail: Trail,
}

impl Tracked {
    pub fn new(
        message: Message,
        origin: Origin,
        (mailbox, lane): (MailboxRef, LaneKey),
        filed: Moment,
        first: Evidence,
    ) -> Self {
        Self {
            message,
            origin,
            presence: Presence::Certain,
            second_copy: false,
            mailbox,
            lane,
            filed,
            state: MessageState::Waiting,
            attempts: 0,
            open_attempts: 0,
            last_attempt: None,
            failures: 0,
            first_failure: None,
            retry: None,
            uncounted: None,
            may_have_crossed: false,
            expiry: ExpiryState::Alive,
            expiry_due: None,
            deadline: None,
            withdrawal: None,
            repeated: false,
            reached: None,
            last_shown: filed.stamp,
            judged: true,
            trail: Trail::new(first),
        }
    }

    pub fn waits(&self) -> bool {
        self.state == MessageState::Waiting && self.presence != Presence::Absent && self.withdrawal.is_none()
    }

    pub fn is_withdrawn(&self, way: fn(Withdrawn) -> bool) -> bool {
        self.withdrawal.is_some_and(|withdrawal| way(withdrawal.how))
    }

    /// READ-1, for a message that is unread.
    pub fn is_readable(&self) -> bool {
        self.open_attempts == 0 && !(self.is_user_turn() && self.waits())
    }

    pub fn last_moved(&self) -> Stamp {
        self.last_attempt.unwrap_or(self.filed.stamp)
    }

    pub fn has_reached(&self) -> bool {
        matches!(self.state, MessageState::Delivered | MessageState::Read)
    }

    pub fn is_user_turn(&self) -> bool {
        self.message.kind == Kind::UserTurn
    }

    /// Whether the node is known to hold it, and it is still being judged.
    pub fn is_binding(&self) -> bool {
        self.judged && self.presence == Presence::Certain
    }

    /// The retry wait, unless an attempt has been made since.
    pub fn running_wait(&self) -> Option<Retry> {
        self.retry.filter(|retry| self.last_attempt < Some(retry.failed.stamp))
    }
}
