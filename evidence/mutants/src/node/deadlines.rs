//! The feature `deadline`.

use inbox_protocol::open::{CancelOutcome, MAX_EXPIRES_IN_MS, Millis, Output, Timestamp, Undelivered};

use super::{
    Engine,
    disk::{Place, StoredMessage},
    schedule::AT_ONCE,
};

impl Engine {
    /// TTL-1.
    pub fn is_overdue(&self, stored: &StoredMessage) -> bool {
        stored.deadline.is_some_and(|deadline| deadline <= self.now)
    }

    /// From now on no step of the clock puts the deadline ahead again.
    pub(super) fn keep_overdue(&mut self, place: Place) {
        self.disk.mailbox.entry(place).and_modify(|stored| stored.deadline = Some(AT_ONCE));
    }

    pub(super) fn note_reached_deadlines(&mut self) {
        if self.choices.keeps_reached_deadlines {
            self.overdue_where(|_| true).into_iter().for_each(|place| self.keep_overdue(place));
        }
    }

    /// When each message is due to go stale. One in an open attempt waits for the answer.
    pub(super) fn stale_times(&self) -> impl Iterator<Item = (Timestamp, Place)> {
        let free = self.disk.mailbox.iter().filter(|(_, stored)| !stored.in_attempt);
        free.filter_map(|(&place, stored)| Some((stored.deadline?, place)))
    }

    pub fn say_all_stale(&mut self) {
        self.overdue_where(|stored| !stored.in_attempt).into_iter().for_each(|place| self.say_stale(place));
    }

    /// TTL-2.
    pub fn say_stale(&mut self, place: Place) {
        let Some(stored) = self.disk.mailbox.get(&place) else { return };
        self.outputs.push(Output::Stale { message_id: stored.message.message_id.clone(), at_ms: self.now });
        self.owe_bounce(place, Undelivered::Stale);
        self.withdraw(place, CancelOutcome::TooLate);
    }

    pub fn overdue_where(&self, test: impl Fn(&StoredMessage) -> bool) -> Vec<Place> {
        let overdue = self.disk.mailbox.iter().filter(|(_, stored)| self.is_overdue(stored) && test(stored));
        overdue.map(|(&place, _)| place).collect()
    }

    /// What a carry that begins now gives as `expires_in_ms`.
    pub(super) fn time_left(&self, place: Place) -> Option<Millis> {
        let left = self.disk.mailbox.get(&place)?.deadline?.since(self.now);
        Some(if self.choices.caps_times { left.min(MAX_EXPIRES_IN_MS) } else { left })
    }
}
