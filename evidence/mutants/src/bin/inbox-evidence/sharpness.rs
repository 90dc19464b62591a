//! `cargo xtask mutants`: what the suite and the seeds catch.

use std::{collections::BTreeSet, num::NonZero};

use glob::Pattern;
use inbox_conformance::{
    Check, Harness, Scenario, Suite,
    protocol::{Level, RuleId},
};
use inbox_mutants::Mutant;
use rayon::prelude::*;

use crate::{Outcome, example, example_of, rules_broken, select, shrink, suite};

const SEEDS_MUST_CATCH_PERCENT: usize = 95;
const MAX_MEDIAN_STEPS: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Only the mutants whose name, rule, origin or group (`profiles` or `features`) matches one of these globs
    filters: Vec<Pattern>,
    /// Print the names, origins and rules, and run nothing
    #[arg(long, conflicts_with = "show")]
    list: bool,
    /// Also print each shrunk scenario, with its findings
    #[arg(long)]
    show: bool,
    /// Replay each scenario under every twist
    #[arg(long)]
    thorough: bool,
    /// How many seeds a mutant gets
    #[arg(long, default_value_t = 500)]
    seeds: u64,
    /// Check only every Nth mutant in full. Of the others, check only that the suite names them
    #[arg(long, value_name = "N", default_value_t = NonZero::<usize>::MIN)]
    sample: NonZero<usize>,
}

pub fn run(args: &Args) -> Outcome {
    // A held-out mutant is selected only by its exact name or origin.
    let asked = |word: &str| args.filters.iter().any(|filter| filter.as_str() == word);
    let mut mutants = Mutant::all();
    mutants.extend(Mutant::fresh().into_iter().filter(|it| asked(it.origin.as_str()) || asked(it.name())));
    let mutants = select(mutants, &args.filters, |mutant| {
        let features = if mutant.has_features() { "features" } else { "profiles" };
        vec![mutant.name(), mutant.rule.as_str(), mutant.origin.as_str(), features]
    })?;
    let width = mutants.iter().map(|mutant| mutant.name().len()).max().unwrap_or_default();
    if args.list {
        for mutant in &mutants {
            let rules = [mutant.rule].into_iter().chain(mutant.alternatives.iter().copied());
            let rules = rules.map(RuleId::as_str).collect::<Vec<_>>().join(" or ");
            println!("{:<width$} {:<8} {rules}", mutant.name(), mutant.origin.as_str());
        }
        return Ok(true);
    }
    let suite = suite(args.thorough);
    let measure = |(index, mutant)| Sharpness::measure(mutant, index % args.sample == 0, &suite, args);
    let results = mutants.par_iter().enumerate().map(measure);
    let results = results.collect::<Outcome<Vec<_>>>()?;
    println!("{:<8} {:<width$} {:>4} {:>5}  caught in the suite by", "rule", "mutant", "seed", "steps");
    results.iter().for_each(|result| result.print(width));
    Ok(summarise(&results, args.seeds))
}

/// One mutant, put to the suite and to the seeds.
struct Sharpness<'a> {
    mutant: &'a Mutant,
    /// Whether it was put to the seeds.
    in_full: bool,
    /// The scenario that named it rightly, with its twist, and the rule.
    by_suite: Option<(String, RuleId)>,
    /// What the suite's scenarios named in place of, or on top of, its rule, as far as they were run.
    also_named: BTreeSet<Check>,
    /// With `--show`, one scenario for each of those.
    other_examples: Vec<String>,
    by_seed: Option<Catch>,
}

struct Catch {
    seed: u64,
    /// Whether no earlier seed failed under another rule only.
    named_at_once: bool,
    steps: usize,
    example: Option<String>,
}

impl<'a> Sharpness<'a> {
    fn measure(mutant: &'a Mutant, in_full: bool, suite: &Suite, args: &Args) -> Outcome<Self> {
        let harness = Harness::new(mutant.factory())?;
        let by_seed = in_full.then(|| first_catch(mutant, &harness, args)).flatten();
        let mut result = Self {
            mutant,
            in_full,
            by_suite: None,
            also_named: BTreeSet::new(),
            other_examples: Vec::new(),
            by_seed,
        };
        let mut scenarios: Vec<&Scenario> = suite.scenarios().iter().collect();
        // The likeliest scenarios first, since a catch usually ends the search.
        scenarios.sort_by_cached_key(|scenario| {
            let covered = scenario.covered();
            (!covered.contains(&mutant.rule), !covered.into_iter().any(|rule| mutant.answers_to(rule)))
        });
        // Only a claim about what it does not break needs every scenario.
        let exhaustive = in_full && (mutant.is_pure || mutant.rule.level() == Level::Should);
        for scenario in scenarios {
            for violation in harness.run_in(suite, scenario).violations {
                match violation.rule.rule().filter(|&rule| mutant.answers_to(rule)) {
                    Some(rule) => {
                        let twist = violation.twist.map(|twist| format!("+{twist}")).unwrap_or_default();
                        result.by_suite.get_or_insert((format!("{}{twist}", scenario.id), rule));
                    }
                    None => {
                        if result.also_named.insert(violation.rule) && args.show {
                            result.other_examples.push(example_of(&harness, scenario, &violation));
                        }
                    }
                }
            }
            if result.by_suite.is_some() && !exhaustive {
                break;
            }
        }
        Ok(result)
    }

