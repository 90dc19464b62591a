//! Two machines over a real `nats-server` on loopback, with the server configuration of the docs.

use std::{
    env, fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::rig::{Process, QUICK_DOOR, Rig, id_in, judge, repository, request, texts, until, user, with};

struct Server {
    process: Option<Process>,
    folder: TempDir,
    /// -1 until the server has chosen one.
    port: i32,
}

fn documented_config() -> String {
    let docs = fs::read_to_string(repository().join("docs/inboxd-hub.md")).unwrap();
    docs.split("```text\n# nats.conf\n").nth(1).unwrap().split("```").next().unwrap().into()
}

impl Server {
    fn started() -> Self {
        Self::with(&documented_config())
    }

    fn with(config: &str) -> Self {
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

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    fn reload(&self, config: &str) {
        fs::write(self.folder.path().join("nats.conf"), config).unwrap();
        kill_process(Pid::from_child(&self.process.as_ref().unwrap().0), Signal::HUP).unwrap();
    }

    /// A running daemon for the machine `name`.
    fn machine(&self, name: &str, sessions: &str) -> Rig {
        machine(name, &format!("{name}:secret-{name}@127.0.0.1:{}", self.port), sessions)
    }

    /// A client that is no daemon, with a machine's login.
    fn client(&self, name: &str) -> Client {
        let mut client =
            Client(BufReader::new(TcpStream::connect(format!("127.0.0.1:{}", self.port)).unwrap()));
        let login =
            json!({ "user": name, "pass": format!("secret-{name}"), "headers": true, "verbose": false });
        client.say(&format!("CONNECT {login}"));
        client
    }
}

fn machine(name: &str, address: &str, sessions: &str) -> Rig {
    let mut rig = Rig::new(&format!(
        "machine = '{name}'\n[params]\nfirst_retry_ms = 50\nlast_retry_ms = 200\n\
         [nats]\nurl = 'nats://{address}'\ntimeout_ms = 3000\n{sessions}"
    ));
    rig.start();
    rig
}

struct Client(BufReader<TcpStream>);

impl Client {
    /// Writes an operation, and gives what the server says before it has dealt with that.
    fn say(&mut self, operation: &str) -> String {
        write!(self.0.get_mut(), "{operation}\r\nPING\r\n").unwrap();
        (&mut self.0).lines().map(Result::unwrap).take_while(|line| line != "PONG").collect()
    }

    fn publish(&mut self, subject: &str, reply: &str, header: &str, body: &str) -> String {
        let head = format!("NATS/1.0\r\n{header}\r\n\r\n");
        self.say(&format!(
            "HPUB {subject} {reply} {} {}\r\n{head}{body}",
            head.len(),
            head.len() + body.len()
        ))
    }

    /// Makes a request of the machine `to` as the machine `from`, and gives the answer.
    fn request(&mut self, to: &str, from: &str, header: &str, body: &str) -> String {
        let reply = format!("_INBOX.{from}.from.{to}.t");
        self.say(&format!("SUB {reply} 1\r\nUNSUB 1 1"));
        let mut heard = self.publish(&format!("inbox.v1.{to}.{from}"), &reply, header, body);
        until("the request is answered", || {
            heard += &self.say("PONG");
            heard.contains("outcome")
        });
        heard
    }

    fn carry(&mut self, to: &str, from: &str, message: &Value) -> String {
        self.request(to, from, &only_part(message), &message.to_string())
    }
}

fn only_part(message: &Value) -> String {
    format!("Inbox-Part: t 0 {}", message.to_string().len())
}

/// Relays one connection to the server at about 512 kbit/s each way, and gives its port.
fn slow_link(server: &Server) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, address) = (listener.local_addr().unwrap().port(), format!("127.0.0.1:{}", server.port));
    let relay = |mut from: TcpStream, mut to: TcpStream| {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            thread::sleep(Duration::from_micros(length as u64 * 15));
            _ = to.write_all(&buffer[..length]);
        }
    };
    thread::spawn(move || {
        let (near, far) = (listener.accept().unwrap().0, TcpStream::connect(address).unwrap());
        let back = (far.try_clone().unwrap(), near.try_clone().unwrap());
        thread::spawn(move || relay(back.0, back.1));
        relay(near, far);
    });
    port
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

    for (request, reason) in [
        (to_b("closed", "not allowed"), "b refused it: the caller may not send that"),
        (to_b("nosuch", "lost"), "b refused it: there is no such session"),
        (
            with(to_b("s", "to a wildcard"), "machine", "*"),
            "the hub refused it: no machine can have that name",
        ),
    ] {
        let id = id_in(&a.inject(request));
        until("its status has the reason", || a.run(&["status", &id]).out.contains(reason));
    }
    assert!(b.read("closed").is_empty());
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn no_machine_speaks_or_answers_as_another() {
    let server = Server::started();
    let (a, b) = (server.machine("a", ""), server.machine("b", &open_to_a("")));
    a.await_state(&id_in(&a.inject(to_b("s", "honest"))), "carried");
    let message = |id: &str, machine: &str| {
        json!({
            "message_id": id, "machine": "b", "session_id": "s", "kind": "message", "text": "false",
            "caller": format!("{}@{machine}", user()),
        })
    };
    let mut client = server.client("a");
    let of_c = json!({ "machine": "c", "session_id": "s" });
    let named = ["notify", "bounce_to", "from"].map(|field| with(message("a-0-1", "a"), field, of_c.clone()));
    for message in [message("a-0-1", "b"), message("b-0-1", "a")].iter().chain(&named) {
        assert!(client.carry("b", "a", message).contains("refused"), "{message}");
    }
    // A request to itself, whose reply subject is another's, earns it no right to publish there.
    client.say("SUB inbox.v1.a.* 2");
    for subject in ["inbox.v1.b.b", "inbox.v1.b.c", "_INBOX.b.from.c.t"] {
        client.publish("inbox.v1.a.a", subject, "Any: header", "");
        let of_b = message("b-0-1", "b");
        let said = client.publish(subject, "_INBOX.b.t", &only_part(&of_b), &of_b.to_string());
        assert!(said.contains("Permissions Violation"), "{subject}: {said}");
    }
    assert!(server.client("b").carry("b", "b", &message("b-0-1", "b")).contains("refused"));
    assert_eq!(texts(&b.get("sessions/s/messages")), ["honest"]);
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn a_notice_must_answer_mail_that_went_to_its_machine_and_brings_no_words_of_its_own() {
    let server = Server::started();
    let mut a = server.machine("a", "[sessions.home]\n[sessions.other]");
    let b = server.machine("b", &open_to_a(""));
    let asking = with(with(to_b("s", "tell me"), "notify_when_idle", true), "from", "home");
    let (asked, unasked) = (id_in(&a.inject(asking.clone())), id_in(&a.inject(to_b("s", "plain"))));
    let for_c = id_in(&a.inject(with(asking, "machine", "c")));
    b.set("s", "busy");
    a.await_state(&unasked, "carried");
    a.stop();
    a.start();
    a.await_state(&id_in(&a.inject(to_b("s", "a listens again"))), "carried");
    let notice = |about: &str, session: &str| {
        json!({
            "message_id": "b-0-1", "machine": "a", "session_id": session, "kind": "notice", "notice": "idle",
            "in_reply_to": about, "text": "words of its own", "source": "words of its own",
        })
    };
    let mut client = server.client("b");
    let bounce = with(notice(&asked, "home"), "undelivered", "failed");
    for false_one in [
        notice("a-0-9", "home"),
        notice(&unasked, "home"),
        notice(&for_c, "home"),
        notice(&asked, "other"),
        bounce,
    ] {
        assert!(client.carry("a", "b", &false_one).contains("refused"), "{false_one}");
    }
    (0..2).for_each(|_| assert!(client.carry("a", "b", &notice(&asked, "home")).contains("filed")));
    let held = a.get("sessions/home/messages");
    assert_eq!(texts(&held), [format!("Session b/s has gone idle after message {asked}.")]);
    assert!(!held.to_string().contains("words"));
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn a_machine_that_is_off_is_offline_even_while_somebody_watches() {
    let server = Server::with("");
    let a = server.machine("a", "");
    let mut watcher = server.client("watcher");
    watcher.say("SUB > 1");
    let id = id_in(&a.inject(to_b("s", "later")));
    until("b is known to be offline", || a.raw_get("/v1/metrics", "").contains("{outcome=\"offline\"}"));
    let _b = server.machine("b", &open_to_a(""));
    a.await_state(&id, "carried");
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn a_text_that_takes_longer_than_the_time_out_crosses_a_slow_link() {
    let server = Server::started();
    let a = machine("a", &format!("a:secret-a@127.0.0.1:{}", slow_link(&server)), "");
    let b = server.machine("b", &open_to_a(""));
    let text = "x".repeat(300_000);
    a.await_state(&id_in(&a.inject(to_b("s", &text))), "carried");
    assert!(b.read("s") == [text]);
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn what_the_server_denied_works_once_it_is_allowed() {
    let right = documented_config();
    let deaf = right.replace("inbox.v1.b.*", "wrong");
    let server = Server::with(&deaf.replace("inbox.v1.*.a", "wrong"));
    let (a, _b) = (server.machine("a", ""), server.machine("b", &open_to_a("")));
    until("b is denied", || server.log().contains("Subscription Violation"));
    let id = id_in(&a.inject(to_b("s", "at last")));
    until("a is denied", || {
        a.status(&id)["detail"].to_string().to_lowercase().contains("permissions violation")
    });
    server.reload(&right);
    a.await_state(&id, "carried");
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn a_login_in_the_url_works_as_typed_or_escaped() {
    for (authorization, login) in [
        ("user: a, password: 'p=ss'", "a:p=ss"),
        ("user: a, password: 'p@ss'", "a:p%40ss"),
        ("token: 't=ken'", "t=ken"),
    ] {
        let server = Server::with(&format!("authorization {{ {authorization} }}"));
        let a = machine("a", &format!("{login}@127.0.0.1:{}", server.port), "");
        until("it is connected", || a.get("health")["hub_connected"] == true);
    }
}

#[test]
#[ignore = "needs nats-server; .ci/checks.d/inboxd-nats runs it"]
fn a_wait_gets_the_answer_from_the_other_machine_and_no_third_one_does() {
    let server = Server::started();
    let agent = format!("acp = ['python3', '{}/tests/agent.py']", env!("CARGO_MANIFEST_DIR"));
    let (a, b) = (server.machine("a", ""), server.machine("b", &open_to_a(&agent)));
    let text = "gr\u{f6}\u{df}er ".repeat(5_000) + "than a part";
    let id = id_in(&a.inject(to_b("s", &text)));
    assert!(a.run(&["wait", &id, "--timeout", "2m"]).out == format!("heard: {text}\n"));
    let refused = a.run(&["wait", &id_in(&a.inject(to_b("s", "refusal"))), "--timeout", "2m"]);
    assert!(refused.code == 1 && refused.err.contains("error: refusal"), "{}", refused.err);

    let own = b.send("s", "private");
    assert_eq!(b.run(&["wait", &own]).code, 0);
    let ask = |id: &str| server.client("a").request("b", "a", &format!("Inbox-Inquiry: 0 {id}"), "");
    assert!(ask(&id).contains("heard: ") && !ask(&own).contains("private"));
}
