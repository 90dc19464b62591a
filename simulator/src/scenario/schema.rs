//! The JSON Schema of a scenario file, where it differs from what the types say.

use std::borrow::Cow;

use inbox_protocol::Param;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::{Scenario, written::Written};

/// Strings, for which YAML takes any scalar as it is written: `key: 1` is the key "1".
const STRINGS: &[&str] = &["Text", "Caller", "MachineId", "SessionId", "MessageId", "SessionRef", "Label"];
/// On the wire these keep any word, so that the oracle can quote it. In a scenario another word is a slip.
const WORDS: &[&str] =
    &["Importance", "Reason", "DeliveryRequested", "DeliveryEffective", "IdempotencyStatus"];

impl JsonSchema for Scenario {
    fn schema_name() -> Cow<'static, str> {
        "Scenario".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Written::json_schema(generator);
        let scalar = json!(["string", "number", "boolean"]);
        if let Some(keys) = schema.get_mut("properties") {
            keys["id"]["type"] = scalar.clone();
            keys["id"]["pattern"] = json!(r"\S");
            keys["about"]["type"] = scalar.clone();
            keys["params"]["propertyNames"] = json!({"enum": Param::ALL});
        }
        for (name, definition) in generator.definitions_mut() {
            if STRINGS.contains(&name.as_str()) {
                definition["type"] = scalar.clone();
            } else if let Some(Value::Array(words)) =
                definition.get_mut("anyOf").filter(|_| WORDS.contains(&name.as_str()))
            {
                words.retain(|word| word.get("const").is_some());
            }
        }
        let definitions = generator.definitions_mut();
        definitions["Send"]["properties"]["omit"]["items"]["type"] = scalar;
        if let Some(steps) = definitions["Step"]["oneOf"].as_array_mut() {
            // A step that takes no value may be written with a colon all the same.
            let bare: Vec<_> = steps.iter().filter_map(|step| step.get("const").cloned()).collect();
            steps.push(json!({
                "type": "object",
                "propertyNames": {"enum": bare},
                "additionalProperties": {"type": "null"},
                "minProperties": 1,
                "maxProperties": 1
            }));
        }
        schema
    }
}
