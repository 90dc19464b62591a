//! The parts of a request's body that the model reads.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::{Format, Vendor};

/// A request, whatever its format.
pub(in crate::model) struct Asked {
    /// The user's texts, oldest first.
    pub texts: Vec<String>,
    pub is_streamed: bool,
    pub offers_tools: bool,
    pub wants_usage: bool,
    pub model: String,
    /// The answer whose conversation this one goes on with, and does not repeat.
    pub follows: Option<String>,
    /// Whether a later request may follow this one.
    pub may_be_followed: bool,
}

#[derive(Deserialize)]
struct Body {
    texts: Option<Vec<String>>,
    messages: Option<Vec<Value>>,
    input: Option<Value>,
    model: Option<String>,
    stream: Option<bool>,
    stream_options: Option<StreamOptions>,
    tools: Option<Vec<IgnoredAny>>,
    store: Option<bool>,
    previous_response_id: Option<String>,
}

#[derive(Deserialize)]
struct StreamOptions {
    include_usage: Option<bool>,
}

impl Asked {
    pub(in crate::model) fn read(format: Format, body: &[u8]) -> Result<Self, String> {
        let body: Body = serde_json::from_slice(body).map_err(|error| format!("the body: {error}"))?;
        let lacks = |field| format!("the body has no `{field}`");
        let texts = match format {
            Format::Turn => body.texts.ok_or_else(|| lacks("texts"))?,
            Format::Vendor(Vendor::Chat) => {
                texts_of(body.messages.ok_or_else(|| lacks("messages"))?, &["user"])
            }
            // The system prompt has a field of its own here. A `system` entry is a way into a running turn.
            Format::Vendor(Vendor::Messages) => {
                texts_of(body.messages.ok_or_else(|| lacks("messages"))?, &["user", "system"])
            }
            Format::Vendor(Vendor::Responses) => match body.input {
                Some(Value::String(text)) => vec![text],
                Some(Value::Array(entries)) => texts_of(entries, &["user"]),
                _ => return Err(lacks("input")),
            },
        };
        Ok(Self {
            texts,
            is_streamed: format != Format::Turn && body.stream == Some(true),
            offers_tools: body.tools.is_some_and(|tools| !tools.is_empty()),
            wants_usage: body.stream_options.is_some_and(|options| options.include_usage == Some(true)),
            model: body.model.unwrap_or_else(|| "mock".into()),
            follows: body.previous_response_id,
            may_be_followed: format == Format::Vendor(Vendor::Responses) && body.store != Some(false),
        })
    }
}

/// Each text part of the entries that have one of `roles`. A tool's result is no such part.
fn texts_of(entries: Vec<Value>, roles: &[&str]) -> Vec<String> {
    let take = |value: &mut Value, field| value.get_mut(field).map(Value::take);
    let mut texts = Vec::new();
    for mut entry in entries {
        if !entry["role"].as_str().is_some_and(|role| roles.contains(&role)) {
            continue;
        }
        match take(&mut entry, "content") {
            Some(Value::String(text)) => texts.push(text),
            Some(Value::Array(parts)) => {
                texts.extend(parts.into_iter().filter_map(|mut part| match take(&mut part, "text") {
                    Some(Value::String(text)) => Some(text),
                    _ => None,
                }));
            }
            _ => {}
        }
    }
    texts
}
