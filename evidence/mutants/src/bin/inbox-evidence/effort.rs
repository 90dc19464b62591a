//! `cargo xtask mutants --effort`: how much work seeds need to catch each mutant.

use std::{cmp::Reverse, collections::BinaryHeap};

use inbox_conformance::Harness;
use inbox_mutants::Mutant;
use rayon::prelude::*;

use crate::{Outcome, rules_broken};

const RANGES: u64 = 20;
/// Range `n` starts at `n` times this, clear of the seeds that the other checks use.
const STRIDE: u64 = 1_000_000;

/// A search through one range of seeds. Searches are ordered by what they have cost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Search {
    inputs: u64,
    seeds: u64,
    range: u64,
    caught: bool,
}

/// Prints the median search of each mutant, hardest first.
pub fn run(mutants: &[Mutant], seeds: u64) -> Outcome {
    let rows = mutants.par_iter().map(|mutant| Ok((median_search(mutant, seeds)?, mutant)));
    let mut rows = rows.collect::<Outcome<Vec<_>>>()?;
    rows.sort_by_key(|(search, _)| Reverse(search.inputs));
    println!("{:>9} {:>5}  {:<8} mutant", "inputs", "seeds", "rule");
    for (search, mutant) in &rows {
        let inputs = format!("{}{}", if search.caught { "" } else { ">" }, search.inputs);
        println!("{inputs:>9} {:>5}  {:<8} {}", search.seeds, mutant.rule, mutant.name());
    }
    let logs = rows.iter().map(|(search, _)| (search.inputs.max(1) as f64).ln());
    let mean = (logs.sum::<f64>() / rows.len() as f64).exp();
    println!("\nMedian {} inputs, geometric mean {mean:.0}.", rows[rows.len() / 2].0.inputs);
    if rows.iter().any(|(search, _)| !search.caught) {
        println!(
            "`>` marks a lower bound: a range ran out after {seeds} seeds, before half of them had a catch."
        );
    }
    Ok(true)
}

/// The upper median of the searches. The cheapest one always goes on first, so they finish in the order
/// of their cost, and the dearer half never has to.
fn median_search(mutant: &Mutant, seeds: u64) -> Outcome<Search> {
    let harness = Harness::new(mutant.factory())?;
    let start = |range| Reverse(Search { inputs: 0, seeds: 0, range, caught: false });
    let mut searches: BinaryHeap<_> = (1..=RANGES).map(start).collect();
    let mut finished = 0;
    while let Some(Reverse(mut search)) = searches.pop() {
        finished += u64::from(search.caught);
        if finished > RANGES / 2 || !search.caught && search.seeds >= seeds {
            return Ok(search);
        }
        if !search.caught {
            let run = harness.run_seed(search.range * STRIDE + search.seeds);
            search.caught = rules_broken(&run).any(|rule| mutant.answers_to(rule));
            (search.inputs, search.seeds) = (search.inputs + run.inputs, search.seeds + 1);
            searches.push(Reverse(search));
        }
    }
    unreachable!("the loop returns before half of the searches are taken off")
}
