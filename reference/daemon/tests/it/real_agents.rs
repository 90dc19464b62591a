//! The Agent Client Protocol door in front of real agents, in their sandbox and on the mock model.

use std::fs;

use serde_json::{Value, json};

use crate::{
    rig::{Rig, id_in, json_lines, repository, request, until, with},
    stand_in::set_file,
};

/// A daemon whose session `s` is a real agent that is ready.
fn in_front_of(agent: &str) -> Rig {
    let launcher = repository().join("adapters/agents/acp");
    let mut rig = Rig::new(&format!(
        "[params]\nfirst_retry_ms = 10\nlast_retry_ms = 20\n\
         [sessions.s]\nacp = ['{}', '.', '{agent}']\ncwd = 'work'\ntimeout_ms = 120000",
        launcher.display()
    ));
    fs::create_dir(rig.path("work")).unwrap();
    rig.start();
    rig.await_session("idle");
    rig
}

/// Each time that one of these words is in the model's latest input, which holds the whole conversation.
fn heard(rig: &Rig) -> Vec<&'static str> {
    let input = json_lines(&rig.text("work/calls.jsonl")).last().map(Value::to_string).unwrap_or_default();
    let words = ["alpha", "bravo", "charlie", "delta", "foxtrot"];
    let mut found: Vec<_> =
        words.into_iter().flat_map(|word| input.match_indices(word).map(move |(at, _)| (at, word))).collect();
    found.sort();
    found.into_iter().map(|(_, word)| word).collect()
}

#[test]
#[ignore = "needs `adapters/agents/install opencode`; .ci/checks.d/inboxd-agent runs it"]
fn opencode_shows_ac_1_to_ac_6_and_gets_nothing_twice_from_a_model_that_fails() {
    let mut rig = in_front_of("opencode");
    shows_ac_1_to_ac_6(&rig);
    gets_nothing_twice_from_a_model_that_fails(&rig);
    rig.stop();
    rig.judge();
}

fn gets_nothing_twice_from_a_model_that_fails(rig: &Rig) {
    let before = heard(rig);
    fs::write(rig.path("work/fail"), "402").unwrap();
    let keyed = with(request("s", "alpha", "now"), "idempotency_key", "unpaid");
    let id = id_in(&rig.inject(keyed.clone()));
    rig.await_session("idle");
    assert_eq!(id_in(&rig.inject(keyed)), id);
    // It is written to the agent, so it is not rejected.
    id_in(&rig.inject(request("s", "bravo", "immediate")));
    rig.await_session("idle");
    assert!(rig.text("log").contains("end=error"), "{}", rig.text("log"));

    set_file(rig, "work/fail", false);
    rig.await_state(&rig.send("s", "charlie"), "delivered");
    rig.await_session("idle");
    assert_eq!(heard(rig)[before.len()..], ["alpha", "bravo", "charlie"]);
}

fn shows_ac_1_to_ac_6(rig: &Rig) {
    // The fields are AC-6's: one receipt, with all of them.
    let inject = |flags: &str, code, fields: Value| {
        let arguments =
            ["inject", "--json", "--session", "s", "--delivery"].into_iter().chain(flags.split(' '));
        let ran = rig.run(&arguments.collect::<Vec<_>>());
        assert_eq!(ran.code, code, "{flags}: {}{}", ran.out, ran.err);
        let receipt: Value = serde_json::from_str(&ran.out).unwrap();
        let names = [
            "reason",
            "queued",
            "downgraded",
            "delivery_requested",
            "delivery_effective",
            "idempotency_status",
        ];
        assert_eq!(json!(names.map(|name| &receipt[name])), fields, "{flags}");
        assert_eq!((&receipt["accepted"], receipt["message_id"].is_string()), (&json!(code == 0), code == 0));
        receipt["message_id"].clone()
    };

    // AC-3.
    let first = inject("now --key k alpha", 0, json!(["delivered", false, false, "now", "immediate", "new"]));
    assert_eq!(heard(rig), ["alpha"]);
    rig.await_session("idle");
    // AC-4, with a turn that the model holds open.
    set_file(rig, "work/hold", true);
    let queued = json!(["queued", true, false, "after_turn", "after_turn", "none"]);
    inject("after_turn bravo", 0, queued.clone());
    until("the model has it", || heard(rig) == ["alpha", "bravo"]);
    // AC-1.
    inject("immediate foxtrot", 1, json!(["busy", false, false, "immediate", "none", "none"]));
    inject("now --strict foxtrot", 1, json!(["busy", false, false, "now", "none", "none"]));
    // AC-2, AC-4 again, and AC-5.
    inject("now charlie", 0, json!(["downgraded_busy", true, true, "now", "after_turn", "none"]));
    let last = inject("after_turn delta", 0, queued);
    let repeat = json!(["delivered", false, false, "now", "immediate", "skipped_duplicate"]);
    assert_eq!(inject("now --key k alpha", 0, repeat), first);
    assert_eq!(heard(rig), ["alpha", "bravo"]);

    set_file(rig, "work/hold", false);
    rig.await_state(last.as_str().unwrap(), "delivered");
    rig.await_session("idle");
    assert_eq!(heard(rig), ["alpha", "bravo", "charlie", "delta"]);
}
