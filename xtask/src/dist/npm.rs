//! The npm packages. Each holds a binary for every platform, so that one file installs anywhere and npm has no
//! other package to look for.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

use super::{VERSION, output};
use crate::{Fallible, cargo};

const PACKAGES: [&str; 2] = ["inbox-conformance", "inboxd"];

/// `binaries`: each platform as Rust names it, such as `linux-x86_64`, and the folder of its programs.
pub fn pack(binaries: &[(String, PathBuf)], into: &Path) -> Fallible {
    let (source, stage) = (cargo::root().join("packages/npm"), tempfile::tempdir()?);
    for name in PACKAGES {
        let package = stage.path().join(name);
        output(Command::new("cp").arg("-R").args([source.join(name), package.clone()]))?;
        fs::copy(source.join("launch.mjs"), package.join("launch.mjs"))?;
        let mut manifest: Value = serde_json::from_slice(&fs::read(package.join("package.json"))?)?;
        manifest["version"] = VERSION.into();
        fs::write(package.join("package.json"), format!("{manifest:#}\n"))?;
        for (platform, programs) in binaries {
            let folder = package.join("bin").join(as_node_names_it(platform));
            fs::create_dir_all(&folder)?;
            fs::copy(programs.join(name), folder.join(name))?;
        }
        // What `npm pack` makes: a folder `package` in a tar file.
        fs::rename(&package, stage.path().join("package"))?;
        super::archive(stage.path(), "package", &into.join(format!("{name}-{VERSION}.tgz")))?;
        fs::remove_dir_all(stage.path().join("package"))?;
    }
    Ok(())
}

fn as_node_names_it(platform: &str) -> String {
    platform.replace("macos", "darwin").replace("x86_64", "x64").replace("aarch64", "arm64")
}
