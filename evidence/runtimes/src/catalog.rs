//! The runtimes that are judged, and the commands that install and start them.

use std::{path::PathBuf, process::Command, time::Duration};

use inbox_conformance::{Adapter, Harness};

use crate::{Result, files::root};

const AGENTS: [&str; 4] = ["pi", "codex", "opencode", "claude-code"];
const SUPERCODE_VERSIONS: [&str; 2] = ["0.5.150", "0.5.144"];

/// Long enough for the slowest agent to start on a loaded machine.
const REPLY_TIMEOUT: Duration = Duration::from_secs(300);

/// One row of the scorecard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    Agent { name: &'static str, mid_turn: bool },
    Supercode { version: &'static str },
}

impl Runtime {
    pub fn all() -> impl Iterator<Item = Self> {
        let agents = |mid_turn| AGENTS.map(|name| Self::Agent { name, mid_turn });
        let supercode = SUPERCODE_VERSIONS.map(|version| Self::Supercode { version });
        supercode.into_iter().chain(agents(false)).chain(agents(true))
    }

    /// The rows that `name` stands for: those of a family, such as `pi` or `supercode`, or a single one.
    pub fn named(name: &str) -> Result<Vec<Self>> {
        let rows = Vec::from_iter(Self::all().filter(|row| row.family() == name || row.name() == name));
        if rows.is_empty() {
            let names = Vec::from_iter(Self::all().map(Self::name)).join(", ");
            return Err(format!("no runtime is named `{name}`; choose from supercode, {names}").into());
        }
        Ok(rows)
    }

    pub fn name(self) -> String {
        match self {
            Self::Agent { name, mid_turn: false } => name.to_owned(),
            Self::Agent { name, mid_turn: true } => format!("{name}-mid-turn"),
            Self::Supercode { version } => format!("supercode-{version}"),
        }
    }

    pub fn family(self) -> &'static str {
        match self {
            Self::Agent { name, .. } => name,
            Self::Supercode { .. } => "supercode",
        }
    }

    /// Where its results are kept, from the repository's root.
    pub fn folder(self) -> PathBuf {
        PathBuf::from("adapters/results").join(self.name())
    }

    pub fn baseline(self) -> PathBuf {
        self.folder().join("baseline.yaml")
    }

    /// How many seeds it is given, from 0. One of supercode's can hold thirty days of probes.
    pub fn seeds(self) -> u64 {
        match self {
            Self::Agent { .. } => 5,
            Self::Supercode { .. } => 3,
        }
    }

    pub fn install(self) -> Result {
        let (agent, version) = match self {
            Self::Agent { name, .. } => (Some(name), None),
            Self::Supercode { version } => (None, Some(version)),
        };
        // With no agent named, this installs only the sandbox.
        output_of(Command::new(root().join("adapters/agents/install")).args(agent))?;
        if let Some(version) = version {
            output_of(Command::new(root().join("adapters/supercode/build")).arg(version))?;
        }
        Ok(())
    }

    /// The adapter's arguments.
    pub fn args(self) -> Vec<&'static str> {
        match self {
            Self::Agent { name, mid_turn: false } => vec![name],
            Self::Agent { name, mid_turn: true } => vec![name, "--mid-turn"],
            Self::Supercode { version } => vec![version],
        }
    }

    /// A harness around its adapter, for which a broken SHOULD counts too.
    pub fn harness(self) -> Result<Harness> {
        let program = match self {
            Self::Agent { .. } => "adapters/agents/run",
            Self::Supercode { .. } => "adapters/supercode/run",
        };
        let adapter = Adapter::new(root().join(program), self.args()).reply_timeout(REPLY_TIMEOUT);
        Ok(Harness::new(adapter)?.strict(true).jobs(1))
    }
}

/// Runs a command to its end, and returns what it printed. Its standard error is shown as it comes.
pub fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(std::io::stderr()).output().map_err(|error| format!("{program}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{program} ended with {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
