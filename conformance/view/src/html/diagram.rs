//! What a sequence diagram needs of a run: its rows, its lanes, and each lane's state at each row.

use std::{collections::BTreeSet, sync::Arc};

use inbox_protocol::open::{Event, EventKind, Host, InputKind, MachineId, Session, SessionState, WorldEvent};

use crate::{
    narrator::{Detail, Narrator},
    row::{Lane, Row, Shape},
};

/// To bound memory, a longer run keeps this many rows from its start and at least as many from its end.
/// Thirty days of probes fold into one.
const KEPT_ROWS: usize = 10_000;

/// Callers and sessions beyond this many lanes get none of their own.
const MAX_LANES: usize = 16;

/// A state that lasts, drawn along a lane.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Band {
    Busy,
    Ended,
    /// The link from the first to the second.
    Cut(Host, Host),
    Killed,
    PoweredOff,
}

pub(super) type Bands = Arc<BTreeSet<(Lane, Band)>>;

#[derive(Clone, Debug)]
pub(super) struct DrawnRow {
    pub row: Row,
    pub bands: Bands,
    /// How many rows before this one were not kept.
    pub left_out: usize,
}

/// A run, folded and ready to draw.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    pub(super) lanes: BTreeSet<Lane>,
    pub(super) rows: Vec<DrawnRow>,
}

/// Makes a [`Diagram`] of a run while it goes on, in bounded memory.
pub struct Recorder {
    narrator: Narrator,
    bands: Bands,
    diagram: Diagram,
}

impl Default for Recorder {
    fn default() -> Self {
        Self { narrator: Narrator::new(Detail::Full), bands: Bands::default(), diagram: Diagram::default() }
    }
}

impl Recorder {
    /// Takes the next event. It must get the same events as the oracle, since marks go by their places.
    pub fn observe_open(&mut self, event: &Event) {
        let (index, before) = (self.narrator.events(), Arc::clone(&self.bands));
        self.update_bands(&event.kind);
        // An event that changes a band is of note, so it releases every row that was held back.
        for row in self.narrator.observe(event) {
            let bands = if row.events[0] < index { &before } else { &self.bands };
            self.diagram.push(row, bands);
        }
    }

    /// The same for an event of the core.
    pub fn observe(&mut self, event: &inbox_protocol::Event) {
        self.observe_open(&event.clone().into());
    }

    /// Ends the run.
    pub fn finish(mut self) -> Diagram {
        self.narrator.finish().into_iter().for_each(|row| self.diagram.push(row, &self.bands));
        self.diagram
    }

    fn update_bands(&mut self, event: &EventKind) {
        match event {
            EventKind::Exchange { machine, input, .. } => match &input.kind {
                InputKind::Init(init) => {
                    self.set(Lane::Node(machine.clone()), Band::Killed, false);
                    init.sessions.iter().for_each(|session| self.set_session(machine, session));
                }
                InputKind::Session(session) => self.set_session(machine, session),
                _ => {}
            },
            EventKind::Kill { machine, .. } | EventKind::Broken { machine, .. } => {
                self.set(Lane::Node(machine.clone()), Band::Killed, true);
            }
            EventKind::World(world @ (WorldEvent::PowerOff { host } | WorldEvent::PowerOn { host })) => {
                self.set(host.into(), Band::PoweredOff, matches!(world, WorldEvent::PowerOff { .. }));
            }
            EventKind::World(
                world @ (WorldEvent::Partition { from, to } | WorldEvent::Repair { from, to }),
            ) => {
                let cut = matches!(world, WorldEvent::Partition { .. });
                self.set(Lane::of_link(from, to), Band::Cut(from.clone(), to.clone()), cut);
            }
            _ => {}
        }
    }

    fn set_session(&mut self, machine: &MachineId, session: &Session) {
        let lane = Lane::Session(machine.clone(), session.session_id.clone());
        self.set(lane.clone(), Band::Busy, session.state == SessionState::Busy);
        self.set(lane, Band::Ended, session.state == SessionState::Ended);
    }

    fn set(&mut self, lane: Lane, band: Band, on: bool) {
        let entry = (lane, band);
        if self.bands.contains(&entry) != on && self.diagram.admit(&entry.0) {
            let bands = Arc::make_mut(&mut self.bands);
            _ = if on { bands.insert(entry) } else { bands.remove(&entry) };
        }
    }
}

impl Diagram {
    fn push(&mut self, row: Row, bands: &Bands) {
        // In batches, so that each row is moved once.
        if self.rows.len() == 3 * KEPT_ROWS {
            let dropped = self.rows.drain(KEPT_ROWS..2 * KEPT_ROWS).map(|drawn| 1 + drawn.left_out).sum();
            self.rows[KEPT_ROWS].left_out = dropped;
        }
        match &row.shape {
            Shape::Note(lane) => _ = self.admit(lane),
            Shape::Call { from, to } | Shape::Answer { from, to } => _ = [self.admit(from), self.admit(to)],
        }
        row.addressee.iter().for_each(|lane| _ = self.admit(lane));
        self.rows.push(DrawnRow { row, bands: Arc::clone(bands), left_out: 0 });
    }

    /// Gives `lane` a place if there is room, and says whether it has one.
    fn admit(&mut self, lane: &Lane) -> bool {
        let room = match lane {
            Lane::World => 0,
            Lane::Caller(_) | Lane::Session(..) => MAX_LANES,
            Lane::Node(_) | Lane::Hub => 2 * MAX_LANES,
        };
        if self.lanes.len() < room {
            self.lanes.insert(lane.clone());
        }
        self.lanes.contains(lane)
    }
}
