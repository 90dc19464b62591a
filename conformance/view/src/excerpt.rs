//! What a few events from the middle of a run need in order to be understood alone.

use std::{collections::HashMap, ops::Range};

use inbox_protocol::open::{
    Call, Event, EventKind, InputKind, MachineId, MessageId, Output, Receipt, SessionId, WorldEvent,
};

use crate::{
    describe::Describer,
    phrase,
    text::{counted, escape, list, shorten, word},
};

/// An id of more characters, such as a UUID, would swamp its line.
const READABLE_ID: usize = 16;

/// Follows a run cheaply, to quote from it afterwards: with labels in place of long ids, and with a count of
/// the mail that a quotation passes over.
#[derive(Default)]
pub struct Excerpts {
    /// The labels of calls that have no answer yet.
    calls: HashMap<(MachineId, Call), String>,
    /// Only long ids have one.
    labels: HashMap<MessageId, String>,
    /// The place of each request and arrival in the trace, and its session, by machine.
    mail: HashMap<MachineId, Vec<(usize, SessionId)>>,
    events: usize,
}

impl Excerpts {
    /// Takes the next event.
    pub fn observe(&mut self, event: &Event) {
        match &event.kind {
            EventKind::World(WorldEvent::Label { machine, call, label }) => {
                self.calls.insert((machine.clone(), *call), word(label).into_owned());
            }
            EventKind::Exchange { machine, input, reply, .. } => {
                self.input(machine, &input.kind);
                reply.outputs.iter().for_each(|output| self.output(machine, output));
            }
            _ => {}
        }
        self.events += 1;
    }

    /// As [`describe_open`](crate::describe_open) does, but with a label such as `<m>` for each long id.
    pub fn describe(&self, event: &Event) -> String {
        let id = |id: &MessageId| match self.labels.get(id) {
            Some(label) => format!("<{label}>"),
            None => word(&shorten(id, READABLE_ID)).into_owned(),
        };
        Describer { id: &id }.event(event)
    }

    /// `text`, with a label for each long id.
    pub fn relabel(&self, text: &str) -> String {
        let mut found = Vec::from_iter(self.labels.iter().filter(|(id, _)| text.contains(id.as_str())));
        // One id can begin with another.
        found.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then(a.0.cmp(b.0)));
        found
            .iter()
            .fold(text.to_owned(), |text, (id, label)| text.replace(id.as_str(), &format!("<{label}>")))
    }

    /// The mail that `machine` was given at these places in the trace, as in `9 other messages for s1`. Safe for
    /// a terminal.
    pub fn mail_within(&self, machine: &MachineId, places: Range<usize>) -> Option<String> {
        let mail = self.mail.get(machine)?;
        let [start, end] = [places.start, places.end].map(|place| mail.partition_point(|it| it.0 < place));
        let mut sessions = Vec::from_iter(mail.get(start..end)?.iter().map(|(_, session)| session));
        sessions.sort();
        let counts = sessions
            .chunk_by(|a, b| a == b)
            .map(|same| format!("{} for {}", counted(same.len() as u64, "other message"), word(same[0])));
        (!sessions.is_empty()).then(|| escape(&list(counts)).into_owned())
    }

    fn input(&mut self, machine: &MachineId, input: &InputKind) {
        let session = match input {
            InputKind::Inject { request, .. } => {
                match (request["machine"].as_str(), &request["session_id"]) {
                    (Some(other), session) if other != machine.as_str() => {
                        session.as_str().map(|session| format!("{other}/{session}").into())
                    }
                    (_, session) => session.as_str().map(SessionId::from),
                }
            }
            InputKind::File { call, message } => {
                self.answer(machine, *call, Some(&message.message_id));
                Some(message.session_id.clone())
            }
            _ => None,
        };
        if let Some(session) = session {
            self.mail.entry(machine.clone()).or_default().push((self.events, session));
        }
    }

    fn output(&mut self, machine: &MachineId, output: &Output) {
        match output {
            Output::Receipt { call, receipt: Receipt { message_id, .. } } => {
                self.answer(machine, *call, message_id.as_ref());
            }
            Output::Noticed { message_id, in_reply_to, undelivered, .. } => {
                let subject = self.labels.get(in_reply_to).map_or(in_reply_to.as_str(), String::as_str);
                let label = phrase::notice_name(&word(subject), undelivered.is_some());
                self.label(message_id, Some(label));
            }
            _ => {}
        }
    }

    fn answer(&mut self, machine: &MachineId, call: Call, id: Option<&MessageId>) {
        let label = self.calls.remove(&(machine.clone(), call));
        if let Some(id) = id {
            self.label(id, label);
        }
    }

    fn label(&mut self, id: &MessageId, label: Option<String>) {
        if id.chars().nth(READABLE_ID).is_some() {
            let number = self.labels.len() + 1;
            self.labels.entry(id.clone()).or_insert_with(|| label.unwrap_or_else(|| format!("msg{number}")));
        }
    }
}
