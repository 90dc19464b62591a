//! Puts beats in order: joins a call with its answer where nothing of note came between, and folds
//! what is routine.

use std::collections::{BTreeMap, HashMap};

use inbox_protocol::{Call, MachineId};

use crate::{
    beat::{Beat, Shape},
    fold::Fold,
};

/// Each side numbers its own calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Asker {
    Harness,
    Node,
}

#[derive(Default)]
pub(super) struct Script {
    open: HashMap<MachineId, HashMap<(Asker, Call), Open>>,
    /// The open calls that have not been told yet, by their order.
    untold: BTreeMap<u64, Beat>,
    fold: Fold,
    /// Beats that can no longer change.
    pub ready: Vec<Beat>,
}

struct Open {
    order: u64,
    /// The beat that its answer is, if the call has been told by then.
    late: Beat,
}

impl Script {
    /// Holds back `call`. If its answer comes too late to join it, that is told as `subject`.
    pub fn ask(&mut self, machine: &MachineId, key: (Asker, Call), call: Beat, subject: String) {
        let Shape::Call { from, to } = call.shape.clone() else { return };
        let late = Beat { shape: Shape::Answer { from, to }, text: subject, ..call.clone() };
        self.open.entry(machine.clone()).or_default().insert(key, Open { order: call.order, late });
        self.untold.insert(call.order, call);
    }

    /// The beat to put the answer on. `now` gives the time and order, and serves if no such call is open.
    pub fn close(&mut self, machine: &MachineId, key: (Asker, Call), now: Beat) -> Beat {
        let Some(open) = self.open.get_mut(machine).and_then(|calls| calls.remove(&key)) else { return now };
        match self.untold.remove(&open.order) {
            Some(call) => Beat { took: now.at - call.at, events: [call.events[0], now.events[1]], ..call },
            None => Beat { shape: open.late.shape, text: open.late.text, ..now },
        }
    }

    /// A kill loses the open calls.
    pub fn forget(&mut self, machine: &MachineId) {
        self.open.remove(machine);
    }

    pub fn tell(&mut self, beat: Beat) {
        // An answer on its own line is read against the call above it, so it stays where it is.
        if beat.repeats.is_none() || matches!(beat.shape, Shape::Answer { .. }) || self.fold.is_full() {
            self.flush(beat.order, Some(beat));
        } else {
            self.fold.add(beat);
        }
    }

    /// Tells the call of this order now, if it is still held back.
    pub fn tell_call(&mut self, order: u64) {
        if self.untold.contains_key(&order) {
            self.flush(order, None);
        }
    }

    /// Tells `beat`, what is folded, and the calls up to the order `through` or before any of those.
    pub fn flush(&mut self, through: u64, beat: Option<Beat>) {
        let mut beats = self.fold.take();
        beats.extend(beat);
        let through = beats.iter().map(|beat| beat.order).fold(through, u64::max);
        while let Some(call) = self.untold.first_entry().filter(|call| *call.key() <= through) {
            beats.push(call.remove());
        }
        beats.sort_by_key(|beat| beat.order);
        self.ready.append(&mut beats);
    }
}
