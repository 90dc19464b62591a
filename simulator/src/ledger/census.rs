//! How many messages are in each state, and which events have met them there.

use inbox_protocol::open::{Address, InputKind, MessageId, SessionId, SessionState, TurnEnd};

use super::{Filing, Ledger, MessageRef, Place};
use crate::{
    pairs::{Occasion, State},
    scenario::Standing,
};

#[derive(Clone, Copy, Default)]
pub(super) struct Census([u32; State::ALL.len()]);

impl Census {
    fn shift(&mut self, from: Option<State>, to: Option<State>) {
        from.into_iter().for_each(|state| self.0[state as usize] -= 1);
        to.into_iter().for_each(|state| self.0[state as usize] += 1);
    }

    fn states(self) -> impl Iterator<Item = State> {
        State::ALL.iter().copied().filter(move |&state| self.0[state as usize] > 0)
    }
}

impl Filing {
    fn state(&self) -> Option<State> {
        Some(match self.standing {
            Standing::Absent => return None,
            Standing::Waiting => self.wake,
            Standing::Delivered => State::Delivered,
            Standing::Read => State::Read,
            Standing::Carried => State::Carried,
            Standing::Expired => State::Expired,
            Standing::Unconfirmed => State::Unconfirmed,
            Standing::Stale => State::Stale,
            Standing::Withdrawn => State::Withdrawn,
        })
    }
}

impl Ledger {
    /// Changes a message's filing on a machine, if it has one, and keeps the counts in step.
    pub(super) fn refile<T>(
        &mut self,
        message: MessageRef,
        machine: usize,
        change: impl FnOnce(&mut Filing) -> T,
    ) -> Option<T> {
        let filing = self.filing_mut(message, machine)?;
        let (before, result) = (filing.state(), change(filing));
        let (after, mailbox) = (filing.state(), filing.mailbox);
        self.mailboxes[mailbox].census.shift(before, after);
        self.censuses[machine].shift(before, after);
        Some(result)
    }

    /// Takes note of the messages that `input` meets, before its reply moves them.
    pub(super) fn note_input(&mut self, input: &InputKind, place: &Place) {
        let local = |session: &SessionId| Address { machine: place.id.clone(), session_id: session.clone() };
        match input {
            InputKind::Session(session) => {
                let occasion = match (session.state, session.turn_end) {
                    (SessionState::Busy, _) => Occasion::TurnStart,
                    (SessionState::Idle, None | Some(TurnEnd::Completed)) => Occasion::TurnEnd,
                    (SessionState::Idle, Some(_)) => Occasion::BrokenTurn,
                    (SessionState::Ended, _) => Occasion::SessionEnd,
                };
                self.meet_mailbox(occasion, local(&session.session_id), place);
            }
            InputKind::ToolCall { session_id } => {
                self.meet_mailbox(Occasion::ToolCall, local(session_id), place)
            }
            InputKind::Read { session_id, .. } => self.meet_mailbox(Occasion::Read, local(session_id), place),
            InputKind::Inspect { .. } => self.meet_all(Occasion::Inspect, place.machine),
            InputKind::Cancel { message_id, .. } => self.meet_message(Occasion::Cancel, message_id, place),
            InputKind::File { message, .. } => {
                self.meet_message(Occasion::CarriedInAgain, &message.message_id, place)
            }
            _ => {}
        }
    }

    pub fn meet_all(&mut self, occasion: Occasion, machine: usize) {
        self.pairs.insert(occasion, self.censuses[machine].states());
    }

    pub(super) fn meet_mailbox(&mut self, occasion: Occasion, session: Address, place: &Place) {
        let census = self.mailbox(place.machine, session).map(|mailbox| mailbox.census);
        self.pairs.insert(occasion, census.unwrap_or_default().states());
    }

    pub(super) fn meet_message(&mut self, occasion: Occasion, id: &MessageId, place: &Place) {
        let state = self.find(id).and_then(|message| self.filing(message, place.machine)?.state());
        self.pairs.insert(occasion, state);
    }
}
