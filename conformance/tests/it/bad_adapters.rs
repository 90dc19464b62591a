//! Whatever an adapter does, there is a quick finding, and nothing is left behind.

use std::{
    io::Read,
    os::unix::net::UnixListener,
    process::{Command, Stdio},
    time::Duration,
};

use crate::user::{Ran, User};

fn run_toy(flags: &str, faults: &str) -> Ran {
    let user = User::new();
    let ran = user.run(&format!("run two.yaml {flags} -- python3 toy.py {faults}"));
    assert_eq!(user.temporary_files(), 0);
    ran
}

#[test]
fn the_toy_passes_without_a_fault() {
    run_toy("", "").exits(0).says("PASS: 1 passed");
}

#[test]
fn one_that_never_says_ready_gets_no_verdict() {
    let user = User::new();
    user.run("run -- ./absent").exits(2).says("cannot start `./absent`");
    user.run("run -- sh -c 'read line; echo no module x >&2'").exits(2).says("no module x");
    user.run("run --reply-timeout 100ms -- sleep 600").exits(2).says("no reply within 100ms");
    let report = user.run("simulate --seed 1 --format json -- cat").exits(2).json();
    assert_eq!(report["verdict"], "none");
    assert!(report["violations"][0]["line"].as_str().unwrap().contains("\"init\""));
}

#[test]
fn one_that_exits_is_quoted() {
    run_toy("", "exits").exits(1).says("FAIL WIRE-1").says("status 3").says("last words");
}

#[test]
fn other_text_on_standard_output_is_quoted() {
    run_toy("", "chats").exits(1).says("FAIL WIRE-1").says("listening on port 80").says("standard error");
}

#[test]
fn one_that_hangs_is_timed_out() {
    run_toy("--reply-timeout 3s", "hangs").exits(1).says("no reply within 3s").says("last words");
}

#[test]
fn one_that_stops_reading_is_timed_out() {
    let user = User::new();
    user.write("big.yaml", "{id: big, steps: [{send: {to: s1, text_bytes: max_text_bytes}}]}");
    user.run("run big.yaml --reply-timeout 3s -- python3 toy.py stops-reading")
        .exits(1)
        .says("stopped reading");
}

#[test]
fn floods_give_a_short_report() {
    for fault in ["floods-output", "floods-log", "endless-line"] {
        let ran = run_toy("--reply-timeout 3s", fault).exits(1).says("FAIL WIRE-1");
        assert!(ran.out.len() < 10_000, "{fault}: {} bytes", ran.out.len());
    }
}

#[test]
fn an_answer_to_no_call_and_endless_ticks_break_the_wire() {
    run_toy("", "wrong-call").exits(1).says("FAIL WIRE-1");
    run_toy("", "spins").exits(1).says("FAIL WIRE-1");
}

#[test]
fn doing_nothing_and_saying_yes_both_fail() {
    run_toy("", "does-nothing").exits(1);
    run_toy("", "says-yes").exits(1).says("FAIL MSG-4");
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
