//! One line out and one line back, on the caller's thread, over pipes that never block.

use std::{
    io::{self, PipeReader, PipeWriter},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use rustix::{
    buffer::spare_capacity,
    event::{PollFd, PollFlags, Timespec, poll},
    io::{Errno, ioctl_fionbio, ioctl_fionread, read, write},
};

use super::{
    MAX_LINE_BYTES, Stream,
    log::LogTail,
    registry::{Exit, Group},
};

/// What a pipe holds by default.
const CHUNK: usize = 64 << 10;

/// How often a silent child is checked for having exited. Its pipes do not show that while a process
/// that it started keeps them open.
const EXIT_CHECK: Duration = Duration::from_millis(100);

/// How long a dying process gets to be gone.
const GRACE: Duration = Duration::from_secs(1);

/// A reply that comes this soon costs less to watch for than to be woken by.
const WATCH: Duration = Duration::from_micros(40);

/// After a watch in vain, so many replies are slept for.
const SLEEPS_BETWEEN_WATCHES: u8 = 100;

type Show<'a> = &'a dyn Fn(Stream, &[u8]);

/// Why no line came back.
pub(super) enum Fault {
    /// Output came that no input had asked for.
    Unasked,
    /// The line is over the limit, or is long and cannot become a reply.
    Endless,
    NotReading(Duration),
    Silent(Duration),
    Exited(Exit),
    Closed(Stream),
    Io(Errno),
}

/// Standard output, and what has been read from it.
struct Replies {
    pipe: PipeReader,
    buffer: Vec<u8>,
    /// How much of the buffer has been handed out as a line.
    taken: usize,
}

impl Drop for Replies {
    /// The group has been killed by now. The pipe closes when its last member is gone, and with that
    /// member its locks on `data_dir`, which the next node needs.
    fn drop(&mut self) {
        let start = Instant::now();
        while start.elapsed() < GRACE {
            self.buffer.clear();
            match read_some(&self.pipe, &mut self.buffer) {
                Ok(0) => return,
                _ => _ = wait(&mut [PollFd::new(&self.pipe, PollFlags::IN)], EXIT_CHECK),
            }
        }
    }
}

pub(super) struct Pipes {
    // Dropped first: a node that saw its input end could save its state, which a kill must not allow.
    group: Group,
    stdin: PipeWriter,
    stdout: Replies,
    /// None once the adapter has closed it.
    stderr: Option<PipeReader>,
    log: LogTail,
    /// How many bytes it has been sent.
    sent: u64,
    sleeps_left: u8,
    /// It was started before it was needed.
    pub is_spare: bool,
}

impl Pipes {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let ((their_stdin, stdin), (stdout, their_stdout), (stderr, their_stderr)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        ioctl_fionbio(&stdin, true)?;
        ioctl_fionbio(&stdout, true)?;
        ioctl_fionbio(&stderr, true)?;
        Ok(Self {
            group: Group::spawn(command.stdin(their_stdin).stdout(their_stdout).stderr(their_stderr))?,
            stdin,
            stdout: Replies { pipe: stdout, buffer: Vec::new(), taken: 0 },
            stderr: Some(stderr),
            log: LogTail::default(),
            sent: 0,
            sleeps_left: 0,
            is_spare: false,
        })
    }

    /// Writes `input` and returns the line that answers it, without its line feed.
    pub fn exchange(&mut self, input: &[u8], timeout: Duration, show: Show) -> Result<&[u8], Fault> {
        self.stdout.buffer.drain(..std::mem::take(&mut self.stdout.taken));
        let _ = read_some(&self.stdout.pipe, &mut self.stdout.buffer);
        if !self.stdout.buffer.is_empty() {
            return Err(Fault::Unasked);
        }
        let end = self.converse(input, timeout, show)?;
        self.stdout.taken = end + 1;
        Ok(&self.stdout.buffer[..end])
    }

    /// What the adapter has written beyond the last line returned.
    pub fn unread(&self) -> &[u8] {
        &self.stdout.buffer[self.stdout.taken..]
    }

    /// Whether all that it was sent is still in the pipe.
    pub fn has_read_nothing(&self) -> bool {
        ioctl_fionread(&self.stdin).unwrap_or(0) == self.sent
    }

    pub fn log_tail(&mut self) -> Option<String> {
        self.read_log(&|_, _| ());
        self.log.text()
    }

    pub fn forget_log(&mut self) {
        self.log = LogTail::default();
    }

    /// Returns where the reply's line feed is.
    fn converse(&mut self, mut unsent: &[u8], timeout: Duration, show: Show) -> Result<usize, Fault> {
        let start = Instant::now();
        let mut end = None;
        loop {
            if !unsent.is_empty() {
                match write(&self.stdin, unsent) {
                    Ok(sent) => (unsent, self.sent) = (&unsent[sent..], self.sent + sent as u64),
                    Err(Errno::AGAIN | Errno::INTR) => {}
                    Err(Errno::PIPE) => return Err(self.hung_up(Stream::Input, show)),
                    Err(cause) => return Err(Fault::Io(cause)),
                }
            }
            if end.is_none() {
                let patience = timeout.saturating_sub(start.elapsed()).min(EXIT_CHECK);
                if self.await_output(!unsent.is_empty(), patience, show)? {
                    end = self.read_reply(show)?;
                } else if let Some(exit) = self.group.exit() {
                    // It may have replied just before it went.
                    end = Some(self.read_reply(show)?.ok_or(Fault::Exited(exit))?);
                }
            }
            match (end, unsent.len()) {
                (Some(end), 0) => return Ok(end),
                // A streaming parser need not wait for the line feed.
                (Some(_), 2..) => return Err(Fault::Unasked),
                _ if start.elapsed() < timeout => {}
                (_, 0) => return Err(Fault::Silent(timeout)),
                _ => return Err(Fault::NotReading(timeout)),
            }
        }
    }

    /// Waits until any pipe needs attention, takes in the log, and says whether to read the reply.
    fn await_output(&mut self, sending: bool, patience: Duration, show: Show) -> Result<bool, Fault> {
        let mut pipes = Vec::with_capacity(3);
        pipes.push(PollFd::new(&self.stdout.pipe, PollFlags::IN));
        pipes.extend(self.stderr.as_ref().map(|stderr| PollFd::new(stderr, PollFlags::IN)));
        pipes.extend(sending.then(|| PollFd::new(&self.stdin, PollFlags::OUT)));
        if let Some(left) = self.sleeps_left.checked_sub(1) {
            self.sleeps_left = left;
            wait(&mut pipes, patience).map_err(Fault::Io)?;
        } else if !watch(&mut pipes) {
            self.sleeps_left = SLEEPS_BETWEEN_WATCHES;
            wait(&mut pipes, patience).map_err(Fault::Io)?;
        }

        let ready = |index: usize| !pipes[index].revents().is_empty();
        let (replied, logged) = (ready(0), self.stderr.is_some() && ready(1));
        if logged {
            self.read_log(show);
        }
        Ok(replied)
    }

    fn read_reply(&mut self, show: Show) -> Result<Option<usize>, Fault> {
        let Replies { pipe, buffer, .. } = &mut self.stdout;
        let searched = buffer.len();
        match read_some(pipe, buffer) {
            Ok(0) => return Err(self.hung_up(Stream::Reply, show)),
            Ok(_) | Err(Errno::AGAIN | Errno::INTR) => {}
            Err(cause) => return Err(Fault::Io(cause)),
        }
        let end = memchr::memchr(b'\n', &buffer[searched..]).map(|at| searched + at);
        let hopeless =
            end.is_none() && searched > CHUNK && !buffer[..CHUNK].trim_ascii_start().starts_with(b"{");
        if hopeless || end.unwrap_or(buffer.len()) > MAX_LINE_BYTES { Err(Fault::Endless) } else { Ok(end) }
    }

    fn read_log(&mut self, show: Show) {
        let Some(stderr) = &self.stderr else { return };
        let mut chunk = Vec::new();
        match read_some(stderr, &mut chunk) {
            Ok(1..) => {
                show(Stream::Log, &chunk);
                self.log.push(&chunk);
            }
            Err(Errno::AGAIN | Errno::INTR) => {}
            Ok(0) | Err(_) => self.stderr = None,
        }
    }

    /// A pipe closes a moment before the exit status is there, so this waits to see which it was.
    fn hung_up(&mut self, stream: Stream, show: Show) -> Fault {
        let start = Instant::now();
        while self.group.exit().is_none() && start.elapsed() < GRACE {
            self.read_log(show);
            thread::sleep(Duration::from_millis(1));
        }
        self.read_log(show);
        let _ = read_some(&self.stdout.pipe, &mut self.stdout.buffer);
        self.group.exit().map_or(Fault::Closed(stream), Fault::Exited)
    }
}

fn read_some(pipe: &PipeReader, buffer: &mut Vec<u8>) -> Result<usize, Errno> {
    buffer.reserve(CHUNK);
    read(pipe, spare_capacity(buffer))
}

/// Says whether a pipe needed attention within [`WATCH`].
fn watch(pipes: &mut [PollFd<'_>]) -> bool {
    let start = Instant::now();
    while start.elapsed() < WATCH {
        if let Ok(1..) = poll(pipes, Some(&Timespec::default())) {
            return true;
        }
    }
    false
}

/// `patience` is under a second.
fn wait(pipes: &mut [PollFd<'_>], patience: Duration) -> Result<(), Errno> {
    match poll(pipes, Some(&Timespec { tv_sec: 0, tv_nsec: patience.subsec_nanos().into() })) {
        Ok(_) | Err(Errno::INTR) => Ok(()),
        Err(cause) => Err(cause),
    }
}
