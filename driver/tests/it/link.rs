//! The link, against shell scripts that behave and misbehave.

use std::{path::Path, sync::mpsc, time::Duration};

use inbox_driver::{
    CallError, DriverCommand, DriverError, Link,
    wire::{Abort, AtRest, Prompt},
};
use inbox_simulator::process::TempFolder;

const PATIENT: Duration = Duration::from_secs(120);

fn link(script: &str, timeout: Duration) -> Link {
    Link::spawn(&DriverCommand::new("sh", ["-c", script]).reply_timeout(timeout)).unwrap()
}

fn at_rest() -> AtRest {
    AtRest { session: "s".into() }
}

fn failure_of(script: &str, timeout: Duration) -> DriverError {
    let link = link(script, timeout);
    (0..2).find_map(|_| link.call(at_rest()).err()).expect("a failure").into()
}

#[test]
fn open_calls_are_answered_in_any_order() {
    let script =
        r#"read a; read b; echo '{"id":2,"at_rest":false}'; echo '{"id":1.0,"at_rest":true,"x":1}'; cat"#;
    let (link, (sender, answers)) = (link(script, PATIENT), mpsc::channel());
    let mut batch = link.batch();
    for name in ["first", "second"] {
        let sender = sender.clone();
        batch.ask(at_rest(), move |answer| sender.send((name, answer.unwrap().at_rest)).unwrap());
    }
    batch.write();
    assert_eq!(Vec::from_iter(answers.iter().take(2)), [("second", false), ("first", true)]);
}

#[test]
fn a_call_larger_than_the_pipe_gets_through() {
    let link = link(r#"head -n 1 >/dev/null; echo '{"id":1}'; cat"#, PATIENT);
    link.call(Prompt { session: "s".into(), text: "x".repeat(1 << 20).into() }).unwrap();
}

#[test]
fn only_abort_and_at_rest_can_be_unsupported() {
    let link = link(
        r#"for id in 1 2; do read a; echo "{\"id\":$id,\"error\":\"unsupported\"}"; done; cat"#,
        PATIENT,
    );
    assert_eq!(link.call(Abort { session: "s".into() }).unwrap_err(), CallError::Unsupported);
    let error = link.call(Prompt { session: "s".into(), text: "hi".into() }).unwrap_err();
    assert!(error.to_string().contains("does not support `prompt`"), "{error}");
}

#[test]
fn each_fault_says_what_to_look_at() {
    let rest = r#"{"id":1,"at_rest":true}"#;
    for (lines, expected) in [
        ("Listening on 8080", "send logs, the runtime's too, to standard error"),
        ("{", "on one line"),
        (r#"{"at_rest":true}"#, "no numeric `id`"),
        (r#"{"id":7}"#, "nobody made"),
        (r#"{"outputs":[]}"#, "without --driver"),
        (r#"{"id":1,"at_rest":"yes"}"#, "answer to `at_rest` is wrong: at_rest: invalid type"),
        (r#"{"id":1,"error":"no route"}"#, "could not do `at_rest`: no route"),
        (&format!("{rest}\n{rest}"), "answered call 1 twice"),
    ] {
        let error = failure_of(&format!("read a; echo '{lines}'; cat >/dev/null"), PATIENT);
        assert!(error.problem.contains(expected), "{lines}: {error}");
    }
    let error = failure_of("read a; head -c 5000000 /dev/zero; cat >/dev/null", PATIENT);
    assert!(error.problem.contains("over 4 MiB"), "{error}");
}

#[test]
fn a_death_is_reported_with_the_log_although_a_child_holds_the_pipes() {
    let error = failure_of("read a; sleep 100 & echo 'no such module' >&2; exit 3", PATIENT);
    assert!(error.problem.contains("exited with status 3 before it answered `at_rest`"), "{error}");
    assert_eq!(error.stderr.as_deref(), Some("no such module"));
}

#[test]
fn silence_ends_at_the_time_out() {
    let error = failure_of("cat >/dev/null", Duration::from_millis(50));
    assert!(error.problem.contains("did not answer `at_rest` (call 1) within 50ms"), "{error}");
}

#[test]
fn a_kill_delivers_what_was_written_cuts_off_the_rest_and_ends_the_group() {
    let folder = TempFolder::new().unwrap();
    let pid_file = folder.path().join("pid");
    let script = format!(
        r#"read a; read b; read c; sleep 100 & echo $! >{}
        printf '{{"id":1,"at_rest":true}}\n{{"id":2,"at_rest":true}}\n{{"id":3'; wait"#,
        pid_file.display()
    );
    let (link, (sender, answers)) = (link(&script, PATIENT), mpsc::channel());
    for _ in 0..3 {
        let sender = sender.clone();
        link.ask(at_rest(), move |answer| sender.send(answer.map(|rest| rest.at_rest)).unwrap());
    }
    assert_eq!(answers.recv().unwrap(), Ok(true));
    link.kill();
    assert_eq!(Vec::from_iter(answers.try_iter()), [Ok(true), Err(CallError::CutOff)]);
    assert_eq!(link.failure(), None);

    let pid = std::fs::read_to_string(pid_file).unwrap();
    // A dead process has no open files, whether or not it has been reaped.
    assert!(std::fs::read_link(Path::new("/proc").join(pid.trim()).join("fd/1")).is_err());
}

#[test]
fn a_stop_lets_the_driver_tidy_up() {
    let folder = TempFolder::new().unwrap();
    let tidied = folder.path().join("tidied");
    let link = link(
        &format!(r#"read a; echo '{{"id":1,"at_rest":true}}'; read b; : >{}"#, tidied.display()),
        PATIENT,
    );
    link.call(at_rest()).unwrap();
    drop(link);
    assert!(tidied.exists());
}
