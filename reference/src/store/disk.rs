//! A store in a `redb` file.

use std::{io, mem, path::Path};

use redb::{Builder, Database, ReadableDatabase, ReadableTable, StorageBackend, TableDefinition, TableError};

use super::{journal::Journal, medium::Medium};
use crate::{Record, Store, StoreError, Write};

/// Raised with every change to the tables, or to the serde form of [`Record`]. Format 2 only adds
/// to format 1, so opening an older store just stamps it.
const FORMAT_VERSION: u64 = 2;
const FORMAT: TableDefinition<(), u64> = TableDefinition::new("format");
/// Records as JSON, by kind, number and name.
const RECORDS: TableDefinition<(u8, u64, &str), &[u8]> = TableDefinition::new("records");
/// The commits that the records have not taken yet, in order.
const JOURNAL: TableDefinition<&[u8], &[u8]> = TableDefinition::new("journal");
/// The core holds every record in memory, so the cache only needs the pages that commits touch.
const CACHE_BYTES: usize = 16 << 20;

/// A store in a `redb` file. Opening it verifies every checksum, since `redb` would otherwise serve
/// flipped bytes without a word. After a failed sync, it moves to a new file before it stores any more.
pub struct RedbStore {
    medium: Medium,
    /// `None` before the first use, and after a failure: `redb` then refuses writes until reopened.
    database: Option<Opened>,
}

struct Opened {
    database: Database,
    journal: Journal,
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
    fn take_database(&mut self) -> Result<Option<Opened>, StoreError> {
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
            _ => stamp(&database)?,
        }
        Ok(Some(Opened::new(database)?))
    }
}

impl Store for RedbStore {
    fn load(&mut self) -> Result<Vec<Record>, StoreError> {
        let Some(database) = self.take_database()? else { return Ok(Vec::new()) };
        let records = database.read()?;
        self.database = Some(database);
        Ok(records)
    }

    fn commit(&mut self, writes: &[Write]) -> Result<(), StoreError> {
        self.database = Some(match self.take_database()? {
            Some(database) => database.write(writes)?,
            None => self.medium.create(|backend| {
                let database = builder().set_check_integrity_on_open(false).create_with_backend(backend)?;
                stamp(&database)?;
                Opened::new(database)?.write(writes)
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

/// Makes the tables that are missing, and notes the format.
fn stamp(database: &Database) -> Result<(), redb::Error> {
    let transaction = database.begin_write()?;
    transaction.open_table(FORMAT)?.insert((), FORMAT_VERSION)?;
    transaction.open_table(RECORDS)?;
    transaction.open_table(JOURNAL)?;
    Ok(transaction.commit()?)
}

impl Opened {
    fn new(database: Database) -> Result<Self, redb::Error> {
        let mut journal = Journal::default();
        for row in database.begin_read()?.open_table(JOURNAL)?.iter()? {
            journal
                .replay(row?.1.value())
                .ok_or_else(|| redb::Error::Corrupted("a bad journal row".into()))?;
        }
        Ok(Self { database, journal })
    }

    fn read(&self) -> Result<Vec<Record>, redb::Error> {
        let decode = |json: &[u8]| {
            serde_json::from_slice(json)
                .map_err(|cause| redb::Error::Corrupted(format!("a bad record: {cause}")))
        };
        let mut records = Vec::new();
        for row in self.database.begin_read()?.open_table(RECORDS)?.iter()? {
            let (place, json) = row?;
            let (kind, number, name) = place.value();
            if !self.journal.changes.contains_key(&(kind, number, name.into())) {
                records.push(decode(json.value())?);
            }
        }
        for json in self.journal.changes.values().filter(|json| !json.is_empty()) {
            records.push(decode(json)?);
        }
        Ok(records)
    }

    /// After a failure the journal in memory is ahead of the file, so it is dropped with the database.
    fn write(mut self, writes: &[Write]) -> Result<Self, redb::Error> {
        let transaction = self.database.begin_write()?;
        if let Some((key, row)) = self.journal.add(writes).map_err(io::Error::from)? {
            transaction.open_table(JOURNAL)?.insert(&key[..], &row[..])?;
        } else {
            transaction.delete_table(JOURNAL)?;
            transaction.open_table(JOURNAL)?;
            let mut records = transaction.open_table(RECORDS)?;
            for ((kind, number, name), json) in mem::take(&mut self.journal).changes {
                let place = (kind, number, name.as_str());
                if json.is_empty() { records.remove(place) } else { records.insert(place, &json[..]) }?;
            }
        }
        transaction.commit()?;
        Ok(self)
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
