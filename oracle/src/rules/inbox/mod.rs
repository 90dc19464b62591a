//! A request's way from `inject` to its one receipt (AC-6), and the message that it leaves.

mod checks;
mod keys;
mod request;
mod tables;

use inbox_protocol::{
    Address, Call, Caller, Message, MessageId, OfferOutcome, Profile, Reason, Receipt, Rule, Text,
};
use serde_json::Value;

use self::{
    keys::{Keys, UsedKey},
    request::Request,
};
use crate::{
    Evidence,
    breach::{Breach, Check, breach, shown},
    machine::Machine,
    state::{MessageRef, Moment, Origin, Stamp},
};

/// A request without a receipt.
struct OpenRequest {
    call: Call,
    request: Request,
    arrived: Moment,
    failing_on_arrival: Vec<Reason>,
    offer: Option<OwnOffer>,
    trail: Vec<Evidence>,
    /// False once it is part of a breach of a MUST.
    judged: bool,
}

/// The offer on which a request hangs.
struct OwnOffer {
    call: Call,
    message_id: MessageId,
    began: Stamp,
    answer: Option<OfferOutcome>,
}

#[derive(Default)]
pub(crate) struct Requests {
    /// In the order of arrival.
    open: Vec<OpenRequest>,
    /// The calls that were open at the last kill.
    cut_off: Vec<Call>,
    keys: Keys,
    last_text: Option<Text>,
}

impl Requests {
    /// Whether this is the message of an undecided request.
    pub fn is_offering(&self, id: &MessageId) -> bool {
        self.open.iter().filter_map(|open| open.offer.as_ref()).any(|offer| offer.message_id == *id)
    }

    /// The repeat of a key that an unknown message with this text may stem from.
    pub fn repeat_with_text(&self, text: &Text) -> Option<Vec<Evidence>> {
        let mut with_text = self.keys.used.values().filter(|key| key.content.text == *text);
        with_text.find_map(|key| Some(vec![key.last_repeat.clone()?]))
    }

    fn earlier_with_key<'a>(&'a self, open: &'a OpenRequest) -> impl Iterator<Item = &'a OpenRequest> {
        let earlier = self.open.iter().take_while(|other| other.arrived.stamp < open.arrived.stamp);
        earlier.filter(|other| open.request.scope.is_some() && other.request.scope == open.request.scope)
    }

    fn is_behind_undecided(&self, open: &OpenRequest) -> bool {
        self.earlier_with_key(open).any(|earlier| earlier.offer.is_some())
    }

    fn is_behind_repeat(&self, open: &OpenRequest) -> bool {
        self.earlier_with_key(open).any(|earlier| earlier.judged && earlier.failing_on_arrival.is_empty())
    }
}

impl Machine {
    pub(crate) fn request_arrived(&mut self, call: Call, caller: &Caller, request: &Value) {
        self.exercise(Rule::Ac6);
        let request = Request::read(request, caller, &self.id);
        let open = OpenRequest {
            call,
            arrived: self.clock.moment(),
            failing_on_arrival: self.failing_checks(&request),
            request,
            offer: None,
            trail: vec![self.current.clone()],
            judged: true,
        };
        if self.requests.is_behind_undecided(&open) {
            self.exercise(Rule::Ac5);
        }
        self.requests.open.push(open);
    }

    fn judge_request(&mut self, open: &mut OpenRequest, check: Check) {
        let Err(breach) = check else { return };
        if !open.judged || !self.is_bound_by(breach.rule) {
            return;
        }
        open.judged = !breach.is_must();
        let request = &open.request;
        let first_use = self.used_key(request).map(|key| &self.ledger[key.message].trail.first);
        let rejection = request.scope.as_ref().and_then(|scope| self.requests.keys.rejected.get(scope));
        let mailbox = request.content.as_ref().ok().and_then(|content| self.ledger.find_mailbox(&content.to));
        let context = [first_use, rejection.map(|it| &it.last), mailbox.and_then(|m| m.last_change.as_ref())];
        let history = open.trail.iter().chain(context.into_iter().flatten()).cloned().collect();
        self.report(breach, open.offer.as_ref().map(|offer| offer.message_id.clone()), history);
    }

