//! Development tasks: `cargo xtask --help`.
//!
//! A task that needs the product starts it through cargo, so that this crate builds in seconds.

mod bench;
mod cargo;
mod dist;
mod types;

use std::{error::Error, ffi::OsString, process::ExitCode};

use cargo::Build;
use clap::Parser;

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// A task's exit status, or why it could not run.
type Outcome = Fallible<ExitCode>;

/// Development tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run `inbox-conformance simulate`, optimised
    #[command(disable_help_flag = true)]
    Simulate {
        /// Any flags of `simulate`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Check that the faulty nodes are caught, or measure the effort that it takes
    #[command(disable_help_flag = true)]
    Mutants {
        /// See `cargo xtask mutants --help`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Check that the odd but lawful nodes pass
    #[command(disable_help_flag = true)]
    Lawful {
        /// See `cargo xtask lawful --help`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Check that a scenario calls a rule passed only where a mutant of that rule fails it
    #[command(disable_help_flag = true)]
    Earned {
        /// See `cargo xtask earned --help`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Measure what `run --smoke` catches, or choose its scenarios
    #[command(disable_help_flag = true)]
    Smoke {
        /// See `cargo xtask smoke --help`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Measure the simulation, each figure beside its baseline
    #[command(disable_help_flag = true)]
    Bench {
        /// See `cargo xtask bench --help`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Write the JSON Schemas in schemas/ from the types, and from those the types in packages/
    Codegen,
    /// Write the types in packages/ from the schemas as they are
    Types {
        /// Write nothing, and fail if they are stale
        #[arg(long)]
        check: bool,
    },
    /// Make the archive, the wheels and the npm packages in target/dist/. Needs maturin
    Dist(dist::Args),
    /// Install real runtimes, judge them, and write docs/runtimes.md
    #[command(disable_help_flag = true)]
    Runtimes {
        /// A runtime's name, and flags: see `runtimes --help`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Simulate { .. } => simulate(),
        Task::Mutants { args } => evidence("mutants", &args),
        Task::Lawful { args } => evidence("lawful", &args),
        Task::Earned { args } => evidence("earned", &args),
        Task::Smoke { args } => evidence("smoke", &args),
        Task::Bench { args } => bench::bench(&args),
        Task::Codegen => codegen(),
        Task::Types { check } => types::write(check),
        Task::Dist(args) => dist::dist(&args),
        Task::Runtimes { args } => {
            cargo::finish(cargo::run(Build::Dev, "inbox-runtimes", "inbox-runtimes").args(args))
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn simulate() -> Outcome {
    // As they were given, since clap would drop a `--` at their start.
    let args = std::env::args_os().skip(1);
    cargo::finish(cargo::run(Build::Release, "inbox-conformance", "inbox-conformance").args(args))
}

fn evidence(task: &str, args: &[OsString]) -> Outcome {
    cargo::finish(cargo::run(Build::Dev, "inbox-mutants", "inbox-evidence").arg(task).args(args))
}

fn codegen() -> Outcome {
    let mut tool = cargo::run(Build::Dev, "inbox-conformance", "inbox-conformance");
    match cargo::finish(tool.arg("schemas").arg(cargo::root().join("schemas")))? {
        ExitCode::SUCCESS => types::write(false),
        failure => Ok(failure),
    }
}
