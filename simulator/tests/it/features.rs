//! What each feature lets the world do, and how it does without one.

use std::{ops::ControlFlow, sync::Arc};

use inbox_protocol::open::{Claim, Claims, EventKind, Input, NodeError, OpenNode, Ready, Reply};
use inbox_simulator::{Budget, Cluster, Ending, Implementation, run_open};
use serde_json::{Value, json};

use crate::stage::scenario;

/// Accepts a request unless its text is `no`, and offers its oldest message at each tool call.
#[derive(Clone)]
struct Claimant {
    claims: Claims,
    waiting: Vec<Value>,
}

impl OpenNode for Claimant {
    fn answer(&mut self, input: &Input) -> Result<Reply, NodeError> {
        let input = json!(input);
        let (call, request) = (&input["call"], &input["request"]);
        let mut output = match input["type"].as_str() {
            Some("init") => {
                let ready = Ready::new("claimant", "1", &Vec::from_iter(self.claims.profiles()));
                json!(ready.with_features(&Vec::from_iter(self.claims.features())))
            }
            Some("inject") => {
                let id = format!("m{call}");
                self.waiting.push(json!({"message_id": id, "machine": "a", "session_id": "s1", "kind": "message", "text": "x"}));
                json!({"type": "receipt", "call": call, "receipt": {"accepted": request["text"] != "no", "message_id": id}})
            }
            Some("tool_call") => {
                json!({"type": "offer", "call": 1, "session_id": "s1", "messages": [self.waiting.remove(0)]})
            }
            Some("cancel") => json!({"type": "cancel_result", "call": call, "outcome": "cancelled"}),
            _ => return Ok(Reply::default()),
        };
        if output["type"].is_null() {
            output["type"] = json!("ready");
        }
        serde_json::from_value(json!({"outputs": [output]})).map_err(NodeError::new)
    }
}

/// How the run ended, and every input after the first.
fn play(claims: &str, yaml: &str) -> (Ending, Vec<Value>) {
    let claims = claims.split_whitespace().map(|name| Claim::from_name(name).unwrap()).collect();
    let node = Claimant { claims, waiting: Vec::new() };
    let cluster = Cluster::new(Implementation::probe(Arc::new(move || node.clone())).unwrap());
    let (scenario, mut inputs) = (scenario(yaml), Vec::new());
    scenario.validate().unwrap();
    let outcome = run_open(&scenario, &cluster, Budget::default(), &mut |event| {
        if let EventKind::Exchange { input, .. } = &event.kind {
            inputs.push(json!(input));
        }
        ControlFlow::Continue(())
    });
    (outcome.ending, inputs.into_iter().skip(1).collect())
}

/// One field of the inputs that have it, in a run that completed.
#[track_caller]
fn seen(field: &str, claims: &str, yaml: &str) -> Value {
    let (ending, inputs) = play(claims, yaml);
    assert_eq!(ending, Ending::Completed);
    inputs.iter().filter_map(|input| input.pointer(field).cloned()).collect()
}

#[test]
fn a_feature_is_needed_by_name_or_by_what_implies_it() {
    let ending = |claims, needs| play(claims, &format!("needs: [{needs}]\nsteps: []")).0;
    let skipped = |name: &str| Ending::Skipped(format!("needs `{name}`"));
    assert_eq!(ending("queue inbox", "keys"), Ending::Completed);
    assert_eq!(ending("queue wake", "restart"), Ending::Completed);
    assert_eq!(ending("wake", "restart"), skipped("queue"));
    assert_eq!(ending("queue now", "keys"), skipped("keys"));
    assert_eq!(ending("queue immediate now keys checks receipts", "inbox"), skipped("inbox"));
}

#[test]
fn a_step_names_the_feature_that_is_not_listed() {
    for (step, name) in [
        ("send: {to: s1, delivery: now}", "now"),
        ("send: {to: s1, steer: true}", "steer"),
        ("send: {to: s1, omit: [text]}", "checks"),
        ("send: {to: s1, set: {source: 7}}", "inbox"),
        ("cancel: {id: x}", "cancel"),
        ("restart: a", "restart"),
    ] {
        let problem = scenario(&format!("needs: [keys]\nsteps: [{step}]")).validate().unwrap_err().problem;
        assert!(problem.contains(&format!("`{name}`")), "{step}: {problem}");
    }
    // It was an unknown field once, and still is for a node without the feature.
    assert_eq!(scenario("needs: [inbox]\nsteps: [send: {to: s1, set: {steer: 7}}]").validate(), Ok(()));
}

