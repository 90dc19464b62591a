//! Receipt stories kept in a folder, so that a change in a node's behaviour shows as a diff.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use similar::TextDiff;

use crate::{Check, FileError, Violation};

const DIFF_LINES: usize = 200;

pub(crate) struct Snapshots {
    folder: PathBuf,
    /// A story that differs replaces its snapshot.
    update: bool,
    written: AtomicUsize,
}

impl Snapshots {
    /// `folder` exists.
    pub(crate) fn new(folder: &Path, update: bool) -> Self {
        Self { folder: folder.into(), update, written: AtomicUsize::new(0) }
    }

    /// Holds `story` against its snapshot, and stores it if there is none.
    pub(crate) fn compare(&self, scenario: &str, story: &str) -> Result<Option<Violation>, FileError> {
        let path = self.folder.join(file_name(scenario));
        match fs::read_to_string(&path) {
            Ok(stored) if lines(&stored) == lines(story) => return Ok(None),
            Ok(stored) if !self.update => return Ok(Some(difference(scenario, &path, &stored, story))),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => fs::write(&path, story),
        }
        .map_err(|error| FileError::new(path.display(), error))?;
        self.written.fetch_add(1, Ordering::Relaxed);
        Ok(None)
    }

    /// Says how many snapshots were written, if any were.
    pub(crate) fn note(&self) -> Option<String> {
        let written = self.written.load(Ordering::Relaxed);
        (written > 0).then(|| format!("snapshots written to {}: {written}", self.folder.display()))
    }
}

/// What is left of a text whichever editor or checkout it went through.
fn lines(text: &str) -> Vec<&str> {
    text.trim_start_matches('\u{feff}').trim_end().lines().map(str::trim_end).collect()
}

fn difference(scenario: &str, path: &Path, stored: &str, story: &str) -> Violation {
    let (stored, story) = (lines(stored), lines(story));
    let diff = TextDiff::configure().timeout(Duration::from_secs(2)).diff_slices(&stored, &story);
    let diff = diff.unified_diff().header("snapshot", "this run").to_string();
    let expected = format!("the receipt story in {}", path.display());
    Violation {
        diff: Some(diff.split_inclusive('\n').take(DIFF_LINES).collect()),
        ..Violation::new(Check::Snapshot, scenario, &expected, "another story; --update-snapshots accepts it")
    }
}

/// An id can be any text, so what could leave the folder or upset a file system is percent-encoded.
fn file_name(id: &str) -> String {
    let safe = |c: char| match c {
        c if c.is_alphanumeric() || c == '-' || c == '_' => c.to_string(),
        c => c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect(),
    };
    id.chars().map(safe).chain([".txt".to_owned()]).collect()
}
