//! A scenario as YAML, both ways.

use std::collections::BTreeMap;

use inbox_simulator::scenario::{Invalid, SCENARIO_VERSION, Scenario, Step};
use serde::{Deserialize, Serialize, Serializer, de::IgnoredAny};
use serde_json::Value;
use serde_saphyr::{DoubleQuoted, FlowMap, FlowSeq, Location, Spanned};

use crate::{FileError, suggest, yaml};

/// Parses and validates the text of `file`.
pub(crate) fn from_yaml(file: &str, text: &str) -> Result<Scenario, FileError> {
    // A scenario refuses an unknown version itself, so a good file is parsed only once.
    let scenario: Scenario = yaml::parse(file, text)
        .map_err(|error| yaml::version_error(file, text, SCENARIO_VERSION).unwrap_or(error))?;
    scenario.validate().map_err(|invalid| {
        let candidates = invalid.candidates.iter().map(String::as_str);
        let hint = invalid.word.as_deref().map(|word| suggest::did_you_mean(word, candidates));
        let error = FileError::new(file, format!("{invalid}{}", hint.unwrap_or_default()));
        FileError { place: place_of(&invalid, text), ..error }
    })?;
    Ok(scenario)
}

/// Validation sees a parsed scenario, so the text is read again for the place.
fn place_of(invalid: &Invalid, text: &str) -> Option<(u64, u64)> {
    #[derive(Deserialize)]
    struct Steps {
        steps: Vec<Spanned<IgnoredAny>>,
    }
    let start = match invalid.step {
        Some(step) => yaml::parse::<Steps>("", text).ok()?.steps.get(step)?.referenced,
        None => {
            yaml::parse::<BTreeMap<String, Spanned<IgnoredAny>>>("", text).ok()?.get(invalid.key)?.referenced
        }
    };
    // A name is a value in a step, and can be a key elsewhere, as in `clocks`.
    let can_be_key = invalid.step.is_none();
    let of_word = invalid.word.as_deref().and_then(|word| find_word(text, start, word, can_be_key));
    Some(of_word.unwrap_or((start.line(), start.column())))
}

/// The line and column at which `word` next stands alone.
fn find_word(text: &str, from: Location, word: &str, can_be_key: bool) -> Option<(u64, u64)> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    lines.skip_while(|(number, _)| *number < from.line()).find_map(|(number, line)| {
        let (at, _) = line.match_indices(word).find(|&(at, _)| {
            let (before, after) = (&line[..at], &line[at + word.len()..]);
            !before.ends_with(in_word)
                && !after.starts_with(in_word)
                && (can_be_key || !after.starts_with(':'))
        })?;
        Some((number, line[..at].chars().count() as u64 + 1))
    })
}

/// The scenario as a file that [`Suite::load`](crate::Suite::load) reads, with a line for each step.
pub fn to_yaml(scenario: &Scenario) -> String {
    let mut head = to_value(scenario);
    if let Value::Object(fields) = &mut head {
        fields.shift_remove("steps");
    }
    let steps: String = scenario.steps.iter().map(|step| format!("\n  - {}", step_line(step))).collect();
    format!("{}steps:{}\n", write(&head), if steps.is_empty() { " []" } else { &steps })
}

/// A step as it is written in a file.
pub(crate) fn step_line(step: &Step) -> String {
    write(&to_value(step)).trim_end().to_owned()
}

fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("every key in a scenario is a string")
}

/// A line for each entry of `value`.
fn write(value: &Value) -> String {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(&Entries(value), options).expect("JSON can be written as YAML")
}

struct Entries<'a>(&'a Value);

struct OneLine<'a>(&'a Value);

impl Serialize for Entries<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Object(entries) => serializer.collect_map(entries.iter().map(|(k, v)| (k, OneLine(v)))),
            word => word.serialize(serializer),
        }
    }
}

impl Serialize for OneLine<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Object(_) => FlowMap(Entries(self.0)).serialize(serializer),
            Value::Array(items) => FlowSeq(Vec::from_iter(items.iter().map(OneLine))).serialize(serializer),
            // The library leaves Unicode white space unquoted, and then trims it when it reads.
            Value::String(text) if text.trim() != text => DoubleQuoted(text).serialize(serializer),
            scalar => scalar.serialize(serializer),
        }
    }
}
