//! The commands that call the daemon.

use serde_json::{Value, json};

use crate::rig::{QUICK_EXPIRY, Rig, id_in, ran, texts, user};

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn inject_exits_0_if_accepted_1_if_rejected_and_2_with_no_receipt() {
    let mut rig = Rig::started("");
    assert_eq!(rig.run(&words("session set s --state busy")).out, "s is busy\n");
    let accepted = rig.run(&words("inject --session s --delivery now hi"));
    assert_eq!(accepted.code, 0);
    assert!(accepted.out.starts_with("accepted  downgraded_busy\nmessage   a-"), "{}", accepted.out);
    let rejected = rig.run(&words("inject --session s --delivery now --strict hi"));
    assert_eq!((rejected.code, &*rejected.out), (1, "rejected  busy\ndelivery  none (asked for now)\n"));
    rig.stop();
    let lost = rig.run(&words("inject --session s --delivery now --json hi"));
    assert_eq!((lost.code, &*lost.out), (2, ""));
    assert!(lost.err.contains("Is `inboxd serve` running"), "{}", lost.err);
}

#[test]
fn every_field_of_the_request_has_a_flag() {
    let rig = Rig::started("[sessions.mine]");
    let line = "inject --json --session s --delivery now --key k --machine b --notify-when-idle --from mine \
                --notify-undelivered --steer --expires-in 1h --user-turn --source ci --importance high -";
    let text = "-\u{feff}two\r\nlines\n";
    let send =
        || serde_json::from_str::<Value>(&ran(rig.command(&words(line)), text.as_bytes()).out).unwrap();
    let id = id_in(&send());
    assert_eq!(send()["idempotency_status"], "skipped_duplicate");
    let status: Value = serde_json::from_str(&rig.run(&["status", &id, "--json"]).out).unwrap();
    let expected = json!({
        "machine": "b", "session_id": "s", "kind": "user_turn", "text": text, "source": "ci", "importance": "high",
        "notify": { "machine": "a", "session_id": "mine" },
        "bounce_to": { "machine": "a", "session_id": "mine" }, "steer": true, "expires_in_ms": 3_600_000,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&status[field], value, "{field}");
    }
}

#[test]
fn standard_input_that_is_no_text_or_too_much_is_named() {
    let rig = Rig::started("[sessions.s]");
    let send = |input: &[u8]| ran(rig.command(&words("inject --session s --delivery now -")), input);
    let latin = send(b"caf\xe9");
    assert!(latin.code == 2 && latin.err.contains("not UTF-8"), "{}", latin.err);
    let endless = send(&vec![b'y'; 20 << 20]);
    assert!(endless.code == 1 && endless.out.starts_with("rejected  too_large"), "{}", endless.err);
    assert!(rig.read("s").is_empty());
}

#[test]
fn each_command_prints_for_people_or_as_json() {
    let rig = Rig::started(QUICK_EXPIRY);
    assert_eq!(rig.run(&["sessions"]).out, "You have no sessions.\n");
    let set = rig.run(&words("session set a/b?c --state idle --turn-end aborted --draft --allow bob,eve@b"));
    assert_eq!(set.out, "a/b?c is idle, with a draft\n");
    let listed = rig.run(&["sessions"]).out;
    let row = format!("a/b?c idle yes {}@a bob@a, eve@b", user());
    assert_eq!(listed.lines().nth(1).unwrap().split_whitespace().take(6).collect::<Vec<_>>(), words(&row));
    rig.run(&["session", "set", "--session", "a/b?c", "--state", "idle", "--allow", ""]);
    assert_eq!(rig.get("sessions")["sessions"][0]["allow"], json!([]));

    let text = "red \x1b[31m\nsecond line";
    let id = rig.send("a/b?c", text);
    rig.await_state(&id, "expired");
    assert!(rig.run(&["status", &id]).out.contains("state     expired\ndetail    the session has no door"));
    assert!(rig.run(&["expired"]).out.lines().nth(1).unwrap().starts_with(&id));
    let letter = format!("message {id} from {}@a\n  red \\u{{1b}}[31m\n  second line\n", user());
    assert_eq!(rig.run(&["read", "a/b?c"]).out, letter);
    assert_eq!(rig.run(&["read", "a/b?c", "--json"]).out, "{\"messages\":[]}\n");
    assert_eq!(texts(&serde_json::from_str(&rig.run(&["messages", "a/b?c", "--json"]).out).unwrap()), [text]);

    let unknown = rig.run(&["read", "nobody"]);
    assert_eq!((unknown.code, &*unknown.err), (1, "error: there is no session \"nobody\"\n"));
    let endless = rig.run(&["sessions", "--timeout", "18446744073709551615s 1000ms"]);
    assert!(endless.code == 2 && endless.err.contains("too long"), "{}", endless.err);
    assert!(rig.run(&["completions", "bash"]).out.contains("--notify-when-idle"));
}
