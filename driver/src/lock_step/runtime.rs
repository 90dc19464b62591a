//! One runtime: its folder and its model, which outlast a kill, and its driver's process, which does not.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState},
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    time::{Duration, Instant},
};

use inbox_protocol::SessionId;
use inbox_simulator::process::TempFolder;

use super::switchboard::Switchboard;
use crate::{
    CallError, DriverCommand, DriverError, Link,
    model::{self, Answer, Envelopes, Model},
    wire::{Call, PROTOCOL_VERSION, Start, Started},
};

/// How often a wait looks up from what it waits for.
pub(super) const GLANCE: Duration = Duration::from_millis(50);

/// How many calls of sessions from earlier runs are answered during one run. More are a runtime that never stops.
const MAX_STRAYS: usize = 2_000;

/// How much of a session's id goes into its name, which a runtime may well use for a file.
const MAX_NAME_BYTES: usize = 64;

/// Fields drop in this order, so the process is gone before its folder is.
pub(super) struct Runtime {
    pub link: Arc<Link>,
    pub model: Arc<Model>,
    pub switchboard: Arc<Switchboard>,
    /// The way to `calls`.
    pub line: Sender<model::Call>,
    calls: Receiver<model::Call>,
    /// Calls that have come, and that no session has taken yet.
    pub arrived: VecDeque<model::Call>,
    pub driver: DriverCommand,
    pub started: Started,
    pub envelopes: Envelopes,
    /// False once the driver has said `unsupported`.
    pub has_at_rest: bool,
    /// Whether its second trial turn lacked the text of the first.
    pub drops_texts: bool,
    /// Whether it has hung up on a held call.
    pub gives_calls_up: bool,
    /// The shortest time that it has taken from a prompt to the model.
    pub fastest: Duration,
    /// Calls of no session of this run.
    pub strays: usize,
    unanswered: Vec<model::Call>,
    /// What the model had last refused when this run began.
    old_complaint: Option<String>,
    /// Makes this run's names fresh, even to a runtime that keeps its sessions outside `data_dir`.
    tag: String,
    runs: u64,
    data_dir: PathBuf,
    _folder: Option<TempFolder>,
}

impl Runtime {
    /// Without a `data_dir`, it gets a temporary one.
    pub fn start(driver: &DriverCommand, data_dir: Option<&Path>) -> Result<Self, DriverError> {
        let folder = data_dir.is_none().then(TempFolder::new).transpose();
        let folder =
            folder.map_err(|cause| DriverError::new(format!("cannot make a temporary folder: {cause}")))?;
        let data_dir =
            data_dir.or(folder.as_ref().map(TempFolder::path)).map(Path::to_owned).unwrap_or_default();
        let (line, calls) = mpsc::channel();
        let switchboard = Arc::new(Switchboard::new(line.clone()));
        let operator = switchboard.clone();
        let model = Model::start(move |call| operator.put_through(call))
            .map_err(|cause| DriverError::new(format!("the model cannot listen on loopback: {cause}")))?;
        let link = Link::spawn(driver)?;
        let started = link.call(start(&model, &data_dir))?;
        started.ready()?;
        Ok(Self {
            envelopes: Envelopes::new(&started.envelopes).map_err(DriverError::new)?,
            link: Arc::new(link),
            model: Arc::new(model),
            switchboard,
            line,
            calls,
            arrived: VecDeque::new(),
            driver: driver.clone(),
            started,
            has_at_rest: true,
            drops_texts: false,
            gives_calls_up: false,
            fastest: Duration::MAX,
            strays: 0,
            unanswered: Vec::new(),
            old_complaint: None,
            tag: String::new(),
            runs: 0,
            data_dir,
            _folder: folder,
        })
    }

    /// The same process and model, for a run that goes on beside others. That run must not kill it.
    pub fn seat(&self) -> Self {
        let (line, calls) = mpsc::channel();
        Self {
            link: self.link.clone(),
            model: self.model.clone(),
            switchboard: self.switchboard.clone(),
            line,
            calls,
            arrived: VecDeque::new(),
            driver: self.driver.clone(),
            started: self.started.clone(),
            envelopes: self.envelopes.clone(),
            unanswered: Vec::new(),
            old_complaint: None,
            tag: String::new(),
            data_dir: self.data_dir.clone(),
            _folder: None,
            ..*self
        }
    }

