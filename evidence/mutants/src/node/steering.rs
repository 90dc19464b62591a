//! The feature `steer`: mail that enters a running turn, and offers that hold two lanes.

use inbox_protocol::open::{Kind, SessionId};

use super::{
    Engine,
    disk::{Place, StoredMessage},
};
use crate::choices::Timing;

impl Engine {
    /// STEER-1.
    pub fn steer(&mut self, id: &SessionId) {
        // A prompt node would say `stale` later in this reply, too late for the message behind it.
        if self.choices.timing == Timing::Prompt && self.steer_head(id).is_some() {
            self.say_all_stale();
        }
        if let Some(head) = self.steer_head(id)
            && !self.has_open_offer(id)
            && self.is_due(&self.disk.mailbox[&head])
        {
            self.offer_places(self.batch(head));
        }
    }

    /// The session's oldest waiting steer message.
    pub fn steer_head(&self, id: &SessionId) -> Option<Place> {
        let to = self.local(id);
        self.disk.waiting().find(|(_, stored)| stored.steers && stored.is_for(&to)).map(|(place, _)| place)
    }

    /// STEER-2: `batch`, and the session's other lane if that is due too.
    pub(super) fn with_other_lane(&self, mut batch: Vec<Place>) -> Vec<Place> {
        let Some(first) = batch.first().map(|head| &self.disk.mailbox[head]) else { return batch };
        let is_mail = |stored: &StoredMessage| stored.message.kind != Kind::UserTurn;
        if !self.choices.mixes_lanes || !is_mail(first) {
            return batch;
        }
        let to = first.message.to();
        let mut others = self.disk.waiting().filter(|(_, it)| is_mail(it) && it.is_for(&to));
        let other_head = others.find(|(_, stored)| stored.steers != first.steers);
        let Some((head, _)) = other_head.filter(|(_, it)| self.is_due(it) && self.can_offer(it)) else {
            return batch;
        };
        for (index, place) in self.batch(head).into_iter().enumerate() {
            let at = if self.choices.alternates_lanes { batch.len().min(2 * index) } else { batch.len() };
            batch.insert(at, place);
        }
        batch.truncate(self.choices.batch);
        batch
    }
}
