//! The Agent Client Protocol door, with a scripted agent and with a real one.

use std::{fs, io::Read, process::Command};

use serde_json::{Value, json};

use crate::rig::{QUICK_EXPIRY, Rig, id_in, json_lines, repository, request, until, with};

fn scripted(settings: &str) -> String {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agent.py");
    format!("machine = 'a'\n[sessions.s]\nacp = ['python3', '{script}']\n{settings}")
}

fn ready(settings: &str) -> Rig {
    let mut rig = Rig::new(&scripted(settings));
    rig.start();
    rig.await_session("idle");
    rig
}

/// The text of each prompt so far, without its heading.
fn prompts(rig: &Rig) -> Vec<Value> {
    let prompts = json_lines(&rig.text("prompts.jsonl"));
    prompts.iter().map(|blocks| blocks.as_array().unwrap().last().unwrap().clone()).collect()
}

fn set_file(rig: &Rig, name: &str, present: bool) {
    if present { fs::write(rig.path(name), "") } else { fs::remove_file(rig.path(name)) }.unwrap();
}

#[test]
fn busy_and_idle_come_from_the_turns_and_the_output_is_printed() {
    let mut rig = ready("");
    set_file(&rig, "hold", true);
    assert_eq!(rig.inject(request("s", "/one \x1b[2J", "now"))["reason"], "delivered");
    assert_eq!(rig.inject(request("s", "never", "immediate"))["reason"], "busy");
    let typed = id_in(&rig.inject(with(request("s", "two", "now"), "kind", "user_turn")));
    assert_eq!(rig.call("PUT", "sessions/s", Some(json!({ "state": "idle" }))).0, 409);
    set_file(&rig, "hold", false);
    rig.await_state(&typed, "delivered");
    rig.await_session("idle");
    rig.stop();
    let sent = json_lines(&rig.text("prompts.jsonl"));
    assert!(sent[0][0].as_str().unwrap().starts_with("Inbox message {\"message_id\":\"a-"));
    assert_eq!((&sent[0][1], &sent[1]), (&json!("/one \x1b[2J"), &json!(["two"])));
    assert_eq!(rig.text("output"), "s | heard: /one \\u{1b}[2J\ns | heard: two\n");
    assert!(!rig.text("log").contains("two"));
    rig.judge();
}

#[test]
fn output_that_the_daemon_does_not_know_ends_no_conversation() {
    let mut rig = ready("");
    assert_eq!(rig.inject(request("s", "ramble", "now"))["reason"], "delivered");
    rig.await_session("idle");
    assert!(!rig.text("log").contains("the agent ended"));
    rig.stop();
    assert!(rig.path("saved").exists(), "the agent had no time to end by itself");
}

#[test]
fn an_output_that_nobody_reads_holds_up_no_shutdown() {
    let mut rig = Rig::new(&scripted(""));
    assert!(Command::new("mkfifo").arg(rig.path("output")).status().unwrap().success());
    let mut output = fs::File::options().read(true).write(true).open(rig.path("output")).unwrap();
    rig.start();
    rig.send("s", &("more than a pipe holds\n".repeat(10_000) + "and an unfinished line"));
    output.read_exact(&mut [0]).unwrap();
    rig.stop();
}

#[test]
fn permission_is_denied_unless_the_config_allows_it() {
    for (settings, choice) in [("", "reject_once"), ("permissions = 'allow'", "allow_once")] {
        let rig = ready(settings);
        rig.send("s", "ask");
        until("the agent has its answer", || rig.text("output").contains("_once"));
        assert!(rig.text("output").contains(choice));
    }
}

#[test]
fn a_prompt_that_is_refused_fails_and_one_that_shows_no_sign_is_unconfirmed() {
    let rig = ready("");
    assert_eq!(rig.inject(request("s", "refuse", "immediate"))["reason"], "unavailable");
    assert_eq!(rig.inject(request("s", "again", "immediate"))["reason"], "delivered");
    rig.judge();

    let rig = ready("timeout_ms = 100");
    set_file(&rig, "hold", true);
    assert_eq!(rig.inject(request("s", "brood", "immediate"))["reason"], "unconfirmed");
    assert_eq!(rig.inject(request("s", "never", "immediate"))["reason"], "busy");
    set_file(&rig, "hold", false);
    rig.await_session("idle");
    rig.judge();
}

