//! The judge of a race, on histories written by hand: each row of its table, and the lawful history next to it.

use std::collections::HashMap;

use inbox_driver::{
    race::{
        Judge, Judgement,
        history::{Arrival, Entry, Event, Header, Mode, Move, Place, Token},
    },
    wire::Delivery,
};
use inbox_protocol::{CancelOutcome, RuleId};
use serde_json::json;

/// Writes a history from a story whose steps are set apart by commas, one millisecond each.
///
/// `send 1 steer` is a send, and `ok 1 [ID]` and `no 1` answer its oldest open one; `mail 1` is a send that is
/// accepted. `call 1 2~` brings 1, and 2 altered. `end`, `tool`, `fail`, `abort` and `gone` go to the oldest held call.
/// `rest` is `ask` and `true`. `other` puts a step in another session.
#[derive(Default)]
struct Author {
    entries: Vec<Entry>,
    /// What awaits an answer, by kind and message.
    open: HashMap<(&'static str, u64), Vec<Place>>,
    session: &'static str,
}

impl Author {
    fn note(&mut self, event: Event) -> Place {
        let is_kill = matches!(event, Event::Kill { .. } | Event::Dead { .. });
        let (place, session) = (Place(self.entries.len()), (!is_kill).then(|| self.session.into()));
        self.entries.push(Entry { place, at_us: 1000 * place.0 as u64, session, event });
        place
    }

    fn opens(&mut self, kind: &'static str, number: u64, event: Event) {
        let place = self.note(event);
        self.open.entry((kind, number)).or_default().push(place);
    }

    fn closes(&mut self, kind: &'static str, number: u64, event: impl FnOnce(Place) -> Event) {
        let place = self.open.get_mut(&(kind, number)).unwrap().remove(0);
        self.note(event(place));
    }

