//! Recordings of two machines, where the transport between them can be at fault too.

use inbox_protocol::{Event, Params, Rule};
use serde_json::{Value, json};

use crate::properties::judge;

fn exchange(machine: &str, mut input: Value, outputs: Value) -> Event {
    input["now_ms"] = 0.into();
    let event = json!({"at_ms": 0, "event": "exchange", "machine": machine, "input": input, "reply": {"outputs": outputs}});
    serde_json::from_value(event).unwrap()
}

fn start(machine: &str) -> Event {
    let session = json!({"session_id": "s", "state": "busy", "draft": false, "owner": "ops", "allow": []});
    exchange(
        machine,
        json!({"type": "init", "protocol": 1, "machine": machine, "data_dir": "", "params": Params::default(),
            "sessions": [session]}),
        json!([{"type": "ready", "protocol": 1, "name": "", "version": "", "profiles": ["wake", "carrier"]}]),
    )
}

fn message(text: &str) -> Value {
    json!({"message_id": "m", "machine": "b", "session_id": "s", "kind": "message", "caller": "ops", "text": text})
}

fn send(machine: &str, outputs: &[Value]) -> Event {
    let request = json!({"machine": "b", "session_id": "s", "text": "hi", "delivery": "after_turn"});
    let receipt = json!({"type": "receipt", "call": 1, "receipt": {"accepted": true, "message_id": "m"}});
    let outputs = [&[receipt], outputs].concat();
    exchange(
        machine,
        json!({"type": "inject", "call": 1, "caller": "ops", "request": request}),
        outputs.into(),
    )
}

fn sender() -> Vec<Event> {
    let answer = exchange("a", json!({"type": "carry_result", "call": 1, "outcome": "filed"}), json!([]));
    vec![start("a"), send("a", &[json!({"type": "carry", "call": 1, "message": message("hi")})]), answer]
}

fn arrival(text: &str) -> Event {
    let answer = json!([{"type": "file_result", "call": 1, "outcome": "filed"}]);
    exchange("b", json!({"type": "file", "call": 1, "message": message(text)}), answer)
}

fn broken(receiver: Vec<Event>) -> Vec<Rule> {
    judge(receiver.into_iter().chain(sender())).findings.iter().map(|finding| finding.rule).collect()
}

#[test]
fn a_receivers_recording_can_come_first_or_not_at_all() {
    assert_eq!(broken(vec![start("b"), arrival("hi")]), []);
    assert_eq!(broken(vec![]), []);
}

#[test]
fn text_changed_on_the_way_is_found() {
    assert_eq!(broken(vec![start("b"), arrival("ho")]), [Rule::Msg3]);
}

#[test]
fn filed_without_a_filing_is_found() {
    assert_eq!(broken(vec![start("b")]), [Rule::Carry2]);
}

#[test]
fn one_id_made_on_two_machines_is_found() {
    assert_eq!(broken(vec![start("b"), send("b", &[])]), [Rule::Wire1]);
}

#[test]
fn an_arrival_with_the_id_of_the_receivers_own_message_is_found() {
    assert_eq!(broken(vec![start("b"), send("b", &[]), arrival("hi")]), [Rule::Wire1]);
}
