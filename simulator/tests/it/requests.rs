//! What a `send` step becomes.

use inbox_protocol::{InputKind, Profile};
use serde_json::{Value, json};

use crate::stage::{Played, Stub, play, play_with};

fn requests(run: &Played) -> Vec<Value> {
    let requests = run.inputs().filter_map(|input| match &input.kind {
        InputKind::Inject { request, .. } => Some(request.clone()),
        _ => None,
    });
    requests.collect()
}

fn field(steps: &str, name: &str) -> Vec<Value> {
    requests(&play(&format!("steps: {steps}"))).iter().map(|request| request[name].clone()).collect()
}

#[test]
fn a_request_has_only_the_fields_that_were_asked_for() {
    let run = play(
        "steps: [send: {as: m, to: a/s1}, send: {like: m, to: b/s2, notify: s1},
                 send: {like: m, set: {strict: null}, omit: [text]}, send: {raw: null}]",
    );
    assert_eq!(
        requests(&run),
        [
            json!({"session_id": "s1", "text": "[m]", "delivery": "after_turn"}),
            json!({"session_id": "s2", "text": "[m]", "delivery": "after_turn", "machine": "b",
                   "notify_when_idle": true, "from": "s1"}),
            json!({"session_id": "s1", "delivery": "after_turn", "strict": null}),
            json!(null),
        ]
    );
}

#[test]
fn a_size_is_met_exactly_whatever_the_characters() {
    let steps = "[send: {to: s1, text: aé, text_bytes: 8, fill: ü}, send: {to: s1, text: éé, text_bytes: 3}]";
    assert_eq!(field(steps, "text"), ["xüüaé", "xé"]);
}

#[test]
fn count_numbers_its_requests() {
    let steps =
        r#"[send: {as: m, to: s1, key: "k{n}", count: 2}, send: {like: m}, send: {to: s1, count: 0}]"#;
    assert_eq!(field(steps, "idempotency_key"), ["k1", "k2", "k2"]);
    assert_eq!(field(steps, "text"), ["[#1]", "[m]", "[m]"]);
}

#[test]
fn a_node_without_inbox_gets_no_request_that_it_could_reject() {
    let run = play_with(
        Stub::declaring(&[Profile::Wake]),
        "params: {queue_capacity: 2, max_text_bytes: 3}
steps: [end: s1, send: {to: s9}, send: {to: s1, text: four}, send: {to: s1, text: ''}, send: {to: s1, count: 5}]",
    );
    let texts: Vec<_> = requests(&run).iter().map(|request| request["text"].clone()).collect();
    assert_eq!(texts, ["#4]", "#5]"]);
}
