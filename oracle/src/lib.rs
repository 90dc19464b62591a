//! Judges a trace by the rules of the inbox contract.
//!
//! The oracle follows the choices that a node makes, and never predicts the one right output. It
//! reads only each node's inputs, replies, kills and clock, so a recording of a real system is judged
//! like a simulated run. It shares no decision with any implementation.
//!
//! `state` holds what is known of one machine, `rules` has a module per profile that checks and
//! updates it, and `machine` sends each event to them.

mod breach;
mod join;
mod machine;
mod reply_order;
mod rules;
mod schedule;
mod state;
mod verdict;

use std::{collections::BTreeMap, sync::Arc};

use inbox_protocol::{Event, EventKind, InputKind, MachineId};

use crate::machine::Machine;
pub use crate::verdict::{Coverage, Evidence, Finding, Judgement};

/// Judges one trace, an event at a time.
///
/// Each machine's events must come in their order, from the start on an empty data folder. How the
/// events of different machines interleave makes no difference.
#[derive(Default)]
pub struct Oracle {
    machines: BTreeMap<MachineId, Machine>,
    judgement: Judgement,
    events: usize,
}

impl Oracle {
    /// Takes the next event.
    pub fn observe(&mut self, event: &Arc<Event>) {
        let index = self.events;
        self.events += 1;
        let Some(id) = event.machine() else { return };
        let evidence = Evidence { index, event: Arc::clone(event) };
        let machine = match self.machines.get_mut(id) {
            Some(machine) => machine,
            None if introduces_a_node(event) => {
                self.machines.entry(id.clone()).or_insert(Machine::new(id.clone(), evidence.clone()))
            }
            None => return,
        };
        machine.observe(evidence);
        self.judgement.record(machine.findings.drain(..));
    }

    /// The breaches found so far.
    pub fn findings(&self) -> &[Finding] {
        &self.judgement.findings
    }

    /// Ends the trace, and compares what the machines said of the same messages.
    pub fn finish(mut self) -> Judgement {
        self.judgement.record(join::compare(&self.machines));
        for machine in self.machines.values() {
            self.judgement.coverage.add(&machine.coverage);
        }
        self.judgement
    }
}

fn introduces_a_node(event: &Event) -> bool {
    match &event.kind {
        EventKind::Exchange { input, .. } => matches!(input.kind, InputKind::Init(_)),
        kind => matches!(kind, EventKind::Broken { .. }),
    }
}
