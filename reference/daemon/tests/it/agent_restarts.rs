//! What an agent gets, and does not get, when it or the daemon starts again.

use std::fs;

use rustix::process::{Pid, Signal, test_kill_process};

use crate::{
    rig::{QUICK_EXPIRY, Rig, id_in, request, until, with},
    stand_in::{QUICK_PAUSES, config, conversation, prompts, ready, set_file, started},
};

fn restart(rig: &mut Rig) {
    rig.stop();
    rig.start();
    rig.await_session("idle");
}

/// A stopped daemon with expired mail for its agent.
fn with_expired(offers: &str, settings: &str, texts: &[&str]) -> Rig {
    let mut rig = Rig::new(&config(offers, &format!("{QUICK_EXPIRY}{settings}")));
    set_file(&rig, "broken", true);
    rig.start();
    let ids: Vec<_> = texts.iter().map(|text| rig.send("s", text)).collect();
    ids.iter().for_each(|id| rig.await_state(id, "expired"));
    rig.stop();
    set_file(&rig, "broken", false);
    rig
}

#[test]
fn an_agent_that_starts_gets_its_unread_mail_first_and_a_kill_neither_loses_nor_doubles_it() {
    let mut rig = with_expired("resume", "", &["brood", "two"]);
    set_file(&rig, "hold", true);
    rig.start();
    until("the first turn runs", || prompts(&rig) == ["brood"]);
    let later = rig.send("s", "three");
    rig.kill();
    set_file(&rig, "hold", false);
    rig.start();
    rig.await_state(&later, "delivered");
    assert_eq!(conversation(&rig, 1), ["brood", "two", "three"]);
    rig.judge();
}

#[test]
fn mail_behind_a_stranded_message_can_still_be_cancelled_or_go_stale() {
    let mut rig = with_expired("", "[sessions.lead]", &["brood", "withdrawn", "second"]);
    // The mail must wait, so the session has no door for now.
    let with_agent = rig.text("config.toml");
    fs::write(rig.path("config.toml"), "machine = 'a'\n[sessions.s]").unwrap();
    rig.start();
    rig.set("s", "busy");
    let [cancelled, last] = ["cancelled", "last"].map(|text| rig.send("s", text));
    rig.set("lead", "busy");
    let hasty = with(with(request("s", "hasty", "after_turn"), "expires_in_ms", 2_000), "from", "lead");
    let hasty = id_in(&rig.inject(with(hasty, "notify_undelivered", true)));
    rig.stop();
    fs::write(rig.path("config.toml"), with_agent).unwrap();
    set_file(&rig, "hold", true);
    rig.start();
    until("the first turn runs", || prompts(&rig) == ["brood"]);

    assert_eq!(rig.status(&last)["state"], "waiting");
    let expired = rig.get("sessions/s/messages")["messages"][1]["message_id"].clone();
    for id in [expired.as_str().unwrap(), &cancelled] {
        assert_eq!(rig.run(&["cancel", id]).out, "cancelled\n");
    }
    rig.await_state(&hasty, "stale");
    assert_eq!(rig.get("sessions/lead/messages")["messages"][0]["undelivered"], "stale");
    set_file(&rig, "hold", false);
    rig.await_state(&last, "delivered");
    assert_eq!(prompts(&rig), ["brood", "second", "last"]);
    rig.judge();
}

#[test]
fn unread_mail_that_a_starting_agent_refuses_is_kept_for_a_new_conversation_past_its_retention() {
    let mut rig = with_expired("resume", "key_retention_ms = 50", &["refuse"]);
    rig.start();
    rig.await_session("idle");
    until("the core has dropped it", || rig.get("sessions/s/messages")["messages"][0].is_null());
    restart(&mut rig);
    assert_eq!(prompts(&rig), ["refuse"]);
    fs::remove_file(rig.path("conversation-1.jsonl")).unwrap();
    restart(&mut rig);
    assert_eq!(prompts(&rig), ["refuse", "refuse"]);
    assert!(rig.text("log").contains("cannot resume, and begins anew"));
}

#[test]
fn an_agent_is_restarted_and_a_message_that_crashes_it_is_tried_only_once_more() {
    let rig = ready("");
    assert_eq!(rig.inject(request("s", "crash", "now"))["reason"], "unconfirmed");
    rig.send("s", "next");
    until("the next message goes in", || prompts(&rig).contains(&"next".into()));
    assert_eq!(prompts(&rig), ["crash", "crash", "next"]);
    rig.judge();
}

#[test]
fn a_conversation_goes_on_and_gets_nothing_that_may_be_in_it() {
    for offers in ["resume", "load"] {
        let mut rig = started(offers, QUICK_PAUSES);
        let unsure = ["unpaid", "crash"].map(|text| rig.send("s", text));
        rig.await_state(&rig.send("s", "third"), "delivered");
        rig.kill();
        rig.start();
        rig.await_state(&rig.send("s", "fourth"), "delivered");
        assert_eq!(conversation(&rig, 1), ["unpaid", "crash", "third", "fourth"]);
        unsure.iter().for_each(|id| assert_eq!(rig.status(id)["state"], "unconfirmed"));
        assert!(!rig.text("output").contains("replayed"));
        rig.judge();
    }
}

