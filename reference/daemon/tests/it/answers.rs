//! Waiting for a turn's end, and following events.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::{
    rig::{QUICK_EXPIRY, Rig, id_in, json_lines, repository, request, runtime, until, user, with},
    stand_in::{ready, set_file},
};

fn ask(rig: &Rig, text: &str) -> (i32, String, String) {
    let ran = rig.run(&["inject", "--session", "s", "--delivery", "now", "--wait", "--timeout", "2m", text]);
    (ran.code, ran.out, ran.err)
}

/// The events of a stream, as they come.
fn follow(rig: &Rig, last_id: u64) -> impl Iterator<Item = Value> + use<> {
    let lines =
        BufReader::new(rig.raw_stream("/v1/events", &format!("Last-Event-ID: {last_id}\r\n"))).lines();
    lines.filter_map(|line| serde_json::from_str(line.unwrap().strip_prefix("data: ")?).ok())
}

fn gist(event: Value) -> String {
    let words = ["type", "state", "end"].map(|field| event[field].as_str());
    Vec::from_iter(words.into_iter().flatten()).join(" ")
}

#[test]
fn inject_with_wait_prints_the_answer_and_exits_as_the_turn_ended() {
    let rig = ready("");
    let (code, out, err) = ask(&rig, "red \x1b[31m");
    assert_eq!((code, &*out), (0, "heard: red \\u{1b}[31m\n"), "{err}");
    assert!(err.starts_with("accepted"));
    let (code, _, err) = ask(&rig, "refusal");
    assert!(code == 1 && err.contains("did not complete: error") && err.contains("refusal"), "{err}");
    let (code, _, err) = ask(&rig, "crash");
    assert!(code == 1 && err.contains("did not complete: died"), "{err}");
}

#[test]
fn an_answer_outlasts_a_restart_and_a_turn_that_the_daemon_took_with_it_has_died() {
    let mut rig = ready("");
    let answered = rig.send("s", "first");
    assert_eq!(rig.run(&["wait", &answered]).out, "heard: first\n");
    set_file(&rig, "hold", true);
    let cut_off = rig.send("s", "second");
    rig.await_state(&cut_off, "delivered");
    assert_eq!(rig.run(&["wait", &cut_off, "--timeout", "50ms"]).code, 2);
    rig.kill();
    rig.start();
    assert_eq!(rig.run(&["wait", &answered]).out, "heard: first\n");
    let ran = rig.run(&["wait", &cut_off]);
    assert!(ran.code == 1 && ran.err.contains("died: the daemon stopped"), "{}", ran.err);
}

#[test]
fn a_wait_goes_on_across_a_restart_until_the_hooks_end_the_turn() {
    let mut rig = Rig::started("[sessions.s]\ncommand = ['true']");
    let mut waiter =
        rig.spawn("waiter", &["inject", "--session", "s", "--delivery", "now", "--wait", "--json", "hi"]);
    until("it has its receipt", || rig.text("waiter.err").contains("delivered"));
    rig.kill();
    until("it misses the daemon", || rig.text("waiter.err").contains("is gone"));
    rig.start();
    let behind = rig.send("s", "behind");
    rig.set("s", "idle");
    assert!(waiter.0.wait().unwrap().success());
    assert_eq!(json_lines(&rig.text("waiter.out"))[0]["turn"], json!({ "end": "completed" }));

    // The turn that a message only waited behind is not its own.
    rig.await_state(&behind, "delivered");
    assert!(rig.raw_get(&format!("/v1/messages/{behind}/wait?timeout_ms=1"), "").contains("pending"));
    rig.call("PUT", "sessions/s", Some(json!({ "state": "idle", "turn_end": "aborted" })));
    assert_eq!(rig.run(&["wait", &behind]).code, 1);
}

