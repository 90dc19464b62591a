//! One message on one machine.

use inbox_protocol::{Expiry, Kind, Message, MessageState, Rule, Timestamp};

use super::{LaneKey, MailboxRef, Moment, Stamp};
use crate::{Evidence, breach::Trail};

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

/// How far a wake is on its way to an expiry record.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lapse {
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
    /// The last answer to an attempt that was no counted failure, with the rule that says so.
    pub uncounted: Option<(Rule, Moment)>,
    pub lapse: Lapse,
    /// When it reached its session, or may have.
    pub reached: Option<Stamp>,
    /// The last output that showed the node to hold it.
    pub last_shown: Stamp,
    /// False once it is part of a breach of a MUST.
    pub judged: bool,
    pub warned: Vec<Rule>,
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
            lapse: Lapse::Alive,
            reached: None,
            last_shown: filed.stamp,
            judged: true,
            warned: Vec::new(),
            trail: Trail::new(first),
        }
    }

    pub fn waits(&self) -> bool {
        self.state == MessageState::Waiting && self.presence != Presence::Absent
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
