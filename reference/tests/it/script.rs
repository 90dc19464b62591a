//! Random scripts for one machine, and a player that is all the world around it.

use inbox_protocol::open::{Call, Input, Output, Params, Reply};
use inbox_reference::{Driver, Store};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde_json::{Value, json};

const SESSIONS: [&str; 2] = ["s", "t"];

/// A step that can be played whatever came before it.
#[derive(Clone, Debug)]
pub enum Action {
    Advance(i64),
    Session {
        index: usize,
        state: &'static str,
        draft: bool,
    },
    Inject(Value),
    File(Value),
    Read(&'static str),
    ToolCall(&'static str),
    /// Cancels one of the messages that are held, if there are any.
    Cancel(Index),
    /// Answers one of the open calls, if there are any.
    Answer {
        which: Index,
        outcome: Index,
    },
}

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

pub fn script() -> impl Strategy<Value = Vec<Action>> {
    let session = || select(&SESSIONS[..]);
    let kind = || select(&["message", "message", "user_turn"][..]);
    let delivery = select(&["after_turn", "now", "immediate"][..]);
    let key = select(&[None, Some("k"), Some("l")][..]);
    let options = || (any::<[bool; 3]>(), select(&[None, None, Some(3), Some(12)][..]));
    let inject = (select(&["a", "a", "b"][..]), session(), delivery, key, kind(), options()).prop_map(
        |(machine, session, delivery, key, kind, ([notify, steer, bounce], expires_in))| {
            Action::Inject(json!({
                "machine": machine, "session_id": session, "text": "h\u{e9}\0", "delivery": delivery,
                "idempotency_key": key, "kind": kind, "notify_when_idle": notify, "from": "s",
                "steer": steer, "expires_in_ms": expires_in, "notify_undelivered": bounce,
            }))
        },
    );
    let file = (0..6, session(), kind(), options()).prop_map(|(number, session, kind, options)| {
        let (([notify, steer, bounce], expires_in), sender) = (options, json!({ "machine": "b", "session_id": "s" }));
        Action::File(json!({
            "message_id": format!("b-{number}"), "machine": "a", "session_id": session, "kind": kind, "caller": "guest",
            "text": "carried", "notify": notify.then_some(&sender), "extra": [1],
            "steer": steer, "expires_in_ms": expires_in, "bounce_to": bounce.then_some(&sender),
        }))
    });
    let state = select(&["idle", "idle", "busy", "ended"][..]);
    let action = prop_oneof![
        4 => select(&[1, 2, 4, 8, 8, 30, -5][..]).prop_map(Action::Advance),
        2 => (0..2usize, state, prop::bool::weighted(0.2))
            .prop_map(|(index, state, draft)| Action::Session { index, state, draft }),
        3 => inject,
        1 => file,
        1 => session().prop_map(Action::Read),
        1 => session().prop_map(Action::ToolCall),
        1 => any::<Index>().prop_map(Action::Cancel),
        8 => any::<(Index, Index)>().prop_map(|(which, outcome)| Action::Answer { which, outcome }),
    ];
    prop::collection::vec(action, 1..120)
}

/// Small enough that a script reaches every limit and expiry.
fn params() -> Value {
    json!({
        "first_retry_ms": 2, "last_retry_ms": 8, "wake_attempts": 2, "local_wake_lifetime_ms": 2,
        "remote_wake_lifetime_ms": 8, "offline_ceiling_ms": 16, "idle_subscription_lifetime_ms": 40,
        "key_retention_ms": 20, "filed_id_retention_ms": 50, "queue_capacity": 3, "max_text_bytes": 99, "slack_ms": 0,
    })
}

pub struct Player<S> {
    node: Driver<S>,
    params: Params,
    now: i64,
    sessions: [Value; 2],
    last_call: u64,
    /// The node's offers and carries that are not answered yet.
    pub open: Vec<Output>,
}

impl<S: Store> Player<S> {
    pub fn new(store: S) -> Self {
        Self::with_params(store, serde_json::from_value(params()).unwrap())
    }

    pub fn with_params(store: S, params: Params) -> Self {
        let session = |id| json!({ "session_id": id, "state": "idle", "draft": false, "owner": "me", "allow": ["guest"] });
        let (node, sessions) = (Driver::new(store), SESSIONS.map(session));
        let mut player = Self { node, params, now: 1_000, sessions, last_call: 0, open: Vec::new() };
        player.restart();
        player
    }

    /// Kills the node, and starts it on a store of which the old one has let go.
    pub fn restart_on(&mut self, store: S) -> Reply {
        self.node = Driver::new(store);
        self.restart()
    }

    pub fn restart(&mut self) -> Reply {
        self.open.clear();
        let (params, sessions) = (self.params, self.sessions.clone());
        let init =
            json!({ "protocol": 1, "machine": "a", "data_dir": "", "params": params, "sessions": sessions });
        self.tell("init", init)
    }

    /// The rows of `inspect`, less those that a node may leave out.
    pub fn inspect(&mut self) -> Vec<Value> {
        let reply = json!(self.tell("inspect", json!({ "call": 0 })));
        let finished = |row: &&Value| ["delivered", "read", "carried"].iter().any(|it| row["state"] == *it);
        reply["outputs"][0]["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| !finished(row))
            .cloned()
            .collect()
    }

    /// The reply, less the numbers of the node's own calls, which the contract leaves open.
    pub fn play(&mut self, action: &Action) -> Reply {
        self.last_call += 1;
        let call = self.last_call;
        match action {
            Action::Advance(by) => {
                self.now += by;
                self.tell("tick", json!({}))
            }
            Action::Session { index, state, draft } => {
                self.sessions[*index]["state"] = json!(state);
                self.sessions[*index]["draft"] = json!(draft);
                self.tell("session", self.sessions[*index].clone())
            }
            Action::Inject(request) => {
                self.tell("inject", json!({ "call": call, "caller": "me", "request": request }))
            }
            Action::File(message) => self.tell("file", json!({ "call": call, "message": message })),
            Action::Read(session) => self.tell("read", json!({ "call": call, "session_id": session })),
            Action::ToolCall(session) => self.tell("tool_call", json!({ "session_id": session })),
            Action::Cancel(which) => {
                let held = self.inspect();
                let id = held
                    .get(which.index(held.len() + 1))
                    .map_or(json!("none"), |row| row["message_id"].clone());
                self.tell("cancel", json!({ "call": call, "caller": "me", "message_id": id }))
            }
            Action::Answer { .. } if self.open.is_empty() => self.tell("tick", json!({})),
            Action::Answer { which, outcome } => {
                let attempt = self.open.remove(which.index(self.open.len()));
                self.answer(&json!(attempt), *outcome)
            }
        }
    }

    fn answer(&mut self, attempt: &Value, outcome: Index) -> Reply {
        let call = &attempt["call"];
        if attempt["type"] == "carry" {
            let outcome = *outcome.get(&["filed", "refused", "unreachable", "offline", "offline", "offline"]);
            let by = (outcome == "refused").then_some("machine");
            return self.tell("carry_result", json!({ "call": call, "outcome": outcome, "by": by }));
        }
        let obstacle = if attempt["messages"][0]["kind"] == "user_turn" { "draft" } else { "busy" };
        let outcome = *outcome.get(&["ok", "failed", "failed", "failed", obstacle, "unknown"]);
        let session = self.sessions.iter_mut().find(|it| it["session_id"] == attempt["session_id"]).unwrap();
        match outcome {
            "failed" => {}
            "draft" => session["draft"] = json!(true),
            _ => session["state"] = json!("busy"),
        }
        let session = session.clone();
        let mut reply = self.tell("offer_result", json!({ "call": call, "outcome": outcome }));
        // Such an answer is only a hint of a turn, and the harness follows it with the session's state.
        if matches!(outcome, "busy" | "unknown") {
            let Reply { outputs, next_tick_ms, .. } = self.tell("session", session);
            reply.outputs.extend(outputs);
            reply.next_tick_ms = next_tick_ms;
        }
        reply
    }

    pub fn tell(&mut self, kind: &str, mut fields: Value) -> Reply {
        (fields["type"], fields["now_ms"]) = (json!(kind), json!(self.now));
        let mut reply = self.node.step_open(&serde_json::from_value::<Input>(fields).unwrap()).unwrap();
        for output in &mut reply.outputs {
            let whole = output.clone();
            if let Output::Offer { call, .. } | Output::Carry { call, .. } = output {
                self.open.push(whole);
                *call = Call(0);
            }
        }
        reply
    }
}
