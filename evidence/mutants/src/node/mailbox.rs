//! Filing mail, finishing with it, reading it and listing it.

use inbox_protocol::{
    Call, HeldMessage, Kind, Message, MessageState, Output, SessionId, SessionState, Timestamp,
};

use super::{
    Engine,
    disk::{Letter, Place, Reach},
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
        self.disk.letters.insert(place, Letter::new(message, at));
    }

    /// Moves a message to a state without a wake. `in_turn` says whether its session is then taken for busy.
    pub fn end_wake(&mut self, place: Place, state: MessageState, in_turn: bool) {
        let Some(mut letter) = self.disk.letters.remove(&place) else { return };
        letter.state = state;
        let id = &letter.message.message_id;
        match state {
            MessageState::Carried => self.hand_over_subscription(id),
            MessageState::Delivered | MessageState::Read if in_turn => self.reached(id, Reach::Surely, true),
            _ => self.reached(id, Reach::Perhaps, in_turn),
        }
        if state == MessageState::Unconfirmed {
            self.disk.letters.insert(place, letter);
        } else if !self.habits.terse_inspect {
            self.disk.finished.push(letter.row());
        }
    }

    /// READ-1 and READ-2.
    pub(super) fn read(&mut self, call: Call, session_id: &SessionId) {
        let stops_at = |letter: &Letter| {
            self.flawed(Flaw::ReadStopsAtUserTurn)
                && letter.waits()
                && letter.message.kind == Kind::UserTurn
                && letter.is_for(&self.local(session_id))
        };
        let scanned = self.disk.letters.iter().take_while(|(_, letter)| !stops_at(letter));
        let unread = scanned.filter(|(_, letter)| self.is_readable(letter, session_id));
        let (places, mut messages): (Vec<Place>, Vec<_>) =
            unread.map(|(place, letter)| (place, letter.message.clone())).unzip();
        if self.flawed(Flaw::ReadsNewestFirst) {
            messages.reverse();
        }
        let in_turn = self.is(session_id, SessionState::Busy);
        places.into_iter().for_each(|place| self.end_wake(place, MessageState::Read, in_turn));
        self.outputs.push(Output::Mail { call, messages });
    }

    fn is_readable(&self, letter: &Letter, session_id: &SessionId) -> bool {
        let message = &letter.message;
        message.session_id == *session_id
            && (message.machine == self.machine || self.flawed(Flaw::ReadsOutgoingMail))
            && (!letter.in_attempt || self.flawed(Flaw::ReadsMailInOpenOffer))
            && (!letter.waits() || message.kind != Kind::UserTurn || self.flawed(Flaw::ReadsWaitingUserTurns))
            && !(letter.state == MessageState::Expired && self.flawed(Flaw::ReadSkipsExpiredMail))
    }

    pub(super) fn inspect(&self, call: Call) -> Output {
        let mut messages: Vec<_> = self.disk.letters.values().map(Letter::row).collect();
        if self.habits.terse_inspect {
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
