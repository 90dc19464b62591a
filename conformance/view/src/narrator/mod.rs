//! Turns events into beats. Its memory grows with the messages of a run, never with its length.

mod exchange;
mod names;
mod script;
mod standing;

use std::collections::{HashMap, HashSet};

use exchange::Request;
use inbox_protocol::open::{
    Call, Caller, Event, EventKind, MachineId, MessageId, Millis, Params, SessionId, WorldEvent,
};
use names::Names;
use script::Script;

use crate::{
    beat::{Beat, Lane, Shape, Tone},
    phrase,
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
    script: Script,
    names: Names,
    labels: HashMap<(MachineId, Call), String>,
    /// Requests without a receipt, oldest first.
    requests: Vec<Request>,
    started: HashSet<MachineId>,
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
    beats: u64,
}

impl Narrator {
    pub fn new(detail: Detail) -> Self {
        Self {
            detail,
            script: Script::default(),
            names: Names::default(),
            labels: HashMap::new(),
            requests: Vec::new(),
            started: HashSet::new(),
            params: Params::default(),
            allowed: HashMap::new(),
            powerless: HashSet::new(),
            filed: HashSet::new(),
            holdings: HashMap::new(),
            now: Millis::ZERO,
            index: 0,
            beats: 0,
        }
    }

    /// Takes the next event, and returns the beats that are complete with it.
    pub fn observe(&mut self, event: &Event) -> Vec<Beat> {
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
            EventKind::ClockStep { machine, from_ms, to_ms } => {
                self.tell_of(machine, phrase::clock_step(*from_ms, *to_ms), Tone::Fault);
            }
            EventKind::World(event) => self.world(event),
            _ => {}
        }
        self.index += 1;
        std::mem::take(&mut self.script.ready)
    }

    /// How many events it has taken.
    pub fn events(&self) -> usize {
        self.index
    }

    /// The beats that were still held back.
    pub fn finish(mut self) -> Vec<Beat> {
        self.script.flush(u64::MAX, None);
        self.script.ready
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
        let beat = self.beat(None, Shape::Note(lane), phrase::world(event));
        self.script.tell(match event {
            WorldEvent::Note { .. } => beat.routine("time"),
            _ => beat.toned(Tone::Fault),
        });
    }

    fn tell_of(&mut self, machine: &MachineId, text: impl Into<String>, tone: Tone) {
        let beat = self.note(machine, text).toned(tone);
        self.script.tell(beat);
    }

    fn note(&mut self, machine: &MachineId, text: impl Into<String>) -> Beat {
        self.beat(Some(machine), Shape::Note(Lane::Node(machine.clone())), text.into())
    }

    fn beat(&mut self, machine: Option<&MachineId>, shape: Shape, text: String) -> Beat {
        self.beats += 1;
        Beat {
            order: self.beats,
            at: self.now,
            events: [self.index; 2],
            machine: machine.cloned(),
            shape,
            text,
            answer: None,
            took: Millis::ZERO,
            tone: Tone::Plain,
            repeats: None,
            late: None,
        }
    }
}
