//! Mutants that the generator is never tuned against. They show whether a gain on the others is general.

use super::{Mutant, Origin};

pub fn all() -> Vec<Mutant> {
    let mutants: [Mutant; 0] = [];
    mutants.into_iter().map(|mutant| Mutant { origin: Origin::HeldOut, ..mutant }).collect()
}
