//! Every live process group and temporary folder, so that an interrupt, which runs no destructor,
//! still leaves nothing behind.

use std::{
    collections::BTreeSet,
    fs, io,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command},
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

struct Registry {
    groups: Vec<Pid>,
    folders: BTreeSet<PathBuf>,
    closed: bool,
}

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { groups: Vec::new(), folders: BTreeSet::new(), closed: false });

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Hold the guard while making the thing to register, so that [`clean_up`] cannot miss it.
fn open_registry() -> io::Result<MutexGuard<'static, Registry>> {
    Some(registry()).filter(|it| !it.closed).ok_or_else(|| io::Error::other("the run was interrupted"))
}

/// Kills every adapter, removes every [`TempFolder`], and refuses new ones from then on.
///
/// Call it before exiting on a signal, from an ordinary thread: it takes a lock.
pub fn clean_up() {
    let mut registry = registry();
    registry.closed = true;
    for group in registry.groups.drain(..) {
        let _ = kill_process_group(group, Signal::KILL);
    }
    for folder in std::mem::take(&mut registry.folders) {
        remove(&folder);
    }
}

/// A process that was just killed can still finish creating a file, so a failure is tried again.
fn remove(folder: &Path) {
    for _ in 0..5 {
        if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
}

/// An empty folder that is removed when this is dropped, or by [`clean_up`].
#[derive(Debug)]
pub struct TempFolder(PathBuf);

impl TempFolder {
    /// Makes one in the system's folder for temporary files.
    pub fn new() -> io::Result<Self> {
        let mut registry = open_registry()?;
        let path = tempfile::Builder::new().prefix("inbox-conformance-").tempdir()?.keep();
        registry.folders.insert(path.clone());
        Ok(Self(path))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        remove(&self.0);
        registry().folders.remove(&self.0);
    }
}

/// How a process ended.
#[derive(Clone, Copy, Debug)]
pub enum Exit {
    /// It exited with this status.
    Status(i32),
    /// This signal ended it.
    Signal(i32),
}

/// A child and all that it starts. The child is reaped only on drop, after the last signal, so the
/// group's id cannot have passed to a stranger.
pub struct Group(pub(super) Child);

impl Group {
    /// Starts `command` in a process group of its own, which is killed on drop and by [`clean_up`].
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut registry = open_registry()?;
        let child = command.process_group(0).spawn()?;
        registry.groups.push(Pid::from_child(&child));
        Ok(Self(child))
    }

    /// How the child ended, if it has.
    pub fn exit(&self) -> Option<Exit> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(Pid::from_child(&self.0)), options).ok()??;
        status.exit_status().map(Exit::Status).or(status.terminating_signal().map(Exit::Signal))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let id = Pid::from_child(&self.0);
        let _ = kill_process_group(id, Signal::KILL);
        // The child itself may have moved to another group.
        let _ = self.0.kill();
        registry().groups.retain(|&group| group != id);
        let _ = self.0.wait();
    }
}
