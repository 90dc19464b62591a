//! A copy of a store, from a backup or a salvage.
//!
//! The original may have gone on, so other machines and clients can know ids that the copy would give out
//! again. Ids hold the time of the store's first message, and so a copy gets a new one when it is first used.
//! Its events' ids leap too.

use inbox_protocol::Timestamp;
use inbox_reference::{
    Record, Write,
    record::{Counter, Serial},
};

use super::{events, notes::Note};

/// The writes that make an empty store a copy of these records.
pub(crate) fn as_copy(records: Vec<Record>) -> Vec<Write> {
    records.into_iter().map(Write::Put).chain([Note::Trace.delete(), Note::Copy.put(&true)]).collect()
}

/// If the records are of a copy, gives them a new counter, and the writes that store it.
pub(super) fn take_into_use(records: &mut Vec<Record>, now: Timestamp) -> Vec<Write> {
    if !Note::Copy.is_in(records) {
        return Vec::new();
    }
    let serials = records.iter().filter_map(|record| match record {
        Record::Counter(counter) => Some(counter.last),
        Record::Entry(serial, entry) => Some(entry.place.max(*serial)),
        _ => None,
    });
    let counter = Record::Counter(Counter { born: now, last: serials.max().unwrap_or(Serial(0)) });
    records.retain(|record| !matches!(record, Record::Counter(_)));
    let writes = vec![Write::Put(counter), events::leap(now), Note::Copy.delete()];
    records
        .extend(writes.iter().filter_map(|it| if let Write::Put(it) = it { Some(it.clone()) } else { None }));
    writes
}
