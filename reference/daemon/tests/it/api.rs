//! The HTTP API, and the daemon's life around it.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use inbox_reference::{Record, RedbStore, Store};
use serde_json::{Value, json};

use crate::rig::{QUICK_EXPIRY, Rig, id_in, request, texts, until, user, with};

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn the_answer_to_inject_is_the_receipt_whatever_its_status() {
    let rig = Rig::started("[params]\nqueue_capacity = 1");
    rig.set("s", "busy");
    let inject = |request| {
        let (status, receipt) = rig.call("POST", "inject", Some(request));
        (status, receipt["reason"].as_str().unwrap().to_owned())
    };
    assert_eq!(inject(request("s", "hi", "now")), (200, "downgraded_busy".into()));
    assert_eq!(inject(request("s", "hi", "immediate")), (409, "busy".into()));
    assert_eq!(inject(request("s", "hi", "after_turn")), (429, "queue_full".into()));
    let full = rig.inject(request("s", "hi", "after_turn"));
    assert!(full["detail"].as_str().unwrap().contains("queue_capacity"), "{full}");
    assert_eq!(inject(request("t", "hi", "now")), (404, "unknown_session".into()));
    assert_eq!(inject(request("s", "hi", "soon")), (400, "invalid_request".into()));
    rig.judge();
}

#[test]
fn a_session_with_no_door_pulls_its_mail_and_can_list_it_again() {
    let rig = Rig::started("");
    rig.set("s", "idle");
    assert_eq!(rig.inject(request("s", "zero", "immediate"))["reason"], "unavailable");
    assert_eq!(rig.inject(request("s", "one", "now"))["reason"], "downgraded_unavailable");
    rig.send("s", "two\0 \u{1f4ec}\r\n");
    let sent = ["one", "two\0 \u{1f4ec}\r\n"];
    assert_eq!(texts(&rig.get("sessions/s/messages")), sent);
    assert_eq!(rig.read("s"), sent);
    assert!(rig.read("s").is_empty());
    let listed = rig.get("sessions/s/messages");
    assert_eq!(texts(&listed), sent);
    assert_eq!(listed["messages"][0]["state"], "read");
    assert_eq!(listed["messages"][0]["caller"], format!("{}@a", user()));
    rig.judge();
}

#[test]
fn a_waiting_message_says_why_and_until_when() {
    let rig = Rig::started("[params]\nfirst_retry_ms = 300000");
    rig.set("s", "busy");
    let (first, second) = (rig.send("s", "one"), rig.send("s", "two"));
    let why = |id: &str| {
        let status = rig.status(id);
        (status["wait_reason"].clone(), status["next_attempt_ms"].is_i64(), status["behind"].clone())
    };
    assert_eq!(why(&first), (json!("busy"), false, Value::Null));
    rig.call("PUT", "sessions/s", Some(json!({ "state": "idle", "draft": true })));
    assert_eq!(why(&second), (json!("retry"), true, json!(first)));
    let turn = id_in(&rig.inject(with(request("s", "three", "after_turn"), "kind", "user_turn")));
    assert_eq!(why(&turn), (json!("draft"), false, Value::Null));
}

#[test]
fn expired_mail_is_listed_logged_and_still_readable() {
    let rig = Rig::started(QUICK_EXPIRY);
    rig.set("s", "ended");
    let id = rig.send("s", "the secret text");
    rig.await_state(&id, "expired");
    let record = &rig.get("expired")["expired"][0];
    assert_eq!((&record["message_id"], &record["attempts"]), (&json!(id), &json!(3)));
    assert_eq!(rig.read("s"), ["the secret text"]);
    let log = rig.text("log");
    for word in ["receipt", "expired"] {
        assert!(log.lines().any(|line| line.contains(word) && line.contains(&id)), "{log}");
    }
    assert!(!log.contains("secret"), "{log}");
    rig.judge();
}

#[test]
fn sessions_mail_and_keys_outlast_a_restart() {
    let mut rig = Rig::started("");
    rig.call("PUT", "sessions/s", Some(json!({ "state": "idle", "draft": true, "allow": ["bob", "eve@b"] })));
    rig.set("s", "busy");
    let keyed = with(request("s", "one", "now"), "idempotency_key", "k");
    let first = rig.inject(keyed.clone());
    rig.stop();
    assert!(!rig.path("socket").exists());
    rig.start();
    let owner = format!("{}@a", user());
    let session = json!({ "session_id": "s", "state": "busy", "draft": true, "owner": owner, "allow": ["bob@a", "eve@b"] });
    let listed = &rig.get("sessions")["sessions"][0];
    session.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&listed[field], value));
    assert_eq!(rig.inject(keyed), with(first, "idempotency_status", "skipped_duplicate"));
    assert_eq!(rig.read("s"), ["one"]);
    rig.judge();
}

