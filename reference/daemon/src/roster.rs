//! Which sessions have which doors. It keeps the loop and the doors in step with the config file, and with the
//! sessions that owners add and remove.

use std::{collections::BTreeMap, sync::Arc};

use inbox_protocol::{Caller, MachineId, SessionId};
use tokio::sync::Mutex;
use tracing::{info, warn};

use crate::{
    DeclaredSession, DoorKind, Handle, Refusal,
    bodies::{NewSession, Removal, SessionStatus},
    config::Config,
    daemon::{Members, Template},
    door::{Doors, SessionConfig},
    names::{caller_of, check_session_id, named_caller},
};

pub(crate) struct Roster {
    pub names: Names,
    pub daemon: Handle,
    pub doors: Arc<Doors>,
    /// Held for the whole of a change.
    pub config: Mutex<Config>,
}

/// What a config's names mean on this machine.
pub(crate) struct Names {
    pub machine: MachineId,
    /// The user who runs the daemon.
    pub operator: Caller,
}

/// The sessions that a config comes to: as the loop takes them, and as the doors do.
#[derive(Default)]
pub(crate) struct Plan {
    pub declared: BTreeMap<SessionId, DeclaredSession>,
    pub doors: BTreeMap<SessionId, SessionConfig>,
    /// The workers whose template cannot be used, and why.
    pub doorless: BTreeMap<SessionId, String>,
}

impl Names {
    pub fn on(machine: MachineId) -> Self {
        Self { operator: caller_of(rustix::process::geteuid().as_raw(), &machine), machine }
    }

    /// The error is for people.
    pub fn plan(&self, config: &Config, members: &Members) -> Result<Plan, String> {
        let (mut doors, mut doorless) = (config.sessions.clone(), BTreeMap::new());
        for (id, member) in members {
            match (config.sessions.get(id), &member.template) {
                // A session's mail goes with it, so it changes hands only where the file says so.
                (Some(session), _) if session.owner.is_none() && member.owner != self.operator => {
                    return Err(format!(
                        "its session {id:?} belongs to {:?}: use another id, or name the session's `owner` in the \
                         config file",
                        member.owner
                    ));
                }
                (None, Some(template)) => match self.fill_in(config, template, &member.owner) {
                    Ok(session) => _ = doors.insert(id.clone(), session),
                    Err(cause) => _ = doorless.insert(id.clone(), cause.to_string()),
                },
                _ => {}
            }
        }
        let declared = doors.iter().map(|(id, it)| (id.clone(), self.declared(it))).collect();
        Ok(Plan { declared, doors, doorless })
    }

    /// An agent runs as the daemon's user, so a template is for its `owner` alone.
    fn fill_in(
        &self,
        config: &Config,
        template: &Template,
        owner: &Caller,
    ) -> Result<SessionConfig, Refusal> {
        let Template { agent, cwd } = template;
        let mut session =
            config.agents.get(agent).ok_or_else(|| Refusal::UnknownAgent(agent.clone()))?.clone();
        if self.declared(&session).owner != *owner {
            return Err(Refusal::Forbidden(format!("the agent {agent:?} is not for {owner}")));
        }
        session.cwd = cwd.clone().unwrap_or(session.cwd);
        if !session.cwd.is_absolute() {
            return Err(Refusal::Invalid("`cwd` must be an absolute path".into()));
        }
        session.check().map_err(Refusal::Invalid)?;
        Ok(session)
    }

    fn declared(&self, session: &SessionConfig) -> DeclaredSession {
        let (named, door) = (|name| named_caller(name, &self.machine), session.door_kind());
        let allow = session.allow.as_ref().map(|names| names.iter().map(named).collect());
        // No report can change whom such a session allows, so the file alone says it.
        let allow = allow.or(door.is_some_and(|door| door != DoorKind::Hooks).then(Vec::new));
        DeclaredSession {
            owner: session.owner.as_ref().map_or_else(|| self.operator.clone(), named),
            allow,
            door,
        }
    }
}

