//! A store in a `redb` file.

use std::{collections::BTreeMap, io, path::Path};

use redb::{Builder, Database, ReadableDatabase, ReadableTable, StorageBackend, TableDefinition, TableError};

use super::medium::Medium;
use crate::{Key, Record, Store, StoreError, Write, record::Seen};

/// Raised with every change to the tables, or to the serde form of [`Record`]. Format 2 only adds
/// to format 1, so opening an older store just stamps it.
const FORMAT_VERSION: u64 = 2;
const FORMAT: TableDefinition<(), u64> = TableDefinition::new("format");
/// Records as JSON, by kind, number and name.
const RECORDS: TableDefinition<(u8, u64, &str), &[u8]> = TableDefinition::new("records");
/// The core holds every record in memory, so the cache only needs the pages that commits touch.
const CACHE_BYTES: usize = 16 << 20;

/// A store in a `redb` file. Opening it verifies every checksum, since `redb` would otherwise serve
/// flipped bytes without a word. After a failed sync, it moves to a new file before it stores any more.
pub struct RedbStore {
    medium: Medium,
    /// `None` before the first use, and after a failure: `redb` then refuses writes until reopened.
    database: Option<Database>,
}

impl RedbStore {
    /// The name of the store's file in its folder.
    pub const FILE_NAME: &str = "inbox.redb";

    /// The store in `folder`, which must exist. The first commit makes the file.
    pub fn in_folder(folder: &Path) -> Self {
        Self { medium: Medium::file(folder.join(Self::FILE_NAME)), database: None }
    }

    /// The store on a custom backend, which `open` gives each time that the store is opened. It has no
    /// second file to move to, so it is written anew in place: when first opened, and after a failed sync.
    pub fn on_backend<B: StorageBackend>(open: impl FnMut() -> io::Result<B> + Send + 'static) -> Self {
        Self { medium: Medium::custom(open), database: None }
    }

    /// Takes the open database, or opens it. `None` if there is no file yet.
    fn take_database(&mut self) -> Result<Option<Database>, StoreError> {
        if let Some(database) = self.database.take() {
            return Ok(Some(database));
        }
        let Some(backend) = self.medium.open()? else { return Ok(None) };
        let database = builder().create_with_backend(backend).map_err(redb::Error::from)?;
        match format_of(&database)? {
            Some(found) if found > FORMAT_VERSION => {
                return Err(StoreError::Newer { found, known: FORMAT_VERSION });
            }
            Some(FORMAT_VERSION) => {}
            _ => write(&database, &[], true)?,
        }
        Ok(Some(database))
    }
}

impl Store for RedbStore {
    fn load(&mut self) -> Result<Vec<Record>, StoreError> {
        let Some(database) = self.take_database()? else { return Ok(Vec::new()) };
        let records = read(&database)?;
        self.database = Some(database);
        Ok(records)
    }

    fn commit(&mut self, writes: &[Write]) -> Result<(), StoreError> {
        self.database = Some(match self.take_database()? {
            Some(database) => write(&database, writes, false).map(|()| database)?,
            None => self.medium.create(|backend| {
                let database = builder().set_check_integrity_on_open(false).create_with_backend(backend)?;
                write(&database, writes, true).map(|()| database)
            })?,
        });
        Ok(())
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES).set_check_integrity_on_open(true);
    builder
}

/// `None` for a database with no tables.
fn format_of(database: &Database) -> Result<Option<u64>, redb::Error> {
    let transaction = database.begin_read()?;
    let version = match transaction.open_table(FORMAT) {
        Err(TableError::TableDoesNotExist(_)) if transaction.list_tables()?.next().is_none() => {
            return Ok(None);
        }
        table => table?.get(())?.map(|version| version.value()),
    };
    version.map(Some).ok_or_else(|| redb::Error::Corrupted("it has no format version".into()))
}

fn read(database: &Database) -> Result<Vec<Record>, redb::Error> {
    let table = database.begin_read()?.open_table(RECORDS)?;
    let decode = |json: &[u8]| {
        serde_json::from_slice(json).map_err(|cause| redb::Error::Corrupted(format!("a bad record: {cause}")))
    };
    table.iter()?.map(|row| decode(row?.1.value())).collect()
}

fn write(database: &Database, writes: &[Write], stamp_format: bool) -> Result<(), redb::Error> {
    // Only the last write of each key matters, and a group of inputs writes the counter many times.
    let mut last = BTreeMap::new();
    for write in writes {
        match write {
            Write::Put(record) => last.insert(record.key(), Some(record)),
            Write::Delete(key) => last.insert(key.clone(), None),
        };
    }
    let transaction = database.begin_write()?;
    if stamp_format {
        transaction.open_table(FORMAT)?.insert((), FORMAT_VERSION)?;
    }
    let mut table = transaction.open_table(RECORDS)?;
    for (key, record) in last {
        match record {
            Some(record) => {
                table.insert(row(&key), &*serde_json::to_vec(record).map_err(io::Error::from)?)?
            }
            None => table.remove(row(&key))?,
        };
    }
    drop(table);
    Ok(transaction.commit()?)
}

fn row(key: &Key) -> (u8, u64, &str) {
    match key {
        Key::Body(serial) => (0, serial.0, ""),
        Key::Entry(serial) => (1, serial.0, ""),
        Key::Counter => (2, 0, ""),
        Key::Seen(Seen::Message(id)) => (3, 0, id),
        Key::Seen(Seen::NoticeFor(id)) => (3, 1, id),
        Key::Seen(Seen::BounceFor(id)) => (3, 2, id),
        Key::Pace(machine) => (4, 0, machine),
        Key::Cohort(machine, from) => (5, from.0, machine),
        Key::Note(name) => (6, 0, name),
    }
}

impl From<redb::Error> for StoreError {
    fn from(error: redb::Error) -> Self {
        use io::ErrorKind::{InvalidData, UnexpectedEof};
        match error {
            redb::Error::DatabaseAlreadyOpen => Self::InUse,
            redb::Error::Corrupted(cause) => Self::Damaged(cause),
            redb::Error::Io(cause) if matches!(cause.kind(), InvalidData | UnexpectedEof) => {
                Self::Damaged(cause.to_string())
            }
            redb::Error::TableDoesNotExist(_) | redb::Error::TableTypeMismatch(_) => {
                Self::Damaged(error.to_string())
            }
            error => Self::Disk(error.to_string()),
        }
    }
}
