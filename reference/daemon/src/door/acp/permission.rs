//! The answers to an agent's permission requests.

use std::collections::VecDeque;

use agent_client_protocol_schema::v1::{
    PermissionOptionKind, RequestPermissionOutcome, SelectedPermissionOutcome,
};

use super::incoming::{PermissionRequest, ToolCall};
use crate::{
    door::{SessionConfig, config::Permissions},
    mcp::{SERVER_NAME, TOOL_NAMES},
};

/// How many calls of the inbox's tools can wait for their permission at once.
const MAX_REMEMBERED: usize = 64;
const MAX_ID_BYTES: usize = 256;

pub(super) struct Policy {
    permissions: Permissions,
    /// The agent was given the inbox's tools, which need no permission.
    has_tools: bool,
    /// The latest calls of those, since Codex's adapter names a call by its id alone when it asks.
    inbox_calls: VecDeque<String>,
}

impl Policy {
    pub fn new(config: &SessionConfig) -> Self {
        let permissions = config.permissions.unwrap_or_default();
        Self { permissions, has_tools: config.gives_tools(), inbox_calls: VecDeque::new() }
    }

    pub fn note(&mut self, call: &ToolCall) {
        let id = &call.tool_call_id.0;
        self.inbox_calls.retain(|earlier| earlier != id);
        if is_inbox_tool(call) && id.len() <= MAX_ID_BYTES {
            self.inbox_calls.push_front(id.clone());
            self.inbox_calls.truncate(MAX_REMEMBERED);
        }
    }

    /// Chooses by kind, and never an option that the agent would remember. Also says whether that allows it.
    pub fn decide(&self, request: PermissionRequest) -> (RequestPermissionOutcome, bool) {
        let PermissionRequest { tool_call: call, options } = request;
        let is_noted = call.title.is_none() && self.inbox_calls.contains(&call.tool_call_id.0);
        let allows =
            self.permissions == Permissions::Allow || self.has_tools && (is_noted || is_inbox_tool(&call));
        let wanted = if allows { PermissionOptionKind::AllowOnce } else { PermissionOptionKind::RejectOnce };
        match options.into_iter().find(|option| option.is(wanted)) {
            Some(it) => {
                (RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(it.option_id)), allows)
            }
            None => (RequestPermissionOutcome::Cancelled, false),
        }
    }
}

/// A title alone proves nothing: that of a shell command or a subagent is the model's own words.
fn is_inbox_tool(ToolCall { name, title, kind, meta, .. }: &ToolCall) -> bool {
    let is_other = kind.as_ref().is_some_and(|kind| kind.0 == "other");
    let is_mcp = meta.as_ref().is_some_and(|meta| meta.is_mcp_tool_call);
    let (name, title) = (name.as_ref().map(|it| &it.0), title.as_ref().map(|it| &it.0));
    TOOL_NAMES.iter().any(|tool| {
        let claude_code = name == Some(&format!("mcp__{SERVER_NAME}__{tool}"));
        let codex = is_mcp && title == Some(&format!("{SERVER_NAME}: {tool}"));
        let opencode = is_other && name.or(title) == Some(&format!("{SERVER_NAME}_{tool}"));
        claude_code || codex || opencode
    })
}
