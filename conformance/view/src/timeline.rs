//! A run as lines of text: the time since its start, the machine, and what happened.

use std::io::{self, Write};

use inbox_protocol::Event;

use crate::{
    beat::Beat,
    narrator::{Detail, Narrator},
};

/// Writes a run for a person to read, while it goes on. All text is safe for a terminal.
pub struct Timeline<W> {
    narrator: Narrator,
    out: W,
}

impl<W: Write> Timeline<W> {
    /// A timeline that writes to `out`.
    pub fn new(out: W) -> Self {
        Self { narrator: Narrator::new(Detail::Full), out }
    }

    /// Takes the next event. Retries and probes are held back until something else happens.
    pub fn observe(&mut self, event: &Event) -> io::Result<()> {
        self.out.write_all(lines(self.narrator.observe(event)).as_bytes())
    }

    /// Writes what was held back.
    pub fn finish(mut self) -> io::Result<()> {
        self.out.write_all(lines(self.narrator.finish()).as_bytes())?;
        self.out.flush()
    }
}

/// A run's receipts, attempts, expiries and notices, with its faults, as text to keep and compare.
///
/// It has no message id, call number, clock reading or `detail`, so it changes only when the node
/// behaves differently.
pub struct Story {
    narrator: Narrator,
    text: String,
}

impl Default for Story {
    fn default() -> Self {
        Self { narrator: Narrator::new(Detail::Stable), text: String::new() }
    }
}

impl Story {
    /// Takes the next event.
    pub fn observe(&mut self, event: &Event) {
        self.text += &lines(self.narrator.observe(event));
    }

    /// The whole story.
    pub fn finish(self) -> String {
        self.text + &lines(self.narrator.finish())
    }
}

fn lines(beats: Vec<Beat>) -> String {
    beats.iter().map(|beat| beat.to_string() + "\n").collect()
}
