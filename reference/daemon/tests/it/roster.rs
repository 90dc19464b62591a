//! Sessions that come and go: by `session add` and `session remove`, and by a reload of the config.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::rig::{QUICK_DOOR, Rig, id_in, repository, request, until, with};

fn stand_in() -> String {
    format!("acp = ['python3', '{}']\n", repository().join("reference/daemon/tests/agent.py").display())
}

fn reload(rig: &Rig, config: &str) {
    let reloads = || rig.text("log").matches("reload").count();
    let before = reloads();
    fs::write(rig.path("config.toml"), config).unwrap();
    rig.signal(Signal::HUP);
    until("the file is read again", || reloads() > before);
}

#[test]
fn an_added_worker_outlasts_a_restart_and_its_mail_is_accounted_for_when_it_is_removed() {
    let mut rig = Rig::started(&format!("[agents.worker]\n{}", stand_in()));
    fs::create_dir(rig.path("project")).unwrap();
    for _ in 0..2 {
        assert_eq!(
            rig.run(&["session", "add", "w", "--agent", "worker", "--cwd", "project"]).out,
            "w is added\n"
        );
    }
    assert_eq!(rig.run(&["wait", &rig.send("w", "one")]).out, "heard: one\n");
    rig.stop();
    rig.start();
    fs::write(rig.path("project/hold"), "").unwrap();
    let running = rig.send("w", "two");
    rig.await_state(&running, "delivered");
    rig.set("home", "busy");
    let waiting = id_in(&rig.inject(with(
        with(request("w", "three", "now"), "from", "home"),
        "notify_when_idle",
        true,
    )));
    let listed = rig.run(&["sessions"]).out;
    assert!(listed.lines().nth(2).unwrap().ends_with("1        the session is busy"), "{listed}");

    fs::remove_file(rig.path("project/saved")).unwrap();
    assert_eq!(rig.run(&["session", "remove", "w"]).out, format!("w is removed\nwithdrawn {waiting}\n"));
    assert!(rig.path("project/saved").exists(), "the agent still runs");
    assert_eq!(rig.status(&running)["turn"]["end"], "died");
    assert!(rig.run(&["wait", &waiting]).err.ends_with("is cancelled: its session was removed\n"));
    for _ in 0..2 {
        assert_eq!(rig.inject(request("w", "four", "now"))["reason"], "unknown_session");
        assert_eq!(rig.get("sessions")["sessions"].as_array().unwrap().len(), 1);
        rig.stop();
        rig.start();
    }
    fs::remove_file(rig.path("project/hold")).unwrap();
    rig.run(&["session", "add", "w", "--agent", "worker", "--cwd", "project"]);
    assert_eq!(rig.run(&["wait", &rig.send("w", "five")]).out, "heard: five\n");
    assert_eq!(rig.text("project/prompts.jsonl").lines().count(), 3);
    rig.judge();
}

#[test]
fn a_worker_whose_template_goes_says_so_until_it_is_back() {
    let config = "[agents.worker]\ncommand = ['~/door']";
    let rig = Rig::started(config);
    std::os::unix::fs::symlink("/usr/bin/true", rig.path("door")).unwrap();
    rig.run(&["session", "add", "w", "--agent", "worker"]);
    reload(&rig, "");
    assert!(rig.run(&["sessions"]).out.contains("has no [agents.worker]"));
    reload(&rig, config);
    assert!(rig.get("sessions")["sessions"][0]["detail"].is_null());
    assert_eq!(rig.inject(request("w", "hi", "immediate"))["reason"], "delivered");
}

#[test]
fn senders_who_asked_are_told_of_a_removal_though_they_are_the_same_user() {
    let rig = Rig::started("");
    ["s", "home"].into_iter().for_each(|session| rig.set(session, "busy"));
    for flag in ["notify_undelivered", "notify_when_idle"] {
        rig.inject(with(with(request("s", "hi", "now"), "from", "home"), flag, true));
    }
    assert!(rig.run(&["messages", "s"]).out.contains("@a in a/home: waiting\n"));
    rig.run(&["session", "remove", "s"]);
    let notices = rig.get("sessions/home/messages")["messages"].take();
    assert_eq!((&notices[0]["notice"], &notices[1]["undelivered"]), (&json!("ended"), &json!("cancelled")));
    rig.judge();
}

