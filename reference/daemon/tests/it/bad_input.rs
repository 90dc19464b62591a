//! Bad requests, bad clients, and starts that must be refused.

use std::{
    fs,
    io::{Read, Write},
    net::Shutdown,
    os::unix::net::UnixStream,
    path::Path,
};

use inbox_reference::RedbStore;
use redb::{Database, TableDefinition};
use serde_json::{Value, json};

use crate::rig::{INBOXD, Rig, ran, repository, request, user};

/// Writes all of a request before it reads anything, as simple clients do.
fn post(rig: &Rig, header: &str, body: &[u8]) -> Value {
    let mut stream = UnixStream::connect(rig.path("socket")).unwrap();
    write!(stream, "POST /v1/inject HTTP/1.1\r\nHost: x\r\n{header}\r\n\r\n").unwrap();
    stream.write_all(body).unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
}

fn post_whole(rig: &Rig, body: &[u8]) -> Value {
    post(rig, &format!("Content-Length: {}", body.len()), body)
}

/// `bytes` with one bit changed wherever `text` is.
fn with_flipped(bytes: &[u8], text: &[u8]) -> Vec<u8> {
    (0..bytes.len()).map(|at| bytes[at] ^ u8::from(bytes[at..].starts_with(text))).collect()
}

#[track_caller]
fn assert_refused(rig: &Rig, cause: &str) {
    let refusal = ran(rig.serve_command(), b"");
    assert!(refusal.code == 2 && refusal.err.contains(cause), "{}", refusal.err);
}

