//! The rows of one exchange with a node.

use inbox_protocol::open::{
    Call, CancelOutcome, Candidate, CarryOutcome, Expiry, FileOutcome, IdempotencyStatus, Input, InputKind,
    MachineId, Message, MessageId, Millis, OfferOutcome, Output, Receipt, Reply, Text, Timestamp, identify,
};

use super::{Detail, Narrator, sequence::Asker};
use crate::{
    phrase,
    row::{Lane, Row, Shape, Tone},
    text::{counted, list, seconds, shorten, word},
};

/// A request that has no receipt yet.
pub(super) struct Request {
    pub machine: MachineId,
    call: Call,
    name: String,
    /// Its message can be offered before the receipt gives the id, and is then known by its text.
    text: Option<Text>,
}

impl Narrator {
    pub(super) fn exchange(&mut self, machine: &MachineId, input: &Input, reply: &Reply) {
        let order = self.rows + 1;
        self.input(machine, &input.kind, reply);
        reply.outputs.iter().for_each(|output| self.learn_name(machine, output));
        for output in &reply.outputs {
            self.output(machine, output, input);
        }
        // A receipt that hangs on an offer is told after that offer, and so apart from its request.
        if matches!(input.kind, InputKind::Inject { .. }) {
            self.sequence.tell_call(order);
        }
    }

    fn input(&mut self, machine: &MachineId, input: &InputKind, reply: &Reply) {
        let node = Lane::Node(machine.clone());
        match input {
            InputKind::Init(init) => self.start(machine, init, reply),
            InputKind::Session(session) => self.change_session(machine, session),
            InputKind::ToolCall { session_id } => {
                self.tell_of_session(machine, session_id, format!("{} ends a tool call", word(session_id)));
            }
            InputKind::Inject { call, caller, request } => {
                let name =
                    self.labels.remove(&(machine.clone(), *call)).unwrap_or_else(|| self.names.invent());
                let what = phrase::request(request, |text| is_placeholder(text, &name));
                let text = format!("{} sends {name} {what}", word(caller));
                let target = request["machine"].as_str().map_or_else(|| machine.clone(), MachineId::from);
                let addressee =
                    request["session_id"].as_str().and_then(|id| self.session_lane(&target, &id.into()));
                let row = Row { addressee, ..self.call(machine, Lane::Caller(caller.clone()), node, text) };
                self.sequence.ask(machine, (Asker::Harness, *call), row, format!("receipt for {name}"));
                let text = request["text"].as_str().map(Text::from);
                self.requests.push(Request { machine: machine.clone(), call: *call, name, text });
            }
            InputKind::OfferResult { call, outcome } => {
                self.end_attempt(machine, *call, outcome, *outcome == OfferOutcome::Ok);
            }
            InputKind::CarryResult { call, outcome, by } => {
                let answer = phrase::carry_outcome(*outcome, *by);
                self.end_attempt(machine, *call, answer, *outcome == CarryOutcome::Filed);
            }
            InputKind::File { call, message } => {
                if let Some(label) = self.labels.remove(&(machine.clone(), *call)) {
                    self.names.suggest(&message.message_id, &label, self.now);
                }
                let again = self.filed.contains(&(machine.clone(), message.message_id.clone()));
                let verb = if again { "arrives again" } else { "arrives" };
                let (name, marks) = (self.name(message), phrase::marks(message));
                let text = format!("{name} {verb} for {}{marks}", word(&message.session_id));
                let addressee = self.session_lane(machine, &message.session_id);
                let row = Row { addressee, ..self.call(machine, Lane::Hub, node, text.clone()) };
                self.sequence.ask(machine, (Asker::Harness, *call), row, text);
            }
            InputKind::Read { call, session_id } | InputKind::ReadOne { call, session_id, .. } => {
                let text = format!("{} reads its mail", word(session_id));
                let session = Lane::Session(machine.clone(), session_id.clone());
                let row = self.call(machine, session, node, text.clone());
                self.sequence.ask(machine, (Asker::Harness, *call), row, text);
            }
            InputKind::Cancel { call, caller, message_id } => {
                let name = match self.names.knows(message_id) {
                    true => self.names.of(message_id, self.now).name.clone(),
                    false => "an id that no message has".to_owned(),
                };
                let text = format!("{} cancels {name}", word(caller));
                let row = self.call(machine, Lane::Caller(caller.clone()), node, text);
                self.sequence.ask(machine, (Asker::Harness, *call), row, format!("cancel of {name}"));
            }
            _ => {}
        }
    }

