//! The features, mostly where two of them meet.

use inbox_protocol::open::{Output, Params, Reply};
use inbox_reference::{Driver, MapStore, Record, Store, Write};
use serde_json::{Value, from_value, json};

use crate::script::{Action, Player};

/// Machine `a`, with the idle sessions `s` and `t` of the owner `me`, and the default parameters.
struct Machine(Player<MapStore>);

impl Machine {
    fn on(store: MapStore) -> Self {
        Self(Player::with_params(store, Params::default()))
    }

    fn new() -> Self {
        Self::on(MapStore::default())
    }

    fn busy() -> Self {
        let mut machine = Self::new();
        (0..2).for_each(|index| _ = machine.0.play(&Action::Session { index, state: "busy", draft: false }));
        machine
    }

    fn play(&mut self, action: Action) -> Vec<String> {
        brief(&self.0.play(&action))
    }

    /// Sends `guest`'s mail from `t` to `s`, and gives its receipt.
    fn request(&mut self, fields: Value) -> Value {
        let mut request = json!({"session_id": "s", "text": "hi", "delivery": "after_turn", "from": "t"});
        request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let reply = self.0.tell("inject", json!({"call": 1, "caller": "guest", "request": request}));
        json!(reply)["outputs"][0]["receipt"].take()
    }

    fn send(&mut self, fields: Value) -> Value {
        self.request(fields)["message_id"].take()
    }

    fn cancel(&mut self, caller: &str, id: &Value) -> Vec<String> {
        brief(&self.0.tell("cancel", json!({"call": 1, "caller": caller, "message_id": id})))
    }

    /// The oldest open attempt.
    fn attempt(&self) -> Value {
        json!(self.0.open[0])
    }

    fn answer(&mut self, outcome: &str) -> Vec<String> {
        let attempt = json!(self.0.open.remove(0));
        let kind = format!("{}_result", attempt["type"].as_str().unwrap());
        brief(&self.0.tell(&kind, json!({"call": attempt["call"], "outcome": outcome})))
    }
}

fn brief(reply: &Reply) -> Vec<String> {
    let brief = |output: &Output| match output {
        Output::Offer { messages, .. } => format!("offer {}", messages[0].text),
        Output::CancelResult { outcome, .. } => outcome.to_string(),
        Output::Noticed { undelivered: Some(why), .. } => format!("bounce {why}"),
        Output::Mail { messages, .. } => format!("mail {}", messages.len()),
        other => json!(other)["type"].as_str().unwrap().to_owned(),
    };
    reply.outputs.iter().map(brief).collect()
}

const NOTHING: [&str; 0] = [];

#[test]
fn steer_mail_passes_other_mail_at_a_tool_call_and_waits_like_it_after_the_turn() {
    let mut a = Machine::busy();
    a.send(json!({"text": "plain"}));
    a.send(json!({"text": "turn", "steer": true}));
    a.send(json!({"text": "late", "steer": true}));
    assert_eq!(a.play(Action::ToolCall("s")), ["offer turn"]);
    assert_eq!(a.play(Action::ToolCall("s")), NOTHING);
    assert_eq!(a.answer("ok"), NOTHING);
    assert_eq!(a.play(Action::Session { index: 0, state: "idle", draft: false }), ["offer plain"]);
    a.answer("ok");
    assert_eq!(a.play(Action::Session { index: 0, state: "idle", draft: false }), ["offer late"]);
}

#[test]
fn failed_steer_mail_waits_for_its_retry_and_then_for_a_tool_call() {
    let mut a = Machine::busy();
    a.send(json!({"steer": true}));
    a.play(Action::ToolCall("s"));
    a.answer("failed");
    assert_eq!(a.play(Action::ToolCall("s")), NOTHING);
    assert_eq!(a.play(Action::Advance(2_000)), NOTHING);
    assert_eq!(a.play(Action::ToolCall("s")), ["offer hi"]);
}

#[test]
fn a_cancel_is_remembered_across_a_restart_and_keeps_the_key() {
    let mut a = Machine::busy();
    let keyed = json!({"idempotency_key": "k", "notify_when_idle": true, "notify_undelivered": true});
    let id = a.send(keyed.clone());
    assert_eq!(a.cancel("stranger", &id), ["unknown_message"]);
    assert_eq!(a.cancel("guest", &id), ["cancelled"]);
    a.0.restart();
    assert_eq!(a.cancel("me", &id), ["cancelled"]);
    assert_eq!(a.request(keyed)["idempotency_status"], "skipped_duplicate");
    assert_eq!(a.play(Action::Session { index: 0, state: "ended", draft: false }), NOTHING);
    assert_eq!(a.0.inspect(), [] as [Value; 0]);
}

#[test]
fn a_cancel_by_the_owner_bounces_and_frees_the_mail_behind() {
    let mut a = Machine::busy();
    let id = a.send(json!({"notify_undelivered": true}));
    a.send(json!({"text": "next"}));
    a.play(Action::Session { index: 0, state: "idle", draft: false });
    assert_eq!(a.cancel("me", &id), ["in_flight"]);
    a.answer("failed");
    assert_eq!(a.cancel("me", &id), ["cancelled", "bounce cancelled", "offer next"]);
}

