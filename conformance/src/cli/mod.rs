//! The command line. It is no part of the library's interface.

mod adapter;
mod check;
mod duration;
mod explain;
mod files;
mod judging;
mod last_failures;
mod list;
mod model;
mod new;
mod nodes;
mod race;
mod run;
mod schemas;
mod shrinking;
mod simulate;
mod terminal;
mod twisted;
mod watch;

use std::{error::Error, process::ExitCode};

use clap::{CommandFactory, Parser};
use terminal::print;

/// A command's exit status, or why it could not do its work.
type Outcome = Result<ExitCode, Box<dyn Error>>;

const NO_VERDICT: u8 = 2;

/// Judges any implementation of the inbox contract.
#[derive(Parser)]
#[command(name = "inbox-conformance", version)]
#[command(after_help = "Exit status: 0 conforms, 1 a rule or an expectation was broken, 2 no verdict.")]
enum Command {
    /// Write a driver or an adapter to start from, in Python or TypeScript
    New(new::Args),
    /// Run scenarios: the embedded suite, or your own files
    Run(run::Args),
    /// Generate runs from seeds
    Simulate(simulate::Args),
    /// Race concurrent callers against a driver, on the real clock
    Race(race::Args),
    /// Judge recorded traces, or a race's history
    Check(check::Args),
    /// Serve the built-in model alone, on loopback
    Model(model::Args),
    /// Serve a driver as an adapter, on standard input and output
    Adapter(adapter::Args),
    /// List the scenarios and the rules
    List(list::Args),
    /// Explain a rule, with a right and a wrong exchange
    Explain(explain::Args),
    /// Print a scenario of the embedded suite
    Show(list::Show),
    /// Write the JSON Schemas of every format to a folder
    Schemas(schemas::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Does what the process's arguments ask for.
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::New(args) => new::run(args),
        Command::Run(args) => run::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Race(args) => race::run(args),
        Command::Check(args) => check::run(args),
        Command::Model(args) => model::run(args),
        Command::Adapter(args) => adapter::run(args),
        Command::List(args) => list::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Show(args) => list::show(args),
        Command::Schemas(args) => schemas::run(args),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        terminal::print_error(&error);
        ExitCode::from(NO_VERDICT)
    })
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "inbox-conformance", &mut script);
    print(String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
