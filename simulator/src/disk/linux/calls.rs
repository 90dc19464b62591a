//! The system calls that touch a file, and how to read their arguments through `/proc`.

use std::{
    ffi::{CStr, OsStr},
    fs::{self, File},
    io,
    os::unix::{ffi::OsStrExt, fs::FileExt},
    path::{Path, PathBuf},
};

use libc::{O_CREAT, O_TRUNC, c_long, seccomp_notif};

use super::seccomp::Stop;

/// What a call does to its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Write {
        is_vectored: bool,
        has_offset: bool,
    },
    /// Takes room, with bytes that the harness cannot see.
    Fill,
    Resize,
    Sync,
    SyncAll,
    Create,
    /// Gives a file this name, or takes the name away. What had the name may lose it.
    Rename,
}

/// Where a call says which file it means.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Descriptor(usize),
    /// In this argument, relative to the working directory.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    Path(usize),
    /// In this argument, relative to the descriptor before it.
    PathAt(usize),
    /// An address in the first argument.
    Map,
    Everything,
}

#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub number: c_long,
    pub name: &'static str,
    pub effect: Effect,
    pub target: Target,
}

const fn write(is_vectored: bool, has_offset: bool) -> Effect {
    Effect::Write { is_vectored, has_offset }
}

const fn kind(number: c_long, name: &'static str, effect: Effect, target: Target) -> Kind {
    Kind { number, name, effect, target }
}

pub(super) const KINDS: &[Kind] = &[
    kind(libc::SYS_write, "write", write(false, false), Target::Descriptor(0)),
    kind(libc::SYS_pwrite64, "write", write(false, true), Target::Descriptor(0)),
    kind(libc::SYS_writev, "write", write(true, false), Target::Descriptor(0)),
    kind(libc::SYS_pwritev, "write", write(true, true), Target::Descriptor(0)),
    kind(libc::SYS_pwritev2, "write", write(true, true), Target::Descriptor(0)),
    kind(libc::SYS_fallocate, "fallocate", Effect::Fill, Target::Descriptor(0)),
    kind(libc::SYS_copy_file_range, "copy", Effect::Fill, Target::Descriptor(2)),
    kind(libc::SYS_splice, "copy", Effect::Fill, Target::Descriptor(2)),
    kind(libc::SYS_ftruncate, "truncation", Effect::Resize, Target::Descriptor(0)),
    kind(libc::SYS_fsync, "fsync", Effect::Sync, Target::Descriptor(0)),
    kind(libc::SYS_fdatasync, "fdatasync", Effect::Sync, Target::Descriptor(0)),
    kind(libc::SYS_msync, "msync", Effect::Sync, Target::Map),
    kind(libc::SYS_sync, "sync", Effect::SyncAll, Target::Everything),
    kind(libc::SYS_syncfs, "sync", Effect::SyncAll, Target::Everything),
    kind(libc::SYS_openat, "opening", Effect::Create, Target::PathAt(1)),
    kind(libc::SYS_unlinkat, "removal", Effect::Rename, Target::PathAt(1)),
    kind(libc::SYS_linkat, "linking", Effect::Rename, Target::PathAt(3)),
    kind(libc::SYS_renameat2, "replacement", Effect::Rename, Target::PathAt(3)),
    // `libc` has no names for `renameat` and `sendfile` on every Arm target.
    kind(
        if cfg!(target_arch = "x86_64") { 264 } else { 38 },
        "replacement",
        Effect::Rename,
        Target::PathAt(3),
    ),
    kind(if cfg!(target_arch = "x86_64") { 40 } else { 71 }, "copy", Effect::Fill, Target::Descriptor(0)),
    #[cfg(target_arch = "x86_64")]
    kind(libc::SYS_open, "opening", Effect::Create, Target::Path(0)),
    #[cfg(target_arch = "x86_64")]
    kind(libc::SYS_unlink, "removal", Effect::Rename, Target::Path(0)),
    #[cfg(target_arch = "x86_64")]
    kind(libc::SYS_link, "linking", Effect::Rename, Target::Path(1)),
    #[cfg(target_arch = "x86_64")]
    kind(libc::SYS_rename, "replacement", Effect::Rename, Target::Path(1)),
];

/// When the filter stops each call. Queued input and output would pass unseen, so libraries are made to do without.
pub(super) fn stops() -> impl Iterator<Item = (c_long, Stop)> {
    let stop = |kind: &Kind| match (kind.effect, kind.target) {
        (Effect::Create, Target::Path(path) | Target::PathAt(path)) => {
            Stop::OnFlags(path + 1, O_CREAT | O_TRUNC)
        }
        (Effect::Sync, Target::Map) => Stop::OnFlags(2, libc::MS_SYNC),
        (Effect::Write { .. }, Target::Descriptor(argument)) => Stop::OnFile(argument),
        _ => Stop::Always,
    };
    let refused = [libc::SYS_io_uring_setup, libc::SYS_io_setup].map(|number| (number, Stop::Refuse));
    KINDS.iter().map(move |kind| (kind.number, stop(kind))).chain(refused)
}

