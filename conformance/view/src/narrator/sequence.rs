//! Puts rows in order: joins a call with its answer where nothing of note came between, and folds
//! what is routine.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use inbox_protocol::{Call, MachineId};

use crate::{
    fold::Fold,
    row::{Lane, Row, Shape},
};

/// Each side numbers its own calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Asker {
    Harness,
    Node,
}

#[derive(Default)]
pub(super) struct Sequence {
    open: HashMap<MachineId, HashMap<(Asker, Call), Open>>,
    /// The open calls that have not been told yet, by their order.
    untold: BTreeMap<u64, Row>,
    fold: Fold,
    /// Rows that can no longer change.
    pub ready: Vec<Row>,
}

struct Open {
    order: u64,
    /// The row that its answer is, if the call has been told by then.
    late: Row,
}

impl Sequence {
    /// Holds back `call`. If its answer comes too late to join it, that is told as `subject`.
    pub fn ask(&mut self, machine: &MachineId, key: (Asker, Call), call: Row, subject: String) {
        let Shape::Call { from, to } = call.shape.clone() else { return };
        let late = Row { shape: Shape::Answer { from, to }, text: subject, ..call.clone() };
        self.open.entry(machine.clone()).or_default().insert(key, Open { order: call.order, late });
        self.untold.insert(call.order, call);
    }

    /// The row to put the answer on. `now` gives the time and order, and serves if no such call is open.
    pub fn close(&mut self, machine: &MachineId, key: (Asker, Call), now: Row) -> Row {
        let Some(open) = self.open.get_mut(machine).and_then(|calls| calls.remove(&key)) else { return now };
        let late = Row { shape: open.late.shape, text: open.late.text, ..now };
        let Some(call) = self.untold.remove(&open.order) else { return late };
        let events = [call.events[0], late.events[1]];
        Row { took: late.at - call.at, events, late: Some(late.into()), ..call }
    }

    /// A kill loses the open calls.
    pub fn forget(&mut self, machine: &MachineId) {
        self.open.remove(machine);
    }

    pub fn tell(&mut self, row: Row) {
        // An answer on its own line is read against the call above it, so it stays where it is.
        if row.schedule.is_none() || matches!(row.shape, Shape::Answer { .. }) || self.fold.is_full() {
            self.flush(row.order, Some(row));
        } else {
            self.fold.add(row);
        }
    }

    /// Tells the call of this order now, if it is still held back.
    pub fn tell_call(&mut self, order: u64) {
        if self.untold.contains_key(&order) {
            self.flush(order, None);
        }
    }

    /// Tells `row`, what is folded, and the calls up to the order `through` or before any of those.
    pub fn flush(&mut self, through: u64, row: Option<Row>) {
        let mut rows = self.fold.take();
        rows.extend(row);
        split_around_arrivals(&mut rows);
        let through = rows.iter().map(|row| row.order).fold(through, u64::max);
        while let Some(call) = self.untold.first_entry().filter(|call| *call.key() <= through) {
            rows.push(call.remove());
        }
        rows.sort_by_key(|row| row.order);
        self.ready.append(&mut rows);
    }
}

/// A carry that did not fold is told apart from its answer, so that the answer follows the arrival.
fn split_around_arrivals(rows: &mut Vec<Row>) {
    let arrivals = rows.iter().filter(|row| matches!(row.shape, Shape::Call { from: Lane::Hub, .. }));
    let arrivals: BTreeSet<_> = arrivals.map(|row| row.order).collect();
    let spans_one = |row: &Row| {
        row.late.as_ref().is_some_and(|late| arrivals.range(row.order..late.order).next().is_some())
    };
    let carries = rows.iter_mut().filter(|row| matches!(row.shape, Shape::Call { to: Lane::Hub, .. }));
    let answers: Vec<_> =
        carries.filter(|row| row.folded().is_none() && spans_one(row)).filter_map(Row::split).collect();
    rows.extend(answers);
}
