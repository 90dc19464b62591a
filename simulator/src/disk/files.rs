//! What each file under a folder held at its last sync. A file is its inode, so its content follows a rename.

#![cfg_attr(not(target_os = "linux"), expect(dead_code))]

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    fs::{self, File, Metadata, Permissions},
    io::{self, Read, Write},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

use rustix::fs::{Mode, OFlags};
use walkdir::WalkDir;

/// Each sync copies its file, so a larger one would make a run crawl.
const MAX_FILE_BYTES: u64 = 256 << 20;
/// How many files that were about to lose their name are kept open.
const PINNED: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Inode(u64, u64);

impl Inode {
    pub(super) fn of(metadata: &Metadata) -> Self {
        Self(metadata.dev(), metadata.ino())
    }
}

#[derive(Default)]
struct Record {
    synced: Vec<u8>,
    /// The threads whose last operation on it was a write that syncs. Such a write is seen only before it is done.
    syncing: BTreeSet<u32>,
    /// The last operation that changed it.
    last_change: Option<String>,
}

pub(super) struct Files {
    root: PathBuf,
    records: HashMap<Inode, Record>,
    /// While a file is open here, its inode cannot pass to a new file, which would inherit its record.
    pinned: VecDeque<File>,
}

impl Files {
    pub(super) fn new(root: PathBuf) -> Self {
        Self { root, records: HashMap::new(), pinned: VecDeque::new() }
    }

    /// The name of `path` in the folder, if it is in there.
    pub(super) fn name_of(&self, path: &Path) -> Option<String> {
        let name = path.strip_prefix(&self.root).ok()?;
        Some(if name.as_os_str().is_empty() { "data_dir".into() } else { name.display().to_string() })
    }

    /// The file at `path` lasts as it is now.
    pub(super) fn sync(&mut self, path: &Path) -> io::Result<()> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("a file is over {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let record = self.records.entry(Inode::of(&metadata)).or_default();
        record.synced.clear();
        file.read_to_end(&mut record.synced).map(drop)
    }

    pub(super) fn sync_all(&mut self) -> io::Result<()> {
        self.records.clear();
        self.own_files()?.iter().try_for_each(|(path, _)| self.sync(path))
    }

    /// `thread` is about to change the file at `path`.
    pub(super) fn change(
        &mut self,
        path: &Path,
        inode: Inode,
        thread: u32,
        operation: String,
        syncs: bool,
    ) -> io::Result<()> {
        if !syncs && self.records.get(&inode).is_some_and(|record| !record.syncing.is_empty()) {
            self.sync(path)?;
        }
        let record = self.records.entry(inode).or_default();
        _ = if syncs { record.syncing.insert(thread) } else { record.syncing.remove(&thread) };
        record.last_change = Some(operation);
        Ok(())
    }

    /// `file` is about to be unlinked or replaced.
    pub(super) fn pin(&mut self, file: File) {
        self.pinned.push_back(file);
        if self.pinned.len() > PINNED
            && let Some(Ok(metadata)) = self.pinned.pop_front().map(|oldest| oldest.metadata())
            && metadata.nlink() == 0
        {
            self.records.remove(&Inode::of(&metadata));
        }
    }

    /// Puts back what was synced, and says what each file lost. None: there is no file.
    pub(super) fn roll_back(&mut self) -> io::Result<Option<Vec<String>>> {
        let (files, never_synced, mut lost) = (self.own_files()?, Record::default(), Vec::new());
        for (path, metadata) in &files {
            let record = self.records.get(&Inode::of(metadata)).unwrap_or(&never_synced);
            let is_same_size = metadata.len() == record.synced.len() as u64;
            if !record.syncing.is_empty() || (is_same_size && fs::read(path)? == record.synced) {
                continue;
            }
            overwrite(path, metadata, &record.synced)?;
            // What changes through a map alone is mostly an index or a lock, which would only distract.
            if let (Some(operation), Some(name)) = (&record.last_change, self.name_of(path)) {
                let (before, after) = (metadata.len(), record.synced.len());
                lost.push(format!("the unsynced {operation} ({name} had {before} bytes, and has {after})"));
            }
        }
        self.sync_all()?;
        Ok((!files.is_empty()).then_some(lost))
    }

    /// The regular files that have all of their names in the folder, each once.
    fn own_files(&self) -> io::Result<Vec<(PathBuf, Metadata)>> {
        let mut found = HashMap::<Inode, (PathBuf, Metadata, u64)>::new();
        for entry in
            WalkDir::new(&self.root).follow_root_links(false).same_file_system(true).sort_by_file_name()
        {
            let entry = entry?;
            if entry.file_type().is_file() {
                let metadata = fs::symlink_metadata(entry.path())?;
                found.entry(Inode::of(&metadata)).or_insert((entry.into_path(), metadata, 0)).2 += 1;
            }
        }
        let own = found.into_values().filter(|(_, metadata, names)| metadata.nlink() == *names);
        Ok(BTreeMap::from_iter(own.map(|(path, metadata, _)| (path, metadata))).into_iter().collect())
    }

    /// Whether a file with several names has all of them in the folder.
    pub(super) fn owns(&self, metadata: &Metadata) -> bool {
        let is_it = |(_, own): &(PathBuf, Metadata)| Inode::of(own) == Inode::of(metadata);
        metadata.nlink() <= 1
            || metadata.is_dir()
            || self.own_files().is_ok_and(|files| files.iter().any(is_it))
    }
}

/// In place, so that the file keeps its inode, and its mode even if that is read-only.
fn overwrite(path: &Path, metadata: &Metadata, content: &[u8]) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    let flags = OFlags::WRONLY | OFlags::TRUNC | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    file.write_all(content)?;
    file.set_permissions(metadata.permissions())
}