    /// Takes a message that was never filed for that of an open request, if one fits. True if one does.
    pub(crate) fn offered_for_request(
        &mut self,
        call: Call,
        to: &Address,
        message: &Message,
        len: usize,
    ) -> bool {
        if self.requests.open.is_empty() {
            return false;
        }
        let known = self.ledger.find(&message.message_id);
        // Only an equal text and another id tell a request's message from an old one that is offered again.
        let reused = known
            .filter(|&known| !self.ledger[known].waits() && self.ledger[known].message.text != message.text);
        if known != reused {
            return false;
        }
        let misfit = |open: &OpenRequest| match &open.request.content {
            Ok(content) => {
                (content.text != message.text, content.to != *to, self.requests.is_behind_undecided(open))
            }
            Err(_) => (false, true, false),
        };
        let candidates = self.requests.open.iter().enumerate().filter(|(_, open)| open.offer.is_none());
        let best = candidates.map(|(index, open)| (misfit(open), index)).min();
        let Some((_, index)) =
            best.filter(|((other_text, elsewhere, _), _)| !(*other_text && (*elsewhere || reused.is_some())))
        else {
            return false;
        };
        let mut open = self.requests.open.remove(index);
        self.count_request_rules(&open.request);
        for rule in [Rule::Msg1, Rule::Msg3, Rule::Req3] {
            self.exercise(rule);
        }
        let began = self.clock.moment().stamp;
        let offered = self.check_offered(&open, len);
        open.offer = Some(OwnOffer { call, message_id: message.message_id.clone(), began, answer: None });
        self.judge_request(&mut open, offered);
        if let Ok(content) = &open.request.content {
            let taken = content.message(&message.message_id, &open.request.caller);
            let check = self.check_handover(&taken, Origin::Request, message, to);
            self.judge_request(&mut open, check);
        }
        open.trail.push(self.current.clone());
        self.requests.open.insert(index, open);
        true
    }

    /// Notes an offer's answer, and returns the call of the request that hangs on it.
    pub(crate) fn request_decided(&mut self, offer_call: Call, outcome: OfferOutcome) -> Option<Call> {
        let (call, offer) = self.requests.open.iter_mut().find_map(|open| {
            Some((open.call, open.offer.as_mut().filter(|offer| offer.call == offer_call)?))
        })?;
        offer.answer = Some(outcome);
        if !matches!(outcome, OfferOutcome::Ok | OfferOutcome::Unknown) {
            self.exercise(Rule::Door1);
        }
        Some(call)
    }

    pub(crate) fn receipt(&mut self, call: Call, receipt: &Receipt) {
        let Some(index) = self.requests.open.iter().position(|open| open.call == call) else {
            return self.unasked_receipt(call, receipt);
        };
        let mut open = self.requests.open.remove(index);
        self.calls.answered_requests.insert(call.0..=call.0);
        let check = match &open.offer {
            Some(offer) => self.check_decision(&open.request, offer.answer, receipt),
            None => {
                self.count_request_rules(&open.request);
                self.check_receipt(&open, receipt)
            }
        };
        let warning = check.as_ref().err().filter(|breach| !breach.is_must()).map(|breach| breach.rule);
        self.judge_request(&mut open, check);
        if warning.is_some() {
            self.judge_request(&mut open, tables::check_consistent(receipt));
        }
        let first_id = self.used_key(&open.request).and_then(|key| key.receipt.message_id.as_ref());
        if !receipt.accepted {
            if open.judged {
                self.remember_rejection(&open.request, receipt, warning);
            } else {
                self.ledger.strays.extend(open.offer.map(|offer| offer.message_id));
            }
        } else if first_id.is_some() && first_id == receipt.message_id.as_ref() && open.offer.is_none() {
            if let Some(key) = open.request.scope.and_then(|scope| self.requests.keys.used.get_mut(&scope)) {
                key.last_repeat = Some(self.current.clone());
            }
        } else {
            self.accept(open, receipt);
        }
    }

    fn unasked_receipt(&mut self, call: Call, receipt: &Receipt) {
        let breach = if self.calls.answered_requests.contains(&call.0) {
            Breach::new(self.rule_for_ids(), format!("one receipt for call {call}"), "a second one")
        } else if self.requests.cut_off.contains(&call) && self.has(Profile::Durable) {
            Breach::new(
                Rule::Dur1,
                "no receipt for a request that a kill cut off",
                format!("one for call {call}"),
            )
        } else {
            return self
                .break_wire("answers only to what was asked", format!("`receipt` for call {call}, unasked"));
        };
        self.report(breach, receipt.message_id.clone(), Vec::new());
        self.ledger.strays.extend(receipt.message_id.clone());
    }

