//! A running agent: its requests are answered, and its updates shown.

use agent_client_protocol_schema::v1::{
    CLIENT_METHOD_NAMES, Error, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionResponse,
    SelectedPermissionOutcome,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    connection::{Connection, Ended, Incoming, RequestId, Response},
    incoming::{Lossy, PermissionRequest, SessionNotification, TextBlock, Update, UpdateKind, parse},
    transcript::Transcript,
};
use crate::door::config::Permissions;

pub(super) struct Agent<'a> {
    pub connection: Connection,
    pub transcript: &'a mut Transcript,
    pub permissions: Permissions,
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
                match parse(&params) {
                    Some(SessionNotification { update }) => self.show(update).await,
                    None => Heard::Life,
                }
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

    async fn show(&mut self, Update { kind, content, title, status }: Update) -> Heard {
        let is_finished = status.is_some_and(|Lossy(status)| status == "completed" || status == "failed");
        match kind {
            UpdateKind::AgentMessageChunk => {
                if let Some(TextBlock { text }) = content.and_then(|content| parse(&content)) {
                    self.transcript.say(&text.0).await;
                }
            }
            UpdateKind::ToolCall => {
                self.transcript.remark(&format!("tool call: {}", title.unwrap_or_default().0)).await;
            }
            _ => {}
        }
        match kind {
            UpdateKind::ToolCall | UpdateKind::ToolCallUpdate if is_finished => Heard::Step,
            UpdateKind::ToolCallUpdate | UpdateKind::Other => Heard::Life,
            _ => Heard::Work,
        }
    }

    /// Chooses by kind, and never an option that the agent would remember.
    async fn decide(&mut self, PermissionRequest { tool_call, options }: PermissionRequest) -> Value {
        let wanted = match self.permissions {
            Permissions::Deny => PermissionOptionKind::RejectOnce,
            Permissions::Allow => PermissionOptionKind::AllowOnce,
        };
        let option = options.into_iter().find(|option| option.is(wanted));
        let allowed = option.is_some() && wanted == PermissionOptionKind::AllowOnce;
        let title = tool_call.title.map_or("a tool call".into(), |title| title.0);
        let verdict = if allowed { "allowed" } else { "denied" };
        self.transcript.remark(&format!("permission {verdict}: {title}")).await;
        json!(RequestPermissionResponse::new(option.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id))
        })))
    }
}
