//! The feature `bounce`.

use std::mem;

use inbox_protocol::open::{Feature, Kind, Message, MessageId, Notice, Output, Undelivered};

use super::{
    Engine,
    disk::{OwedBounce, Place},
};

impl Engine {
    /// BOUNCE-1: only the first mishap of a message counts.
    pub fn owe_bounce(&mut self, place: Place, why: Undelivered) {
        let is_overdue = self.disk.mailbox.get(&place).is_some_and(|stored| self.is_overdue(stored));
        let Some(stored) = self.disk.mailbox.get_mut(&place) else { return };
        let Message { message_id, caller, .. } = &stored.message;
        if let Some(to) = stored.bounce_to.take() {
            let (message_id, caller) = (message_id.clone(), caller.clone());
            self.disk.owed_bounces.push(OwedBounce { message_id, caller, to, why, is_overdue });
        } else if why == Undelivered::Stale && self.choices.bounces_as_stale {
            let at_once = self.disk.owed_bounces.iter_mut().filter(|owed| owed.is_overdue);
            at_once.filter(|owed| owed.message_id == *message_id).for_each(|owed| owed.why = why);
        }
    }

    pub(super) fn make_bounces(&mut self) {
        mem::take(&mut self.disk.owed_bounces).iter().for_each(|owed| self.bounce(owed));
    }

    pub fn bounce(&mut self, owed: &OwedBounce) {
        let text = format!("undelivered: {}. ", owed.why);
        let mut message = self.new_notice(&owed.to, &text, &owed.caller, &owed.message_id, Notice::Expired);
        message.set_undelivered(Some(owed.why));
        if owed.to.machine == self.machine {
            self.bounce_filed(&owed.message_id);
        }
        let (message_id, in_reply_to) = (message.message_id.clone(), owed.message_id.clone());
        self.file(message);
        let (notice, undelivered) = (Notice::Expired, Some(owed.why));
        self.outputs.push(Output::Noticed { message_id, in_reply_to, notice, undelivered });
    }

    /// Without the feature, a bounce is a notice like any other.
    pub fn is_bounce(&self, message: &Message) -> bool {
        message.kind == Kind::Notice && self.choices.has(Feature::Bounce) && message.undelivered().is_some()
    }

    /// BOUNCE-2: one bounce for each message. This machine makes none after it.
    pub(super) fn bounce_filed(&mut self, answered: &MessageId) {
        self.disk.bounced.insert(answered.clone(), self.now);
        self.disk.owed_bounces.retain(|owed| owed.message_id != *answered);
        let own = self.disk.mailbox.values_mut().filter(|stored| stored.message.message_id == *answered);
        own.for_each(|stored| stored.bounce_to = None);
    }
}
