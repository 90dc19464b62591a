//! Nodes in the same process.

use std::time::Duration;

use inbox_conformance::{
    Budget, Harness, RunStatus, Scenario, Suite, Verdict,
    protocol::{Input, InputKind, Installation, Node, NodeError, NodeFactory, Output, Reply, Rule},
    to_yaml,
};
use inbox_reference::InMemory;
use tokio::runtime::Builder;

use crate::user::User;

type Wrap = fn(Box<dyn Node>) -> Box<dyn Node>;

/// The reference, with something around each node.
struct Wrapped(Wrap);

impl NodeFactory for Wrapped {
    fn install(&self) -> Box<dyn Installation> {
        let (mut reference, wrap) = (InMemory.install(), self.0);
        Box::new(move || reference.start().map(wrap))
    }

    fn uses_data_dir(&self) -> bool {
        false
    }
}

struct FnNode<F>(F);

impl<F: FnMut(&Input) -> Result<Reply, NodeError>> Node for FnNode<F> {
    fn handle(&mut self, input: &Input) -> Result<Reply, NodeError> {
        self.0(input)
    }
}

/// Gets the text wrong of a message that it offers or carries on a tick, which takes a failure and a retry.
const SPOILS_RETRIES: Wrapped = Wrapped(|mut node| {
    Box::new(FnNode(move |input: &Input| {
        let mut reply = node.handle(input)?;
        for output in reply.outputs.iter_mut().filter(|_| input.kind == InputKind::Tick) {
            match output {
                Output::Offer { messages, .. } => messages[0].text = "spoilt".into(),
                Output::Carry { message, .. } => message.text = "spoilt".into(),
                _ => {}
            }
        }
        Ok(reply)
    }))
});

/// Breaks a SHOULD alone.
const READS_BACKWARDS: Wrapped = Wrapped(|mut node| {
    Box::new(FnNode(move |input: &Input| {
        let mut reply = node.handle(input)?;
        if let Some(Output::Mail { messages, .. }) = reply.outputs.first_mut() {
            messages.reverse();
        }
        Ok(reply)
    }))
});

fn suite(glob: &str) -> Suite {
    Suite::embedded().filter(glob).unwrap()
}

#[tokio::test]
async fn a_node_can_block_on_its_own_runtime_within_an_async_test() {
    let blocking = Wrapped(|mut node| {
        let runtime = Builder::new_current_thread().build().unwrap();
        Box::new(FnNode(move |input: &Input| runtime.block_on(async { node.handle(input) })))
    });
    let harness = Harness::new(blocking).unwrap();
    harness.run_suite(&suite("carry-*")).assert_conforms();
    harness.run_seeds(0..5).assert_conforms();
    assert_eq!(harness.run_seed(5).status, RunStatus::Passed);
}

#[test]
fn a_panic_is_a_finding() {
    let panicking = Wrapped(|mut node| {
        Box::new(FnNode(move |input: &Input| match input.kind {
            InputKind::Inject { .. } => panic!("no such lane"),
            _ => node.handle(input),
        }))
    });
    let run = Harness::new(panicking).unwrap().run(&suite("mail-burst").scenarios()[0]);
    assert!(run.breaks(Rule::Wire1) && run.violations[0].seen.contains("no such lane"), "{run:?}");
}

#[test]
#[should_panic(expected = "FAIL MSG-3 in wake-expiry-local")]
fn a_failing_node_fails_the_test_with_the_report() {
    Harness::new(SPOILS_RETRIES).unwrap().run_suite(&suite("wake-expiry-local")).assert_conforms();
}

#[test]
fn a_should_is_a_warning_unless_strict() {
    let harness = Harness::new(READS_BACKWARDS).unwrap();
    let lenient = harness.run_suite(&suite("read-*"));
    assert!(lenient.verdict == Verdict::Pass && lenient.to_string().contains("WARN READ-2"), "{lenient}");
    assert_eq!(harness.strict(true).run_suite(&suite("read-*")).verdict, Verdict::Fail);
}

