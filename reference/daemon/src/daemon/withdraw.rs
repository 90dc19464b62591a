//! Taking mail back: on request, to send it again, or because its session is gone.

use std::time::Duration;

use inbox_protocol::open::{
    Caller, CancelOutcome, InputKind, MessageId, Output, Receipt, Session, SessionId, SessionState,
};
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::{Handle, Refusal, state::State};
use crate::bodies::{MessageStatus, Outcome, Standing, word};

/// The name in which a removed session's mail is withdrawn. It is no user's, since those have an `@`.
const REMOVER: &str = "session_removal";
/// How long a `cancel` waits for an open attempt, before it says `in_flight`.
const ATTEMPT_PATIENCE: Duration = Duration::from_secs(5);

impl State {
    fn cancel(&mut self, caller: Caller, message_id: MessageId) -> Result<CancelOutcome, Refusal> {
        let call = self.next_call();
        match self.ask(InputKind::Cancel { call, caller, message_id }) {
            Some(Output::CancelResult { outcome, .. }) => Ok(outcome),
            _ => Err(self.storage_error()),
        }
    }

    /// Ends a removed session, and withdraws its mail. A notice cannot be withdrawn, and is read instead.
    pub fn end_and_withdraw(&mut self, id: &SessionId) -> Vec<MessageId> {
        self.report(id, SessionState::Ended.into());
        let Some((mailbox, registration)) = self.catalog.mailbox(id).zip(self.sessions.get(id)) else {
            return Vec::new();
        };
        // Newest first, or each withdrawal would have the next message offered.
        let mut unread: Vec<_> =
            mailbox.stranded.values().chain(mailbox.waiting.values()).cloned().rev().collect();
        // BOUNCE-1: mail does not bounce when its own caller withdraws it, and one user's agents are one caller.
        let remover = Caller::from(REMOVER);
        self.tell(InputKind::Session(Session { owner: remover.clone(), ..registration.for_core() }));
        unread.retain(|message_id| {
            let outcome = self.cancel(remover.clone(), message_id.clone());
            matches!(outcome, Ok(CancelOutcome::Cancelled | CancelOutcome::Unconfirmed))
        });
        self.tell_core_of(id);
        unread.reverse();
        unread.iter().for_each(|message_id| self.explain(message_id, Some("its session was removed".into())));
        _ = self.read(id.clone());
        unread
    }

    /// The copy is filed first, so that a rejection leaves the original as it was. Both share a commit.
    fn retry(&mut self, caller: Caller, id: MessageId) -> Result<Receipt, Refusal> {
        let MessageStatus { message, state, outcome, deadline_ms, .. } = self.status(&caller, &id)?;
        if message.caller.as_ref() != Some(&caller) {
            return Err(Refusal::Forbidden("only its sender can send a message again".into()));
        }
        if let Some(receipt) = self.fates.of(&id).and_then(|fate| fate.retry.as_deref()) {
            return Ok(receipt.clone());
        }
        if !matches!(state, Standing::Expired | Standing::Unconfirmed) {
            let state = word(state);
            return Err(Refusal::Conflict(format!(
                "{id} is {state}: only expired or unconfirmed mail is retried"
            )));
        }
        if matches!(outcome, Outcome::Pending | Outcome::Completed) {
            return Err(Refusal::Conflict(format!("a turn has taken {id}, and still runs or has completed")));
        }
        let from = message.sender().or(message.notify.clone());
        let copy = json!({
            "machine": message.machine,
            "session_id": message.session_id,
            "text": message.text,
            "delivery": "after_turn",
            "kind": message.kind,
            "source": message.source,
            "importance": message.importance,
            "from": from.map(|from| from.session_id),
            "notify_when_idle": message.notify.is_some(),
            "notify_undelivered": message.bounce_to().is_some(),
            "steer": message.steer(),
            "expires_in_ms": deadline_ms.map(|deadline| deadline.since(self.now).0.max(1)),
        });
        let receipt = self.queue(caller.clone(), copy)?;
        if let Some(copy) = &receipt.message_id {
            self.cancel(caller, id.clone())?;
            self.change_fate(&id, |fate| {
                (fate.detail, fate.retry) =
                    (Some(format!("it was sent again as {copy}")), Some(receipt.clone().into()));
            });
        }
        Ok(receipt)
    }
}

impl Handle {
    /// Mail in an attempt is asked for again when that ends, which is what its caller would have to do.
    pub(crate) async fn cancel(&self, caller: Caller, id: MessageId) -> Result<CancelOutcome, Refusal> {
        let deadline = Instant::now() + ATTEMPT_PATIENCE;
        loop {
            let (caller, id) = (caller.clone(), id.clone());
            let asked = self.ask(move |state| match state.cancel(caller, id.clone())? {
                CancelOutcome::UnknownMessage => Err(Refusal::UnknownMessage(id)),
                outcome => {
                    Ok((outcome, (outcome == CancelOutcome::InFlight).then(|| state.fates.watch(&id))))
                }
            });
            match asked.await? {
                (_, Some(mut change)) if Instant::now() < deadline => {
                    _ = timeout_at(deadline, change.changed()).await
                }
                (outcome, _) => return Ok(outcome),
            }
        }
    }

    /// Withdraws expired or unconfirmed mail, and gives the receipt of its copy. A repeat gets the same.
    pub(crate) async fn retry(&self, caller: Caller, id: MessageId) -> Result<Receipt, Refusal> {
        self.ask(move |state| state.retry(caller, id)).await
    }
}
