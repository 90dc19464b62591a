//! The few fields that the door reads of what an agent sends.
//!
//! The protocol's own types refuse a whole message for one word of a later version, or one lone surrogate.
//! These take both, and skip the rest without holding it in memory.

use std::fmt;

use agent_client_protocol_schema::v1::PermissionOptionKind;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Visitor},
};
use serde_json::value::RawValue;

pub(super) fn parse<T: DeserializeOwned>(json: &RawValue) -> Option<T> {
    serde_json::from_str(json.get()).ok()
}

/// A string in which whatever is not Unicode has become U+FFFD. JavaScript agents cut text between surrogates.
#[derive(Default)]
pub(super) struct Lossy(pub String);

#[derive(Deserialize)]
pub(super) struct SessionNotification<T> {
    pub update: T,
}

#[derive(Deserialize)]
pub(super) struct Update {
    #[serde(rename = "sessionUpdate")]
    pub kind: UpdateKind,
    /// A block in a chunk, and an array in a tool call.
    pub content: Option<Box<RawValue>>,
    pub status: Option<Lossy>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum UpdateKind {
    UserMessageChunk,
    AgentMessageChunk,
    AgentThoughtChunk,
    ToolCall,
    ToolCallUpdate,
    Plan,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct TextBlock {
    pub text: Lossy,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PermissionRequest {
    pub tool_call: ToolCall,
    pub options: Vec<PermissionOption>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ToolCall {
    pub tool_call_id: Lossy,
    pub name: Option<Lossy>,
    pub title: Option<Lossy>,
    pub kind: Option<Lossy>,
    #[serde(rename = "_meta")]
    pub meta: Option<ToolMeta>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolMeta {
    pub is_mcp_tool_call: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PermissionOption {
    pub option_id: String,
    kind: Box<RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct PromptResponse {
    pub stop_reason: Lossy,
}

#[derive(Deserialize)]
pub(super) struct SteeringResponse {
    pub outcome: SteeringOutcome,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum SteeringOutcome {
    Injected,
    StartedNewTurn,
    PromptRequired,
}

impl PermissionOption {
    pub fn is(&self, kind: PermissionOptionKind) -> bool {
        parse(&self.kind) == Some(kind)
    }
}

impl<'de> Deserialize<'de> for Lossy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self::default())
    }
}

impl Visitor<'_> for Lossy {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(String::from_utf8_lossy(bytes).into_owned()))
    }
}
