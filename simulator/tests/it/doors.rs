//! Doors and sessions.

use inbox_protocol::{Call, Output, Profile};

use crate::stage::{Stub, play, play_with};

#[test]
fn a_door_tells_the_truth() {
    let run = play("steps: [send: {to: s1}, send: {to: s1}, end: s1, send: {to: s1}]");
    let answers: Vec<_> = run.lines().into_iter().filter(|line| !line.ends_with("inject")).collect();
    assert_eq!(
        answers,
        [
            "0s a offer_result ok",
            "0s a session busy",
            "0s a offer_result busy",
            "0s a session busy",
            "0s a session ended",
            "0s a offer_result failed",
        ]
    );
}

#[test]
fn a_node_without_wake_hears_ok_even_from_a_busy_session() {
    let run = play_with(Stub::declaring(&[Profile::Queue]), "steps: [busy: s1, send: {to: s1}]");
    assert_eq!(run.lines()[2], "0s a offer_result ok");
}

#[test]
fn every_offer_is_answered_before_any_other_input() {
    let offers_twice = Stub::editing(|_, reply| {
        if let Some(Output::Offer { messages, .. }) = reply.outputs.first().cloned() {
            reply.outputs.push(Output::Offer { call: Call(9), session_id: "s2".into(), messages });
        }
    });
    let run = play_with(offers_twice, "machines: {a: {s1: idle, s2: idle}}\nsteps: [send: {to: s1}]");
    let (ok, busy) = ("0s a offer_result ok", "0s a session busy");
    assert_eq!(run.lines()[1..], [ok, ok, busy, busy]);
}

#[test]
fn an_answer_wears_off() {
    let run = play("steps: [door: {session: s1, answer: failed, times: 2}, send: {to: s1, count: 3}]");
    let answers: Vec<_> = run.lines().into_iter().filter(|line| line.contains("offer_result")).collect();
    assert_eq!(answers, ["0s a offer_result failed", "0s a offer_result failed", "0s a offer_result ok"]);
}

#[test]
fn draft_is_said_only_of_a_user_turn() {
    let run = play(
        "steps: [door: {session: s1, answer: draft, times: 1}, send: {to: s1}, idle: s1,
                 send: {to: s1, kind: user_turn}]",
    );
    let lines = run.lines();
    assert_eq!(lines[1], "0s a offer_result ok");
    assert_eq!(lines[5..], ["0s a offer_result draft", "0s a session idle with draft"]);
}

#[test]
fn a_held_offer_gets_the_truth_as_of_its_answer() {
    let run = play(
        "steps: [door: {session: s1, answer: hold}, send: {to: s1}, advance: {by: 1h}, end: s1,
                 answer: {session: s1, outcome: ok}, answer: {session: s1}]",
    );
    assert_eq!(run.lines(), ["0s a inject", "1h a session ended", "1h a offer_result failed"]);
}

#[test]
fn a_turn_completes_by_itself_unless_it_has_ended_first() {
    let run = play(
        "steps: [door: {session: s1, turn: 5s, silent: true}, send: {to: s1}, advance: {by: 10s},
                 send: {to: s1}, session: {name: s1, turn_end: aborted}, busy: s1, advance: {by: 1m}]",
    );
    let sessions: Vec<_> = run.lines().into_iter().filter(|line| line.contains("session")).collect();
    assert_eq!(sessions, ["5s a session idle", "10s a session idle aborted", "10s a session busy"]);
}

#[test]
fn heal_answers_held_offers_and_tells_what_a_silent_door_kept_back() {
    let run = play(
        "machines: {a: {s1: idle, s2: idle}}
steps: [door: {session: s1, silent: true}, door: {session: s2, answer: hold}, send: {to: s1}, send: {to: s2},
        advance: {by: 1s}, heal]",
    );
    assert_eq!(run.lines()[3..], ["1s a session busy", "1s a offer_result ok", "1s a session busy"]);
}

#[test]
fn drain_completes_a_turn_after_one_that_was_cut_short() {
    let run = play("steps: [busy: s1, session: {name: s1, turn_end: error}, drain]");
    assert_eq!(run.lines()[2..], ["0s a session busy", "0s a session idle", "1ms a inspect", "1ms a read"]);
}
