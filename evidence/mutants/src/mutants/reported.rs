//! Reductions of public bug reports.

mod agents;
mod queues;

use super::{Mutant, Origin};

pub fn all() -> Vec<Mutant> {
    let groups = [agents::delivery, agents::turns, queues::identity, queues::limits, queues::deadlines];
    groups.iter().flat_map(|group| group()).map(|mutant| Mutant { origin: Origin::Field, ..mutant }).collect()
}
