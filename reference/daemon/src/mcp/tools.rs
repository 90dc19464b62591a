//! The tools. Each is a call of the daemon's API, narrowed to one session. The comments on their arguments are
//! what the model reads.

use std::{path::PathBuf, time::Duration};

use inbox_protocol::open::{Address, MachineId, SessionId};
use rmcp::model::{Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    Client,
    bodies::{Health, MessageStatus, Problem, SessionList},
};

pub(crate) const TOOL_NAMES: [&str; 5] = ["send", "read", "status", "cancel", "list_sessions"];
/// Agents give up on a tool after a minute.
const MAX_WAIT_SECONDS: u64 = 50;

pub(super) struct Inbox {
    pub socket: PathBuf,
    pub session_id: SessionId,
    pub max_hops: u32,
}

/// The error is for the model.
type Answer<T = Value> = Result<T, String>;

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Send {
    /// The session to send to.
    session_id: String,
    text: String,
    /// The session's machine, if it is not yours.
    machine: Option<String>,
    /// Let it enter the receiver's running turn, where that is possible, instead of waiting for the turn's end.
    #[serde(default)]
    steer: bool,
    /// Drop it if it has not arrived within this many milliseconds.
    expires_in_ms: Option<u64>,
    /// Get a notice when the receiver has finished the turn that took it. Then `status` has its answer.
    #[serde(default)]
    notify_when_idle: bool,
    /// Get a notice if it does not get through.
    #[serde(default)]
    notify_undelivered: bool,
    /// Any name for this message. Sending it again under the same key makes no second one.
    idempotency_key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Status {
    message_id: String,
    /// Wait this long, 50 at most, for the turn that takes the message to end.
    #[serde(default)]
    wait_seconds: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Cancel {
    message_id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

pub(super) fn described() -> Vec<Tool> {
    let [send, read, status, cancel, list_sessions] = TOOL_NAMES;
    let looks = || ToolAnnotations::new().read_only(true).open_world(false);
    let acts = || ToolAnnotations::new().read_only(false).destructive(false).open_world(false);
    vec![
        tool::<Send>(
            send,
            "Queue a message for another session. It arrives once that session is idle.",
            acts(),
        ),
        tool::<Nothing>(read, "Take your unread mail now, instead of after your turn.", acts()),
        tool::<Status>(
            status,
            "Tell where a message stands and, once its turn has ended, the answer.",
            looks(),
        ),
        tool::<Cancel>(cancel, "Withdraw a message that has not arrived yet.", acts()),
        tool::<Nothing>(list_sessions, "List the sessions on this machine, and what each is doing.", looks()),
    ]
}

fn tool<T: JsonSchema + 'static>(
    name: &'static str,
    about: &'static str,
    annotations: ToolAnnotations,
) -> Tool {
    Tool::new(name, about, serde_json::Map::new()).with_input_schema::<T>().annotate(annotations)
}

impl Inbox {
    /// `None` if there is no such tool.
    pub async fn call(&self, tool: &str, arguments: Value) -> Option<Answer> {
        let answer = async {
            Ok(Some(match tool {
                "send" => self.send(parse(arguments)?).await?,
                "read" => self.read(parse(arguments)?).await?,
                "status" => self.status(parse(arguments)?).await?,
                "cancel" => self.cancel(parse(arguments)?).await?,
                "list_sessions" => self.list_sessions(parse(arguments)?).await?,
                _ => return Ok(None),
            }))
        };
        answer.await.transpose()
    }

    async fn send(&self, message: Send) -> Answer {
        // A key counts for its caller, and one user's agents are one caller.
        let idempotency_key =
            message.idempotency_key.as_ref().map(|key| format!("{:?}{key}", self.session_id.as_str()));
        let mut request = json!(Send { idempotency_key, ..message });
        request["delivery"] = "after_turn".into();
        (request["from"], request["max_hops"]) = (json!(self.session_id), self.max_hops.into());
        let (_, receipt) = self.exchange("POST", &["inject"], Some(&request)).await?;
        if receipt["accepted"] == true {
            return Ok(receipt);
        }
        let word = |field: &str| receipt[field].as_str().unwrap_or_default();
        Err(format!("Not sent ({}): {}", word("reason"), word("detail")))
    }

    async fn read(&self, Nothing {}: Nothing) -> Answer {
        self.ask("POST", &["sessions", &self.session_id, "read"]).await
    }

    async fn status(&self, Status { message_id, wait_seconds }: Status) -> Answer {
        let mut status = self.own_message(&message_id).await?;
        if wait_seconds > 0 {
            let patience = Duration::from_secs(wait_seconds.min(MAX_WAIT_SECONDS));
            _ = timeout(patience, self.ask::<Value>("GET", &["messages", &message_id, "wait"])).await;
            status = self.own_message(&message_id).await?;
        }
        // The mail that it waits behind can be another session's.
        Ok(json!(MessageStatus { behind: None, ..status }))
    }

    async fn cancel(&self, Cancel { message_id }: Cancel) -> Answer {
        self.own_message(&message_id).await?;
        self.ask("POST", &["messages", &message_id, "cancel"]).await
    }

    async fn list_sessions(&self, Nothing {}: Nothing) -> Answer {
        let SessionList { sessions } = self.ask("GET", &["sessions"]).await?;
        let rows = sessions
            .iter()
            .map(|it| json!({ "session_id": it.session.session_id, "state": it.session.state }));
        let sessions: Vec<_> = rows.collect();
        Ok(json!({ "you": self.session_id, "machine": self.machine().await?, "sessions": sessions }))
    }

    /// The daemon shows a user the mail of all their sessions. Of that, this is one session's own.
    async fn own_message(&self, id: &str) -> Answer<MessageStatus> {
        let here = Address { machine: self.machine().await?, session_id: self.session_id.clone() };
        let (_, answer) = self.exchange("GET", &["messages", id], None).await?;
        let is_own = |MessageStatus { message, .. }: &MessageStatus| {
            message.to() == here || message.sender().as_ref() == Some(&here)
        };
        match serde_json::from_value(answer.clone()).ok().filter(is_own) {
            Some(status) => Ok(status),
            None if answer["error"] == "storage_error" => Err(refusal(answer)),
            None => Err(format!("this session has no message {id:?}")),
        }
    }

    async fn machine(&self) -> Answer<MachineId> {
        let (_, health) = self.exchange("GET", &["health"], None).await?;
        parse(health).map(|Health { machine, .. }| machine)
    }

    async fn ask<T: DeserializeOwned>(&self, method: &str, path: &[&str]) -> Answer<T> {
        match self.exchange(method, path, None).await? {
            (200, answer) => parse(answer),
            (_, problem) => Err(refusal(problem)),
        }
    }

    /// A connection for each call, so that the daemon can restart between two.
    async fn exchange(&self, method: &str, path: &[&str], body: Option<&Value>) -> Answer<(u16, Value)> {
        let call = async { Client::connect(&self.socket).await?.call(method, path, body).await };
        call.await.map_err(|cause| cause.to_string())
    }
}

fn parse<T: DeserializeOwned>(value: Value) -> Answer<T> {
    serde_json::from_value(value).map_err(|cause| cause.to_string())
}

fn refusal(problem: Value) -> String {
    parse(problem).map_or_else(|cause| cause, |Problem { detail, .. }| detail)
}
