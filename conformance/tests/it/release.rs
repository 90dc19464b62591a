//! What the release stored still opens whole. `evidence/release` says how each file was made.

use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::user::User;

/// Someone whose folder is as the release left it.
fn upgraded() -> User {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../evidence/release/fixtures/conformance");
    let user = User::new();
    for file in WalkDir::new(&fixtures).into_iter().map(Result::unwrap).filter(|e| e.file_type().is_file()) {
        let name = file.path().strip_prefix(&fixtures).unwrap().to_str().unwrap();
        user.write(name, std::fs::read(file.path()).unwrap());
    }
    user
}

#[test]
fn scenarios_still_give_their_snapshots() {
    let user = upgraded();
    let report = user.run("run scenarios --strict --snapshot snapshots --format json").exits(0).json();
    assert_eq!(report["passed"], 7);
    assert_eq!(std::fs::read_dir(user.path("snapshots")).unwrap().count(), 7);
}

#[test]
fn a_shrunk_seed_still_breaks_its_rule() {
    let user = upgraded();
    user.run("run shrunk -- python3 adapter.py trims").exits(1).says("FAIL MSG-3");
    user.run("run shrunk --strict").exits(0);
}

#[test]
fn the_baseline_still_applies() {
    let report =
        upgraded().run("run scenarios --baseline baseline.yaml --format json -- python3 adapter.py trims");
    assert_eq!(report.exits(0).json()["known"], 1);
}

#[test]
fn traces_still_get_their_verdicts() {
    let user = upgraded();
    user.run("check --strict trace.jsonl").exits(0);
    user.run("check failing-trace.jsonl").exits(1).says("FAIL MSG-3");
    user.write("daemon.jsonl", include_str!("../../../evidence/release/fixtures/inboxd/trace.jsonl"));
    user.run("check --strict daemon.jsonl").exits(0);
}

/// Each field of `old` is in `new`, with the same type.
fn assert_keeps(old: &Value, new: &Value, path: &str) {
    assert_eq!(std::mem::discriminant(old), std::mem::discriminant(new), "{path}");
    match old {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, old)| assert_keeps(old, &new[name], &format!("{path}.{name}")));
        }
        Value::Array(items) if !items.is_empty() => assert_keeps(&items[0], &new[0], &format!("{path}[0]")),
        _ => {}
    }
}

#[test]
fn a_report_keeps_every_field() {
    let user = upgraded();
    let old: Value = serde_json::from_str(&user.read("report.json")).unwrap();
    let new = user.run("run scenarios --format json -- python3 adapter.py trims").exits(1).json();
    assert_keeps(&old, &new, "report");
    for field in ["/version", "/verdict", "/failed", "/skipped", "/violations/0/rule", "/rules/MSG-3/status"]
    {
        assert_eq!(old.pointer(field), new.pointer(field), "{field}");
    }
}
