//! Held-out mutants: reductions of public bug reports, written without sight of the scenarios, the
//! generator, the oracle or the other mutants, and not tuned by running them. They measure; they gate nothing.

mod agents;
mod jobs;
mod relays;

use super::{Mutant, Origin};

pub fn all() -> Vec<Mutant> {
    let groups =
        [agents::delivery, agents::turns, jobs::keys, jobs::queues, relays::arrivals, relays::outbound];
    groups.iter().flat_map(|group| group()).map(|mutant| Mutant { origin: Origin::Fresh, ..mutant }).collect()
}
