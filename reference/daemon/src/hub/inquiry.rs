//! Asking another machine what has come of a message that was carried there.
//!
//! The answer is JSON and a line feed. It can be long, so each request asks for the part at an offset. Only an
//! answer that is final can have several parts, so they all belong together.

use std::{sync::Arc, time::Duration};

use async_nats::HeaderMap;
use hyper::body::Bytes;
use inbox_protocol::MessageId;
use inbox_reference::maker_of;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout_at};

use super::Nats;
use crate::{
    Handle, Refusal, Turn,
    bodies::{MessageStatus, Outcome, word},
    json_line,
};

/// Its value is `OFFSET MESSAGE_ID`.
const HEADER: &str = "Inbox-Inquiry";
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LAST_PAUSE: Duration = Duration::from_secs(2);
/// Room for the longest answer of an agent, however it is escaped.
const MAX_ANSWER_BYTES: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
struct Answer {
    outcome: Outcome,
    turn: Option<Arc<Turn>>,
    detail: Option<String>,
}

pub(super) struct Question {
    offset: usize,
    id: MessageId,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, turn: None, detail: None }
    }
}

impl Question {
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let (offset, id) = headers.get(HEADER)?.as_str().split_once(' ')?;
        Some(Self { offset: offset.parse().ok()?, id: id.into() })
    }

    /// A machine is told only of the mail that it made.
    pub async fn answer(self, daemon: &Handle, asker: &str, part_bytes: usize) -> Vec<u8> {
        let is_theirs = maker_of(&self.id) == Some(asker);
        let answer = match daemon.status_for_sender(self.id).await {
            _ if !is_theirs => Outcome::Unknown.into(),
            Err(Refusal::UnknownMessage(_)) => Outcome::Unknown.into(),
            Err(_) | Ok(MessageStatus { outcome: Outcome::Pending, .. }) => Outcome::Pending.into(),
            Ok(MessageStatus { message, state, outcome, turn, .. }) => Answer {
                outcome,
                turn,
                detail: Some(format!("on {} it is {}", message.machine, word(state))),
            },
        };
        let whole = json_line(&answer).into_bytes();
        let rest = whole.get(self.offset..).unwrap_or_default();
        rest[..rest.len().min(part_bytes)].into()
    }
}

impl Nats {
    /// Puts into a carried message's status what its machine says, once that is final or at `deadline`.
    pub async fn await_outcome(&self, status: &mut MessageStatus, deadline: Instant) {
        let (machine, id) = (&status.message.machine, &status.message.message_id);
        let asking = async {
            let mut pause = FIRST_PAUSE;
            loop {
                if let Some(answer) =
                    self.inquire(machine, id).await.filter(|it| it.outcome != Outcome::Pending)
                {
                    return answer;
                }
                sleep(pause).await;
                pause = LAST_PAUSE.min(pause * 2);
            }
        };
        let Answer { outcome, turn, detail } =
            timeout_at(deadline, asking).await.unwrap_or(Outcome::Pending.into());
        (status.outcome, status.turn, status.detail) = (outcome, turn, detail);
    }

    /// `None` if the machine cannot be asked now. One of the first release answers as to a carry.
    async fn inquire(&self, machine: &str, id: &MessageId) -> Option<Answer> {
        let mut json = Vec::new();
        while !json.ends_with(b"\n") && json.len() < MAX_ANSWER_BYTES {
            let mut headers = HeaderMap::new();
            headers.insert(HEADER, format!("{} {id}", json.len()));
            let part =
                self.request(machine, headers, Bytes::new()).await.ok().filter(|part| !part.is_empty())?;
            if json.is_empty() && part.starts_with(br#"{"outcome":"unreachable"}"#) {
                break;
            }
            json.extend(part);
        }
        Some(serde_json::from_slice(&json).unwrap_or(Outcome::Unknown.into()))
    }
}
