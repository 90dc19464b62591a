//! `cargo xtask lawful`: whether a node that keeps the contract is ever accused.

use std::{collections::BTreeSet, ops::Range};

use glob::Pattern;
use inbox_conformance::{Check, Harness, Run, RunStatus, Scenario, Suite, protocol::Rule};
use inbox_mutants::Lawful;
use rayon::prelude::*;

use crate::{Outcome, example, select, shrink};

/// The drawn nodes are many, so each gets this fraction of the seeds, and other seeds than the rest.
const DRAWN_SHARE: u64 = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Only the nodes whose name matches one of these globs
    filters: Vec<Pattern>,
    /// Print the names and what is odd about each node, and run nothing
    #[arg(long)]
    list: bool,
    /// How many seeds each named node gets. A drawn one gets a twentieth
    #[arg(long, default_value_t = 2_000)]
    seeds: u64,
    /// How many nodes to draw at random
    #[arg(long, default_value_t = 40)]
    drawn: u64,
}

pub fn run(args: &Args) -> Outcome {
    let share = args.seeds / DRAWN_SHARE;
    let named = Lawful::all().into_iter().map(|node| (node, 0..args.seeds));
    let drawn =
        (0..args.drawn).map(|n| (Lawful::drawn(n), args.seeds + n * share..args.seeds + (n + 1) * share));
    let nodes = select(named.chain(drawn).collect(), &args.filters, |(node, _)| vec![node.name()])?;
    if args.list {
        nodes.iter().for_each(|(node, _)| println!("{:<14} {}", node.name(), node.about));
        return Ok(true);
    }
    let suite = Suite::embedded();
    let results = nodes.par_iter().map(|(node, seeds)| Fairness::measure(node, &suite, seeds.clone()));
    let results = results.collect::<Outcome<Vec<_>>>()?;
    println!(
        "{:<14} {:>9} {:>6} {:>7} {:>12}  warnings",
        "node", "scenarios", "seeds", "skipped", "false alarms"
    );
    results.iter().for_each(Fairness::print);
    for result in &results {
        result.examples.iter().for_each(|example| println!("\n=== {}\n{example}", result.node.name()));
    }
    let runs: usize = results.iter().map(|result| result.scenarios + result.seeds).sum();
    let alarms: usize = results.iter().map(|result| result.false_alarms).sum();
    println!(
        "\n{} nodes, {runs} runs, {alarms} with a false alarm or no verdict (target: none).",
        nodes.len()
    );
    Ok(alarms == 0 && results.iter().all(|result| result.unwarned.is_empty() && result.scenarios > 0))
}

/// One lawful node, put to the suite and to the seeds.
struct Fairness<'a> {
    node: &'a Lawful,
    harness: Harness,
    scenarios: usize,
    seeds: usize,
    skipped: usize,
    false_alarms: usize,
    /// The SHOULDs that it breaks, and that the suite gave no warning of.
    unwarned: BTreeSet<Rule>,
    /// What it was falsely accused of. `None` is a run without a verdict.
    charges: BTreeSet<Option<Check>>,
    /// The first run with each of those.
    examples: Vec<String>,
}

impl<'a> Fairness<'a> {
    fn measure(node: &'a Lawful, suite: &Suite, seeds: Range<u64>) -> Outcome<Self> {
        let mut result = Self {
            node,
            harness: Harness::new(node.factory())?,
            scenarios: 0,
            seeds: 0,
            skipped: 0,
            false_alarms: 0,
            unwarned: node.warnings.iter().copied().collect(),
            charges: BTreeSet::new(),
            examples: Vec::new(),
        };
        for scenario in suite.scenarios() {
            let run = result.harness.run(scenario);
            result.unwarned.retain(|&rule| !run.breaks(rule));
            result.scenarios += usize::from(result.count(scenario, &run));
        }
        for seed in seeds {
            let scenario = result.harness.generate(seed);
            let run = result.harness.run(&scenario);
            result.seeds += usize::from(result.count(&scenario, &run));
        }
        Ok(result)
    }

    /// Notes what is unfair in `run`, and says whether it counts as one.
    fn count(&mut self, scenario: &Scenario, run: &Run) -> bool {
        let mut checks = run.violations.iter().map(|violation| violation.rule);
        let warnings = &self.node.warnings;
        // A wrong reason that repeats the key's last one is KEY-2 on the wire, whatever its cause.
        let lookalike = warnings.contains(&Rule::Req2).then_some(Rule::Key2);
        let charge = checks.find(|check| !warnings.iter().chain(&lookalike).any(|rule| check == rule));
        if charge.is_some() || run.status == RunStatus::Undecided {
            self.false_alarms += 1;
            if self.charges.insert(charge) {
                self.examples.push(match charge {
                    Some(Check::Rule(rule)) => example(&self.harness, &shrink(&self.harness, scenario, rule)),
                    Some(_) => example(&self.harness, scenario),
                    None => {
                        format!("{} has no verdict: {}", run.name, run.reason.as_deref().unwrap_or_default())
                    }
                });
            }
        }
        self.skipped += usize::from(run.status == RunStatus::Skipped);
        run.status != RunStatus::Skipped
    }

    fn print(&self) {
        let Self { node, scenarios, seeds, skipped, false_alarms, .. } = self;
        let describe =
            |rule: &Rule| format!("{rule}{}", if self.unwarned.contains(rule) { " MISSED" } else { "" });
        let warnings = node.warnings.iter().map(describe).collect::<Vec<_>>().join(", ");
        let row = format!(
            "{:<14} {scenarios:>9} {seeds:>6} {skipped:>7} {false_alarms:>12}  {warnings}",
            node.name()
        );
        println!("{}", row.trim_end());
    }
}
