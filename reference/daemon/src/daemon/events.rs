//! The latest events. They are stored with what they tell of, and each reader keeps its own place in them.

use std::collections::VecDeque;

use inbox_protocol::open::{Caller, Timestamp};
use inbox_reference::{Record, Write};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::notes::Note;
use crate::bodies::{Change, Event};

/// At least so many are kept.
const KEPT: usize = 10_000;
/// They are dropped so many at a time, so that few commits write the page of the oldest.
const SURPLUS: usize = 100;
/// The most that one question looks at.
const PAGE: usize = 1_000;

#[derive(Serialize, Deserialize)]
struct Logged {
    event: Event,
    audience: Vec<Caller>,
}

#[derive(Default)]
pub(super) struct EventLog {
    /// By id.
    events: VecDeque<Logged>,
    /// How many of them each note holds: a commit stores its events as one.
    notes: VecDeque<usize>,
    unstored: usize,
    news: watch::Sender<()>,
}

/// The next events for one reader.
pub(crate) struct EventPage {
    pub events: Vec<Event>,
    /// Where the reader now is.
    pub last_id: u64,
    /// Changes once there is more to ask for.
    pub news: watch::Receiver<()>,
}

impl EventLog {
    pub fn new(records: &[Record]) -> Self {
        let mut notes: Vec<Vec<Logged>> =
            Note::Events("").all::<String, _>(records).unwrap_or_default().into_values().collect();
        notes.retain(|events| !events.is_empty());
        notes.sort_by_key(|events| events[0].event.id);
        let sizes = notes.iter().map(Vec::len).collect();
        Self { events: notes.into_iter().flatten().collect(), notes: sizes, ..Self::default() }
    }

    fn last_id(&self) -> u64 {
        self.events.back().map_or(0, |last| last.event.id)
    }

    pub fn add(&mut self, at_ms: Timestamp, change: Change, mut audience: Vec<Caller>) {
        audience.dedup();
        self.events.push_back(Logged { event: Event { id: self.last_id() + 1, at_ms, change }, audience });
        self.unstored += 1;
    }

    /// Adds the new events to a commit, and takes the oldest out.
    pub fn store(&mut self, writes: &mut Vec<Write>) {
        let new: Vec<_> = self.events.range(self.events.len() - self.unstored..).collect();
        let Some(first) = new.first() else { return };
        writes.push(Note::Events(&name(first)).put(&new));
        self.notes.push_back(std::mem::take(&mut self.unstored));
        let trims = self.events.len() >= KEPT + SURPLUS;
        while let Some(oldest) =
            self.notes.pop_front_if(|oldest| trims && self.events.len() - *oldest >= KEPT)
        {
            writes.push(Note::Events(&name(&self.events[0])).delete());
            self.events.drain(..oldest);
        }
        self.news.send_replace(());
    }

    /// What `caller` may see of the events after an id. Without one, the reader starts at the present.
    pub fn after(&self, caller: &Caller, id: Option<u64>, now: Timestamp) -> EventPage {
        let (mut events, mut last_id) = (Vec::new(), id.unwrap_or(self.last_id()));
        let before_first = self.events.front().map_or(0, |first| first.event.id - 1);
        if !(before_first..=self.last_id()).contains(&last_id) {
            last_id = last_id.clamp(before_first, self.last_id());
            events.push(Event { id: last_id, at_ms: now, change: Change::Gap });
        }
        let start = self.events.partition_point(|logged| logged.event.id <= last_id);
        for Logged { event, audience } in self.events.range(start..).take(PAGE) {
            last_id = event.id;
            let is_for_caller = matches!(event.change, Change::Gap) || audience.contains(caller);
            events.extend(is_for_caller.then(|| event.clone()));
        }
        let mut news = self.news.subscribe();
        if last_id < self.last_id() {
            news.mark_changed();
        }
        EventPage { events, last_id, news }
    }
}

/// The note of a `gap` whose id is past any that a store can have given out by `now`, and so are those after it.
pub(super) fn leap(now: Timestamp) -> Write {
    let event = Event { id: now.0.unsigned_abs().saturating_mul(1_000), at_ms: now, change: Change::Gap };
    let gap = Logged { event, audience: Vec::new() };
    Note::Events(&name(&gap)).put(&[&gap])
}

/// Names sort as ids do.
fn name(first: &Logged) -> String {
    format!("{:012}", first.event.id)
}
