//! One fault, one name: a kill, a carry or a kind of message is blamed only if it is the cause.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use inbox_conformance::{
    Baseline, Budget, Harness, RunStatus,
    protocol::open::{
        Input, InputKind, Installation, Node, NodeError, NodeFactory, OpenNode, Output, Reply, RuleId,
    },
};
use inbox_reference::InMemory;

use crate::{library::read, user::User};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    /// Never offers a message with the text `odd`.
    SkipsOdd,
    /// Waits twice as long as it declares before a retry.
    WaitsLonger,
    /// Starts on an empty disk.
    Forgets,
    Trims,
}

/// The reference with these faults. It counts its runs, the probe included.
#[derive(Clone)]
struct Faulty(&'static [Fault], Arc<AtomicUsize>);

struct FaultyNode(&'static [Fault], Box<dyn Node>);

impl NodeFactory for Faulty {
    fn install(&self) -> Box<dyn Installation> {
        self.1.fetch_add(1, Ordering::Relaxed);
        let (faults, mut reference) = (self.0, InMemory.install());
        Box::new(move || {
            if faults.contains(&Fault::Forgets) {
                reference = InMemory.install();
            }
            Ok(Box::new(FaultyNode(faults, reference.start()?)) as Box<dyn Node>)
        })
    }
}

impl OpenNode for FaultyNode {
    fn answer(&mut self, input: &Input) -> Result<Reply, NodeError> {
        let (mut input, has) = (input.clone(), |fault| self.0.contains(&fault));
        match &mut input.kind {
            InputKind::Init(init) if has(Fault::WaitsLonger) => init.params.first_retry_ms.0 *= 2,
            InputKind::Inject { request, .. } if has(Fault::Trims) => {
                request["text"] = request["text"].as_str().map(str::trim).into();
            }
            _ => {}
        }
        let mut reply = self.1.handle_open(&input)?;
        let is_odd =
            |output: &Output| matches!(output, Output::Offer { messages, .. } if &*messages[0].text == "odd");
        reply.outputs.retain(|output| !(has(Fault::SkipsOdd) && is_odd(output)));
        Ok(reply)
    }
}

fn harness(faults: &'static [Fault]) -> Harness {
    Harness::new(Faulty(faults, Arc::default())).unwrap()
}

const KILLED: &str = "{id: x, needs: [durable], machines: {a: {s1: busy}}, steps: [\
    {send: {to: s1, text: odd}}, {restart: a}, {idle: s1}, {advance: {by: 1s}}]}";

/// The first violation's name, and the one that it had before.
fn names(faults: &'static [Fault], scenario: &str) -> (&'static str, Option<&'static str>) {
    let run = harness(faults).run(&read(scenario));
    (run.violations[0].rule.as_str(), run.violations[0].first_seen_as.map(|it| it.as_str()))
}

#[test]
fn a_kill_is_blamed_only_if_it_is_the_cause() {
    assert_eq!(names(&[Fault::SkipsOdd], KILLED), ("MSG-4", Some("DUR-1")));
    assert_eq!(names(&[Fault::Forgets], KILLED), ("DUR-1", None));
}

#[test]
fn a_cancel_is_not_blamed_for_mail_that_is_lost_without_it() {
    let cancelled = "{id: x, needs: [cancel], machines: {a: {s1: busy}}, steps: [{send: {to: s1, text: odd}}, \
        {send: {as: m, to: s1}}, {cancel: {message: m}}, {idle: s1}, {advance: {by: 1s}}]}";
    assert_eq!(names(&[Fault::SkipsOdd], cancelled), ("MSG-4", Some("CANCEL-2")));
}

#[test]
fn another_fault_that_shows_without_the_kill_does_not_take_its_name() {
    assert_eq!(names(&[Fault::Forgets, Fault::Trims], &KILLED.replace("odd", "' x '")), ("DUR-1", None));
}

#[test]
fn mail_that_a_kill_loses_has_one_name_whichever_rule_misses_it() {
    let retried = "{id: x, needs: [durable], steps: [{door: {session: s1, answer: failed}}, \
        {send: {to: s1}}, {restart: a}, {advance: {by: 1m}}]}";
    assert_eq!(names(&[Fault::Forgets], retried).0, "DUR-1");
    assert_eq!(names(&[Fault::WaitsLonger], retried), ("WAKE-2", None));
}

#[test]
fn a_wait_that_is_wrong_for_all_mail_is_not_charged_to_a_kind() {
    let turn = "{id: x, needs: [user_turn], steps: [{door: {session: s1, answer: failed}}, \
        {send: {to: s1, kind: user_turn}}, {advance: {by: 1m}}]}";
    let notice = "{id: x, needs: [idle_notice], machines: {a: {s1: idle, s2: idle}}, steps: [\
        {door: {session: s2, answer: failed}}, {send: {to: s1, notify: s2}}, {idle: s1}, {advance: {by: 1m}}]}";
    for scenario in [turn, notice] {
        assert_eq!(names(&[Fault::WaitsLonger], scenario).0, "WAKE-2", "{scenario}");
    }
}

#[test]
fn a_second_machine_is_blamed_only_if_it_is_the_cause() {
    let carried = "{id: x, needs: [carrier], machines: {a: {}, b: {s1: idle}}, steps: [\
        {send: {to: b/s1, text: odd}}, {advance: {by: 1s}}]}";
    assert_eq!(names(&[Fault::SkipsOdd], carried).0, "MSG-4");
}

#[test]
fn a_baseline_matches_under_either_name() {
    let user = User::new();
    for rule in ["DUR-1", "MSG-4"] {
        user.write(
            "known.yaml",
            format!("{{version: 1, failures: [{{rule: {rule}, scenario: x, reason: r}}]}}"),
        );
        let harness = harness(&[Fault::SkipsOdd]).baseline(Baseline::load(user.path("known.yaml")).unwrap());
        assert_eq!(harness.run(&read(KILLED)).status, RunStatus::Known, "{rule}");
    }
}

#[test]
fn a_renamed_failure_shrinks_under_its_new_name_and_costs_one_replay() {
    let node = Faulty(&[Fault::SkipsOdd], Arc::default());
    let harness = Harness::new(node.clone()).unwrap();
    let run = harness.run(&read(KILLED));
    assert_eq!(node.1.load(Ordering::Relaxed), 3);
    assert!(run.violations[0].to_string().contains("the same happens without a kill"));

    let shrunk = harness.shrink(&read(KILLED), RuleId::Msg4, Budget::default(), |_| {});
    assert!(shrunk.complete && shrunk.scenario.steps.len() <= 2, "{shrunk:?}");
}
