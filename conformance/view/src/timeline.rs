//! A run as lines of text: the time since its start, the machine, and what happened.

use std::io::{self, Write};

use inbox_protocol::open::Event;

use crate::{
    narrator::{Detail, Narrator},
    repeat::{Line, Repeats},
    text::counted,
};

/// Writes a run for a person to read, while it goes on. All text is safe for a terminal.
pub struct Timeline<W> {
    printer: Printer,
    out: W,
}

impl<W: Write> Timeline<W> {
    /// A timeline that writes to `out`.
    pub fn new(out: W) -> Self {
        Self { printer: Printer::new(Detail::Full), out }
    }

    /// Takes the next event. Retries and probes are held back until something else happens.
    pub fn observe_open(&mut self, event: &Event) -> io::Result<()> {
        self.out.write_all(self.printer.observe(event).as_bytes())
    }

    /// The same for an event of the core.
    pub fn observe(&mut self, event: &inbox_protocol::Event) -> io::Result<()> {
        self.observe_open(&event.clone().into())
    }

    /// Writes what was held back.
    pub fn finish(mut self) -> io::Result<()> {
        self.out.write_all(self.printer.finish().as_bytes())?;
        self.out.flush()
    }
}

/// A run's receipts, attempts, expiries and notices, with its faults, as text to keep and compare.
///
/// It has no message id, call number, clock reading or `detail`, so it changes only when the node
/// behaves differently.
pub struct Story {
    printer: Printer,
    text: String,
}

impl Default for Story {
    fn default() -> Self {
        Self { printer: Printer::new(Detail::Stable), text: String::new() }
    }
}

impl Story {
    /// Takes the next event.
    pub fn observe_open(&mut self, event: &Event) {
        self.text += &self.printer.observe(event);
    }

    /// The same for an event of the core.
    pub fn observe(&mut self, event: &inbox_protocol::Event) {
        self.observe_open(&event.clone().into());
    }

    /// The whole story.
    pub fn finish(self) -> String {
        self.text + &self.printer.finish()
    }
}

/// Tells events as lines.
struct Printer {
    narrator: Narrator,
    repeats: Repeats,
    columns: Columns,
}

/// The widths of the time and the machine. They only grow, since earlier lines are out already.
struct Columns {
    time: usize,
    place: usize,
}

impl Printer {
    fn new(detail: Detail) -> Self {
        let columns = Columns { time: 8, place: 1 };
        Self { narrator: Narrator::new(detail), repeats: Repeats::default(), columns }
    }

    fn observe(&mut self, event: &Event) -> String {
        let lines = self.narrator.observe(event).into_iter().flat_map(|row| self.repeats.push(row));
        lines.map(|line| self.columns.lines(&line)).collect()
    }

    fn finish(mut self) -> String {
        let mut lines: Vec<_> =
            self.narrator.finish().into_iter().flat_map(|row| self.repeats.push(row)).collect();
        lines.extend(self.repeats.finish());
        lines.iter().map(|line| self.columns.lines(line)).collect()
    }
}

impl Columns {
    fn lines(&mut self, line: &Line) -> String {
        match *line {
            Line::Row(ref row) => {
                let line = self.line(&row.at.to_string(), &row.place(), &row.sentence());
                line + &row
                    .folded()
                    .map(|repeats| self.line("", "", &format!("  {repeats}")))
                    .unwrap_or_default()
            }
            Line::LeftOut { rows, round } => {
                let model = if round == 1 { "the last".to_owned() } else { format!("the last {round}") };
                self.line("", "", &format!("… {} like {model}", counted(rows as u64, "more step")))
            }
        }
    }

    fn line(&mut self, time: &str, place: &str, text: &str) -> String {
        self.time = self.time.max(time.len());
        self.place = self.place.max(place.chars().count());
        format!("{time:<0$}  {place:<1$}  {text}\n", self.time, self.place)
    }
}