#[test]
fn a_request_falls_to_the_next_mode_that_its_node_has() {
    let yaml = "uses: [inbox]\nsteps: [send: {to: s1, delivery: now, strict: true}]";
    for (claims, mode, strict) in [
        ("queue now immediate", "now", json!([true])),
        ("queue immediate", "immediate", json!([])),
        ("queue now", "now", json!([])),
        ("queue", "after_turn", json!([])),
    ] {
        assert_eq!(seen("/request/delivery", claims, yaml), json!([mode]), "{claims}");
        assert_eq!(seen("/request/strict", claims, yaml), strict, "{claims}");
    }
}

#[test]
fn a_node_gets_no_field_or_step_that_it_has_not_claimed() {
    let yaml = "needs: [keys]\nuses: [inbox, steer, cancel, wake]
steps:
  - send: {as: m, to: s1, key: k, source: ci, steer: true, from: s1}
  - send: {as: bad, to: s1, omit: [text]}
  - send: {as: again, like: bad}
  - send: {to: s1, key: k, key_bytes: 256}
  - cancel: {message: m}
  - read: s1
  - expect: {receipt: again, accepted: false}
  - expect: {receipt: m, accepted: false}";
    let request =
        json!({"session_id": "s1", "text": "[m]", "delivery": "after_turn", "idempotency_key": "k"});
    assert_eq!(seen("/request", "queue keys", yaml), json!([request]));
    assert_eq!(seen("/type", "queue keys", yaml), json!(["inject"]));
}

#[test]
fn without_receipts_only_acceptance_is_read() {
    let is_met = |claims, text, expected| {
        let steps = format!(
            "[send: {{as: m, to: s1}}, send: {{as: n, to: s1, text: '{text}'}}, expect: {{receipt: n, {expected}}}]"
        );
        play(claims, &format!("steps: {steps}")).0 == Ending::Completed
    };
    assert!(is_met("queue keys", "yes", "reason: queued, downgraded: false"));
    assert!(!is_met("queue keys", "yes", "reason: busy"));
    assert!(!is_met("queue keys receipts", "yes", "reason: queued"));
    assert!(is_met("queue keys", "no", "same_as: m, accepted: true"));
    assert!(!is_met("queue keys", "yes", "same_as: m"));
}

#[test]
fn without_wake_a_kill_aborts_the_turn_and_none_starts_until_the_node_does() {
    let yaml = "needs: [restart]\nsteps: [busy: s1, kill: a, busy: s1, start: a]";
    assert_eq!(seen("/sessions/0/state", "queue restart", yaml), json!(["idle"]));
    assert_eq!(seen("/sessions/0/state", "queue wake restart", yaml), json!(["busy"]));
}

#[test]
fn a_steer_offer_enters_its_own_turn_alone() {
    let answer = |claims, before: &str, after: &str| {
        let steps = format!(
            "[busy: s1, send: {{to: s1}}, door: {{session: s1, answer: {before}}}, tool_call: s1, {after}]"
        );
        seen("/outcome", claims, &format!("needs: [queue, wake]\nsteps: {steps}"))
    };
    assert_eq!(answer("queue wake", "ok", "tick: a"), json!(["busy"]));
    for (door, said) in [("ok", "ok"), ("busy", "ok"), ("failed", "failed")] {
        assert_eq!(answer("queue wake steer", door, "tick: a"), json!([said]));
    }
    assert_eq!(answer("queue wake steer", "hold", "answer: {session: s1, outcome: busy}"), json!(["ok"]));
    assert_eq!(
        answer("queue wake steer", "hold", "idle: s1, busy: s1, answer: {session: s1}"),
        json!(["busy"])
    );
}

#[test]
fn a_cancel_comes_from_its_messages_caller_and_frees_its_place() {
    let yaml = "needs: [cancel, auth]
steps: [send: {as: m, to: s1, caller: ci}, cancel: {message: m}, expect: {message: m, state: withdrawn},
        expect: {cancel: m, outcome: cancelled}]";
    assert_eq!(seen("/caller", "queue inbox auth cancel", yaml), json!(["ci", "ci"]));
    let yaml = "needs: [cancel]\nparams: {queue_capacity: 1}
steps: [send: {as: m, to: s1}, send: {to: s1}, cancel: {message: m}, send: {to: s1}]";
    assert_eq!(seen("/type", "cancel", yaml), json!(["inject", "cancel", "inject"]));
}

#[test]
fn monotonic_time_ignores_steps_of_the_clock_and_restarts() {
    let yaml =
        "needs: [wake]\nsteps: [advance: {by: 5ms}, step_clock: {by: -1h}, advance: {by: 2ms}, restart: a]";
    assert_eq!(seen("/monotonic_ms", "wake", yaml), json!([5, 7]));
}
