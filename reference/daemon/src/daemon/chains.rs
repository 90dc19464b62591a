//! Chains of replies, counted so that sessions which answer each other for ever can be stopped.
//!
//! A message's *hop* is one more than that of the mail which its sender last got. Mail that no session sent has
//! hop 0. A message carries no count, so it is taken to have that of the last one that its sender sent.

use std::{collections::BTreeMap, num::NonZeroU32};

use inbox_protocol::open::{Kind, Message, Millis, Reason, SessionId, Timestamp};
use serde::Deserialize;
use serde_json::Value;

/// A session that has had no mail for this long is not answering any.
const FORGOTTEN_AFTER: Millis = Millis(3_600_000);

#[derive(Default)]
pub(super) struct Chains(BTreeMap<SessionId, Hops>);

#[derive(Default)]
struct Hops {
    got: u64,
    got_at: Timestamp,
    sent: u64,
}

impl Chains {
    /// Follows a message that is offered to its session, or read by it.
    pub fn arrives(&mut self, message: &Message, now: Timestamp) {
        let sent = |id: &SessionId| self.0.get(id).map_or(0, |hops| hops.sent);
        let got = match message.sender() {
            Some(sender) if sender.machine == message.machine => sent(&sender.session_id),
            None if message.kind != Kind::Notice => 0,
            // Another machine's count is not known, so its mail is taken for an answer, as a notice is.
            _ => sent(&message.session_id) + 1,
        };
        let hops = self.0.entry(message.session_id.clone()).or_default();
        (hops.got, hops.got_at) = (got, now);
    }

    /// A person has begun a turn in this session.
    pub fn end(&mut self, id: &SessionId) {
        if let Some(hops) = self.0.get_mut(id) {
            hops.got = 0;
        }
    }

    /// Counts a request of the session `from`, and refuses one that is past its own `max_hops`.
    pub fn admit(
        &mut self,
        from: Option<SessionId>,
        request: &Value,
        now: Timestamp,
    ) -> Result<(), (Reason, String)> {
        let limit = Option::<NonZeroU32>::deserialize(&request["max_hops"])
            .map_err(|_| (Reason::InvalidRequest, "`max_hops` must be a whole number from 1".into()))?;
        let Some(hops) = from.map(|from| self.0.entry(from).or_default()) else { return Ok(()) };
        let hop = if now.since(hops.got_at) > FORGOTTEN_AFTER { 1 } else { hops.got + 1 };
        if let Some(limit) = limit.filter(|limit| hop > limit.get().into()) {
            let detail = format!(
                "this would be hop {hop} in a chain of replies, and `max_hops` is {limit}. Do not send it again: \
                 the count starts anew with mail from a person"
            );
            return Err((Reason::Unauthorized, detail));
        }
        hops.sent = hop;
        Ok(())
    }
}
