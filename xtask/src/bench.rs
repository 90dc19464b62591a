//! Builds the benchmark in `xtask/bench` and runs it, and then the daemon's.

use std::{
    ffi::OsString,
    process::{Command, ExitCode},
};

use crate::{
    Outcome,
    cargo::{self, Build},
};

pub fn bench(args: &[OsString]) -> Outcome {
    // It starts the command line, which it finds beside itself.
    let mut build = Command::new(env!("CARGO"));
    build.current_dir(cargo::root());
    build.args(["build", "--release", "--package", "inbox-bench", "--package", "inbox-conformance"]);
    if !build.status()?.success() {
        return Err("the benchmark does not build".into());
    }
    let status = cargo::finish(cargo::run(Build::Release, "inbox-bench", "inbox-bench").args(args))?;
    if status != ExitCode::SUCCESS || args.iter().any(|arg| arg != "--write") {
        return Ok(status);
    }
    cargo::finish(Command::new(env!("CARGO")).current_dir(cargo::root()).args([
        "bench",
        "--package",
        "inboxd",
    ]))
}
