//! A quick sample of the suite.

use std::{collections::HashMap, sync::LazyLock};

use inbox_simulator::TWIST_MARK;

use crate::{Harness, Suite, Twist};

/// The most scenarios in a sample.
const SIZE: usize = 30;

/// Scenarios, some with a twist, those that catch the most for their time first. `cargo xtask smoke --write`
/// measures that.
const RANKING: &str = include_str!("smoke.txt");

static RANKS: LazyLock<HashMap<&str, (usize, Option<Twist>)>> = LazyLock::new(|| {
    let entry = |(rank, line): (usize, &'static str)| {
        let (id, twist) = line.split_once(TWIST_MARK).unwrap_or((line, ""));
        (id, (rank, Twist::from_name(twist)))
    };
    RANKING.lines().enumerate().map(entry).collect()
});

/// The twist under which the embedded scenario with this id catches the most, if it is ranked with one.
pub(crate) fn best_twist(id: &str) -> Option<Twist> {
    RANKS.get(id)?.1
}

impl Harness {
    /// The 30 scenarios of `suite` that apply to these nodes and catch the most, or all that apply if they are fewer.
    /// Each is played once: as it is, or under the one twist with which it catches more.
    pub fn smoke(&self, suite: &Suite) -> Suite {
        let rank = |id: &str| RANKS.get(id).map_or(usize::MAX, |&(rank, _)| rank);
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
        let is_gone = |line: &&str| {
            let id = line.split(TWIST_MARK).next().unwrap();
            suite.scenarios().iter().all(|scenario| scenario.id != id)
                || (id != *line && best_twist(id).is_none())
        };
        assert_eq!(
            Vec::from_iter(RANKING.lines().filter(is_gone)),
            [""; 0],
            "run `cargo xtask smoke --write`"
        );
    }
}