    fn check_id(&self, open: &OpenRequest, receipt: &Receipt) -> Check {
        let rule = self.rule_for_ids();
        let seen = format!("`message_id` is {}", shown(receipt.message_id.as_ref()));
        match (&receipt.message_id, &open.offer) {
            (Some(id), Some(offer)) if *id != offer.message_id => {
                breach(rule, format!("the id that was offered, {}", offer.message_id), seen)
            }
            (Some(id), _) if self.ledger.find(id).is_some() => {
                breach(rule, "an id that no other message has", seen)
            }
            (Some(id), _) if !id.is_empty() => Ok(()),
            _ => breach(rule, "a `message_id` in an acceptance", seen),
        }
    }

    fn accept(&mut self, mut open: OpenRequest, receipt: &Receipt) {
        let check = self.check_id(&open, receipt);
        self.judge_request(&mut open, check);
        let id = open.offer.as_ref().map(|offer| &offer.message_id).or(receipt.message_id.as_ref());
        if let Some(holder) = id.and_then(|id| self.ledger.find(id)) {
            self.stop_judging(holder);
        }
        let Some(id) = id.cloned() else { return };
        let now = self.clock.moment();
        let Some(message) = self.file_request(&open, &id, receipt, (Origin::Request, now)) else { return };
        self.subscribe(message, now.time);
        let Some(OwnOffer { call, began, answer, .. }) = open.offer else { return };
        self.ledger[message].last_attempt = Some(began);
        if let Some(outcome) = answer {
            self.take_door_answer(message, outcome, began);
        } else if let Some(offer) = self.calls.offers.get_mut(&call) {
            offer.messages.push(message);
            self.ledger[message].open_attempts += 1;
        }
    }

    fn file_request(
        &mut self,
        open: &OpenRequest,
        id: &MessageId,
        receipt: &Receipt,
        (origin, filed): (Origin, Moment),
    ) -> Option<MessageRef> {
        let (Ok(content), Some(first)) = (&open.request.content, open.trail.first()) else {
            self.ledger.strays.insert(id.clone());
            return None;
        };
        let message =
            self.ledger.file(content.message(id, &open.request.caller), origin, filed, first.clone());
        self.touch(message);
        if !open.judged {
            self.stop_judging(message);
        }
        if let Some(scope) = open.request.scope.clone().filter(|_| self.has(Profile::Inbox)) {
            let (content, receipt) = (content.clone(), receipt.clone());
            self.requests.keys.rejected.remove(&scope);
            self.requests
                .keys
                .used
                .insert(scope, UsedKey { content, receipt, since: filed, message, last_repeat: None });
        }
        Some(message)
    }

    /// At the end of a reply, only undecided requests and their repeats are still open.
    pub(crate) fn report_missing_receipts(&mut self) {
        for index in 0..self.requests.open.len() {
            let open = &self.requests.open[index];
            let undecided = open.offer.as_ref().is_some_and(|offer| offer.answer.is_none());
            if open.judged && !undecided && !self.requests.is_behind_undecided(open) {
                let breach = self.silence(open);
                let mut open = self.requests.open.remove(index);
                self.judge_request(&mut open, Err(breach));
                self.lose_request(&open);
                self.requests.open.insert(index, open);
            }
        }
    }

    /// The node may hold a message for a request that it never answered.
    fn lose_request(&mut self, open: &OpenRequest) {
        self.ledger.strays.extend(open.offer.as_ref().map(|offer| offer.message_id.clone()));
        if let Ok(content) = &open.request.content {
            let mailbox = self.ledger.mailbox(&content.to);
            self.ledger[mailbox].doubtful = true;
        }
    }

    /// DUR-2: an undecided request counts as accepted, at any time from the request to this start.
    pub(crate) fn requests_cut_off(&mut self) {
        let cut_off = std::mem::take(&mut self.requests.open);
        self.requests.cut_off = cut_off.iter().map(|open| open.call).collect();
        for open in cut_off {
            let Some(offer) = &open.offer else { continue };
            let status = checks::unused_key(&open.request);
            let receipt = Receipt {
                message_id: Some(offer.message_id.clone()),
                ..tables::receipt(Reason::Unconfirmed, &open.request.delivery, status)
            };
            let earliest = Moment { time: open.arrived.time.min(self.now()), ..open.arrived };
            let filing = (Origin::CutOffRequest, earliest);
            if let Some(message) = self.file_request(&open, &offer.message_id, &receipt, filing) {
                self.subscribe(message, self.clock.highest_since(open.arrived.stamp));
                self.leave_unconfirmed(message);
            }
        }
    }
}
