//! `await`, `expect`, and the reasons to skip a run.

use inbox_protocol::{Profile, Rule};
use inbox_simulator::{Budget, Ending, Miss};

use crate::stage::{Stub, play, play_on_two, play_within, scenario};

#[track_caller]
fn miss(steps: &str) -> Miss {
    match play(&format!("steps: [send: {{as: m, to: s1}}, {steps}]")).outcome.ending {
        Ending::Missed(miss) => miss,
        other => panic!("`{steps}` ended as {other:?}"),
    }
}

#[test]
fn an_await_marks_the_time_of_its_event() {
    let run = play_on_two(
        "[network: {latency: 1s}, send: {as: m, to: b/s1}, await: {carry: m, mark: t0},
          await: {carry: m, outcome: filed, mark: t1}, await: {reached: m, mark: t2},
          expect: {that: t1 - t0 == 4s}, expect: {that: t2 - m == 2s}, expect: {that: carries(m) == 1},
          expect: {message: m, state: carried}, expect: {message: m, on: b, state: delivered},
          expect: {session: b/s1, reached: [m]}]",
    );
    assert_eq!(run.outcome.ending, Ending::Completed);
}

#[test]
fn a_miss_says_what_was_expected_and_what_was_seen() {
    let miss = miss("await: {expired: m, within: 1m, rule: WAKE-3}");
    assert_eq!((miss.step, miss.rule), (1, Some(Rule::Wake3)));
    assert_eq!(miss.expected, "`m` expires within 1m");
    assert_eq!(miss.seen, "at 1m, `m` is delivered on a; offers: 1, the last at 0s (ok)");
}

#[test]
fn each_kind_of_expectation_can_fail() {
    for step in [
        "await: {offer: m, outcome: failed}",
        "await: {offer: m, nth: 2}",
        "await: {notice: m}",
        "await: {filed: m}",
        "expect: {receipt: m, accepted: false}",
        "expect: {receipt: m, pending: true}",
        "expect: {receipt: m, other_than: m}",
        "expect: {message: m, state: waiting}",
        "expect: {session: s1, reached: []}",
        "expect: {that: offers(m) > 1}",
    ] {
        assert_eq!(miss(step).step, 1, "{step}");
    }
    assert_eq!(miss("send: {as: other, to: s1}, expect: {receipt: other, same_as: m}").step, 2);
}

#[test]
fn an_attempt_is_matched_once_and_only_at_its_instant() {
    assert_eq!(miss("await: {offer: m}, await: {offer: m}").step, 2);
    assert_eq!(miss("advance: {by: 1ms}, await: {offer: m, nth: 1}, await: {offer: m}").step, 3);
    assert_eq!(miss("advance: {by: 1ms}, await: {offer: m}").step, 2);
}

#[test]
fn the_run_goes_on_after_an_optional_await_without_its_mark() {
    let run = play(
        "steps: [send: {as: m, to: s1}, await: {expired: m, within: 1s, optional: true, mark: t},
                 advance: {to: t + 1h}, tick: a]",
    );
    assert_eq!(run.lines().last().unwrap(), "1s a tick");
}

#[test]
fn a_run_that_could_prove_nothing_is_skipped() {
    for yaml in [
        "only_if: [queue_capacity < 3]\nsteps: []",
        "steps: [send: {to: s1, count: 100001}]",
        "steps: [send: {to: s1, text_bytes: 17 * max_text_bytes}]",
        "steps: [send: {to: s1, text_bytes: max_text_bytes, count: 2000}]",
        "steps: [kill: a, send: {as: m, to: s1}, await: {reached: m}]",
    ] {
        assert!(matches!(play(yaml).outcome.ending, Ending::Skipped(_)), "{yaml}");
    }
}

#[test]
fn no_node_starts_for_a_scenario_that_needs_another_profile() {
    let stub = Stub::declaring(&[Profile::Queue]);
    let run = play_within(Budget::default(), stub, &scenario("needs: [wake]\nsteps: []"));
    assert_eq!((run.outcome.ending, run.events.len()), (Ending::Skipped("needs `wake`".into()), 0));
}

#[test]
fn expectations_about_many_messages_have_the_node_list_them_a_linear_number_of_times() {
    let inspects = |rounds: usize| {
        let round =
            |n| format!("send: {{as: m{n}, to: s1}}, idle: s1, expect: {{message: m{n}, state: delivered}}");
        let run = play(&format!("steps: [{}]", Vec::from_iter((0..rounds).map(round)).join(", ")));
        run.lines().iter().filter(|line| line.ends_with("inspect")).count()
    };
    assert_eq!(inspects(50), 50);
    assert!(inspects(1_000) < 200);
}