#[test]
fn jobs_change_no_report_and_fail_fast_gives_the_lowest_seed() {
    let harness = Harness::new(SPOILS_RETRIES).unwrap();
    let [alone, parallel] = [1, 8].map(|jobs| harness.clone().jobs(jobs).run_seeds(0..40));
    assert_eq!(serde_json::json!(alone), serde_json::json!(parallel));
    assert!(alone.failed > 1);

    let fast = harness.jobs(8).fail_fast(true).run_seeds(0..);
    assert_eq!((fast.failed, fast.violations[0].seed), (1, alone.violations[0].seed));
}

#[test]
fn a_finding_in_a_mixed_cluster_names_the_node_at_fault() {
    let report = Harness::new(InMemory).unwrap().node("b", SPOILS_RETRIES).unwrap().run_seeds(0..60);
    assert_eq!(report.verdict, Verdict::Fail);
    assert!(report.violations.iter().all(|violation| violation.machine.as_deref() == Some("b")), "{report}");
}

#[test]
fn failing_seeds_shrink_to_a_few_steps() {
    let harness = Harness::new(SPOILS_RETRIES).unwrap();
    let seeds =
        Vec::from_iter(harness.run_seeds(0..40).violations.iter().filter_map(|violation| violation.seed));
    let mut budget = Budget::default();
    budget.time = Duration::MAX;
    let mut lengths = Vec::new();
    for &seed in &seeds {
        let shrunk = harness.shrink(&harness.generate(seed), Rule::Msg3, budget, |_| {});
        assert!(shrunk.complete && harness.run(&read(&to_yaml(&shrunk.scenario))).breaks(Rule::Msg3));
        lengths.push(shrunk.scenario.steps.len());
    }
    lengths.sort_unstable();
    assert!(lengths[lengths.len() / 2] <= 5, "{lengths:?}");

    budget.runs = 3;
    let mut tries = 0;
    let cut_short = harness.shrink(&harness.generate(seeds[0]), Rule::Msg3, budget, |_| tries += 1);
    assert_eq!((cut_short.complete, cut_short.runs, tries), (false, 3, 3));
    assert!(harness.run(&cut_short.scenario).breaks(Rule::Msg3));
}

#[test]
fn a_shrunk_run_ends_soon_after_its_breach() {
    let harness = Harness::new(SPOILS_RETRIES).unwrap();
    let month_of_probes = "{id: x, needs: [carrier], machines: {a: {}, b: {}}, \
        steps: [{power_off: b}, {send: {to: b/s1}}, {advance: {by: 30d}}]}";
    let shrunk = harness.shrink(&read(month_of_probes), Rule::Msg3, Budget::default(), |_| {});
    assert!(harness.run(&shrunk.scenario).inputs < 20, "{}", to_yaml(&shrunk.scenario));
}

#[test]
fn a_shrunk_scenario_does_not_fail_a_lawful_node() {
    let (harness, lawful) = (Harness::new(SPOILS_RETRIES).unwrap(), Harness::new(InMemory).unwrap());
    let retried = "{id: x, needs: [wake], machines: {a: {s1: idle}}, steps: [\
        {door: {session: s1, answer: failed}}, {send: {as: m, to: s1}}, \
        {await: {offer: m, outcome: failed, nth: 2, within: 1h, rule: MSG-3}}]}";
    // Without `b`, the carry is refused and retried: the breach stays, and the `await` is never met.
    let probed = "{id: x, needs: [carrier], machines: {a: {}, b: {}}, steps: [\
        {power_off: b}, {send: {as: m, to: b/s1}}, \
        {await: {carry: m, outcome: offline, nth: 2, within: 1h}}]}";
    for written in [retried, probed] {
        let shrunk = harness.shrink(&read(written), Rule::Msg3, Budget::default(), |_| {});
        assert!(shrunk.complete && harness.run(&shrunk.scenario).proves(Rule::Msg3));
        assert_eq!(lawful.run(&shrunk.scenario).status, RunStatus::Passed, "{}", to_yaml(&shrunk.scenario));
    }
}

pub fn read(text: &str) -> Scenario {
    let user = User::new();
    user.write("written.yaml", text);
    let suite = Suite::load(&[user.path("written.yaml")]).unwrap_or_else(|error| panic!("{error}\n{text}"));
    suite.scenarios()[0].clone()
}
