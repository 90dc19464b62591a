//! The runtimes that are judged, and the commands that install and start them.

use std::{path::PathBuf, process::Command, time::Duration};

use inbox_conformance::{Adapter, DriverCommand, Harness};

use crate::{Result, files::root};

const DRIVEN: [&str; 6] = ["pi", "codex", "opencode", "claude-code", "langgraph", "dbos"];
const SUPERCODE_VERSIONS: [&str; 2] = ["0.5.150", "0.5.144"];

/// Long enough for the slowest runtime on a loaded machine.
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);
const SUPERCODE_TIMEOUT: Duration = Duration::from_secs(300);

/// Every driver here has `at_rest`, so this is only how long a runtime gets to hang up on an aborted call.
const QUIET: Duration = Duration::from_secs(20);

/// One row of the scorecard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    Driven { name: &'static str },
    Supercode { version: &'static str },
}

impl Runtime {
    pub fn all() -> impl Iterator<Item = Self> {
        let supercode = SUPERCODE_VERSIONS.map(|version| Self::Supercode { version });
        DRIVEN.map(|name| Self::Driven { name }).into_iter().chain(supercode)
    }

    /// The row of this name, or for `supercode` both.
    pub fn named(name: &str) -> Result<Vec<Self>> {
        let is_named = |row: &Self| row.name() == name || (name == "supercode" && !row.is_driven());
        let rows = Vec::from_iter(Self::all().filter(is_named));
        if rows.is_empty() {
            let names = Vec::from_iter(Self::all().map(Self::name)).join(", ");
            return Err(format!("no runtime is named `{name}`; choose from {names}, supercode").into());
        }
        Ok(rows)
    }

    pub fn name(self) -> String {
        match self {
            Self::Driven { name } => name.to_owned(),
            Self::Supercode { version } => format!("supercode-{version}"),
        }
    }

    pub fn is_driven(self) -> bool {
        matches!(self, Self::Driven { .. })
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
        if self.is_driven() { 2 } else { 3 }
    }

    pub fn install(self) -> Result {
        let mut install = Command::new(root().join("adapters/agents/install"));
        match self {
            Self::Driven { name } => output_of(install.arg(name))?,
            Self::Supercode { version } => {
                // With no runtime named, this installs only the sandbox.
                output_of(&mut install)?;
                output_of(Command::new(root().join("adapters/supercode/build")).arg(version))?
            }
        };
        Ok(())
    }

    /// A harness around it, for which a broken SHOULD counts too.
    pub fn harness(self) -> Result<Harness> {
        let harness = match self {
            Self::Driven { name } => {
                let driver = DriverCommand::new(root().join("adapters/agents/drive"), [name]);
                Harness::driven(driver.reply_timeout(REPLY_TIMEOUT).quiet(QUIET))?
            }
            Self::Supercode { version } => {
                let adapter = Adapter::new(root().join("adapters/supercode/run"), [version]);
                Harness::new(adapter.reply_timeout(SUPERCODE_TIMEOUT))?
            }
        };
        Ok(harness.strict(true).jobs(1))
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
