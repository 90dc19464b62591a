//! Traces that are well-formed and otherwise senseless. Names come from small pools, so that outputs
//! often hit real messages and calls, and numbers include their extremes.

use inbox_protocol::{Event, Param, Profile};
use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::{select, subsequence},
};
use serde_json::{Value, json};

fn word(words: &'static [&'static str]) -> impl Strategy<Value = &'static str> + Clone {
    select(words)
}

fn id() -> impl Strategy<Value = &'static str> + Clone {
    word(&["m1", "m2", "m3", "m4", "m5", "m6", ""])
}

fn machine() -> impl Strategy<Value = &'static str> + Clone {
    word(&["a", "a", "b"])
}

fn session_id() -> impl Strategy<Value = &'static str> + Clone {
    word(&["s1", "s1", "s2"])
}

fn text() -> impl Strategy<Value = &'static str> + Clone {
    word(&["t", "t", "t", "té", "tè\u{0}\u{2028}😀"])
}

fn notice() -> impl Strategy<Value = &'static str> + Clone {
    word(&["idle", "ended", "expired"])
}

fn message() -> impl Strategy<Value = Value> {
    let kind = word(&["message", "message", "user_turn", "notice"]);
    let extras =
        (option::weighted(0.9, word(&["ops", "eve"])), option::of(machine()), option::of((id(), notice())));
    (id(), machine(), session_id(), kind, text(), extras).prop_map(
        |(id, machine, session, kind, text, extras)| {
            let (caller, notify, about) = extras;
            json!({"message_id": id, "machine": machine, "session_id": session, "kind": kind, "text": text,
            "caller": caller, "source": "external_inbox", "importance": "normal", "later": [1],
            "notify": notify.map(|machine| json!({"machine": machine, "session_id": "s1"})),
            "in_reply_to": about.map(|about| about.0), "notice": about.map(|about| about.1)})
        },
    )
}

fn session() -> impl Strategy<Value = Value> {
    let end = option::of(word(&["completed", "aborted"]));
    (session_id(), word(&["idle", "busy", "ended"]), any::<bool>(), end).prop_map(|(id, state, draft, end)| {
        json!({"type": "session", "session_id": id, "state": state, "draft": draft, "owner": "ops", "allow": [],
            "turn_end": end})
    })
}

fn request() -> impl Strategy<Value = Value> {
    let mode = word(&["after_turn", "after_turn", "now", "immediate", "soon"]);
    let kind = option::of(word(&["user_turn"]));
    let fields = (machine(), session_id(), text(), mode, option::of(word(&["k", "K"])), kind, any::<bool>());
    let object = fields.prop_map(|(machine, session, text, mode, key, kind, notify)| {
        json!({"machine": machine, "session_id": session, "text": text, "delivery": mode,
            "idempotency_key": key, "kind": kind, "notify_when_idle": notify, "from": "s1"})
    });
    prop_oneof![9 => object, 1 => Just(json!([])), 1 => Just(json!(7))]
}

fn receipt() -> impl Strategy<Value = Value> {
    let reason =
        word(&["queued", "queued", "delivered", "busy", "queue_full", "idempotency_conflict", "odd"]);
    (prop::bool::weighted(0.8), reason, option::weighted(0.9, id()), word(&["none", "new", "skipped_duplicate"]))
        .prop_map(|(accepted, reason, id, status)| {
            json!({"accepted": accepted, "queued": true, "downgraded": false, "delivery_requested": "after_turn",
                "delivery_effective": "after_turn", "reason": reason, "idempotency_status": status, "message_id": id})
        })
}

fn expiry() -> impl Strategy<Value = Value> {
    (id(), 0..3u64, word(&["failed", "offline"])).prop_map(|(id, attempts, reason)| {
        json!({"type": "expired", "message_id": id, "at_ms": 0, "attempts": attempts, "reason": reason})
    })
}

fn action() -> impl Strategy<Value = Value> {
    prop_oneof![
        3 => (session_id(), vec(message(), 1..3))
            .prop_map(|(session, messages)| json!({"type": "offer", "session_id": session, "messages": messages})),
        3 => message().prop_map(|message| json!({"type": "carry", "message": message})),
        1 => expiry(),
        1 => (id(), id(), notice()).prop_map(|(id, about, notice)| {
            json!({"type": "noticed", "message_id": id, "in_reply_to": about, "notice": notice})
        }),
    ]
}

