//! `cargo xtask smoke`: ranks the suite for `run --smoke` on one half of the mutants, and measures it on the other.

use std::{fs, path::Path};

use inbox_conformance::{Harness, Run, Scenario, Suite, Twist, Verdict};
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

/// How many scenarios are tried under twists, and how far down the ranking a twist can stand.
const TRIED_TWISTED: usize = 90;
const RANKED_TWISTED: usize = 40;
/// Tried beside the mixes: those that each put a whole profile or feature to work.
const BROAD_TWISTS: [&str; 6] =
    ["keyed", "watched", "looking-back", "latecomers", "restarts", "twice-restarted"];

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

/// A scenario, as it is or under a twist, and the mutants that it names.
#[derive(Clone)]
struct Candidate<'a> {
    scenario: &'a Scenario,
    twist: Option<Twist>,
    cost: f64,
    caught: Vec<usize>,
}

/// The scenarios are ranked as they are. Those near the top are then tried under twists, and all are ranked again.
fn rank(mutants: &[Mutant]) -> Outcome {
    let suite = Suite::embedded();
    let lawful =
        Harness::new(Lawful::named("complete").ok_or("no complete node")?.factory())?.max_events(MAX_EVENTS);
    let harnesses = mutants.iter().map(|mutant| Ok(Harness::new(mutant.factory())?.max_events(MAX_EVENTS)));
    let harnesses = harnesses.collect::<Outcome<Vec<_>>>()?;
    let measure = |(scenario, twist): (_, Option<Twist>)| {
        let told_to = |harness: &Harness| twist.and_then(|twist| harness.twist(scenario, twist));
        let told = if twist.is_some() { told_to(&lawful)? } else { Scenario::clone(scenario) };
        let is_caught = |&it: &usize| {
            names(&mutants[it], &harnesses[it].run(told_to(&harnesses[it]).as_ref().unwrap_or(scenario)))
        };
        let caught = || (0..mutants.len()).filter(is_caught).collect();
        lawful.run(&told).reason.is_none().then(|| Candidate {
            scenario,
            twist,
            cost: cost(&told),
            caught: caught(),
        })
    };
    let mut candidates: Vec<_> =
        suite.scenarios().par_iter().map(|it| (it, None)).filter_map(measure).collect();
    let is_broad = |twist: &&Twist| twist.name().starts_with("mix-") || BROAD_TWISTS.contains(&twist.name());
    let best = greedily(candidates.clone(), mutants.len()).into_iter().take(TRIED_TWISTED);
    let twisted =
        best.flat_map(|it| Twist::ALL.iter().filter(is_broad).map(move |&twist| (it.scenario, Some(twist))));
    candidates.par_extend(Vec::from_iter(twisted).into_par_iter().filter_map(measure));

    let ranking = greedily(candidates, mutants.len());
    let lines = ranking.iter().map(|Candidate { scenario, twist, .. }| match twist {
        Some(twist) => format!("{}+{}\n", scenario.id, twist.name()),
        None => format!("{}\n", scenario.id),
    });
    fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(RANKING), String::from_iter(lines))?;
    println!("Ranked {} scenarios by {} mutants.", ranking.len(), mutants.len());
    Ok(true)
}

/// Each adds the most, for its time, to those before it. A scenario stands once.
fn greedily(mut unranked: Vec<Candidate>, mutants: usize) -> Vec<Candidate> {
    let (mut worth, mut ranking) = (vec![1.0; mutants], Vec::new());
    loop {
        let value = |it: &Candidate| it.caught.iter().map(|&mutant| worth[mutant]).sum::<f64>() / it.cost;
        let Some(best) = unranked.iter().min_by(|a, b| value(b).total_cmp(&value(a))).cloned() else {
            return ranking;
        };
        best.caught.iter().for_each(|&mutant| worth[mutant] *= WORTH_AGAIN);
        unranked.retain(|it| {
            it.scenario.id != best.scenario.id && (it.twist.is_none() || ranking.len() < RANKED_TWISTED)
        });
        ranking.push(best);
    }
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