#[test]
fn mail_that_may_be_in_a_conversation_stays_out_of_it_when_expired_mail_is_read() {
    let mut rig = started("resume", QUICK_EXPIRY);
    rig.await_session("idle");
    set_file(&rig, "broken", true);
    rig.send("s", "crash");
    rig.await_state(&rig.send("s", "expired"), "expired");
    set_file(&rig, "broken", false);
    restart(&mut rig);
    assert_eq!(prompts(&rig), ["crash", "expired"]);
}

#[test]
fn a_new_conversation_begins_if_the_config_says_so_or_the_old_one_cannot_be_opened() {
    let mut rig = started("resume", "resume = false");
    rig.await_session("idle");
    restart(&mut rig);
    assert!(rig.path("conversation-2.jsonl").exists());

    fs::write(rig.path("config.toml"), config("resume", "")).unwrap();
    set_file(&rig, "corrupt", true);
    restart(&mut rig);
    assert_eq!(rig.text("log").matches("the agent ended").count(), 3);
    assert!(rig.path("conversation-3.jsonl").exists());
}

#[test]
fn mail_that_was_seen_to_go_in_late_is_not_handed_over_again() {
    let mut rig = ready("timeout_ms = 100");
    set_file(&rig, "hold", true);
    assert_eq!(rig.inject(request("s", "brood", "now"))["reason"], "unconfirmed");
    set_file(&rig, "hold", false);
    rig.await_session("idle");
    for _ in 0..2 {
        restart(&mut rig);
        assert_eq!(prompts(&rig), ["brood"]);
    }
    rig.judge();
}

#[test]
fn a_turn_that_dies_with_the_daemon_is_told_as_ended() {
    let ends: [fn(&mut Rig); 2] = [Rig::stop, Rig::kill];
    for (text, end) in ["task", "brood"].into_iter().zip(ends) {
        let mut rig = started("resume", "[sessions.watcher]");
        set_file(&rig, "hold", true);
        let watched =
            with(with(request("s", text, "after_turn"), "notify_when_idle", true), "from", "watcher");
        id_in(&rig.inject(watched));
        until("the turn runs", || prompts(&rig) == [text]);
        end(&mut rig);
        rig.start();
        rig.await_session("idle");
        let notices = rig.get("sessions/watcher/messages")["messages"].clone();
        assert_eq!((&notices[0]["notice"], notices[1].is_null()), (&"ended".into(), true), "{text}");
        rig.judge();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_bytes_written_for_a_backlog_grow_with_it_and_no_faster() {
    let [few, many] = [5, 50].map(|count| {
        let text = "x".repeat(20_000);
        let mut rig = with_expired("", "", &vec![text.as_str(); count]);
        let untraced = rig.command(&["serve", "--data", "data", "--config", "config.toml"]);
        rig.start_as(untraced, &rig.path("socket"));
        rig.await_session("idle");
        assert_eq!(prompts(&rig).len(), count);
        rig.statistic("io", "wchar")
    });
    println!("bytes written: {few} for 5 messages, {many} for 50");
    assert!(many <= 12 * few);
}

#[test]
fn no_door_outlives_the_daemon_and_a_hangup_stops_neither() {
    let stubborn = "['sh', '-c', 'trap \"\" TERM; sleep 600 & echo $! > $INBOXD_SESSION.pid; wait']";
    let mut rig =
        Rig::started(&format!("[sessions.s]\nacp = {stubborn}\n[sessions.t]\ncommand = {stubborn}"));
    rig.send("t", "hi");
    let pid = |file: &str| rig.text(file).trim().parse().ok().and_then(Pid::from_raw);
    until("both doors run", || pid("s.pid").and(pid("t.pid")).is_some());
    let doors = ["s.pid", "t.pid"].map(|file| pid(file).unwrap());
    // Where nobody reaps an orphan, it stays as a zombie.
    let is_zombie = |door: Pid| {
        fs::read_to_string(format!("/proc/{}/stat", door.as_raw_pid())).is_ok_and(|stat| stat.contains(") Z"))
    };
    let runs = |door: &Pid| test_kill_process(*door).is_ok() && !is_zombie(*door);
    rig.signal(Signal::HUP);
    rig.get("sessions");
    assert!(doors.iter().all(runs));
    rig.kill();
    until("the doors are gone", || !doors.iter().any(runs));
}

#[test]
fn unconfirmed_mail_that_goes_stale_says_that_it_may_have_arrived() {
    let rig = ready(QUICK_PAUSES);
    let id = id_in(&rig.inject(with(request("s", "unpaid", "now"), "expires_in_ms", 500)));
    rig.await_state(&id, "stale");
    assert_eq!(rig.status(&id)["detail"], "it may have arrived before");
}
