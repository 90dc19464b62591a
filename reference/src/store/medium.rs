//! What a `redb` store lies on, and how it gets over a failed sync.
//!
//! When a sync fails, Linux marks the pages that it could not write as clean. They can still be read, and
//! later syncs succeed, but the disk lacks them. So nothing more is stored until all has been written anew.

use std::{
    fs::{self, File},
    io,
    ops::Bound,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use redb::{BackendError, StorageBackend, backends::FileBackend};

const COPY_BLOCK: u64 = 1 << 20;

type Backend = Box<dyn StorageBackend>;

pub(super) struct Medium {
    place: Place,
    doubt: Arc<Doubt>,
}

enum Place {
    File(PathBuf),
    Custom(Box<dyn FnMut() -> io::Result<Backend> + Send>),
}

/// Whether a sync has failed since the store was last written whole.
#[derive(Debug)]
struct Doubt {
    raised: AtomicBool,
    /// A file that tells the next process. It needs no sync: a loss of power ends the doubt too.
    flag: Option<PathBuf>,
}

impl Doubt {
    fn raise(&self) {
        self.raised.store(true, Ordering::Relaxed);
        self.flag.as_deref().map(create_private);
    }

    fn is_raised(&self) -> bool {
        self.raised.load(Ordering::Relaxed) || self.flag.as_deref().is_some_and(Path::exists)
    }

    fn settle(&self) {
        self.raised.store(false, Ordering::Relaxed);
        self.flag.as_ref().map(fs::remove_file);
    }
}

impl Medium {
    pub fn file(path: PathBuf) -> Self {
        let doubt = Doubt { raised: false.into(), flag: Some(path.with_extension("sync-failed")) };
        Self { place: Place::File(path), doubt: doubt.into() }
    }

    /// It has no room for a flag, so it is in doubt from the start.
    pub fn custom<B: StorageBackend>(mut open: impl FnMut() -> io::Result<B> + Send + 'static) -> Self {
        let place = Place::Custom(Box::new(move || Ok(Box::new(open()?))));
        Self { place, doubt: Doubt { raised: true.into(), flag: None }.into() }
    }

    /// What was stored, all of it on the disk. `None` if there is no file yet.
    pub fn open(&mut self) -> Result<Option<Watched>, redb::Error> {
        let backend = match &mut self.place {
            Place::File(path) if !path.try_exists()? => return Ok(None),
            Place::File(path) => {
                let old = open_file(path)?;
                if old.len()? == 0 {
                    return Err(redb::Error::Corrupted("it is empty".into()));
                }
                if self.doubt.is_raised() {
                    let draft = draft_of(path);
                    let copied = copy(&old, &FileBackend::new(create_private(&draft)?));
                    copied.inspect_err(|_| _ = fs::remove_file(&draft))?;
                    replace(path)?;
                }
                Box::new(open_file(path)?)
            }
            Place::Custom(open) => {
                let backend = open()?;
                if self.doubt.is_raised() {
                    copy(&*backend, &*backend)?;
                }
                backend
            }
        };
        self.doubt.settle();
        Ok(Some(Watched { backend, doubt: self.doubt.clone() }))
    }

    /// Fills a new file under another name, so that a kill cannot leave half a store to be refused as damaged.
    pub fn create<T>(&self, fill: impl FnOnce(Watched) -> Result<T, redb::Error>) -> Result<T, redb::Error> {
        let Place::File(path) = &self.place else { unreachable!("a custom backend always opens") };
        let backend = Box::new(FileBackend::new(create_private(&draft_of(path))?));
        let filled = fill(Watched { backend, doubt: self.doubt.clone() })?;
        replace(path).inspect_err(|_| self.doubt.raise())?;
        self.doubt.settle();
        Ok(filled)
    }
}

fn open_file(path: &Path) -> io::Result<FileBackend> {
    File::options().read(true).write(true).open(path).map(FileBackend::new)
}

fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    // The store holds other people's mail.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(true).open(path)
}

fn draft_of(path: &Path) -> PathBuf {
    path.with_extension("new")
}

/// Puts its draft in the place of a file, for good.
fn replace(path: &Path) -> io::Result<()> {
    fs::rename(draft_of(path), path)?;
    #[cfg(unix)]
    File::open(path.with_file_name("."))?.sync_all()?;
    Ok(())
}

/// By reads and writes, since a file system's own copy may share the blocks that were never written.
fn copy(from: &dyn StorageBackend, to: &dyn StorageBackend) -> Result<(), BackendError> {
    let (length, mut block) = (from.len()?, Vec::new());
    for offset in (0..length).step_by(COPY_BLOCK as usize) {
        block.resize(COPY_BLOCK.min(length - offset) as usize, 0);
        from.read(offset, &mut block)?;
        to.write(offset, &block)?;
    }
    to.sync_data()
}

/// A backend whose failed syncs are noted.
#[derive(Debug)]
pub(super) struct Watched {
    backend: Backend,
    doubt: Arc<Doubt>,
}

macro_rules! pass_on {
    ($($name:ident($($argument:ident: $type:ty),*) -> $answer:ty;)+) => {$(
        fn $name(&self, $($argument: $type),*) -> Result<$answer, BackendError> {
            self.backend.$name($($argument),*)
        }
    )+};
}

impl StorageBackend for Watched {
    fn sync_data(&self) -> Result<(), BackendError> {
        self.backend.sync_data().inspect_err(|_| self.doubt.raise())
    }

    pass_on! {
        len() -> u64;
        read(offset: u64, out: &mut [u8]) -> ();
        set_len(length: u64) -> ();
        write(offset: u64, data: &[u8]) -> ();
        close() -> ();
        try_lock_range(start: Bound<u64>, end: Bound<u64>) -> bool;
        try_lock_shared_range(start: Bound<u64>, end: Bound<u64>) -> bool;
        lock_range(start: Bound<u64>, end: Bound<u64>) -> ();
        lock_shared_range(start: Bound<u64>, end: Bound<u64>) -> ();
        unlock_range(start: Bound<u64>, end: Bound<u64>) -> ();
        query_lock_range(start: Bound<u64>, end: Bound<u64>) -> bool;
    }
}
