//! Carries, across turmoil.

use inbox_protocol::InputKind;

use crate::stage::{play, play_on_two};

const SEND: &str = "send: {as: m, to: b/s1}";

fn carries(before: &str, after: &str) -> Vec<String> {
    play_on_two(&format!("[{before}, {SEND}, {after}, advance: {{by: 1m}}]")).carries()
}

fn carries_under(fault: &str) -> Vec<String> {
    carries(fault, "mark: t")
}

#[test]
fn a_carry_takes_four_datagrams_and_arrives_whole() {
    let run = play_on_two("[send: {to: b/s1, text_bytes: 1048576, fill: é}]");
    assert_eq!(run.carries(), ["0s b file", "0s a carry_result filed"]);
    assert_eq!(run.outcome.totals.datagrams, 4);
    let filed = run.inputs().find_map(|input| match &input.kind {
        InputKind::File { message, .. } => Some((message.text.len(), message.unknown["extra"].to_string())),
        _ => None,
    });
    assert_eq!(filed, Some((1 << 20, r#"{"kept":true}"#.into())));
}

#[test]
fn each_hop_takes_the_latency() {
    assert_eq!(carries_under("network: {latency: 7ms}"), ["14ms b file", "28ms a carry_result filed"]);
}

#[test]
fn an_answer_on_the_dot_beats_the_time_out() {
    assert_eq!(carries_under("network: {latency: 1s, timeout: 4s}")[1], "4s a carry_result filed");
    assert_eq!(carries_under("network: {latency: 1s, timeout: 3s}")[1..], ["3s a carry_result unreachable"]);
}

#[test]
fn each_fault_has_its_answer() {
    let (file, timed_out) = ("0s b file", "30s a carry_result unreachable");
    let cases: [(&str, &[&str]); 14] = [
        ("kill: b", &["0s a carry_result offline"]),
        ("power_off: b", &["0s a carry_result offline"]),
        ("partition: b", &["0s a carry_result offline"]),
        ("partition: a", &[timed_out]),
        ("power_off: hub", &[timed_out]),
        ("cut: {from: hub, to: b}", &[timed_out]),
        ("cut: {from: b, to: hub}", &[file, timed_out]),
        ("network: {loss: 100}", &[timed_out]),
        ("hub: {does: offline}", &["0s a carry_result offline"]),
        ("hub: {does: refuse}", &["0s a carry_result refused hub"]),
        ("hub: {does: unreachable}", &["0s a carry_result unreachable"]),
        ("hub: {does: lose}", &[timed_out]),
        ("hub: {does: lose_answer}", &[file, timed_out]),
        ("hub: {does: duplicate}", &[file, file, "0s a carry_result filed"]),
    ];
    for (fault, expected) in cases {
        assert_eq!(carries_under(fault), expected, "{fault}");
        assert_eq!(carries_under(&format!("{fault}, heal")), [file, "0s a carry_result filed"], "{fault}");
    }
}

#[test]
fn the_hub_refuses_mail_for_no_machine() {
    assert_eq!(play_on_two("[send: {to: z/s1}]").carries(), ["0s a carry_result refused hub"]);
}

#[test]
fn a_held_carry_arrives_after_its_time_out() {
    let lines = carries("hub: {to: b, does: hold}", "advance: {by: 1m}, release: b");
    assert_eq!(lines, ["30s a carry_result unreachable", "1m b file"]);
    let lines = carries("hub: {to: b, does: hold_answer}", "advance: {by: 1s}, release: b");
    assert_eq!(lines, ["0s b file", "1s a carry_result filed"]);
}

#[test]
fn a_partition_or_an_outage_loses_what_is_on_its_way() {
    for fault in ["partition: a, repair: a", "power_off: hub, advance: {by: 2s}, power_on: hub"] {
        assert_eq!(carries("network: {latency: 1s}", fault), ["30s a carry_result unreachable"], "{fault}");
    }
}

#[test]
fn a_datagram_keeps_its_time_when_the_network_changes() {
    assert_eq!(carries("network: {latency: 1s}", "network: {}"), ["1s b file", "1s a carry_result filed"]);
}

#[test]
fn a_burst_loses_nothing() {
    let run = play_on_two("[network: {latency: 1ms}, send: {to: b/s1, count: 500}, advance: {by: 4ms}]");
    assert_eq!(run.carries().iter().filter(|line| line.ends_with("filed")).count(), 500);
}

#[test]
fn an_answer_never_reaches_the_next_process() {
    assert_eq!(carries("network: {latency: 1s}", "restart: a"), ["2s b file"]);
}

#[test]
fn the_seed_alone_decides_loss_duplication_and_jitter() {
    let trace = |seed: u64| {
        let run = play(&format!(
            "seed: {seed}
machines: {{a: {{}}, b: {{s1: idle}}}}
steps: [network: {{jitter: 1s, loss: 20, duplicate: 20}}, send: {{to: b/s1, count: 30}}, advance: {{by: 1m}}]"
        ));
        serde_json::to_string(&run.events).unwrap()
    };
    assert_eq!(trace(1), trace(1));
    assert_ne!(trace(1), trace(2));
}

#[test]
fn an_unread_message_is_not_carried_in_again_once_its_id_may_be_forgotten() {
    let filings = |door: &str, wait: &str| {
        let before = format!("door: {{session: b/s1, answer: {door}}}");
        let lines = carries(&before, &format!("{wait}, replay: {{message: m}}"));
        lines.iter().filter(|line| line.ends_with("b file")).count()
    };
    assert_eq!(filings("failed", "advance: {by: filed_id_retention}"), 2);
    assert_eq!(filings("failed", "advance: {by: filed_id_retention + 1ms}"), 1);
    assert_eq!(filings("ok", "advance: {by: filed_id_retention + 1ms}"), 2);
    let there_and_back = "step_clock: {machine: b, by: 40d}, step_clock: {machine: b, by: -40d}";
    assert_eq!(filings("failed", there_and_back), 1);
}
