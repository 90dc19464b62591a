//! A quick sample of the suite.

use std::collections::HashMap;

use crate::{Harness, Suite};

/// The most scenarios in a sample.
const SIZE: usize = 30;

/// Ids of scenarios, those that catch the most for their time first. `cargo xtask smoke --write` measures that.
const RANKING: &str = include_str!("smoke.txt");

impl Harness {
    /// The 30 scenarios of `suite` that apply to these nodes and catch the most, or all that apply if they are fewer.
    /// They get no twists.
    pub fn smoke(&self, suite: &Suite) -> Suite {
        let ranks = HashMap::<_, _>::from_iter(RANKING.lines().zip(0..));
        let rank = |id: &str| ranks.get(id).copied().unwrap_or(usize::MAX);
        let applying = suite.scenarios().iter().enumerate().filter(|(_, scenario)| self.applies(scenario));
        let mut chosen = Vec::from_iter(applying.map(|(position, scenario)| (rank(&scenario.id), position)));
        chosen.sort_unstable();
        chosen.truncate(SIZE);
        let mut sample = suite.clone();
        sample.retain(|position, _| chosen.iter().any(|&(_, chosen)| chosen == position));
        (sample.whole, sample.is_sample) = (false, true);
        sample
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ranking_names_scenarios_of_the_suite() {
        let suite = Suite::embedded();
        let is_gone = |id: &&str| suite.scenarios().iter().all(|scenario| scenario.id != *id);
        assert_eq!(
            Vec::from_iter(RANKING.lines().filter(is_gone)),
            [""; 0],
            "run `cargo xtask smoke --write`"
        );
    }
}