    /// What the suite said of it that is not true.
    fn false_charges(&self) -> Vec<&str> {
        let is_warning = |check: &Check| check.rule().is_some_and(|rule| rule.level() == Level::Should);
        let only_warns = self.mutant.rule.level() == Level::Should;
        let untrue = |check: &&Check| self.mutant.is_pure || only_warns && !is_warning(check);
        self.also_named.iter().filter(untrue).map(|check| check.as_str()).collect()
    }

    fn print(&self, width: usize) {
        let (seed, steps) = match &self.by_seed {
            Some(catch) => (catch.seed.to_string(), catch.steps.to_string()),
            None => (if self.in_full { "none" } else { "-" }.into(), "-".into()),
        };
        let others: Vec<_> = self.also_named.iter().map(|check| check.as_str()).collect();
        let (rule, mut suite) = match self.by_suite.clone() {
            Some((scenario, rule)) => (rule, scenario),
            None if others.is_empty() => (self.mutant.rule, "MISSED".into()),
            None => (self.mutant.rule, format!("MISNAMED as {}", others.join(", "))),
        };
        if self.by_suite.is_some() && !self.false_charges().is_empty() {
            suite += &format!(", and FALSELY CHARGED with {}", self.false_charges().join(", "));
        }
        println!("{rule:<8} {:<width$} {seed:>4} {steps:>5}  {suite}", self.mutant.name());
        if let Some(example) = self.by_seed.as_ref().and_then(|catch| catch.example.as_ref()) {
            println!("\n{example}");
        }
        if self.by_suite.is_none() || !self.false_charges().is_empty() {
            self.other_examples.iter().for_each(|example| println!("\nNamed wrongly in:\n{example}"));
        }
    }
}

fn first_catch(mutant: &Mutant, harness: &Harness, args: &Args) -> Option<Catch> {
    let mut named_at_once = true;
    (0..args.seeds).find_map(|seed| {
        let run = harness.run_seed(seed);
        let Some(rule) = rules_broken(&run).find(|&rule| mutant.answers_to(rule)) else {
            named_at_once &= run.violations.is_empty();
            return None;
        };
        let shrunk = shrink(harness, &harness.generate(seed), rule);
        let example = args.show.then(|| example(harness, &shrunk));
        Some(Catch { seed, named_at_once, steps: shrunk.steps.len(), example })
    })
}

/// Prints each figure beside its target, and says whether all are met.
fn summarise(results: &[Sharpness], seeds: u64) -> bool {
    let (total, seeded) = (results.len(), results.iter().filter(|result| result.in_full).count());
    let by_suite = results.iter().filter(|it| it.by_suite.is_some() && it.false_charges().is_empty()).count();
    let catches: Vec<_> = results.iter().filter_map(|result| result.by_seed.as_ref()).collect();
    let (by_seeds, at_once) = (catches.len(), catches.iter().filter(|catch| catch.named_at_once).count());
    let mut steps: Vec<_> = catches.iter().map(|catch| catch.steps).collect();
    steps.sort_unstable();
    let (median, longest) = (steps.get(by_seeds / 2).map_or(0, |&n| n), steps.last().map_or(0, |&n| n));
    let figures = [
        (
            by_suite == total,
            format!("The suite names the right rule for {by_suite} of {total} (target: all)."),
        ),
        (
            by_seeds * 100 >= seeded * SEEDS_MUST_CATCH_PERCENT,
            format!(
                "Seeds 0..{seeds} do for {by_seeds} of {seeded} (target: {SEEDS_MUST_CATCH_PERCENT}%), \
                 for {at_once} in the first seed that fails."
            ),
        ),
        (
            median <= MAX_MEDIAN_STEPS,
            format!(
                "The median shrunk scenario has {median} steps (target: at most {MAX_MEDIAN_STEPS}), \
                 and the longest {longest}."
            ),
        ),
    ];
    println!();
    figures.iter().for_each(|(met, figure)| println!("{:<6} {figure}", if *met { "met" } else { "MISSED" }));
    figures.iter().all(|(met, _)| *met)
}
