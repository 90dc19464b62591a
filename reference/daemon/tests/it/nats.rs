//! Two machines over a real `nats-server` on loopback, with the server configuration of the docs.

use std::{
    env, fs,
    process::{Command, Stdio},
    time::Duration,
};

use async_nats::{ConnectOptions, HeaderMap};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::rig::{Process, QUICK_DOOR, Rig, id_in, judge, repository, request, texts, until, user, with};

struct Server {
    process: Option<Process>,
    folder: TempDir,
    /// -1 until the server has chosen one.
    port: i32,
}

impl Server {
    fn started() -> Self {
        let docs = fs::read_to_string(repository().join("docs/inboxd.md")).unwrap();
        let config = docs.split("```text\n# nats.conf\n").nth(1).unwrap().split("```").next().unwrap();
        let mut server = Self { process: None, folder: tempfile::tempdir().unwrap(), port: -1 };
        fs::write(server.folder.path().join("nats.conf"), config).unwrap();
        server.start();
        server
    }

    fn start(&mut self) {
        let log = self.folder.path().join("log");
        _ = fs::remove_file(&log);
        // Debian installs it outside an ordinary user's PATH.
        let path =
            format!("{}/target/tools/bin:{}:/usr/sbin", repository().display(), env::var("PATH").unwrap());
        let child = Command::new("nats-server")
            .args([
                "--config",
                "nats.conf",
                "--log",
                "log",
                "--addr",
                "127.0.0.1",
                "--port",
                &self.port.to_string(),
            ])
            .current_dir(self.folder.path())
            .env_clear()
            .envs([("PATH", &*path), ("A_PASSWORD", "secret-a"), ("B_PASSWORD", "secret-b")])
            .stdin(Stdio::null())
            .spawn();
        self.process = Some(Process(child.expect("nats-server is needed: run .ci/setup.d/nats-server")));
        let text = || fs::read_to_string(&log).unwrap_or_default();
        until("the server is ready", || text().contains("Server is ready"));
        let text = text();
        self.port =
            text.split("connections on 127.0.0.1:").nth(1).unwrap().lines().next().unwrap().parse().unwrap();
    }

    fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// A running daemon for the machine `name`.
    fn machine(&self, name: &str, sessions: &str) -> Rig {
        let mut rig = Rig::new(&format!(
            "machine = '{name}'\n[params]\nfirst_retry_ms = 50\nlast_retry_ms = 200\n\
             [nats]\nurl = '{}'\nuser = '{name}'\npassword = 'secret-{name}'\ntimeout_ms = 3000\n{sessions}",
            self.url()
        ));
        rig.start();
        rig
    }
}

fn to_b(session: &str, text: &str) -> Value {
    with(request(session, text, "after_turn"), "machine", "b")
}

