//! The Agent Client Protocol door: turns, and the ways in which they go wrong.

use std::{fs, process::Command};

use serde_json::json;

use crate::{
    rig::{Rig, id_in, json_lines, request, until, with},
    stand_in::{QUICK_PAUSES, config, prompts, ready, set_file, started},
};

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
    assert!(rig.text("output").contains("heard: ramble"), "{}", rig.text("output"));
    assert!(rig.text("output").contains("reject_once\u{fffd}"));
    rig.stop();
    assert!(rig.path("saved").exists(), "the agent had no time to end by itself");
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
fn a_prompt_that_shows_no_sign_in_time_is_unconfirmed() {
    let rig = ready("timeout_ms = 100");
    set_file(&rig, "hold", true);
    assert_eq!(rig.inject(request("s", "brood", "immediate"))["reason"], "unconfirmed");
    assert_eq!(rig.inject(request("s", "never", "immediate"))["reason"], "busy");
    until("the silence is logged", || rig.text("log").contains("silent in its turn"));
    set_file(&rig, "hold", false);
    rig.await_session("idle");
    rig.judge();
}

#[test]
fn a_prompt_that_was_written_is_never_failed_and_its_turn_ends_as_it_did() {
    let rig = ready(QUICK_PAUSES);
    let endings = [
        ("unpaid", "unconfirmed", r#"Internal error {"errorName": "APIError", "status": 402}"#),
        ("refuse", "unconfirmed", "Authentication required; log in with the agent's own program"),
        ("quota", "delivered", r#"Internal error {"message": "You've hit your usage limit."}"#),
        ("refusal", "delivered", "refusal"),
        ("max_tokens", "delivered", "max_tokens"),
        ("novel", "delivered", "of_a_later_version"),
    ];
    let texts = endings.map(|(order, ..)| format!("now, {order}"));
    for (text, (_, reason, detail)) in texts.iter().zip(endings) {
        assert_eq!(rig.inject(request("s", text, "immediate"))["reason"], reason, "{text}");
        rig.await_session("idle");
        assert_eq!(rig.get("sessions")["sessions"][0]["turn_end"], "error", "{text}");
        assert!(rig.text("log").contains(&format!("end=error cause={detail:?}")), "{}", rig.text("log"));
    }
    assert_eq!(prompts(&rig), texts);
    rig.judge();
}

#[test]
fn an_error_that_quotes_its_message_stays_out_of_the_log() {
    let rig = ready("");
    rig.send("s", &format!("{} quote", "a secret that is longer than any error's line. ".repeat(50)));
    until("the turn has ended", || rig.text("log").contains("the turn ended"));
    assert!(!rig.text("log").contains("secret") && rig.text("output").contains("secret"));
}

#[test]
fn the_pause_after_a_failed_turn_doubles_up_to_the_last_retry() {
    let rig = ready("[params]\nfirst_retry_ms = 1\nlast_retry_ms = 1100");
    let began = std::time::Instant::now();
    let last = ["quota", "quota", "fine"].map(|text| rig.send("s", text))[2].clone();
    rig.await_state(&last, "delivered");
    assert!(began.elapsed().as_millis() >= 2100);
    assert_eq!(rig.status(&last)["failures"], 0);
    rig.judge();
}

#[test]
fn a_silent_turn_is_cancelled_and_an_agent_that_ignores_that_is_restarted() {
    let rig = ready("silence_ms = 300");
    set_file(&rig, "hold", true);
    rig.send("s", "brood");
    until("the turn is cancelled", || rig.text("log").contains("end=aborted"));
    set_file(&rig, "hold", false);
    rig.send("s", "hang");
    rig.await_state(&rig.send("s", "next"), "delivered");
    assert!(rig.text("log").contains("did not end its turn within 5s of a cancel"));
    assert_eq!(prompts(&rig), ["brood", "hang", "next"]);
    rig.judge();
}

#[test]
fn an_agent_that_needs_a_login_says_so_and_the_config_chooses_the_way() {
    for (settings, cause) in [
        ("", "`session/new` failed: Authentication required; log in with"),
        ("auth_method = 'browser'", r#"it takes no auth_method \"browser\"; log in with"#),
    ] {
        let rig = started("login", settings);
        until("the agent has ended", || rig.text("log").contains("the agent ended"));
        let log = rig.text("log");
        assert!(log.contains(cause) && log.contains(r#"to one of \"api-key\" (API key)""#), "{log}");
        assert!(!log.contains("signal"), "{log}");
    }
    let rig = started("login", "auth_method = 'api-key'");
    rig.await_state(&rig.send("s", "hello"), "delivered");
}

#[test]
fn a_line_break_of_unicode_cuts_no_line_that_the_daemon_writes() {
    let rig = ready("[sessions.t]\ncommand = ['sh', '-c', 'cat > offer.jsonl']");
    let text = "a\u{85}b\u{2028}c\u{2029}d";
    for session in ["s", "t"] {
        rig.await_state(&rig.send(session, text), "delivered");
    }
    assert_eq!(prompts(&rig), [text]);
    assert_eq!(json_lines(&rig.text("offer.jsonl"))[0]["messages"][0]["text"], text);
    assert!(rig.text("offer.jsonl").is_ascii() && rig.text("trace.jsonl").is_ascii());
}

#[test]
fn an_endless_line_ends_its_agent() {
    let rig = ready("");
    assert_eq!(rig.inject(request("s", "babble", "now"))["reason"], "unconfirmed");
    until("the cause is logged", || rig.text("log").contains("it wrote a line of over 16 MiB"));
}

/// Lets an agent flood until `enough`. Gives the most memory that the daemon had held before and after, in MB.
#[cfg(target_os = "linux")]
fn flood(enough: impl FnOnce(&Rig)) -> (u64, u64) {
    let mut rig = Rig::new(&config("", ""));
    std::os::unix::fs::symlink("/dev/null", rig.path("output")).unwrap();
    set_file(&rig, "hold", true);
    rig.start();
    let before = rig.statistic("status", "VmHWM") >> 10;
    rig.send("s", "flood");
    enough(&rig);
    set_file(&rig, "hold", false);
    rig.await_state(&rig.send("s", "next"), "delivered");
    (before, rig.statistic("status", "VmHWM") >> 10)
}

/// The allocator's slack comes to some 30 MB however long the flood is, so the flood has to dwarf it.
#[test]
#[cfg(target_os = "linux")]
fn an_agent_that_floods_waits_for_the_daemon() {
    const FLOOD_MB: u64 = 300;
    let (before, after) = flood(|rig| {
        for read in (10..=FLOOD_MB).step_by(10) {
            until("the flood goes on", || rig.statistic("io", "rchar") >> 20 >= read);
        }
    });
    assert!(after < before + FLOOD_MB / 3, "it grew from {before} MB to {after} MB");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "takes 30 s"]
fn a_flood_of_30_s_leaves_the_daemon_under_200_mb() {
    let (_, peak) = flood(|_| std::thread::sleep(std::time::Duration::from_secs(30)));
    println!("the daemon's peak: {peak} MB");
    assert!(peak < 200);
}

#[test]
fn outputs_that_nobody_reads_hold_up_neither_mail_nor_a_shutdown() {
    let mut rig = Rig::new(&config("", "[sessions.held]"));
    assert!(
        Command::new("mkfifo").args(["output", "log"].map(|it| rig.path(it))).status().unwrap().success()
    );
    let open = |name| fs::File::options().read(true).write(true).open(rig.path(name)).unwrap();
    let _unread = [open("output"), open("log")];
    rig.start();
    rig.send("s", &("more than a pipe and a queue hold\n".repeat(30_000) + "and an unfinished line"));
    // Each refusal is logged with its session's id.
    let unknown = "x".repeat(250);
    (0..400).for_each(|_| assert_eq!(rig.inject(request(&unknown, "hi", "now"))["accepted"], false));
    rig.await_state(&rig.send("s", "next"), "delivered");
    rig.stop();
}

#[test]
fn steer_mail_enters_a_turn_between_its_steps_if_the_agent_can_take_it() {
    for (offers, unsteerable, in_turn) in
        [("steering", false, true), ("steering", true, false), ("", false, false)]
    {
        let rig = started(offers, "");
        ["tool", "hold"]
            .into_iter()
            .chain(unsteerable.then_some("unsteerable"))
            .for_each(|it| set_file(&rig, it, true));
        rig.await_state(&rig.send("s", "work"), "delivered");
        let plain = rig.send("s", "plain");
        let steer = id_in(&rig.inject(with(request("s", "left", "after_turn"), "steer", true)));
        set_file(&rig, "tool", false);
        until("the step is over", || rig.text("trace.jsonl").contains("tool_call") || offers.is_empty());
        if in_turn {
            rig.await_state(&steer, "delivered");
        }
        assert_eq!(prompts(&rig).len(), 1 + usize::from(in_turn));
        set_file(&rig, "hold", false);
        [plain, steer].iter().for_each(|id| rig.await_state(id, "delivered"));
        // Once the turn is over, either can go first.
        let mut heard = prompts(&rig);
        heard[1..].sort();
        assert_eq!(heard, ["work", "left", "plain"]);
        rig.judge();
    }
}
