//! `disk`, on a few of the stores in `evidence/disk`, whose `measure` has them all.

use crate::user::{Ran, User};

const EVIDENCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../evidence");

fn run(scenario: &str, store: &str) -> Ran {
    let node = format!("python3 -B '{EVIDENCE}/disk/node.py' {store}");
    User::new().run(&format!("run --reply-timeout 2m --filter {scenario} -- {node}"))
}

#[test]
fn sound_stores_pass() {
    run("power-cut-after-receipt", "sqlite-full").exits(0).says("passed: DISK-1");
    run("torn-write", "log-o-dsync").exits(0).says("passed: DISK-2");
    run("power-cut-after-receipt", "maps").exits(0).says("passed: DISK-1");
    run("full-disk", "log --rejects").exits(0).says("passed: DISK-3");
}

#[test]
fn a_finding_names_the_file_and_the_operation() {
    run("power-cut-after-receipt", "rename-unsynced")
        .exits(1)
        .says("FAIL DISK-1")
        .says("unsynced write of draft (state");
    run("torn-write", "log-reads-torn-line")
        .exits(1)
        .says("FAIL DISK-2")
        .says("a kill at the write of state, after");
    run("full-disk", "log-ignores-full-disk")
        .exits(1)
        .says("FAIL DISK-3")
        .says("full from the write of state on");
}

#[test]
fn a_twist_cuts_the_power_in_a_scenario_that_knows_nothing_of_disks() {
    run("carry-keeps-order", "sqlite-full").exits(0).says("passed: DISK-1");
    run("carry-keeps-order", "rename-unsynced").exits(1).says("FAIL DISK-1").says("power-cuts");
}

#[test]
fn a_node_that_cannot_be_struck_fairly_is_skipped_with_the_cause() {
    run("'torn-write' --format json", "syncs-elsewhere").exits(2).says("which is outside `data_dir`");
}

#[test]
fn a_race_cuts_the_power() {
    let driver = format!("python3 -B '{EVIDENCE}/races/driver.py' synced-after-receipt");
    let race = User::new();
    let mut command =
        race.command(&format!("race --kills --for 10m --fail-fast --reply-timeout 2m -- {driver}"));
    let ran = Ran::from(command.env("WINDOW_MS", "60000").output().unwrap());
    let ran = ran.exits(1).says("FAIL DISK-1").says("without the unsynced write of s");
    assert_eq!(ran.out.matches("FAIL ").count(), ran.out.matches("FAIL DISK-1").count(), "{}", ran.out);
}
