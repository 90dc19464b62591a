//! Watches a process tree, and decides what becomes of each of its file operations.

mod calls;
mod seccomp;

use std::{
    fs::{self, File},
    io::{self, PipeReader},
    os::unix::net::UnixStream,
    process::Command,
    sync::{Arc, LazyLock, Mutex},
    thread,
};

use calls::{Call, Effect, Subject};
use inbox_protocol::open::DiskFault;
use rustix::{
    event::{PollFd, PollFlags, poll},
    fs::{Mode, OFlags},
    process::{Pid, Signal, kill_process_group},
};
use seccomp::{ARCH, Answer, Filter, Listener};

use super::{OutOfReach, State, files::Inode, lock};

/// The first that can let a stopped call go on.
const OLDEST_KERNEL: [u32; 2] = [5, 5];

/// Whether this system lets a process watch another.
pub(super) fn check() -> Result<(), String> {
    static CHECKED: LazyLock<Result<(), String>> = LazyLock::new(|| {
        let release =
            fs::read_to_string("/proc/sys/kernel/osrelease").map_err(|error| format!("/proc: {error}"))?;
        let version =
            release.split(|it: char| !it.is_ascii_digit()).map_while(|number| number.parse::<u32>().ok());
        if version.lt(OLDEST_KERNEL) {
            return Err("that takes Linux 5.5 or later".into());
        }
        // A filter is for good, so it is tried on a thread that then ends.
        let tried = thread::spawn(|| Filter::new([]).install().map(drop)).join();
        let tried = tried.unwrap_or_else(|_| Err(io::ErrorKind::Unsupported.into()));
        tried.map_err(|error| format!("this system does not allow seccomp's user notification: {error}"))
    });
    CHECKED.clone()
}

pub(super) fn watch(
    command: &mut Command,
    state: Arc<Mutex<State>>,
    alive: Arc<PipeReader>,
) -> io::Result<()> {
    let (ours, theirs) = UnixStream::pair()?;
    thread::Builder::new().name("disk".into()).spawn(move || {
        if let Some((listener, leader)) = Listener::receive_from(&ours) {
            lock(&state).leader = Some(leader);
            serve(&listener, &state, &alive);
        }
    })?;
    Filter::new(calls::stops()).install_in(command, theirs);
    Ok(())
}

pub(super) fn is_running(thread: u32) -> bool {
    let stat = fs::read(format!("/proc/{thread}/stat")).unwrap_or_default();
    // The state follows the name, which can hold anything.
    let state = stat.iter().rposition(|byte| *byte == b')').and_then(|end| stat.get(end + 2));
    state.is_some_and(|state| !matches!(state, b'Z' | b'X'))
}

/// Answers until the last watched process is gone, or the disk is dropped.
fn serve(listener: &Listener, state: &Mutex<State>, alive: &PipeReader) {
    loop {
        let mut sources = [PollFd::new(listener, PollFlags::IN), PollFd::new(alive, PollFlags::IN)];
        if poll(&mut sources, None) == Err(rustix::io::Errno::INTR) {
            continue;
        }
        if !sources[0].revents().contains(PollFlags::IN) || !sources[1].revents().is_empty() {
            return;
        }
        let Some(stopped) = listener.next() else { continue };
        let mut state = lock(state);
        let decided = match Call::of(&stopped).filter(|_| stopped.data.arch == ARCH) {
            Some(call) => state.decide(&call),
            None => Err(io::Error::other("the node runs a program for another architecture")),
        };
        let is_waiting = listener.answer(&stopped, *decided.as_ref().unwrap_or(&Answer::Pass));
        // What cannot be read of a thread that has just been killed is of no account.
        if let Some(error) = decided.err().filter(|_| is_waiting) {
            state
                .out_of_reach
                .get_or_insert(OutOfReach(format!("a file operation could not be followed: {error}")));
        }
    }
}

impl State {
    fn decide(&mut self, call: &Call) -> io::Result<Answer> {
        let effect = call.kind.effect;
        if effect == Effect::SyncAll {
            return match self.strike_at(call, "sync of all files", None)? {
                Some(answer) => Ok(answer),
                None => self.files.sync_all().map(|()| Answer::Succeed),
            };
        }
        let subject = match call.subject() {
            Ok(Some(subject)) => subject,
            // The call will fail by itself.
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Answer::Pass),
            other => return other.map(|_| Answer::Pass),
        };
        let Some(name) = self.files.name_of(&subject.path) else {
            if effect == Effect::Sync && fs::metadata(&subject.handle).is_ok_and(|it| it.is_file()) {
                let cause = format!("the node syncs {}, which is outside `data_dir`", subject.path.display());
                self.out_of_reach.get_or_insert(OutOfReach(cause));
            }
            return Ok(Answer::Pass);
        };
        self.writers.insert(call.thread);
        let operation = format!("{} of {name}", call.kind.name);
        if let Effect::Create | Effect::Rename = effect {
            let replaced = rustix::fs::open(
                &subject.handle,
                OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC,
                Mode::empty(),
            );
            replaced
                .into_iter()
                .filter(|_| effect == Effect::Rename)
                .for_each(|it| self.files.pin(File::from(it)));
            return Ok(self.strike_at(call, &operation, None)?.unwrap_or(Answer::Pass));
        }

        let metadata = fs::metadata(&subject.handle)?;
        if !(metadata.is_file() || metadata.is_dir()) || !self.files.owns(&metadata) {
            return Ok(Answer::Pass);
        }
        if let Some(answer) = self.strike_at(call, &operation, Some(&subject))? {
            return Ok(answer);
        }
        // The copy stands in for the sync, which spares the real disk. Names last at once.
        match effect {
            Effect::Sync if metadata.is_dir() => Ok(Answer::Succeed),
            Effect::Sync => self.files.sync(&subject.handle).map(|()| Answer::Succeed),
            _ => {
                self.files.change(
                    &subject.handle,
                    Inode::of(&metadata),
                    call.thread,
                    operation,
                    call.syncs()?,
                )?;
                Ok(Answer::Pass)
            }
        }
    }

    /// What the armed fault makes of `call`, if it meets it.
    fn strike_at(
        &mut self,
        call: &Call,
        operation: &str,
        subject: Option<&Subject>,
    ) -> io::Result<Option<Answer>> {
        let Some(strike) = &mut self.strike else { return Ok(None) };
        let (effect, is_full) = (call.kind.effect, strike.fault == DiskFault::FullDisk);
        let applies = match strike.fault {
            DiskFault::FullDisk => {
                matches!(effect, Effect::Write { .. } | Effect::Fill | Effect::Sync | Effect::SyncAll)
            }
            DiskFault::TornWrite => matches!(effect, Effect::Write { .. }) || strike.met.is_some(),
            _ => true,
        };
        if !applies {
            return Ok(None);
        }
        if strike.passing > 0 {
            strike.passing -= 1;
            return Ok(None);
        }
        if strike.met.is_none() {
            let torn = subject
                .filter(|_| strike.fault == DiskFault::TornWrite)
                .map(|it| call.write_half(&it.handle));
            let torn = torn.transpose()?.map(|(done, all)| format!(", after {done} of {all} bytes"));
            strike.met = Some(format!("the {operation}{}", torn.unwrap_or_default()));
            // A fault is armed only during an exchange, while the group's id is still the node's.
            if let Some(group) =
                self.leader.and_then(|leader| Pid::from_raw(leader as i32)).filter(|_| !is_full)
            {
                let _ = kill_process_group(group, Signal::KILL);
            }
        }
        Ok(Some(Answer::Fail(if is_full { libc::ENOSPC } else { libc::EIO })))
    }
}
