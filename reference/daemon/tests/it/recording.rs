//! `serve --trace`. The other tests also have their traces judged.

use std::{fs, thread, time::Duration};

use inbox_protocol::open::EventKind;
use rustix::process::Signal;

use crate::rig::{Rig, ran};

#[test]
fn a_stall_longer_than_the_slack_is_a_step_of_the_clock() {
    let rig = Rig::started("[params]\nslack_ms = 100\nfirst_retry_ms = 50\nlast_retry_ms = 50\n[sessions.s]");
    rig.send("s", "retried all the while");
    rig.signal(Signal::STOP);
    thread::sleep(Duration::from_millis(600));
    rig.signal(Signal::CONT);
    rig.read("s");
    let stepped = |kind: &EventKind| matches!(kind, EventKind::ClockStep { from_ms, to_ms, .. } if to_ms.0 - from_ms.0 > 100);
    assert!(rig.judge().iter().any(|event| stepped(&event.kind)));
}

#[test]
fn lines_that_a_kill_kept_from_the_file_are_added_from_the_store() {
    let mut rig = Rig::started("");
    rig.set("s", "busy");
    rig.send("s", "stored, and then torn from the trace");
    rig.kill();
    let trace = rig.text("trace.jsonl");
    fs::write(rig.path("trace.jsonl"), &trace[..trace.find("and then torn").unwrap()]).unwrap();
    rig.start();
    assert_eq!(rig.read("s").len(), 1);
    assert!(!rig.text("log").contains("WARN"));
    rig.judge();
}

#[test]
fn a_trace_that_cannot_go_on_is_refused_and_kept() {
    let mut rig = Rig::started("[sessions.s]");
    rig.stop();
    let trace = rig.text("trace.jsonl");
    rig.start_as(rig.command(&["serve", "--data", "data"]), &rig.path("socket"));
    rig.send("s", "not recorded");
    rig.stop();
    let refusal = ran(rig.serve_command(), b"");
    assert!(refusal.code == 2 && refusal.err.contains("name a new file"), "{}", refusal.err);
    assert_eq!(rig.text("trace.jsonl"), trace);

    fs::remove_file(rig.path("trace.jsonl")).unwrap();
    rig.start();
    assert!(rig.text("log").contains("mail from before this trace"));
}
