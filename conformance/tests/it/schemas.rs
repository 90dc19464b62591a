//! The baseline's schema takes what its parser takes.

use inbox_conformance::Baseline;
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};
use serde_json::{Map, Value, json};

use crate::user::User;

/// Mostly `usual`, and otherwise absent or one of `others`.
fn field(name: &'static str, usual: Value, others: Value) -> impl Strategy<Value = Option<(String, Value)>> {
    let others = select(others.as_array().unwrap().clone()).prop_map(Some);
    let value = prop_oneof![6 => Just(Some(usual)), 1 => Just(None), 3 => others];
    value.prop_map(move |value| Some((name.to_owned(), value?)))
}

fn object(fields: impl IntoIterator<Item = Option<(String, Value)>>, has_a_stranger: bool) -> Value {
    let stranger = has_a_stranger.then(|| ("note".to_owned(), json!(1)));
    Map::from_iter(fields.into_iter().flatten().chain(stranger)).into()
}

fn baselines() -> impl Strategy<Value = Value> {
    let rare = || proptest::bool::weighted(0.05);
    let entry = (
        field(
            "rule",
            json!("MSG-3"),
            json!(["msg-3", "TTL-1†", "MSG-3 †", "Covers", "MSG-33", " MSG-3", "", 3, null]),
        ),
        field("scenario", json!("two"), json!(["", 7, 1.5, true, null, [], {}])),
        field("seed", json!(3), json!([0, u64::MAX, 1e20, -1, 1.5, "3", true, null])),
        field("reason", json!("Later."), json!(["", " \t", 404, false, null, ["x"]])),
        rare(),
    );
    let entry = entry.prop_map(|(a, b, c, d, stranger)| object([a, b, c, d], stranger));
    let failures = proptest::collection::vec(entry, 0..2)
        .prop_flat_map(|entries| field("failures", entries.into(), json!([null, "none", {}, [null], [[]]])));
    let version = field("version", json!(1), json!([0, 2, -1, "1", null]));
    (version, failures, rare()).prop_map(|(a, b, stranger)| object([a, b], stranger))
}

#[test]
fn the_baselines_schema_agrees_with_its_parser() {
    let user = User::new();
    user.run("schemas .").exits(0);
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let schema = serde_json::from_str(&user.read("baseline.schema.json")).unwrap();
    compiler.add_resource("urn:baseline", schema).unwrap();
    let schema = compiler.compile("urn:baseline", &mut schemas).unwrap();

    let config = Config { cases: 1_500, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let agreed = runner.run(&baselines(), |baseline| {
        user.write("known.yaml", baseline.to_string());
        let parsed = Baseline::load(user.path("known.yaml"));
        prop_assert_eq!(
            schemas.validate(&baseline, schema).is_ok(),
            parsed.is_ok(),
            "{}: {:?}",
            baseline,
            parsed
        );
        Ok(())
    });
    agreed.unwrap();
}
