//! The runtime under test: its model, its folder, and one process after another.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use inbox_protocol::open::Feature;
use inbox_simulator::process::TempFolder;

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
    data_dir: TempFolder,
}

impl Runtime {
    pub(super) fn start(command: DriverCommand) -> Result<Self, DriverError> {
        let stage = Arc::new(Stage::new());
        let holder = stage.clone();
        let model = Model::start(move |call| holder.take(call))
            .map_err(|error| DriverError::new(format!("the model cannot listen on loopback: {error}")))?;
        let data_dir = TempFolder::new()
            .map_err(|error| DriverError::new(format!("cannot make the runtime's data_dir: {error}")))?;
        let (link, declared) = spawn(&command, &model, &data_dir)?;
        declared.ready()?;
        let envelopes = Envelopes::new(&declared.envelopes).map_err(|error| link.error(error))?;
        stage.change(|state| (state.link, state.process) = (Some(Arc::new(link)), Process::Up));
        Ok(Self { stage, command, model, declared, envelopes, data_dir })
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.declared.features.iter().any(|name| name == feature.as_str())
    }

    /// Sees a kill through, and starts another process.
    pub(super) fn restart(&self, _power_cut: bool) -> Result<(), DriverError> {
        let began = Instant::now();
        let dying = self.stage.lock().link.take();
        dying.iter().for_each(|link| link.kill());
        self.model.await_hang_ups(HANGING_UP);
        self.stage.change(|state| {
            state.note(None, Event::Dead { lost: Vec::new() });
            for session in state.sessions.values_mut() {
                session.held.clear();
                session.aborted.clear();
                (session.answered_at, session.kill_on_answer) = (None, None);
                session.is_recovering = session.entries.iter().any(|entry| entry.session.is_some());
            }
        });
        let (link, _) = spawn(&self.command, &self.model, &self.data_dir)?;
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

fn spawn(
    command: &DriverCommand,
    model: &Model,
    data_dir: &TempFolder,
) -> Result<(Link, Started), DriverError> {
    let link = Link::spawn(command)?;
    let (model_url, data_dir) = (model.url().to_owned(), data_dir.path().to_owned());
    let started = link.call(Start { protocol: PROTOCOL_VERSION, model_url, data_dir })?;
    Ok((link, started))
}
