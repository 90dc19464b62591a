//! Doors: the ways into a session.

mod acp;
mod command;
mod program;
mod transcript;

use std::{collections::BTreeMap, path::Path, sync::Arc};

use inbox_protocol::{Message, OfferOutcome, SessionId};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use self::{acp::AgentDoor, program::Program};
use crate::{Handle, config::SessionConfig};

/// Hands messages to sessions. A session has one offer at a time.
pub trait Door: Send + Sync + 'static {
    /// Makes an offer. It must be answered in bounded time: `unknown`, if nothing better is known.
    fn offer(
        &self,
        session_id: SessionId,
        messages: Vec<Message>,
    ) -> impl Future<Output = OfferOutcome> + Send;
}

/// The doors of the config file.
pub(crate) struct Doors(BTreeMap<SessionId, Configured>);

enum Configured {
    Command(Program),
    Agent(Arc<AgentDoor>),
}

impl Doors {
    pub fn new(sessions: BTreeMap<SessionId, SessionConfig>, socket: &Path) -> Self {
        let doors = sessions.into_iter().filter_map(|(id, config)| {
            let door = match (&config.command, &config.acp) {
                (Some(words), _) => Configured::Command(Program::new(words, &id, &config, socket)),
                (_, Some(words)) => {
                    let program = Program::new(words, &id, &config, socket);
                    Configured::Agent(Arc::new(AgentDoor::new(
                        program,
                        config.permissions.unwrap_or_default(),
                    )))
                }
                (None, None) => return None,
            };
            Some((id, door))
        });
        Self(doors.collect())
    }

    /// Keeps each agent running, until `stop`.
    pub fn run_agents(&self, daemon: &Handle, stop: &CancellationToken) -> JoinSet<()> {
        let mut tasks = JoinSet::new();
        for door in self.0.values() {
            if let Configured::Agent(agent) = door {
                tasks.spawn(agent.clone().supervise(daemon.clone(), stop.clone()));
            }
        }
        tasks
    }
}

impl Door for Doors {
    async fn offer(&self, session_id: SessionId, messages: Vec<Message>) -> OfferOutcome {
        match self.0.get(&session_id) {
            Some(Configured::Command(program)) => command::offer(program, &messages).await,
            Some(Configured::Agent(agent)) => agent.offer(messages).await,
            None => OfferOutcome::Failed,
        }
    }
}
