//! Anthropic's messages.

use serde_json::{Value, json};

use super::{Content, Head, Shape, Tool, error_body};

pub(super) struct Messages;

impl Shape for Messages {
    fn whole(&self, head: &Head, content: Content) -> Value {
        let block = match content {
            Content::Text(text) => text_block(text),
            Content::Tool(tool) => tool_block(head, &tool.name, &tool.input),
        };
        message(head, json!([block]), Some(reason(&[content])))
    }

    fn start(&self, head: &Head) -> Vec<Value> {
        vec![json!({ "type": "message_start", "message": message(head, json!([]), None) })]
    }

    fn start_text(&self, _: &Head) -> Vec<Value> {
        vec![json!({ "type": "content_block_start", "index": 0, "content_block": text_block("") })]
    }

    fn more_text(&self, _: &Head, text: &str) -> Value {
        json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": text } })
    }

    fn end_text(&self, _: &Head, _: &str) -> Vec<Value> {
        vec![json!({ "type": "content_block_stop", "index": 0 })]
    }

    fn tool(&self, head: &Head, index: usize, tool: &Tool) -> Vec<Value> {
        let block = tool_block(head, &tool.name, &json!({}));
        let delta = json!({ "type": "input_json_delta", "partial_json": tool.input.to_string() });
        vec![
            json!({ "type": "content_block_start", "index": index, "content_block": block }),
            json!({ "type": "content_block_delta", "index": index, "delta": delta }),
            json!({ "type": "content_block_stop", "index": index }),
        ]
    }

    fn end(&self, _: &Head, blocks: &[Content]) -> Vec<Value> {
        let delta = json!({
            "stop_reason": reason(blocks), "stop_sequence": null, "stop_details": null, "container": null,
        });
        vec![
            json!({ "type": "message_delta", "delta": delta, "usage": usage() }),
            json!({ "type": "message_stop" }),
        ]
    }

    fn failure(&self, _: &Head, message: &str) -> Vec<Value> {
        vec![error_body(message)]
    }
}

fn message(head: &Head, content: Value, stop_reason: Option<&str>) -> Value {
    json!({
        "id": format!("msg_{}", head.id), "type": "message", "role": "assistant", "model": head.model,
        "content": content, "stop_reason": stop_reason, "stop_sequence": null, "stop_details": null,
        "container": null, "usage": usage(),
    })
}

fn usage() -> Value {
    json!({
        "input_tokens": 1, "output_tokens": 1, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0,
        "cache_creation": null, "server_tool_use": null, "service_tier": null, "inference_geo": null,
        "output_tokens_details": null,
    })
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text, "citations": null })
}

fn tool_block(head: &Head, name: &str, input: &Value) -> Value {
    let id = format!("toolu_{}", head.id);
    json!({ "type": "tool_use", "id": id, "name": name, "input": input, "caller": { "type": "direct" } })
}

fn reason(blocks: &[Content]) -> &'static str {
    if matches!(blocks.last(), Some(Content::Tool(_))) { "tool_use" } else { "end_turn" }
}
