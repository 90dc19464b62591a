//! Strikes the files of a node in any language, without root: lost unsynced writes, a kill at a chosen file
//! operation, and a full disk.
//!
//! A seccomp filter stops the node's process tree at each write, sync and change of a name, and a thread of the
//! harness decides what becomes of it. A sync copies the file aside, and a power cut puts the copies back. Only
//! files under the node's folder are ever failed or changed.

mod files;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux/mod.rs"]
mod system;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "elsewhere.rs"]
mod system;

use std::{
    collections::BTreeSet,
    io::{self, PipeReader, PipeWriter},
    path::Path,
    process::Command,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use files::Files;
use inbox_protocol::open::DiskFault;

/// How long the processes that wrote files get to be gone, in tries of 5 ms.
const TRIES_TO_END: u32 = 1000;

/// Why a node's disk cannot be struck fairly.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the disk cannot be struck: {0}")]
pub struct OutOfReach(String);

/// The folder of one node, across its kills. Once this is dropped, watched processes can write no more.
pub struct Disk {
    state: Arc<Mutex<State>>,
    /// The watchers end when the writing end is closed.
    alive: (Arc<PipeReader>, PipeWriter),
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
struct State {
    files: Files,
    strike: Option<Strike>,
    /// The newest process that was started under watch.
    leader: Option<u32>,
    /// The threads that have touched a file since the last kill.
    writers: BTreeSet<u32>,
    /// What the node did that a watcher cannot follow.
    out_of_reach: Option<OutOfReach>,
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
struct Strike {
    fault: DiskFault,
    /// How many operations that the fault applies to are still to pass.
    passing: u32,
    /// The operation that it met.
    met: Option<String>,
}

impl Disk {
    /// Takes charge of `folder`, whose files count as synced.
    pub fn new(folder: &Path) -> Result<Self, OutOfReach> {
        system::check().map_err(OutOfReach)?;
        let mut files = Files::new(folder.canonicalize()?);
        files.sync_all()?;
        let state = State { files, strike: None, leader: None, writers: BTreeSet::new(), out_of_reach: None };
        let (reader, writer) = io::pipe()?;
        Ok(Self { state: Arc::new(Mutex::new(state)), alive: (Arc::new(reader), writer) })
    }

    /// Puts the one process that `command` will start under watch, with all that it starts. It must be given a
    /// process group of its own.
    pub fn watch(&self, command: &mut Command) {
        if let Err(error) = system::watch(command, self.state.clone(), self.alive.0.clone()) {
            lock(&self.state).out_of_reach = Some(error.into());
        }
    }

    /// Has `fault` meet a later file operation, after `passing` of those that it applies to.
    pub fn arm(&self, fault: DiskFault, passing: u32) {
        lock(&self.state).strike = Some(Strike { fault, passing, met: None });
    }

    /// Ends the fault, and names the operation that it met, if it met one.
    pub fn disarm(&self) -> Option<String> {
        lock(&self.state).strike.take()?.met
    }

    /// Whether the process that was last started has ended.
    pub fn has_exited(&self) -> bool {
        lock(&self.state).leader.is_none_or(|leader| !system::is_running(leader))
    }

    /// Whether all that the node has done so far could be followed.
    pub fn check(&self) -> Result<(), OutOfReach> {
        lock(&self.state).out_of_reach.clone().map_or(Ok(()), Err)
    }

    /// After a kill that leaves the power on: the system writes out what the node had not synced. Otherwise a later
    /// power cut would take back what the next process has read and relied on, which no store guards against.
    pub fn outlive_kill(&self) -> Result<(), OutOfReach> {
        let flushed = self.once_dead()?.files.sync_all();
        flushed.map_err(|error| lock(&self.state).out_of_reach.insert(error.into()).clone())
    }

    /// After a kill: each file goes back to what it held at its last sync. Returns what was lost, in words.
    pub fn cut_power(&self) -> Result<Vec<String>, OutOfReach> {
        let lost = self.once_dead()?.files.roll_back()?;
        lost.ok_or_else(|| OutOfReach("the node keeps no file under `data_dir`".into()))
    }

    fn once_dead(&self) -> Result<MutexGuard<'_, State>, OutOfReach> {
        for _ in 0..TRIES_TO_END {
            self.check()?;
            let mut state = lock(&self.state);
            state.writers.retain(|writer| system::is_running(*writer));
            if state.writers.is_empty() {
                return Ok(state);
            }
            drop(state);
            thread::sleep(Duration::from_millis(5));
        }
        let cause = OutOfReach("a process that writes the node's files has left its process group".into());
        Err(lock(&self.state).out_of_reach.insert(cause).clone())
    }
}

impl OutOfReach {
    pub(crate) fn no_process() -> Self {
        Self("the node is not an adapter's process".into())
    }
}

impl From<io::Error> for OutOfReach {
    fn from(error: io::Error) -> Self {
        Self(error.to_string())
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
