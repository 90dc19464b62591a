//! The link to one driver process: typed calls, several of them open at once.
//!
//! Whatever the driver does, each call is settled exactly once, within the time-out and in bounded memory, and
//! nothing in its process group outlives the [`Link`]. The first fault fails every open and later call.

mod calls;
mod diagnose;
mod pump;

use std::{
    ffi::OsString,
    fmt,
    process::Command,
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
    thread::JoinHandle,
    time::Duration,
};

use calls::Question;
use inbox_simulator::process::{DEFAULT_REPLY_TIMEOUT, Stream, not_started};
use pump::{Ending, Shared};

use crate::{CallError, DriverError, wire::Call};

type Tap = Arc<dyn Fn(Stream, &str) + Send + Sync>;

/// How to start a driver.
#[derive(Clone)]
pub struct DriverCommand {
    program: OsString,
    args: Vec<OsString>,
    reply_timeout: Duration,
    quiet: Duration,
    tap: Option<Tap>,
}

impl DriverCommand {
    /// Runs `program` with `args`, as they are: no shell reads them.
    pub fn new(program: impl Into<OsString>, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self {
            program: program.into(),
            args: args.into_iter().map(Into::into).collect(),
            reply_timeout: DEFAULT_REPLY_TIMEOUT,
            quiet: Duration::from_secs(1),
            tap: None,
        }
    }

    /// Sets the real time that the driver has for an answer, and its runtime for a model call that it owes.
    /// `start` gets six times as long.
    pub fn reply_timeout(mut self, reply_timeout: Duration) -> Self {
        self.reply_timeout = reply_timeout;
        self
    }

    /// Sets how much silence is taken for rest, if the driver has no `at_rest`: a second by default.
    pub fn quiet(mut self, quiet: Duration) -> Self {
        self.quiet = quiet;
        self
    }

    /// Shows every line to and from the driver to `tap`, unescaped.
    pub fn tap(mut self, tap: impl Fn(Stream, &str) + Send + Sync + 'static) -> Self {
        self.tap = Some(Arc::new(tap));
        self
    }

    /// What [`reply_timeout`](Self::reply_timeout) set.
    pub fn timeout(&self) -> Duration {
        self.reply_timeout
    }

    /// What [`quiet`](Self::quiet) set.
    pub fn silence(&self) -> Duration {
        self.quiet
    }

    pub(crate) fn show(&self, stream: Stream, bytes: &[u8]) {
        if let Some(tap) = &self.tap {
            String::from_utf8_lossy(bytes).lines().for_each(|line| tap(stream, line));
        }
    }
}

impl fmt::Display for DriverCommand {
    /// The command's words, for people. They are not quoted for a shell.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.program.display())?;
        self.args.iter().try_for_each(|arg| write!(f, " {}", arg.display()))
    }
}

/// A running driver, in a process group of its own. Dropping it [stops](Self::stop) it.
pub struct Link {
    shared: Arc<Shared>,
    pump: Mutex<Option<JoinHandle<()>>>,
}

impl Link {
    /// Starts the driver's process. Its first call must be [`Start`](crate::wire::Start).
    pub fn spawn(driver: &DriverCommand) -> Result<Self, DriverError> {
        Self::spawn_with(driver, |_| ())
    }

    /// As [`spawn`](Self::spawn), after `prepare` has had the command.
    pub fn spawn_with(
        driver: &DriverCommand,
        prepare: impl FnOnce(&mut Command),
    ) -> Result<Self, DriverError> {
        let mut command = Command::new(&driver.program);
        prepare(command.args(&driver.args));
        let (shared, pump) = pump::start(command, driver.clone())
            .map_err(|cause| DriverError::new(not_started(&driver.program, &cause)))?;
        Ok(Self { shared, pump: Mutex::new(Some(pump)) })
    }

    /// Makes a call, and waits for its answer.
    pub fn call<C: Call>(&self, call: C) -> Result<C::Answer, CallError> {
        let (sender, answer) = mpsc::channel();
        self.ask(call, move |answer| _ = sender.send(answer));
        answer.recv().unwrap_or(Err(CallError::CutOff))
    }

    /// Writes a call, and does not wait.
    ///
    /// `on_answer` runs exactly once: on the link's own thread, in the order of the driver's lines, or at once if
    /// the link has ended. It can `ask`, but must not wait for an answer or end the link.
    pub fn ask<C: Call>(
        &self,
        call: C,
        on_answer: impl FnOnce(Result<C::Answer, CallError>) + Send + 'static,
    ) {
        let mut batch = self.batch();
        batch.ask(call, on_answer);
        batch.write();
    }

    /// Collects calls that are to reach the driver together.
    pub fn batch(&self) -> Batch<'_> {
        Batch { link: self, questions: Vec::new() }
    }

    /// The driver's fault, if it has made one. It can die while no call is open.
    pub fn failure(&self) -> Option<DriverError> {
        self.shared.failure()
    }

    /// An error that quotes the end of the driver's log.
    pub fn error(&self, problem: impl ToString) -> DriverError {
        DriverError { stderr: self.shared.log_tail(), ..DriverError::new(problem) }
    }

    /// Kills the process group, and returns once all that it wrote has been delivered. Calls that are still open
    /// then get [`CallError::CutOff`].
    pub fn kill(&self) {
        self.end(Ending::Kill);
    }

    /// Starts a [kill](Self::kill), and does not wait. An answer's callback may call it.
    pub fn begin_kill(&self) {
        self.shared.end(Ending::Kill);
    }

    /// Ends the driver's input, gives it a few seconds to stop its runtime, and then kills what is left.
    pub fn stop(&self) {
        self.end(Ending::Stop);
    }

    fn end(&self, ending: Ending) {
        self.shared.end(ending);
        // The lock is held meanwhile, so that a second caller waits too.
        let mut pump = lock(&self.pump);
        if let Some(pump) = pump.take() {
            let _ = pump.join();
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Calls that go to the driver in one write.
#[must_use = "nothing is written until `write`"]
pub struct Batch<'a> {
    link: &'a Link,
    questions: Vec<Question>,
}

impl Batch<'_> {
    /// Adds a call. See [`Link::ask`].
    pub fn ask<C: Call>(
        &mut self,
        call: C,
        on_answer: impl FnOnce(Result<C::Answer, CallError>) + Send + 'static,
    ) {
        self.questions.push(Question::new(&call, on_answer));
    }

    /// Writes the calls.
    pub fn write(self) {
        self.link.shared.write(self.questions);
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
