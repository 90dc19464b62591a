//! Helpers that let a hook read and change inputs, replies and the node's state.

use inbox_protocol::open::{
    Address, CarryOutcome, HeldMessage, IdempotencyStatus, InputKind, Message, OfferOutcome, Output, Reason,
    Receipt, Reply, Session, SessionId, SessionState,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::node::{
    Engine,
    disk::{Attempt, Place, StoredMessage},
    request::Request,
};

pub const KEY: &str = "idempotency_key";

/// A field of the request in `input`: `null` if either is absent.
pub fn field<'a>(input: &'a InputKind, name: &str) -> &'a Value {
    match input {
        InputKind::Inject { request, .. } => &request[name],
        _ => &Value::Null,
    }
}

pub fn set_field(input: &mut InputKind, name: &str, value: impl Into<Value>) {
    if let InputKind::Inject { request: Value::Object(fields), .. } = input {
        fields.insert(name.into(), value.into());
    }
}

/// Changes a string field of the request in `input`, unless that would leave it empty.
pub fn edit_field(input: &mut InputKind, name: &str, edit: impl Fn(&str) -> String) {
    if let Some(edited) = field(input, name).as_str().map(edit).filter(|edited| !edited.is_empty()) {
        set_field(input, name, edited);
    }
}

pub fn drop_field_if(input: &mut InputKind, name: &str, test: impl Fn(&Value) -> bool) {
    if test(field(input, name)) {
        set_field(input, name, Value::Null);
    }
}

/// At most the first `bytes` of `text`.
pub fn cut(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].into()
}

pub fn door_said(input: &InputKind) -> Option<OfferOutcome> {
    if let InputKind::OfferResult { outcome, .. } = input { Some(*outcome) } else { None }
}

pub fn hub_said(input: &InputKind) -> Option<CarryOutcome> {
    if let InputKind::CarryResult { outcome, .. } = input { Some(*outcome) } else { None }
}

pub fn session_in(input: &InputKind) -> Option<&Session> {
    if let InputKind::Session(session) = input { Some(session) } else { None }
}

/// The session that has finished a tool call.
pub fn tool_call(input: &InputKind) -> Option<&SessionId> {
    if let InputKind::ToolCall { session_id } = input { Some(session_id) } else { None }
}

/// Takes `input` in, and keeps what it withdraws for [`restore_withdrawn`].
pub fn note_withdrawal(node: &mut Engine, input: &InputKind) {
    if let Some(withdrawn) = node.take_cancel(input) {
        node.append("withdrawn", withdrawn);
    }
}

pub fn restore_withdrawn(node: &mut Engine) {
    node.disk.mailbox.extend(node.recall::<Vec<(Place, StoredMessage)>>("withdrawn").unwrap_or_default());
    node.disk.notes.clear();
}

/// Takes `input` in, and hides some messages from it if it is a `read`.
pub fn read_without(mut hidden: Vec<Place>, node: &mut Engine, input: &InputKind) {
    hidden.retain(|_| matches!(input, InputKind::Read { .. }));
    let kept: Vec<_> = hidden.iter().filter_map(|place| node.disk.mailbox.remove_entry(place)).collect();
    node.take_in(input);
    node.disk.mailbox.extend(kept);
}

pub fn offered(reply: &mut Reply) -> impl Iterator<Item = &mut Vec<Message>> {
    reply.outputs.iter_mut().filter_map(|output| match output {
        Output::Offer { messages, .. } => Some(messages),
        _ => None,
    })
}

pub fn carried(reply: &mut Reply) -> impl Iterator<Item = &mut Message> {
    reply.outputs.iter_mut().filter_map(|output| match output {
        Output::Carry { message, .. } => Some(message),
        _ => None,
    })
}

pub fn mail(outputs: &mut [Output]) -> impl Iterator<Item = &mut Vec<Message>> {
    outputs.iter_mut().filter_map(|output| match output {
        Output::Mail { messages, .. } => Some(messages),
        _ => None,
    })
}

/// The messages of each offer and each answer to a `read`.
pub fn handed_over(reply: &mut Reply) -> impl Iterator<Item = &mut Vec<Message>> {
    reply.outputs.iter_mut().filter_map(|output| match output {
        Output::Offer { messages, .. } | Output::Mail { messages, .. } => Some(messages),
        _ => None,
    })
}

