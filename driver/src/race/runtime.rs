//! The runtime under test: its model, its folder, and one process after another.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use inbox_protocol::open::Feature;
use inbox_simulator::{
    disk::{Disk, OutOfReach},
    process::TempFolder,
};

use super::{
    history::Event,
    stage::{Process, Stage},
};
use crate::{
    DriverCommand, DriverError, Link,
    model::{Envelopes, Model},
    wire::{PROTOCOL_VERSION, Start, Started},
};

/// How long the model waits for a dead process's connections to end. One that left the group can keep some open.
const HANGING_UP: Duration = Duration::from_secs(2);
/// The least time that a runtime is left alive.
const SHORTEST_LIFE: Duration = Duration::from_millis(150);

pub(super) struct Runtime {
    pub stage: Arc<Stage>,
    pub command: DriverCommand,
    pub model: Model,
    pub declared: Started,
    pub envelopes: Envelopes,
    folder: Folder,
}

/// The runtime's `data_dir`.
struct Folder {
    /// Its watch, if the power is to be cut.
    disk: Option<Result<Disk, OutOfReach>>,
    path: TempFolder,
}

impl Folder {
    fn new(is_watched: bool) -> Result<Self, DriverError> {
        let path = TempFolder::new()
            .map_err(|error| DriverError::new(format!("cannot make the runtime's data_dir: {error}")))?;
        Ok(Self { disk: is_watched.then(|| Disk::new(path.path())), path })
    }

    /// What a kill does to the files.
    fn meet_kill(&self, power_cut: bool) -> Event {
        let lost = match &self.disk {
            Some(Ok(disk)) if power_cut => disk.cut_power(),
            Some(Ok(disk)) => disk.outlive_kill().map(|()| Vec::new()),
            Some(Err(cause)) => Err(cause.clone()),
            None => Ok(Vec::new()),
        };
        Event::Dead {
            power_stayed_on: lost.as_ref().err().map(OutOfReach::to_string),
            lost: lost.unwrap_or_default(),
        }
    }
}

impl Runtime {
    pub(super) fn start(command: DriverCommand, kills: bool) -> Result<Self, DriverError> {
        let stage = Arc::new(Stage::new());
        let holder = stage.clone();
        let model = Model::start(move |call| holder.take(call))
            .map_err(|error| DriverError::new(format!("the model cannot listen on loopback: {error}")))?;
        let mut folder = Folder::new(false)?;
        let (mut link, mut declared) = spawn(&command, &model, &folder)?;
        // A watch begins with its process, and only now is it known that one is wanted.
        if kills && declared.features.iter().any(|name| name == Feature::Disk.as_str()) {
            link.stop();
            folder = Folder::new(true)?;
            (link, declared) = spawn(&command, &model, &folder)?;
        }
        declared.ready()?;
        let envelopes = Envelopes::new(&declared.envelopes).map_err(|error| link.error(error))?;
        stage.change(|state| (state.link, state.process) = (Some(Arc::new(link)), Process::Up));
        Ok(Self { stage, command, model, declared, envelopes, folder })
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.declared.features.iter().any(|name| name == feature.as_str())
    }

    /// Sees a kill through, and starts another process.
    pub(super) fn restart(&self, power_cut: bool) -> Result<(), DriverError> {
        let began = Instant::now();
        let dying = self.stage.lock().link.take();
        dying.iter().for_each(|link| link.kill());
        self.model.await_hang_ups(HANGING_UP);
        let dead = self.folder.meet_kill(power_cut);
        self.stage.change(|state| {
            state.note(None, dead);
            for session in state.sessions.values_mut() {
                session.held.clear();
                session.aborted.clear();
                (session.answered_at, session.kill_on_answer) = (None, None);
                session.is_recovering = session.entries.iter().any(|entry| entry.session.is_some());
            }
        });
        let (link, _) = spawn(&self.command, &self.model, &self.folder)?;
        self.stage.change(|state| {
            (state.link, state.process) = (Some(Arc::new(link)), Process::Up);
            // Restarts get at most half of the time, however slow they are.
            state.next_kill = Some(Instant::now() + began.elapsed().max(SHORTEST_LIFE));
        });
        Ok(())
    }

    /// An error that quotes the driver's log, and whatever the model could not make sense of.
    pub(super) fn error(&self, problem: impl ToString) -> DriverError {
        let (link, unrouted) = self.stage.change(|state| (state.link.clone(), state.unrouted_calls));
        let mut problem = problem.to_string();
        if let Some(complaint) = self.model.complaint() {
            problem += &format!(". At the model, {complaint}");
        } else if unrouted > 0 {
            problem += &format!(
                ". {unrouted} model calls were no session's: have each session call the `model_url` of its `open`, \
                 or answer `open` with a `mark`"
            );
        }
        link.map_or_else(|| DriverError::new(&problem), |link| link.error(&problem))
    }
}

impl Drop for Runtime {
    /// The process goes before its folder, and not under the lock, which its last answers take.
    fn drop(&mut self) {
        let link = self.stage.lock().link.take();
        link.iter().for_each(|link| link.stop());
    }
}

fn spawn(command: &DriverCommand, model: &Model, folder: &Folder) -> Result<(Link, Started), DriverError> {
    let link = Link::spawn_with(command, |command| {
        folder.disk.iter().flatten().for_each(|disk| disk.watch(command))
    })?;
    let (model_url, data_dir) = (model.url().to_owned(), folder.path.path().to_owned());
    let started = link.call(Start { protocol: PROTOCOL_VERSION, model_url, data_dir })?;
    Ok((link, started))
}