    /// The output that files a message can come after its first attempt.
    fn learn_name(&mut self, machine: &MachineId, output: &Output) {
        match output {
            Output::Receipt { call, receipt: Receipt { message_id: Some(id), .. } } => {
                if let Some(request) = self.request(machine, *call) {
                    self.names.suggest(id, &self.requests[request].name, self.now);
                }
            }
            Output::Noticed { message_id, in_reply_to, undelivered, .. } => {
                self.names.suggest_notice(message_id, in_reply_to, undelivered.is_some(), self.now);
            }
            _ => {}
        }
    }

    fn output(&mut self, machine: &MachineId, output: &Output, input: &Input) {
        let node = Lane::Node(machine.clone());
        match output {
            Output::Receipt { call, receipt } => {
                let request = self.request(machine, *call).map(|request| self.requests.remove(request));
                let answer = self.receipt(receipt, request.map(|request| request.name));
                let tone = if receipt.accepted { Tone::Good } else { Tone::Bad };
                let row = self.close(machine, (Asker::Harness, *call)).answered(answer, tone);
                self.sequence.tell(row);
            }
            Output::Offer { call, session_id, messages } => {
                let what = format!("{} to {}", self.names_of(messages), word(session_id));
                let session = Lane::Session(machine.clone(), session_id.clone());
                let steers = matches!(&input.kind, InputKind::ToolCall { session_id: it } if it == session_id)
                    && self.steering.contains(machine);
                let place = if steers { "into the running turn" } else { "" };
                let row =
                    self.call(machine, node, session, format!("offers {what} {place}").trim_end().into());
                self.sequence.ask(machine, (Asker::Node, *call), row, format!("offer of {what}"));
            }
            Output::Carry { call, message } => {
                let what = format!("{} to {}", self.name(message), word(&message.machine));
                let row = self.call(machine, node, Lane::Hub, format!("carries {what}"));
                self.sequence.ask(machine, (Asker::Node, *call), row, format!("carry of {what}"));
            }
            Output::FileResult { call, outcome, .. } => {
                let row = self.close(machine, (Asker::Harness, *call));
                let key = |it: &Message| (machine.clone(), it.message_id.clone());
                let row = match (outcome, &input.kind) {
                    (FileOutcome::Refused, _) => row.answered(outcome, Tone::Bad).routine("time"),
                    (_, InputKind::File { message, .. }) if self.filed.insert(key(message)) => {
                        row.answered(outcome, Tone::Good)
                    }
                    _ => row.answered(outcome, Tone::Plain).routine("time"),
                };
                self.sequence.tell(row);
            }
            Output::Expired { message_id, expiry, .. } => {
                let text = self.expiry(message_id, expiry, input.now_ms);
                self.tell_of(machine, text, Tone::Bad);
            }
            Output::Noticed { message_id, notice, undelivered, .. } => {
                let says = undelivered.map_or(notice.as_str(), |why| why.as_str());
                let text = format!("makes {}: {says}", self.names.of(message_id, self.now).name);
                self.tell_of(machine, text, Tone::Good);
            }
            Output::CancelResult { call, outcome } => {
                let withdrawn = matches!(outcome, CancelOutcome::Cancelled | CancelOutcome::Unconfirmed);
                let row = self.close(machine, (Asker::Harness, *call));
                self.sequence.tell(row.answered(outcome, if withdrawn { Tone::Good } else { Tone::Bad }));
            }
            Output::Stale { message_id, .. } => {
                let message = self.names.of(message_id, self.now);
                let text =
                    format!("{} goes stale, at age {}", message.name, seconds(self.now - message.since));
                self.tell_of(machine, text, Tone::Bad);
            }
            Output::Mail { call, messages } => {
                let names = self.names_of(messages);
                let row = self.close(machine, (Asker::Harness, *call));
                self.sequence.tell(row.answered(names, Tone::Good));
            }
            Output::State { .. } if self.detail == Detail::Stable => {}
            Output::State { messages, .. } => self.tell_holdings(machine, messages),
            _ => {}
        }
    }

