//! Reads and writes files by their path from the repository's root.

use std::{fs, path::Path};

use crate::Result;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is two folders deep")
}

pub fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(root().join(path)).map_err(|error| format!("{}: {error}", path.display()))?)
}

pub fn write(path: &Path, text: &str) -> Result {
    let target = root().join(path);
    let written = target.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&target, text));
    Ok(written.map_err(|error| format!("{}: {error}", path.display()))?)
}