#[test]
fn an_agent_that_starts_gets_its_unread_mail_first_and_a_kill_loses_none_of_it() {
    let mut rig = Rig::new(&scripted(QUICK_EXPIRY));
    set_file(&rig, "broken", true);
    rig.start();
    rig.send("s", "one");
    let last_to_expire = rig.send("s", "two");
    rig.await_state(&last_to_expire, "expired");
    rig.stop();

    set_file(&rig, "broken", false);
    set_file(&rig, "hold", true);
    rig.start();
    until("the first turn runs", || prompts(&rig) == ["one"]);
    let later = rig.send("s", "three");
    rig.kill();
    set_file(&rig, "hold", false);
    rig.start();
    rig.await_state(&later, "delivered");
    let mut heard = prompts(&rig);
    // The kill can fall before the daemon has stored that "one" went in.
    heard.dedup();
    assert_eq!(heard, ["one", "two", "three"]);
    rig.judge();
}

#[test]
fn unread_mail_that_a_starting_agent_refuses_outlasts_its_retention() {
    let mut rig = ready(&format!("{QUICK_EXPIRY}key_retention_ms = 50"));
    let id = rig.send("s", "refuse");
    rig.await_state(&id, "expired");
    for _ in 0..2 {
        rig.stop();
        fs::remove_file(rig.path("prompts.jsonl")).unwrap();
        rig.start();
        rig.await_session("idle");
        assert_eq!(prompts(&rig), ["refuse"]);
        until("the core has dropped it", || rig.call("GET", &format!("messages/{id}"), None).0 == 404);
    }
}

#[test]
fn an_agent_is_restarted_and_a_message_that_crashes_it_is_tried_only_once_more() {
    let rig = ready("");
    assert_eq!(rig.inject(request("s", "crash", "now"))["reason"], "unconfirmed");
    rig.send("s", "next");
    until("the next message goes in", || prompts(&rig).contains(&json!("next")));
    assert_eq!(prompts(&rig), ["crash", "crash", "next"]);
    rig.judge();
}

#[test]
#[ignore = "needs `adapters/agents/install opencode`; .ci/checks.d/inboxd-agent runs it"]
fn a_real_agent_shows_ac_1_to_ac_6() {
    let mut rig = Rig::new("");
    fs::create_dir(rig.path("work")).unwrap();
    let agent = repository().join("adapters/agents/acp");
    let config =
        format!("[sessions.s]\nacp = ['{}', '.']\ncwd = 'work'\ntimeout_ms = 120000", agent.display());
    fs::write(rig.path("config.toml"), config).unwrap();
    rig.start();
    rig.await_session("idle");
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
    // The texts in the model's latest input, which holds the whole conversation.
    let heard = || {
        let input =
            json_lines(&rig.text("work/calls.jsonl")).last().map(Value::to_string).unwrap_or_default();
        let texts = ["alpha", "bravo", "charlie", "delta", "rejected"];
        let mut found: Vec<_> = texts.iter().flat_map(|text| input.match_indices(text)).collect();
        found.sort();
        found.iter().map(|(_, text)| text.to_string()).collect::<Vec<_>>()
    };

    // AC-3.
    let first = inject("now --key k alpha", 0, json!(["delivered", false, false, "now", "immediate", "new"]));
    assert_eq!(heard(), ["alpha"]);
    rig.await_session("idle");
    // AC-4, with a turn that the model holds open.
    set_file(&rig, "work/hold", true);
    let queued = json!(["queued", true, false, "after_turn", "after_turn", "none"]);
    inject("after_turn bravo", 0, queued.clone());
    until("the model has it", || heard() == ["alpha", "bravo"]);
    // AC-1.
    inject("immediate rejected", 1, json!(["busy", false, false, "immediate", "none", "none"]));
    inject("now --strict rejected", 1, json!(["busy", false, false, "now", "none", "none"]));
    // AC-2, AC-4 again, and AC-5.
    inject("now charlie", 0, json!(["downgraded_busy", true, true, "now", "after_turn", "none"]));
    let last = inject("after_turn delta", 0, queued);
    let repeat = json!(["delivered", false, false, "now", "immediate", "skipped_duplicate"]);
    assert_eq!(inject("now --key k alpha", 0, repeat), first);
    assert_eq!(heard(), ["alpha", "bravo"]);

    set_file(&rig, "work/hold", false);
    rig.await_state(last.as_str().unwrap(), "delivered");
    rig.await_session("idle");
    assert_eq!(heard(), ["alpha", "bravo", "charlie", "delta"]);
    rig.stop();
    rig.judge();
}
