//! Judges requests, in the order of REQ-2.

use std::mem;

use inbox_protocol::open::{
    Address, Call, Caller, DeliveryRequested, Feature, Kind, Message, MessageState, OfferOutcome, Output,
    Reason, SessionState,
};
use serde_json::Value;

use super::{
    Engine,
    disk::{Attempt, Place, StoredMessage, Undecided},
    request::{Asked, Obstacle, Request, is_queued, malformed_receipt},
};
use crate::flaw::Flaw;

impl Engine {
    pub(super) fn inject(&mut self, call: Call, caller: &Caller, raw: &Value) {
        match Request::parse(raw, &self.machine, &self.choices) {
            Ok(mut request) => {
                request.spelling = self.flawed(Flaw::ComparesRequestsAsWritten).then(|| raw.to_string());
                self.judge(Asked { call, caller: caller.clone(), request });
            }
            Err(_) => self.outputs.push(Output::Receipt { call, receipt: malformed_receipt(raw) }),
        }
    }

    fn judge(&mut self, asked: Asked) {
        if let Some(reason) = self.failed_check(&asked) {
            let receipt = asked.request.receipt(reason, None);
            return self.outputs.push(Output::Receipt { call: asked.call, receipt });
        }
        if self.repeats_undecided(&asked) {
            return self.repeats.push(asked);
        }
        if let Some(receipt) = self.receipt_by_key(&asked) {
            return self.outputs.push(Output::Receipt { call: asked.call, receipt });
        }
        let message = self.compose(&asked);
        match self.obstacle(&asked.request) {
            Some(obstacle) => drop(self.decide(&asked, message, asked.request.reason(obstacle))),
            None if asked.request.delivery == DeliveryRequested::AfterTurn => {
                self.decide(&asked, message, Reason::Queued);
            }
            // AC-3
            None => {
                let (session, messages) = (message.session_id.clone(), vec![message.clone()]);
                let arrival = (self.disk.take_place(), self.now);
                self.offer(
                    session,
                    messages,
                    Attempt::Undecided(Box::new(Undecided { asked, message, arrival })),
                );
            }
        }
    }

    /// The checks that come before the key.
    fn failed_check(&self, asked: &Asked) -> Option<Reason> {
        let Asked { caller, request, .. } = asked;
        let target = (request.to.machine == self.machine).then_some(&request.to.session_id);
        let unknown = target.into_iter().chain(&request.from).any(|id| !self.sessions.contains_key(id));
        let from = request.from.as_ref().filter(|_| !self.flawed(Flaw::FromIsNotAuthorised));
        let forbidden = target.is_some_and(|id| !self.admits(id, Some(caller), request.kind))
            || from.is_some_and(|id| !self.admits(id, Some(caller), Kind::Message));
        if self.too_large(&request.text) && !(unknown && self.flawed(Flaw::ChecksSessionBeforeSize)) {
            Some(Reason::TooLarge)
        } else if unknown {
            Some(Reason::UnknownSession)
        } else if forbidden
            && !(self.flawed(Flaw::ChecksKeyBeforeCaller) && self.receipt_by_key(asked).is_some())
        {
            Some(Reason::Unauthorized)
        } else {
            None
        }
    }

    pub(super) fn too_large(&self, text: &str) -> bool {
        let size =
            if self.flawed(Flaw::MeasuresTextInCharacters) { text.chars().count() } else { text.len() };
        size as u64 > self.params.max_text_bytes && self.has_limits()
    }

    fn has_limits(&self) -> bool {
        !self.choices.has_no_limits || self.choices.has(Feature::Checks)
    }

    pub fn is_full(&self, to: &Address) -> bool {
        let waiting = self.disk.waiting().filter(|(_, stored)| stored.is_for(to));
        let overlooked = |stored: &StoredMessage| {
            self.flawed(Flaw::OpenMailTakesNoRoom) && stored.in_attempt
                || self.flawed(Flaw::BlockedUserTurnsTakeNoRoom)
                    && to.machine == self.machine
                    && self.draft_blocks(&to.session_id, stored.message.kind)
        };
        let counted = waiting.filter(|(_, stored)| !overlooked(stored));
        counted.count() as u64 >= self.params.queue_capacity
            && self.has_limits()
            && !self.flawed(Flaw::IgnoresCapacity)
    }

