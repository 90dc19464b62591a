//! `--driver`, on runtimes that are sound, odd and faulty, and on drivers that misbehave.

use std::{fs, path::Path};

use inbox_conformance::{DriverCommand, Harness, Suite};

use crate::user::{Ran, User};

const SOUND: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../evidence/races/driver.py");

/// A failed turn with mail behind it, and then a turn that a person starts.
const FAILED_TURN: &str = "\
id: failed
needs: [queue]
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1}
  - session: {name: s1, turn_end: error}
  - busy: s1
  - turns: s1
  - expect: {session: s1, reached: [m]}
";

fn user() -> User {
    let user = User::new();
    user.write("driver.py", include_str!("../driver.py"));
    user.write("failed.yaml", FAILED_TURN);
    user
}

fn run(user: &User, args: &str, quirks: &str) -> Ran {
    let patience = if args.contains("--reply-timeout") { "" } else { "--reply-timeout 2m" };
    let ran = user.run(&format!("{args} --driver {patience} -- python3 driver.py {quirks}"));
    assert_eq!(user.temporary_files(), 0);
    for child in fs::read_to_string(user.path("children")).unwrap_or_default().lines() {
        // A dead process has no open files, whether or not it has been reaped.
        assert!(fs::read_link(Path::new("/proc").join(child).join("fd/1")).is_err(), "{child} still runs");
    }
    ran
}

#[test]
fn a_sound_runtime_holds_every_criterion_and_feature() {
    let driver = DriverCommand::new("python3", [SOUND]).reply_timeout(std::time::Duration::from_secs(120));
    let report = Harness::driven(driver).unwrap().strict(true).jobs(2).run_suite(&Suite::embedded());
    report.assert_conforms();
    let report = serde_json::json!(report);
    for rule in ["AC-1", "AC-2", "AC-3", "AC-4", "AC-5", "AC-6", "KEEP-1", "STEER-1", "CANCEL-2", "QUEUE-3"] {
        assert_eq!(report["rules"][rule]["status"], "passed", "{rule}");
    }
    let reason = |id: &str| {
        let run = report["runs"].as_array().unwrap().iter().find(|run| run["scenario"] == id).unwrap();
        run["reason"].as_str().unwrap().to_owned()
    };
    assert!(reason("door-fails").contains("virtual clock"));
    assert!(reason("mail-outlasts-long-turn").contains("virtual clock"));
    assert!(reason("carry-both-ways").contains("network"));
}

#[test]
fn odd_but_lawful_runtimes_pass() {
    let user = user();
    for quirks in ["wraps declares-envelope", "retries", "holds"] {
        run(&user, "run two.yaml failed.yaml", quirks).exits(0).says("2 passed");
    }
    run(&user, "run two.yaml --quiet 50ms", "no-at-rest").exits(0).says("50ms of silence was taken for rest");
    run(&user, "run --filter '*-turn-releases-mail'", "").exits(0).says("needs `abort`");
}

#[test]
fn a_conversation_that_drops_texts_is_not_asked_to_show_one_twice() {
    let user = user();
    let turn = |text| format!("{{send: {{to: s1, text: {text}}}}}, {{turns: s1}}");
    for (file, texts, quirk) in [("twice", "a a", "no-history"), ("later", "one two three one", "window")] {
        let steps = Vec::from_iter(texts.split(' ').map(turn)).join(", ");
        user.write(file, format!("{{id: {file}, machines: {{a: {{s1: idle}}}}, steps: [{steps}]}}"));
        let files = format!("run two.yaml {file}");
        run(&user, &files, "").exits(0).says("2 passed");
        run(&user, &files, quirk).exits(0).says("1 passed").says("drops earlier texts");
    }
}

#[test]
fn the_retry_of_a_held_call_is_no_step() {
    let user = user();
    let steps = "[{send: {to: s1, steer: true}}, {tool_call: s1}]";
    user.write(
        "steer.yaml",
        format!("{{id: steer, needs: [steer], machines: {{a: {{s1: busy}}}}, steps: {steps}}}"),
    );
    let report = run(&user, "run steer.yaml --format json", "steers gives-up").exits(0).json();
    assert_eq!(report["rules"]["STEER-1"]["status"], "passed");
    run(&user, "run steer.yaml", "steers misses-steps").exits(1).says("FAIL STEER-1");
    run(&user, "run steer.yaml", "steers misses-steps gives-up").exits(2).says("a longer time-out");
}

#[test]
fn each_fault_is_named() {
    let user = user();
    for (quirks, rule) in [("forgets", "MSG-4"), ("repeats", "MSG-2"), ("trims", "MSG-3"), ("wraps", "MSG-3")]
    {
        let report = run(&user, "run two.yaml --format json", quirks).exits(1).json();
        assert_eq!(report["violations"][0]["rule"], rule, "{quirks}");
    }
}

#[test]
fn runs_overlap_in_a_slow_runtime_and_only_a_run_alone_makes_a_finding() {
    let user = user();
    let both = "run two.yaml failed.yaml";
    run(&user, &format!("{both} --jobs 1"), "polls has-one-queue").exits(0);
    assert!(!user.path("crowded").exists());
    run(&user, both, "polls has-one-queue").exits(0).says("2 passed");
    assert!(user.path("crowded").exists());
    run(&user, both, "polls").exits(0).says("runs overlapped");
    run(&user, both, "polls forgets").exits(1).says("FAIL MSG-4");
    run(&user, both, "polls dies").exits(2).says("out of luck");
}

#[test]
fn missing_mail_is_reported_in_real_time() {
    let user = user();
    let report = run(&user, "run two.yaml --format json", "forgets").exits(1).json();
    assert_eq!(report["violations"][0]["seen"], "none, and the runtime said that it was at rest");
    assert!(!report["violations"][0]["expected"].as_str().unwrap().contains(" by "));
    let repeated = user.paste(&report["violations"][0]["repeat"]).exits(1);
    repeated.says("MSG-4");
}

#[test]
fn a_failing_seed_is_shrunk_and_a_seed_repeats() {
    let user = user();
    let report =
        run(&user, "simulate --seeds 0..3 --fail-fast --out cut --format json", "repeats").exits(1).json();
    assert!(report["shrunk"][0]["steps"].as_u64().unwrap() <= 3, "{report}");
    let digest = || run(&user, "simulate --seed 1 --format json", "").exits(0).json()["digest"].clone();
    assert_eq!(digest(), digest());
}

#[test]
fn a_bad_driver_gives_no_verdict_says_why_and_leaves_nothing() {
    let user = user();
    run(&user, "run", "dies")
        .exits(2)
        .says("exited with status 3")
        .says("out of luck")
        .says("stopped after 3");
    run(&user, "run two.yaml", "answers-twice").exits(2).says("twice");
    // On a slow machine an earlier call runs out of time, with the same advice.
    for quirk in ["hangs", "never-calls"] {
        run(&user, "run two.yaml --reply-timeout 1s", quirk).exits(2).says("longer --reply-timeout");
    }
    user.run("run --driver -- ./missing").exits(2).says("cannot start `./missing`");
    user.run("run --driver").exits(2).says("required");
}

#[test]
fn a_driver_can_be_served_as_an_adapter() {
    let (user, tool) = (user(), env!("CARGO_BIN_EXE_inbox-conformance"));
    let adapter = format!("'{tool}' adapter --reply-timeout 2m -- python3 '{SOUND}'");
    user.run(&format!("run two.yaml --reply-timeout 2m -- {adapter}")).exits(0).says("1 passed");
}
