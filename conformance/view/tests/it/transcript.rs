//! Fills in what the exchanges of `explain` leave out, to make a trace of them.
//!
//! A line is `> INPUT`, `< OUTPUT`, `! FAULT` or `# COMMENT`, with `name=value` fields. The `<` lines
//! after an input are its reply. `now_ms` holds until it is given again.

use std::collections::{BTreeMap, HashMap};

use inbox_protocol::open::{Event, Output, Params, Profile, Ready};
use serde_json::{Value, json};

#[derive(Default)]
struct Transcript {
    events: Vec<Value>,
    now_ms: u64,
    params: Value,
    /// Every profile and no feature, until a `ready` says otherwise.
    ready: Value,
    sessions: BTreeMap<String, Value>,
    /// By call.
    requests: HashMap<String, Value>,
    /// By id.
    messages: HashMap<String, Value>,
}

/// The trace goes on for a millisecond after the last line, so what was due at once is late.
pub fn events<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Event> {
    let ready = json!(Output::Ready(Ready::new("example", "1", Profile::ALL).into()));
    let mut transcript = Transcript { params: json!(Params::default()), ready, ..Transcript::default() };
    for id in ["s1", "s2"] {
        let session = json!({"session_id": id, "state": "idle", "draft": false, "owner": "ops", "allow": []});
        transcript.sessions.insert(id.into(), session);
    }
    for line in lines {
        if transcript.events.is_empty() && !line.starts_with("> init") {
            transcript.line("> init");
        }
        transcript.line(line);
    }
    transcript.push(json!({"event": "clock", "now_ms": transcript.now_ms + 1}));
    transcript.events.into_iter().map(|event| serde_json::from_value(event).unwrap()).collect()
}

impl Transcript {
    fn line(&mut self, line: &str) {
        let (words, mut fields) = split(&line[2..]);
        let before = self.now_ms;
        self.now_ms = take(&mut fields, "now_ms").as_u64().unwrap_or(before);
        match (&line[..1], words.as_str()) {
            ("#", _) | ("<", "nothing") => {}
            ("!", "the node is killed") => self.push(json!({"event": "kill", "now_ms": self.now_ms})),
            ("!", "the clock steps") => {
                self.push(json!({"event": "clock_step", "from_ms": before, "to_ms": self.now_ms}));
            }
            (">", kind) => {
                let input = merged(json!({"type": kind, "now_ms": self.now_ms}), self.input(kind, fields));
                let outputs = Vec::from_iter((kind == "init").then_some(&self.ready));
                self.push(json!({"event": "exchange", "input": input, "reply": {"outputs": outputs}}));
            }
            ("<", "ready") => {
                self.ready = merged(self.ready.take(), fields);
                self.last()["reply"]["outputs"][0] = self.ready.clone();
            }
            ("<", "") => self.last()["reply"]["next_tick_ms"] = take(&mut fields, "next_tick_ms"),
            ("<", text) if text.starts_with('"') => {
                let broken = json!({"event": "broken", "error": {"problem": "it is no reply", "line": text}});
                *self.last() = merged(self.last().take(), broken);
            }
            ("<", kind) => {
                let output = merged(json!({"type": kind}), self.output(kind, fields));
                self.last()["reply"]["outputs"].as_array_mut().unwrap().push(output);
            }
            _ => panic!("cannot read {line}"),
        }
    }

    fn input(&mut self, kind: &str, mut fields: Value) -> Value {
        match kind {
            "init" => {
                if let state @ Value::String(_) = take(&mut fields, "state") {
                    self.sessions.get_mut("s1").unwrap()["state"] = state;
                }
                self.params = merged(self.params.take(), fields);
                let sessions = Vec::from_iter(self.sessions.values());
                json!({"protocol": 1, "machine": "a", "data_dir": "data", "params": self.params, "sessions": sessions})
            }
            "session" => {
                let session = self.sessions.get_mut(fields["session_id"].as_str().unwrap_or("s1")).unwrap();
                let turn_end = take(&mut fields, "turn_end");
                *session = merged(session.take(), fields);
                merged(session.clone(), json!({"turn_end": turn_end}))
            }
            "inject" => {
                let mut request = merged(json!({"caller": "ops", "session_id": "s1", "text": "hi"}), fields);
                let (call, caller) = (take(&mut request, "call"), take(&mut request, "caller"));
                self.requests.insert(call.to_string(), request.clone());
                let mut message = merged(request.clone(), json!({"caller": caller}));
                let sender = json!({"machine": "a", "session_id": take(&mut message, "from")});
                for (wish, field) in [("notify_when_idle", "notify"), ("notify_undelivered", "bounce_to")] {
                    if message[wish] == true {
                        message[field] = sender.clone();
                    }
                }
                self.messages.insert(format!("m{call}"), message);
                json!({"call": call, "caller": caller, "request": request})
            }
            "file" => {
                let input = self.with_message(fields);
                let message = &input["message"];
                self.messages.insert(message["message_id"].as_str().unwrap().into(), message.clone());
                input
            }
            "cancel" => merged(json!({"caller": "ops"}), fields),
            _ => merged(json!({"session_id": "s1"}), fields),
        }
    }

