//! A running agent: its requests are answered, and its updates shown.

use agent_client_protocol_schema::v1::{CLIENT_METHOD_NAMES, Error, RequestPermissionResponse};
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};

use super::{
    connection::{Connection, Ended, Incoming, RequestId, Response},
    incoming::{
        Lossy, PermissionRequest, SessionNotification, TextBlock, ToolCall, Update, UpdateKind, parse,
    },
    permission::Policy,
    transcript::Transcript,
};

pub(super) struct Agent<'a> {
    pub connection: Connection,
    pub transcript: &'a mut Transcript,
    pub policy: Policy,
}

/// What a message of the agent's shows.
pub(super) enum Heard {
    Response(RequestId, Response),
    /// It is working on a prompt.
    Work,
    /// It has finished a tool call, and goes on.
    Step,
    /// It is alive. Such messages also come between turns.
    Life,
}

impl Agent<'_> {
    /// Makes a request outside a turn, and waits for its response. The updates that come first are not shown,
    /// since an agent that loads a conversation replays all of it.
    pub async fn call(&mut self, method: &str, params: impl Serialize) -> Result<Response, Ended> {
        let request = self.connection.request(method, params);
        loop {
            match self.connection.next().await? {
                Incoming::Response(id, response) if id == request => return Ok(response),
                Incoming::Notification { .. } => {}
                other => _ = self.take(other).await,
            }
        }
    }

    pub async fn take(&mut self, incoming: Incoming) -> Heard {
        match incoming {
            Incoming::Response(id, response) => Heard::Response(id, response),
            Incoming::Notification { method, params } if method == CLIENT_METHOD_NAMES.session_update => {
                self.show(&params).await.unwrap_or(Heard::Life)
            }
            Incoming::Notification { .. } => Heard::Life,
            Incoming::Request { id, method, params }
                if method == CLIENT_METHOD_NAMES.session_request_permission =>
            {
                let response = match parse(&params) {
                    Some(request) => Ok(self.decide(request).await),
                    None => Err(Error::invalid_params()),
                };
                self.connection.respond(&id, response);
                Heard::Work
            }
            Incoming::Request { id, .. } => {
                self.connection.respond(&id, Err(Error::method_not_found()));
                Heard::Life
            }
        }
    }

    /// `None` if the update cannot be read.
    async fn show(&mut self, params: &RawValue) -> Option<Heard> {
        let SessionNotification { update: Update { kind, content, status } } = parse(params)?;
        let is_finished = status.is_some_and(|Lossy(status)| status == "completed" || status == "failed");
        match kind {
            UpdateKind::AgentMessageChunk => {
                if let Some(TextBlock { text }) = content.and_then(|content| parse(&content)) {
                    self.transcript.say(&text.0).await;
                }
            }
            UpdateKind::ToolCall => {
                let call =
                    parse::<SessionNotification<ToolCall>>(params).map(|it| it.update).unwrap_or_default();
                self.policy.note(&call);
                self.transcript.remark(&format!("tool call: {}", call.title.unwrap_or_default().0)).await;
            }
            _ => {}
        }
        Some(match kind {
            UpdateKind::ToolCall | UpdateKind::ToolCallUpdate if is_finished => Heard::Step,
            UpdateKind::ToolCallUpdate | UpdateKind::Other => Heard::Life,
            _ => Heard::Work,
        })
    }

    async fn decide(&mut self, request: PermissionRequest) -> Value {
        let title = request.tool_call.title.as_ref().map_or("a tool call", |title| &title.0).to_owned();
        let (outcome, allowed) = self.policy.decide(request);
        let verdict = if allowed { "allowed" } else { "denied" };
        self.transcript.remark(&format!("permission {verdict}: {title}")).await;
        json!(RequestPermissionResponse::new(outcome))
    }
}
