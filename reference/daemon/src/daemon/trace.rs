//! Recording a trace that agrees with the store, wherever a kill falls.
//!
//! A batch's lines go into its commit as a note, and into the file after that. So the file never has a
//! step that the store lacks, and the next start adds from the note whatever the file lacks.

use std::{
    fs::{File, OpenOptions},
    io,
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::Path,
};

use inbox_protocol::open::{Event, EventKind, MachineId, Millis, Timestamp, TraceHeader};
use inbox_reference::{Record, Write};
use serde::{Deserialize, Serialize};
use tracing::{error, warn};

use super::notes::Note;
use crate::json_line;

/// The most lines to keep in memory while the file takes none.
const MAX_UNWRITTEN_BYTES: usize = 32 << 20;
const DAY_MS: i64 = 86_400_000;

/// Writes what `inbox-conformance check` reads.
pub struct Recorder {
    /// `None` once it has given up.
    file: Option<File>,
    tail: Tail,
    elapsed: Millis,
}

/// The end of a trace that may not be in its file yet.
#[derive(Serialize, Deserialize)]
struct Tail {
    /// When the trace began. It is in the header, which so tells this trace from any other.
    began: Timestamp,
    /// Where `lines` belong.
    offset: u64,
    lines: String,
}

impl Recorder {
    /// Goes on with the trace of the store that holds `records`, or begins one if the file is new or empty.
    pub fn open(path: &Path, machine: &MachineId, records: &[Record], now: Timestamp) -> io::Result<Self> {
        let file =
            OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let length = file.metadata()?.len();
        let tail = match Note::Trace.find::<Tail>(records).map_err(io::Error::other)? {
            Some(tail) if (length, tail.offset) == (0, 0) => tail,
            Some(tail) if begins_with(&file, length, &header(machine, tail.began))? => {
                resume(&file, length, tail)?
            }
            _ if length == 0 => {
                if records.iter().any(|record| !matches!(record, Record::Note(..))) {
                    warn!(
                        "the data folder has mail from before this trace, which `check` cannot account for"
                    );
                }
                Tail { began: now, offset: 0, lines: header(machine, now) }
            }
            _ => {
                return Err(io::Error::other(
                    "it is not the trace of this data folder's last run: name a new file",
                ));
            }
        };
        Ok(Self { file: Some(file), tail, elapsed: Millis::ZERO })
    }

    pub(super) fn encode(&mut self, events: &mut Vec<EventKind>, now: Timestamp) -> String {
        // From midnight, so that the traces of machines that began on one day can be merged by time.
        let origin = Timestamp(self.tail.began.0 - self.tail.began.0.rem_euclid(DAY_MS));
        self.elapsed = self.elapsed.max(now.since(origin));
        events.drain(..).map(|kind| json_line(&Event::new(self.elapsed, kind))).collect()
    }

    /// What to commit along with the steps that `lines` record.
    pub(super) fn note(&self, lines: &str) -> Write {
        match self.file {
            Some(_) => Note::Trace.put(&Tail { lines: format!("{}{lines}", self.tail.lines), ..self.tail }),
            None => Note::Trace.delete(),
        }
    }

    /// Lines that the file does not take, as on a full disk, go in with the next.
    pub(super) fn append(&mut self, lines: &str) {
        let Some(file) = &self.file else { return };
        self.tail.lines += lines;
        match file.write_all_at(self.tail.lines.as_bytes(), self.tail.offset) {
            Ok(()) => {
                self.tail.offset += self.tail.lines.len() as u64;
                self.tail.lines.clear();
            }
            Err(cause) if self.tail.lines.len() > MAX_UNWRITTEN_BYTES => {
                error!(%cause, "the trace cannot be written, and ends here");
                self.file = None;
                self.tail.lines = String::new();
            }
            Err(_) => {}
        }
    }
}

fn header(machine: &MachineId, began: Timestamp) -> String {
    json_line(&TraceHeader::new(format!("{machine} since {}", crate::time::date(began))))
}

/// Whether the file has something in it, and is as `header` as far as both go.
fn begins_with(file: &File, length: u64, header: &str) -> io::Result<bool> {
    let mut start = vec![0; length.min(header.len() as u64) as usize];
    file.read_exact_at(&mut start, 0)?;
    Ok(length > 0 && header.as_bytes().starts_with(&start))
}

/// Cuts off a torn last line, and keeps of `tail` what the file still lacks.
fn resume(file: &File, length: u64, tail: Tail) -> io::Result<Tail> {
    let whole = whole_lines(file, length)?;
    file.set_len(whole)?;
    if whole >= tail.offset + tail.lines.len() as u64 {
        return Ok(Tail { offset: whole, lines: String::new(), ..tail });
    }
    if whole < tail.offset {
        warn!(
            "the trace has lost lines, as a loss of power can cause, so `check` may report false violations"
        );
    }
    Ok(Tail { offset: whole.min(tail.offset), ..tail })
}

/// The length of the file up to its last line break.
fn whole_lines(file: &File, mut end: u64) -> io::Result<u64> {
    let mut buffer = [0; 8192];
    while end > 0 {
        let start = end.saturating_sub(buffer.len() as u64);
        let block = &mut buffer[..(end - start) as usize];
        file.read_exact_at(block, start)?;
        if let Some(last) = block.iter().rposition(|byte| *byte == b'\n') {
            return Ok(start + last as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}
