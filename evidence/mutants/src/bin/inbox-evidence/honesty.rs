//! `cargo xtask earned`: a report calls a rule passed only where a node that breaks it would have been caught.

use std::collections::BTreeMap;

use glob::Pattern;
use inbox_conformance::{Check, Harness, Run, Scenario, Suite, protocol::RuleId};
use inbox_mutants::{Mutant, Origin};
use inbox_reference::InMemory;
use rayon::prelude::*;

use crate::{Outcome, rules_broken, select};

#[derive(clap::Args)]
pub struct Args {
    /// Only the scenarios whose id matches one of these globs
    filters: Vec<Pattern>,
}

pub fn run(args: &Args) -> Outcome {
    let suite = Suite::embedded();
    let scenarios = select(Vec::from_iter(suite.scenarios()), &args.filters, |scenario| vec![&scenario.id])?;
    let earned = passes_are_earned(&scenarios)?;
    Ok(absent_rules_never_pass(&scenarios)? && earned)
}

/// The rules that a report on this run alone calls passed.
fn passed(run: &Run) -> impl Iterator<Item = RuleId> {
    let is_passed =
        |&rule: &RuleId| run.coverage.of(rule) > 0 && rules_broken(run).all(|broken| broken != rule);
    RuleId::ALL.iter().copied().filter(is_passed)
}

/// For each rule that the reference passes in a scenario, some mutant of that rule fails the scenario.
fn passes_are_earned(scenarios: &[&Scenario]) -> Outcome {
    let reference = Harness::new(InMemory)?;
    let mutants = mutants_by_rule()?;
    let claims: Vec<(&Scenario, RuleId)> = scenarios
        .par_iter()
        .flat_map_iter(|&scenario| {
            Vec::from_iter(passed(&reference.run(scenario)).map(|rule| (scenario, rule)))
        })
        .collect();
    let fails = |mutant: &Harness, scenario| {
        mutant.run(scenario).violations.iter().any(|it| it.rule != Check::Covers)
    };
    let is_earned = |(scenario, rule)| {
        mutants.get(&rule).is_some_and(|all| all.iter().any(|mutant| fails(mutant, scenario)))
    };
    let unearned: Vec<_> = claims.par_iter().filter(|&&claim| !is_earned(claim)).collect();
    for (scenario, rule) in &unearned {
        println!("UNEARNED {rule} passes in {}, which none of its mutants fails", scenario.id);
    }
    let (total, earned) = (claims.len(), claims.len() - unearned.len());
    let figure =
        format!("A mutant fails the scenario for {earned} of {total} rules that a scenario calls passed");
    Ok(say(total > 0 && unearned.is_empty(), &figure, "all"))
}

/// Each mutant claims everything here, so that it skips no scenario. The blunt ones come first.
fn mutants_by_rule() -> Outcome<BTreeMap<RuleId, Vec<Harness>>> {
    let mut mutants = Mutant::all();
    mutants.sort_by_key(|mutant| !matches!(mutant.origin, Origin::Blunt | Origin::Absent));
    let mut by_rule: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for mutant in mutants.into_iter().map(Mutant::claiming_everything) {
        let others = mutant.lacks.iter().filter(|&&rule| rule != mutant.rule);
        for &rule in others.chain([&mutant.rule]) {
            by_rule.entry(rule).or_default().push(Harness::new(mutant.factory())?);
        }
    }
    Ok(by_rule)
}

/// No scenario calls a rule passed on a node that does not implement it at all.
fn absent_rules_never_pass(scenarios: &[&Scenario]) -> Outcome {
    let mutants = Mutant::absent_features();
    let mut false_passes = 0;
    for mutant in &mutants {
        let harness = Harness::new(mutant.factory())?;
        let lacking = |scenario: &&Scenario| {
            let run = harness.run(scenario);
            Vec::from_iter(
                passed(&run)
                    .filter(|rule| mutant.lacks.contains(rule))
                    .map(|rule| (scenario.id.clone(), rule)),
            )
        };
        for (scenario, rule) in scenarios.par_iter().flat_map_iter(lacking).collect::<Vec<_>>() {
            println!("FALSE PASS {rule} passes in {scenario} on {}, which lacks it", mutant.name());
            false_passes += 1;
        }
    }
    let (nodes, runs) = (mutants.len(), mutants.len() * scenarios.len());
    let figure =
        format!("In {runs} runs of {nodes} nodes that lack a rule, it is called passed {false_passes} times");
    Ok(say(false_passes == 0, &figure, "never"))
}

fn say(met: bool, figure: &str, target: &str) -> bool {
    println!("{:<6} {figure} (target: {target}).", if met { "met" } else { "MISSED" });
    met
}
