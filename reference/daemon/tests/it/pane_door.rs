//! The tmux door, with a stand-in for an agent's terminal program.

use serde_json::Value;

use crate::{
    rig::{Rig, id_in, json_lines, request, until, with},
    stand_in::{QUICK_PAUSES, set_file},
    terminal::{DOOR, Terminal},
};

const PROGRAM: [&str; 2] = ["python3", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/terminal.py")];

/// The terminal comes last, so that it is dropped while its folder is still there.
fn ready(settings: &str) -> (Rig, Terminal) {
    let mut rig = Rig::new(&format!("machine = 'a'\n[sessions.s]\n{DOOR}\nprompt = '> '\n{settings}"));
    let terminal = Terminal::new(&rig, &PROGRAM);
    terminal.await_text("Ask anything");
    rig.start();
    rig.await_session("idle");
    (rig, terminal)
}

/// What was submitted, without its heading.
fn submitted(rig: &Rig) -> Vec<String> {
    let text = |line: Value| line.as_str().unwrap().splitn(2, "\"} ").last().unwrap().to_owned();
    json_lines(&rig.text("submitted.jsonl")).into_iter().map(text).collect()
}

#[track_caller]
fn await_reason(rig: &Rig, id: &str, reason: &str) {
    until(&format!("{id} waits since {reason}"), || {
        rig.status(id)["detail"].as_str().is_some_and(|detail| detail.contains(reason))
    });
}

#[test]
fn mail_is_pasted_between_turns_and_the_state_comes_from_the_screen() {
    let (rig, _terminal) = ready("");
    set_file(&rig, "hold", true);
    let first = rig.inject(request("s", "/one\r\n\ttwo größer 😀;\n", "now"));
    assert_eq!(first["reason"], "delivered");
    assert_eq!(rig.inject(request("s", "never", "immediate"))["reason"], "busy");
    assert_eq!(rig.run(&["session", "set", "s", "--state", "idle"]).code, 1);
    let typed = id_in(&rig.inject(with(request("s", "as typed", "after_turn"), "kind", "user_turn")));
    set_file(&rig, "hold", false);
    assert_eq!(rig.run(&["wait", &typed]).code, 0);
    assert_eq!(submitted(&rig), ["/one\n\ttwo größer 😀;\n[end of message]", "as typed"]);
    assert!(rig.text("submitted.jsonl").starts_with(r#""Inbox message {\"message_id\":\"a-"#));
    assert_eq!(rig.status(&id_in(&first))["turn"]["end"], "completed");
    rig.judge();
}

#[test]
fn mail_of_any_kind_waits_for_a_draft_a_dialog_and_copy_mode_with_no_attempt_counted() {
    let (rig, terminal) = ready(QUICK_PAUSES);
    let obstacles: [(&[&str], &str, &[&str]); 4] = [
        (&["send-keys", "half a thought"], "a draft", &["send-keys", "C-u"]),
        (&["send-keys", "  "], "a draft", &["send-keys", "C-u"]),
        (&["copy-mode"], "copy mode", &["send-keys", "-X", "cancel"]),
        (&["send-keys", "ask", "Enter"], "a dialog", &["send-keys", "n"]),
    ];
    for (begin, reason, end) in obstacles {
        terminal.run(begin);
        rig.await_session("busy");
        assert_eq!(rig.inject(request("s", "never", "immediate"))["reason"], "busy");
        let ids = ["message", "user_turn"]
            .map(|kind| id_in(&rig.inject(with(request("s", kind, "now"), "kind", kind))));
        await_reason(&rig, &ids[0], reason);
        terminal.run(end);
        for id in ids {
            rig.await_state(&id, "delivered");
            assert_eq!(rig.status(&id)["failures"], 0);
        }
        rig.await_session("idle");
    }
    let round = ["message", "user_turn"];
    assert_eq!(submitted(&rig), [&round[..], &round, &round, &["ask"], &round].concat());
    assert_eq!(rig.text("answer"), "n");
    rig.judge();
}

#[test]
fn a_key_in_an_attached_terminal_holds_mail_up_though_the_screen_does_not_show_it() {
    let (rig, terminal) = ready("");
    // A pane of the same server plays the person's terminal.
    terminal.open("person", &["env", "-u", "TMUX", "tmux", "-S", "tmux", "attach", "-t", "=work"]);
    until("the keys are noticed", || {
        terminal.run(&["send-keys", "-t", "=person:", "C-u"]);
        rig.get("sessions")["sessions"][0]["detail"] == "someone is typing in the pane"
    });
    rig.await_state(&rig.send("s", "once they pause"), "delivered");
    assert_eq!(submitted(&rig), ["once they pause"]);
}

#[test]
fn a_turn_ends_though_the_next_draft_is_already_there() {
    let (rig, terminal) = ready("");
    set_file(&rig, "hold", true);
    let id = id_in(&rig.inject(request("s", "task", "now")));
    terminal.press(&["typed ahead"]);
    set_file(&rig, "hold", false);
    assert_eq!(rig.run(&["wait", &id]).code, 0);
    terminal.await_text("> typed ahead");
}

#[test]
fn control_characters_arrive_as_words_and_a_text_that_is_too_long_does_not() {
    let (rig, _terminal) = ready("");
    let hostile = "a\x1b[201~\rrm -rf\x03\x04\u{9b}\x1b]0;title\x07 z";
    assert_eq!(rig.inject(request("s", hostile, "now"))["reason"], "delivered");
    rig.await_session("idle");
    assert_eq!(submitted(&rig), [r"a\u{1b}[201~\rrm -rf\u{3}\u{4}\u{9b}\u{1b}]0;title\u{7} z"]);

    let huge = "x".repeat(1 << 20);
    assert_eq!(rig.inject(request("s", &huge, "immediate"))["reason"], "unavailable");
    let id = rig.send("s", &huge);
    await_reason(&rig, &id, "too long to paste: the limit is 256 KiB");
    assert_eq!(rig.read("s"), [huge]);
    assert!(!rig.get("sessions").to_string().contains("too long"));
    let long = "a long line ".repeat(2_000) + "end";
    rig.await_state(&rig.send("s", &long), "delivered");
    assert_eq!(submitted(&rig)[1..], [long]);
    rig.judge();
}

#[test]
fn enter_is_pressed_once_more_and_a_text_that_stays_in_the_input_is_unconfirmed() {
    let (rig, _terminal) = ready("");
    set_file(&rig, "slow", true);
    assert_eq!(rig.inject(request("s", "one", "now"))["reason"], "delivered");
    assert_eq!(submitted(&rig), ["one"]);

    let (rig, _terminal) = ready("timeout_ms = 500");
    set_file(&rig, "deaf", true);
    let receipt = rig.inject(request("s", "two", "now"));
    assert_eq!(receipt["reason"], "unconfirmed");
    await_reason(&rig, &id_in(&receipt), "not seen to be submitted");
    await_reason(&rig, &rig.send("s", "three"), "not seen to be submitted");
    assert!(submitted(&rig).is_empty());
    rig.judge();
}

#[test]
fn a_pane_that_is_gone_has_ended_and_no_pane_of_a_like_name_gets_its_mail() {
    let (rig, terminal) = ready(QUICK_PAUSES);
    terminal.open("work-2", &PROGRAM);
    terminal.run(&["kill-session", "-t", "=work"]);
    rig.await_session("ended");
    let id = rig.send("s", "for the first");
    await_reason(&rig, &id, "the pane is gone: can't find");
    until("it has failed", || rig.status(&id)["failures"] != 0);
    assert!(submitted(&rig).is_empty());
    terminal.open("work", &PROGRAM);
    rig.await_state(&id, "delivered");
    assert_eq!(terminal.run(&["list-buffers"]), "");
    rig.judge();
}

#[test]
fn a_full_screen_program_and_a_prompt_that_never_matches_get_nothing_and_are_named() {
    let editor = r"printf '\033[?1049h> \nhello'; cat > typed";
    for (program, reason) in
        [(editor, "a full-screen program"), ("printf '$ '; cat > typed", "does not match")]
    {
        let mut rig = Rig::new(&format!("[sessions.s]\n{DOOR}\nprompt = '> '"));
        let _terminal = Terminal::new(&rig, &["sh", "-c", program]);
        rig.start();
        let id = rig.send("s", "hi");
        await_reason(&rig, &id, reason);
        assert_eq!((&rig.status(&id)["failures"], rig.text("typed").as_str()), (&0.into(), ""));
    }
}

#[test]
fn an_editor_that_shows_the_like_of_the_prompt_gets_nothing() {
    let mut rig = Rig::new(&format!("[sessions.s]\n{DOOR}\nprompt = '> '"));
    let terminal = Terminal::new(
        &rig,
        &["sh", "-c", r"printf '> '; read _; printf '\033[?1049hquote\n> '; cat > typed"],
    );
    rig.start();
    rig.await_session("idle");
    terminal.press(&["Enter"]);
    terminal.await_text("quote");
    await_reason(&rig, &rig.send("s", "hi"), "a full-screen program");
    assert_eq!(rig.text("typed"), "");
}

#[test]
fn a_config_that_cannot_read_a_pane_is_refused() {
    for (keys, cause) in [
        ("tmux = 'work'", "needs a `preset` or a `prompt`"),
        ("tmux = ''\npreset = 'pi'", "names no pane"),
        ("tmux = 'work'\nprompt = '('", "`prompt` is not a regular expression"),
        ("tmux = 'work'\npreset = 'vim'", "expected one of `claude-code`"),
        ("command = ['true']\nprompt = '>'", "`prompt` is for a `tmux` door"),
        ("command = ['true']\ntmux = 'work'", "one door"),
    ] {
        let socket = if keys.contains("tmux") { "\ntmux_socket = 'tmux'" } else { "" };
        let rig = Rig::new(&format!("[sessions.s]\n{keys}{socket}"));
        let ran = crate::rig::ran(rig.serve_command(), b"");
        assert!(ran.code == 2 && ran.err.contains(cause), "{}", ran.err);
    }
}
