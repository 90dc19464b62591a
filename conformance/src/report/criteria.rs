//! The six acceptance criteria, with which every form of the report opens.

use inbox_protocol::{Feature, RuleId};
use schemars::JsonSchema;
use serde::Serialize;

use super::RuleStatus;

/// Each, and what it asks in a few words.
pub(super) const CRITERIA: [(RuleId, &str); 6] = [
    (RuleId::Ac1, "Busy + `immediate` is rejected"),
    (RuleId::Ac2, "Busy + `now` is queued and downgraded"),
    (RuleId::Ac3, "Idle + `now` or `immediate` is delivered at once"),
    (RuleId::Ac4, "`after_turn` is queued in every state"),
    (RuleId::Ac5, "A repeated key makes no second message"),
    (RuleId::Ac6, "Every request gets one true receipt"),
];

/// The word on one acceptance criterion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Criterion {
    /// It was put to the test, and held.
    Holds,
    /// It was broken, be it as a baseline lists.
    Fails,
    /// The node declares nothing that brings it.
    NotClaimed,
    /// It is claimed, and no run put it to the test.
    NotExercised,
    /// It held, and the adapter takes care of it for the runtime.
    Shimmed,
}

impl Criterion {
    pub(super) fn of(status: RuleStatus) -> Self {
        match status {
            RuleStatus::Passed => Self::Holds,
            RuleStatus::Failed | RuleStatus::Known | RuleStatus::Warned => Self::Fails,
            RuleStatus::NotDeclared => Self::NotClaimed,
            RuleStatus::NotExercised => Self::NotExercised,
            RuleStatus::Shimmed => Self::Shimmed,
        }
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::NotClaimed => "not claimed",
            Self::NotExercised => "not exercised",
            Self::Shimmed => "shimmed",
        }
    }

    /// The end of a line that says how a node would claim `rule`, if it does not.
    pub(super) fn advice(self, rule: RuleId) -> String {
        match rule.parts() {
            _ if self != Self::NotClaimed => String::new(),
            parts if parts == Feature::ALL => " (needs any feature)".to_owned(),
            parts => {
                format!(" (needs {})", Vec::from_iter(parts.iter().map(|it| format!("`{it}`"))).join(" or "))
            }
        }
    }
}
