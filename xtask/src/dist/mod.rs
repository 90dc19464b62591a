//! Makes what a release offers for this machine: the archive, the wheels and the npm packages.

mod npm;
mod wheel;

use std::{
    env::consts::{ARCH, OS},
    fs,
    path::{Path, PathBuf},
    process::{Command, ExitCode, Stdio},
};

use sha2::{Digest, Sha256};

use crate::{
    Fallible, Outcome,
    cargo::{self, Build},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each is a package and its binary.
const PROGRAMS: [&str; 3] = ["inbox-conformance", "inbox-reference", "inboxd"];

#[derive(clap::Args)]
pub struct Args {
    /// Only pack the binaries that `cargo test --workspace` builds, as wheels and for npm, in target/dist-dev/
    #[arg(long)]
    dev: bool,
    /// Only make the npm packages, from the archives of all platforms that are in target/dist/
    #[arg(long, conflicts_with = "dev")]
    npm: bool,
}

pub fn dist(args: &Args) -> Outcome {
    let target = cargo::root().join("target");
    let folder = target.join(if args.dev { "dist-dev" } else { "dist" });
    if args.dev {
        // A wheel of another version or platform would be installed too.
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder)?;
        wheel::pack(Build::Dev, &folder)?;
        npm::pack(&[(format!("{OS}-{ARCH}"), target.join("debug"))], &folder)?;
        return Ok(ExitCode::SUCCESS);
    }
    fs::create_dir_all(&folder)?;
    if !args.npm {
        wheel::pack(Build::Release, &folder)?;
        make_archive(&target, &folder)?;
    }
    let unpacked = tempfile::tempdir()?;
    npm::pack(&unpack_all(&folder, unpacked.path())?, &folder)?;
    for file in files_in(&folder)?.iter().filter(|file| !file.ends_with(".sha256")) {
        let digest = Sha256::digest(fs::read(folder.join(file))?);
        let digest = String::from_iter(digest.iter().map(|byte| format!("{byte:02x}")));
        fs::write(folder.join(format!("{file}.sha256")), format!("{digest}  {file}\n"))?;
        println!("{}", folder.join(file).display());
    }
    Ok(ExitCode::SUCCESS)
}

fn make_archive(target: &Path, folder: &Path) -> Fallible {
    // One at a time, as maturin builds them, so that its work serves.
    for program in PROGRAMS {
        let mut build = Command::new(env!("CARGO"));
        build.current_dir(cargo::root()).args(["build", "--release", "--locked", "--package", program]);
        output(build.arg("--target-dir").arg(target))?;
    }
    let name = format!("inbox-conformance-{VERSION}-{OS}-{ARCH}");
    let (stage, file) = (tempfile::tempdir()?, folder.join(format!("{name}.tar.gz")));
    lay_out(&target.join("release"), &stage.path().join(&name))?;
    archive(stage.path(), &name, &file)?;
    try_out(&file, &name)
}

/// Packs the folder `name` of `parent`.
fn archive(parent: &Path, name: &str, file: &Path) -> Fallible {
    // The tar of macOS would add a `._` file for each extended attribute.
    let mut tar = Command::new("tar");
    output(tar.env("COPYFILE_DISABLE", "1").current_dir(parent).arg("-czf").arg(file).arg(name)).map(drop)
}

/// The platform of each archive of this version in `folder`, and where its programs now are.
fn unpack_all(folder: &Path, into: &Path) -> Fallible<Vec<(String, PathBuf)>> {
    let (prefix, mut platforms) = (format!("inbox-conformance-{VERSION}-"), Vec::new());
    for file in files_in(folder)? {
        if let Some(platform) = file.strip_prefix(&prefix).and_then(|rest| rest.strip_suffix(".tar.gz")) {
            output(Command::new("tar").current_dir(into).arg("-xzf").arg(folder.join(&file)))?;
            platforms.push((platform.to_owned(), into.join(format!("{prefix}{platform}/bin"))));
        }
    }
    if platforms.is_empty() {
        return Err(format!("{} has no archive of version {VERSION}", folder.display()).into());
    }
    Ok(platforms)
}

fn files_in(folder: &Path) -> Fallible<Vec<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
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
