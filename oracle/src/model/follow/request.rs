//! A request's way from `inject` to its one receipt, and the message that it leaves.

use inbox_protocol::open::{
    Address, Call, Caller, Candidate, Feature, Level, Message, MessageId, OfferOutcome, Reason, Receipt,
    RuleId, Timestamp, identify,
};
use serde_json::Value;

use super::Follower;
use crate::{
    model::{
        Deadline, Doubts, Fact, MessageRef, Moment, OpenRequest, Origin, OwnOffer, Request, Subject, Urgency,
        UsedKey, requests::Rejections,
    },
    verdict::Evidence,
};

impl OpenRequest {
    fn take(&mut self, doubts: &Doubts) {
        self.judged &= doubts.request.is_none_or(|rule| rule.level() != Level::Must);
    }
}

impl Follower<'_> {
    pub(super) fn request_arrived(&mut self, call: Call, caller: &Caller, request: &Value) {
        let request = Request::read(request, caller, &self.id, self.claims.unwrap_or_default());
        let open = OpenRequest {
            call,
            arrived: self.clock.moment(),
            failing_on_arrival: self.failing_checks(&request),
            request,
            offer: None,
            trail: vec![self.current.clone()],
            judged: true,
        };
        self.requests.open.push(open);
    }

    /// Takes a message that was never filed for that of an open request, if one fits. True if one does.
    pub(super) fn offered_for_request(
        &mut self,
        call: Call,
        to: &Address,
        given: &Message,
        offer_len: usize,
    ) -> bool {
        let Some(index) = self.request_behind(given, to) else { return false };
        let mut open = self.requests.open.remove(index);
        let began = self.clock.moment().stamp;
        open.offer = Some(OwnOffer { call, message_id: given.message_id.clone(), began, answer: None });
        let doubts = self.tell(Fact::RequestOffered { open: &open, offer_len });
        open.take(&doubts);
        if let Ok(content) = &open.request.content {
            let taken =
                content.message(&given.message_id, &open.request.caller, self.claims.unwrap_or_default());
            let doubts = self.tell(Fact::Handover { subject: Subject::Request(&open, &taken), given, to });
            open.take(&doubts);
        }
        open.trail.push(self.current.clone());
        self.requests.open.insert(index, open);
        true
    }

    fn request_behind(&self, given: &Message, to: &Address) -> Option<usize> {
        if self.requests.open.is_empty() {
            return None;
        }
        // Only an equal text and another id tell a request's message from an old one that is offered again.
        let holder = self.ledger.find_tracked(&given.message_id);
        if holder.is_some_and(|holder| holder.waits() || holder.message.text == given.text) {
            return None;
        }
        let unoffered = self.requests.open.iter().enumerate().filter(|(_, open)| open.offer.is_none());
        let candidates = unoffered.map(|(index, open)| match &open.request.content {
            Ok(content) => Candidate::new(index, Some(&content.text), content.to == *to)
                .repeat(self.requests.undecided_before(open).is_some()),
            Err(_) => Candidate::new(index, None, false),
        });
        identify(given, candidates).filter(|best| best.same_text || holder.is_none()).map(|best| best.request)
    }

    /// Notes an offer's answer, and returns the call of the request that hangs on it.
    pub(super) fn request_decided(&mut self, offer_call: Call, outcome: OfferOutcome) -> Option<Call> {
        self.requests.open.iter_mut().find_map(|open| {
            open.offer.as_mut().filter(|offer| offer.call == offer_call)?.answer = Some(outcome);
            Some(open.call)
        })
    }

    pub(super) fn receipt(&mut self, call: Call, receipt: &Receipt) {
        let Some(index) = self.requests.open.iter().position(|open| open.call == call) else {
            let cut_off = self.requests.cut_off.contains(&call);
            self.tell(Fact::UnaskedReceipt { call, receipt, cut_off });
            return self.ledger.strays.extend(receipt.message_id.clone());
        };
        let is_whole = self.has(Feature::Receipts);
        let bare = || Receipt {
            accepted: receipt.accepted,
            message_id: receipt.message_id.clone(),
            ..Receipt::default()
        };
        let receipt = if is_whole { receipt } else { &bare() };
        let mut open = self.requests.open.remove(index);
        let doubts = self.tell(Fact::Receipt { open: &open, receipt });
        open.take(&doubts);
        let is_given = |id: Option<&MessageId>| {
            id.is_some() && id == receipt.message_id.as_ref() && open.offer.is_none()
        };
        let first_id = self.requests.used_key(&open.request).and_then(|key| key.receipt.message_id.as_ref());
        let undecided_id = self.requests.undecided_before(&open).map(|offer| &offer.message_id);
        let (has_first_id, has_undecided_id) = (is_given(first_id), is_given(undecided_id));
        match receipt.accepted {
            true if has_first_id => self.repeated(&open.request),
            true if has_undecided_id && !is_whole => {}
            true => self.accept(open, receipt),
            false if !open.judged => self.ledger.strays.extend(open.offer.map(|offer| offer.message_id)),
            false if !is_whole && self.retained_key(&open.request).is_some() => self.repeated(&open.request),
            false => self.rejected(&open.request, receipt, doubts.request),
        }
    }

    fn repeated(&mut self, request: &Request) {
        let is_bare = !self.has(Feature::Receipts);
        let Self { model, .. } = self;
        if let Some(key) = request.scope.as_ref().and_then(|scope| model.requests.used.get_mut(scope)) {
            key.last_repeat = Some(model.current.clone());
            model.ledger[key.message].repeated = true;
            if let Some(other) =
                request.content.as_ref().ok().filter(|it| is_bare && it.text != key.content.text)
            {
                model.requests.other_texts.insert(other.text.clone(), model.current.clone());
            }
        }
    }

    fn rejected(&mut self, request: &Request, receipt: &Receipt, broke: Option<RuleId>) {
        let last = self.current.clone();
        if let Ok(content) = &request.content
            && !self.has(Feature::Receipts)
            && content.urgency() == Urgency::Immediate
            && self.finds_busy(content)
        {
            self.requests.turned_away.insert(content.text.clone(), last.clone());
        }
        let Some(scope) = &request.scope else { return };
        let none_yet = Rejections { reasons: Vec::new(), out_of_order: Vec::new(), last: last.clone() };
        let earlier = self.requests.rejected.entry(scope.clone()).or_insert(none_yet);
        earlier.last = last;
        let Some(reason) = &receipt.reason else { return };
        if !earlier.reasons.contains(reason) {
            earlier.reasons.push(reason.clone());
        }
        if broke == Some(RuleId::Req2) && !earlier.out_of_order.contains(reason) {
            earlier.out_of_order.push(reason.clone());
        }
    }

    fn accept(&mut self, mut open: OpenRequest, receipt: &Receipt) {
        let doubts = self.tell(Fact::Accepted { open: &open, receipt });
        open.take(&doubts);
        let Some(id) = open.offer.as_ref().map(|offer| &offer.message_id).or(receipt.message_id.as_ref())
        else {
            return;
        };
        if let Some(holder) = self.ledger.find(id) {
            self.stop_judging(holder);
        }
        let now = self.clock.moment();
        let Some(message) = self.file_request(&open, id, receipt, (Origin::Request, now), now.time) else {
            return;
        };
        let Some(OwnOffer { call, began, answer, .. }) = open.offer else { return };
        self.ledger[message].last_attempt = Some(began);
        if let Some(outcome) = answer {
            self.take_door_answer(message, outcome, began);
        } else if let Some(offer) = self.calls.offers.get_mut(&call) {
            offer.messages.push(message);
            self.ledger[message].open_attempts += 1;
        }
    }

    /// Files the message at `filed`, or at any time from then to `latest`.
    fn file_request(
        &mut self,
        open: &OpenRequest,
        id: &MessageId,
        receipt: &Receipt,
        (origin, filed): (Origin, Moment),
        latest: Timestamp,
    ) -> Option<MessageRef> {
        let (Ok(content), Some(first)) = (&open.request.content, open.trail.first()) else {
            self.ledger.strays.insert(id.clone());
            return None;
        };
        let taken = content.message(id, &open.request.caller, self.claims.unwrap_or_default());
        let message = self.file(taken, (origin, filed), first.clone());
        self.touch(message);
        if !open.judged {
            self.stop_judging(message);
        }
        if let Some(left) = content.expires_in {
            self.ledger
                .set_deadline(message, Deadline { earliest: filed.time + left, latest: latest + left });
        }
        if let Some(scope) = open.request.scope.clone().filter(|_| self.has(Feature::Keys)) {
            let (content, receipt) = (content.clone(), receipt.clone());
            self.requests.rejected.remove(&scope);
            self.requests
                .used
                .insert(scope, UsedKey { content, receipt, since: filed, message, last_repeat: None });
        }
        self.subscribe(message, latest);
        Some(message)
    }

    pub(super) fn file(&mut self, message: Message, filing: (Origin, Moment), first: Evidence) -> MessageRef {
        let steer = self.has(Feature::Steer);
        self.ledger.file(message, steer, filing, first)
    }

    /// At the end of a reply, only undecided requests and their repeats are still open.
    pub(super) fn tell_of_unanswered_requests(&mut self) {
        for index in 0..self.requests.open.len() {
            let open = &self.requests.open[index];
            let undecided = open.offer.as_ref().is_some_and(|offer| offer.answer.is_none());
            if !open.judged || undecided || self.requests.undecided_before(open).is_some() {
                continue;
            }
            let mut open = self.requests.open.remove(index);
            let doubts = self.tell(Fact::Unanswered(&open));
            open.take(&doubts);
            // The node may hold a message for it all the same.
            self.ledger.strays.extend(open.offer.as_ref().map(|offer| offer.message_id.clone()));
            if let Ok(content) = &open.request.content {
                let mailbox = self.ledger.mailbox(&content.to);
                self.ledger[mailbox].doubtful = true;
            }
            self.requests.open.insert(index, open);
        }
    }

    /// DUR-2: an undecided request counts as accepted, at any time from the request to this start.
    pub(super) fn requests_cut_off(&mut self) {
        let cut_off = std::mem::take(&mut self.requests.open);
        self.requests.cut_off = cut_off.iter().map(|open| open.call).collect();
        for open in cut_off {
            let Some(OwnOffer { message_id, .. }) = &open.offer else { continue };
            let receipt =
                Receipt { message_id: Some(message_id.clone()), ..open.request.receipt(Reason::Unconfirmed) };
            let earliest = Moment { time: open.arrived.time.min(self.now()), ..open.arrived };
            let latest = self.clock.highest_since(open.arrived.stamp);
            if let Some(message) =
                self.file_request(&open, message_id, &receipt, (Origin::CutOffRequest, earliest), latest)
            {
                self.leave_unconfirmed(message);
            }
        }
    }
}
