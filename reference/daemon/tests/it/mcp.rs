//! `inboxd mcp`, as an agent's client speaks to it.

use std::{
    io::{BufRead, BufReader, Write},
    process::{ChildStdout, Command, Stdio},
};

use serde_json::{Value, json};

use crate::{
    rig::{Process, Rig, id_in, request, until, with},
    stand_in::{prompts, ready},
};

struct Server(Process, BufReader<ChildStdout>);

impl Server {
    fn of(rig: &Rig, session: &str, flags: &[&str]) -> Self {
        Self::start(rig.command(&[&["mcp", "--session", session], flags].concat()))
    }

    fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self(Process(child), output);
        let client = json!({ "name": "test", "version": "1" });
        server.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        server.write(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        server
    }

    fn write(&mut self, line: Value) {
        writeln!(self.0.0.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.write(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        assert!(!line.contains('\u{2028}'), "{line}");
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        let result = self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        let text = result["content"][0]["text"].as_str().unwrap();
        if result["isError"] == true { Err(text.into()) } else { Ok(serde_json::from_str(text).unwrap()) }
    }

    fn send(&mut self, to: &str, text: &str) -> Result<String, String> {
        self.call("send", json!({ "session_id": to, "text": text })).map(|receipt| id_in(&receipt))
    }

    fn read(&mut self) -> Vec<Value> {
        self.call("read", json!({})).unwrap()["messages"].as_array().unwrap().clone()
    }
}

#[test]
fn a_session_sends_reads_and_cancels_its_own_mail_and_sees_no_other() {
    let rig = Rig::started("[sessions.lead]\n[sessions.worker]\n[sessions.other]");
    let [mut lead, mut worker, mut other] = ["lead", "worker", "other"].map(|id| Server::of(&rig, id, &[]));
    let tools = lead.ask("tools/list", json!({}));
    let names: Vec<_> = tools["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["send", "read", "status", "cancel", "list_sessions"]);
    assert_eq!(lead.call("list_sessions", json!({})).unwrap()["sessions"][2]["session_id"], "worker");

    let ahead = other.send("worker", "first\u{2028}line").unwrap();
    let about = json!({ "message_id": lead.send("worker", "never mind").unwrap() });
    let status = lead.call("status", about.clone()).unwrap();
    assert!(status["state"] == "waiting" && !status.to_string().contains(&ahead), "{status}");
    for tool in ["status", "cancel"] {
        assert!(other.call(tool, about.clone()).unwrap_err().starts_with("this session has no message"));
    }
    assert_eq!(lead.call("cancel", about).unwrap()["outcome"], "cancelled");
    let mail = worker.read();
    assert_eq!((mail.len(), &mail[0]["from"]["session_id"]), (1, &json!("other")));
    assert_eq!(mail[0]["text"], "first\u{2028}line");

    let keyed = json!({ "session_id": "worker", "text": "hi", "idempotency_key": "task-1" });
    let send = |server: &mut Server| id_in(&server.call("send", keyed.clone()).unwrap());
    let first = send(&mut lead);
    assert_eq!(send(&mut lead), first);
    assert_ne!(send(&mut other), first);

    assert!(lead.send("nobody", "hi").unwrap_err().starts_with("Not sent (unknown_session)"));
    for (field, value) in [("from", "other"), ("kind", "user_turn")] {
        let posing = with(json!({ "session_id": "worker", "text": "hi" }), field, value);
        assert!(lead.call("send", posing).unwrap_err().starts_with("unknown field"));
    }
    rig.judge();
}

#[test]
fn sessions_that_answer_each_other_are_stopped_until_a_person_writes() {
    let rig = Rig::started("[sessions.ping]\n[sessions.pong]");
    let mut servers = ["ping", "pong"].map(|id| Server::of(&rig, id, &["--max-hops", "4"]));
    let mut hop = |number: usize| {
        let server = &mut servers[number % 2];
        server.read();
        server.send(["pong", "ping"][number % 2], "thanks")
    };
    // Many messages in one turn are one hop.
    for number in [0, 0, 0, 0, 0, 1, 2, 3] {
        hop(number).unwrap();
    }
    for _ in 0..2 {
        assert!(hop(4).unwrap_err().contains("hop 5 in a chain of replies, and `max_hops` is 4"));
    }
    // A request that names no limit has none.
    id_in(&rig.inject(with(request("pong", "by hand", "after_turn"), "from", "ping")));
    rig.send("ping", "go on");
    (0..4).for_each(|number| _ = hop(number).unwrap());
    hop(4).unwrap_err();
}

#[test]
fn a_loop_through_notices_is_stopped_too() {
    let rig = Rig::started("[sessions.lead]\n[sessions.worker]");
    rig.set("worker", "ended");
    let mut lead = Server::of(&rig, "lead", &["--max-hops", "4"]);
    let mut round = || {
        let sent =
            lead.call("send", json!({ "session_id": "worker", "text": "again", "notify_when_idle": true }));
        lead.read();
        sent.is_ok()
    };
    assert_eq!([round(), round(), round()], [true, true, false]);
}

#[test]
fn an_agent_gets_the_server_with_its_tools_allowed_and_is_told_how_to_answer() {
    let rig = ready("[sessions.worker]");
    let given = serde_json::from_str::<Value>(&rig.text("mcp.json")).unwrap()[0].take();
    let mut command = Command::new(given["command"].as_str().unwrap());
    command.args(given["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap())).env_clear();
    assert_eq!(Server::start(command).call("list_sessions", json!({})).unwrap()["you"], "s");

    let mut worker = Server::of(&rig, "worker", &[]);
    let id = worker.send("s", "permit").unwrap();
    let status = worker.call("status", json!({ "message_id": id, "wait_seconds": 50 })).unwrap();
    // Its own tool in three agents' ways, and then a command, and another server's tool, that pose as it.
    let choices = "allow_once allow_once allow_once reject_once reject_once";
    assert_eq!(status["turn"]["answer"].as_str().unwrap().lines().last(), Some(choices));
    assert!(
        rig.text("prompts.jsonl")
            .contains("inboxd inject --session=worker --from=s --delivery=after_turn --max-hops=50 TEXT")
    );
}

#[test]
fn the_config_can_keep_the_server_from_an_agent() {
    let rig = ready("mcp = false");
    assert_eq!(rig.text("mcp.json"), "[]");
    rig.send("s", "permit");
    until("it has its answers", || rig.text("output").contains("_once"));
    assert!(prompts(&rig) == ["permit"] && !rig.text("output").contains("allow_once"));
}
