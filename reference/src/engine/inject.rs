//! Requests: the checks of REQ-2, idempotency keys and receipts.

use std::sync::Arc;

use inbox_protocol::open::{
    Address, Call, Caller, IdempotencyStatus, Kind, Message, MessageId, OfferOutcome, Output, Reason,
    Receipt, SessionState, Text,
};
use serde_json::Value;

use super::{Core, ledger::Held, mailbox::may_send};
use crate::{
    record::{Claim, Entry, Phase, Serial},
    request::{Delivery, Obstacle, Options, Request, rejection},
};

/// A well-formed request that has no receipt yet.
pub(super) struct Pending {
    call: Call,
    caller: Caller,
    request: Request,
}

/// KEY-3: a key with all that it is scoped to.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct KeyScope(Caller, Address, Text);

impl KeyScope {
    pub fn held_by(held: &Held) -> Option<Self> {
        let key = held.entry.claim.as_ref()?.key.clone();
        Some(Self(held.message.caller.clone()?, held.message.to(), key))
    }
}

impl Pending {
    fn to(&self) -> Address {
        Address { machine: self.request.machine.clone(), session_id: self.request.session_id.clone() }
    }

    fn key_scope(&self) -> Option<KeyScope> {
        self.request.key.clone().map(|key| KeyScope(self.caller.clone(), self.to(), key))
    }

    /// KEY-1: whether every field outside the key's scope is as in the request that made `message`.
    fn repeats(&self, message: &Message, claim: &Claim) -> bool {
        let request = &self.request;
        (request.delivery, request.strict, &request.from) == (claim.delivery, claim.strict, &claim.from)
            && (request.kind, request.notify_when_idle) == (message.kind, message.notify.is_some())
            && message.importance.as_ref() == Some(&request.importance)
            && message.source.as_ref() == Some(&request.source)
            && Options::of(message) == request.options
            && message.text == request.text
    }
}

impl Core {
    pub(super) fn inject(&mut self, call: Call, caller: &Caller, request: &Value) {
        match Request::parse(request, &self.machine, self.has_features) {
            Ok(request) => self.judge(Pending { call, caller: caller.clone(), request }),
            Err(detail) => {
                let receipt = rejection(request, Reason::InvalidRequest, detail);
                self.outputs.push(Output::Receipt { call, receipt });
            }
        }
    }

    /// REQ-2, from `too_large` on.
    pub(super) fn judge(&mut self, pending: Pending) {
        if let Err((reason, detail)) = self.admit(&pending) {
            return self.reject(&pending, reason, Some(detail));
        }
        if let Some(first) = self.key_holder(&pending) {
            return self.repeat(first, pending);
        }
        let reason = match (self.obstacle(&pending.request), pending.request.delivery) {
            (Some(obstacle), _) => pending.request.behind(obstacle),
            (None, Delivery::AfterTurn) => Ok(Reason::Queued),
            // AC-3. If a kill cuts the offer off, the retry of its key gets this reason (DUR-2).
            (None, Delivery::Now | Delivery::Immediate) => {
                let serial = self.create(&pending, Phase::Undecided, Reason::Unconfirmed);
                return self.offer(serial, Some(pending));
            }
        };
        match reason.and_then(|reason| self.with_room(&pending, reason)) {
            Ok(reason) => {
                let serial = self.create(&pending, Phase::Waiting, reason.clone());
                self.accept(&pending, serial, reason);
                self.settle_if_ended(serial);
            }
            Err(reason) => self.reject(&pending, reason, None),
        }
    }

    /// DOOR-1: gives an undecided request its receipt, and says whether its message is filed.
    pub(super) fn decide(&mut self, serial: Serial, pending: &Pending, outcome: OfferOutcome) -> bool {
        let queue = |obstacle| self.with_room(pending, pending.request.behind(obstacle)?);
        let decision = match outcome {
            OfferOutcome::Ok => Ok(Reason::Delivered),
            OfferOutcome::Unknown => Ok(Reason::Unconfirmed),
            OfferOutcome::Busy | OfferOutcome::Draft => queue(Obstacle::Busy),
            OfferOutcome::Failed => queue(Obstacle::Unavailable),
        };
        match decision.clone() {
            Ok(reason) => {
                self.file_undecided(serial, reason.clone());
                self.accept(pending, serial, reason);
            }
            // KEY-2: the key goes with the message.
            Err(reason) => {
                self.remove(serial);
                self.reject(pending, reason, None);
            }
        }
        decision.is_ok()
    }

    /// An undecided request's place, its key's retention, its subscription and its deadline all date from its decision.
    pub(super) fn file_undecided(&mut self, serial: Serial, reason: Reason) {
        let (place, now) = (self.next_serial(), self.now);
        let filed = self.entry_for(place, &self.held(serial).message);
        self.update(serial, |entry| {
            *entry = Entry { phase: entry.phase, claim: entry.claim.take(), ..filed };
            if let Some(claim) = entry.claim.as_mut().map(Arc::make_mut) {
                claim.reason = reason;
                claim.at = now;
            }
        });
    }

