//! Folds retries and probes. Between two beats of note, all routine beats that read the same become
//! one, however they interleave, at a constant cost each.

use std::{
    collections::{HashMap, hash_map::Entry},
    fmt,
};

use inbox_protocol::Millis;

use crate::{
    beat::{Beat, Shape},
    text::{counted, seconds},
};

/// How many times are kept singly: enough for the default waits to double up to their limit.
const LISTED: usize = 10;

/// More different beats than this are told before the next beat of note, to bound memory.
const MAX_GROUPS: usize = 4096;

#[derive(Default)]
pub(crate) struct Fold {
    groups: HashMap<(Shape, String, Option<String>), Beat>,
}

impl Fold {
    pub fn add(&mut self, beat: Beat) {
        match self.groups.entry((beat.shape.clone(), beat.text.clone(), beat.answer.clone())) {
            Entry::Vacant(slot) => _ = slot.insert(beat),
            Entry::Occupied(group) => {
                let group = group.into_mut();
                group.events[1] = beat.events[1];
                group.repeats.iter_mut().for_each(|repeats| repeats.add(beat.at));
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.groups.len() >= MAX_GROUPS
    }

    /// The folded beats, in no order.
    pub fn take(&mut self) -> Vec<Beat> {
        std::mem::take(&mut self.groups).into_values().collect()
    }
}

/// When the repeats of a beat came: the first few times, and then only the range of the gaps.
#[derive(Clone, Debug)]
pub(crate) struct Repeats {
    noun: &'static str,
    count: u64,
    first: Vec<Millis>,
    /// The shortest and the longest.
    later_gaps: Option<(Millis, Millis)>,
    last: Millis,
}

impl Repeats {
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

impl fmt::Display for Repeats {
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
