//! Offers of waiting mail, and the door's answers.

use inbox_protocol::open::{
    Call, Kind, Message, MessageState, OfferOutcome, Output, Profile, SessionId, SessionState,
};

use super::{
    Engine,
    disk::{Attempt, Place, StoredMessage},
};
use crate::flaw::Flaw;

impl Engine {
    /// QUEUE-1 and TURN-1.
    pub fn can_offer(&self, stored: &StoredMessage) -> bool {
        let id = &stored.message.session_id;
        let ignores_turns = !self.choices.has(Profile::Queue) && self.choices.offers_to_busy;
        let parked = self.is(id, SessionState::Ended) && self.flawed(Flaw::ParksMailForEndedSessions);
        (!self.is(id, SessionState::Busy) || ignores_turns)
            && (!self.has_open_offer(id) || !self.keeps_lanes() || self.flawed(Flaw::OverlapsOffers))
            && !parked
            && (!self.draft_blocks(id, stored.message.kind)
                || stored.retry_at.is_some() && self.flawed(Flaw::RetriesIgnoreDraft))
            && !stored.held
    }

    pub fn offer_waiting(&mut self, head: Place) {
        self.offer_places(self.with_other_lane(self.batch(head)));
    }

    pub fn offer_places(&mut self, places: Vec<Place>) {
        let messages: Vec<_> = places.iter().filter_map(|&place| self.begin_attempt(place)).collect();
        if let Some(session) = messages.first().map(|message| message.session_id.clone()) {
            self.offer(session.clone(), messages, Attempt::Offer { session, places });
        }
    }

    /// QUEUE-2 and TURN-2: the head, and as much of its lane as goes with it.
    pub fn batch(&self, head: Place) -> Vec<Place> {
        let Some(first) = self.disk.mailbox.get(&head) else { return Vec::new() };
        let alone = first.message.kind == Kind::UserTurn && !self.flawed(Flaw::BatchesUserTurns);
        let lane = self.lane(first);
        let others =
            self.disk.waiting().filter(|&(place, stored)| place != head && self.lane(stored) == lane);
        let followers: Vec<_> = if self.keeps_lanes() {
            let others = others.skip(usize::from(self.flawed(Flaw::BatchesWithAGap)));
            let comes_sooner = |stored| self.choices.retries_behind_head && !self.is_overdue(stored);
            others.take_while(|(_, stored)| comes_sooner(stored) || self.is_due(stored)).collect()
        } else {
            others.filter(|(_, stored)| self.is_due(stored)).collect()
        };
        let size = if alone { 1 } else { self.choices.batch };
        [head].into_iter().chain(followers.into_iter().map(|(place, _)| place)).take(size).collect()
    }

    /// Whether nothing about the message itself puts off an attempt.
    pub fn is_due(&self, stored: &StoredMessage) -> bool {
        !stored.in_attempt && stored.retry_at.is_none_or(|at| at <= self.now) && !self.is_overdue(stored)
    }

    pub(super) fn offer(&mut self, session_id: SessionId, messages: Vec<Message>, attempt: Attempt) {
        let call = self.open_call(attempt);
        self.outputs.push(Output::Offer { call, session_id, messages });
        if self.choices.assumes_ok && !self.choices.has(Profile::Wake) {
            self.offer_answered(call, OfferOutcome::Ok);
        }
    }

    pub fn offer_answered(&mut self, call: Call, outcome: OfferOutcome) {
        let Some(attempt) = self.disk.close(call) else { return };
        let Some(id) = attempt.door().cloned() else { return };
        match outcome {
            OfferOutcome::Ok | OfferOutcome::Busy | OfferOutcome::Unknown => self.take_for_busy(&id),
            OfferOutcome::Draft => drop(self.sessions.entry(id.clone()).and_modify(|s| s.draft = true)),
            OfferOutcome::Failed => {}
        }
        for (index, &place) in attempt.places().iter().enumerate() {
            match outcome {
                OfferOutcome::Ok if index > 0 && self.flawed(Flaw::DeliversOnlyHeadOfBatch) => {}
                OfferOutcome::Failed if index > 0 && self.flawed(Flaw::CountsOnlyHeadOfBatch) => {}
                OfferOutcome::Busy if self.flawed(Flaw::CountsBusy) => self.fail(place),
                OfferOutcome::Draft if self.flawed(Flaw::CountsDraft) => self.fail(place),
                OfferOutcome::Ok => self.end_wake(place, MessageState::Delivered, true),
                OfferOutcome::Unknown => self.end_wake(place, MessageState::Unconfirmed, true), // DUR-2
                OfferOutcome::Failed => self.fail(place),                                       // WAKE-1
                OfferOutcome::Busy | OfferOutcome::Draft => {}
            }
        }
        if outcome == OfferOutcome::Ok && self.choices.retries_on_success {
            self.end_retry_waits(&self.local(&id));
        }
        if let Attempt::Undecided(undecided) = attempt {
            self.follow_door(*undecided, outcome);
        }
    }
}
