//! The command door.

use std::{fs, path::Path, process::Command};

use rustix::process::{Pid, Signal, test_kill_process};
use serde_json::{Value, json};

use crate::rig::{INBOXD, QUICK_DOOR, Ran, Rig, id_in, json_lines, ran, request, until, with};

/// A door that notes that it is open, and answers once the file `go` is there.
const GATED_DOOR: &str = "[sessions.s]\ncommand = ['sh', '-c', 'touch open; until [ -e go ] || [ ! -e open ]; do sleep 0.05; done']";

#[test]
fn the_text_reaches_the_command_as_json_and_no_shell() {
    let rig = Rig::started(&format!("[sessions.s]\n{QUICK_DOOR}"));
    let text = "$(touch ran) `touch ran`; ' \" \\ \0 \n";
    let receipt = rig.inject(request("s", text, "immediate"));
    assert_eq!(receipt["reason"], "delivered");
    let offer = &json_lines(&rig.text("door.jsonl"))[0];
    assert_eq!((&offer["version"], &offer["session_id"]), (&json!(1), &json!("s")));
    assert_eq!(offer["messages"][0]["text"], text);
    assert_eq!(offer["messages"][0]["message_id"], receipt["message_id"]);
    assert!(!rig.path("ran").exists());
}

#[test]
fn the_exit_status_is_the_outcome() {
    let rig =
        Rig::started("[sessions.s]\ncommand = ['sh', 'door']\n[sessions.gone]\ncommand = ['./missing']");
    // None of these reads its input, which is more than a pipe holds.
    let text = "x".repeat(200_000);
    for (script, kind, reason, state, draft) in [
        ("exit 0", "message", "delivered", "busy", false),
        ("exit 1", "message", "unavailable", "idle", false),
        ("exit 80", "message", "busy", "busy", false),
        ("exit 81", "message", "unavailable", "idle", false),
        ("exit 82", "message", "unconfirmed", "busy", false),
        ("kill -9 $$", "message", "unconfirmed", "busy", false),
        ("exit 81", "user_turn", "busy", "idle", true),
    ] {
        fs::write(rig.path("door"), script).unwrap();
        rig.set("s", "idle");
        assert_eq!(
            rig.inject(with(request("s", &text, "immediate"), "kind", kind))["reason"],
            reason,
            "{script}"
        );
        let session = &rig.get("sessions")["sessions"][1];
        assert_eq!((&session["state"], &session["draft"]), (&json!(state), &json!(draft)), "{script}");
    }
    assert_eq!(rig.inject(request("gone", "hi", "immediate"))["reason"], "unavailable");
    assert!(rig.text("log").contains("cannot run \"./missing\""));
    rig.judge();
}

#[test]
fn a_door_that_hangs_is_unknown_and_is_killed() {
    let rig = Rig::started(
        "[sessions.s]\ncommand = ['sh', '-c', 'echo $$ > pid; exec sleep 600']\ntimeout_ms = 1000",
    );
    let receipt = rig.inject(request("s", "hi", "now"));
    assert_eq!(receipt["reason"], "unconfirmed");
    assert_eq!(rig.read("s"), ["hi"]);
    // On a loaded machine it can be killed before it has said who it is.
    if let Some(door) = rig.text("pid").trim().parse().ok().and_then(Pid::from_raw) {
        until("the door is gone", || test_kill_process(door).is_err());
    }
    rig.judge();
}

#[test]
fn a_turn_that_is_over_before_its_door_answers_does_not_leave_the_session_busy() {
    let rig = Rig::started(&format!("[sessions.s]\n{QUICK_DOOR}\n[sessions.watcher]"));
    rig.set("s", "busy");
    rig.send("s", "one");
    rig.send("s", "two");
    let watched =
        with(with(request("s", "three", "after_turn"), "notify_when_idle", true), "from", "watcher");
    let last = id_in(&rig.inject(watched));
    rig.set("s", "idle");
    rig.await_state(&last, "delivered");
    assert_eq!(
        rig.at_door().iter().map(|message| message.text.as_str()).collect::<Vec<_>>(),
        ["one", "two", "three"]
    );
    assert_eq!(rig.get("sessions")["sessions"][0]["state"], "idle");
    assert_eq!(rig.get("sessions/watcher/messages")["messages"][0]["notice"], "idle");
    rig.judge();
}

#[test]
fn a_shutdown_waits_for_an_open_offer() {
    let mut rig = Rig::started(GATED_DOOR);
    let (first, second) = (rig.send("s", "one"), rig.send("s", "two"));
    until("the offer is open", || rig.path("open").exists());
    rig.signal(Signal::TERM);
    until("it is stopping", || rig.text("log").contains("stopping"));
    fs::write(rig.path("go"), "").unwrap();
    assert!(rig.ended().success());
    rig.start();
    assert_eq!(rig.status(&first)["state"], "delivered");
    assert_eq!(rig.status(&second)["wait_reason"], "busy");
    rig.judge();
}

#[test]
fn an_offer_that_a_kill_cuts_off_is_unconfirmed_and_its_key_says_so() {
    let mut rig = Rig::started(GATED_DOOR);
    let inject = ["inject", "--session", "s", "--delivery", "now", "--key", "k", "hi"];
    let mut first_try = rig.command(&inject).stderr(std::process::Stdio::null()).spawn().unwrap();
    until("the offer is open", || rig.path("open").exists());
    rig.kill();
    assert_eq!(first_try.wait().unwrap().code(), Some(2));
    rig.start();
    let retry = rig.run(&inject).out;
    assert!(retry.starts_with("accepted  unconfirmed") && retry.contains("skipped_duplicate"), "{retry}");
    assert_eq!(rig.read("s"), ["hi"]);
    rig.judge();
}

#[test]
fn the_hooks_that_are_printed_report_a_turn_and_never_stop_the_agent() {
    let mut rig = Rig::started("[sessions.s]");
    for agent in ["claude-code", "codex"] {
        let settings: Value = serde_json::from_str(&rig.run(&["hooks", agent]).out).unwrap();
        let fire = |rig: &Rig, event: &str| {
            let mut shell = Command::new("sh");
            shell
                .args(["-c", settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap()])
                .env_clear();
            shell.env("PATH", format!("{}:/usr/bin:/bin", Path::new(INBOXD).parent().unwrap().display()));
            shell.env("INBOXD_SOCKET", rig.path("socket")).env("INBOXD_SESSION", "s");
            let Ran { code, out, err } = ran(shell, b"{}");
            assert_eq!((code, out + &err), (0, String::new()));
        };
        for (event, state) in [("UserPromptSubmit", "busy"), ("Stop", "idle")] {
            fire(&rig, event);
            rig.await_session(state);
        }
        rig.stop();
        fire(&rig, "Stop");
        rig.start();
    }
}
