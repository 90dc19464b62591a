//! The Agent Client Protocol door in front of real agents, in their sandbox and on the mock model.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::{
    rig::{INBOXD, Rig, id_in, json_lines, repository, request, until, with},
    stand_in::{QUICK_PAUSES, set_file},
};

/// A daemon whose session `s` is a real agent that is ready. The sandbox shows the agent only the daemon's
/// folder, so the program is copied there, for the agent to run `inboxd mcp`.
fn in_front_of(agent: &str) -> Rig {
    let launcher = repository().join("adapters/agents/acp");
    let mut rig = Rig::new(&format!(
        "{QUICK_PAUSES}[sessions.other]\n[sessions.s]\nacp = ['{}', '.', '{agent}']\ntimeout_ms = 120000",
        launcher.display()
    ));
    assert!(Command::new("cp").arg(INBOXD).arg(rig.path("inboxd")).status().unwrap().success());
    // So that Claude Code asks before it calls a tool.
    fs::create_dir_all(rig.path("home/.claude")).unwrap();
    fs::write(rig.path("home/.claude/settings.json"), r#"{"permissions": {"defaultMode": "default"}}"#)
        .unwrap();
    start(&mut rig);
    rig
}

fn start(rig: &mut Rig) {
    let usual = rig.serve_command();
    let mut copy = Command::new(rig.path("inboxd"));
    copy.args(usual.get_args()).current_dir(rig.path("")).env_clear();
    copy.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    rig.start_as(copy, &rig.path("socket"));
    await_idle(rig);
}

fn await_idle(rig: &Rig) {
    until("the agent is idle", || {
        assert!(!rig.text("log").contains("the agent ended"), "{}", rig.text("log"));
        rig.get("sessions")["sessions"][1]["state"] == "idle"
    });
}

/// Each time that one of these words is in the model's latest input, which holds the whole conversation.
fn heard(rig: &Rig) -> Vec<&'static str> {
    let input = json_lines(&rig.text("calls.jsonl")).last().map(Value::to_string).unwrap_or_default();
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

#[test]
#[ignore = "needs `adapters/agents/install opencode`"]
fn opencode_sends_mail_and_resumes() {
    let mut rig = in_front_of("opencode");
    sends_mail(&rig, "inbox_send");
    resumes(&mut rig);
}

#[test]
#[ignore = "needs `adapters/agents/install codex acp-adapters`"]
fn codex_is_steered_and_resumes() {
    let mut rig = in_front_of("codex");
    is_steered(&rig, json!({ "name": "list_mcp_resources", "input": {} }));
    resumes(&mut rig);
}

#[test]
#[ignore = "needs `adapters/agents/install claude-code acp-adapters`"]
fn claude_code_sends_mail_is_steered_and_resumes() {
    let mut rig = in_front_of("claude-code");
    sends_mail(&rig, "mcp__inbox__send");
    assert!(rig.text("output").contains("[permission allowed: mcp__inbox__send]"));
    is_steered(&rig, json!({ "name": "Bash", "input": { "command": "true" } }));
    resumes(&mut rig);
}

#[test]
#[ignore = "needs `adapters/agents/install pi acp-adapters`"]
fn pi_resumes() {
    resumes(&mut in_front_of("pi"));
}

/// `tool` is the agent's name for the tool `send`.
fn sends_mail(rig: &Rig, tool: &str) {
    // The first call of a conversation can be one for its title.
    assert_eq!(rig.run(&["wait", &rig.send("s", "hello")]).code, 0, "{}", rig.text("log"));
    let call = json!({ "name": tool, "input": { "session_id": "other", "text": "a report" } });
    fs::write(rig.path("tool"), call.to_string()).unwrap();
    assert_eq!(rig.run(&["wait", &rig.send("s", "report")]).code, 0, "{}", rig.text("log"));
    assert_eq!(rig.read("other"), ["a report"], "{}{}", rig.text("output"), rig.text("log"));
}

fn is_steered(rig: &Rig, tool_call: Value) {
    set_file(rig, "hold", true);
    let task = rig.send("s", "charlie");
    until("the model has it", || heard(rig) == ["charlie"]);
    let steer = id_in(&rig.inject(with(request("s", "delta", "after_turn"), "steer", true)));
    fs::write(rig.path("tool"), tool_call.to_string()).unwrap();
    set_file(rig, "hold", false);
    // The call after the tool's is held too, or the turn could be over before the steering comes.
    until("the model calls the tool", || !rig.path("tool").exists());
    set_file(rig, "hold", true);
    rig.await_state(&steer, "delivered");
    set_file(rig, "hold", false);
    assert_eq!(rig.run(&["wait", &steer]).code, 0);
    assert_eq!(heard(rig), ["charlie", "delta"]);
    assert!(rig.text("log").contains(&format!("message_ids={:?}", [task, steer])), "{}", rig.text("log"));
}

fn resumes(rig: &mut Rig) {
    let before = heard(rig);
    assert_eq!(rig.run(&["wait", &rig.send("s", "alpha")]).code, 0);
    await_idle(rig);
    rig.kill();
    start(rig);
    let answered = rig.run(&["wait", &rig.send("s", "bravo")]);
    assert!(answered.out.contains("heard: "), "{}{}", answered.out, answered.err);
    assert_eq!(heard(rig), [before, vec!["alpha", "bravo"]].concat());
    rig.judge();
}

fn gets_nothing_twice_from_a_model_that_fails(rig: &Rig) {
    let before = heard(rig);
    fs::write(rig.path("fail"), "402").unwrap();
    let keyed = with(request("s", "alpha", "now"), "idempotency_key", "unpaid");
    let id = id_in(&rig.inject(keyed.clone()));
    await_idle(rig);
    assert_eq!(id_in(&rig.inject(keyed)), id);
    // It is written to the agent, so it is not rejected.
    id_in(&rig.inject(request("s", "bravo", "immediate")));
    await_idle(rig);
    assert_eq!(rig.status(&id)["turn"]["end"], "error");
    assert!(rig.text("log").contains("end=error"), "{}", rig.text("log"));

    set_file(rig, "fail", false);
    rig.await_state(&rig.send("s", "charlie"), "delivered");
    await_idle(rig);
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
    await_idle(rig);
    // AC-4, with a turn that the model holds open.
    set_file(rig, "hold", true);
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

    set_file(rig, "hold", false);
    rig.await_state(last.as_str().unwrap(), "delivered");
    await_idle(rig);
    assert_eq!(heard(rig), ["alpha", "bravo", "charlie", "delta"]);
}
