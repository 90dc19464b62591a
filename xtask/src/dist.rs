//! Makes the release archive for this machine, and tries it as a user gets it.

use std::{
    env::consts::{ARCH, OS},
    error::Error,
    fs,
    path::Path,
    process::{Command, ExitCode, Stdio},
};

use sha2::{Digest, Sha256};

use crate::{Outcome, cargo};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// Each is a package and its binary.
const PROGRAMS: [&str; 3] = ["inbox-conformance", "inbox-reference", "inboxd"];

pub fn dist() -> Outcome {
    let target = cargo::root().join("target");
    let mut build = Command::new(env!("CARGO"));
    build.current_dir(cargo::root()).args(["build", "--release", "--locked", "--target-dir"]).arg(&target);
    output(build.args(PROGRAMS.map(|program| format!("--package={program}"))))?;

    let name = format!("inbox-conformance-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION"));
    let stage = tempfile::tempdir()?;
    lay_out(&target.join("release"), &stage.path().join(&name))?;

    let file = format!("{name}.tar.gz");
    let folder = target.join("dist");
    let archive = folder.join(&file);
    fs::create_dir_all(&folder)?;
    // The tar of macOS would add a `._` file for each extended attribute.
    let mut tar = Command::new("tar");
    output(tar.env("COPYFILE_DISABLE", "1").current_dir(&stage).arg("-czf").arg(&archive).arg(&name))?;
    let digest: String =
        Sha256::digest(fs::read(&archive)?).iter().map(|byte| format!("{byte:02x}")).collect();
    fs::write(folder.join(format!("{file}.sha256")), format!("{digest}  {file}\n"))?;

    try_out(&archive, &name)?;
    println!("{}", archive.display());
    Ok(ExitCode::SUCCESS)
}

fn lay_out(built: &Path, folder: &Path) -> Fallible {
    let (bin, completions) = (folder.join("bin"), folder.join("completions"));
    fs::create_dir_all(&bin)?;
    fs::create_dir_all(&completions)?;
    for program in PROGRAMS {
        fs::copy(built.join(program), bin.join(program))?;
        // Under the names that each shell looks for.
        let files = [format!("{program}.bash"), format!("_{program}"), format!("{program}.fish")];
        for (shell, file) in ["bash", "zsh", "fish"].into_iter().zip(files) {
            let script = output(Command::new(bin.join(program)).args(["completions", shell]))?;
            fs::write(completions.join(file), script)?;
        }
    }
    output(
        Command::new("cp")
            .current_dir(cargo::root())
            .args(["-R", "README.md", "docs", "schemas"])
            .arg(folder),
    )?;
    Ok(())
}

/// Runs the suite from the unpacked archive, outside the checkout.
fn try_out(archive: &Path, name: &str) -> Fallible {
    let elsewhere = tempfile::tempdir()?;
    output(Command::new("tar").current_dir(&elsewhere).arg("-xzf").arg(archive))?;
    let bin = elsewhere.path().join(name).join("bin");
    let mut suite = Command::new(bin.join("inbox-conformance"));
    suite.current_dir(&elsewhere).args(["run", "--strict", "--"]).arg(bin.join("inbox-reference"));
    output(suite.stdout(Stdio::inherit()))?;
    Ok(())
}

/// What `command` prints, if it succeeds.
fn output(command: &mut Command) -> Fallible<Vec<u8>> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot start {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} ended with {}", output.status).into());
    }
    Ok(output.stdout)
}