/// All that is offered, carried or read.
pub fn every_message(reply: &mut Reply) -> impl Iterator<Item = &mut Message> {
    reply.outputs.iter_mut().flat_map(|output| match output {
        Output::Offer { messages, .. } | Output::Mail { messages, .. } => messages.as_mut_slice(),
        Output::Carry { message, .. } => std::slice::from_mut(message),
        _ => &mut [],
    })
}

pub fn listing(reply: &mut Reply) -> impl Iterator<Item = &mut Vec<HeldMessage>> {
    reply.outputs.iter_mut().filter_map(|output| match output {
        Output::State { messages, .. } => Some(messages),
        _ => None,
    })
}

pub fn receipts(outputs: &mut [Output]) -> impl Iterator<Item = &mut Receipt> {
    outputs.iter_mut().filter_map(|output| match output {
        Output::Receipt { receipt, .. } => Some(receipt),
        _ => None,
    })
}

pub fn rename(reason: &mut Option<Reason>, from: Reason, to: Reason) {
    if *reason == Some(from) {
        *reason = Some(to);
    }
}

pub fn is_repeat(receipt: &Receipt) -> bool {
    receipt.idempotency_status == Some(IdempotencyStatus::SkippedDuplicate)
}

impl Engine {
    /// The request in `input`, if it is well-formed.
    pub fn request_in(&self, input: &InputKind) -> Option<Request> {
        let InputKind::Inject { request, .. } = input else { return None };
        Request::parse(request, &self.machine, &self.choices).ok()
    }

    /// Whether `input` is a request for a local session in this state.
    pub fn asks_for(&self, input: &InputKind, state: SessionState) -> bool {
        let local = self.request_in(input).filter(|request| request.to.machine == self.machine);
        local.is_some_and(|request| self.is(&request.to.session_id, state))
    }

    /// The open attempt that `input` answers.
    pub fn answered_by(&self, input: &InputKind) -> Option<&Attempt> {
        let (InputKind::OfferResult { call, .. } | InputKind::CarryResult { call, .. }) = input else {
            return None;
        };
        self.disk.open.iter().find(|(open, _)| open == call).map(|(_, attempt)| attempt)
    }

    /// Where the open carry that `input` answers goes.
    pub fn destination(&self, input: &InputKind) -> Option<Address> {
        if let Attempt::Carry { to, .. } = self.answered_by(input)? { Some(to.clone()) } else { None }
    }

    /// Takes `input` in, and gives the messages of the attempt that it answered.
    pub fn take_answer(&mut self, input: &InputKind) -> Vec<Place> {
        let places = self.answered_by(input).map(|attempt| attempt.places().to_vec());
        self.take_in(input);
        places.unwrap_or_default()
    }

    /// Takes a door's answer in, and then undoes what it said of the session if it was `outcome`.
    pub fn learn_nothing_from(&mut self, outcome: OfferOutcome, input: &InputKind) {
        let known = self.sessions.clone();
        self.take_in(input);
        if door_said(input) == Some(outcome) {
            self.sessions = known;
        }
    }

    /// Takes `input` in with a changed idea of the sessions, which lasts only that long.
    pub fn take_in_believing(&mut self, input: &InputKind, change: impl FnMut(&mut Session)) {
        if !matches!(input, InputKind::Inject { .. } | InputKind::File { .. }) {
            return self.take_in(input);
        }
        let known = self.sessions.clone();
        self.sessions.values_mut().for_each(change);
        self.take_in(input);
        self.sessions = known;
    }

    /// Takes `input` in, and then puts these messages back as they were, outside any attempt.
    pub fn take_in_keeping(&mut self, input: &InputKind, places: impl IntoIterator<Item = Place>) {
        let kept = Vec::from_iter(places.into_iter().map(|place| (place, self.disk.mailbox[&place].clone())));
        self.take_in(input);
        for (place, stored) in kept {
            self.disk.finished.retain(|row| row.message_id != stored.message.message_id);
            self.disk.mailbox.entry(place).or_insert(StoredMessage { in_attempt: false, ..stored });
        }
    }

    /// Remembers something for a later input, also across a kill.
    pub fn note(&mut self, name: &str, value: impl Serialize) {
        self.disk.notes.insert(name.into(), json!(value));
    }