    pub fn begin_run(&mut self) {
        self.runs += 1;
        (self.strays, self.old_complaint) = (0, self.model.complaint());
        self.tag = format!("run{}{:06x}", self.runs, RandomState::new().hash_one(()) >> 40);
    }

    /// The runtime's name for a session of this run. It is safe in a path or a URL, and part of no other name.
    pub fn session_name(&self, id: &SessionId) -> SessionId {
        let plain = |c: char| match c {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '.' => c.to_string(),
            _ => format!("-{:06x}", u32::from(c)),
        };
        let mut name = String::from_iter(id.chars().map(plain));
        if name.len() > MAX_NAME_BYTES {
            name = format!(
                "{}-{:016x}",
                &name[..MAX_NAME_BYTES],
                BuildHasherDefault::<DefaultHasher>::new().hash_one(id)
            );
        }
        format!("{}-{name}-x", self.tag).into()
    }

    /// The runtime's form of a key of this run. A runtime whose keys are wrongly global would else take it for an
    /// earlier run's, in a finding that does not repeat. Its ends stay as they are, for a runtime that trims.
    pub fn key(&self, key: &str) -> String {
        const MAX_KEY_BYTES: usize = 255;
        if key.len() + self.tag.len() >= MAX_KEY_BYTES {
            return key.to_owned();
        }
        let (space, rest) = key.split_at(key.len() - key.trim_start().len());
        format!("{space}{}-{rest}", self.tag)
    }

    pub fn kill(&mut self) {
        self.link.kill();
        self.model.await_hang_ups(Duration::from_secs(1));
        self.gather(Duration::ZERO);
        self.arrived.clear();
    }

    pub fn restart(&mut self) -> Result<(), DriverError> {
        self.link = Arc::new(Link::spawn(&self.driver)?);
        let started = self.link.call(start(&self.model, &self.data_dir))?;
        if started.ready()?.claims() != self.started.ready()?.claims() {
            return Err(self.link.error("the driver lists other `features` after a restart"));
        }
        Ok(())
    }

    /// Makes a call. While it is open, `meanwhile` is told now and then for how long.
    pub fn call<C: Call>(
        &mut self,
        call: C,
        mut meanwhile: impl FnMut(&mut Self, Duration),
    ) -> Result<C::Answer, CallError> {
        let ((sender, answer), asked) = (mpsc::channel(), Instant::now());
        self.link.ask(call, move |answer| _ = sender.send(answer));
        loop {
            if let Ok(answer) = answer.recv_timeout(GLANCE) {
                return answer;
            }
            self.gather(Duration::ZERO);
            meanwhile(self, asked.elapsed());
        }
    }

    /// Moves the model's calls to `arrived`. If there are none, it waits up to `patience` for one.
    pub fn gather(&mut self, patience: Duration) {
        if self.arrived.is_empty() && !patience.is_zero() {
            self.arrived.extend(self.calls.recv_timeout(patience));
        }
        self.arrived.extend(self.calls.try_iter());
    }

    /// Ends a turn that is none of this run's.
    pub fn dismiss(&mut self, call: model::Call) {
        self.strays += 1;
        if self.strays <= MAX_STRAYS { call.answer(&Answer::End) } else { self.unanswered.push(call) }
    }

    /// Dismisses every call that has come, or comes within `patience`.
    pub fn dismiss_all(&mut self, patience: Duration) {
        self.gather(patience);
        while let Some(call) = self.arrived.pop_front() {
            self.dismiss(call);
        }
    }

    /// A request that the model has refused during this run, unless it is one that the runtime always makes.
    pub fn complaint(&self) -> Option<String> {
        self.model.complaint().filter(|complaint| self.old_complaint.as_ref() != Some(complaint))
    }

    pub fn is_runaway(&self) -> bool {
        !self.unanswered.is_empty()
    }
}

fn start(model: &Model, data_dir: &Path) -> Start {
    Start { protocol: PROTOCOL_VERSION, model_url: model.url().to_owned(), data_dir: data_dir.to_owned() }
}
