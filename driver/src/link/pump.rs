//! The thread that owns a driver's process, and moves bytes over pipes that never block.

use std::{
    collections::VecDeque,
    io::{self, PipeReader, PipeWriter},
    process::Command,
    sync::{Arc, Mutex, mpsc},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use inbox_simulator::process::{Group, LogTail, Stream, quote};
use rustix::{
    buffer::spare_capacity,
    event::{PollFd, PollFlags, Timespec, poll},
    io::{Errno, ioctl_fionbio, read, write},
};

use super::{
    DriverCommand,
    calls::{Asker, Calls, Question},
    diagnose::{self, Fault, MAX_LINE_BYTES},
    lock,
};
use crate::{CallError, DriverError};

/// What a pipe holds by default.
const CHUNK: usize = 64 << 10;

/// How often a silent driver is checked for having exited, and its calls for being overdue.
const CHECK: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// How long a dying process gets to be gone.
const GRACE: Duration = Duration::from_secs(1);

/// How long a driver gets to stop its runtime.
const STOPPING: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ending {
    Stop,
    Kill,
}

/// What the pump shares with its link.
pub(super) struct Shared {
    driver: DriverCommand,
    state: Mutex<State>,
    /// A byte here wakes the pump.
    alarm: PipeWriter,
}

#[derive(Default)]
struct State {
    stdin: Option<Arc<PipeWriter>>,
    unsent: VecDeque<u8>,
    calls: Calls,
    log: LogTail,
    ending: Option<Ending>,
    /// A fault that a caller's thread met, for the pump to report.
    fault: Option<Fault>,
    /// What every call gets from now on.
    closed: Option<CallError>,
}

impl State {
    /// Writes as much as the pipe takes.
    fn flush(&mut self) {
        while let (Some(stdin), (unsent @ [_, ..], _)) = (&self.stdin, self.unsent.as_slices()) {
            match write(stdin, unsent) {
                Ok(sent) => drop(self.unsent.drain(..sent)),
                Err(Errno::AGAIN | Errno::INTR) => return,
                Err(_) => return self.fault = Some(Fault::Closed),
            }
        }
    }
}

impl Shared {
    /// Writes on the caller's thread, so that a call can be aimed at a moment.
    pub fn write(&self, questions: Vec<Question>) {
        let mut state = lock(&self.state);
        if let Some(error) = state.closed.clone() {
            drop(state);
            return questions.into_iter().for_each(|question| question.asker.fail(error.clone()));
        }
        for question in questions {
            match state.calls.open(question) {
                Ok(line) => {
                    self.driver.show(Stream::Input, line.as_bytes());
                    state.unsent.extend(line.as_bytes());
                }
                Err(fault) => state.fault = Some(fault),
            }
        }
        state.flush();
        if !state.unsent.is_empty() {
            self.wake();
        }
    }

    pub fn end(&self, ending: Ending) {
        let mut state = lock(&self.state);
        state.ending = state.ending.max(Some(ending));
        self.wake();
    }

    pub fn failure(&self) -> Option<DriverError> {
        match &lock(&self.state).closed {
            Some(CallError::Failed(error)) => Some(error.clone()),
            _ => None,
        }
    }

    pub fn log_tail(&self) -> Option<String> {
        lock(&self.state).log.text()
    }

    fn wake(&self) {
        let _ = write(&self.alarm, &[0]);
    }
}

/// The pump's own thread starts the process: a sandbox that dies with its parent dies with that *thread*.
pub(super) fn start(
    mut command: Command,
    driver: DriverCommand,
) -> io::Result<(Arc<Shared>, JoinHandle<()>)> {
    let ((their_stdin, stdin), (stdout, their_stdout), (stderr, their_stderr), (bell, alarm)) =
        (io::pipe()?, io::pipe()?, io::pipe()?, io::pipe()?);
    [&stdin, &alarm].into_iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
    [&stdout, &stderr, &bell].into_iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
    command.stdin(their_stdin).stdout(their_stdout).stderr(their_stderr);

    let state = Mutex::new(State { stdin: Some(Arc::new(stdin)), ..State::default() });
    let shared = Arc::new(Shared { driver, state, alarm });
    let pump =
        Pump { shared: shared.clone(), stdout: Some(stdout), stderr: Some(stderr), bell, unread: Vec::new() };
    let (report, started) = mpsc::channel();
    let thread = thread::Builder::new().name("driver".into()).spawn(move || {
        let group = Group::spawn(&mut command);
        // It holds the child's ends of the pipes.
        drop(command);
        match group {
            Ok(group) => {
                let _ = report.send(Ok(()));
                pump.run(group);
            }
            Err(cause) => _ = report.send(Err(cause)),
        }
    })?;
    started.recv().map_err(io::Error::other)??;
    Ok((shared, thread))
}

struct Pump {
    shared: Arc<Shared>,
    /// Each is none once the driver has closed it.
    stdout: Option<PipeReader>,
    stderr: Option<PipeReader>,
    bell: PipeReader,
    /// The start of a line.
    unread: Vec<u8>,
}

impl Pump {
    fn run(mut self, group: Group) {
        while self.ending().is_none() && self.shared.failure().is_none() {
            self.turn();
            self.check_health(&group);
        }
        // A driver that saw its input end could save its state, which a kill must not allow.
        if self.ending() != Some(Ending::Kill) {
            lock(&self.shared.state).stdin = None;
            self.turn_until(STOPPING, |pump| group.exit().is_some() || pump.ending() == Some(Ending::Kill));
        }
        drop(group);
        // The pipes close when the group's last member is gone, and with that member its ports and locks.
        self.turn_until(GRACE, |pump| pump.stdout.is_none() && pump.stderr.is_none());
        self.close(CallError::CutOff, None);
    }

    fn ending(&self) -> Option<Ending> {
        lock(&self.shared.state).ending
    }

    fn turn_until(&mut self, patience: Duration, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) && start.elapsed() < patience {
            self.turn();
        }
    }

    /// Sleeps until a pipe needs attention, and gives it.
    fn turn(&mut self) {
        let stdin = {
            let state = lock(&self.shared.state);
            state.stdin.clone().filter(|_| !state.unsent.is_empty() && state.fault.is_none())
        };
        let readers = self.stdout.iter().chain(&self.stderr).chain([&self.bell]);
        let mut pipes: Vec<_> = readers.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        pipes.extend(stdin.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::OUT)));
        let _ = poll(&mut pipes, Some(&CHECK));

        self.read_answers();
        self.read_log();
        let _ = read(&self.bell, &mut [0; 64]);
        lock(&self.shared.state).flush();
    }

    fn check_health(&mut self, group: &Group) {
        let fault = lock(&self.shared.state).fault.take();
        let fault = match fault {
            Some(Fault::Closed) => self.hung_up(group),
            Some(fault) => fault,
            None if self.stdout.is_none() || group.exit().is_some() => self.hung_up(group),
            None => {
                let state = lock(&self.shared.state);
                match state.calls.overdue(self.shared.driver.reply_timeout) {
                    Some(Fault::Silent { waited, .. }) if !state.unsent.is_empty() => {
                        Fault::NotReading(waited)
                    }
                    Some(Fault::Silent { waited, .. }) if !self.unread.is_empty() => {
                        Fault::Unfinished(waited)
                    }
                    Some(fault) => fault,
                    None => return,
                }
            }
        };
        let unread = std::mem::take(&mut self.unread);
        self.fail(fault, &unread, None);
    }

    /// A pipe closes a moment before the exit status is there, so this waits to see which it was.
    fn hung_up(&mut self, group: &Group) -> Fault {
        self.turn_until(GRACE, |_| group.exit().is_some());
        // It may have answered just before it went.
        self.read_answers();
        let op = lock(&self.shared.state).calls.oldest();
        group.exit().map_or(Fault::Closed, |exit| Fault::Exited(exit, op))
    }

    fn read_answers(&mut self) {
        let mut unread = std::mem::take(&mut self.unread);
        let searched = unread.len();
        read_some(&mut self.stdout, &mut unread);
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &unread[searched..]).map(|at| searched + at) {
            self.deliver(&unread[start..end]);
            start = end + 1;
        }
        unread.drain(..start);
        if unread.len() > MAX_LINE_BYTES {
            self.fail(Fault::Endless, &unread, None);
        } else {
            self.unread = unread;
        }
    }

    fn deliver(&mut self, line: &[u8]) {
        self.shared.driver.show(Stream::Reply, line);
        let state = lock(&self.shared.state);
        // A runtime may print as it shuts down.
        if line.trim_ascii().is_empty() || state.closed.is_some() || state.ending == Some(Ending::Stop) {
            return;
        }
        drop(state);
        let paired = diagnose::parse(line)
            .and_then(|answer| Ok((lock(&self.shared.state).calls.close(&answer)?, answer)));
        match paired.map(|(call, answer)| call.settle(&answer)) {
            Ok(Ok(())) => {}
            Ok(Err((asker, fault @ Fault::Error { .. }))) => self.fail(fault, b"", Some(asker)),
            Ok(Err((asker, fault))) => self.fail(fault, line, Some(asker)),
            Err(fault) => self.fail(fault, line, None),
        }
    }

    fn read_log(&mut self) {
        let mut chunk = Vec::new();
        read_some(&mut self.stderr, &mut chunk);
        self.shared.driver.show(Stream::Log, &chunk);
        lock(&self.shared.state).log.push(&chunk);
    }

    fn fail(&mut self, fault: Fault, line: &[u8], asker: Option<Box<dyn Asker>>) {
        self.read_log();
        let line = (!line.is_empty()).then(|| quote(line));
        let error = DriverError { problem: fault.explain(), line, stderr: self.shared.log_tail() };
        self.close(error.into(), asker);
    }

    /// Fails every open call, and all later ones. The first reason stands.
    fn close(&self, reason: CallError, asker: Option<Box<dyn Asker>>) {
        let mut state = lock(&self.shared.state);
        let (reason, open) = (state.closed.get_or_insert(reason).clone(), state.calls.close_all());
        drop(state);
        asker.into_iter().chain(open).for_each(|asker| asker.fail(reason.clone()));
    }
}

/// Appends what the pipe holds now, and lets go of a pipe that has ended.
fn read_some(pipe: &mut Option<PipeReader>, buffer: &mut Vec<u8>) {
    let Some(open) = pipe else { return };
    buffer.reserve(CHUNK);
    if !matches!(read(open, spare_capacity(buffer)), Ok(1..) | Err(Errno::AGAIN | Errno::INTR)) {
        *pipe = None;
    }
}
