//! Measures how sharp, fair and honest the verdict is, for `cargo xtask mutants`, `lawful` and `earned`.

mod fairness;
mod honesty;
mod sharpness;
mod smoke;

use std::{error::Error, process::ExitCode, time::Duration};

use clap::Parser;
use glob::Pattern;
use inbox_conformance::{Budget, Harness, Run, Scenario, Suite, Twist, Violation, protocol::RuleId};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Whether every target was met, or why nothing could be measured.
type Outcome<T = bool> = Result<T, Box<dyn Error + Send + Sync>>;

/// Measures how sharp, fair and honest the verdict is.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check that the suite and the seeds catch the faulty nodes, and name the right rule
    Mutants(sharpness::Args),
    /// Check that the odd but lawful nodes pass the suite and the seeds
    Lawful(fairness::Args),
    /// Check that each scenario calls a rule passed only where a mutant of that rule fails it
    Earned(honesty::Args),
    /// Measure what `run --smoke` catches, or choose its scenarios
    Smoke(smoke::Args),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Mutants(args) => sharpness::run(&args),
        Task::Lawful(args) => fairness::run(&args),
        Task::Earned(args) => honesty::run(&args),
        Task::Smoke(args) => smoke::run(&args),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// The nodes with a label that some filter matches: all, if there is no filter. Each filter must match.
fn select<T>(mut nodes: Vec<T>, filters: &[Pattern], labels: impl Fn(&T) -> Vec<&str>) -> Outcome<Vec<T>> {
    let matches = |filter: &Pattern, node: &T| labels(node).iter().any(|label| filter.matches(label));
    if let Some(idle) = filters.iter().find(|filter| !nodes.iter().any(|node| matches(filter, node))) {
        return Err(format!("no node matches `{idle}`; --list gives the names").into());
    }
    nodes.retain(|node| filters.is_empty() || filters.iter().any(|filter| matches(filter, node)));
    Ok(nodes)
}

fn rules_broken(run: &Run) -> impl Iterator<Item = RuleId> {
    run.violations.iter().filter_map(|violation| violation.rule.rule())
}

/// The embedded suite, with its default twists or with all.
fn suite(thorough: bool) -> Suite {
    if thorough { Suite::embedded().thorough() } else { Suite::embedded() }
}

/// Bounded by tries alone, so that a slow machine gets the same result.
fn shrink(harness: &Harness, scenario: &Scenario, rule: RuleId) -> Scenario {
    let mut budget = Budget::default();
    budget.time = Duration::MAX;
    harness.shrink(scenario, rule, budget, |_| {}).scenario
}

/// The shortest scenario that shows `violation`, which was found in `scenario` or in a twist of it.
fn example_of(harness: &Harness, scenario: &Scenario, violation: &Violation) -> String {
    let twist = Twist::ALL.iter().find(|twist| Some(twist.name()) == violation.twist);
    let twisted = twist.and_then(|&twist| harness.twist(scenario, twist));
    let scenario = twisted.as_ref().unwrap_or(scenario);
    match violation.rule.rule() {
        Some(rule) => example(harness, &shrink(harness, scenario, rule)),
        None => example(harness, scenario),
    }
}

/// A scenario as a file, followed by what the nodes break in it.
fn example(harness: &Harness, scenario: &Scenario) -> String {
    let violations = harness.run(scenario).violations;
    let findings: String = violations.iter().map(|violation| violation.to_string()).collect();
    format!("{}\n{findings}", inbox_conformance::to_yaml(scenario))
}
