//! Held-out mutants: reductions of public bug reports, written without sight of the scenarios, the
//! generator, the oracle or the other mutants, and not tuned by running them. They measure; they gate nothing.

mod agents;
mod queues;

use super::{Mutant, Origin};

pub fn all() -> Vec<Mutant> {
    let groups = [agents::delivery, agents::turns, queues::identity, queues::limits, queues::deadlines];
    groups.iter().flat_map(|group| group()).map(|mutant| Mutant { origin: Origin::Fresh, ..mutant }).collect()
}