/// A call that the filter has stopped.
pub(super) struct Call {
    pub kind: Kind,
    pub thread: u32,
    args: [u64; 6],
}

/// The file that a call means.
pub(super) struct Subject {
    /// Its name, with no link in it.
    pub path: PathBuf,
    /// A path that opens it, even if it has no name any more.
    pub handle: PathBuf,
}

impl Call {
    pub(super) fn of(stopped: &seccomp_notif) -> Option<Self> {
        let kind = *KINDS.iter().find(|kind| kind.number == c_long::from(stopped.data.nr))?;
        Some(Self { kind, thread: stopped.pid, args: stopped.data.args })
    }

    fn proc(&self, entry: &str) -> PathBuf {
        format!("/proc/{}/{entry}", self.thread).into()
    }

    fn descriptor(&self, argument: usize) -> PathBuf {
        match self.args[argument] as i32 {
            libc::AT_FDCWD => self.proc("cwd"),
            fd => self.proc(&format!("fd/{fd}")),
        }
    }

    /// None: it means no file.
    pub(super) fn subject(&self) -> io::Result<Option<Subject>> {
        let named = |folder: PathBuf, argument: usize| -> io::Result<_> {
            let mut bytes = vec![0; libc::PATH_MAX as usize];
            File::open(self.proc("mem"))?.read_at(&mut bytes, self.args[argument]).unwrap_or(0);
            let given = CStr::from_bytes_until_nul(&bytes).unwrap_or_default();
            let given = folder.join(OsStr::from_bytes(given.to_bytes()));
            let folder = given.parent().and_then(|folder| folder.canonicalize().ok());
            Ok(folder.zip(given.file_name()).map(|(folder, name)| folder.join(name)))
        };
        let path = match self.kind.target {
            Target::Descriptor(argument) => {
                let handle = self.descriptor(argument);
                let path = fs::read_link(&handle)?;
                return Ok(path.is_absolute().then_some(Subject { path, handle }));
            }
            Target::Path(argument) => named(self.proc("cwd"), argument)?,
            Target::PathAt(argument) => named(self.descriptor(argument - 1), argument)?,
            Target::Map => {
                fs::read_to_string(self.proc("maps"))?.lines().find_map(|map| mapped(map, self.args[0]))
            }
            Target::Everything => None,
        };
        Ok(path.map(|path| Subject { handle: path.clone(), path }))
    }

    /// The position and the flags of its descriptor.
    fn description(&self) -> io::Result<(u64, i32)> {
        let info = fs::read_to_string(self.proc(&format!("fdinfo/{}", self.args[0] as i32)))?;
        let field = |name: &str, radix| {
            let value = info.lines().find_map(|line| line.strip_prefix(name));
            value.and_then(|value| u64::from_str_radix(value.trim(), radix).ok()).unwrap_or_default()
        };
        Ok((field("pos:", 10), field("flags:", 8) as i32))
    }

    /// Whether it is a write that also syncs.
    pub(super) fn syncs(&self) -> io::Result<bool> {
        let asks = self.kind.number == libc::SYS_pwritev2
            && self.args[5] as i32 & (libc::RWF_DSYNC | libc::RWF_SYNC) != 0;
        Ok(matches!(self.kind.effect, Effect::Write { .. })
            && (asks || self.description()?.1 & libc::O_DSYNC != 0))
    }

    /// Does the first half of a write, and says how much of how much that was.
    pub(super) fn write_half(&self, file: &Path) -> io::Result<(usize, usize)> {
        let Effect::Write { is_vectored, has_offset } = self.kind.effect else { return Ok((0, 0)) };
        let memory = File::open(self.proc("mem"))?;
        let read = |address: u64, length: u64| {
            let mut bytes = vec![0; length.min(MAX_WRITE_BYTES) as usize];
            memory.read_exact_at(&mut bytes, address).map(|()| bytes)
        };
        let bytes = if is_vectored {
            let vector = read(self.args[1], self.args[2].saturating_mul(16))?;
            let words = Vec::from_iter(vector.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)));
            words.chunks_exact(2).map(|part| read(part[0], part[1])).collect::<io::Result<Vec<_>>>()?.concat()
        } else {
            read(self.args[1], self.args[2])?
        };
        let (file, (position, flags)) = (File::options().write(true).open(file)?, self.description()?);
        let offset = match self.args[3] {
            _ if flags & libc::O_APPEND != 0 => file.metadata()?.len(),
            offset if has_offset && offset != u64::MAX => offset,
            _ => position,
        };
        file.write_all_at(&bytes[..bytes.len() / 2], offset)?;
        Ok((bytes.len() / 2, bytes.len()))
    }
}

const MAX_WRITE_BYTES: u64 = 64 << 20;

/// The file of a line of `/proc/PID/maps`, if its range holds `address`.
fn mapped(map: &str, address: u64) -> Option<PathBuf> {
    let (start, end) = map.split_once(' ')?.0.split_once('-')?;
    let range = u64::from_str_radix(start, 16).ok()?..u64::from_str_radix(end, 16).ok()?;
    range.contains(&address).then_some(map[map.find('/')?..].into())
}
