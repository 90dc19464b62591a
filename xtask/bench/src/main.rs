//! `cargo xtask bench`. `docs/performance.md` has the method.
//!
//! `rows` says what is compared with what, `work` is each thing that is timed, and `sample` times it in a
//! process of its own.

mod baselines;
mod release;
mod rows;
mod sample;
mod scenarios;
mod table;
mod work;

use std::{
    error::Error,
    io::{self, BufRead, Write},
    num::NonZero,
    path::{Path, PathBuf},
};

use clap::{Parser, Subcommand};
use inbox_reference::{Driver, MapStore};

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// Measures the simulation, each figure beside its baseline.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", args_conflicts_with_subcommands = true)]
struct Args {
    /// Only the rows whose work is described with this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
    /// How often each side of a quick row is measured
    #[arg(long, value_name = "N", default_value = "5")]
    rounds: NonZero<usize>,
    /// Put the figures in docs/performance.md
    #[arg(long, conflicts_with = "only")]
    write: bool,
    #[command(subcommand)]
    role: Option<Role>,
}

/// What this program is when it starts itself.
#[derive(Subcommand)]
enum Role {
    /// Measure one piece of work, given as JSON, in this process: for a profiler
    Work { json: String },
    /// The reference on the map store, as an adapter
    #[command(hide = true)]
    Serve,
    /// Write each line back
    #[command(hide = true)]
    Echo,
}

fn main() -> Fallible {
    let args = Args::parse();
    let (input, mut output) = (io::stdin().lock(), io::stdout());
    match args.role {
        None => table::measure(&args.only, args.rounds.get(), args.write),
        Some(Role::Work { json }) => {
            let sample = serde_json::from_str::<work::Work>(&json)?.measure()?;
            Ok(writeln!(output, "{}", serde_json::to_string(&sample)?)?)
        }
        Some(Role::Serve) => Ok(inbox_protocol::serve(&mut Driver::new(MapStore::default()), input, output)?),
        Some(Role::Echo) => {
            input.lines().try_for_each(|line| Ok(output.write_all((line? + "\n").as_bytes())?))
        }
    }
}

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}