    fn step(&mut self, words: &[&str]) {
        let number = words.get(1).and_then(|word| word.parse().ok()).unwrap_or(0);
        let (message, has) = (Token(number), |word| words.contains(&word));
        match words[0] {
            "send" => {
                let named = [("immediate", Delivery::Immediate), ("now", Delivery::Now)];
                let delivery = named.iter().find(|it| has(it.0)).map_or(Delivery::AfterTurn, |it| it.1);
                let mode = Mode { delivery, strict: has("strict"), steer: has("steer"), keyed: false };
                self.opens("send", number, Event::Send { message, mode });
            }
            "ok" | "no" => {
                let (accepted, id) = (words[0] == "ok", *words.last().unwrap());
                let message_id = accepted.then(|| id.into());
                self.closes("send", number, |to| Event::Receipt { to, message, accepted, message_id });
            }
            "mail" => [&[&["send"], &words[1..]].concat()[..], &["ok", words[1]]]
                .iter()
                .for_each(|it| self.step(it)),
            "cancel" => self.opens("cancel", number, Event::Cancel { message }),
            "cancelled" | "too_late" => {
                let outcome =
                    if has("cancelled") { CancelOutcome::Cancelled } else { CancelOutcome::TooLate };
                self.closes("cancel", number, |to| Event::CancelResult { to, message, outcome });
            }
            "prompt" => _ = self.note(Event::Prompt { message }),
            "call" => {
                let arrival = |word: &&str| Arrival {
                    message: Token(word.trim_end_matches('~').parse().unwrap()),
                    altered: word.ends_with('~').then(|| "other words".into()),
                };
                self.opens("call", 0, Event::ModelCall { brings: words[1..].iter().map(arrival).collect() });
            }
            "end" => self.closes("call", 0, |call| Event::Answer { call, with: Move::End }),
            "tool" => self.closes("call", 0, |call| Event::Answer { call, with: Move::Tool }),
            "fail" => self.closes("call", 0, |call| Event::Answer { call, with: Move::Fail }),
            "abort" => self.closes("call", 0, |call| Event::Abort { call }),
            "gone" => self.closes("call", 0, |call| Event::HungUp { call }),
            "ask" => self.opens("ask", 0, Event::AskRest),
            "true" | "false" => self.closes("ask", 0, |to| Event::Rest { to, at_rest: has("true") }),
            "rest" => [["ask"], ["true"]].iter().for_each(|words| self.step(words)),
            "close" => _ = self.note(Event::Close),
            "silence" => _ = self.note(Event::Silence { waited_ms: 10_000 }),
            "killing" | "cutting" => _ = self.note(Event::Kill { power_cut: has("cutting") }),
            "dead" => {
                self.note(Event::Dead {
                    lost: Vec::from_iter(has("lossy").then(|| "a write".into())),
                    power_stayed_on: has("unreached").then(String::new),
                });
                self.open.clear();
            }
            "kill" => [["killing"], ["dead"]].iter().for_each(|words| self.step(words)),
            "cut" => [&["cutting"][..], &["dead", "lossy"]].iter().for_each(|words| self.step(words)),
            "drain" => ["rest", "call", "end", "rest"].iter().for_each(|word| self.step(&[word])),
            "other" => {
                self.session = "other";
                self.step(&words[1..]);
                self.session = "s";
            }
            word => panic!("no step is called {word}"),
        }
    }
}

fn judge(story: &str) -> Judgement {
    let driver = json!({ "name": "n", "version": "1", "features": [], "params": { "key_retention_ms": 20 } });
    let header: Header =
        serde_json::from_value(json!({ "race_history": 1, "seed": 0, "driver": driver })).unwrap();
    let mut author = Author { session: "s", ..Author::default() };
    story.split(',').for_each(|step| author.step(&Vec::from_iter(step.split_whitespace())));
    let mut judge = Judge::new(&header);
    for entry in author.entries {
        judge.observe(serde_json::from_str(&json!(entry).to_string()).unwrap());
    }
    judge.finish()
}

#[track_caller]
fn breaks(rule: RuleId, story: &str) {
    let judgement = judge(story);
    assert_eq!(Vec::from_iter(judgement.findings.iter().map(|it| it.rule)), [rule], "{story}");
    assert!(judgement.findings[0].proof.len() >= 2, "{story}");
}

#[track_caller]
fn is_lawful(story: &str) {
    assert_eq!(judge(story).findings, [], "{story}");
}

#[test]
fn a_text_arrives_that_was_refused_or_in_another_session() {
    breaks(RuleId::Msg1, "send 1, no 1, call 1");
    breaks(RuleId::Msg1, "send 1, call 1, no 1");
    breaks(RuleId::Msg1, "mail 1, other call 1, other end, rest");
    is_lawful("send 1, no 1, drain");
    is_lawful("send 1, call 1, ok 1, end, rest");
}

#[test]
fn a_text_arrives_twice_or_altered() {
    breaks(RuleId::Msg2, "mail 1, call 1, end, call 1");
    breaks(RuleId::Msg2, "mail 1, call 1 1");
    breaks(RuleId::Msg2, "prompt 1, call 1, kill, call 1");
    breaks(RuleId::Msg3, "mail 1, call 1~, end, rest");
}

#[test]
fn mail_is_missing_at_rest() {
    breaks(RuleId::Msg4, "call, mail 1, end, rest");
    breaks(RuleId::Msg4, "call, end, mail 1, rest, mail 2, call 2 1");
    breaks(RuleId::Msg4, "mail 1, silence");
    breaks(RuleId::Steer2, "call, mail 1 steer, end, rest, call, tool, call, end, rest");
    is_lawful("send 1, ask, ok 1, true, call 1");
    is_lawful("mail 1, ask, call 1, end, true");
    is_lawful("mail 1, ask, false");
}

#[test]
fn mail_may_be_held_after_a_setback_until_a_turn_completes() {
    for setback in ["fail", "abort", "kill"] {
        breaks(RuleId::Queue3, &format!("call, mail 1, {setback}, rest, call, end, call 1, end, rest"));
        is_lawful(&format!("call, mail 1, {setback}, call 1, end, rest"));
    }
    breaks(RuleId::Queue3, "call, mail 1, fail, ask, call, end, true, call 1");
    breaks(RuleId::Msg4, "call, mail 1, abort, drain");
}

#[test]
fn mail_is_lost_across_a_kill_or_a_power_cut() {
    breaks(RuleId::Keep1, "call, mail 1, kill, drain");
    breaks(RuleId::Keep1, "call, send 1 steer, killing, ok 1, dead, drain");
    breaks(RuleId::Keep1, "call, mail 1, tool, kill, drain");
    breaks(RuleId::Keep1, "call, mail 1, end, killing, call, dead, drain");
    breaks(RuleId::Disk1, "call, mail 1, cut, drain");
    breaks(RuleId::Keep1, "call, mail 1, cutting, dead unreached, drain");
    breaks(RuleId::Keep1, "call, mail 1, cut, call, kill, drain");
}

#[test]
fn whatever_a_lost_write_breaks_is_one_fault() {
    for (rule, before, after) in [
        (RuleId::Keep1, "call, mail 1", "drain"),
        (RuleId::Ac5, "call, mail 1", "send 1, ok 1 another, call 1"),
        (RuleId::Cancel2, "call, mail 1, cancel 1, cancelled 1", "call 1"),
        (RuleId::Msg2, "mail 1, call 1", "call 1"),
    ] {
        breaks(RuleId::Disk1, &format!("{before}, cut, {after}"));
        breaks(rule, &format!("{before}, kill, {after}"));
        // This power cut took nothing back.
        breaks(rule, &format!("{before}, cutting, dead, {after}"));
    }
    breaks(RuleId::Ac5, "call, mail 1, send 1, ok 1 another, cut, call 1");
    breaks(RuleId::Keep1, "call, mail 1, cut, drain, call 1");
    breaks(RuleId::Queue1, "call, mail 1, cut, call, tool, call 1");
}

#[test]
fn mail_that_a_kill_met_may_arrive_once_or_never() {
    for story in [
        "call, send 1, kill",
        "call, mail 1, end, kill",
        "call, mail 1, abort, cut",
        "call, mail 1 steer, tool, kill",
        "call, mail 1, cancel 1, kill",
    ] {
        let judgement = judge(&format!("{story}, drain"));
        assert_eq!((judgement.findings, judgement.unknown), (vec![], 1), "{story}");
        is_lawful(&format!("{story}, drain, mail 2, call 2 1"));
        breaks(RuleId::Msg2, &format!("{story}, call 1, end, call 1"));
    }
}

#[test]
fn mail_enters_a_running_turn() {
    breaks(RuleId::Queue1, "call, mail 1, tool, call 1");
    breaks(RuleId::Queue1, "mail 1, mail 2, call 1, call 2, end, end");
    is_lawful("call, mail 1 steer, tool, call 1");
    is_lawful("call, mail 1, tool, kill, call 1");
    is_lawful("call, tool, rest, mail 1, call 1");
    is_lawful("call, mail 1, abort, call 1, end");
    is_lawful("call, call, gone, end");
}

#[test]
fn a_step_brings_no_steer_mail() {
    breaks(RuleId::Steer1, "call, mail 1 steer, tool, call, end, call 1");
    is_lawful("call, send 1 steer, tool, ok 1, call, end, call 1");
    is_lawful("call, mail 1 steer, mail 2 steer, tool, call 1, tool, call 2");
    is_lawful("call, mail 1 steer, tool, cancel 1, call, cancelled 1, end, rest");
}

#[test]
fn a_client_that_times_out_may_have_missed_the_tool_answer() {
    let gives_up = "call, gone, call, end";
    for story in [
        "call, mail 1 steer, tool, call, end, call 1, end",
        "call, mail 1, tool, call 1, end",
        "call, mail 1 immediate, end, call 1, end",
    ] {
        assert_eq!(judge(story).findings.len(), 1, "{story}");
        is_lawful(&format!("{gives_up}, {story}"));
        is_lawful(&format!("{story}, {gives_up}"));
        is_lawful(&format!("other call, other gone, {story}"));
        is_lawful(&format!("{story}, close, other call, other gone"));
    }
    let judgement = judge(&format!("{gives_up}, call, mail 1 steer, tool, call 1"));
    assert!(judgement.gives_calls_up && !judgement.exercised.contains_key(&RuleId::Steer1));
    breaks(RuleId::Msg4, &format!("{gives_up}, mail 1, rest"));
}

#[test]
fn mail_overtakes_its_lane() {
    breaks(RuleId::Queue2, "call, mail 1, mail 2, end, call 2 1");
    breaks(RuleId::Queue2, "call, mail 1 now, end, mail 2, call 2, end, call 1");
    breaks(RuleId::Queue2, "call, mail 1 steer, mail 2 steer, tool, call 2, end, call 1");
    is_lawful("call, send 1, send 2, ok 1, ok 2, end, call 2 1");
    is_lawful("call, mail 1, mail 2 steer, end, call 2 1");
    is_lawful("call, mail 1, end, mail 2 now, call 2, end, call 1");
    is_lawful("call, send 2, mail 1, send 2, ok 2, ok 2, end, call 2 1");
}

#[test]
fn one_key_makes_two_messages() {
    breaks(RuleId::Ac5, "send 1, send 1, ok 1 a, ok 1 b, call 1");
    breaks(RuleId::Ac5, "send 1, kill, mail 1, call 1 1");
    breaks(RuleId::Msg4, "send 1, send 1, no 1, ok 1, rest");
    is_lawful("send 1, send 1, ok 1, no 1, call 1, end, rest");
    is_lawful("mail 1, call 1, end, drain, drain, drain, send 1, ok 1 later, call 1");
}

#[test]
fn an_immediate_message_waits() {
    breaks(RuleId::Ac1, "call, mail 1 immediate, end, call 1");
    breaks(RuleId::Ac1, "send 1 now strict, call, ok 1, abort, call 1");
    is_lawful("call, send 1 immediate, end, ok 1, call 1");
    is_lawful("call, mail 1 now, end, call 1");
    is_lawful("mail 1 immediate, kill, call, end, call 1");
}

#[test]
fn a_cancelled_message_arrives() {
    breaks(RuleId::Cancel2, "call, mail 1, cancel 1, end, call 1, cancelled 1");
    breaks(RuleId::Cancel2, "call, mail 1, cancel 1, cancelled 1, kill, call 1");
    breaks(RuleId::Msg4, "call, mail 1, cancel 1, too_late 1, end, rest");
    is_lawful("call, mail 1, cancel 1, cancelled 1, end, rest");
}

#[test]
fn a_rule_is_exercised_only_where_it_could_have_been_broken() {
    let exercised = |story| Vec::from_iter(judge(story).exercised.into_keys().map(RuleId::as_str)).join(" ");
    assert_eq!(exercised("mail 1"), "");
    assert_eq!(exercised("mail 1, call 1, end, rest"), "MSG-1 MSG-2 MSG-3 MSG-4");
    assert_eq!(exercised("call, mail 1, end, kill, drain"), "QUEUE-1");
    assert!(exercised("call, mail 1, kill, call 1, end, rest").contains("KEEP-1"));
    assert!(!exercised("mail 1, call 1, kill, drain").contains("KEEP-1"));
    assert!(!exercised("mail 1, call 1, end, mail 2, call 2").contains("QUEUE-2"));
}
