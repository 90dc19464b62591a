//! Plays each session as the crate expects to find one: a `codex` process in a pane, with its rollout open.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use supercode_harness::HarnessHomes;

use crate::wire::{Session, State};
use crate::{home, names, stand_in};

/// What the crate takes for the start of a pane's name.
pub const PANE_PREFIX: &str = "p_";

/// This machine's sessions, by the names that the crate knows them by.
#[derive(Default)]
pub struct Sessions {
    drafts: BTreeMap<String, bool>,
    running: BTreeMap<String, Codex>,
}

impl Sessions {
    /// Starts or ends the session's process, and records the start or end of its turn.
    pub fn update(&mut self, session: &Session) -> Result<()> {
        let name = names::encode(&session.session_id);
        self.drafts.insert(name.clone(), session.draft);
        let event = match session.state {
            State::Idle => "task_complete",
            State::Busy => "task_started",
            State::Ended => {
                self.running.remove(&name);
                return self.publish();
            }
        };
        let mut codex = self.running.remove(&name).map_or_else(|| Codex::start(&name), Ok)?;
        writeln!(codex.rollout, "{}", json!({"type": "event_msg", "payload": {"type": event}}))?;
        self.running.insert(name, codex);
        self.publish()
    }

    /// Whether the session is one of this machine's, running or not.
    pub fn knows(&self, name: &str) -> bool {
        self.drafts.contains_key(name)
    }

    /// Whether a person has unsent text in the session's composer.
    pub fn has_draft(&self, name: &str) -> bool {
        self.drafts.get(name) == Some(&true)
    }

    /// Writes what the stand-ins for `pgrep` and the pane daemon print.
    pub fn publish(&self) -> Result<()> {
        let pids: String = self.running.values().map(|codex| format!("{}\n", codex.process.id())).collect();
        let pane = |(name, codex): (&String, &Codex)| {
            // The rollout alone tells of turns, so no pane claims to show an idle composer.
            json!({"pane": format!("{PANE_PREFIX}{name}"), "pid": codex.process.id(), "idleComposer": false})
        };
        fs::write(stand_in::PID_LIST, pids)?;
        Ok(fs::write(stand_in::PANE_LIST, self.running.iter().map(pane).collect::<Value>().to_string())?)
    }
}

struct Codex {
    process: Child,
    rollout: File,
}

impl Codex {
    fn start(name: &str) -> Result<Self> {
        let path = HarnessHomes::default().codex.join(format!("rollout-{name}.jsonl"));
        home::write(&path, &format!("{}\n", json!({"type": "session_meta", "payload": {"id": name}})))?;
        let rollout = File::options().append(true).open(path)?;
        let mut process = Command::new(stand_in::CODEX)
            .env("SUPERCODE_TEAMS_PANE", format!("{PANE_PREFIX}{name}"))
            .stdin(Stdio::piped())
            .stdout(rollout.try_clone()?)
            .stderr(Stdio::piped())
            .spawn()?;
        // Until it speaks, /proc may still show it under the adapter's name.
        process.stderr.as_mut().context("no pipe from the session")?.read_exact(&mut [0])?;
        Ok(Self { process, rollout })
    }
}

impl Drop for Codex {
    fn drop(&mut self) {
        // Waiting closes its standard input, at which it exits.
        self.process.wait().ok();
    }
}
