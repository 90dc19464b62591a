//! Starting a door's program, and ending it with all that it started.

use std::{
    collections::BTreeMap,
    io,
    path::{self, Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use inbox_protocol::SessionId;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

use crate::config::SessionConfig;

const DEFAULT_TIMEOUT_MS: u64 = 60_000;

/// A program with its arguments. No shell reads them.
pub(super) struct Program {
    pub session_id: SessionId,
    pub cwd: PathBuf,
    /// How long an offer may go unanswered.
    pub timeout: Duration,
    words: Vec<String>,
    env: BTreeMap<String, String>,
    socket: PathBuf,
}

/// A process that leads a group of its own. If it is dropped before it was waited for, the group is killed.
pub(super) struct Process(pub Child);

impl Program {
    pub fn new(words: &[String], session_id: &SessionId, config: &SessionConfig, socket: &Path) -> Self {
        Self {
            session_id: session_id.clone(),
            cwd: config.cwd.clone(),
            timeout: Duration::from_millis(config.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS)),
            words: words.to_vec(),
            env: config.env.clone(),
            socket: path::absolute(socket).unwrap_or_else(|_| socket.into()),
        }
    }

    /// Starts it with a pipe to its standard input.
    pub fn start(&self, stdout: Stdio) -> io::Result<Process> {
        let (name, arguments) = self.words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        // Systems differ on whether a relative path is from the old folder or the new.
        let program = if name.contains('/') { self.cwd.join(name) } else { name.into() };
        let child = Command::new(program)
            .args(arguments)
            .current_dir(&self.cwd)
            .env("INBOXD_SOCKET", &self.socket)
            .env("INBOXD_SESSION", self.session_id.as_str())
            .envs(&self.env)
            .stdin(Stdio::piped())
            .stdout(stdout)
            .process_group(0)
            .spawn();
        child
            .map(Process)
            .map_err(|cause| io::Error::new(cause.kind(), format!("cannot run {name:?}: {cause}")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // There is an id only until the process is reaped, so it cannot have passed to another.
        if let Some(leader) = self.0.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            _ = kill_process_group(leader, Signal::KILL);
        }
    }
}