/// An input with the output that answers it. Calls are numbered afterwards.
fn question() -> impl Strategy<Value = (Value, Option<Value>)> {
    let row = (
        id(),
        word(&["waiting", "delivered", "read", "carried", "expired", "unconfirmed"]),
        option::of(expiry()),
    )
        .prop_map(|(id, state, expiry)| json!({"message_id": id, "state": state, "expiry": expiry}));
    prop_oneof![
        3 => session().prop_map(|session| (session, None)),
        5 => (word(&["ops", "ops", "eve"]), request(), option::weighted(0.8, receipt())).prop_map(|(who, what, receipt)| {
            let receipt = receipt.map(|receipt| json!({"type": "receipt", "receipt": receipt}));
            (json!({"type": "inject", "caller": who, "request": what}), receipt)
        }),
        4 => (word(&["ok", "busy", "draft", "failed", "unknown"]), option::of(receipt())).prop_map(|(outcome, receipt)| {
            let receipt = receipt.map(|receipt| json!({"type": "receipt", "receipt": receipt}));
            (json!({"type": "offer_result", "outcome": outcome}), receipt)
        }),
        4 => (word(&["filed", "refused", "offline", "offline", "unreachable"]), option::of(word(&["hub", "machine"])))
            .prop_map(|(outcome, by)| (json!({"type": "carry_result", "outcome": outcome, "by": by}), None)),
        3 => (message(), word(&["filed", "filed", "refused"])).prop_map(|(message, outcome)| {
            (json!({"type": "file", "message": message}), Some(json!({"type": "file_result", "outcome": outcome})))
        }),
        1 => (session_id(), vec(message(), 0..3)).prop_map(|(session, messages)| {
            (json!({"type": "read", "session_id": session}), Some(json!({"type": "mail", "messages": messages})))
        }),
        1 => vec(row, 0..4)
            .prop_map(|rows| (json!({"type": "inspect"}), Some(json!({"type": "state", "messages": rows})))),
        2 => Just((json!({"type": "tick"}), None)),
        1 => vec(session(), 0..3).prop_map(|sessions| (json!({"type": "init", "sessions": sessions}), None)),
    ]
}

fn declaration() -> impl Strategy<Value = (Value, Value)> {
    let profiles = subsequence(Profile::ALL, 0..=Profile::ALL.len()).prop_map(|chosen| {
        let with_needs = chosen.into_iter().flat_map(|first| std::iter::successors(Some(first), |p| p.needs()));
        json!({"type": "ready", "protocol": 1, "name": "", "version": "", "profiles": with_needs.collect::<Vec<_>>()})
    });
    let params = vec(select(&[1, 2, 5, 1_000, u64::MAX][..]), Param::ALL.len()).prop_map(|values| {
        let limit = |param| if param == Param::Slack { 3 } else { u64::MAX };
        Param::ALL
            .iter()
            .zip(values)
            .map(|(&param, value)| (param.as_str(), value.min(limit(param))))
            .collect()
    });
    (profiles, params)
}

/// Numbers the calls of one machine, so that most answers find theirs.
#[derive(Default)]
struct Calls {
    next: u64,
    requests: Vec<u64>,
    offers: Vec<u64>,
    carries: Vec<u64>,
}

impl Calls {
    fn number(&mut self, input: &mut Value, answer: Option<Value>, mut actions: Vec<Value>) -> Vec<Value> {
        self.next += 1;
        let call = match input["type"].as_str() {
            Some("offer_result") => self.offers.pop(),
            Some("carry_result") => self.carries.pop(),
            Some("inject") => {
                self.requests.push(self.next);
                None
            }
            Some("init") => {
                *self = Self::default();
                None
            }
            _ => None,
        };
        input["call"] = call.unwrap_or(self.next).into();
        let answer = answer.and_then(|mut answer| {
            answer["call"] =
                if answer["type"] == "receipt" { self.requests.pop()? } else { self.next }.into();
            Some(answer)
        });
        for action in &mut actions {
            self.next += 1;
            action["call"] = self.next.into();
            match action["type"].as_str() {
                Some("offer") => self.offers.push(self.next),
                Some("carry") => self.carries.push(self.next),
                _ => {}
            }
        }
        // Both orders of an answer and the actions around it.
        let at = self.next as usize % (actions.len() + 1);
        actions.splice(at..at, answer);
        actions
    }
}

pub fn trace() -> impl Strategy<Value = Vec<Event>> {
    let pause = prop_oneof![20 => 0..2i64, 6 => -3..9i64, 1 => select(&[i64::MIN, i64::MAX, 5_000][..])];
    let step = (
        machine(),
        pause,
        question(),
        option::weighted(0.5, vec(action(), 1..3)),
        prop::bool::weighted(0.05),
    );
    (declaration(), vec(session(), 2..4), vec(step, 1..80)).prop_map(|((ready, params), sessions, steps)| {
        let start = |machine| (machine, 0, (json!({"type": "init", "sessions": sessions}), None), None, false);
        let mut calls = [Calls::default(), Calls::default()];
        let mut now = 0i64;
        let events = [start("a"), start("b")].into_iter().chain(steps).map(|(machine, pause, question, actions, lost)| {
            let (mut input, answer) = question;
            now = now.saturating_add(pause);
            let mut outputs = calls[usize::from(machine == "b")].number(&mut input, answer, actions.unwrap_or_default());
            input["now_ms"] = now.into();
            if input["type"] == "init" {
                let fields = json!({"protocol": 1, "machine": machine, "data_dir": "", "params": params});
                input.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
                outputs.insert(0, ready.clone());
            }
            let reply = json!({"outputs": outputs, "next_tick_ms": now});
            json!({"at_ms": 0, "event": "exchange", "machine": machine, "input": input, "reply": reply, "lost": lost})
        });
        events.map(|event| serde_json::from_value(event).unwrap()).collect()
    })
}
