//! Brings the ledger up to date with an exchange or a kill.

use std::{slice, sync::Arc};

use inbox_protocol::open::{
    Address, Call, Caller, CancelOutcome, Candidate, CarryOutcome, Claims, Event, EventKind, Feature,
    FileOutcome, InputKind, Kind, MachineId, Message, MessageId, Millis, Notice, OfferOutcome, Output,
    Receipt, Undelivered, identify,
};
use serde_json::Value;

use super::{IsBounce, Ledger, MessageRef, Named, OpenAttempt, OpenRequest};
use crate::{
    clock::{Clock, Moment},
    pairs::{Occasion, State},
    scenario::{AttemptOutcome, Label, Standing},
};

/// Where and when something happens.
pub(crate) struct Place<'a> {
    pub machine: usize,
    pub id: &'a MachineId,
    pub claims: Claims,
    pub clock: &'a Clock,
    pub filed_id_retention: Millis,
    pub now: Millis,
}

impl Place<'_> {
    pub(super) fn moment(&self) -> Moment {
        self.clock.moment(self.now)
    }

    pub(super) fn may_forget(&self, filed: Moment) -> bool {
        self.clock.has_outlived(filed, self.filed_id_retention, self.now)
    }
}

impl OpenRequest {
    fn field(&self, name: &str) -> Option<&Value> {
        let EventKind::Exchange { input, .. } = &self.inject.kind else { return None };
        let InputKind::Inject { request, .. } = &input.kind else { return None };
        request.get(name)
    }

    fn caller(&self) -> Option<Caller> {
        let EventKind::Exchange { input, .. } = &self.inject.kind else { return None };
        let InputKind::Inject { caller, .. } = &input.kind else { return None };
        Some(caller.clone())
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.field(name)?.as_str()
    }

    fn to(&self, here: &MachineId) -> Address {
        let machine = self.text("machine").map_or_else(|| here.clone(), Into::into);
        Address { machine, session_id: self.text("session_id").unwrap_or_default().into() }
    }

    /// Its sender, if the field `flag` asks for that to be told.
    fn sender_if(&self, flag: &str, here: &MachineId) -> Option<Address> {
        self.field(flag).filter(|wanted| **wanted == Value::Bool(true))?;
        Some(Address { machine: here.clone(), session_id: self.text("from")?.into() })
    }
}

impl Ledger {
    /// `label` names the request, if the input is one.
    pub fn follow(&mut self, event: &Arc<Event>, label: Option<&Label>, place: &Place) {
        let EventKind::Exchange { input, reply, lost, .. } = &event.kind else { return };
        self.note_input(&input.kind, place);
        match input.kind {
            InputKind::Inject { call, .. } => self.requested(call, event, label, place),
            InputKind::OfferResult { call, outcome } => self.answered(call, of_offer(outcome), place),
            InputKind::CarryResult { call, outcome, .. } => self.answered(call, of_carry(outcome), place),
            _ => {}
        }
        // A message's first attempt may stand before the output that files it.
        for output in &reply.outputs {
            match (output, &input.kind) {
                (Output::Receipt { call, receipt }, _) => self.receipt(*call, receipt, *lost, place),
                (Output::FileResult { outcome: FileOutcome::Filed, .. }, InputKind::File { message, .. }) => {
                    self.carried_in(message, place);
                }
                (Output::CancelResult { outcome, .. }, InputKind::Cancel { message_id, .. }) => {
                    self.cancelled(message_id, *outcome, place);
                }
                _ => {}
            }
        }
        for output in &reply.outputs {
            if let Output::Noticed { message_id, in_reply_to, notice, undelivered } = output {
                self.noticed(message_id, in_reply_to, *notice, *undelivered, place);
            }
        }
        for output in &reply.outputs {
            match output {
                Output::Offer { call, messages, .. } => self.attempted(*call, messages, true, place),
                Output::Carry { call, message } => {
                    self.attempted(*call, slice::from_ref(message), false, place);
                }
                Output::Expired { message_id, expiry, .. } => {
                    let Some(message) = self.find(message_id) else { continue };
                    if self.standing(message, place.machine) == Standing::Waiting {
                        self[message].expiries.push((expiry.reason, place.now));
                        self.set_standing(message, Standing::Expired, place);
                    }
                }
                Output::Stale { message_id, .. } => {
                    let Some(message) = self.find(message_id) else { continue };
                    self[message].stale.get_or_insert(place.now);
                    self.set_standing(message, Standing::Stale, place);
                }
                Output::Mail { messages, .. } => {
                    for message in messages {
                        let Some(message) = self.find(&message.message_id) else { continue };
                        self.set_standing(message, Standing::Read, place);
                    }
                }
                _ => {}
            }
        }
    }

