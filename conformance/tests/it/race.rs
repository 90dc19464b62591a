//! `race`, against the test runtime and against drivers that misbehave. `evidence/races/measure` has every variant.

use serde_json::Value;

use crate::user::{Ran, User};

const DRIVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../evidence/races/driver.py");

fn race(user: &User, flags: &str, variant: &str) -> Ran {
    user.run(&format!("race --seed 1 --reply-timeout 2m {flags} -- python3 -B '{DRIVER}' {variant}"))
}

fn rules(report: &Value) -> Vec<&str> {
    report["violations"].as_array().unwrap().iter().map(|it| it["rule"].as_str().unwrap()).collect()
}

#[test]
fn lawful_runtimes_pass_only_what_was_put_to_the_test() {
    for (flags, variant) in
        [("--kills", "sound"), ("--kills", "streams"), ("--quiet 2s", "--without at_rest abort")]
    {
        let user = User::new();
        let report = race(&user, &format!("--for 1s --format json {flags}"), variant).exits(0).json();
        assert_eq!(report["rules"]["MSG-4"]["status"], "passed", "{variant}");
        assert_eq!(report["rules"]["KEY-3"]["status"], "not_exercised", "{variant}");
        assert_eq!(report["notes"].to_string().contains("was taken for rest"), variant.contains("at_rest"));
        assert_eq!(user.temporary_files(), 0);
    }
}

#[test]
fn a_race_is_named_drawn_and_judged_again_from_its_history() {
    let user = User::new();
    let flags = "--for 10m --fail-fast --format json --trace history.jsonl --html race.html";
    let report = race(&user, flags, "key-checked-early").exits(1).json();
    assert_eq!(rules(&report), ["AC-5"]);
    assert!(user.read("race.html").contains("with its key"));

    let violation = &report["violations"][0];
    user.paste(&violation["repeat"]).exits(1).says(violation["events"][0]["text"].as_str().unwrap());

    user.write("known.yaml", "version: 1\nfailures: [{rule: AC-5, scenario: race, reason: soon}]");
    user.run("check history.jsonl --baseline known.yaml").exits(0).says("KNOWN AC-5");
    race(&user, "--for 1ms --baseline known.yaml", "sound").exits(0);
}

#[test]
fn a_history_that_is_cut_short_or_too_new_is_no_pass() {
    let user = User::new();
    race(&user, "--for 1ms --trace history.jsonl", "sound").exits(0);
    let history = user.read("history.jsonl");
    user.write("saved.jsonl", format!("\u{feff}{}", history.replace('\n', "\r\n")));
    user.run("check saved.jsonl").exits(0);
    user.write("cut.jsonl", &history[..history.len() - 20]);
    user.run("check cut.jsonl").exits(2).says("ends before the race did");
    user.write("new.jsonl", history.replace("\"race_history\":1", "\"race_history\":2"));
    user.run("check new.jsonl").exits(2).says("version");
}

#[test]
fn a_driver_that_misbehaves_gives_no_verdict_and_a_cause() {
    let user = User::new();
    user.write(
        "idle.py",
        r#"import json, sys
for line in sys.stdin:
    fields = dict(name="n", version="1", features=[], at_rest=True)
    print(json.dumps({"id": json.loads(line)["id"], **fields}), flush=True)"#,
    );
    // On a slow machine an earlier call runs out of time, with the same advice.
    user.run("race --reply-timeout 1s -- python3 idle.py").exits(2).says("longer --reply-timeout");
    user.run("race -- sh -c 'echo no runtime here >&2; exit 3'").exits(2).says("no runtime here");
    let dies = format!(
        "race --for 10m --reply-timeout 2m --trace history.jsonl -- sh -c \"sed -u 200q | python3 -B '{DRIVER}'\""
    );
    user.run(&dies).exits(2).says("NO VERDICT");
    user.run("check history.jsonl").exits(2);
    assert_eq!(user.temporary_files(), 0);
}
