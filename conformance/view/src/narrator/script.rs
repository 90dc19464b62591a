//! Puts beats in order: joins a call with its answer where nothing of note came between, and folds
//! what is routine.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use inbox_protocol::{Call, MachineId};

use crate::{
    beat::{Beat, Lane, Shape},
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
        let late = Beat { shape: open.late.shape, text: open.late.text, ..now };
        let Some(call) = self.untold.remove(&open.order) else { return late };
        let events = [call.events[0], late.events[1]];
        Beat { took: late.at - call.at, events, late: Some(late.into()), ..call }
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
        split_around_arrivals(&mut beats);
        let through = beats.iter().map(|beat| beat.order).fold(through, u64::max);
        while let Some(call) = self.untold.first_entry().filter(|call| *call.key() <= through) {
            beats.push(call.remove());
        }
        beats.sort_by_key(|beat| beat.order);
        self.ready.append(&mut beats);
    }
}

/// A carry that did not fold is told apart from its answer, so that the answer follows the arrival.
fn split_around_arrivals(beats: &mut Vec<Beat>) {
    let arrivals = beats.iter().filter(|beat| matches!(beat.shape, Shape::Call { from: Lane::Hub, .. }));
    let arrivals: BTreeSet<_> = arrivals.map(|beat| beat.order).collect();
    let spans_one = |beat: &Beat| {
        beat.late.as_ref().is_some_and(|late| arrivals.range(beat.order..late.order).next().is_some())
    };
    let carries = beats.iter_mut().filter(|beat| matches!(beat.shape, Shape::Call { to: Lane::Hub, .. }));
    let answers: Vec<_> =
        carries.filter(|beat| beat.folded().is_none() && spans_one(beat)).filter_map(Beat::split).collect();
    beats.extend(answers);
}
