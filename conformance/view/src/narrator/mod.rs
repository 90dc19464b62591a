//! Turns events into rows. Its memory grows with the messages of a run, never with its length.

mod exchange;
mod names;
mod sequence;
mod state;

use std::collections::{HashMap, HashSet};

use exchange::Request;
use inbox_protocol::open::{
    Call, Caller, Event, EventKind, MachineId, MessageId, Millis, Params, SessionId, WorldEvent,
};
use names::Names;
use sequence::Sequence;

use crate::{
    phrase,
    row::{Lane, Row, Shape, Tone},
    text::{shorten, word},
};

/// How much to tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Only what is the same in every run of a deterministic node, and is about its mail.
    Stable,
    /// Also the node's own ids and words, answers to `inspect`, and the world's notes.
    Full,
}

pub(crate) struct Narrator {
    detail: Detail,
    sequence: Sequence,
    names: Names,
    labels: HashMap<(MachineId, Call), String>,
    /// Requests without a receipt, oldest first.
    requests: Vec<Request>,
    started: HashSet<MachineId>,
    /// The machines whose nodes declare `steer`.
    steering: HashSet<MachineId>,
    /// Those of the first machine.
    params: Params,
    allowed: HashMap<(MachineId, SessionId), Vec<Caller>>,
    powerless: HashSet<Lane>,
    /// The messages that each machine has taken from the hub.
    filed: HashSet<(MachineId, MessageId)>,
    /// What each machine last said that it holds, and when.
    holdings: HashMap<MachineId, (Millis, String)>,
    now: Millis,
    /// How many events came before the current one.
    index: usize,
    rows: u64,
}

impl Narrator {
    pub fn new(detail: Detail) -> Self {
        Self {
            detail,
            sequence: Sequence::default(),
            names: Names::default(),
            labels: HashMap::new(),
            requests: Vec::new(),
            started: HashSet::new(),
            steering: HashSet::new(),
            params: Params::default(),
            allowed: HashMap::new(),
            powerless: HashSet::new(),
            filed: HashSet::new(),
            holdings: HashMap::new(),
            now: Millis::ZERO,
            index: 0,
            rows: 0,
        }
    }

    /// Takes the next event, and returns the rows that are complete with it.
    pub fn observe(&mut self, event: &Event) -> Vec<Row> {
        self.now = event.at_ms;
        match &event.kind {
            EventKind::Exchange { machine, input, reply, lost } => {
                self.exchange(machine, input, reply);
                if *lost {
                    self.tell_of(machine, "its last reply is lost", Tone::Fault);
                }
            }
            EventKind::Broken { machine, error, .. } => match self.detail {
                Detail::Stable => self.tell_of(machine, "gives no valid reply", Tone::Bad),
                Detail::Full => {
                    let text = format!("gives no valid reply: {}", shorten(&error.problem, 60));
                    self.tell_of(machine, text, Tone::Bad);
                }
            },
            EventKind::Kill { machine, .. } if self.powerless.contains(&Lane::Node(machine.clone())) => {}
            EventKind::Kill { machine, .. } => self.tell_of(machine, "is killed", Tone::Fault),
            EventKind::Strike { machine, detail, .. } => {
                self.tell_of(machine, format!("meets {detail}"), Tone::Fault)
            }
            EventKind::ClockStep { machine, from_ms, to_ms } => {
                self.tell_of(machine, phrase::clock_step(*from_ms, *to_ms), Tone::Fault);
            }
            EventKind::World(event) => self.world(event),
            _ => {}
        }
        self.index += 1;
        std::mem::take(&mut self.sequence.ready)
    }

    /// How many events it has taken.
    pub fn events(&self) -> usize {
        self.index
    }

    /// The rows that were still held back.
    pub fn finish(mut self) -> Vec<Row> {
        self.sequence.flush(u64::MAX, None);
        self.sequence.ready
    }

    fn world(&mut self, event: &WorldEvent) {
        let lane = match event {
            WorldEvent::Label { machine, call, label } => {
                self.labels.insert((machine.clone(), *call), word(label).into_owned());
                return;
            }
            WorldEvent::Note { .. } if self.detail == Detail::Stable => return,
            WorldEvent::Note { .. } => Lane::World,
            WorldEvent::PowerOff { host } => {
                self.powerless.insert(host.into());
                host.into()
            }
            WorldEvent::PowerOn { host } => {
                self.powerless.remove(&host.into());
                host.into()
            }
            WorldEvent::Partition { from, to } | WorldEvent::Repair { from, to } => Lane::of_link(from, to),
        };
        let row = self.row(None, Shape::Note(lane), phrase::world(event));
        self.sequence.tell(match event {
            WorldEvent::Note { .. } => row.routine("time"),
            _ => row.toned(Tone::Fault),
        });
    }

    fn tell_of(&mut self, machine: &MachineId, text: impl Into<String>, tone: Tone) {
        let row = self.note(machine, text).toned(tone);
        self.sequence.tell(row);
    }

    fn note(&mut self, machine: &MachineId, text: impl Into<String>) -> Row {
        self.row(Some(machine), Shape::Note(Lane::Node(machine.clone())), text.into())
    }

    fn row(&mut self, machine: Option<&MachineId>, shape: Shape, text: String) -> Row {
        self.rows += 1;
        Row {
            order: self.rows,
            at: self.now,
            events: [self.index; 2],
            machine: machine.cloned(),
            shape,
            addressee: None,
            text,
            answer: None,
            took: Millis::ZERO,
            tone: Tone::Plain,
            schedule: None,
            late: None,
        }
    }
}
