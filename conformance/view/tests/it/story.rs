use inbox_protocol::Params;
use inbox_view::{Excerpts, Story, Timeline, describe_open as describe, escape, shorten};
use insta::assert_snapshot;
use serde_json::json;

use crate::trace::{HOSTILE, Trace, message, offer, receipt};

fn story(trace: &Trace) -> String {
    let mut story = Story::default();
    trace.events.iter().for_each(|event| story.observe_open(event));
    story.finish()
}

fn timeline(trace: &Trace) -> String {
    let mut text = Vec::new();
    let mut timeline = Timeline::new(&mut text);
    trace.events.iter().for_each(|event| timeline.observe_open(event).unwrap());
    timeline.finish().unwrap();
    String::from_utf8(text).unwrap()
}

fn delivered_at_once(id: &str) -> Trace {
    let mut trace = Trace::started();
    trace.send("m", "now", json!([offer(9, id)]));
    let answer = json!({"type": "offer_result", "call": 9, "outcome": "ok"});
    trace.exchange("a", answer, json!([receipt(1, id, "delivered")]));
    trace.send("again", "now", json!([receipt(1, id, "delivered")]));
    trace
}

#[test]
fn retries_fold_into_their_schedule() {
    let mut trace = Trace::started();
    trace.queue("m", "a-1");
    for at in [0, 2, 6, 14, 30, 62, 126, 254, 510, 810, 1110, 1410, 1710, 2010] {
        trace.now_ms = at * 1000;
        trace.offer("a-1", "failed");
        trace.exchange(
            "a",
            json!({"type": "inspect", "call": 2}),
            json!([{"type": "state", "call": 2, "messages": []}]),
        );
    }
    trace.expire("a-1", 14, "failed");
    assert_snapshot!(story(&trace));
}

#[test]
fn interleaved_probes_fold_apart() {
    assert_snapshot!(story(&Trace::month_offline()));
}

#[test]
fn a_message_offered_before_its_receipt_has_its_label() {
    assert_snapshot!(timeline(&delivered_at_once("a-1")));
}

#[test]
fn a_story_does_not_depend_on_ids() {
    assert_eq!(story(&delivered_at_once("a-1")), story(&delivered_at_once("3f2c9d")));
}

#[test]
fn an_open_attempt_is_told_before_what_happens_meanwhile() {
    let mut trace = Trace::started();
    trace.send("m", "after_turn", json!([offer(9, "a-1"), receipt(1, "a-1", "queued")]));
    trace.queue("m", "a-2");
    trace.now_ms = 1500;
    trace.exchange(
        "a",
        json!({"type": "offer_result", "call": 9, "outcome": "failed"}),
        json!([offer(10, "a-1")]),
    );
    trace.push(json!({"event": "kill", "machine": "a", "now_ms": 1500}));
    trace.start("a");
    trace.exchange("a", json!({"type": "tick"}), json!([offer(9, "a-2")]));
    assert_snapshot!(story(&trace));
}

#[test]
fn an_event_is_described_in_the_words_of_the_wire() {
    let lines: Vec<_> = delivered_at_once("a-1").events.iter().map(describe).collect();
    assert_snapshot!(lines.join("\n"));
}

#[test]
fn text_from_a_node_cannot_act_on_a_terminal_or_fill_it() {
    let long = HOSTILE.repeat(10_000);
    let mut trace = Trace::default();
    trace.start(&long);
    trace.send(&long, &long, json!([receipt(1, &long, &long)]));
    trace.push(json!({"event": "broken", "machine": "a", "input": {"type": "tick", "now_ms": 0}, "error": {"problem": long}}));
    let described: String = trace.events.iter().map(|event| describe(event) + "\n").collect();
    for (text, lines) in [(story(&trace), 3), (timeline(&trace), 3), (described, 4)] {
        assert!(!text.contains(['\u{1b}', '\u{202e}']) && text.len() < 3000, "{text}");
        assert_eq!(text.lines().count(), lines);
    }
}

#[test]
fn every_script_stays_readable() {
    assert_eq!(escape("नमस्ते 👩‍💻 שלום\t\u{9b}"), "नमस्ते 👩‍💻 שלום\\t\\u{9b}");
    assert_eq!([shorten("ééé", 3), shorten("ééé", 2)], ["ééé", "éé…"]);
}

#[test]
fn steps_that_follow_from_those_before_are_left_out_and_no_others() {
    let mut trace = Trace::started();
    for number in (1..=1000).filter(|&number| number != 600) {
        trace.now_ms += 1000;
        trace.queue(&format!("m{number}"), &format!("a-{number}"));
        trace.offer(&format!("a-{number}"), if number == 300 { "unknown" } else { "ok" });
    }
    assert_snapshot!(story(&trace));
}

