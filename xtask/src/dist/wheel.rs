//! The wheels, which maturin makes.

use std::{path::Path, process::Command};

use super::output;
use crate::{
    Fallible,
    cargo::{self, Build},
};

/// The folders that have a `pyproject.toml`.
const PROJECTS: [&str; 2] = [".", "reference/daemon"];

pub fn pack(build: Build, into: &Path) -> Fallible {
    for project in PROJECTS {
        let mut maturin = Command::new("maturin");
        maturin.current_dir(cargo::root().join(project)).args(["build", "--quiet", "--out"]).arg(into);
        match build {
            Build::Release => maturin.args(["--release", "--compatibility", "pypi"]),
            Build::Dev => maturin
                .args(["--profile", "dev", "--compression-method", "stored"])
                .env("CARGO", cargo::root().join("packages/cargo-as-tested")),
        };
        output(&mut maturin)?;
    }
    Ok(())
}