#[test]
fn a_malformed_request_gets_its_receipt() {
    let rig = Rig::started("[sessions.s]");
    let nested = "[".repeat(100_000);
    for body in
        [&b""[..], b"{", b"[]", b"null", b"\xff\xfe{\0}\0", br#"{"text":"\ud800"}"#, nested.as_bytes()]
    {
        let receipt = post_whole(&rig, body);
        assert!(receipt["detail"].is_string());
        assert_eq!((&receipt["accepted"], &receipt["reason"]), (&json!(false), &json!("invalid_request")));
    }
    assert_eq!(post(&rig, "Content-Length: 100", b"{}")["reason"], "invalid_request");
    let saved_on_windows = format!("\u{feff}{:#}\n", request("s", "hi", "after_turn")).replace('\n', "\r\n");
    assert_eq!(post_whole(&rig, saved_on_windows.as_bytes())["reason"], "queued");
}

#[test]
fn an_oversized_request_gets_its_receipt() {
    let rig = Rig::started("[params]\nmax_text_bytes = 100000\n[sessions.s]");
    assert_eq!(rig.inject(request("s", &"\0".repeat(100_000), "after_turn"))["reason"], "queued");
    assert_eq!(rig.inject(request("s", &"x".repeat(100_001), "after_turn"))["reason"], "too_large");
    let huge = request("s", &"x".repeat(3 << 20), "after_turn").to_string();
    assert_eq!(post_whole(&rig, huge.as_bytes())["reason"], "too_large");
    let chunked = format!("{:x}\r\n{huge}\r\n0\r\n\r\n", huge.len());
    assert_eq!(post(&rig, "Transfer-Encoding: chunked", chunked.as_bytes())["reason"], "too_large");
    assert_eq!(post(&rig, "Content-Length: 99999999999", b"")["reason"], "too_large");
}

#[test]
fn other_bad_calls_say_what_is_wrong() {
    let rig = Rig::started("");
    let error = |method, path: &str, body| {
        let (status, answer) = rig.call(method, path, body);
        format!("{status} {}", answer["detail"].as_str().unwrap())
    };
    assert!(
        error("PUT", "sessions/s", Some(json!({ "state": "asleep" }))).starts_with("400 unknown variant")
    );
    let door = json!({ "state": "idle", "command": ["true"] });
    assert!(error("PUT", "sessions/s", Some(door)).starts_with("400 unknown field `command`"));
    assert!(error("PUT", "sessions/", Some(json!({ "state": "idle" }))).starts_with("400 a session id"));
    assert_eq!(error("GET", "inject", None), "405 this path takes POST, not GET");
    assert!(error("GET", "nothing", None).starts_with("404"));
    assert_eq!(rig.get("sessions"), json!({ "sessions": [] }));
}

#[test]
fn slow_and_silent_clients_hold_up_nobody_and_no_shutdown() {
    let mut rig = Rig::started("[sessions.s]");
    rig.send("s", &"x".repeat(1 << 20));
    let beginnings = [
        "",
        "POST /v1/inj",
        "POST /v1/inject HTTP/1.1\r\nContent-Length: 50\r\n\r\n{",
        // This one never reads its answer.
        "GET /v1/sessions/s/messages HTTP/1.1\r\n\r\n",
    ];
    let stall = |beginning: &&str| {
        let mut stream = UnixStream::connect(rig.path("socket")).unwrap();
        stream.write_all(beginning.as_bytes()).unwrap();
        stream
    };
    let _stalled: Vec<_> = beginnings.iter().cycle().take(40).map(stall).collect();
    assert_eq!(rig.run(&["inject", "--session", "s", "--delivery", "now", "--timeout", "50s", "hi"]).code, 0);
    rig.stop();
}

#[test]
fn a_second_daemon_on_the_same_folder_or_socket_is_refused() {
    let rig = Rig::started("[sessions.s]");
    rig.send("s", "kept");
    assert_refused(&rig, "cannot use the data folder data: another inboxd is already using it");
    let same_socket = rig.run(&["serve", "--data", "other"]);
    assert!(same_socket.code == 2 && same_socket.err.contains("already listening"), "{}", same_socket.err);
    let not_a_socket = rig.run(&["serve", "--data", "other", "--socket", "config.toml"]);
    assert!(not_a_socket.err.contains("not a socket") && rig.text("config.toml").contains("sessions"));
    assert!(rig.run(&["serve", "--data", "other", "--socket", &"s".repeat(200)]).err.contains("too long"));
    assert_eq!(rig.read("s"), ["kept"]);
}

#[test]
fn a_store_of_a_newer_format_is_refused_and_kept() {
    let mut rig = Rig::started("[sessions.s]");
    rig.send("s", "kept");
    rig.stop();
    let stamp = |rig: &Rig, version: u64| {
        let database = Database::open(rig.path("data").join(RedbStore::FILE_NAME)).unwrap();
        let transaction = database.begin_write().unwrap();
        transaction
            .open_table(TableDefinition::<(), u64>::new("format"))
            .unwrap()
            .insert((), version)
            .unwrap();
        transaction.commit().unwrap();
    };
    stamp(&rig, 3);
    assert_refused(&rig, "the store has format 3, and this version reads up to format 2");
    stamp(&rig, 1);
    rig.start();
    assert_eq!(rig.read("s"), ["kept"]);
}

#[test]
fn a_damaged_store_is_refused_and_left_as_it_is() {
    let mut rig = Rig::started("[sessions.s]");
    rig.send("s", "a text to find");
    rig.stop();
    let file = rig.path("data").join(RedbStore::FILE_NAME);
    let sound = fs::read(&file).unwrap();
    let flipped = with_flipped(&sound, b"to find");
    for damaged in [&flipped[..], &sound[..sound.len() / 2], b"not a store at all", b""] {
        fs::write(&file, damaged).unwrap();
        assert_refused(&rig, "the store failed its integrity check");
        assert!(fs::read(&file).unwrap() == damaged);
    }
    fs::write(&file, sound).unwrap();
    rig.start();
    assert_eq!(rig.read("s"), ["a text to find"]);
}

#[test]
fn damage_to_the_last_commit_before_a_kill_does_not_pass_for_a_torn_write() {
    let mut rig = Rig::started("");
    rig.set("s", "busy");
    rig.send("s", "sound");
    rig.send("s", "a text to find");
    rig.kill();
    let file = rig.path("data").join(RedbStore::FILE_NAME);
    fs::write(&file, with_flipped(&fs::read(&file).unwrap(), b"to find")).unwrap();
    assert_refused(&rig, "remove the file `last-commit`");
    fs::remove_file(rig.path("data/last-commit")).unwrap();
    rig.start();
    assert_eq!(rig.read("s"), ["sound"]);
}

#[test]
fn a_folder_whose_store_is_gone_does_not_start_empty() {
    let mut rig = Rig::started("[sessions.s]");
    rig.send("s", "lost");
    rig.stop();
    fs::remove_file(rig.path("data").join(RedbStore::FILE_NAME)).unwrap();
    assert_refused(&rig, "`inbox.redb` is missing");
}

#[test]
fn salvage_saves_what_is_sound_and_names_the_rest() {
    // The latest commits are stored in another way.
    [10, 59].into_iter().for_each(salvages_around);
}

fn salvages_around(struck: usize) {
    let mut rig = Rig::started("");
    rig.set("s", "busy");
    let text = |number| format!("text {number:03} {}", "-".repeat(1_000));
    let ids: Vec<_> = (0..60).map(|number| rig.send("s", &text(number))).collect();
    rig.stop();
    let file = rig.path("data").join(RedbStore::FILE_NAME);
    let damaged = with_flipped(&fs::read(&file).unwrap(), format!("text {struck:03}").as_bytes());
    fs::write(&file, &damaged).unwrap();
    assert_refused(&rig, "`inboxd salvage`");

    let salvage = rig.run(&["salvage", "--data", "data", "saved"]);
    assert_eq!(salvage.code, 1, "{}", salvage.err);
    assert!(
        fs::read(&file).unwrap() == damaged
            && rig.text("saved/damaged.txt").contains(&format!("uext {struck:03}"))
    );
    let is_lost = |number: &usize| salvage.out.contains(&format!("lost: message {} for a/s\n", ids[*number]));
    let (lost, saved): (Vec<_>, Vec<_>) = (0..ids.len()).partition(is_lost);
    assert!(lost.contains(&struck) && lost.len() < 4, "{}", salvage.out);
    assert!(rig.run(&["salvage", "--data", "data", "saved"]).err.contains("not empty"));
    rig.start_as(
        rig.command(&["serve", "--data", "saved", "--config", "config.toml", "--session", "s"]),
        &rig.path("socket"),
    );
    assert!(rig.read("s") == Vec::from_iter(saved.into_iter().map(text)));
    assert!(!ids.contains(&rig.send("s", "new")));
}

#[test]
fn no_route_acts_before_its_body_has_come() {
    let rig = Rig::started("[sessions.s]");
    let id = rig.send("s", "unread");
    let begin = |line: &str| {
        let mut stream = UnixStream::connect(rig.path("socket")).unwrap();
        write!(stream, "{line} HTTP/1.1\r\nConnection: close\r\nContent-Length: 2\r\n\r\n").unwrap();
        stream
    };
    let streams = ["POST /v1/sessions/s/read", "GET /v1/nothing", "DELETE /v1/inject"].map(begin);
    (0..3).for_each(|_| assert_eq!(rig.status(&id)["state"], "waiting"));
    for (mut stream, said) in streams.into_iter().zip(["unread", "not_found", "method_not_allowed"]) {
        let mut answer = String::new();
        stream.write_all(b"{}").and_then(|()| stream.read_to_string(&mut answer)).unwrap();
        assert!(answer.contains(said), "{answer}");
    }
}

#[test]
fn a_folder_keeps_its_machine() {
    let mut rig = Rig::started("");
    rig.stop();
    fs::write(rig.path("config.toml"), "machine = 'b'").unwrap();
    assert_refused(&rig, "it holds the mail of machine \"a\", and the config names \"b\"");
    fs::write(rig.path("config.toml"), "").unwrap();
    rig.start();
    rig.set("s", "busy");
    assert!(rig.send("s", "hi").starts_with("a-"));
}

#[test]
fn a_session_changes_hands_only_if_the_config_names_its_owner() {
    let mut rig = Rig::started("[sessions.s]\nowner = 'alice'");
    rig.stop();
    fs::write(rig.path("config.toml"), "[sessions.s]").unwrap();
    assert_refused(&rig, "its session \"s\" belongs to \"alice@a\"");
    fs::write(rig.path("config.toml"), format!("[sessions.s]\nowner = '{}'", user())).unwrap();
    rig.start();
    assert!(rig.read("s").is_empty());
}

#[test]
fn a_bad_config_is_refused_with_its_cause() {
    for (config, cause) in [
        ("machine = ", "line 1"),
        ("mashine = 'a'", "unknown field `mashine`"),
        ("machine = 'a.b'", "ASCII letters"),
        ("version = 2\nlater = 1", "it has version 2"),
        ("[params]\nqueue_size = 1", "unknown variant `queue_size`"),
        ("[params]\nqueue_capacity = 0", "queue_capacity is 0"),
        ("[params]\nslack_ms = 1", "slack_ms must be at least 100"),
        ("[sessions.s]\ncommand = 'echo hi'", "expected a sequence"),
        ("[sessions.s]\ncommand = []", "names no program"),
        ("[sessions.s]\ncommand = ['a']\nacp = ['b']", "one door"),
        ("[sessions.s]\nacp = ['a']\ncwd = 'nowhere'", "is not a folder"),
        ("[nats]\nurl = 'nats://127.0.0.1:0'\nuser = 'a'", "go together"),
        ("[nats]\nurl = 'nats://127.0.0.1:0'\nca_file = 'missing.pem'", "missing.pem"),
        ("[nats]\nurl = 'gopher://127.0.0.1:0'", "NATS url"),
        ("[nats]\nurl = ''", "names no host"),
        ("[agents.a]", "agent \"a\": it needs a door"),
    ] {
        assert_refused(&Rig::new(config), cause);
    }
    let rig = Rig::new("");
    fs::write(rig.path("config.toml"), b"\xff\xfem\0").unwrap();
    assert_refused(&rig, "it is not UTF-8");
    fs::remove_file(rig.path("config.toml")).unwrap();
    assert_refused(&rig, "cannot use the config file config.toml");
}

#[test]
fn a_config_saved_on_windows_is_read() {
    let mut rig = Rig::new("\u{feff}machine = \"a\"\r\n[sessions.s]\r\n");
    rig.start();
    assert!(rig.send("s", "hi").starts_with("a-"));
}

#[test]
fn the_config_in_the_docs_for_a_command_door_works() {
    let docs = fs::read_to_string(repository().join("docs/doors.md")).unwrap();
    let blocks = docs.split("```toml\n").skip(1).filter_map(|block| block.split("```").next());
    let mut rig = Rig::new(blocks.into_iter().find(|block| block.contains("[sessions.logger]")).unwrap());
    let mut serve = rig.serve_command();
    serve.env("PATH", format!("{}:/usr/bin:/bin", Path::new(INBOXD).parent().unwrap().display()));
    rig.start_as(serve, &rig.path("socket"));
    for text in ["one", "two"] {
        assert_eq!(rig.inject(request("logger", text, "now"))["reason"], "delivered");
    }
    assert_eq!(rig.text("mail.jsonl").lines().count(), 2);
}
