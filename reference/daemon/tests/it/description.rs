//! The OpenAPI description agrees with the daemon.

use std::fs;

use boon::{Compiler, Schemas};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use serde_json::{Map, Value, json};

use crate::rig::{QUICK_EXPIRY, Rig, repository, request};

/// Whether a value fits the JSON schema under `place` in the operation of a path.
fn validator(description: &Value, path: &str, place: &str) -> impl Fn(&Value) -> bool + use<> {
    let pointer = format!("/paths/{}/{place}/content/application~1json/schema", path.replace('/', "~1"));
    let schema = description.pointer(&pointer).unwrap_or_else(|| panic!("no {pointer}"));
    let schema = json!({ "allOf": [schema], "components": description["components"] });
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.add_resource("urn:schema", schema).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    move |value| schemas.validate(value, index).is_ok()
}

#[test]
fn the_file_in_the_docs_is_current_and_every_answer_fits_it() {
    let rig = Rig::started(&format!("{QUICK_EXPIRY}[agents.a]\ncommand = ['true']"));
    let documented = fs::read_to_string(repository().join("docs/inboxd.openapi.json")).unwrap();
    assert!(rig.run(&["openapi"]).out == documented, "run `inboxd openapi > docs/inboxd.openapi.json`");
    let description = rig.get("openapi.json");
    for (path, operations) in description["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            if operation["responses"]["200"]["content"]["application/json"].is_null() {
                continue;
            }
            rig.set("s", "ended");
            let message = rig.send("s", "hi");
            rig.await_state(&message, "expired");
            let (id, body) = match operation["operationId"].as_str().unwrap() {
                "inject" => ("", Some(request("s", "hi", "now"))),
                "addSession" => ("", Some(json!({ "session_id": "t", "agent": "a" }))),
                "setSession" => ("s", Some(json!({ "state": "idle", "turn_end": "error" }))),
                _ => (if path.contains("/sessions/") { "s" } else { &message }, None),
            };
            let statuses = [(id, body), ("nosuch", None)].map(|(id, body)| {
                let (status, answer) = rig.call(&method.to_uppercase(), &path[4..].replace("{id}", id), body);
                let fits = validator(&description, path, &format!("{method}/responses/{status}"));
                assert!(fits(&answer), "{method} {path}: {status} {answer}");
                status
            });
            assert_eq!(statuses[0], 200, "{method} {path}");
        }
    }
}

#[test]
fn a_request_fits_its_schema_exactly_when_the_daemon_takes_it_as_well_formed() {
    let rig = Rig::started("[sessions.s]");
    let description = rig.get("openapi.json");
    let words = ["", "s", "now", "after_turn", "user_turn", "notice", "high", "idle", "aborted"];
    let mut values = Vec::from(words.map(Value::from));
    values.extend([Value::Null, true.into(), false.into(), json!([]), json!(["s"]), json!([1]), json!({})]);
    values.extend([0, 1, -1, (1 << 53) - 1, 1i64 << 53].map(Value::from));
    values.extend([1.5.into(), "k".repeat(255).into(), "k".repeat(256).into()]);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (method, path, name, sound) in [
        ("post", "/v1/inject", "InjectRequest", request("s", "hi", "immediate")),
        ("put", "/v1/sessions/{id}", "SessionReport", json!({ "state": "idle" })),
    ] {
        let fits = validator(&description, path, &format!("{method}/requestBody"));
        let fields = description["components"]["schemas"][name]["properties"].as_object().unwrap();
        let fields: Vec<_> = fields.keys().cloned().chain(["unknown".into()]).collect();
        // Each value in each field, half of the time beside another change.
        for (field, value) in fields.iter().flat_map(|field| values.iter().map(move |value| (field, value))) {
            let mut body: Map<_, _> = sound.as_object().unwrap().clone();
            let mut pick = |count: usize| random.next_u32() as usize % count;
            match pick(6) {
                0 => _ = body.remove(&fields[pick(fields.len())]),
                1 => _ = body.insert(fields[pick(fields.len())].clone(), values[pick(values.len())].clone()),
                2 if method == "post" => _ = body.insert("from".into(), "s".into()),
                _ => {}
            }
            body.insert(field.clone(), value.clone());
            let body = Value::from(body);
            let (status, _) =
                rig.call(&method.to_uppercase(), &path[4..].replace("{id}", "s"), Some(body.clone()));
            assert_eq!(fits(&body), status != 400, "{body}");
        }
    }
}
