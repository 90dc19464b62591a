//! Whatever an adapter does, there is a quick finding, and nothing is left behind.

use std::{
    io::Read,
    os::unix::net::UnixListener,
    process::{Command, Stdio},
    time::Duration,
};

use crate::user::{Ran, User};

fn run_toy(faults: &str) -> Ran {
    User::new().run(&format!("run two.yaml -- python3 toy.py {faults}"))
}

/// Sends a large text to a script that says `ready` and then does `fault`. A shell starts at once, so the
/// time-out can be short.
fn run_script(fault: &str) -> Ran {
    let user = User::new();
    let ready = r#"{"outputs":[{"type":"ready","protocol":1,"name":"sh","version":"1","profiles":[]}]}"#;
    user.write("bad.sh", format!("read init; echo last words >&2; echo '{ready}'; {fault}"));
    user.write("big.yaml", "{id: big, steps: [{send: {to: s1, text_bytes: max_text_bytes}}]}");
    let ran = user.run("run big.yaml --reply-timeout 3s -- sh bad.sh").exits(1).says("FAIL WIRE-1");
    assert!(ran.out.len() < 10_000, "the report has {} bytes", ran.out.len());
    assert_eq!(user.temporary_files(), 0);
    ran
}

#[test]
fn the_toy_passes_without_a_fault() {
    run_toy("").exits(0).says("PASS: 1 passed");
}

#[test]
fn one_that_never_says_ready_gets_no_verdict() {
    let user = User::new();
    let absent = user.run("run --summary summary.md -- ./absent").exits(2);
    assert!(absent.err.starts_with("error: the node never said `ready`: cannot start"), "{}", absent.err);
    assert_eq!(absent.out, "");
    let summary = user.read("summary.md");
    assert!(summary.contains("cannot start `./absent`") && !summary.contains("FAIL"), "{summary}");
    user.run("run --node b=./absent").exits(2).says("the node for machine `b` never said");
    user.run("run -- sh -c 'read line; echo no module x >&2'").exits(2).says("no module x");
    user.run("run --reply-timeout 100ms -- sleep 600").exits(2).says("no reply within 100ms");
    let report = user.run("simulate --seed 1 --format json -- cat").exits(2).json();
    assert_eq!(report["verdict"], "none");
    assert!(report["violations"].as_array().unwrap().is_empty());
    assert!(report["notes"][0].as_str().unwrap().contains("\"init\""));
}

#[test]
fn one_that_exits_is_quoted() {
    run_toy("exits").exits(1).says("FAIL WIRE-1").says("status 3").says("last words");
}

#[test]
fn other_text_on_standard_output_is_quoted() {
    run_script("head -n 1 >/dev/null; echo listening on 80; cat")
        .says("listening on 80")
        .says("standard error");
}

#[test]
fn one_that_hangs_is_timed_out() {
    run_script("cat >/dev/null").says("no reply within 3s").says("last words");
}

#[test]
fn one_that_stops_reading_is_timed_out() {
    run_script("sleep 600").says("stopped reading").says("last words");
}

#[test]
fn floods_give_a_short_report() {
    run_script(r#"head -n 1 >/dev/null; yes '{"outputs":[]}'"#).says("no input asked for");
    run_script("yes noise >&2").says("noise");
    run_script(r"head -n 1 >/dev/null; yes | tr -d '\n'").says("yyyy");
}

#[test]
fn an_answer_to_no_call_and_endless_ticks_break_the_wire() {
    run_toy("wrong-call").exits(1).says("FAIL WIRE-1");
    run_toy("spins").exits(1).says("FAIL WIRE-1");
}

#[test]
fn doing_nothing_and_saying_yes_both_fail() {
    run_toy("does-nothing").exits(1);
    run_toy("says-yes").exits(1).says("FAIL MSG-4");
}

#[test]
fn a_batch_gives_up_on_a_node_that_keeps_dying() {
    let report =
        User::new().run("run --filter 'mail-*' --format json -- python3 toy.py exits").exits(1).json();
    assert_eq!(report["failed"], 3);
    assert!(report["notes"][0].as_str().unwrap().contains("mend WIRE-1 first"));
}

#[test]
fn an_interrupt_leaves_no_process_folder_or_verdict() {
    for signal in ["-INT", "-TERM"] {
        let user = User::new();
        let listener = UnixListener::bind(user.path("witness")).unwrap();
        let mut command =
            user.command("run two.yaml --format json --reply-timeout 10m -- python3 toy.py lingers");
        let tool = command.stdout(Stdio::piped()).spawn().unwrap();
        let (mut witness, _) = listener.accept().unwrap();
        witness.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        witness.read_exact(&mut [0]).unwrap();
        assert_eq!(user.temporary_files(), 1);

        Command::new("sh").args(["-c", &format!("kill {signal} {}", tool.id())]).status().unwrap();
        assert_eq!(Ran::from(tool.wait_with_output().unwrap()).exits(130).out, "");
        assert_eq!(witness.read(&mut [0]).unwrap(), 0, "the adapter and its child are gone");
        assert_eq!(user.temporary_files(), 0);
    }
}
