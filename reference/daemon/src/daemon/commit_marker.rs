//! Notices a store that has gone back in time.
//!
//! After a kill, `redb` takes damage to its last commit for a torn write, and falls back to the one before
//! without a word. So the number of each finished commit is also noted in a file beside the store. That
//! file is never synced: it can only lag, which raises no false alarm.

use std::{
    fs::File,
    io,
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::Path,
};

use inbox_reference::{Record, RedbStore, Store, StoreError, Write};

use super::notes::Note;

const FILE_NAME: &str = "last-commit";

pub(crate) struct WithCommitMarker<S> {
    store: S,
    marker: File,
}

impl<S> WithCommitMarker<S> {
    pub fn new(store: S, folder: &Path) -> io::Result<Self> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false).mode(0o600);
        Ok(Self { store, marker: options.open(folder.join(FILE_NAME))? })
    }

    fn marked(&self) -> u64 {
        let mut number = [0; size_of::<u64>()];
        self.marker.read_exact_at(&mut number, 0).map_or(0, |()| u64::from_le_bytes(number))
    }
}

impl<S: Store> Store for WithCommitMarker<S> {
    fn load(&mut self) -> Result<Vec<Record>, StoreError> {
        let (records, marked) = (self.store.load().map_err(with_advice)?, self.marked());
        match Note::Commit.find::<u64>(&records)? {
            Some(last) if last < marked => Err(StoreError::Damaged(format!(
                "it ends at commit {last}, and commit {marked} was made: the rest is damaged, or this is an \
                 older copy. To go on without what is missing, remove the file `{FILE_NAME}` beside it"
            ))),
            None if marked > 0 => Err(StoreError::Damaged(format!(
                "`{}` is missing or new, and commit {marked} was made. Put it back or, to start empty, remove \
                 the file `{FILE_NAME}`",
                RedbStore::FILE_NAME
            ))),
            _ => Ok(records),
        }
    }

    fn commit(&mut self, writes: &[Write]) -> Result<(), StoreError> {
        self.store.commit(writes)?;
        if let Some(number) = Note::Commit.written::<u64>(writes) {
            _ = self.marker.write_all_at(&number.to_le_bytes(), 0);
        }
        Ok(())
    }
}

fn with_advice(error: StoreError) -> StoreError {
    match error {
        StoreError::Damaged(cause) => {
            StoreError::Damaged(format!("{cause}. `inboxd salvage` saves what can be read"))
        }
        error => error,
    }
}
