//! OpenAI's chat completions.

use serde_json::{Value, json};

use super::{Content, Head, Shape, Tool, error_body};

pub(super) struct Chat;

impl Shape for Chat {
    fn whole(&self, head: &Head, content: Content) -> Value {
        let mut message = json!({ "role": "assistant", "content": null, "refusal": null });
        match content {
            Content::Text(text) => message["content"] = text.into(),
            Content::Tool(tool) => message["tool_calls"] = json!([tool_call(head, tool)]),
        }
        let choice =
            json!({ "index": 0, "message": message, "logprobs": null, "finish_reason": reason(&[content]) });
        with_usage(completion(head, "chat.completion", json!([choice])))
    }

    fn start(&self, head: &Head) -> Vec<Value> {
        vec![chunk(head, json!({ "role": "assistant" }), None)]
    }

    fn start_text(&self, _: &Head) -> Vec<Value> {
        Vec::new()
    }

    fn more_text(&self, head: &Head, text: &str) -> Value {
        chunk(head, json!({ "content": text }), None)
    }

    fn end_text(&self, _: &Head, _: &str) -> Vec<Value> {
        Vec::new()
    }

    fn tool(&self, head: &Head, _: usize, tool: &Tool) -> Vec<Value> {
        let mut call = tool_call(head, tool);
        call["index"] = 0.into();
        vec![chunk(head, json!({ "tool_calls": [call] }), None)]
    }

    fn end(&self, head: &Head, blocks: &[Content]) -> Vec<Value> {
        let mut events = vec![chunk(head, json!({}), Some(reason(blocks)))];
        events.extend(head.wants_usage.then(|| with_usage(completion(head, CHUNK, json!([])))));
        events.push("[DONE]".into());
        events
    }

    fn failure(&self, _: &Head, message: &str) -> Vec<Value> {
        vec![json!({ "error": error_body(message)["error"] })]
    }
}

const CHUNK: &str = "chat.completion.chunk";

fn completion(head: &Head, object: &str, choices: Value) -> Value {
    let id = format!("chatcmpl-{}", head.id);
    json!({ "id": id, "object": object, "created": 1, "model": head.model, "choices": choices })
}

fn with_usage(mut completion: Value) -> Value {
    completion["usage"] = json!({ "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 });
    completion
}

fn chunk(head: &Head, delta: Value, finish_reason: Option<&str>) -> Value {
    completion(head, CHUNK, json!([{ "index": 0, "delta": delta, "finish_reason": finish_reason }]))
}

fn tool_call(head: &Head, tool: &Tool) -> Value {
    let function = json!({ "name": tool.name, "arguments": tool.input.to_string() });
    json!({ "id": format!("call_{}", head.id), "type": "function", "function": function })
}

fn reason(blocks: &[Content]) -> &'static str {
    if matches!(blocks.last(), Some(Content::Tool(_))) { "tool_calls" } else { "stop" }
}