fn open_to_a(settings: &str) -> String {
    format!("[sessions.s]\nallow = ['{}@a']\n{settings}", user())
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn mail_sent_while_the_receiver_or_the_server_is_down_arrives_once_and_in_order() {
    let mut server = Server::started();
    let (mut a, mut b) =
        (server.machine("a", "[sessions.home]"), server.machine("b", &open_to_a(QUICK_DOOR)));
    let mut sent = Vec::new();
    let mut send_three = |a: &Rig| {
        let mut send = || {
            sent.push(format!("number {}", sent.len()));
            id_in(&a.inject(to_b("s", sent.last().unwrap())))
        };
        [send(), send(), send()]
    };
    let arrives = |a: &Rig, b: &Rig, id: &str| {
        a.await_state(id, "carried");
        b.await_state(id, "delivered");
    };
    let [.., last] = send_three(&a);
    arrives(&a, &b, &last);

    b.stop();
    let [first, _, last] = send_three(&a);
    until("b is known to be offline", || a.status(&first)["wait_reason"] == "offline");
    b.start();
    arrives(&a, &b, &last);

    server.process = None;
    let [first, _, last] = send_three(&a);
    until("a carry has failed", || a.status(&first)["failures"] != 0);
    a.kill();
    a.start();
    server.start();
    arrives(&a, &b, &last);
    assert_eq!(b.at_door().iter().map(|message| message.text.as_str()).collect::<Vec<_>>(), sent);

    a.inject(with(with(to_b("s", "tell me"), "notify_when_idle", true), "from", "home"));
    until("the notice is back", || a.get("sessions/home/messages")["messages"][0]["notice"] == "idle");
    a.stop();
    b.stop();
    judge(&[a.path("trace.jsonl")]);
    judge(&[b.path("trace.jsonl")]);
    judge(&[a.path("trace.jsonl"), b.path("trace.jsonl")]);
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn a_text_at_the_limit_crosses_a_server_whose_payloads_are_smaller() {
    let server = Server::started();
    let (a, b) = (server.machine("a", ""), server.machine("b", &open_to_a("")));
    b.set("s", "busy");
    // One MiB, which is the default of both limits, and over two as JSON.
    let text = "\0\u{20ac}".repeat(1 << 18);
    a.await_state(&id_in(&a.inject(to_b("s", &text))), "carried");
    assert!(b.read("s") == [text]);
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn mail_from_another_machine_is_authorised_on_arrival_and_seen_by_its_owner_alone() {
    let server = Server::started();
    let sessions = open_to_a("owner = 'alice'\n[sessions.closed]");
    let (a, b) = (server.machine("a", ""), server.machine("b", &sessions));
    let for_alice = id_in(&a.inject(to_b("s", "for alice")));
    a.await_state(&for_alice, "carried");
    assert_eq!(b.call("GET", &format!("messages/{for_alice}"), None).0, 404);

    a.inject(to_b("closed", "not allowed"));
    until("it is refused", || a.text("log").contains("the caller may not send that"));
    a.inject(with(to_b("s", "to a wildcard"), "machine", "*"));
    until("it is refused", || a.text("log").contains("no machine can have that name"));
    assert!(b.read("closed").is_empty());
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn one_machine_cannot_speak_as_another() {
    let server = Server::started();
    let (a, b) = (server.machine("a", ""), server.machine("b", &open_to_a("")));
    a.await_state(&id_in(&a.inject(to_b("s", "honest"))), "carried");
    let carry_with_the_login_of_a = |subject: &'static str, id: &str, caller: &str| {
        let message = json!({
            "message_id": id, "machine": "b", "session_id": "s", "kind": "message", "text": "false",
            "caller": format!("{}@{caller}", user()),
        })
        .to_string();
        let mut headers = HeaderMap::new();
        headers.insert("Inbox-Part", format!("t 0 {}", message.len()));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let patience = Duration::from_secs(if subject.ends_with('a') { 60 } else { 1 });
            let options = ConnectOptions::with_user_and_password("a".into(), "secret-a".into());
            let options = options.custom_inbox_prefix("_INBOX.a").request_timeout(Some(patience));
            let client = options.connect(server.url()).await.unwrap();
            let answer = client.request_with_headers(subject, headers, message.into()).await.ok()?;
            Some(serde_json::from_slice::<Value>(&answer.payload).unwrap()["outcome"].take())
        })
    };
    assert_eq!(carry_with_the_login_of_a("inbox.v1.b.a", "a-0-1", "b"), Some(json!("refused")));
    assert_eq!(carry_with_the_login_of_a("inbox.v1.b.a", "b-0-1", "a"), Some(json!("refused")));
    assert_eq!(carry_with_the_login_of_a("inbox.v1.b.b", "b-0-1", "b"), None);
    let log = || fs::read_to_string(server.folder.path().join("log")).unwrap();
    until("the server has turned it away", || log().contains("Publish Violation"));
    assert_eq!(texts(&b.get("sessions/s/messages")), ["honest"]);
}
