//! The latest commits, one row each.
//!
//! A commit's records lie far apart, and `redb` writes a path of pages for each. So a small commit only adds
//! a row to a table of its own, and the records take the changes of many commits at once.

use std::collections::BTreeMap;

use crate::{Key, Write, record::Seen};

/// The journal is folded into the records before it would grow past this. In the daemon's benchmark, a quarter of
/// it slows one client down, and four times as much slows 64.
const MAX_BYTES: usize = 32 << 10;

/// A record's place in its table: kind, number and name.
pub(super) type Place = (u8, u64, String);
/// The JSON that each record now has. It is empty for one that is deleted.
pub(super) type Changes = BTreeMap<Place, Vec<u8>>;

/// What the journal's rows come to.
#[derive(Default)]
pub(super) struct Journal {
    pub changes: Changes,
    rows: u64,
    bytes: usize,
}

impl Journal {
    /// Takes in a row that is stored. `None` if it is no row.
    pub fn replay(&mut self, row: &[u8]) -> Option<()> {
        for (place, json) in lines(row) {
            self.changes.insert(place?, json.into());
        }
        (self.rows, self.bytes) = (self.rows + 1, self.bytes + row.len());
        Some(())
    }

    /// Takes in a commit, and gives the key and value of its row. `None` if it is time to fold instead.
    pub fn add(&mut self, writes: &[Write]) -> serde_json::Result<Option<([u8; 8], Vec<u8>)>> {
        // Only the last write of each key matters, and a batch of inputs writes the counter many times.
        let last = BTreeMap::from_iter(writes.iter().map(|write| match write {
            Write::Put(record) => (place(&record.key()), Some(record)),
            Write::Delete(key) => (place(key), None),
        }));
        let mut row = Vec::new();
        for (place, record) in last {
            let json = record.map(serde_json::to_vec).transpose()?.unwrap_or_default();
            self.bytes += json.len();
            if self.bytes <= MAX_BYTES {
                let start = serde_json::to_vec(&place)?;
                self.bytes += start.len() + 2;
                row.extend([&start[..], b"\t", &json, b"\n"].concat());
            }
            self.changes.insert(place, json);
        }
        self.rows += 1;
        Ok((self.bytes <= MAX_BYTES).then(|| (self.rows.to_be_bytes(), row)))
    }
}

/// A row has a line for each change: its place, a tab, and its JSON.
pub(super) fn lines(row: &[u8]) -> impl Iterator<Item = (Option<Place>, &[u8])> {
    row.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).map(|line| {
        let mut parts = line.splitn(2, |byte| *byte == b'\t');
        let place = parts.next().and_then(|place| serde_json::from_slice(place).ok());
        (place, parts.next().unwrap_or(line))
    })
}

pub(super) fn place(key: &Key) -> Place {
    let (kind, number, name): (_, _, &str) = match key {
        Key::Body(serial) => (0, serial.0, ""),
        Key::Entry(serial) => (1, serial.0, ""),
        Key::Counter => (2, 0, ""),
        Key::Seen(Seen::Message(id)) => (3, 0, id),
        Key::Seen(Seen::NoticeFor(id)) => (3, 1, id),
        Key::Seen(Seen::BounceFor(id)) => (3, 2, id),
        Key::Pace(machine) => (4, 0, machine),
        Key::Cohort(machine, from) => (5, from.0, machine),
        Key::Note(name) => (6, 0, name),
    };
    (kind, number, name.into())
}
