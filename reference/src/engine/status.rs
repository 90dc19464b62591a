//! Looking at messages without changing anything.

use std::sync::Arc;

use inbox_protocol::open::{Call, Expiry, HeldMessage, Message, MessageId, MessageState, Output, Timestamp};

use super::{Core, carrier::RemoteLane, ledger::Held};
use crate::record::{Phase, Serial};

/// Where a message stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    /// The message.
    pub message: Arc<Message>,
    /// Its state.
    pub state: MessageState,
    /// Its counted failures.
    pub failures: u64,
    /// Its record, if it ever expired.
    pub expiry: Option<Expiry>,
    /// What holds it up, if it waits.
    pub hold: Option<Hold>,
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

    /// READ-1.
    pub(super) fn inspect(&mut self, call: Call) {
        let rows = self.messages.values().filter_map(|Held { message, entry }| {
            let state = state(entry.phase)?;
            Some(HeldMessage { message_id: message.message_id.clone(), state, expiry: entry.expiry })
        });
        self.outputs.push(Output::State { call, messages: rows.collect() });
    }

    fn status_of(&self, serial: Serial) -> Option<Status> {
        let Held { message, entry } = self.held(serial);
        let state = state(entry.phase)?;
        let hold = if state == MessageState::Waiting { self.hold_on(serial, message) } else { None };
        Some(Status {
            message: message.clone(),
            state,
            failures: entry.failure_count(),
            expiry: entry.expiry,
            hold,
        })
    }

    fn hold_on(&self, serial: Serial, message: &Message) -> Option<Hold> {
        let (head, obstacle) = if message.machine == self.machine {
            let mailbox = self.mailboxes.get(&message.session_id)?;
            let head = mailbox.head(message.kind)?;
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

fn state(phase: Phase) -> Option<MessageState> {
    Some(match phase {
        Phase::Undecided => return None,
        Phase::Waiting | Phase::Offered => MessageState::Waiting,
        Phase::Expired => MessageState::Expired,
        Phase::Unconfirmed => MessageState::Unconfirmed,
        Phase::Delivered(_) => MessageState::Delivered,
        Phase::Read(_) => MessageState::Read,
        Phase::Carried(_) => MessageState::Carried,
    })
}