#[test]
fn mail_in_an_open_offer_of_a_removed_session_is_withdrawn_when_that_fails() {
    let rig = Rig::started(
        "[agents.slow]\ncommand = ['sh', '-c', 'touch begun; until [ -e fail ]; do sleep 0.02; done; exit 1']",
    );
    rig.run(&["session", "add", "s", "--agent", "slow"]);
    let [offered, behind] = ["offered", "behind"].map(|text| rig.send("s", text));
    until("the offer is at its door", || rig.path("begun").exists());
    assert_eq!(rig.call("DELETE", "sessions/s", None).1["withdrawn"], json!([behind]));
    fs::write(rig.path("fail"), "").unwrap();
    assert!(rig.run(&["wait", &offered]).err.ends_with("is cancelled: its session was removed\n"));
    rig.judge();
}

#[test]
fn a_removed_session_without_mail_is_forgotten_at_the_next_start() {
    let mut rig = Rig::started("");
    rig.set("s", "idle");
    assert_eq!(rig.call("DELETE", "sessions/s", None).1["withdrawn"], json!([]));
    rig.stop();
    rig.start();
    assert_eq!(rig.call("DELETE", "sessions/s", None).0, 404);
    rig.judge();
}

#[test]
fn nobody_adds_what_the_config_does_not_give_them_or_removes_what_is_not_theirs() {
    let rig = Rig::started(
        "[agents.mine]\ncommand = ['true']\n[agents.other]\ncommand = ['true']\n\
         [agents.hers]\ncommand = ['true']\nowner = 'alice'\n[sessions.fixed]\n[sessions.hers]\nowner = 'alice'",
    );
    let new = |id: &str, agent: &str| json!({ "session_id": id, "agent": agent });
    for (body, status) in [
        (new("s", "mine"), 200),
        (new("s", "other"), 409),
        (new("fixed", "mine"), 409),
        (new("hers", "mine"), 403),
        (new("t", "hers"), 403),
        (new("t", "nosuch"), 404),
        (new("", "mine"), 400),
        (with(new("t", "mine"), "cwd", "."), 400),
        (with(new("t", "mine"), "cwd", "/no/such/folder"), 400),
        (with(new("t", "mine"), "command", json!(["true"])), 400),
    ] {
        assert_eq!(rig.call("POST", "sessions", Some(body.clone())).0, status, "{body}");
    }
    assert_eq!(rig.inject(request("s", "hi", "immediate"))["reason"], "delivered");
    assert_eq!(
        ["fixed", "hers", "t"].map(|id| rig.call("DELETE", &format!("sessions/{id}"), None).0),
        [409, 403, 404]
    );
}

#[test]
fn sighup_puts_a_good_config_in_force_and_leaves_the_old_one_for_a_bad() {
    let agent = format!("[sessions.agent]\n{}", stand_in());
    let mut rig = Rig::started(&agent);
    rig.await_session("idle");
    reload(
        &rig,
        &format!("{agent}allow = ['bob']\n[sessions.new]\n{QUICK_DOOR}\n[params]\nqueue_capacity = 1"),
    );
    assert_eq!(rig.inject(request("new", "one", "immediate"))["reason"], "delivered");
    assert_eq!(rig.get("sessions")["sessions"][0]["allow"], json!(["bob@a"]));
    assert!(rig.text("log").contains("next start key=\"params\""), "{}", rig.text("log"));

    reload(&rig, "[sessions.new]\ncomand = ['true']");
    assert!(rig.text("log").contains("unknown field `comand`"));
    assert_eq!(rig.inject(request("new", "two", "immediate"))["reason"], "delivered");
    assert!(!rig.path("saved").exists(), "an agent whose door is unchanged was restarted");

    reload(&rig, "");
    assert!(rig.path("saved").exists());
    let left = &rig.get("sessions")["sessions"][0];
    assert_eq!((&left["state"], &left["allow"]), (&json!("ended"), &json!([])));
    let kept = rig.send("agent", "kept");
    reload(&rig, &agent);
    assert_eq!(rig.run(&["wait", &kept]).out, "heard: kept\n");
    rig.stop();
    rig.judge();
}
