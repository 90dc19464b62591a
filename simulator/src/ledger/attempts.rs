//! The offers, or the carries, of one message.

use std::collections::VecDeque;

use inbox_protocol::Millis;

use crate::scenario::AttemptOutcome;

/// Older attempts are only counted, so that memory does not grow with a run's length.
pub(crate) const REMEMBERED: usize = 1_000;

#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    pub began: Millis,
    pub answer: Option<(AttemptOutcome, Millis)>,
}

/// Attempts are numbered from 1.
#[derive(Default)]
pub(crate) struct Attempts {
    pub count: u64,
    latest: VecDeque<Attempt>,
    /// The last one whose beginning an `await` has matched, and the last one whose answer.
    matched: (u64, u64),
}

impl Attempts {
    pub(super) fn begin(&mut self, now: Millis) -> u64 {
        if self.latest.len() == REMEMBERED {
            self.latest.pop_front();
        }
        self.latest.push_back(Attempt { began: now, answer: None });
        self.count += 1;
        self.count
    }

    pub(super) fn answer(&mut self, nth: u64, outcome: AttemptOutcome, now: Millis) {
        if let Some(index) = self.index(nth) {
            self.latest[index].answer = Some((outcome, now));
        }
    }

    fn index(&self, nth: u64) -> Option<usize> {
        let later = usize::try_from(self.count.checked_sub(nth)?).ok()?;
        self.latest.len().checked_sub(later + 1)
    }

    pub fn get(&self, nth: u64) -> Option<Attempt> {
        self.index(nth).map(|index| self.latest[index])
    }

    /// When the n-th began or, with `outcome`, got that answer.
    pub fn time_of(&self, nth: u64, outcome: Option<AttemptOutcome>) -> Option<Millis> {
        let attempt = self.get(nth)?;
        match outcome {
            None => Some(attempt.began),
            Some(wanted) => attempt.answer.filter(|&(given, _)| given == wanted).map(|(_, at)| at),
        }
    }

    /// The first that no `await` has matched, and that began or got `outcome` at `since` or later.
    pub fn next(&self, outcome: Option<AttemptOutcome>, since: Millis) -> Option<u64> {
        let matched = if outcome.is_some() { self.matched.1 } else { self.matched.0 };
        let is_recent = |attempt: Attempt| attempt.answer.is_none_or(|(_, at)| at >= since);
        (matched + 1..=self.count)
            .rev()
            .take_while(|&nth| self.get(nth).is_some_and(is_recent))
            .filter(|&nth| self.time_of(nth, outcome).is_some_and(|at| at >= since))
            .last()
    }

    /// One that is still open can be matched once more, by its answer.
    pub fn mark_matched(&mut self, nth: u64) {
        let is_open = self.get(nth).is_some_and(|attempt| attempt.answer.is_none());
        self.matched = (self.matched.0.max(nth), self.matched.1.max(nth - u64::from(is_open)));
    }
}
