//! Idempotency keys, and the other things that are remembered for a time.

use inbox_protocol::open::{Caller, IdempotencyStatus, Reason, Receipt, Timestamp};

use super::{
    Engine,
    disk::{Place, StoredMessage, UsedKey},
    request::{Asked, Request},
};
use crate::flaw::Flaw;

impl Engine {
    /// KEY-3.
    pub(super) fn same_key(&self, asked: &Asked, caller: &Caller, earlier: &Request) -> bool {
        let request = &asked.request;
        (request.key.is_some() || self.flawed(Flaw::TextStandsInForKey) && request == earlier)
            && request.key == earlier.key
            && (asked.caller == *caller || self.flawed(Flaw::KeysIgnoreCaller))
            && (request.to.machine == earlier.to.machine || self.flawed(Flaw::KeysIgnoreMachine))
            && (request.to.session_id == earlier.to.session_id || self.flawed(Flaw::KeysIgnoreSession))
    }

    pub(super) fn repeats_undecided(&self, asked: &Asked) -> bool {
        let mut undecided = self.disk.open.iter().filter_map(|(_, attempt)| attempt.undecided());
        undecided.any(|first| self.same_key(asked, &first.asked.caller, &first.asked.request))
            && !self.flawed(Flaw::RepeatsDoNotWait)
    }

    /// AC-5 and KEY-1: the answer to a request whose key is in use.
    pub(super) fn receipt_by_key(&self, asked: &Asked) -> Option<Receipt> {
        let used = self.disk.keys.iter().rfind(|used| self.same_key(asked, &used.caller, &used.request))?;
        let same_content = used.request == asked.request
            || self.flawed(Flaw::ComparesOnlyText) && used.request.text == asked.request.text
            || self.flawed(Flaw::ComparesTextByLength)
                && used.request.text.len() == asked.request.text.len()
                && used.request == Request { text: used.request.text.clone(), ..asked.request.clone() }
            || self.flawed(Flaw::ComparesNoContent) && used.receipt.accepted;
        if same_content {
            Some(Receipt {
                idempotency_status: Some(IdempotencyStatus::SkippedDuplicate),
                ..used.receipt.clone()
            })
        } else {
            used.receipt.accepted.then(|| asked.request.receipt(Reason::IdempotencyConflict, None))
        }
    }

    /// KEY-2: only an accepted request uses up its key.
    pub(super) fn use_key(&mut self, asked: &Asked, receipt: &Receipt, at: Timestamp, place: Option<Place>) {
        let keyed = asked.request.key.is_some() || self.flawed(Flaw::TextStandsInForKey);
        if keyed && (receipt.accepted || self.flawed(Flaw::RemembersRejections)) {
            let Asked { caller, request, .. } = asked.clone();
            self.disk.keys.push(UsedKey { caller, request, receipt: receipt.clone(), at, place });
        }
    }

    /// Drops the keys and ids whose retention, which is inclusive, has passed.
    pub(super) fn forget(&mut self) {
        if !self.choices.forgets {
            return;
        }
        let (now, params, disk) = (self.now, self.params, &mut self.disk);
        disk.keys.retain(|used| {
            let waits =
                used.place.and_then(|place| disk.mailbox.get(&place)).is_some_and(StoredMessage::waits);
            waits || now.since(used.at) <= params.key_retention_ms
        });
        for ids in [&mut disk.carried_in, &mut disk.noticed, &mut disk.bounced] {
            ids.retain(|_, at| now.since(*at) <= params.filed_id_retention_ms);
        }
    }
}
