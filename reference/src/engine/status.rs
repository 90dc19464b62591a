//! Looking at messages without changing anything.

use std::sync::Arc;

use inbox_protocol::open::{Call, Expiry, HeldMessage, Message, MessageId, MessageState, Output, Timestamp};

use super::{Core, carrier::RemoteLane, ledger::Held, mailbox::LocalLane};
use crate::record::{Phase, Serial};

/// Where a message stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    /// The message.
    pub message: Arc<Message>,
    /// Its state. For a withdrawn message this is the nearest one: `unconfirmed` if it may have arrived,
    /// and else `expired`.
    pub state: MessageState,
    /// Its counted failures.
    pub failures: u64,
    /// Its record, if it ever expired.
    pub expiry: Option<Expiry>,
    /// What holds it up, if it waits.
    pub hold: Option<Hold>,
    /// When it goes, or would have gone, stale.
    pub deadline: Option<Timestamp>,
    /// How it was taken back, if it was.
    pub withdrawn: Option<Withdrawal>,
}

/// How a message was taken back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withdrawal {
    /// By a `cancel`, and it never arrived.
    Cancelled,
    /// By a `cancel`, but it may have arrived before.
    Unconfirmed,
    /// By its deadline.
    Stale,
}

/// What holds up a waiting message: whatever holds up the head of its lane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hold {
    /// Why the head waits.
    pub reason: WaitReason,
    /// When the head is next tried, if only time holds it up.
    pub next_attempt: Option<Timestamp>,
    /// The head, if it is another message.
    pub behind: Option<MessageId>,
}

/// Why the head of a lane waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitReason {
    /// It is in an open offer or carry.
    Attempt,
    /// Its session is in a turn, or is being offered other mail.
    Busy,
    /// It is a user turn, and its session has a draft.
    Draft,
    /// Its last attempt failed.
    Retry,
    /// Its machine is offline.
    Offline,
}

impl Core {
    /// Where a message stands, unless it is unknown, undecided or pruned.
    pub fn status(&self, message_id: &str) -> Option<Status> {
        self.status_of(*self.by_id.get(message_id)?)
    }

    /// Where each message that `wanted` picks stands, in the order filed.
    pub fn statuses(&self, wanted: impl Fn(&Message) -> bool) -> Vec<Status> {
        let picked = self.messages.iter().filter(|(_, held)| wanted(&held.message));
        let mut places: Vec<_> = picked.map(|(serial, held)| (held.entry.place, *serial)).collect();
        places.sort_unstable();
        places.into_iter().filter_map(|(_, serial)| self.status_of(serial)).collect()
    }

    /// READ-1, CANCEL-2.
    pub(super) fn inspect(&mut self, call: Call) {
        let rows = self.messages.values().filter_map(|held| {
            let Held { message, entry } = &**held;
            let state = state(entry.phase).filter(|_| withdrawal(entry.phase).is_none())?;
            Some(HeldMessage { message_id: message.message_id.clone(), state, expiry: entry.expiry })
        });
        self.outputs.push(Output::State { call, messages: rows.collect() });
    }

    fn status_of(&self, serial: Serial) -> Option<Status> {
        let Held { message, entry } = self.held(serial);
        let state = state(entry.phase)?;
        let hold = if state == MessageState::Waiting { self.hold_on(serial) } else { None };
        Some(Status {
            message: message.clone(),
            state,
            failures: entry.failure_count(),
            expiry: entry.expiry,
            hold,
            deadline: entry.deadline,
            withdrawn: withdrawal(entry.phase),
        })
    }

    fn hold_on(&self, serial: Serial) -> Option<Hold> {
        let Held { message, entry } = self.held(serial);
        let (head, obstacle) = if message.machine == self.machine {
            let mailbox = self.mailboxes.get(&message.session_id)?;
            let head = mailbox.head(LocalLane::of(message, entry))?;
            let reason = if self.held(head).entry.phase == Phase::Offered {
                Some(WaitReason::Attempt)
            } else if mailbox.is_occupied() {
                Some(WaitReason::Busy)
            } else {
                mailbox.draft_blocks(message.kind).then_some(WaitReason::Draft)
            };
            (head, reason.map(|reason| (reason, None)))
        } else {
            let peer = self.peers.get(&message.machine)?;
            let head = peer.head(&RemoteLane::of(message))?;
            let obstacle = match peer.pace {
                _ if peer.open.contains(&head) => Some((WaitReason::Attempt, None)),
                Some(pace) => {
                    Some((WaitReason::Offline, peer.open.is_empty().then(|| self.probe_time(pace))))
                }
                None => None,
            };
            (head, obstacle)
        };
        let Held { message: first, entry } = self.held(head);
        let (reason, next_attempt) = obstacle.unwrap_or((WaitReason::Retry, Some(entry.due())));
        Some(Hold { reason, next_attempt, behind: (head != serial).then(|| first.message_id.clone()) })
    }
}

fn withdrawal(phase: Phase) -> Option<Withdrawal> {
    match phase {
        Phase::Withdrawn { stale: true, .. } => Some(Withdrawal::Stale),
        Phase::Withdrawn { may_have_arrived: true, .. } => Some(Withdrawal::Unconfirmed),
        Phase::Withdrawn { .. } => Some(Withdrawal::Cancelled),
        _ => None,
    }
}

fn state(phase: Phase) -> Option<MessageState> {
    Some(match phase {
        Phase::Undecided => return None,
        Phase::Waiting | Phase::Offered => MessageState::Waiting,
        Phase::Expired | Phase::Withdrawn { may_have_arrived: false, .. } => MessageState::Expired,
        Phase::Unconfirmed | Phase::Withdrawn { may_have_arrived: true, .. } => MessageState::Unconfirmed,
        Phase::Delivered(_) => MessageState::Delivered,
        Phase::Read(_) => MessageState::Read,
        Phase::Carried(_) => MessageState::Carried,
    })
}
