//! Kills, traps and restarts.

use inbox_protocol::{InputKind, Profile};

use crate::stage::{Stub, play, play_with};

#[test]
fn a_node_learns_from_init_what_changed_while_it_was_down() {
    let run = play("steps: [kill: a, busy: s1, send: {to: s1}, tick: a, start: a, start: a]");
    assert_eq!(run.lines(), ["0s a killed", "0s a init busy"]);
}

#[test]
fn an_offer_before_a_kill_reaches_the_door_unless_its_reply_is_lost() {
    let lines = |lose_reply: bool| {
        play(&format!(
            "steps: [crash: {{lose_reply: {lose_reply}, restart: true}}, send: {{as: m, to: s1}},
                     expect: {{message: m, state: unconfirmed}}]"
        ))
        .lines()
    };
    assert_eq!(lines(false)[..3], ["0s a inject", "0s a killed", "0s a init busy"]);
    assert_eq!(lines(true)[..3], ["0s a inject (lost)", "0s a killed", "0s a init idle"]);
}

#[test]
fn a_reply_with_mail_is_never_lost() {
    assert_eq!(play("steps: [crash: {lose_reply: true}, read: s1]").lines(), ["0s a read", "0s a killed"]);
}

#[test]
fn a_trap_counts_only_its_own_type_of_input() {
    let run = play("steps: [crash: {after: tick, skip: 1}, tick: a, busy: s1, tick: a, tick: a]");
    assert_eq!(run.lines(), ["0s a tick", "0s a session busy", "0s a tick", "0s a killed"]);
}

#[test]
fn without_durable_no_kill_finds_a_call_open() {
    let run = play_with(
        Stub::declaring(&[Profile::Wake]),
        "steps: [door: {session: s1, answer: hold}, crash: {}, send: {to: s1}, kill: a, restart: a, power_off: a,
                 answer: {session: s1}]",
    );
    assert_eq!(run.lines(), ["0s a inject", "0s a offer_result ok", "0s a killed"]);
}

#[test]
fn the_trace_does_not_name_the_temporary_folder() {
    let stub = Stub::editing(|input, _| {
        if let InputKind::Init(init) = &input.kind {
            assert!(init.data_dir.is_absolute() && init.data_dir.is_dir());
        }
    });
    let run = play_with(stub, "steps: [restart: a]");
    assert_eq!(run.lines().len(), 2);
    assert!(run.inputs().all(|it| matches!(&it.kind, InputKind::Init(init) if init.data_dir.is_relative())));
}
