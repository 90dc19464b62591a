//! A failed check, and words for it.

use std::fmt::Display;

use inbox_protocol::open::{Level, Message, RuleId, shorten};

use crate::verdict::Overdue;

/// How much of a text a finding quotes.
const SHOWN_CHARS: usize = 40;

/// A failed check.
pub(crate) struct Breach {
    pub rule: RuleId,
    pub expected: String,
    pub seen: String,
    pub overdue: Option<Box<Overdue>>,
}

pub(crate) type Check = Result<(), Breach>;

impl Breach {
    pub fn new(rule: RuleId, expected: impl Into<String>, seen: impl Into<String>) -> Self {
        Self { rule, expected: expected.into(), seen: seen.into(), overdue: None }
    }

    pub fn is_must(&self) -> bool {
        self.rule.level() == Level::Must
    }
}

/// Fails a check.
pub(crate) fn breach(rule: RuleId, expected: impl Into<String>, seen: impl Into<String>) -> Check {
    Err(Breach::new(rule, expected, seen))
}

/// Checks that a message's field has this value, or is absent too.
pub(crate) fn same_field<T: PartialEq + Display>(
    rule: RuleId,
    name: &str,
    expected: Option<&T>,
    given: Option<&T>,
) -> Check {
    if expected == given {
        return Ok(());
    }
    breach(rule, format!("`{name}` is {}", shown(expected)), format!("it is {}", shown(given)))
}

/// Checks that a field is as it was when the message was taken. One that was absent may be filled in.
pub(crate) fn kept_field<T: PartialEq + Display>(
    rule: RuleId,
    name: &str,
    taken: Option<&T>,
    given: Option<&T>,
) -> Check {
    same_field(rule, name, taken.or(given), given)
}

/// The same as [`same_field`], for a field of a feature. `read` is its value in `given`, if it has the right type.
pub(crate) fn same_feature_field<T: PartialEq + Display>(
    rule: RuleId,
    name: &str,
    expected: Option<T>,
    given: &Message,
    read: Option<T>,
) -> Check {
    match given.unknown.get(name).filter(|value| read.is_none() && !value.is_null()) {
        Some(other) => {
            let seen = format!("it is `{}`", shorten(&other.to_string(), SHOWN_CHARS));
            breach(rule, format!("`{name}` is {}", shown(expected.as_ref())), seen)
        }
        None => same_field(rule, name, expected.as_ref(), read.as_ref()),
    }
}

/// The start of a text, quoted, for a finding.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// A field's value for a finding.
pub(crate) fn shown(value: Option<&impl Display>) -> String {
    value.map_or_else(|| "missing".to_owned(), |value| format!("`{value}`"))
}