    /// Adds to a list that [`recall`](Self::recall) gives.
    pub fn append(&mut self, name: &str, value: impl Serialize) {
        if let Value::Array(list) = self.disk.notes.entry(name.into()).or_insert(json!([])) {
            list.push(json!(value));
        }
    }

    pub fn recall<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        T::deserialize(self.disk.notes.get(name)?).ok()
    }

    /// Whether this is the first time that it is asked about `subject`.
    pub fn first_time(&mut self, subject: impl ToString) -> bool {
        self.disk.notes.insert(subject.to_string(), Value::Null).is_none()
    }

    /// The waiting message that the current input has filed.
    pub fn just_filed(&self) -> Option<Place> {
        let (_, id) = self.last_filing.as_ref()?;
        self.disk.waiting().find(|(_, stored)| stored.message.message_id == *id).map(|(place, _)| place)
    }

    pub fn edit(
        &mut self,
        places: impl IntoIterator<Item = Place>,
        mut edit: impl FnMut(&mut StoredMessage),
    ) {
        for place in places {
            self.disk.mailbox.entry(place).and_modify(&mut edit);
        }
    }

    /// The waiting messages that pass `test`, oldest first.
    pub fn waiting_where(&self, test: impl Fn(&StoredMessage) -> bool) -> Vec<Place> {
        self.disk.waiting().filter(|(_, stored)| test(stored)).map(|(place, _)| place).collect()
    }

    /// The messages that wait for a local session, outside any attempt.
    pub fn queued_for(&self, session: &SessionId) -> Vec<Place> {
        self.waiting_where(|stored| stored.is_for(&self.local(session)) && !stored.in_attempt)
    }

    /// Those of them that are steer mail.
    pub fn steer_mail(&self, session: &SessionId) -> Vec<Place> {
        self.queued_for(session).into_iter().filter(|place| self.disk.mailbox[place].steers).collect()
    }

    /// The message that `input` asks to cancel, if it is held here.
    pub fn named_by(&self, input: &InputKind) -> Option<Place> {
        if let InputKind::Cancel { message_id, .. } = input { self.disk.place_of(message_id) } else { None }
    }

    /// Takes `input` in, and gives the message that it withdrew.
    pub fn take_cancel(&mut self, input: &InputKind) -> Option<(Place, StoredMessage)> {
        let named = self.named_by(input).map(|place| (place, self.disk.mailbox[&place].clone()));
        self.take_in(input);
        named.filter(|(place, _)| !self.disk.mailbox.contains_key(place))
    }

    /// Says `stale` of all that is due to go stale, and gives those messages.
    pub fn take_stale(&mut self) -> Vec<(Place, StoredMessage)> {
        let due = self.overdue_where(|stored| !stored.in_attempt);
        let stale = due.into_iter().map(|place| (place, self.disk.mailbox[&place].clone())).collect();
        self.say_all_stale();
        stale
    }

    pub fn lose(&mut self, places: impl IntoIterator<Item = Place>) {
        for place in places {
            self.disk.mailbox.remove(&place);
        }
    }

    /// Moves messages behind all others, in the order given.
    pub fn requeue(&mut self, places: impl IntoIterator<Item = Place>) {
        for place in places {
            let Some(stored) = self.disk.mailbox.remove(&place) else { continue };
            let last = self.disk.take_place();
            self.disk.mailbox.insert(last, stored);
        }
    }

    /// Changes the first receipts that the current input has earned, also as their keys will repeat them.
    pub fn amend_receipts(&mut self, amend: impl Fn(&mut Receipt)) {
        for receipt in receipts(&mut self.outputs).filter(|receipt| !is_repeat(receipt)) {
            let stored = self.disk.keys.iter_mut().find(|used| used.receipt == *receipt);
            amend(receipt);
            if let Some(used) = stored {
                used.receipt = receipt.clone();
            }
        }
    }

    /// Takes `input` in, unless it is a request that `test` picks: that one it rejects for `reason`.
    pub fn reject_if(&mut self, input: &InputKind, reason: Reason, test: impl Fn(&Self, &Request) -> bool) {
        match (input, self.request_in(input)) {
            (InputKind::Inject { call, .. }, Some(request)) if test(self, &request) => {
                self.outputs.push(Output::Receipt { call: *call, receipt: request.receipt(reason, None) });
            }
            _ => self.take_in(input),
        }
    }
}