    /// A kill loses the open calls.
    pub fn killed(&mut self, place: &Place) {
        self.meet_all(Occasion::Kill, place.machine);
        for attempt in std::mem::take(&mut self.calls[place.machine]).attempts.into_values() {
            for (message, _) in attempt.messages {
                self.refile(message, place.machine, |filing| filing.wake = State::Waiting);
                if attempt.is_offer {
                    self.set_standing(message, Standing::Unconfirmed, place);
                }
            }
        }
    }

    fn requested(&mut self, call: Call, inject: &Arc<Event>, label: Option<&Label>, place: &Place) {
        let request = OpenRequest { label: label.cloned(), inject: Arc::clone(inject), message: None };
        self.meet_mailbox(Occasion::MoreMail, request.to(place.id), place);
        if let Some(label) = label {
            let travels = request.text("machine").is_some_and(|machine| machine != place.id.as_str());
            self.name(label, Named { machine: place.machine, travels, message: None, receipt: None });
        }
        self.calls[place.machine].requests.insert(call, request);
    }

    fn receipt(&mut self, call: Call, receipt: &Receipt, lost: bool, place: &Place) {
        let Some(request) = self.calls[place.machine].requests.remove(&call) else { return };
        match (receipt.message_id.as_ref().filter(|_| receipt.accepted), request.message) {
            (Some(id), _) => drop(self.accept(&request, id, place)),
            (None, Some(offered)) => self.set_standing(offered, Standing::Absent, place),
            (None, None) => {}
        }
        if let Some(named) = request.label.and_then(|label| self.labels.get_mut(&label)).filter(|_| !lost) {
            named.receipt = Some((receipt.clone(), place.now));
        }
    }

    fn accept(&mut self, request: &OpenRequest, id: &MessageId, place: &Place) -> MessageRef {
        let message = self.enter(id);
        match self.filing(message, place.machine).map(|filing| filing.standing) {
            None => {
                self[message].caller = request.caller();
                self[message].subscriber = request.sender_if("notify_when_idle", place.id);
                self[message].bounce_to = request.sender_if("notify_undelivered", place.id);
                self.file(message, request.to(place.id), Standing::Waiting, place);
            }
            // The id of a request that was offered and then rejected is free again.
            Some(Standing::Absent) => self.set_standing(message, Standing::Waiting, place),
            Some(_) if request.message.is_none() => self.meet_message(Occasion::Repeat, id, place),
            Some(_) => {}
        }
        if let Some(label) = &request.label {
            self[message].label.get_or_insert_with(|| label.clone());
            self.labels.entry(label.clone()).and_modify(|named| named.message = Some(message));
        }
        message
    }

    /// An undecided request shows its message's id only in its offer.
    fn recognise(&mut self, offered: &Message, place: &Place) -> Option<MessageRef> {
        let requests = &mut self.calls[place.machine].requests;
        let unoffered = requests.iter().filter(|(_, request)| request.message.is_none());
        let candidates = unoffered.filter_map(|(&call, request)| {
            let is_for_session = request.text("session_id") == Some(&offered.session_id);
            Some(Candidate::new(call, Some(request.text("text")?), is_for_session))
        });
        // What a faulty node has changed is for the oracle to name.
        let call = identify(offered, candidates).filter(|best| best.same_text && best.same_session)?.request;
        let request = requests.remove(&call)?;
        let message = Some(self.accept(&request, &offered.message_id, place));
        self.calls[place.machine].requests.insert(call, OpenRequest { message, ..request });
        message
    }

    fn carried_in(&mut self, carried: &Message, place: &Place) {
        let message = self.enter(&carried.message_id);
        self[message].filed.get_or_insert(place.now);
        self[message].caller = carried.caller.clone().filter(|_| carried.kind != Kind::Notice);
        if let Some(subscriber) = &carried.notify {
            self[message].subscriber = Some(subscriber.clone());
        }
        if let Some(sender) = carried.bounce_to() {
            self[message].bounce_to = Some(sender);
        }
        if let Some(first) = self.filing_mut(message, place.machine) {
            first.doubtful |= place.may_forget(first.since);
            return;
        }
        let is_bounce = place.claims.has(Feature::Bounce) && carried.undelivered().is_some();
        let is_repeat =
            carried.in_reply_to.as_ref().is_some_and(|about| !self.takes_notice(about, is_bounce, place));
        self.file(message, carried.to(), if is_repeat { Standing::Absent } else { Standing::Waiting }, place);
    }

