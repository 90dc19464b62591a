//! Shortens a stretch of lines that goes round and round, such as a thousand sends or their turns.
//!
//! Nothing is lost: a line is left out only if it follows from those before it. It reads as the line one
//! round earlier, and each of its numbers has moved on as much as it did in the round before.

use std::collections::VecDeque;

use crate::row::Row;

/// The most rows in a round.
const LONGEST_ROUND: usize = 8;

/// Fewer rows than this are told in full.
const MIN_LEFT_OUT: usize = 8;

pub(crate) enum Line {
    Row(Box<Row>),
    /// This many rows go on as the `round` before them.
    LeftOut {
        rows: usize,
        round: usize,
    },
}

#[derive(Default)]
pub(crate) struct Repeats {
    /// The last two rounds at least, newest first.
    recent: VecDeque<Pattern>,
    /// For each length of round, how many rows in a row have followed from it.
    streaks: [usize; LONGEST_ROUND],
    stretch: Option<Stretch>,
}

struct Stretch {
    round: usize,
    left_out: usize,
    last: VecDeque<Row>,
}

/// A row's words, and its numbers apart.
struct Pattern {
    words: String,
    numbers: Vec<i128>,
}

impl Repeats {
    /// Takes the next row, and returns what can be told now.
    pub fn push(&mut self, row: Row) -> Vec<Line> {
        let pattern = Pattern::of(&row);
        for (round, streak) in (1..).zip(&mut self.streaks) {
            let earlier = self.recent.get(round - 1).zip(self.recent.get(2 * round - 1));
            *streak = if earlier.is_some_and(|(a, b)| pattern.follows(a, b)) { *streak + 1 } else { 0 };
        }
        self.recent.push_front(pattern);
        self.recent.truncate(2 * LONGEST_ROUND);

        if let Some(stretch) = self.stretch.as_mut().filter(|it| self.streaks[it.round - 1] > 0) {
            stretch.last.push_back(row);
            if stretch.last.len() > stretch.round + MIN_LEFT_OUT {
                stretch.last.pop_front();
                stretch.left_out += 1;
            }
            return Vec::new();
        }
        let mut lines = self.finish();
        lines.push(Line::Row(row.into()));
        let round = (1..).zip(self.streaks).find(|&(round, streak)| streak >= round);
        self.stretch = round.map(|(round, _)| Stretch { round, left_out: 0, last: VecDeque::new() });
        lines
    }

    /// Ends the stretch, with its last round in full.
    pub fn finish(&mut self) -> Vec<Line> {
        let Some(Stretch { round, left_out, mut last }) = self.stretch.take() else { return Vec::new() };
        let gap = (last.len() == round + MIN_LEFT_OUT)
            .then(|| Line::LeftOut { rows: left_out + last.drain(..MIN_LEFT_OUT).len(), round });
        gap.into_iter().chain(last.into_iter().map(|row| Line::Row(row.into()))).collect()
    }
}

impl Pattern {
    fn of(row: &Row) -> Self {
        let schedule = row.folded().map(ToString::to_string).unwrap_or_default();
        let text = format!("{} {} {schedule}", row.place(), row.sentence());
        let mut pattern = Self { words: String::new(), numbers: vec![row.at.0.into()] };
        let mut rest = text.as_str();
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            let end = rest[start..].find(|c: char| !c.is_ascii_digit()).map_or(rest.len(), |end| start + end);
            match rest[start..end].parse::<u64>() {
                Ok(number) => {
                    pattern.words.extend([&rest[..start], "0"]);
                    pattern.numbers.push(number.into());
                }
                Err(_) => pattern.words += &rest[..end],
            }
            rest = &rest[end..];
        }
        pattern.words += rest;
        pattern
    }

    fn follows(&self, last: &Self, before: &Self) -> bool {
        let mut numbers = self.numbers.iter().zip(&last.numbers).zip(&before.numbers);
        self.words == last.words && last.words == before.words && numbers.all(|((a, b), c)| a - b == b - c)
    }
}