impl Roster {
    pub async fn add(&self, caller: Caller, new: NewSession) -> Result<SessionStatus, Refusal> {
        check_session_id(&new.session_id).map_err(Refusal::Invalid)?;
        let (id, template) = (SessionId::from(new.session_id), Template { agent: new.agent, cwd: new.cwd });
        let config = self.config.lock().await;
        let session = self.names.fill_in(&config, &template, &caller)?;
        if let Some(member) = self.daemon.member(id.clone()).await? {
            if member.owner != caller {
                return Err(Refusal::NotOwner(id));
            }
            if config.sessions.contains_key(&id) || member.template.is_some_and(|other| other != template) {
                return Err(Refusal::Conflict(format!(
                    "there is a session {id:?} already, set up in another way"
                )));
            }
        }
        // The door is there for the first offer, and an agent's first report comes after the session.
        let declared = self.names.declared(&session);
        if declared.door == Some(DoorKind::Hooks) {
            self.doors.set(id.clone(), Some(session.clone())).await;
        }
        let added = self.daemon.add_session(id.clone(), declared, template).await;
        // A change that cannot be stored still holds, so the loop has the last word.
        let has_door = self.daemon.member(id.clone()).await?.is_some_and(|member| member.door.is_some());
        self.doors.set(id.clone(), has_door.then_some(session)).await;
        added.inspect(|_| info!(session_id = ?id, caller = caller.as_str(), "a session was added"))
    }

    pub async fn remove(&self, caller: Caller, id: SessionId) -> Result<Removal, Refusal> {
        let config = self.config.lock().await;
        let member =
            self.daemon.member(id.clone()).await?.ok_or_else(|| Refusal::UnknownSession(id.clone()))?;
        if member.owner != caller {
            return Err(Refusal::NotOwner(id));
        }
        if config.sessions.contains_key(&id) {
            let advice = "take it out of the config file and reload, or start without its --session";
            return Err(Refusal::Conflict(format!("the session {id:?} is configured: first {advice}")));
        }
        self.daemon.shut_door(id.clone()).await?;
        self.doors.set(id.clone(), None).await;
        let withdrawn = self.daemon.remove_session(id.clone()).await?;
        info!(session_id = ?id, withdrawn = withdrawn.len(), "a session was removed");
        Ok(Removal { session_id: id, withdrawn })
    }

    /// Puts a new config's sessions and agents in force. Doors that are as they were keep running.
    pub async fn reload(&self, new: Config) -> Result<(), String> {
        let mut config = self.config.lock().await;
        let members = self.daemon.members().await.map_err(|cause| cause.to_string())?;
        let Plan { declared, doors, doorless } = self.names.plan(&new, &members)?;
        // A door of another kind has made its last report before the loop hears of the change.
        for (id, member) in &members {
            if member.door != doors.get(id).and_then(SessionConfig::door_kind) {
                self.doors.set(id.clone(), None).await;
            }
        }
        let (commands, others): (Vec<_>, Vec<_>) =
            doors.into_iter().partition(|(_, session)| session.door_kind() == Some(DoorKind::Hooks));
        self.open(commands).await;
        self.daemon.redeclare(declared).await;
        self.open(others).await;
        self.explain(doorless).await;
        for key in config.keys_that_need_a_restart(&new) {
            warn!(key, "its change takes effect at the next start");
        }
        (config.sessions, config.agents) = (new.sessions, new.agents);
        Ok(())
    }

    /// Says in the log and in `sessions` why each of these has no door.
    pub async fn explain(&self, doorless: BTreeMap<SessionId, String>) {
        for (id, cause) in doorless {
            warn!(session_id = ?id, cause, "the session is left without a door");
            self.daemon.door_remark(id, Some(format!("it is left without a door: {cause}"))).await;
        }
    }

    async fn open(&self, doors: Vec<(SessionId, SessionConfig)>) {
        for (id, session) in doors {
            self.doors.set(id, Some(session)).await;
        }
    }
}
