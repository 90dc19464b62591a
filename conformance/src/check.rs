//! The names under which a run can fail.

use std::{borrow::Cow, fmt, str::FromStr, sync::LazyLock};

use inbox_protocol::{Rule, RuleId};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::suggest;

/// Something that a run is held to. [`Check::rule`] and `From<RuleId>` serve both kinds of rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Check {
    /// A rule of the contract's core.
    Rule(Rule),
    /// An `expect` or `await` step of the scenario.
    Expectation,
    /// The scenario's `covers` list. It is only ever a warning.
    Covers,
    /// The stored receipt story.
    Snapshot,
    /// A rule that a feature brings.
    #[non_exhaustive]
    FeatureRule {
        /// Never one of the core.
        rule: RuleId,
    },
}

static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Check::all().map(Check::as_str).collect());

impl Check {
    fn all() -> impl Iterator<Item = Self> {
        RuleId::ALL.iter().copied().map(Self::from).chain([Self::Expectation, Self::Covers, Self::Snapshot])
    }

    /// The rule, if it is one.
    pub fn rule(self) -> Option<RuleId> {
        match self {
            Self::Rule(rule) => Some(rule.into()),
            Self::FeatureRule { rule } => Some(rule),
            Self::Expectation | Self::Covers | Self::Snapshot => None,
        }
    }

    /// The rule's id, or `expectation`, `covers` or `snapshot`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Rule(rule) => rule.as_str(),
            Self::FeatureRule { rule } => rule.as_str(),
            Self::Expectation => "expectation",
            Self::Covers => "covers",
            Self::Snapshot => "snapshot",
        }
    }

    /// A pattern for each spelling that is read: any case, with or without the † of a scorecard.
    pub(crate) fn spellings() -> String {
        let any_case = |c: char| match c.is_ascii_alphabetic() {
            true => format!("[{}{}]", c.to_ascii_uppercase(), c.to_ascii_lowercase()),
            false => c.to_string(),
        };
        let names = NAMES.iter().map(|name| String::from_iter(name.chars().map(any_case)));
        format!("^({})[† ]*$", Vec::from_iter(names).join("|"))
    }
}

impl From<RuleId> for Check {
    fn from(rule: RuleId) -> Self {
        rule.core().map_or(Self::FeatureRule { rule }, Self::Rule)
    }
}

impl From<Rule> for Check {
    fn from(rule: Rule) -> Self {
        Self::Rule(rule)
    }
}

impl PartialEq<RuleId> for Check {
    fn eq(&self, rule: &RuleId) -> bool {
        self.rule() == Some(*rule)
    }
}

impl PartialEq<Rule> for Check {
    fn eq(&self, rule: &Rule) -> bool {
        *self == Self::Rule(*rule)
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Check {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl FromStr for Check {
    type Err = String;

    /// In any case, and with or without the † that a scorecard prints. The error says what was probably meant.
    fn from_str(word: &str) -> Result<Self, String> {
        let word = word.trim_end_matches(['†', ' ']);
        let check = Self::all().find(|check| check.as_str().eq_ignore_ascii_case(word));
        check.ok_or_else(|| suggest::unknown("rule", word, &NAMES))
    }
}

impl<'de> Deserialize<'de> for Check {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

impl JsonSchema for Check {
    fn schema_name() -> Cow<'static, str> {
        "Check".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": *NAMES })
    }
}