    /// The checks that come before the key.
    fn admit(&self, Pending { caller, request, .. }: &Pending) -> Result<(), (Reason, String)> {
        self.check_size(&request.text).map_err(|detail| (Reason::TooLarge, detail))?;
        let target = (request.machine == self.machine).then_some((&request.session_id, request.kind));
        let named = target.into_iter().chain(request.from.as_ref().map(|from| (from, Kind::Message)));
        let mut forbidden = None;
        for (session_id, kind) in named {
            let unknown = || (Reason::UnknownSession, format!("there is no session {session_id:?} here"));
            if !may_send(self.session(session_id).ok_or_else(unknown)?, caller, kind) {
                forbidden = Some(session_id);
            }
        }
        forbidden.map_or(Ok(()), |id| {
            Err((Reason::Unauthorized, format!("{caller:?} may not do that with {id:?}")))
        })
    }

    pub(super) fn check_size(&self, text: &Text) -> Result<(), String> {
        let (size, limit) = (text.len() as u64, self.params.max_text_bytes);
        if size > limit {
            Err(format!("the text has {size} bytes, and the limit is {limit}"))
        } else {
            Ok(())
        }
    }

    /// AC-5: the message that holds the request's key. One that need not hold it any more gives it up.
    fn key_holder(&mut self, pending: &Pending) -> Option<Serial> {
        let scope = pending.key_scope()?;
        let serial = *self.by_key.get(&scope)?;
        let entry = &self.held(serial).entry;
        let retained =
            entry.claim.as_ref().is_some_and(|claim| self.now <= claim.at + self.params.key_retention_ms);
        if retained || matches!(entry.phase, Phase::Undecided | Phase::Waiting | Phase::Offered) {
            return Some(serial);
        }
        self.by_key.remove(&scope);
        self.update(serial, |entry| entry.claim = None);
        None
    }

    fn repeat(&mut self, first: Serial, pending: Pending) {
        let Held { message, entry } = self.held(first);
        if entry.phase == Phase::Undecided {
            let call = self.mailbox(&pending.request.session_id).open_offer;
            if let Some(offer) = call.and_then(|call| self.offers.get_mut(&call)) {
                offer.repeats.push(pending);
            }
        } else if let Some(claim) = entry.claim.as_ref().filter(|claim| pending.repeats(message, claim)) {
            let receipt = Receipt {
                idempotency_status: Some(IdempotencyStatus::SkippedDuplicate),
                ..pending.request.receipt(claim.reason.clone(), Some(message.message_id.clone()))
            };
            self.outputs.push(Output::Receipt { call: pending.call, receipt });
        } else {
            let detail = format!("this key was used for {}, whose request differs", message.message_id);
            self.reject(&pending, Reason::IdempotencyConflict, Some(detail));
        }
    }

    /// The first row of the session table that fits, unless it is the last.
    fn obstacle(&self, request: &Request) -> Option<Obstacle> {
        if request.machine != self.machine {
            return Some(Obstacle::Remote);
        }
        let mailbox = &self.mailboxes[&request.session_id];
        if mailbox.is_occupied() || mailbox.draft_blocks(request.kind) {
            Some(Obstacle::Busy)
        } else {
            mailbox.is(SessionState::Ended).then_some(Obstacle::Unavailable)
        }
    }

    fn with_room(&self, pending: &Pending, reason: Reason) -> Result<Reason, Reason> {
        if self.is_full(&pending.to()) { Err(Reason::QueueFull) } else { Ok(reason) }
    }

    fn create(&mut self, pending: &Pending, phase: Phase, reason: Reason) -> Serial {
        let (serial, message_id) = self.next_id();
        let message = self.message_for(pending, message_id);
        let Request { key, delivery, strict, from, .. } = pending.request.clone();
        let claim = key.map(|key| Arc::new(Claim { key, delivery, strict, from, reason, at: self.now }));
        let entry = if phase == Phase::Undecided {
            Entry::new(serial, phase)
        } else {
            self.entry_for(serial, &message)
        };
        self.insert(serial, message, Entry { claim, ..entry });
        serial
    }

    /// MSG-3, REQ-3, FROM-1.
    fn message_for(&self, Pending { caller, request, .. }: &Pending, message_id: MessageId) -> Message {
        let sender =
            request.from.clone().map(|session_id| Address { machine: self.machine.clone(), session_id });
        let mut message = Message {
            message_id,
            machine: request.machine.clone(),
            session_id: request.session_id.clone(),
            kind: request.kind,
            caller: Some(caller.clone()),
            text: request.text.clone(),
            source: Some(request.source.clone()),
            importance: Some(request.importance.clone()),
            notify: sender.clone().filter(|_| request.notify_when_idle),
            in_reply_to: None,
            notice: None,
            unknown: Default::default(),
        };
        message.set_steer(request.options.steer);
        message.set_expires_in_ms(request.options.expires_in_ms);
        message.set_bounce_to(sender.clone().filter(|_| request.options.notify_undelivered));
        message.set_sender(sender.filter(|_| self.has_features));
        message
    }

    fn accept(&mut self, pending: &Pending, serial: Serial, reason: Reason) {
        let receipt = pending.request.receipt(reason, Some(self.held(serial).message.message_id.clone()));
        self.outputs.push(Output::Receipt { call: pending.call, receipt });
    }

    fn reject(&mut self, pending: &Pending, reason: Reason, detail: Option<String>) {
        let receipt = Receipt { detail, ..pending.request.receipt(reason, None) };
        self.outputs.push(Output::Receipt { call: pending.call, receipt });
    }
}
