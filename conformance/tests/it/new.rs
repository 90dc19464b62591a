//! `new` writes only where nothing is, and prints a command that works as it is.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

fn new(folder: &Path, dir: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_inbox-conformance"));
    command.args(["new", "--lang", "python", "--", dir]).current_dir(folder).output().unwrap()
}

fn refusal(output: Output) -> String {
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_printed_command_passes_whatever_the_folder_is_called() {
    let folder = tempfile::tempdir().unwrap();
    let printed = String::from_utf8(new(folder.path(), "-my 'адаптер'/$HOME; * \"x\"").stdout).unwrap();
    let command = printed.lines().last().unwrap().replace(" run ", " run --filter queue-order ");

    let run = Command::new("sh").args(["-c", &command]).current_dir(&folder).output().unwrap();
    assert!(run.status.success(), "{command}: {run:?}");
}

#[test]
fn the_stand_in_keeps_the_features_that_it_lists_and_those_that_it_offers() {
    let folder = tempfile::tempdir().unwrap();
    assert!(new(folder.path(), ".").status.success());
    let adapter = folder.path().join("adapter.py");
    let listed = fs::read_to_string(&adapter).unwrap();
    fs::write(&adapter, listed.replace(r#""now"]"#, r#""now", "keys", "checks", "receipts"]"#)).unwrap();

    let mut run = Command::new(env!("CARGO_BIN_EXE_inbox-conformance"));
    run.args(["run", "--smoke", "--strict", "--", "python3"])
        .arg(adapter)
        .env("XDG_CACHE_HOME", folder.path());
    let report = String::from_utf8(run.output().unwrap().stdout).unwrap();
    assert!(report.contains("\nPASS") && !report.contains("not claimed"), "{report}");
}

#[test]
fn one_file_in_the_way_stops_all_writing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("runtime.py"), "mine").unwrap();

    assert!(refusal(new(folder.path(), ".")).contains("runtime.py exists already"));
    assert_eq!(fs::read_to_string(folder.path().join("runtime.py")).unwrap(), "mine");
    assert!(!folder.path().join("adapter.py").exists());
}

#[test]
fn a_file_in_place_of_the_folder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("taken"), "").unwrap();

    assert!(refusal(new(folder.path(), "taken")).contains("cannot make the folder taken"));
}

#[test]
fn a_name_that_no_command_can_hold_is_refused() {
    let folder = tempfile::tempdir().unwrap();

    assert!(refusal(new(folder.path(), "a\u{1b}[2Jb")).contains(r"a\u{1b}[2Jb"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
