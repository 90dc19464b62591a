//! A scenario that is written to a file reads back the same, whatever its names and texts look like to YAML.

use std::fs;

use inbox_conformance::{Harness, Scenario, Suite, to_yaml};
use inbox_reference::InMemory;
use inbox_simulator::scenario::SessionRef;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

#[track_caller]
fn assert_round_trip(scenario: &Scenario) {
    let file = tempfile::Builder::new().suffix(".yaml").tempfile().unwrap();
    let yaml = to_yaml(scenario);
    fs::write(&file, &yaml).unwrap();
    let suite = Suite::load(&[&file]).unwrap_or_else(|error| panic!("{error}\n{yaml}"));
    assert_eq!(&suite.scenarios()[0], scenario, "{yaml}");
}

/// Strings that are not empty, and that YAML could take for something else.
fn awkward() -> impl Strategy<Value = String> {
    prop_oneof![
        "007|0x1F|0o7|1e3|1_000|-0|\\.5|\\.inf|\\.NaN|~|null|Null|true|no|on|y|<<|=|2001-01-01|1:30|---|\\.\\.\\.",
        r#"[-?:,\[\]{}#&*!|>'"%@`/\\ a1\t\r\n\x00\x7f\u{85}\u{a0}\u{2028}\u{feff}\u{fffe}]{1,5}"#,
        "(?s).{1,200}",
    ]
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        Just(json!("")),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        any::<i16>().prop_map(|whole| json!(f64::from(whole) + 0.5)),
        awkward().prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((awkward(), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_names_and_texts_survive(
        (machine, session, caller, text) in (awkward(), awkward(), awkward(), awkward()),
        (value, seed, offset) in (any_json(), any::<u64>(), any::<i32>()),
    ) {
        let at = SessionRef { machine: Some(machine.clone().into()), session: session.clone().into() };
        let bare = SessionRef { machine: None, ..at.clone() };
        assert_round_trip(&serde_json::from_value(json!({
            "id": "test",
            "about": text,
            "needs": ["auth", "carrier", "idle_notice"],
            "machines": {&machine: {&session: {"owner": caller, "allow": [text]}}},
            "clocks": {&machine: offset},
            "seed": seed,
            "steps": [
                {"send": {"via": machine, "to": at, "text": text, "key": text, "caller": caller, "notify": session}},
                {"send": {"to": bare, "set": {&text: value}, "omit": [text]}},
                {"send": {"raw": value}},
                {"file": {"to": at, "id": text}},
                {"busy": bare},
                {"restart": machine},
            ],
        }))?);
    }
}

#[test]
fn the_suite_and_generated_scenarios_survive() {
    Suite::embedded().scenarios().iter().for_each(assert_round_trip);
    let harness = Harness::new(InMemory).unwrap();
    (0..200).for_each(|seed| assert_round_trip(&harness.generate(seed)));
    assert_round_trip(&Scenario::new("empty"));
}
