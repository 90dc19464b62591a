//! Starts the workspace's binaries.

use std::{
    path::Path,
    process::{Command, ExitCode},
};

use crate::Outcome;

/// A cargo profile.
#[derive(Clone, Copy)]
pub enum Build {
    Dev,
    Release,
}

/// The workspace's folder.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}

/// A command that builds and runs `bin`. Further arguments go to the binary.
pub fn run(build: Build, package: &str, bin: &str) -> Command {
    let profile = match build {
        Build::Dev => "dev",
        Build::Release => "release",
    };
    let mut command = Command::new(env!("CARGO"));
    command.args(["run", "--manifest-path"]).arg(root().join("Cargo.toml"));
    command.args(["--profile", profile, "--package", package, "--bin", bin, "--"]);
    command
}

/// Runs `command`, and passes its exit status on.
pub fn finish(command: &mut Command) -> Outcome {
    let status = command.status().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    let code = status.code().ok_or_else(|| format!("{command:?} ended with {status}"))?;
    Ok(ExitCode::from(u8::try_from(code)?))
}
