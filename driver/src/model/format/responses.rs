//! OpenAI's responses.

use serde_json::{Value, json};

use super::{Content, Head, Shape, Tool};

pub(super) struct Responses;

impl Shape for Responses {
    fn whole(&self, head: &Head, content: Content) -> Value {
        completed(head, &[content])
    }

    fn start(&self, head: &Head) -> Vec<Value> {
        let event = |name| json!({ "type": name, "response": response(head, "in_progress") });
        vec![event("response.created"), event("response.in_progress")]
    }

    fn start_text(&self, head: &Head) -> Vec<Value> {
        vec![
            item_event("added", 0, message(head, "in_progress", json!([]))),
            part_event(head, "content_part.added", "part", part("")),
        ]
    }

    fn more_text(&self, head: &Head, text: &str) -> Value {
        text_event(head, "output_text.delta", "delta", text)
    }

    fn end_text(&self, head: &Head, text: &str) -> Vec<Value> {
        vec![
            text_event(head, "output_text.done", "text", text),
            part_event(head, "content_part.done", "part", part(text)),
            item_event("done", 0, item(head, Content::Text(text))),
        ]
    }

    fn tool(&self, head: &Head, index: usize, tool: &Tool) -> Vec<Value> {
        let (id, arguments) = (format!("fc_{}", head.id), tool.input.to_string());
        vec![
            item_event("added", index, function_call(head, "in_progress", &tool.name, "")),
            json!({
                "type": "response.function_call_arguments.delta",
                "item_id": id, "output_index": index, "delta": arguments,
            }),
            json!({
                "type": "response.function_call_arguments.done",
                "item_id": id, "output_index": index, "name": tool.name, "arguments": arguments,
            }),
            item_event("done", index, item(head, Content::Tool(tool))),
        ]
    }

    fn end(&self, head: &Head, blocks: &[Content]) -> Vec<Value> {
        vec![json!({ "type": "response.completed", "response": completed(head, blocks) })]
    }

    fn failure(&self, head: &Head, message: &str) -> Vec<Value> {
        let mut response = response(head, "failed");
        // The one code that clients take as final.
        response["error"] = json!({ "code": "invalid_prompt", "message": message });
        vec![json!({ "type": "response.failed", "response": response })]
    }
}

fn response(head: &Head, status: &str) -> Value {
    json!({
        "id": format!("resp_{}", head.id), "object": "response", "created_at": 1, "status": status,
        "model": head.model, "output": [], "error": null, "incomplete_details": null, "instructions": null,
        "metadata": {}, "parallel_tool_calls": true, "temperature": 1, "top_p": 1, "tool_choice": "auto",
        "tools": [],
    })
}

fn completed(head: &Head, blocks: &[Content]) -> Value {
    let mut response = response(head, "completed");
    response["output"] = blocks.iter().map(|&block| item(head, block)).collect();
    response["usage"] = json!({
        "input_tokens": 1, "input_tokens_details": { "cached_tokens": 0, "cache_write_tokens": 0 },
        "output_tokens": 1, "output_tokens_details": { "reasoning_tokens": 0 },
        "total_tokens": 2,
    });
    response
}

fn item(head: &Head, content: Content) -> Value {
    match content {
        Content::Text(text) => message(head, "completed", json!([part(text)])),
        Content::Tool(tool) => function_call(head, "completed", &tool.name, &tool.input.to_string()),
    }
}

fn message(head: &Head, status: &str, content: Value) -> Value {
    let id = format!("msg_{}", head.id);
    json!({ "type": "message", "id": id, "role": "assistant", "status": status, "content": content })
}

fn function_call(head: &Head, status: &str, name: &str, arguments: &str) -> Value {
    json!({
        "type": "function_call", "id": format!("fc_{}", head.id), "call_id": format!("call_{}", head.id),
        "status": status, "name": name, "arguments": arguments,
    })
}

fn part(text: &str) -> Value {
    json!({ "type": "output_text", "text": text, "annotations": [], "logprobs": [] })
}

fn item_event(stage: &str, index: usize, item: Value) -> Value {
    json!({ "type": format!("response.output_item.{stage}"), "output_index": index, "item": item })
}

fn part_event(head: &Head, name: &str, field: &str, value: Value) -> Value {
    let item_id = format!("msg_{}", head.id);
    json!({ "type": format!("response.{name}"), "item_id": item_id, "output_index": 0, "content_index": 0, field: value })
}

fn text_event(head: &Head, name: &str, field: &str, text: &str) -> Value {
    let mut event = part_event(head, name, field, text.into());
    event["logprobs"] = json!([]);
    event
}
