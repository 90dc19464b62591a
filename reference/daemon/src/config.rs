//! The config file: the only place where doors and the hub are set.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use inbox_protocol::{MachineId, Millis, Param, Params, SessionId};
use serde::Deserialize;

use crate::{DoorKind, door::SessionConfig, names::check_session_id};

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
const DEFAULT_SLACK: Millis = Millis(2_000);
/// The loop wakes twice within the slack.
const MIN_SLACK: Millis = Millis(100);
/// Every message is held in memory, and a request can take six times its text.
pub(crate) const MAX_TEXT_BYTES: u64 = 16 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub machine: Option<MachineId>,
    pub socket_access: SocketAccess,
    params: BTreeMap<Param, u64>,
    pub sessions: BTreeMap<SessionId, SessionConfig>,
    /// Templates for the sessions that are added at run time.
    pub agents: BTreeMap<String, SessionConfig>,
    pub nats: Option<NatsConfig>,
}

/// Who can connect to the socket.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SocketAccess {
    #[default]
    Owner,
    Group,
    Everyone,
}

#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NatsConfig {
    pub url: String,
    pub user: Option<String>,
    pub password: Option<String>,
    pub token: Option<String>,
    pub nkey_seed: Option<String>,
    pub credentials_file: Option<PathBuf>,
    pub ca_file: Option<PathBuf>,
    pub cert_file: Option<PathBuf>,
    pub key_file: Option<PathBuf>,
    pub timeout_ms: Option<u64>,
}

impl Config {
    /// Reads and checks a file. Paths in it are relative to its folder. The error is for people.
    pub fn read(path: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let file = File::open(path).map_err(|cause| cause.to_string())?;
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|cause| cause.to_string())?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(format!("it is over {MAX_FILE_BYTES} bytes"));
        }
        let text = String::from_utf8(bytes).map_err(|_| "it is not UTF-8: save it in that encoding")?;
        check_version(&text)?;
        let mut config: Self =
            toml::from_str(&text).map_err(|cause| cause.to_string().trim_end().to_owned())?;
        let path = std::path::absolute(path).map_err(|cause| cause.to_string())?;
        config.resolve_paths(path.parent().unwrap_or(&path));
        config.check()?;
        Ok(config)
    }

    pub fn params(&self) -> Params {
        let mut params = Params { slack_ms: DEFAULT_SLACK, ..Params::default() };
        self.params.iter().for_each(|(param, value)| params.set(*param, *value));
        params
    }

    /// The keys that differ in `new`, of those that a reload cannot put in force.
    pub fn keys_that_need_a_restart(&self, new: &Self) -> Vec<&'static str> {
        let keys = [
            ("machine", new.machine.is_some() && self.machine != new.machine),
            ("socket_access", self.socket_access != new.socket_access),
            ("params", self.params() != new.params()),
            ("nats", self.nats != new.nats),
        ];
        keys.into_iter().filter_map(|(key, differs)| differs.then_some(key)).collect()
    }

    fn resolve_paths(&mut self, folder: &Path) {
        let at_home = |path: &Path| Some(std::env::home_dir()?.join(path.strip_prefix("~").ok()?));
        let resolve = |path: &mut PathBuf| {
            *path = at_home(path).unwrap_or_else(|| folder.join(&path)).components().collect()
        };
        self.nats.iter_mut().flat_map(NatsConfig::files).for_each(resolve);
        for session in self.sessions.values_mut().chain(self.agents.values_mut()) {
            session.paths().for_each(resolve);
            if let Some(program) = session.program()
                && let Some(path) = at_home(program.as_ref())
            {
                *program = path.to_string_lossy().into_owned();
            }
        }
    }

    fn check(&mut self) -> Result<(), String> {
        if let Some(machine) = self.machine.as_ref().filter(|machine| !is_machine_name(machine)) {
            return Err(format!("machine {machine:?} must be 1 to 63 ASCII letters, digits, `-` and `_`"));
        }
        let params = self.params();
        params.validate().map_err(|cause| cause.to_string())?;
        if params.slack_ms < MIN_SLACK {
            return Err(format!("slack_ms must be at least {}", MIN_SLACK.0));
        }
        if params.max_text_bytes > MAX_TEXT_BYTES {
            return Err(format!("max_text_bytes must be at most {MAX_TEXT_BYTES}"));
        }
        for (id, session) in &self.sessions {
            let checked = check_session_id(id).and_then(|()| session.check());
            checked.map_err(|problem| format!("session {id:?}: {problem}"))?;
        }
        for (name, agent) in &self.agents {
            agent.check().map_err(|problem| format!("agent {name:?}: {problem}"))?;
            if !matches!(agent.door_kind(), Some(DoorKind::Agent | DoorKind::Hooks)) {
                return Err(format!("agent {name:?}: it needs a door, `acp` or `command`"));
            }
        }
        self.nats.as_mut().map_or(Ok(()), NatsConfig::check).map_err(|problem| format!("nats: {problem}"))
    }
}

impl NatsConfig {
    fn files(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [&mut self.credentials_file, &mut self.ca_file, &mut self.cert_file, &mut self.key_file]
            .into_iter()
            .flatten()
    }

    fn check(&mut self) -> Result<(), String> {
        if self.user.is_some() != self.password.is_some() {
            return Err("`user` and `password` go together".into());
        }
        if self.cert_file.is_some() != self.key_file.is_some() {
            return Err("`cert_file` and `key_file` go together".into());
        }
        if self.timeout_ms == Some(0) {
            return Err("timeout_ms must be at least 1".into());
        }
        self.files().try_for_each(|path| {
            File::open(&path).map(drop).map_err(|cause| format!("{}: {cause}", path.display()))
        })
    }
}

/// Comes before the full reading, which would only complain of a later version's keys.
fn check_version(text: &str) -> Result<(), String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    match toml::from_str(text) {
        Ok(Versioned { version }) if version != VERSION => {
            Err(format!("it has version {version}, and this inboxd reads version {VERSION}"))
        }
        _ => Ok(()),
    }
}

/// A machine's name is one token of a NATS subject, and the end of its callers' names.
pub(crate) fn is_machine_name(name: &str) -> bool {
    (1..=63).contains(&name.len()) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
}