    /// The flags and `delivery_requested` are left out: they follow from the reason and the request.
    fn receipt(&mut self, receipt: &Receipt, request: Option<String>) -> String {
        let mut text = if receipt.accepted { "accepted" } else { "rejected" }.to_owned();
        text.extend(receipt.reason.as_ref().map(|reason| format!(": {}", word(reason.as_str()))));
        let key = receipt.idempotency_status.as_ref().filter(|&key| *key != IdempotencyStatus::None);
        text.extend(key.map(|key| format!(", key {}", word(key.as_str()))));
        if let Some(id) = &receipt.message_id {
            let name = &self.names.of(id, self.now).name;
            text.extend((request.as_ref() != Some(name)).then(|| format!(", message {name}")));
        }
        if self.detail == Detail::Full {
            text.extend(receipt.message_id.as_ref().map(|id| format!(", id {}", word(id))));
            text.extend(receipt.detail.as_ref().map(|detail| format!(" ({})", shorten(detail, 80))));
        }
        text
    }

    fn expiry(&mut self, id: &MessageId, expiry: &Expiry, clock: Timestamp) -> String {
        let message = self.names.of(id, self.now);
        let age = self.now - message.since;
        let failures = counted(expiry.attempts, "counted failure");
        let mut text = format!(
            "{} expires as {}, with {failures}, at age {}",
            message.name,
            expiry.reason,
            seconds(age)
        );
        text.extend((age >= Millis(60_000)).then(|| format!(" ({age})")));
        text.extend((expiry.at_ms < clock).then(|| format!(", dated {} ago", clock.since(expiry.at_ms))));
        text
    }

    /// An attempt that gets the mail no further is routine.
    fn end_attempt(&mut self, machine: &MachineId, call: Call, answer: impl ToString, good: bool) {
        let row = self.close(machine, (Asker::Node, call));
        self.sequence.tell(match good {
            true => row.answered(answer, Tone::Good),
            false => row.answered(answer, Tone::Bad).routine("attempt"),
        });
    }

    fn close(&mut self, machine: &MachineId, key: (Asker, Call)) -> Row {
        let now = self.note(machine, "answer to a call that is not open");
        self.sequence.close(machine, key, now)
    }

    fn call(&mut self, machine: &MachineId, from: Lane, to: Lane, text: String) -> Row {
        self.row(Some(machine), Shape::Call { from, to }, text)
    }

    fn request(&self, machine: &MachineId, call: Call) -> Option<usize> {
        self.requests.iter().rposition(|request| request.call == call && request.machine == *machine)
    }

    fn names_of(&mut self, messages: &[Message]) -> String {
        list(messages.iter().map(|message| self.name(message)))
    }

    fn name(&mut self, message: &Message) -> String {
        let id = &message.message_id;
        if !self.names.knows(id) {
            let candidates = self
                .requests
                .iter()
                .filter_map(|it| Some(Candidate::new(&it.name, Some(it.text.as_ref()?), false)));
            if let Some(subject) = &message.in_reply_to {
                self.names.suggest_notice(id, subject, message.undelivered().is_some(), self.now);
            } else if let Some(best) = identify(message, candidates) {
                self.names.suggest(id, best.request, self.now);
            }
        }
        self.names.of(id, self.now).name.clone()
    }
}

/// Whether the simulator made `text` up, for a send that gave none: `[LABEL]` or `[#7]`.
fn is_placeholder(text: &str, name: &str) -> bool {
    let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inner.is_some_and(|it| it == name || it.strip_prefix('#').is_some_and(|n| n.parse::<u64>().is_ok()))
}
