//! Builds traces.

use inbox_protocol::open::{Event, Params};
use serde_json::{Value, json};

/// Text that would act on a terminal or a page if it were not escaped.
pub const HOSTILE: &str = "<img src=x>\u{1b}[2J\u{202e}\n\"'";

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub now_ms: u64,
    calls: u64,
}

pub fn message(id: &str, machine: &str) -> Value {
    json!({"message_id": id, "machine": machine, "session_id": "s1", "kind": "message", "text": "hi"})
}

pub fn offer(call: u64, id: &str) -> Value {
    json!({"type": "offer", "call": call, "session_id": "s1", "messages": [message(id, "a")]})
}

pub fn receipt(call: u64, id: &str, reason: &str) -> Value {
    json!({"type": "receipt", "call": call, "receipt": {"accepted": true, "reason": reason, "message_id": id}})
}

impl Trace {
    pub fn started() -> Self {
        let mut trace = Self::default();
        trace.start("a");
        trace
    }

    pub fn push(&mut self, mut event: Value) {
        event["at_ms"] = self.now_ms.into();
        self.events.push(serde_json::from_value(event).unwrap());
    }

    pub fn exchange(&mut self, machine: &str, mut input: Value, outputs: Value) {
        input["now_ms"] = self.now_ms.into();
        self.push(
            json!({"event": "exchange", "machine": machine, "input": input, "reply": {"outputs": outputs}}),
        );
    }

    pub fn start(&mut self, machine: &str) {
        let session =
            json!({"session_id": "s1", "state": "idle", "draft": false, "owner": "ops", "allow": []});
        let init = json!({"type": "init", "protocol": 1, "machine": machine, "data_dir": "/data",
            "params": Params::default(), "sessions": [session]});
        self.exchange(machine, init, json!([]));
    }

    /// Sends `hi` to `s1` as call 1.
    pub fn send(&mut self, label: &str, delivery: &str, outputs: Value) {
        self.push(json!({"event": "world", "what": "label", "machine": "a", "call": 1, "label": label}));
        let request = json!({"session_id": "s1", "text": "hi", "delivery": delivery});
        self.exchange(
            "a",
            json!({"type": "inject", "call": 1, "caller": "ops", "request": request}),
            outputs,
        );
    }

    pub fn queue(&mut self, label: &str, id: &str) {
        self.send(label, "after_turn", json!([receipt(1, id, "queued")]));
    }

    pub fn offer(&mut self, id: &str, outcome: &str) {
        self.calls += 1;
        self.exchange("a", json!({"type": "tick"}), json!([offer(self.calls, id)]));
        self.exchange(
            "a",
            json!({"type": "offer_result", "call": self.calls, "outcome": outcome}),
            json!([]),
        );
    }

    pub fn carry(&mut self, id: &str, to: &str, outcome: &str) {
        self.calls += 1;
        let carry = json!({"type": "carry", "call": self.calls, "message": message(id, to)});
        self.exchange("a", json!({"type": "tick"}), json!([carry]));
        self.exchange(
            "a",
            json!({"type": "carry_result", "call": self.calls, "outcome": outcome}),
            json!([]),
        );
    }

    pub fn expire(&mut self, id: &str, attempts: u64, reason: &str) {
        let expired = json!({"type": "expired", "message_id": id, "at_ms": self.now_ms, "attempts": attempts, "reason": reason});
        self.exchange("a", json!({"type": "tick"}), json!([expired]));
    }

    /// Two messages probe two machines in turn for thirty days, and expire.
    pub fn month_offline() -> Self {
        let mut trace = Self::started();
        trace.push(json!({"event": "world", "what": "power_off", "host": {"machine": "b"}}));
        trace.queue("m", "a-1");
        trace.queue("n", "a-2");
        for probe in 0..=8640 {
            trace.now_ms = probe * 300_000;
            trace.carry("a-1", "b", "offline");
            trace.carry("a-2", "c", "offline");
        }
        trace.expire("a-1", 0, "offline");
        trace
    }
}
