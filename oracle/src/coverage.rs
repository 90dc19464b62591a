//! How often each rule was put to the test.

use inbox_protocol::RuleId;

/// How often each rule was put to the test: the node broke it, or did something that a node without it
/// would not have done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage([u64; RuleId::ALL.len()]);

impl Default for Coverage {
    fn default() -> Self {
        Self([0; RuleId::ALL.len()])
    }
}

impl Coverage {
    /// The count for `rule`.
    pub fn of(&self, rule: impl Into<RuleId>) -> u64 {
        self.0[rule.into().index()]
    }

    /// Adds the counts of another trace.
    pub fn add(&mut self, other: &Self) {
        for (sum, count) in self.0.iter_mut().zip(other.0) {
            *sum += count;
        }
    }

    /// Counts `times` more tests of `rule`.
    pub fn count(&mut self, rule: impl Into<RuleId>, times: u64) {
        self.0[rule.into().index()] += times;
    }

    /// Takes back all credit for `rule`.
    pub fn withdraw(&mut self, rule: impl Into<RuleId>) {
        self.0[rule.into().index()] = 0;
    }
}
