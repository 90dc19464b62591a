//! Filing mail, finishing with it, reading it and listing it.

use inbox_protocol::open::{
    Call, CancelOutcome, Feature, HeldMessage, Kind, Message, MessageState, Output, SessionId, SessionState,
    Timestamp, Undelivered,
};

use super::{
    Engine,
    disk::{Place, Reach, StoredMessage},
};
use crate::flaw::Flaw;

impl Engine {
    /// Files a message with a fresh wake. The next output must be the one that says so.
    pub fn file(&mut self, message: Message) -> Place {
        let place = self.disk.take_place();
        self.last_filing = Some((self.outputs.len(), message.message_id.clone()));
        self.file_at(message, place, self.now);
        place
    }

    pub(super) fn file_at(&mut self, message: Message, place: Place, at: Timestamp) {
        self.subscribe(&message, at);
        // An id that is carried in again after its retention starts afresh.
        self.disk.finished.retain(|row| row.message_id != message.message_id);
        self.disk.departed.remove(&message.message_id);
        let has = |feature| self.choices.has(feature);
        let mut stored = StoredMessage::new(message, at);
        let message = &stored.message;
        if has(Feature::Steer) {
            stored.steers =
                message.steer() && message.kind != Kind::UserTurn && message.machine == self.machine;
        }
        if has(Feature::Deadline) {
            stored.deadline = message.expires_in_ms().map(|left| at + left);
        }
        if has(Feature::Bounce) && message.kind != Kind::Notice {
            stored.bounce_to = message.bounce_to();
        }
        self.disk.mailbox.insert(place, stored);
    }

    /// Moves a message to a state without a wake. `in_turn` says whether its session is then taken for busy.
    pub fn end_wake(&mut self, place: Place, state: MessageState, in_turn: bool) {
        let Some(mut stored) = self.disk.mailbox.remove(&place) else { return };
        stored.state = state;
        let id = &stored.message.message_id;
        match state {
            MessageState::Carried => self.hand_over_subscription(id),
            MessageState::Delivered | MessageState::Read if in_turn => self.reached(id, Reach::Surely, true),
            _ => self.reached(id, Reach::Perhaps, in_turn),
        }
        if state == MessageState::Unconfirmed {
            self.disk.mailbox.insert(place, stored);
            return self.owe_bounce(place, Undelivered::Unconfirmed);
        }
        self.note_departure(&stored.message, CancelOutcome::TooLate);
        if !self.choices.terse_inspect {
            self.disk.finished.push(stored.row());
        }
    }

    /// READ-1 and READ-2.
    pub(super) fn read(&mut self, call: Call, session_id: &SessionId) {
        let stops_at = |stored: &StoredMessage| {
            self.flawed(Flaw::ReadStopsAtUserTurn)
                && stored.waits()
                && stored.message.kind == Kind::UserTurn
                && stored.is_for(&self.local(session_id))
        };
        let scanned = self.disk.mailbox.iter().take_while(|(_, stored)| !stops_at(stored));
        let unread = scanned.filter(|(_, stored)| self.is_readable(stored, session_id));
        let (places, mut messages): (Vec<Place>, Vec<_>) =
            unread.map(|(place, stored)| (place, stored.message.clone())).unzip();
        if self.flawed(Flaw::ReadsNewestFirst) {
            messages.reverse();
        }
        let in_turn = self.is(session_id, SessionState::Busy);
        places.into_iter().for_each(|place| self.end_wake(place, MessageState::Read, in_turn));
        self.outputs.push(Output::Mail { call, messages });
    }

    fn is_readable(&self, stored: &StoredMessage, session_id: &SessionId) -> bool {
        let message = &stored.message;
        message.session_id == *session_id
            && !self.is_overdue(stored)
            && (message.machine == self.machine || self.flawed(Flaw::ReadsOutgoingMail))
            && (!stored.in_attempt || self.flawed(Flaw::ReadsMailInOpenOffer))
            && (!stored.waits() || message.kind != Kind::UserTurn || self.flawed(Flaw::ReadsWaitingUserTurns))
            && !(stored.state == MessageState::Expired && self.flawed(Flaw::ReadSkipsExpiredMail))
    }

    pub(super) fn inspect(&self, call: Call) -> Output {
        let mut messages: Vec<_> = self.disk.mailbox.values().map(StoredMessage::row).collect();
        if self.choices.terse_inspect {
            messages.reverse();
        } else {
            messages.extend_from_slice(&self.disk.finished);
            messages.extend(self.disk.open.iter().filter_map(|(_, attempt)| attempt.undecided()).map(
                |open| {
                    let message_id = open.message.message_id.clone();
                    HeldMessage { message_id, state: MessageState::Waiting, expiry: None }
                },
            ));
        }
        Output::State { call, messages }
    }
}
