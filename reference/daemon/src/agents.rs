//! The agents that `inboxd` knows by name: for their terminal layouts, and for their hooks.

use clap::ValueEnum;
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum KnownAgent {
    ClaudeCode,
    Codex,
    Opencode,
    Pi,
}