#[test]
fn a_cancel_says_whether_a_carry_may_have_arrived() {
    for (answers, outcome) in [
        (&["refused", "offline"][..], "cancelled"),
        (&["unreachable", "refused"], "unconfirmed"),
        (&["kill", "offline"], "unconfirmed"),
        (&["filed"], "too_late"),
    ] {
        let mut a = Machine::new();
        let id = a.send(json!({"machine": "b"}));
        for &answer in answers {
            a.play(Action::Advance(2_000));
            assert_eq!(a.cancel("guest", &id), ["in_flight"]);
            if answer == "kill" { _ = a.0.restart() } else { _ = a.answer(answer) }
        }
        a.0.restart();
        assert_eq!(a.cancel("guest", &id), [outcome], "{answers:?}");
        assert_eq!(a.play(Action::Advance(600_000)), NOTHING);
    }
}

#[test]
fn mail_of_format_1_may_have_been_carried() {
    let mut store = MapStore::default();
    let mut a = Machine::on(store.clone());
    let id = a.send(json!({"machine": "b"}));
    a.answer("refused");
    let mut entry = json!(store.load().unwrap().iter().find(|it| matches!(it, Record::Entry(..))));
    entry["entry"][1].as_object_mut().unwrap().remove("never_left").unwrap();
    store.commit(&[Write::Put(from_value(entry).unwrap())]).unwrap();
    assert_eq!(Machine::on(store).cancel("guest", &id), ["unconfirmed"]);
}

#[test]
fn mail_goes_stale_at_its_deadline_and_not_before() {
    let mut a = Machine::busy();
    let id = a.send(json!({"expires_in_ms": 100, "notify_undelivered": true}));
    assert_eq!(a.0.play(&Action::Advance(99)), Reply::new(Vec::new(), from_value(json!(1_100)).unwrap()));
    assert_eq!(a.play(Action::Advance(1)), ["stale", "bounce stale"]);
    assert_eq!(a.play(Action::Advance(-50)), NOTHING);
    assert_eq!(a.play(Action::Read("s")), ["mail 0"]);
    assert_eq!(a.cancel("guest", &id), ["too_late"]);
}

#[test]
fn a_carry_has_the_time_that_is_left_and_outlasts_the_deadline() {
    for (answer, then) in [("filed", &NOTHING[..]), ("offline", &["stale"]), ("unreachable", &["stale"])] {
        let mut a = Machine::new();
        a.send(json!({"machine": "b", "expires_in_ms": 5_000, "steer": true}));
        a.answer("refused");
        a.play(Action::Advance(2_000));
        let message = &a.attempt()["message"];
        assert_eq!((&message["expires_in_ms"], &message["steer"]), (&json!(3_000), &json!(true)));
        assert_eq!(message["from"], json!({"machine": "a", "session_id": "t"}));
        assert_eq!(a.0.play(&Action::Advance(3_000)), Reply::default());
        assert_eq!(a.answer(answer), then);
    }
}

#[test]
fn a_message_bounces_once_whatever_befalls_it() {
    let mut a = Machine::busy();
    a.send(json!({"steer": true, "expires_in_ms": 100, "notify_undelivered": true}));
    a.play(Action::ToolCall("s"));
    assert_eq!(brief(&a.0.restart()), ["ready", "bounce unconfirmed"]);
    a.0.restart();
    assert_eq!(a.play(Action::Advance(100)), ["stale"]);
}

#[test]
fn a_bounce_from_the_receiver_stands_for_the_senders_and_settles_no_subscription() {
    let mut a = Machine::busy();
    let id = a.send(json!({"machine": "b", "expires_in_ms": 100, "notify_undelivered": true}));
    a.answer("unreachable");
    for (number, undelivered) in [Some("stale"), Some("failed"), None].into_iter().enumerate() {
        a.play(Action::File(json!({
            "message_id": format!("b-{number}"), "machine": "a", "session_id": "t", "kind": "notice", "text": "n",
            "in_reply_to": id, "notice": "expired", "undelivered": undelivered,
        })));
    }
    assert_eq!(a.play(Action::Advance(100)), ["stale"]);
    assert_eq!(a.play(Action::Read("t")), ["mail 2"]);
}

#[test]
fn a_features_field_is_checked_and_is_part_of_a_keys_content() {
    let mut a = Machine::busy();
    for bad in [
        json!({"steer": 1}),
        json!({"expires_in_ms": 0}),
        json!({"expires_in_ms": 1.5}),
        json!({"expires_in_ms": 1u64 << 53}),
        json!({"notify_undelivered": true, "from": null}),
    ] {
        assert_eq!(a.request(bad.clone())["reason"], "invalid_request", "{bad}");
    }
    a.send(json!({"idempotency_key": "k", "expires_in_ms": 7}));
    let status = |a: &mut Machine, fields| a.request(fields)["idempotency_status"].take();
    assert_eq!(status(&mut a, json!({"idempotency_key": "k", "expires_in_ms": 8})), "conflict");
    let same = json!({"idempotency_key": "k", "expires_in_ms": 7.0, "steer": false});
    assert_eq!(status(&mut a, same), "skipped_duplicate");
}

#[test]
fn started_in_the_cores_types_it_ignores_the_features_fields() {
    let mut node = Driver::new(MapStore::default());
    let session = json!({"session_id": "s", "state": "busy", "draft": false, "owner": "me", "allow": []});
    let request =
        json!({"session_id": "s", "text": "t", "delivery": "after_turn", "expires_in_ms": 1, "steer": 1});
    let replies = [
        json!({"type": "init", "now_ms": 0, "protocol": 1, "machine": "a", "data_dir": "",
            "params": Params::default(), "sessions": [session]}),
        json!({"type": "inject", "now_ms": 0, "call": 1, "caller": "me", "request": request}),
    ]
    .map(|input| json!(node.step(&from_value(input).unwrap()).unwrap()));
    assert_eq!(replies[1]["outputs"][0]["receipt"]["reason"], "queued");
    assert_eq!(replies[1].get("next_tick_ms"), None);
}
