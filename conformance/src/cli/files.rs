//! The files that a command writes. A path that cannot be written is refused before any run.

use std::{
    fs::{self, OpenOptions},
    io,
    path::Path,
};

use crate::FileError;

/// Makes the folder of `path` and calls `write`, whose failure gets the file's name.
pub(super) fn write_file<T>(path: &Path, write: impl FnOnce(&Path) -> io::Result<T>) -> Result<T, FileError> {
    if path.is_dir() {
        return Err(FileError::new(path.display(), "this is a folder: name a file in it"));
    }
    let folder = path.parent().map_or(Ok(()), make_folders);
    folder.and_then(|()| write(path)).map_err(|error| FileError::new(path.display(), error))
}

/// Refuses a path that [`write_file`] would fail on, and leaves the file as it is.
pub(super) fn check_writable(path: &Path) -> Result<(), FileError> {
    write_file(path, |path| match path.metadata() {
        // The reader of a pipe would take the closing for the end.
        Ok(found) if !found.is_file() => Ok(()),
        found => {
            OpenOptions::new().create(true).append(true).open(path)?;
            if found.is_err() && !path.is_symlink() { fs::remove_file(path) } else { Ok(()) }
        }
    })
}

pub(super) fn make_folder(path: &Path) -> Result<(), FileError> {
    make_folders(path).map_err(|error| FileError::new(path.display(), error))
}

/// The system's words for a file in the way are "File exists".
fn make_folders(path: &Path) -> io::Result<()> {
    match path.ancestors().find(|it| it.exists()).filter(|it| !it.is_dir()) {
        Some(file) => {
            Err(io::Error::other(format!("`{}` is a file, and a folder is needed", file.display())))
        }
        None => fs::create_dir_all(path),
    }
}