/// Each carry arrives, and its answer is lost.
fn carried_unanswered(times: u64) -> Trace {
    let mut trace = Trace::started();
    trace.queue("m", "a-1");
    for call in 0..times {
        let mail = message("a-1", "b");
        trace.exchange(
            "a",
            json!({"type": "tick"}),
            json!([{"type": "carry", "call": call, "message": mail}]),
        );
        let filed = json!({"type": "file_result", "call": call, "outcome": "filed"});
        trace.exchange("b", json!({"type": "file", "call": call, "message": mail}), json!([filed]));
        trace.now_ms += 5_000;
        trace.exchange(
            "a",
            json!({"type": "carry_result", "call": call, "outcome": "unreachable"}),
            json!([]),
        );
        trace.now_ms += 300_000;
    }
    trace
}

#[test]
fn a_message_that_keeps_arriving_folds_with_its_carries() {
    assert_snapshot!(story(&carried_unanswered(100)));
}

#[test]
fn the_answer_to_a_single_carry_follows_its_arrival() {
    assert_snapshot!(story(&carried_unanswered(2)));
}

#[test]
fn parameters_and_callers_are_told_when_they_differ() {
    let mut trace = Trace::default();
    for (machine, attempts) in [("a", 3), ("b", 3), ("c", 4)] {
        let init = json!({"type": "init", "protocol": 1, "machine": machine, "data_dir": "data",
            "params": Params::default(), "sessions": []});
        let ready = json!({"type": "ready", "protocol": 1, "name": "n", "version": "1", "profiles": [],
            "params": {"last_retry_ms": 90_000, "wake_attempts": attempts}});
        trace.exchange(machine, init, json!([ready]));
    }
    for (state, allow) in [("busy", json!(["ci"])), ("idle", json!(["ci"])), ("ended", json!([]))] {
        let session = json!({"type": "session", "session_id": "s1", "state": state, "draft": false,
            "owner": "ops", "allow": allow});
        trace.exchange("a", session, json!([]));
    }
    assert_snapshot!(story(&trace));
}

/// `m` is steered, `n` is cancelled, and `o` goes stale and bounces.
fn with_features() -> Trace {
    let mut trace = Trace::default();
    let init = json!({"type": "init", "protocol": 1, "machine": "a", "data_dir": "data",
        "params": Params::default(), "sessions": []});
    let ready = json!({"type": "ready", "protocol": 1, "name": "n", "version": "1", "profiles": ["queue"],
        "features": ["steer", "cancel"]});
    trace.exchange("a", init, json!([ready]));
    [("m", "a-1"), ("n", "a-2"), ("o", "a-3")].into_iter().for_each(|(label, id)| trace.queue(label, id));
    let mut steered = offer(7, "a-1");
    steered["messages"][0]["steer"] = json!(true);
    trace.exchange("a", json!({"type": "tool_call", "session_id": "s1"}), json!([steered]));
    trace.exchange("a", json!({"type": "offer_result", "call": 7, "outcome": "ok"}), json!([]));
    for (id, outcome) in [("a-2", "cancelled"), ("a-9", "unknown_message")] {
        let cancel = json!({"type": "cancel", "call": 2, "caller": "ops", "message_id": id});
        trace.exchange("a", cancel, json!([{"type": "cancel_result", "call": 2, "outcome": outcome}]));
    }
    trace.now_ms = 5_000;
    let bounce = json!({"type": "noticed", "message_id": "a-4", "in_reply_to": "a-3", "notice": "expired",
        "undelivered": "stale"});
    let stale = json!({"type": "stale", "message_id": "a-3", "at_ms": 5_000});
    trace.exchange("a", json!({"type": "tick"}), json!([stale, bounce]));
    trace
}

#[test]
fn steer_cancel_stale_and_bounce_are_told() {
    let trace = with_features();
    let described = Vec::from_iter(trace.events.iter().skip(7).map(describe)).join("\n");
    assert_snapshot!(format!("{}\n{described}", story(&trace)));
}

#[test]
fn an_excerpt_has_labels_for_long_ids_and_counts_the_mail_that_it_passes_over() {
    let uuid = "0b7e6c1e-5f0a-4c56-9d52-1f1e8a3c7b90";
    let mut trace = delivered_at_once(uuid);
    trace.queue("short", "a-2");
    let mut excerpts = Excerpts::default();
    trace.events.iter().for_each(|event| excerpts.observe(event));
    let lines = Vec::from_iter(trace.events.iter().map(|event| excerpts.describe(event))).join("\n");
    assert!(
        lines.contains("offer #9 [<m> ") && lines.contains("id=a-2") && !lines.contains("0b7e"),
        "{lines}"
    );
    assert_eq!(excerpts.relabel(&format!("`{uuid}` twice")), "`<m>` twice");
    assert_eq!(excerpts.mail_within(&"a".into(), 3..99).unwrap(), "2 other messages for s1");
    assert_eq!(excerpts.mail_within(&"a".into(), 3..5), None);
}
