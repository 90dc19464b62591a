//! Folds retries and probes. Between two rows of note, all routine rows that read the same become
//! one, however they interleave, at a constant cost each.

use std::{
    collections::{HashMap, hash_map::Entry},
    fmt,
};

use inbox_protocol::Millis;

use crate::{
    row::{Row, Shape},
    text::{counted, seconds},
};

/// How many times are kept singly: enough for the default waits to double up to their limit.
const LISTED: usize = 10;

/// More different rows than this are told before the next row of note, to bound memory.
const MAX_GROUPS: usize = 4096;

#[derive(Default)]
pub(crate) struct Fold {
    groups: HashMap<(Shape, String, Option<String>), Row>,
}

impl Fold {
    pub fn add(&mut self, row: Row) {
        match self.groups.entry((row.shape.clone(), row.text.clone(), row.answer.clone())) {
            Entry::Vacant(slot) => _ = slot.insert(row),
            Entry::Occupied(group) => {
                let group = group.into_mut();
                group.events[1] = row.events[1];
                group.schedule.iter_mut().for_each(|schedule| schedule.add(row.at));
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.groups.len() >= MAX_GROUPS
    }

    /// The folded rows, in no order.
    pub fn take(&mut self) -> Vec<Row> {
        std::mem::take(&mut self.groups).into_values().collect()
    }
}

/// When the repeats of a row came: the first few times, and then only the range of the gaps.
#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    noun: &'static str,
    count: u64,
    first: Vec<Millis>,
    /// The shortest and the longest.
    later_gaps: Option<(Millis, Millis)>,
    last: Millis,
}

impl Schedule {
    pub fn new(noun: &'static str, at: Millis) -> Self {
        Self { noun, count: 1, first: vec![at], later_gaps: None, last: at }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn last(&self) -> Millis {
        self.last
    }

    fn add(&mut self, at: Millis) {
        if self.first.len() < LISTED {
            self.first.push(at);
        } else {
            let gap = at - self.last;
            let (shortest, longest) = self.later_gaps.unwrap_or((gap, gap));
            self.later_gaps = Some((shortest.min(gap), longest.max(gap)));
        }
        self.count += 1;
        self.last = at;
    }
}

impl fmt::Display for Schedule {
    /// As in `14 attempts: at 0 s, 2 s, … 510 s, then every 300 s until 2,010 s`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut listed = self.first.as_slice();
        if let Some((shortest, longest)) = self.later_gaps {
            while let [.., before, last] = *listed
                && (shortest..=longest).contains(&(last - before))
            {
                listed = &listed[..listed.len() - 1];
            }
        }
        let listed: Vec<_> = listed.iter().copied().map(seconds).collect();
        write!(f, "{}: at {}", counted(self.count, self.noun), listed.join(", "))?;
        let Some((shortest, longest)) = self.later_gaps else { return Ok(()) };
        write!(f, ", then every {}", seconds(shortest))?;
        if longest > shortest {
            write!(f, " to {}", seconds(longest))?;
        }
        write!(f, " until {}", seconds(self.last))
    }
}
