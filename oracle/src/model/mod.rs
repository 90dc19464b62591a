//! What is known of one machine. Only `follow` changes it, and it passes no judgement: it tells an
//! [`Observer`] each [`Fact`], and takes back [`Doubts`] about what can no longer be known.

mod calls;
mod clock;
mod fact;
mod follow;
mod ledger;
mod mailbox;
mod notices;
mod peer;
mod queries;
mod refs;
mod request;
mod requests;
mod session;
mod tracked;
mod trail;

use inbox_protocol::open::{Claims, MachineId, Params, Timestamp};

pub(crate) use self::{
    calls::{Calls, OpenCarry, OpenOffer},
    clock::{Clock, Moment, Stamp},
    fact::{Doubts, Fact, Ground, Memory, Observer, Subject, Way},
    ledger::Ledger,
    mailbox::{Fullness, Lane, LaneKey, Mailbox},
    notices::{Bounce, BounceState, Notices, Subscription},
    peer::{EarlyCarry, Outage, Pacing, Peer},
    refs::{MailboxRef, MessageRef},
    request::{Content, KeyScope, Request, Urgency, receipt},
    requests::{OpenRequest, OwnOffer, Requests, UsedKey},
    session::KnownSession,
    tracked::{Deadline, ExpiryState, Origin, Presence, Retry, Tracked, Uncounted, Withdrawal, Withdrawn},
    trail::Trail,
};
use crate::verdict::Evidence;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Life {
    Running,
    Down,
    /// It broke the protocol in a way that leaves its state unknown.
    Broken,
}

pub(crate) struct Model {
    pub id: MachineId,
    pub life: Life,
    /// None until the first `ready`.
    pub claims: Option<Claims>,
    pub params: Params,
    pub clock: Clock,
    /// Whether its inputs come from a harness that plays the time. Only the wording of findings depends on it.
    pub is_simulated: bool,
    pub started: Stamp,
    /// No deadline falls before this: the last start or step of the clock and, without `queue`, the
    /// end of the last attempt.
    pub floor: Timestamp,
    pub timer: Option<Timestamp>,
    pub calls: Calls,
    pub ledger: Ledger,
    pub requests: Requests,
    pub notices: Notices,
    pub current: Evidence,
    last_kill: Option<Evidence>,
    last_step: Option<Evidence>,
}

impl Model {
    pub fn new(id: MachineId, first: Evidence) -> Self {
        Self {
            ledger: Ledger::new(id.clone()),
            id,
            life: Life::Down,
            claims: None,
            params: Params::default(),
            clock: Clock::default(),
            is_simulated: false,
            started: Stamp::default(),
            floor: Timestamp::default(),
            timer: None,
            calls: Calls::default(),
            requests: Requests::default(),
            notices: Notices::default(),
            current: first,
            last_kill: None,
            last_step: None,
        }
    }
}
