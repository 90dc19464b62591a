//! The release as a baseline: the same saved scenarios, played by its build and by this one.

use std::{
    env, fs,
    path::PathBuf,
    process::{Command, Stdio},
};

use serde::{Deserialize, Serialize};

use crate::{Fallible, in_workspace, sample::Sample, work::python_program};

const COMMIT: &str = "9070d75";
const REPLAY: &str = include_str!("bin/inbox-replay.rs");

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Build {
    Current,
    Release,
}

/// What the release makes of so many seeds, against the reference in process.
pub fn seeds(build: Build, count: u64) -> Fallible<Sample> {
    play(build, &[saved("reference", count, &[])?], &[])
}

/// The release's suite and so many of its seeds, against its Python node.
pub fn on_python(build: Build, count: u64) -> Fallible<Sample> {
    let adapter = ["--".into(), python_program()?.into(), folder().join("adapters/python/adapter.py")];
    play(build, &[folder().join("scenarios"), saved("python", count, &adapter)?], &adapter)
}

fn folder() -> PathBuf {
    in_workspace("target/bench").join(COMMIT)
}

fn saved(node: &str, count: u64, adapter: &[PathBuf]) -> Fallible<PathBuf> {
    let seeds = folder().join(format!("seeds-{node}-{count}"));
    if !seeds.join(format!("{}.yaml", count - 1)).exists() {
        output(replay(Build::Release)?.arg("save").arg(&seeds).arg(count.to_string()).args(adapter))?;
    }
    Ok(seeds)
}

/// Reading the files is not timed, so there is only a wall time.
fn play(build: Build, folders: &[PathBuf], adapter: &[PathBuf]) -> Fallible<Sample> {
    let seconds = output(replay(build)?.arg("play").args(folders).args(adapter))?;
    Ok(Sample { wall: seconds.trim().parse()?, ..Sample::default() })
}

/// The first call for the release checks it out and builds it, as optimised as this program is.
fn replay(build: Build) -> Fallible<Command> {
    if build == Build::Current {
        return Ok(Command::new(env::current_exe()?.with_file_name("inbox-replay")));
    }
    let (folder, profile) = (folder(), if cfg!(debug_assertions) { "debug" } else { "release" });
    let source = folder.join("conformance/examples/inbox-replay.rs");
    let program = folder.join("target").join(profile).join("examples/inbox-replay");
    if !program.exists() || fs::read_to_string(&source).ok().as_deref() != Some(REPLAY) {
        fs::create_dir_all(folder.join("conformance/examples"))?;
        let archive = folder.join("source.tar");
        output(
            Command::new("git")
                .current_dir(in_workspace(""))
                .args(["archive", COMMIT, "--output"])
                .arg(&archive),
        )?;
        output(Command::new("tar").current_dir(&folder).arg("-xf").arg(&archive))?;
        fs::write(&source, REPLAY)?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&folder).args(["build", "--locked", "--target-dir", "target"]);
        cargo.args(["--package", "inbox-conformance", "--example", "inbox-replay"]);
        output(cargo.args((profile == "release").then_some("--release")))?;
    }
    Ok(Command::new(program))
}

fn output(command: &mut Command) -> Fallible<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("{command:?} ended with {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
