//! The formats that the model speaks: how to read a request, and how to write an answer.

mod chat;
mod messages;
mod request;
mod responses;

pub(super) use request::Asked;
use serde_json::{Value, json};

use crate::wire::Tool;

/// What the model does with a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Ends the turn.
    End,
    /// Ends the turn with these words.
    Say(String),
    /// Has the runtime take a step and call again. Only `/turn` can do without a tool.
    Tool(Option<Tool>),
    /// Fails the turn, in a way that asks for no retry.
    Fail,
}

/// What a vendor's answer holds.
#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Text(&'a str),
    Tool(&'a Tool),
}

impl Answer {
    pub(super) fn for_turn(&self) -> Value {
        match self {
            Self::End | Self::Say(_) => json!({ "do": "end" }),
            Self::Tool(_) => json!({ "do": "tool" }),
            Self::Fail => json!({ "do": "fail" }),
        }
    }

    pub(super) fn content(&self) -> Option<Content<'_>> {
        match self {
            Self::End => Some(Content::Text("Done.")),
            Self::Say(text) => Some(Content::Text(text)),
            Self::Tool(tool) => tool.as_ref().map(Content::Tool),
            Self::Fail => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Turn,
    Vendor(Vendor),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Vendor {
    Chat,
    Responses,
    Messages,
}

impl Format {
    /// The format of the endpoint at `path`, whatever comes before the endpoint's name.
    pub(super) fn at(path: &str) -> Option<Self> {
        let endpoints = [
            ("/turn", Self::Turn),
            ("/chat/completions", Self::Vendor(Vendor::Chat)),
            ("/responses", Self::Vendor(Vendor::Responses)),
            ("/messages", Self::Vendor(Vendor::Messages)),
        ];
        endpoints.into_iter().find(|(name, _)| path.ends_with(name)).map(|(_, format)| format)
    }
}

/// What one vendor's answers look like. A stream is a series of blocks, each a text or a tool call.
trait Shape {
    fn whole(&self, head: &Head, content: Content) -> Value;
    fn start(&self, head: &Head) -> Vec<Value>;
    fn start_text(&self, head: &Head) -> Vec<Value>;
    fn more_text(&self, head: &Head, text: &str) -> Value;
    /// `text` is all that the block holds.
    fn end_text(&self, head: &Head, text: &str) -> Vec<Value>;
    fn tool(&self, head: &Head, index: usize, tool: &Tool) -> Vec<Value>;
    fn end(&self, head: &Head, blocks: &[Content]) -> Vec<Value>;
    fn failure(&self, head: &Head, message: &str) -> Vec<Value>;
}

/// What an answer says of itself.
pub(super) struct Head {
    /// Unique to the answer.
    pub id: String,
    pub model: String,
    /// Whether the client asked for a last chunk with the usage.
    pub wants_usage: bool,
}

const FIRST_TOKEN: &str = "Well. ";

/// Writes the answer to one call.
pub(super) struct Writer {
    pub format: Format,
    head: Head,
    has_started: bool,
    events_written: usize,
}

impl Writer {
    pub(super) fn new(format: Format, head: Head) -> Self {
        Self { format, head, has_started: false, events_written: 0 }
    }

    fn shape(&self) -> &'static dyn Shape {
        match self.format {
            Format::Vendor(Vendor::Responses) => &responses::Responses,
            Format::Vendor(Vendor::Messages) => &messages::Messages,
            Format::Vendor(Vendor::Chat) | Format::Turn => &chat::Chat,
        }
    }

    pub(super) fn whole(&self, content: Content) -> Value {
        self.shape().whole(&self.head, content)
    }

    pub(super) fn first_token(&mut self) -> String {
        let (shape, head) = (self.shape(), &self.head);
        let events = [shape.start(head), shape.start_text(head), vec![shape.more_text(head, FIRST_TOKEN)]];
        self.has_started = true;
        self.encode(events.concat())
    }

    pub(super) fn rest_of_stream(&mut self, content: Content) -> String {
        let (shape, head) = (self.shape(), &self.head);
        let mut events = if self.has_started { Vec::new() } else { shape.start(head) };
        let mut text = self.has_started.then(|| FIRST_TOKEN.to_owned());
        if let Content::Text(more) = content {
            if text.is_none() {
                events.extend(shape.start_text(head));
            }
            events.push(shape.more_text(head, more));
            text.get_or_insert_default().push_str(more);
        }
        let mut blocks = Vec::new();
        if let Some(text) = &text {
            events.extend(shape.end_text(head, text));
            blocks.push(Content::Text(text));
        }
        if let Content::Tool(tool) = content {
            events.extend(shape.tool(head, blocks.len(), tool));
            blocks.push(content);
        }
        events.extend(shape.end(head, &blocks));
        self.encode(events)
    }

    pub(super) fn failure_in_stream(&mut self, message: &str) -> String {
        self.encode(self.shape().failure(&self.head, message))
    }

    /// Server-sent events. One with a `type` is also named by it, and a string goes as it is.
    fn encode(&mut self, events: Vec<Value>) -> String {
        let encode = |mut event: Value| {
            if self.format == Format::Vendor(Vendor::Responses) {
                event["sequence_number"] = self.events_written.into();
            }
            self.events_written += 1;
            match (event.as_str(), event["type"].as_str()) {
                (Some(word), _) => format!("data: {word}\n\n"),
                (None, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
                (None, None) => format!("data: {event}\n\n"),
            }
        };
        events.into_iter().map(encode).collect()
    }
}

/// An error that fits both vendors' schemas.
pub(super) fn error_body(message: &str) -> Value {
    let error = json!({ "type": "invalid_request_error", "message": message, "param": null, "code": null });
    json!({ "type": "error", "error": error, "request_id": null })
}
