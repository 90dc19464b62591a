//! A session's table in the config file.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use inbox_protocol::open::Caller;
use serde::Deserialize;

use super::pane::Layout;
use crate::{DoorKind, agents::KnownAgent, mcp::DEFAULT_MAX_HOPS};

const DEFAULT_TIMEOUT_MS: u64 = 60_000;

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SessionConfig {
    pub owner: Option<Caller>,
    pub allow: Option<Vec<Caller>>,
    /// The door: a command that is run for each offer.
    pub command: Option<Vec<String>>,
    /// The door: an agent that speaks the Agent Client Protocol.
    pub acp: Option<Vec<String>>,
    /// The door: a pane, in which a person runs the agent.
    pub tmux: Option<String>,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
    pub timeout_ms: Option<u64>,
    pub permissions: Option<Permissions>,
    /// Which of the agent's `authMethods` to use.
    pub auth_method: Option<String>,
    /// How long a turn may be silent before it is cancelled.
    pub silence_ms: Option<u64>,
    /// Whether an agent that starts goes on with its last conversation.
    pub resume: Option<bool>,
    /// Whether the agent gets `inboxd mcp`.
    pub mcp: Option<bool>,
    pub max_hops: Option<u32>,
    pub tmux_socket: Option<PathBuf>,
    /// Whose expressions to use for those of the next three that are not set.
    pub preset: Option<KnownAgent>,
    pub prompt: Option<String>,
    pub busy: Option<String>,
    pub placeholder: Option<String>,
}

/// The answer to an agent's permission requests.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Permissions {
    #[default]
    Deny,
    Allow,
}

impl SessionConfig {
    pub fn door_kind(&self) -> Option<DoorKind> {
        self.doors().next()
    }

    /// Those that the file gives relative to its own folder.
    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.tmux_socket.iter_mut().chain([&mut self.cwd])
    }

    /// The first word of its door's command.
    pub fn program(&mut self) -> Option<&mut String> {
        self.command.as_mut().or(self.acp.as_mut())?.first_mut()
    }

    /// The error is for people.
    pub fn check(&self) -> Result<(), String> {
        if self.doors().count() > 1 {
            return Err("it can have one door, `command`, `acp` or `tmux`".into());
        }
        if self.command.iter().chain(&self.acp).any(|words| words.first().is_none_or(String::is_empty)) {
            return Err("its door names no program".into());
        }
        let agent_keys = [
            ("permissions", self.permissions.is_some()),
            ("auth_method", self.auth_method.is_some()),
            ("silence_ms", self.silence_ms.is_some()),
            ("resume", self.resume.is_some()),
            ("mcp", self.mcp.is_some()),
            ("max_hops", self.max_hops.is_some() && self.tmux.is_none()),
        ];
        if let Some(key) = first_set(&agent_keys).filter(|_| self.acp.is_none()) {
            return Err(format!("`{key}` is for an `acp` door"));
        }
        let pane_keys = [
            ("tmux_socket", self.tmux_socket.is_some()),
            ("preset", self.preset.is_some()),
            ("prompt", self.prompt.is_some()),
            ("busy", self.busy.is_some()),
            ("placeholder", self.placeholder.is_some()),
        ];
        match (self.tmux.as_deref(), first_set(&pane_keys)) {
            (None, Some(key)) => return Err(format!("`{key}` is for a `tmux` door")),
            (None, None) => {}
            (Some(""), _) => return Err("its door names no pane".into()),
            (Some(_), _) => Layout::new(self).map(drop)?,
        }
        let zeros = [
            ("timeout_ms", self.timeout_ms == Some(0)),
            ("silence_ms", self.silence_ms == Some(0)),
            ("max_hops", self.max_hops == Some(0)),
        ];
        if let Some(key) = first_set(&zeros) {
            return Err(format!("{key} must be at least 1"));
        }
        if !self.cwd.is_dir() {
            return Err(format!("its cwd, {}, is not a folder", self.cwd.display()));
        }
        Ok(())
    }

    /// Whether the two differ at most in who may use the session, which is nothing to a door.
    pub(super) fn has_door_of(&self, other: &Self) -> bool {
        *self == Self { owner: self.owner.clone(), allow: self.allow.clone(), ..other.clone() }
    }

    /// How long an offer may go unanswered.
    pub(super) fn timeout(&self) -> Duration {
        duration(self.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS))
    }

    pub(super) fn silence(&self) -> Option<Duration> {
        self.silence_ms.map(duration)
    }

    pub(super) fn max_hops(&self) -> u32 {
        self.max_hops.unwrap_or(DEFAULT_MAX_HOPS)
    }

    pub(super) fn gives_tools(&self) -> bool {
        self.mcp != Some(false)
    }

    fn doors(&self) -> impl Iterator<Item = DoorKind> {
        let doors = [
            (self.command.is_some(), DoorKind::Hooks),
            (self.acp.is_some(), DoorKind::Agent),
            (self.tmux.is_some(), DoorKind::Pane),
        ];
        doors.into_iter().filter_map(|(is_set, kind)| is_set.then_some(kind))
    }
}

fn first_set<'a>(keys: &[(&'a str, bool)]) -> Option<&'a str> {
    keys.iter().find(|(_, is_set)| *is_set).map(|(key, _)| *key)
}

/// Capped at decades, so that it can be added to any instant.
fn duration(ms: u64) -> Duration {
    Duration::from_millis(ms.min(1 << 40))
}
