//! Mail that is cancelled, goes stale, bounces, or is sent again.

use std::fs;

use crate::rig::{QUICK_DOOR, QUICK_EXPIRY, Rig, id_in, request, until, with};

#[test]
fn cancel_exits_0_only_if_the_message_will_never_have_arrived() {
    let mut rig = Rig::started("[sessions.unsure]\ncommand = ['sh', '-c', 'exit 82']");
    rig.set("s", "busy");
    let [cancelled, kept] = ["cancelled", "kept"].map(|text| rig.send("s", text));
    let cancel = |rig: &Rig, id: &str| {
        let ran = rig.run(&["cancel", id]);
        (ran.code, ran.out.split([':', '\n']).next().unwrap().to_owned())
    };
    assert_eq!(cancel(&rig, &cancelled), (0, "cancelled".into()));
    rig.kill();
    rig.start();
    assert_eq!(cancel(&rig, &cancelled), (0, "cancelled".into()));
    assert!(rig.run(&["wait", &cancelled]).err.ends_with("is cancelled\n"));
    assert_eq!(rig.read("s"), ["kept"]);
    assert_eq!(cancel(&rig, &kept), (1, "too_late".into()));
    let unsure = id_in(&rig.inject(request("unsure", "hi", "now")));
    assert_eq!(cancel(&rig, &unsure), (1, "unconfirmed".into()));
    assert_eq!(rig.status(&unsure)["state"], "withdrawn");
    assert_eq!(cancel(&rig, "nothing"), (1, String::new()));
    rig.judge();
}

#[test]
fn a_cancel_waits_for_an_open_offer_but_not_for_ever() {
    let door = "command = ['sh', '-c', 'until [ -s $INBOXD_SESSION ]; do sleep 0.02; done; exit $(cat $INBOXD_SESSION)']";
    let rig = Rig::started(&format!("[sessions.takes]\n{door}\n[sessions.busy]\n{door}"));
    let [taken, refused] = ["takes", "busy"].map(|session| rig.send(session, "hi"));
    assert!(rig.run(&["cancel", &taken]).out.starts_with("in_flight"));
    for (session, id, exit, outcome) in
        [("takes", taken, "0", "too_late"), ("busy", refused, "80", "cancelled")]
    {
        let cancels = || rig.text("trace.jsonl").matches(r#""in_flight""#).count();
        let before = cancels();
        let mut cancel = rig.spawn("cancel", &["cancel", &id]);
        until("the cancel has met the offer", || cancels() > before);
        fs::write(rig.path(session), exit).unwrap();
        cancel.0.wait().unwrap();
        assert!(rig.text("cancel.out").starts_with(outcome), "{}", rig.text("cancel.out"));
    }
    rig.judge();
}

#[test]
fn mail_past_its_deadline_goes_stale_and_its_sender_is_told() {
    let rig = Rig::started("");
    ["s", "home"].into_iter().for_each(|session| rig.set(session, "busy"));
    let line =
        "inject --session s --delivery now --expires-in 20ms --notify-undelivered --from home --wait hi";
    let ran = rig.run(&Vec::from_iter(line.split(' ')));
    assert!(ran.code == 1 && ran.err.ends_with("is stale\n"), "{}", ran.err);
    assert_eq!(rig.get("sessions/home/messages")["messages"][0]["undelivered"], "stale");
    assert!(rig.read("s").is_empty());
    assert_eq!(rig.inject(with(request("s", "hi", "now"), "expires_in_ms", 0))["reason"], "invalid_request");
    rig.judge();
}

#[test]
fn retry_files_one_copy_of_dead_mail_and_a_rejection_leaves_it_as_it_was() {
    let rig = Rig::started(&format!("{QUICK_EXPIRY}queue_capacity = 1\n[sessions.s]"));
    let id = id_in(&rig.inject(with(request("s", "again", "now"), "importance", "high")));
    rig.await_state(&id, "expired");
    rig.set("s", "busy");
    let in_the_way = rig.send("s", "in the way");
    let retry = |id: &str| rig.call("POST", &format!("messages/{id}/retry"), None);
    assert_eq!(retry(&in_the_way).1["error"], "conflict");
    assert_eq!((retry(&id).0, &rig.status(&id)["state"]), (429, &"expired".into()));
    rig.run(&["cancel", &in_the_way]);
    let copy = id_in(&retry(&id).1);
    assert!(copy != id && rig.run(&["retry", &id]).out.contains(&copy));
    assert!(
        rig.run(&["status", &id]).out.contains(&format!("cancelled\ndetail    it was sent again as {copy}"))
    );
    assert_eq!(rig.status(&copy)["importance"], "high");
    assert_eq!(rig.read("s"), ["again"]);
    rig.judge();
}

#[test]
fn steer_mail_waits_like_any_other_where_no_door_can_steer() {
    let rig = Rig::started(&format!("[sessions.s]\n{QUICK_DOOR}"));
    rig.set("s", "busy");
    let id = id_in(&rig.inject(with(request("s", "left", "now"), "steer", true)));
    assert_eq!(rig.status(&id)["wait_reason"], "busy");
    rig.set("s", "idle");
    until("it has arrived", || rig.at_door().len() == 1);
    rig.judge();
}
