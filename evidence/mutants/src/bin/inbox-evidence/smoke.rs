//! `cargo xtask smoke`: ranks the suite for `run --smoke` on one half of the mutants, and measures it on the other.

use std::{fs, path::Path};

use inbox_conformance::{Harness, Run, Scenario, Suite, Verdict};
use inbox_mutants::{Lawful, Mutant};
use rayon::prelude::*;

use crate::{Outcome, rules_broken};

const RANKING: &str = "../../conformance/src/smoke.txt";
const MUST_NAME_PERCENT: usize = 60;

/// A scenario with more events than this is too slow for a sample.
const MAX_EVENTS: u64 = 400;

/// What an external node pays, in milliseconds: for a run's place in the sample, for a step and for a start.
const RUN_MS: f64 = 150.0;
const STEP_MS: f64 = 1.0;
const START_MS: f64 = 50.0;
const KILLS: [&str; 4] = ["kill", "restart", "crash", "power_off"];

/// What a mutant is still worth each time that it has been caught. A second catch stands for faults like it.
const WORTH_AGAIN: f64 = 0.15;

#[derive(clap::Args)]
pub struct Args {
    /// Rank the scenarios anew, in place of measuring
    #[arg(long)]
    write: bool,
}

pub fn run(args: &Args) -> Outcome {
    // By name, so that a mutant keeps its half when others are added.
    let is_even = |mutant: &Mutant| mutant.name().bytes().map(u32::from).sum::<u32>().is_multiple_of(2);
    let (choosing, measuring): (Vec<_>, Vec<_>) = Mutant::all().into_iter().partition(is_even);
    if args.write { rank(&choosing) } else { measure(&measuring) }
}

fn names(mutant: &Mutant, run: &Run) -> bool {
    rules_broken(run).any(|rule| mutant.answers_to(rule))
}

/// Greedily: each scenario adds the most, for its time, to those before it.
fn rank(mutants: &[Mutant]) -> Outcome {
    let suite = Suite::embedded();
    let lawful =
        Harness::new(Lawful::named("complete").ok_or("no complete node")?.factory())?.max_events(MAX_EVENTS);
    let is_quick = |scenario: &&Scenario| lawful.run(scenario).reason.is_none();
    let harnesses = mutants.iter().map(|mutant| Ok(Harness::new(mutant.factory())?.max_events(MAX_EVENTS)));
    let harnesses = harnesses.collect::<Outcome<Vec<_>>>()?;
    let caught_by = |scenario| {
        Vec::from_iter((0..mutants.len()).filter(|&it| names(&mutants[it], &harnesses[it].run(scenario))))
    };
    let mut unranked: Vec<_> = suite
        .scenarios()
        .par_iter()
        .filter(is_quick)
        .map(|scenario| (scenario, caught_by(scenario)))
        .collect();

    let (mut worth, mut ranking) = (vec![1.0; mutants.len()], String::new());
    while !unranked.is_empty() {
        let value = |(scenario, caught): &(&Scenario, Vec<usize>)| {
            caught.iter().map(|&it| worth[it]).sum::<f64>() / cost(scenario)
        };
        let best = (0..unranked.len()).min_by(|&a, &b| value(&unranked[b]).total_cmp(&value(&unranked[a])));
        let (scenario, caught) = unranked.remove(best.unwrap_or_default());
        caught.iter().for_each(|&it| worth[it] *= WORTH_AGAIN);
        ranking.extend([scenario.id.as_str(), "\n"]);
    }
    fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(RANKING), &ranking)?;
    println!("Ranked {} scenarios by {} mutants.", ranking.lines().count(), mutants.len());
    Ok(true)
}

fn cost(scenario: &Scenario) -> f64 {
    let steps = Vec::from_iter(scenario.steps.iter().map(|step| serde_json::json!(step)));
    let kills = steps.iter().filter(|step| KILLS.iter().any(|verb| step.get(verb).is_some()));
    RUN_MS + STEP_MS * steps.len() as f64 + START_MS * kills.count() as f64
}

fn measure(mutants: &[Mutant]) -> Outcome {
    let suite = Suite::embedded();
    let trial = |mutant: &Mutant| {
        let harness = Harness::new(mutant.factory())?.jobs(1).strict(true);
        let report = harness.run_suite(&harness.smoke(&suite));
        let mut rules = report.violations.iter().filter_map(|violation| violation.rule.rule());
        Ok((rules.any(|rule| mutant.answers_to(rule)), report.verdict == Verdict::Fail))
    };
    let trials = mutants.par_iter().map(trial).collect::<Outcome<Vec<_>>>()?;
    let (named, failed) = (trials.iter().filter(|it| it.0).count(), trials.iter().filter(|it| it.1).count());
    let (total, percent) = (trials.len(), 100 * named / trials.len());
    println!(
        "Of {total} mutants that had no part in choosing it, the sample fails {failed} and names the right rule for \
         {named}: {percent}% (target: {MUST_NAME_PERCENT}%)."
    );
    Ok(percent >= MUST_NAME_PERCENT)
}
