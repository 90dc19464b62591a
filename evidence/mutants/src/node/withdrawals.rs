//! The feature `cancel`, and the withdrawal that it shares with `deadline`.

use inbox_protocol::open::{
    Address, Call, Caller, CancelOutcome, Feature, Kind, Message, MessageId, MessageState, Output,
    Undelivered,
};

use super::{
    Engine,
    disk::{Departed, Place},
};

impl Engine {
    pub(super) fn cancel(&mut self, call: Call, caller: &Caller, id: &MessageId) {
        let outcome = self.cancel_outcome(caller, id);
        let withdraws = matches!(outcome, CancelOutcome::Cancelled | CancelOutcome::Unconfirmed);
        if let Some(place) = self.disk.place_of(id).filter(|_| withdraws) {
            if self.disk.mailbox[&place].message.caller.as_ref() != Some(caller) {
                self.owe_bounce(place, Undelivered::Cancelled);
            }
            self.withdraw(place, outcome);
        }
        self.outputs.push(Output::CancelResult { call, outcome });
    }

    /// CANCEL-1.
    pub fn cancel_outcome(&self, caller: &Caller, id: &MessageId) -> CancelOutcome {
        let may_ask = |sender: &Option<Caller>, to: &Address| {
            let session = self.sessions.get(&to.session_id).filter(|_| to.machine == self.machine);
            sender.as_ref() == Some(caller) || session.is_some_and(|session| session.owner == *caller)
        };
        let is_theirs = |message: &Message| {
            message.message_id == *id
                && message.kind != Kind::Notice
                && may_ask(&message.caller, &message.to())
        };
        let mut undecided = self.disk.open.iter().filter_map(|(_, attempt)| attempt.undecided());
        match self.disk.mailbox.values().find(|stored| is_theirs(&stored.message)) {
            Some(stored) if stored.in_attempt => CancelOutcome::InFlight,
            Some(stored) if stored.may_have_arrived => CancelOutcome::Unconfirmed,
            Some(stored) if stored.state == MessageState::Unconfirmed => CancelOutcome::Unconfirmed,
            Some(_) => CancelOutcome::Cancelled,
            None if undecided.any(|open| is_theirs(&open.message)) => CancelOutcome::InFlight,
            None => match self.disk.departed.get(id) {
                Some(departed) if may_ask(&departed.caller, &departed.to) => departed.outcome,
                _ => CancelOutcome::UnknownMessage,
            },
        }
    }

    /// CANCEL-2. A later `cancel` gets `outcome`.
    pub fn withdraw(&mut self, place: Place, outcome: CancelOutcome) {
        let Some(stored) = self.disk.mailbox.remove(&place) else { return };
        let message = &stored.message;
        self.disk.subscriptions.retain(|held| held.message_id != message.message_id);
        self.note_departure(message, outcome);
        if self.choices.unpaces_when_empty && self.mail_for(&message.machine).next().is_none() {
            self.disk.peers.entry(message.machine.clone()).and_modify(|peer| peer.paced = false);
        }
    }

    /// Keeps what a later `cancel` needs of a message that has left the mailbox.
    pub(super) fn note_departure(&mut self, message: &Message, outcome: CancelOutcome) {
        let needless = outcome == CancelOutcome::TooLate && self.choices.forgets_departed_mail;
        if self.choices.has(Feature::Cancel) && message.kind != Kind::Notice && !needless {
            let departed =
                Departed { caller: message.caller.clone(), to: message.to(), outcome, at: self.now };
            self.disk.departed.insert(message.message_id.clone(), departed);
        }
    }

    pub(super) fn forget_withdrawals(&mut self) {
        if self.choices.forgets_departed_mail {
            self.disk
                .departed
                .retain(|_, departed| self.now.since(departed.at) <= self.params.key_retention_ms);
        }
    }
}
