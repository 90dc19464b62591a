//! Makes the data folder the crate's whole world: its home, its `PATH` and its enrolment.

use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use serde_json::json;
use supercode_harness::mail_route::{CODEX_HOOK_ARGUMENTS, codex_hooks_path};
use supercode_harness::teams::teams_home;

use crate::{names, stand_in};

/// Moves this process into `data_dir`. It must not have started a thread yet.
pub fn enter(data_dir: &Path, machine: &str) -> Result<()> {
    env::set_current_dir(data_dir)?;
    let home = env::current_dir()?;
    let bin = home.join("bin");
    // SAFETY: no other thread exists to read the environment.
    unsafe {
        for (name, _) in env::vars_os() {
            env::remove_var(name);
        }
        env::set_var("HOME", &home);
        env::set_var("PATH", &bin);
        env::set_var("SUPERCODE_NODE_BIN", stand_in::PANES);
        env::set_var("SUPERCODE_TEAMS_ENTRY", bin.join(stand_in::PANES));
    }
    if bin.exists() {
        return Ok(());
    }
    fs::create_dir(&bin)?;
    for name in stand_in::NAMES {
        std::os::unix::fs::symlink(env::current_exe()?, bin.join(name))?;
    }

    // A Codex session has a door only if this hook is installed.
    write(&codex_hooks_path(), CODEX_HOOK_ARGUMENTS)?;
    // The crate takes the machine's name from its enrolment in a team.
    let workspaces = teams_home().join("workspaces");
    let contexts = json!({"current": "test", "contexts": {"test": {"server_id": "hub", "team_id": "team"}}});
    write(&workspaces.join("contexts.json"), &contexts.to_string())?;
    let enrolment = json!({"machine": {"name": names::encode(machine)}});
    write(&workspaces.join("connectors/hub/team/enrollment.json"), &enrolment.to_string())
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, text: &str) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    Ok(fs::write(path, text)?)
}
