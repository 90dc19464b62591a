//! The scenario schema and the parser agree, on the suite's files and on files that are changed in one place.

use std::fs;

use boon::{Compiler, Schemas};
use inbox_conformance::{Scenario, Suite};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde_json::{Value, json};

/// What is wrong with a file that no schema can say: its names, its expressions, and keys that go together.
const BEYOND_A_SCHEMA: &[&str] = &[
    "unknown label",
    "unknown machine",
    "unknown session",
    "unknown mark",
    "add it to `needs`",
    "there is no machine",
    "is no session",
    "cannot be a name",
    "is already the label",
    "in `",
    "compares nothing",
    "has no value before the run",
    "must be at",
    " with",
    " go together",
    " takes ",
    "` needs `",
    "name the same session",
    "is empty",
    "one end of a link",
];

thread_local! {
    static SCHEMA: (Schemas, boon::SchemaIndex) = {
        let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
        compiler.add_resource("urn:scenario", schemars::schema_for!(Scenario).to_value()).unwrap();
        let index = compiler.compile("urn:scenario", &mut schemas).unwrap();
        (schemas, index)
    };
    static FILES: Vec<Value> = Suite::embedded().scenarios().iter().map(|scenario| json!(scenario)).collect();
}

fn schema_takes(file: &Value) -> bool {
    SCHEMA.with(|(schemas, index)| schemas.validate(file, *index).is_ok())
}

fn parse(file: &Value) -> Result<(), String> {
    let saved = tempfile::Builder::new().suffix(".yaml").tempfile().unwrap();
    // JSON leaves characters bare that YAML does not.
    let escaped = |c: char| if c < '\x7f' { c.to_string() } else { format!("\\U{:08x}", u32::from(c)) };
    fs::write(&saved, String::from_iter(file.to_string().chars().map(escaped))).unwrap();
    Suite::load(&[&saved]).map(drop).map_err(|error| error.cause)
}

fn pointers(value: &Value, here: &str, all: &mut Vec<String>) {
    let inner: Vec<_> = match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| (key.replace('~', "~0").replace('/', "~1"), it)).collect()
        }
        Value::Array(items) => items.iter().enumerate().map(|(index, it)| (index.to_string(), it)).collect(),
        _ => Vec::new(),
    };
    all.push(here.into());
    inner.into_iter().for_each(|(key, it)| pointers(it, &format!("{here}/{key}"), all));
}

fn any_value() -> impl Strategy<Value = Value> {
    let values = json!([
        null,
        true,
        0,
        1,
        2,
        100,
        101,
        256,
        -1,
        1.5,
        "",
        "word",
        "now",
        "idle",
        "1s",
        [],
        ["word"],
        {}
    ]);
    prop::sample::select(values.as_array().unwrap().clone())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_schema_takes_what_the_parser_takes_and_little_else(
        (file, place) in any::<(Index, Index)>(),
        key in prop::option::weighted(0.3, "word|loss|version|rule|about|uses|key|steer|times|slack_ms|draft"),
        value in any_value(),
    ) {
        let mut file = FILES.with(|files| file.get(files).clone());
        let mut places = Vec::new();
        pointers(&file, "", &mut places);
        let place = place.get(&places);
        match (file.pointer_mut(place).unwrap(), &key) {
            (Value::Object(fields), Some(key)) => drop(fields.insert(key.clone(), value.clone())),
            (old, _) => *old = value.clone(),
        }
        match parse(&file) {
            Ok(()) => prop_assert!(schema_takes(&file), "only the parser takes {value} at {place} {key:?}: {file}"),
            Err(cause) => prop_assert!(
                !schema_takes(&file) || BEYOND_A_SCHEMA.iter().any(|words| cause.contains(words)),
                "only the schema takes {value} at {place} {key:?}: {cause}"
            ),
        }
    }
}

#[test]
fn both_take_the_suite_and_neither_takes_a_value_out_of_range() {
    FILES.with(|files| files.iter().for_each(|file| assert!(schema_takes(file), "{file}")));
    for (fields, is_good) in [
        (json!({"steps": [{"send": {"to": "s1", "key": 1}}]}), true),
        (json!({"steps": [{"network": {"loss": 200}}]}), false),
        (json!({"steps": [{"send": {"to": "s1", "importance": "urgent"}}]}), false),
        (json!({"params": {"patience": 1}}), false),
        (json!({"version": 2}), false),
    ] {
        let mut file = json!({"id": "test", "needs": ["keys", "carrier"], "steps": []});
        file.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        assert_eq!((parse(&file).is_ok(), schema_takes(&file)), (is_good, is_good), "{file}");
    }
}
