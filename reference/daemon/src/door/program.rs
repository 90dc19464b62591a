//! Starting a door's program, and ending it with all that it started.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
    time::Duration,
};

use inbox_protocol::open::SessionId;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::{
    process::{Child, Command},
    time::timeout,
};
use tracing::warn;

use super::config::SessionConfig;

/// How long a process has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);
/// Its input ends when the daemon does, even by `kill -9`. It then ends its own group, with the same grace.
const GUARD_SCRIPT: &str = "trap '' HUP INT TERM; read -r _; kill -TERM 0; sleep 2; kill -KILL 0";

/// A program with its arguments. No shell reads them.
pub(super) struct Program {
    pub session_id: SessionId,
    pub cwd: PathBuf,
    /// How long an offer may go unanswered.
    pub timeout: Duration,
    words: Vec<String>,
    env: BTreeMap<String, String>,
    pub socket: PathBuf,
}

/// A process that leads a group of its own. If it is dropped before it was waited for, the group is killed.
pub(super) struct Process {
    pub child: Child,
    /// A member of the group that keeps it from outliving the daemon.
    guard: Option<Child>,
}

impl Program {
    pub fn new(words: &[String], session_id: &SessionId, config: &SessionConfig, socket: &Path) -> Self {
        Self {
            session_id: session_id.clone(),
            cwd: config.cwd.clone(),
            timeout: config.timeout(),
            words: words.to_vec(),
            env: config.env.clone(),
            socket: socket.into(),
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
            .spawn()
            .map_err(|cause| io::Error::new(cause.kind(), format!("cannot run {name:?}: {cause}")))?;
        let mut process = Process { child, guard: None };
        match process.group().map(guard) {
            Some(Err(cause)) => warn!(session_id = ?self.session_id, %cause, "the door could outlive a kill"),
            guard => process.guard = guard.and_then(Result::ok),
        }
        Ok(process)
    }
}

impl Process {
    /// Waits for it to exit, and kills what it has left behind, which could hold its pipes open.
    pub async fn wait_and_clear_up(&mut self) -> io::Result<ExitStatus> {
        let group = self.group();
        let status = self.child.wait().await;
        signal(group, Signal::KILL);
        status
    }

    /// Asks it to end, and gives it a moment to save its work.
    pub async fn end(mut self) -> Option<ExitStatus> {
        signal(self.group(), Signal::TERM);
        timeout(GRACE, self.wait_and_clear_up()).await.ok()?.ok()
    }

    /// There is an id only until the process is reaped, so it cannot have passed to another.
    fn group(&self) -> Option<Pid> {
        Pid::from_raw(self.child.id()?.try_into().ok()?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        signal(self.group(), Signal::KILL);
        // Before its input closes, or it would end what a finished command has left running on purpose.
        if let Some(guard) = &mut self.guard {
            _ = guard.start_kill();
        }
    }
}

fn guard(group: Pid) -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", GUARD_SCRIPT])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(group.as_raw_pid())
        .spawn()
}

fn signal(group: Option<Pid>, signal: Signal) {
    if let Some(group) = group {
        _ = kill_process_group(group, signal);
    }
}
