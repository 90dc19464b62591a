//! Steps that parse, but would not do what they say, or would do what `docs/adapter.md` forbids.

use inbox_protocol::Profile;
use inbox_simulator::scenario::Scenario;

use crate::stage::scenario;

fn problem(step: &str) -> Option<String> {
    let yaml = format!("steps: [send: {{as: m, to: s1}}, {step}]");
    let scenario = Scenario { needs: Profile::ALL.to_vec(), ..scenario(&yaml) };
    scenario.validate().err().map(|invalid| invalid.problem)
}

#[test]
fn a_step_that_would_mislead_is_refused() {
    for (step, cause) in [
        ("session: {name: s1, owner: bob}", "only a new session takes `owner`"),
        ("session: {name: s1, state: busy, turn_end: error}", "`turn_end` goes with"),
        ("file: {to: s1, id: ''}", "`id` is empty"),
        ("replay: {message: m, back: 1}", "`back` goes with `to`"),
        ("send: {to: s1, notify: a/s1}", "without the machine's name"),
        ("expect: {receipt: m, pending: true, accepted: false}", "no fields to check"),
    ] {
        assert!(problem(step).is_some_and(|problem| problem.contains(cause)), "{step}");
    }
}

#[test]
fn a_step_that_only_looks_like_one_of_those_is_not() {
    for step in [
        "session: {name: s2, owner: bob}",
        "session: {name: s1, state: idle, turn_end: error}",
        "send: {to: s1, notify: nobody}",
        "session: {name: a/a/s1}, send: {to: s1, notify: a/s1}",
    ] {
        assert_eq!(problem(step), None, "{step}");
    }
}