    /// The row of the first table, unless the door is to be tried.
    fn obstacle(&self, request: &Request) -> Option<Obstacle> {
        let id = &request.to.session_id;
        if request.to.machine != self.machine {
            Some(Obstacle::Remote)
        } else if self.is(id, SessionState::Busy)
            || self.has_open_offer(id) && !self.flawed(Flaw::NowIgnoresOpenOffer)
            || self.draft_blocks(id, request.kind)
            || self.flawed(Flaw::NowWaitsBehindMail)
                && self.disk.waiting().any(|(_, it)| it.is_for(&request.to))
        {
            Some(Obstacle::Busy)
        } else {
            (self.is(id, SessionState::Ended) && self.choices.skips_ended_door)
                .then_some(Obstacle::Unavailable)
        }
    }

    fn compose(&mut self, asked: &Asked) -> Message {
        let request = &asked.request;
        let from = request.from.as_ref().map(|from| self.local(from));
        let mut message = Message {
            kind: request.kind,
            caller: Some(asked.caller.clone()),
            source: Some(request.source.clone()),
            importance: Some(request.importance.clone()),
            notify: from.clone().filter(|_| request.notify),
            ..self.new_message(&request.to, request.text.clone())
        };
        message.set_steer(request.steer);
        message.set_expires_in_ms(request.expires_in);
        message.set_bounce_to(from.clone().filter(|_| request.bounce));
        message.set_sender(from.filter(|_| self.choices.has(Feature::Sender))); // FROM-1
        message
    }

    /// Gives the receipt, and files the message if that accepts it.
    fn decide(&mut self, asked: &Asked, message: Message, reason: Reason) -> Option<Place> {
        let reason =
            if is_queued(&reason) && self.is_full(&asked.request.to) { Reason::QueueFull } else { reason };
        let mut receipt = asked.request.receipt(reason, None);
        receipt.message_id = receipt.accepted.then(|| message.message_id.clone());
        let place = (receipt.accepted || self.flawed(Flaw::FilesRejectedMail)).then(|| self.file(message));
        self.use_key(asked, &receipt, self.now, place);
        self.outputs.push(Output::Receipt { call: asked.call, receipt });
        place
    }

    /// DOOR-1, and then AC-5 for the repeats that waited.
    pub(super) fn follow_door(&mut self, undecided: Undecided, outcome: OfferOutcome) {
        let Undecided { asked, message, .. } = undecided;
        let reason = match outcome {
            OfferOutcome::Ok => Reason::Delivered,
            OfferOutcome::Unknown => Reason::Unconfirmed,
            OfferOutcome::Failed => asked.request.reason(Obstacle::Unavailable),
            _ if self.flawed(Flaw::BusyDoorIsUnavailable) => asked.request.reason(Obstacle::Unavailable),
            OfferOutcome::Busy | OfferOutcome::Draft => asked.request.reason(Obstacle::Busy),
        };
        match (self.decide(&asked, message, reason), outcome) {
            (Some(place), OfferOutcome::Ok) => self.end_wake(place, MessageState::Delivered, true),
            (Some(place), OfferOutcome::Unknown) => self.end_wake(place, MessageState::Unconfirmed, true),
            (Some(place), OfferOutcome::Failed) if !self.flawed(Flaw::OwnOfferIsNotCounted) => {
                self.fail(place)
            }
            _ => {}
        }
        let (repeats, others) = mem::take(&mut self.repeats)
            .into_iter()
            .partition(|repeat| self.same_key(repeat, &asked.caller, &asked.request));
        self.repeats = others;
        Vec::into_iter(repeats).for_each(|repeat| self.judge(repeat));
    }
}
