//! Sends each event of a trace to its machine.

use std::{collections::BTreeMap, sync::Arc};

use inbox_protocol::open::{Event, EventKind, InputKind, MachineId};

use crate::{
    join,
    machine::Machine,
    strikes::Strikes,
    verdict::{Evidence, Finding, Judgement},
};

/// Judges one trace, an event at a time.
///
/// Each machine's events must come in their order, from the start on an empty data folder. How the
/// events of different machines interleave makes no difference.
#[derive(Default)]
pub struct Oracle {
    machines: BTreeMap<MachineId, Machine>,
    /// Of the machines whose node has `disk`.
    strikes: BTreeMap<MachineId, Strikes>,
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
        if let Some(strikes) = Strikes::if_declared(event) {
            self.strikes.entry(id.clone()).or_insert(strikes);
        }
        let coverage = &mut self.judgement.coverage;
        let findings = match self.strikes.get_mut(id) {
            Some(strikes) => strikes.judge(evidence, machine, coverage),
            None => machine.observe(evidence, coverage),
        };
        self.judgement.record(findings);
    }

    /// The breaches found so far.
    pub fn findings(&self) -> &[Finding] {
        &self.judgement.findings
    }

    /// Ends the trace, and compares what the machines said of the same messages.
    pub fn finish(mut self) -> Judgement {
        let models = self.machines.iter().map(|(id, machine)| (id, machine.model()));
        self.judgement.record(join::compare(&models.collect()));
        self.judgement
    }
}

fn introduces_a_node(event: &Event) -> bool {
    match &event.kind {
        EventKind::Exchange { input, .. } => matches!(input.kind, InputKind::Init(_)),
        kind => matches!(kind, EventKind::Broken { .. }),
    }
}
