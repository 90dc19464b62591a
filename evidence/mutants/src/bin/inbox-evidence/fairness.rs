//! `cargo xtask lawful`: whether a node that keeps the contract is ever accused.

use std::{collections::BTreeSet, ops::Range};

use glob::Pattern;
use inbox_conformance::{Check, Harness, Run, RunStatus, Scenario, Suite, protocol::RuleId};
use inbox_mutants::Lawful;
use inbox_reference::InMemory;
use rayon::prelude::*;

use crate::{Outcome, example_of, rules_broken, select, suite};

/// The drawn nodes are many, so each gets this fraction of the seeds, and other seeds than the rest.
const DRAWN_SHARE: u64 = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Only the nodes whose name matches one of these globs
    filters: Vec<Pattern>,
    /// Print the names and what is odd about each node, and run nothing
    #[arg(long)]
    list: bool,
    /// Replay each scenario under every twist
    #[arg(long)]
    thorough: bool,
    /// Put each node that is alone on machine `b`, and the reference on the other machines
    #[arg(long)]
    beside_reference: bool,
    /// How many seeds each named node gets. A drawn one gets a twentieth
    #[arg(long, default_value_t = 2_000)]
    seeds: u64,
    /// How many nodes to draw at random: so many without features, with features, and in mixed clusters
    #[arg(long, default_value_t = 40)]
    drawn: u64,
}

pub fn run(args: &Args) -> Outcome {
    let share = args.seeds / DRAWN_SHARE;
    let alone = |node, seeds| Cluster { node, peer: None, seeds };
    let named = Lawful::all().into_iter().map(|node| alone(node, 0..args.seeds));
    let seeds = |n: u64| args.seeds + n * share..args.seeds + (n + 1) * share;
    let drawn = (0..args.drawn).map(|n| alone(Lawful::drawn(n), seeds(n)));
    let featured = (0..args.drawn).map(|n| alone(Lawful::featured(n), seeds(args.drawn + n)));
    let mixed = (0..args.drawn / 2).map(|n| Cluster {
        node: Lawful::peer(2 * n),
        peer: Some(Lawful::peer(2 * n + 1)),
        seeds: seeds(2 * args.drawn + n),
    });
    let all = named.chain(drawn).chain(featured).chain(mixed).collect();
    let nodes = select(all, &args.filters, |cluster| vec![cluster.node.name()])?;
    if args.list {
        nodes.iter().for_each(|Cluster { node, .. }| println!("{:<21} {}", node.name(), node.about));
        return Ok(true);
    }
    let suite = suite(args.thorough);
    let results = nodes.par_iter().map(|cluster| Fairness::measure(cluster, &suite, args));
    let results = results.collect::<Outcome<Vec<_>>>()?;
    println!(
        "{:<21} {:>9} {:>6} {:>7} {:>12}  warnings",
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

/// The nodes of some runs, and their seeds.
struct Cluster {
    node: Lawful,
    /// Another node, for machine `b`.
    peer: Option<Lawful>,
    seeds: Range<u64>,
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
    unwarned: BTreeSet<RuleId>,
    /// What it was falsely accused of. `None` is a run without a verdict.
    charges: BTreeSet<Option<Check>>,
    /// The first run with each of those.
    examples: Vec<String>,
}

impl<'a> Fairness<'a> {
    fn measure(Cluster { node, peer, seeds }: &'a Cluster, suite: &Suite, args: &Args) -> Outcome<Self> {
        let harness = match peer {
            Some(peer) => Harness::new(node.factory())?.node("b", peer.factory())?,
            None if args.beside_reference => Harness::new(InMemory)?.node("b", node.factory())?,
            None => Harness::new(node.factory())?,
        };
        let mut result = Self {
            node,
            harness,
            scenarios: 0,
            seeds: 0,
            skipped: 0,
            false_alarms: 0,
            unwarned: node.warnings.iter().copied().collect(),
            charges: BTreeSet::new(),
            examples: Vec::new(),
        };
        for scenario in suite.scenarios() {
            let run = result.harness.run_in(suite, scenario);
            result.unwarned.retain(|&rule| !rules_broken(&run).any(|broken| broken == rule));
            result.scenarios += usize::from(result.count(scenario, &run));
        }
        for seed in seeds.clone() {
            let scenario = result.harness.generate(seed);
            let run = result.harness.run(&scenario);
            result.seeds += usize::from(result.count(&scenario, &run));
        }
        Ok(result)
    }

    /// Notes what is unfair in `run`, and says whether it counts as one.
    fn count(&mut self, scenario: &Scenario, run: &Run) -> bool {
        let warnings = &self.node.warnings;
        // A wrong reason that repeats the key's last one is KEY-2 on the wire, whatever its cause.
        let lookalike = warnings.contains(&RuleId::Req2).then_some(RuleId::Key2);
        let is_own = |rule| warnings.iter().chain(&lookalike).any(|&own| own == rule);
        let charge = run.violations.iter().find(|violation| !violation.rule.rule().is_some_and(is_own));
        if charge.is_some() || run.status == RunStatus::Undecided {
            self.false_alarms += 1;
            if self.charges.insert(charge.map(|violation| violation.rule)) {
                self.examples.push(match charge {
                    Some(violation) => example_of(&self.harness, scenario, violation),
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
            |rule: &RuleId| format!("{rule}{}", if self.unwarned.contains(rule) { " MISSED" } else { "" });
        let warnings = node.warnings.iter().map(describe).collect::<Vec<_>>().join(", ");
        let row = format!(
            "{:<21} {scenarios:>9} {seeds:>6} {skipped:>7} {false_alarms:>12}  {warnings}",
            node.name()
        );
        println!("{}", row.trim_end());
    }
}