    /// IDLE-4 and BOUNCE-2: a machine files one notice and one bounce about each message.
    fn takes_notice(&mut self, about: &MessageId, is_bounce: IsBounce, place: &Place) -> bool {
        let key = (place.machine, about.clone(), is_bounce);
        let is_first = self.notices.get(&key).is_none_or(|&earlier| place.may_forget(earlier));
        if is_first {
            self.notices.insert(key, place.moment());
        }
        is_first
    }

    fn noticed(
        &mut self,
        id: &MessageId,
        about: &MessageId,
        says: Notice,
        undelivered: Option<Undelivered>,
        place: &Place,
    ) {
        let Some(original) = self.find(about) else { return };
        let notice = self.enter(id);
        let original = &mut self[original];
        match undelivered {
            Some(why) => original.bounces.push((why, place.now, notice)),
            None => original.notices.push((says, place.now, notice)),
        }
        let sender = if undelivered.is_some() { &original.bounce_to } else { &original.subscriber };
        let Some(sender) = sender.clone() else { return };
        if sender.machine == *place.id {
            self.takes_notice(about, undelivered.is_some(), place);
        }
        if self.filing(notice, place.machine).is_none() {
            self.file(notice, sender, Standing::Waiting, place);
        }
    }

    fn cancelled(&mut self, id: &MessageId, outcome: CancelOutcome, place: &Place) {
        let Some(message) = self.find(id) else { return };
        self[message].last_cancel = Some(outcome);
        if matches!(outcome, CancelOutcome::Cancelled | CancelOutcome::Unconfirmed) {
            self.set_standing(message, Standing::Withdrawn, place);
        }
    }

    fn attempted(&mut self, call: Call, messages: &[Message], is_offer: bool, place: &Place) {
        let mut open = OpenAttempt { is_offer, messages: Vec::with_capacity(messages.len()) };
        for message in messages {
            let known = self.find(&message.message_id);
            let filed = known.filter(|&known| self.standing(known, place.machine) != Standing::Absent);
            let Some(message) = filed.or_else(|| self.recognise(message, place)).or(known) else { continue };
            let wake = if is_offer { State::InOffer } else { State::InCarry };
            self.refile(message, place.machine, |filing| filing.wake = wake);
            open.messages.push((message, self[message].attempts(is_offer).begin(place.now)));
        }
        self.calls[place.machine].attempts.insert(call, open);
    }

    fn answered(&mut self, call: Call, outcome: AttemptOutcome, place: &Place) {
        use AttemptOutcome::{Busy, Draft, Failed, Filed, Offline, Ok, Refused, Unknown, Unreachable};
        let Some(open) = self.calls[place.machine].attempts.remove(&call) else { return };
        for (message, nth) in open.messages {
            self[message].attempts(open.is_offer).answer(nth, outcome, place.now);
            let wake = if matches!(outcome, Failed | Refused | Unreachable) {
                State::Retrying
            } else {
                State::Waiting
            };
            self.refile(message, place.machine, |filing| filing.wake = wake);
            match outcome {
                Ok => self.set_standing(message, Standing::Delivered, place),
                Filed => self.set_standing(message, Standing::Carried, place),
                Unknown => self.set_standing(message, Standing::Unconfirmed, place),
                Failed | Refused | Unreachable => self[message].failures += 1,
                Busy | Draft | Offline => {}
            }
        }
    }
}

fn of_offer(outcome: OfferOutcome) -> AttemptOutcome {
    match outcome {
        OfferOutcome::Ok => AttemptOutcome::Ok,
        OfferOutcome::Busy => AttemptOutcome::Busy,
        OfferOutcome::Draft => AttemptOutcome::Draft,
        OfferOutcome::Failed => AttemptOutcome::Failed,
        OfferOutcome::Unknown => AttemptOutcome::Unknown,
    }
}

fn of_carry(outcome: CarryOutcome) -> AttemptOutcome {
    match outcome {
        CarryOutcome::Filed => AttemptOutcome::Filed,
        CarryOutcome::Refused => AttemptOutcome::Refused,
        CarryOutcome::Offline => AttemptOutcome::Offline,
        CarryOutcome::Unreachable => AttemptOutcome::Unreachable,
    }
}