#[test]
fn a_long_wait_says_what_stands_in_the_way() {
    let rig = Rig::started("[sessions.s]\nacp = ['./misspelt']");
    let _waiter = rig.spawn("waiter", &["inject", "--session", "s", "--wait", "hi"]);
    until("it names the cause", || rig.text("waiter.err").contains(r#"cannot run "./misspelt""#));
    assert!(rig.text("waiter.err").contains("(asked for after_turn)"));
}

#[test]
fn a_wait_ends_when_its_mail_dies() {
    let rig = Rig::started(&format!("{QUICK_EXPIRY}[sessions.s]"));
    let (code, _, err) = ask(&rig, "to nobody");
    assert!(code == 1 && err.contains("is expired: the session has no door"), "{err}");
    assert_eq!(rig.run(&["wait", "nothing"]).code, 1);
}

#[test]
fn events_resume_after_the_last_one_seen_across_a_restart() {
    let mut rig = Rig::started("");
    let _printer = rig.spawn("events", &["events", "--after", "0", "--json"]);
    rig.set("s", "busy");
    rig.send("s", "one");
    let seen: Vec<_> = follow(&rig, 0).take(2).collect();
    until("they are printed", || json_lines(&rig.text("events.out")) == seen);
    rig.read("s");
    rig.kill();
    rig.start();
    let rest = follow(&rig, seen[1]["id"].as_u64().unwrap());
    rig.set("s", "idle");
    let rest: Vec<_> = rest.take(3).collect();
    let all = [seen, rest].concat();
    until("they are printed", || json_lines(&rig.text("events.out")) == all);
    let expected = ["session busy", "message waiting", "message read", "session idle", "turn completed"];
    assert_eq!(Vec::from_iter(all.into_iter().map(gist)), expected);
    assert_eq!(follow(&rig, 99).next().map(gist).unwrap(), "gap");
    assert!(rig.raw_get("/v1/events", "Last-Event-ID: soon\r\n").contains("invalid_request"));
}

#[test]
fn the_events_of_a_new_worker_with_quick_turns_are_whole_and_in_order() {
    let agent = repository().join("reference/daemon/tests/agent.py");
    let rig = Rig::started(&format!("[agents.quick]\nacp = ['python3', '{}']", agent.display()));
    rig.run(&["session", "add", "s", "--agent", "quick"]);
    assert_eq!(follow(&rig, 0).next().map(gist).unwrap(), "session busy");
    for _ in 0..20 {
        rig.await_session("idle");
        rig.inject(request("s", "hi", "immediate"));
    }
    rig.await_session("idle");
    rig.run(&["session", "remove", "s"]);
    let events = follow(&rig, 0).take_while(|event| event["type"] != "removed");
    let of_mail: Vec<_> = events.filter(|event| event["type"] != "session").map(gist).collect();
    assert_eq!(of_mail, ["message delivered", "turn completed"].repeat(20));
}

#[test]
fn a_reader_who_falls_behind_holds_up_nobody_and_is_told_of_the_gap() {
    let mut rig = Rig::new("");
    let serve = |rig: &mut Rig| rig.start_as(rig.command(&["serve", "--data", "data"]), &rig.path("socket"));
    serve(&mut rig);
    let _stalled = rig.raw_stream("/v1/events?after=0", "");
    let report = async |session: usize| {
        let mut client = inboxd::Client::connect(&rig.path("socket")).await.unwrap();
        for report in ["busy", "idle"].repeat(52).into_iter().map(|state| json!({ "state": state })) {
            client.call("PUT", &["sessions", &session.to_string()], Some(&report)).await.unwrap();
        }
    };
    runtime().block_on(futures_util::future::join_all((0..100).map(report)));
    rig.stop();
    serve(&mut rig);
    let mut events = follow(&rig, 0);
    let (gap, first) = (events.next().unwrap(), events.next().unwrap());
    assert_eq!(gap["type"], "gap");
    assert!((201..=401).contains(&first["id"].as_u64().unwrap()), "{first}");
}

#[test]
fn nobody_waits_on_follows_or_cancels_the_mail_of_another() {
    // A notice for alice's session is mail of hers alone.
    let config = format!("[sessions.mine]\n[sessions.hers]\nowner = 'alice'\nallow = ['{}']", user());
    let rig = Rig::started(&config);
    rig.set("mine", "ended");
    let sent = id_in(&rig.inject(with(
        with(request("mine", "hi", "now"), "notify_when_idle", true),
        "from",
        "hers",
    )));
    let (stem, serial) = sent.rsplit_once('-').unwrap();
    let notice = format!("{stem}-{}", serial.parse::<u64>().unwrap() + 1);
    assert!(rig.text("trace.jsonl").contains(&notice));
    for (method, route) in [("GET", ""), ("GET", "/wait"), ("POST", "/cancel"), ("POST", "/retry")] {
        assert_eq!(
            rig.call(method, &format!("messages/{notice}{route}"), None).1["error"],
            "unknown_message"
        );
    }
    rig.set("mine", "busy");
    let events: Vec<_> = follow(&rig, 0).take_while(|event| event["state"] != "busy").collect();
    assert!(events.len() == 3 && events.iter().all(|event| event["session_id"] == "mine"), "{events:?}");
}
