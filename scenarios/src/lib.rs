//! The conformance scenarios of the inbox contract, embedded so that an installed binary has them.
//!
//! There is a folder for each profile, and `core` for the rules of every node.

use include_dir::{Dir, include_dir};

// The whole crate is embedded, so that a new folder needs no list to be kept in step.
static ROOT: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR");

/// Every scenario as its path and its YAML, sorted by path.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut files: Vec<_> = ROOT
        .dirs()
        .flat_map(Dir::files)
        .filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)))
        .filter(|(path, _)| path.ends_with(".yaml"))
        .collect();
    files.sort_unstable();
    files.into_iter()
}
