//! Known failures, and snapshots.

use crate::user::{Ran, User};

const KNOWN: &str = "version: 1\nfailures:\n  - {rule: MSG-3, scenario: two, reason: The editor trims.}\n";

/// A message that is trimmed is judged no further, so a second fault needs a second session.
const TWO_SESSIONS: &str = "\
id: two
machines: {a: {s1: idle, s2: idle}}
steps: [{send: {to: s1, text: ' padded '}}, {send: {to: s2}}, {turns: s2}]
";

fn run_with(user: &User, flags: &str, faults: &str) -> Ran {
    user.run(&format!("run two.yaml {flags} -- python3 toy.py {faults}"))
}

#[test]
fn a_baseline_holds_a_failing_node_green_until_it_is_mended() {
    let user = User::new();
    run_with(&user, "--baseline known.yaml", "trims").exits(2).says("--update-baseline writes one");
    run_with(&user, "--baseline known.yaml --update-baseline", "trims").exits(0);
    run_with(&user, "--baseline known.yaml", "trims")
        .exits(0)
        .says("KNOWN MSG-3 in two")
        .says("PASS: nothing fails but what the baseline lists");
    run_with(&user, "--baseline known.yaml", "").exits(1).says("MSG-3 in two now passes");
    run_with(&user, "--baseline known.yaml --update-baseline", "").exits(0);
    run_with(&user, "--baseline known.yaml", "").exits(0);
    run_with(&user, "--baseline known.yaml", "trims").exits(1);
}

#[test]
fn an_entry_from_a_seed_excuses_other_seeds_and_no_scenario() {
    let user = User::new();
    let simulate =
        |flags, fault| user.run(&format!("simulate {flags} --baseline k.yaml -- python3 toy.py {fault}"));
    simulate("--seeds 0..3 --update-baseline", "repeats").exits(0);
    simulate("--seeds 3..6", "repeats").exits(0).says("KNOWN MSG-2");
    run_with(&user, "--baseline k.yaml", "repeats").exits(1).says("FAIL MSG-2");
    simulate("--seeds 3..6", "").exits(0);
    simulate("--seeds 0..3", "").exits(1).says("now passes");
}

#[test]
fn another_rule_in_a_listed_scenario_is_a_new_failure() {
    let user = User::new();
    user.write("two.yaml", TWO_SESSIONS);
    user.write("known.yaml", KNOWN);
    run_with(&user, "--baseline known.yaml", "trims repeats").exits(1).says("FAIL MSG-2");
}

#[test]
fn an_update_keeps_reasons_and_entries_that_did_not_run() {
    let user = User::new();
    user.write("two.yaml", TWO_SESSIONS);
    user.write("known.yaml", format!("{KNOWN}  - {{rule: AC-1, scenario: other, reason: Later.}}\n"));
    run_with(&user, "--baseline known.yaml --update-baseline", "trims repeats").exits(0);
    let updated = user.read("known.yaml");
    assert!(["The editor trims.", "Later.", "MSG-2"].iter().all(|it| updated.contains(it)), "{updated}");

    user.run("run --baseline known.yaml --update-baseline -- ./absent").exits(2);
    assert_eq!(user.read("known.yaml"), updated);
}

#[test]
fn a_baseline_is_read_as_people_save_it_and_its_slips_are_placed() {
    let user = User::new();
    user.write(
        "known.yml",
        format!("\u{feff}---\n# Ours\n{KNOWN}").replace('\n', "\r\n").replace("MSG", "msg"),
    );
    run_with(&user, "--baseline known.yml", "trims").exits(0);
    for (plain, typed) in [("MSG-3", "MSG-3†"), ("two,", "two, seed: 3,")] {
        user.write("known.yaml", KNOWN.replace(plain, typed));
        run_with(&user, "--baseline known.yaml", "trims").exits(0);
    }
    user.write("known.yaml", KNOWN.replace("two", "tow"));
    run_with(&user, "--baseline known.yaml", "trims").exits(1).says("did you mean `two`?");
    for (right, wrong, message) in [
        ("MSG-3", "MGS-3", "known.yaml:3:12: unknown rule `MGS-3`; did you mean `MSG-3`?"),
        ("reason", "reasno", "known.yaml:3:34: unknown key `reasno`; did you mean `reason`?"),
        ("The editor trims.", "''", "needs a reason"),
        ("version: 1", "version: 2\nnew: key", "known.yaml:1:10: the file has version 2"),
    ] {
        user.write("known.yaml", KNOWN.replace(right, wrong));
        run_with(&user, "--baseline known.yaml", "").exits(2).says(message);
    }
}

#[test]
fn the_last_entry_can_be_taken_out_by_hand() {
    let user = User::new();
    user.write("known.yaml", KNOWN.replace("  - ", "  # - "));
    run_with(&user, "--baseline known.yaml", "").exits(0);
}

#[test]
fn a_snapshot_ignores_ids_and_shows_a_change_as_a_diff() {
    let user = User::new();
    run_with(&user, "--snapshot kept", "").exits(0).says("snapshots written to kept: 1");
    user.write("kept/two.txt", user.read("kept/two.txt").replace('\n', "\r\n"));
    run_with(&user, "--snapshot kept", "").exits(0);

    let report = run_with(&user, "--snapshot kept --format json", "batches").exits(1).json();
    assert_eq!(report["violations"][0]["rule"], "snapshot");
    let diff = report["violations"][0]["diff"].as_str().unwrap();
    assert!(diff.lines().skip(2).any(|line| line.starts_with('+')), "{diff}");
    user.paste(&report["violations"][0]["repeat"]).exits(1);

    run_with(&user, "--snapshot kept --update-snapshots", "batches").exits(0);
    run_with(&user, "--snapshot kept", "batches").exits(0);
}

#[test]
fn an_id_cannot_lead_a_snapshot_out_of_its_folder() {
    let user = User::new();
    user.write("up.yaml", "{id: ../up, steps: [{send: {to: s1}}]}");
    user.run("run up.yaml --snapshot kept").exits(0);
    assert!(user.path("kept/%2E%2E%2Fup.txt").exists());
}
