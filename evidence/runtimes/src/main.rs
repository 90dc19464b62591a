//! `cargo xtask runtimes`: judges real runtimes, and writes their scorecard.

mod catalog;
mod difference;
mod files;
mod page;
mod record;
mod shortest;

use std::{
    error::Error,
    process::ExitCode,
    time::{Duration, Instant},
};

use catalog::Runtime;
use clap::Parser;
use difference::Differences;
use inbox_conformance::Suite;
use page::Scorecard;
use record::Record;
use shortest::Finder;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Install real runtimes, judge them, and write adapters/results, docs/runtimes.md and the README's table
#[derive(Parser)]
#[command(bin_name = "cargo xtask runtimes")]
struct Args {
    /// pi, codex, opencode, claude-code, langgraph, dbos or supercode [default: all]
    name: Option<String>,
    /// Write nothing, and exit 1 if a row differs from the kept one
    #[arg(long)]
    check: bool,
    /// Do not judge again: go on from the kept results, as after explaining a new failure
    #[arg(long, conflicts_with = "check")]
    kept: bool,
    /// How long to shrink each new failure
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    shrink_time: u64,
}

fn main() -> ExitCode {
    run(Args::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(args: Args) -> Result<ExitCode> {
    let runtimes = match &args.name {
        Some(name) => Runtime::named(name)?,
        None => Runtime::all().collect(),
    };
    let suite = Suite::embedded();
    let mut is_same = true;
    for &runtime in runtimes.iter().filter(|_| !args.kept) {
        let record =
            judge(runtime, &suite).map_err(|cause| format!("no verdict on {}: {cause}", runtime.name()))?;
        if args.check {
            is_same &= record.compare(&Record::load(runtime)?);
        } else {
            record.save(runtime)?;
            shortest::remove_stale(runtime, &record)?;
        }
    }
    if args.check {
        println!("{}", if is_same { "the rows are as kept" } else { "a row has changed" });
    } else {
        publish(&runtimes, &suite, &args)?;
    }
    Ok(if is_same { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn judge(runtime: Runtime, suite: &Suite) -> Result<Record> {
    runtime.install()?;
    eprintln!("{}: running the suite and {} seeds", runtime.name(), runtime.seeds());
    let began = Instant::now();
    let harness = runtime.harness()?;
    let reports = [harness.run_suite(suite), harness.run_seeds(0..runtime.seeds())];
    for violation in reports.iter().flat_map(|report| &report.violations) {
        eprintln!("  {} in {}: {}", violation.rule, violation.scenario, violation.message);
    }
    eprintln!("{}: took {} s", runtime.name(), began.elapsed().as_secs());
    let mut record = Record::new(&reports[0], &reports[1])?;
    shortest::replay_kept(runtime, &harness, &mut record)?;
    Ok(record)
}

fn publish(runtimes: &[Runtime], suite: &Suite, args: &Args) -> Result {
    let differences = Differences::load()?;
    for &runtime in runtimes {
        let record = Record::load(runtime)?;
        differences.check(runtime, &record)?;
        let is_kept = |rule| args.kept && files::root().join(shortest::path_of(runtime, rule)).exists();
        let due = Vec::from_iter(differences.of(runtime).filter(|difference| !is_kept(difference.rule)));
        if !due.is_empty() {
            let shrink_time = Duration::from_secs(args.shrink_time);
            let finder = Finder { runtime, record: &record, harness: runtime.harness()?, suite, shrink_time };
            due.into_iter().try_for_each(|difference| finder.update(difference))?;
        }
        differences.of(runtime).try_for_each(|difference| difference.confirm(runtime, &record))?;
        files::write(&runtime.baseline(), &differences.baseline(runtime, &record)?)?;
    }
    for (path, text) in Scorecard::load()?.pages()? {
        files::write(path, &text)?;
        println!("wrote {}", path.display());
    }
    Ok(())
}
