//! Nodes that would keep a run from ending.

use std::{ops::ControlFlow, sync::Arc};

use inbox_protocol::{Call, EventKind, InputKind, Millis, NodeError, Output, Profile, Receipt, Timestamp};
use inbox_simulator::{Budget, Ending, Implementation};
use serde_json::json;

use crate::stage::{Stub, cluster, play_with, play_within, scenario};

#[track_caller]
fn error(stub: Stub, steps: &str) -> NodeError {
    let run = play_with(stub, &format!("steps: {steps}"));
    assert_eq!(run.outcome.ending, Ending::Broken);
    assert!(run.events.len() < 5_000);
    match &run.events.last().unwrap().kind {
        EventKind::Broken { error, .. } => error.clone(),
        other => panic!("the trace ends with {other:?}"),
    }
}

/// The first message that the stub accepts, once more.
fn offer_again() -> Output {
    let message =
        json!({"message_id": "a-1", "machine": "a", "session_id": "s1", "kind": "message", "text": "x"});
    serde_json::from_value(json!({"type": "offer", "call": 7, "session_id": "s1", "messages": [message]}))
        .unwrap()
}

#[test]
fn asking_for_a_tick_at_one_instant_for_ever_is_quoted() {
    let error = error(Stub::editing(|_, reply| reply.next_tick_ms = Some(Timestamp(2_000))), "[]");
    assert!(error.problem.contains("keeps asking for a tick"), "{error}");
    assert_eq!(error.line.as_deref(), Some(r#"{"outputs":[],"next_tick_ms":2000}"#));
    assert_eq!(error.stderr.as_deref(), Some("the stub's log"));
}

#[test]
fn retrying_at_one_instant_for_ever_is_broken() {
    let stub = Stub::editing(|input, reply| {
        reply.outputs.extend(matches!(input.kind, InputKind::OfferResult { .. }).then(offer_again));
    });
    assert!(error(stub, "[end: s1, send: {to: s1}]").problem.contains("keeps making attempts"));
}

fn offers_after_every_turn() -> Stub {
    Stub::editing(|input, reply| reply.outputs.extend((json!(input)["state"] == "idle").then(offer_again)))
}

#[test]
fn offering_old_mail_after_every_turn_does_not_hold_up_the_run() {
    let run = play_with(offers_after_every_turn(), "steps: [send: {to: s1}, turns: s1, drain]");
    assert!(run.lines().len() < 20);
}

#[test]
fn a_door_that_is_busy_turn_after_turn_is_no_fault_of_the_node() {
    let steps = "steps: [door: {session: s1, answer: busy, times: 2000}, send: {to: s1}, turns: s1]";
    let lines = play_with(offers_after_every_turn(), steps).lines();
    assert_eq!(lines.iter().filter(|line| line.ends_with("offer_result busy")).count(), 2_000);
}

#[test]
fn answering_a_call_that_nobody_made_is_quoted() {
    let stub = Stub::editing(|input, reply| {
        let receipt = Output::Receipt { call: Call(41), receipt: Receipt::default() };
        reply.outputs.extend((input.kind == InputKind::Tick).then_some(receipt));
    });
    let error = error(stub, "[tick: a]");
    assert!(error.problem.contains("call 41") && error.line.unwrap().contains(r#""call":41"#));
}

#[test]
fn a_panic_is_a_missing_reply() {
    let stub = Stub::editing(|input, _| assert!(input.kind != InputKind::Tick, "no ticks"));
    assert_eq!(error(stub, "[tick: a]").problem, "it panicked: no ticks");
}

#[test]
fn a_probe_refuses_a_declaration_that_cannot_be_judged() {
    let problem = |stub: Stub| Implementation::probe(Arc::new(move || stub.clone())).err().unwrap().problem;
    assert!(problem(Stub::editing(|_, reply| reply.outputs.clear())).contains("is not `ready`"));
    assert!(problem(Stub::declaring(&[Profile::Carrier])).contains("which needs `wake`"));
}

#[test]
fn a_run_ends_with_its_budget() {
    let polls = Stub::editing(|input, reply| reply.next_tick_ms = Some(input.now_ms + Millis(1)));
    let run = play_within(Budget { events: 100 }, polls, &scenario("steps: [advance: {by: 30d}]"));
    assert!(matches!(run.outcome.ending, Ending::Undecided(_)));
    assert_eq!(run.events.len(), 100);
}

#[test]
fn the_observer_can_end_a_run() {
    let (scenario, cluster) = (scenario("steps: [tick: a]"), cluster(Stub::declaring(&[])));
    let outcome =
        inbox_simulator::run(&scenario, &cluster, Budget::default(), &mut |_| ControlFlow::Break(()));
    assert_eq!((outcome.ending, outcome.totals.inputs), (Ending::Stopped, 1));
}

#[test]
fn a_node_can_block_on_a_runtime_of_its_own() {
    let stub = Stub::editing(|_, _| {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(tokio::task::yield_now());
    });
    let run = play_with(stub, "machines: {a: {}, b: {s1: idle}}\nsteps: [send: {to: b/s1}]");
    assert_eq!(run.carries(), ["0s b file", "0s a carry_result filed"]);
}
