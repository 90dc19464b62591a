//! A run as lines of text: the time since its start, the machine, and what happened.

use std::io::{self, Write};

use inbox_protocol::open::Event;

use crate::{
    narrator::{Detail, Narrator},
    refrain::{Refrain, Verse},
    text::counted,
};

/// Writes a run for a person to read, while it goes on. All text is safe for a terminal.
pub struct Timeline<W> {
    teller: Teller,
    out: W,
}

impl<W: Write> Timeline<W> {
    /// A timeline that writes to `out`.
    pub fn new(out: W) -> Self {
        Self { teller: Teller::new(Detail::Full), out }
    }

    /// Takes the next event. Retries and probes are held back until something else happens.
    pub fn observe_open(&mut self, event: &Event) -> io::Result<()> {
        self.out.write_all(self.teller.observe(event).as_bytes())
    }

    /// The same for an event of the core.
    pub fn observe(&mut self, event: &inbox_protocol::Event) -> io::Result<()> {
        self.observe_open(&event.clone().into())
    }

    /// Writes what was held back.
    pub fn finish(mut self) -> io::Result<()> {
        self.out.write_all(self.teller.finish().as_bytes())?;
        self.out.flush()
    }
}

/// A run's receipts, attempts, expiries and notices, with its faults, as text to keep and compare.
///
/// It has no message id, call number, clock reading or `detail`, so it changes only when the node
/// behaves differently.
pub struct Story {
    teller: Teller,
    text: String,
}

impl Default for Story {
    fn default() -> Self {
        Self { teller: Teller::new(Detail::Stable), text: String::new() }
    }
}

impl Story {
    /// Takes the next event.
    pub fn observe_open(&mut self, event: &Event) {
        self.text += &self.teller.observe(event);
    }

    /// The same for an event of the core.
    pub fn observe(&mut self, event: &inbox_protocol::Event) {
        self.observe_open(&event.clone().into());
    }

    /// The whole story.
    pub fn finish(self) -> String {
        self.text + &self.teller.finish()
    }
}

/// Tells events as lines.
struct Teller {
    narrator: Narrator,
    refrain: Refrain,
    columns: Columns,
}

/// The widths of the time and the machine. They only grow, since earlier lines are out already.
struct Columns {
    time: usize,
    place: usize,
}

impl Teller {
    fn new(detail: Detail) -> Self {
        let columns = Columns { time: 8, place: 1 };
        Self { narrator: Narrator::new(detail), refrain: Refrain::default(), columns }
    }

    fn observe(&mut self, event: &Event) -> String {
        let verses = self.narrator.observe(event).into_iter().flat_map(|beat| self.refrain.push(beat));
        verses.map(|verse| self.columns.lines(&verse)).collect()
    }

    fn finish(mut self) -> String {
        let mut verses: Vec<_> =
            self.narrator.finish().into_iter().flat_map(|beat| self.refrain.push(beat)).collect();
        verses.extend(self.refrain.finish());
        verses.iter().map(|verse| self.columns.lines(verse)).collect()
    }
}

impl Columns {
    fn lines(&mut self, verse: &Verse) -> String {
        match *verse {
            Verse::Beat(ref beat) => {
                let line = self.line(&beat.at.to_string(), &beat.place(), &beat.sentence());
                line + &beat
                    .folded()
                    .map(|repeats| self.line("", "", &format!("  {repeats}")))
                    .unwrap_or_default()
            }
            Verse::LeftOut { beats, round } => {
                let model = if round == 1 { "the last".to_owned() } else { format!("the last {round}") };
                self.line("", "", &format!("… {} like {model}", counted(beats as u64, "more step")))
            }
        }
    }

    fn line(&mut self, time: &str, place: &str, text: &str) -> String {
        self.time = self.time.max(time.len());
        self.place = self.place.max(place.chars().count());
        format!("{time:<0$}  {place:<1$}  {text}\n", self.time, self.place)
    }
}
