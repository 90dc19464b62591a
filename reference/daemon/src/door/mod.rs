//! Doors: the ways into a session. `docs/doors.md` describes each.

mod acp;
mod command;
mod config;
mod offers;
mod pane;
mod program;
mod reporter;
mod wording;

use std::{
    collections::BTreeMap,
    mem,
    path::{self, Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Duration,
};

use futures_util::future::join_all;
use inbox_protocol::open::{Message, Millis, OfferOutcome, SessionId};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

pub(crate) use self::config::SessionConfig;
use self::{
    acp::AgentDoor,
    offers::{OfferSender, Offers},
    pane::PaneDoor,
    program::Program,
    reporter::Reporter,
};
use crate::Handle;

/// Hands messages to sessions. A session has one offer at a time.
pub trait Door: Send + Sync + 'static {
    /// Makes an offer. It must be answered in bounded time. `failed` means that the text certainly did not
    /// go in, and `unknown` is the answer whenever it may have.
    fn offer(
        &self,
        session_id: SessionId,
        messages: Vec<Message>,
    ) -> impl Future<Output = OfferOutcome> + Send;
}

/// The doors of a daemon's sessions.
pub(crate) struct Doors {
    socket: PathBuf,
    /// The longest pause after a turn that failed.
    longest_pause: Duration,
    daemon: OnceLock<Handle>,
    open: Mutex<BTreeMap<SessionId, OpenDoor>>,
    /// Held while a door is replaced, so that no session ever has two.
    changing: tokio::sync::Mutex<()>,
}

struct OpenDoor {
    config: SessionConfig,
    entrance: Entrance,
    stop: CancellationToken,
    task: Option<JoinHandle<()>>,
}

/// Where a door's offers go.
#[derive(Clone)]
enum Entrance {
    Command(Arc<Program>, Reporter),
    /// The task of a door that follows its session between offers too.
    Task(OfferSender),
}

impl Doors {
    pub fn new(socket: &Path, last_retry: Millis) -> Self {
        Self {
            socket: path::absolute(socket).unwrap_or_else(|_| socket.into()),
            longest_pause: Duration::from_millis(last_retry.0),
            daemon: OnceLock::new(),
            open: Mutex::default(),
            changing: tokio::sync::Mutex::default(),
        }
    }

    /// Opens the first doors. It comes before the daemon runs, so that no offer misses its door.
    pub fn start(&self, daemon: Handle, sessions: BTreeMap<SessionId, SessionConfig>) {
        self.daemon.get_or_init(|| daemon);
        sessions.into_iter().for_each(|(id, config)| self.open_door(id, config));
    }

    /// Gives a session another door, or none. The old one has stopped before the new one starts.
    pub async fn set(&self, id: SessionId, config: Option<SessionConfig>) {
        let _changing = self.changing.lock().await;
        if self.doors().get(&id).zip(config.as_ref()).is_some_and(|(old, new)| old.config.has_door_of(new)) {
            return;
        }
        let old = self.doors().remove(&id);
        if let Some(old) = old {
            old.close().await;
        }
        if let Some(config) = config {
            self.open_door(id, config);
        }
    }

    /// Closes every door, and waits until its agent has ended.
    pub async fn stop(&self) {
        let _changing = self.changing.lock().await;
        let doors = mem::take(&mut *self.doors());
        join_all(doors.into_values().map(OpenDoor::close)).await;
    }

    fn open_door(&self, id: SessionId, config: SessionConfig) {
        let Some(daemon) = self.daemon.get() else { return };
        let reporter = Reporter::new(daemon.clone(), id.clone());
        let program = |words| Program::new(words, &id, &config, &self.socket);
        let stop = CancellationToken::new();
        let (sender, offers) = Offers::new();
        let (entrance, task) = if let Some(words) = &config.command {
            (Entrance::Command(Arc::new(program(words)), reporter), None)
        } else if let Some(words) = &config.acp {
            let door = AgentDoor::new(program(words), config.clone(), self.longest_pause, reporter);
            (Entrance::Task(sender), Some(tokio::spawn(door.supervise(offers, stop.clone()))))
        } else if let Some(Ok(door)) =
            config.tmux.as_ref().map(|it| PaneDoor::new(it, &config, &self.socket, reporter))
        {
            (Entrance::Task(sender), Some(tokio::spawn(door.watch(offers, stop.clone()))))
        } else {
            return;
        };
        self.doors().insert(id, OpenDoor { config, entrance, stop, task });
    }

    fn doors(&self) -> MutexGuard<'_, BTreeMap<SessionId, OpenDoor>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl OpenDoor {
    async fn close(self) {
        self.stop.cancel();
        if let Some(task) = self.task {
            _ = task.await;
        }
    }
}

impl Door for Doors {
    async fn offer(&self, session_id: SessionId, messages: Vec<Message>) -> OfferOutcome {
        let entrance = self.doors().get(&session_id).map(|door| door.entrance.clone());
        match entrance {
            Some(Entrance::Command(program, reporter)) => command::offer(&program, &reporter, messages).await,
            Some(Entrance::Task(task)) => task.offer(messages).await,
            None => OfferOutcome::Failed,
        }
    }
}
