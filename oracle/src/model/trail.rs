//! The events that a finding quotes for a message.

use std::collections::VecDeque;

use crate::verdict::Evidence;

/// How many of a message's latest events a finding quotes, besides its first.
const RECENT_EVENTS: usize = 4;

/// A message's first event and its latest few.
#[derive(Clone)]
pub(crate) struct Trail {
    pub first: Evidence,
    recent: VecDeque<Evidence>,
}

impl Trail {
    pub fn new(first: Evidence) -> Self {
        Self { first, recent: VecDeque::new() }
    }

    pub fn push(&mut self, evidence: &Evidence) {
        if self.last().index != evidence.index {
            if self.recent.len() == RECENT_EVENTS {
                self.recent.pop_front();
            }
            self.recent.push_back(evidence.clone());
        }
    }

    pub fn last(&self) -> &Evidence {
        self.recent.back().unwrap_or(&self.first)
    }

    pub fn events(&self) -> impl Iterator<Item = &Evidence> {
        std::iter::once(&self.first).chain(&self.recent)
    }
}