#[test]
fn finished_records_leave_the_store_after_their_retention() {
    let mut rig = Rig::started("[params]\nkey_retention_ms = 50");
    rig.set("s", "busy");
    let finished = rig.send("s", "finished");
    rig.read("s");
    rig.send("s", "waiting");
    until("it is dropped", || rig.call("GET", &format!("messages/{finished}"), None).0 == 404);
    rig.stop();
    let records = RedbStore::in_folder(&rig.path("data")).load().unwrap();
    let kept = records.iter().filter_map(|record| match record {
        Record::Body(_, message) => Some(message.text.as_str()),
        _ => None,
    });
    assert_eq!(kept.collect::<Vec<_>>(), ["waiting"]);
}

#[test]
fn nobody_reads_lists_or_changes_the_session_of_another() {
    let config = "[sessions.closed]\nowner = 'alice'\n[sessions.open]\nowner = 'alice'\nallow = ['USER']";
    let rig = Rig::started(&config.replace("USER", &user()));
    assert_eq!(rig.inject(request("closed", "hi", "after_turn"))["reason"], "unauthorized");
    assert_eq!(rig.inject(with(request("open", "hi", "now"), "kind", "user_turn"))["reason"], "unauthorized");
    let sent = rig.send("open", "hi");
    assert_eq!(rig.status(&sent)["state"], "waiting");
    assert_eq!(rig.get("sessions"), json!({ "sessions": [] }));
    let report = Some(json!({ "state": "ended" }));
    for (method, path, body) in [("PUT", "", report), ("POST", "/read", None), ("GET", "/messages", None)] {
        let (status, answer) = rig.call(method, &format!("sessions/open{path}"), body);
        assert_eq!((status, &answer["error"]), (403, &json!("unauthorized")), "{method} {path}");
    }
}

#[test]
fn an_allow_that_is_taken_out_of_the_config_ends_and_a_reported_one_stays() {
    let mut rig = Rig::started("[sessions.declared]\nallow = ['bob']\n[sessions.reported]");
    rig.call("PUT", "sessions/reported", Some(json!({ "state": "idle", "allow": ["bob"] })));
    rig.stop();
    fs::write(rig.path("config.toml"), "[sessions.declared]\n[sessions.reported]").unwrap();
    rig.start();
    let sessions = &rig.get("sessions")["sessions"];
    assert!(sessions[0]["allow"] == json!([]) && sessions[1]["allow"] == json!(["bob@a"]), "{sessions}");
}

#[test]
fn with_no_flags_it_uses_the_standard_folders_and_keeps_them_private() {
    let mut rig = Rig::new("");
    fs::create_dir_all(rig.path(".config/inboxd")).unwrap();
    fs::write(rig.path(".config/inboxd/config.toml"), "[sessions.configured]").unwrap();
    let plain = |rig: &Rig, arguments: &[&str]| {
        let mut command = rig.command(arguments);
        command.env_remove("INBOXD_SOCKET").env("XDG_RUNTIME_DIR", rig.path("run"));
        command
    };
    let socket = rig.path("run/inboxd/inboxd.sock");
    rig.start_as(plain(&rig, &["serve", "--session", "demo"]), &socket);
    for session in ["demo", "configured"] {
        let sent = plain(&rig, &["inject", "--session", session, "--delivery", "after_turn", "hi"])
            .output()
            .unwrap();
        assert!(sent.status.success() && sent.stdout.starts_with(b"accepted  queued\n"), "{sent:?}");
    }
    let data = rig.path(".local/share/inboxd");
    assert_eq!([mode(&socket), mode(&data), mode(&data.join(RedbStore::FILE_NAME))], [0o600, 0o700, 0o600]);
}

#[test]
fn the_config_can_open_the_socket_to_others() {
    let rig = Rig::started("socket_access = 'group'");
    assert_eq!([mode(&rig.path("socket")), mode(&rig.path("trace.jsonl"))], [0o660, 0o600]);
}

#[test]
fn lists_come_in_pages_and_long_ones_come_whole() {
    let rig = Rig::started(QUICK_EXPIRY);
    rig.set("s", "ended");
    let sent: Vec<_> = (0..5).map(|number| format!("{number}\u{2028}{}", "x".repeat(400_000))).collect();
    let ids: Vec<_> = sent.iter().map(|text| rig.send("s", text)).collect();
    rig.await_state(&ids[4], "expired");
    for (path, list) in [("/v1/sessions/s/messages", "messages"), ("/v1/expired", "expired")] {
        let (mut pages, mut after) = (Vec::new(), Some(0));
        while let Some(place) = after {
            let page = rig.raw_get(&format!("{path}?limit=2&after={place}"), "");
            assert!(!page.contains('\u{2028}'));
            let page: Value = serde_json::from_str(&page).unwrap();
            pages.push(Vec::from_iter(page[list].as_array().unwrap().iter().map(id_in)));
            after = page["next"].as_u64();
        }
        assert_eq!(pages, Vec::from_iter(ids.chunks(2)));
        assert!(rig.raw_get(&format!("{path}?limit=0"), "").contains("invalid_request"));
    }
    assert!(rig.read("s") == sent);
}
