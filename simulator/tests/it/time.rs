//! Timers and clocks.

use inbox_protocol::{InputKind, Millis};
use inbox_simulator::Ending;

use crate::stage::{Played, Stub, play, play_with};

/// Asks for a tick one minute after each `session` input.
fn play_with_timer(steps: &str) -> Played {
    let stub = Stub::editing(|input, reply| {
        reply.next_tick_ms =
            matches!(input.kind, InputKind::Session(_)).then(|| input.now_ms + Millis(60_000));
    });
    play_with(stub, &format!("clocks: {{a: -3h}}\nsteps: {steps}"))
}

#[test]
fn a_tick_comes_on_the_dot() {
    assert_eq!(play_with_timer("[busy: s1, advance: {by: 30d}]").lines()[1..], ["1m a tick"]);
}

#[test]
fn every_reply_replaces_the_timer() {
    let run = play_with_timer("[busy: s1, inspect: a, advance: {by: 1h}]");
    assert_eq!(run.lines()[1..], ["0s a inspect"]);
}

#[test]
fn a_rushed_step_comes_before_the_tick_that_is_due() {
    let run = play_with_timer("[busy: s1, rush, advance: {to: timer(a)}, read: s1]");
    assert_eq!(run.lines()[1..], ["1m a read"]);
    let run = play_with_timer("[busy: s1, advance: {to: timer(a)}, read: s1]");
    assert_eq!(run.lines()[1..], ["1m a tick", "1m a read"]);
}

#[test]
fn a_tick_follows_each_step_of_a_clock() {
    let run =
        play("clocks: {a: 5ms}\nsteps: [step_clock: {by: -2s}, advance: {by: 1s}, step_clock: {by: 1m}]");
    assert_eq!(run.lines(), ["0s a tick", "1s a tick"]);
    let readings: Vec<_> = run.inputs().map(|input| input.now_ms.0 - 1_700_000_000_000).collect();
    assert_eq!(readings, [5, -1_995, 59_005]);
}

#[test]
fn max_inputs_ends_an_advance_early() {
    let polls = Stub::editing(|input, reply| reply.next_tick_ms = Some(input.now_ms + Millis(1_000)));
    let run = play_with(polls, "steps: [advance: {by: 30d, max_inputs: 2}, busy: s1]");
    assert_eq!(run.lines(), ["1s a tick", "2s a tick", "2s a session busy"]);
}

#[test]
fn the_run_ends_once_slack_has_passed() {
    assert_eq!(play("params: {slack_ms: 2s}\nsteps: []").outcome.totals.elapsed, Millis(2_001));
}

#[test]
fn a_time_that_no_node_has_to_cope_with_skips_the_run() {
    for step in
        ["advance: {by: 1001 years}", "step_clock: {by: -60 years}", "step_clock: {by: 9999999999 years}"]
    {
        assert!(matches!(play(&format!("steps: [{step}]")).outcome.ending, Ending::Skipped(_)), "{step}");
    }
}