    fn output(&self, kind: &str, mut fields: Value) -> Value {
        match kind {
            "receipt" => {
                let call = take(&mut fields, "call");
                let request = &self.requests[&call.to_string()];
                let implied = receipt(fields["reason"].as_str().unwrap(), request);
                json!({"call": call, "receipt": merged(implied, fields)})
            }
            "offer" | "mail" => {
                let (call, ids) = (take(&mut fields, "call"), take(&mut fields, "messages"));
                let messages =
                    Vec::from_iter(ids.as_array().unwrap().iter().map(|id| self.message(id, &fields)));
                json!({"call": call, "session_id": "s1", "messages": messages})
            }
            "carry" => self.with_message(fields),
            "state" => {
                let call = take(&mut fields, "call");
                let rows =
                    fields.as_object().unwrap().iter().map(|(id, it)| json!({"message_id": id, "state": it}));
                json!({"call": call, "messages": Vec::from_iter(rows)})
            }
            "expired" => merged(json!({"at_ms": self.now_ms}), fields),
            _ => fields,
        }
    }

    fn with_message(&self, mut fields: Value) -> Value {
        let (call, id) = (take(&mut fields, "call"), take(&mut fields, "message"));
        json!({"call": call, "message": self.message(&id, &fields)})
    }

    /// The message as it was sent, but for `changes`.
    fn message(&self, id: &Value, changes: &Value) -> Value {
        let plain = json!({"message_id": id, "machine": "a", "session_id": "s1", "kind": "message",
            "caller": "ops", "text": "hi", "source": "external_inbox", "importance": "normal"});
        let sent = self.messages.get(id.as_str().unwrap()).cloned().unwrap_or(json!({}));
        merged(merged(plain, sent), changes.clone())
    }

    fn push(&mut self, event: Value) {
        self.events.push(merged(json!({"at_ms": 0, "machine": "a"}), event));
    }

    fn last(&mut self) -> &mut Value {
        self.events.last_mut().unwrap()
    }
}

/// The fields that follow from a reason.
fn receipt(reason: &str, request: &Value) -> Value {
    let downgraded = reason.starts_with("downgraded");
    let effective = match reason {
        "delivered" | "unconfirmed" => "immediate",
        _ if downgraded || reason == "queued" => "after_turn",
        _ => "none",
    };
    json!({"accepted": effective != "none", "queued": effective == "after_turn", "downgraded": downgraded,
        "delivery_requested": request["delivery"], "delivery_effective": effective, "idempotency_status": "none"})
}

/// The leading words of a line, and its fields.
fn split(line: &str) -> (String, Value) {
    let (mut words, mut fields, mut quoted) = (Vec::new(), json!({}), false);
    let tokens = line.split(|c| {
        quoted ^= c == '"';
        c == ' ' && !quoted
    });
    for token in tokens {
        match token.split_once('=') {
            Some((name, text)) => fields[name] = value(text),
            None => words.push(token),
        }
    }
    (words.join(" "), fields)
}

/// JSON, in which a word needs no quotes.
fn value(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| match text.strip_prefix('[') {
        Some(list) => list.trim_end_matches(']').split(',').map(value).collect(),
        None => text.into(),
    })
}

fn take(object: &mut Value, name: &str) -> Value {
    object.as_object_mut().unwrap().remove(name).unwrap_or_default()
}

fn merged(mut base: Value, over: Value) -> Value {
    let Value::Object(over) = over else { panic!("{over} is no object") };
    base.as_object_mut().unwrap().extend(over);
    base
}
