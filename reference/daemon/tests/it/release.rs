//! The config and the data folder that the release left still open whole. See `evidence/release`.

use std::fs;

use serde_json::{Value, json};

use crate::rig::{Rig, json_lines, repository, request, until, user, with};

/// A daemon on that folder, and each message's status as the release gave it.
fn upgraded() -> (Rig, Vec<Value>) {
    let fixtures = repository().join("evidence/release/fixtures/inboxd");
    let text = |name| fs::read_to_string(fixtures.join(name)).unwrap();
    // The sessions were root's. A new owner gets them with their mail.
    let config = text("config.toml").lines().fold(String::new(), |config, line| {
        let owner = line.starts_with("[sessions.") && user() != "root";
        config + line + &if owner { format!("\nowner = '{}'\n", user()) } else { "\n".to_owned() }
    });
    let mut rig = Rig::new(&config);
    fs::create_dir(rig.path("data")).unwrap();
    for file in fs::read_dir(fixtures.join("data")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), rig.path("data").join(file.file_name())).unwrap();
    }
    fs::copy(fixtures.join("trace.jsonl"), rig.path("trace.jsonl")).unwrap();
    fs::write(rig.path("agent.py"), include_str!("../agent.py")).unwrap();
    rig.start();
    (rig, json_lines(&text("statuses.jsonl")))
}

#[test]
fn every_message_is_as_it_was() {
    let (rig, statuses) = upgraded();
    let states: Vec<_> = statuses.iter().map(|old| old["state"].as_str().unwrap()).collect();
    assert!(["waiting", "expired", "unconfirmed", "read"].iter().all(|state| states.contains(state)));
    // Only its sender can see mail for another machine.
    for old in statuses.iter().filter(|old| old["machine"] == "a" || user() == "root") {
        let new = rig.status(old["message_id"].as_str().unwrap());
        for field in ["state", "text", "kind", "caller", "source", "importance", "notify", "expiry"] {
            assert_eq!(new[field], old[field], "{field} of {old}");
        }
    }
    assert_eq!(rig.read("doorless"), ["expired"]);
    assert_eq!(rig.read("unsure"), ["unconfirmed"]);
    assert_eq!(
        rig.read("working"),
        ["waiting", "keyed, and waiting: größer 😀", "waiting, with a subscription"]
    );
    until("the agent has the mail kept for it", || rig.text("prompts.jsonl").contains("kept for the agent"));
    rig.judge();
}

#[test]
fn keys_still_hold() {
    let (rig, statuses) = upgraded();
    let first = statuses.iter().find(|old| old["text"] == "keyed, and read").unwrap();
    let receipt =
        rig.inject(with(request("doorless", "keyed, and read", "after_turn"), "idempotency_key", "read-1"));
    // A key is its caller's own.
    let is_same_caller = first["caller"] == json!(format!("{}@a", user()));
    assert_eq!(receipt["idempotency_status"], if is_same_caller { "skipped_duplicate" } else { "new" });
    assert_eq!(receipt["message_id"] == first["message_id"], is_same_caller);
}
