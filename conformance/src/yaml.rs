//! Reads the YAML files that people write, within limits, and says where one is wrong.

use std::{fmt, fs::File, io::Read, path::Path};

use inbox_view::{escape, shorten};
use serde::{Deserialize, de::DeserializeOwned};
use serde_saphyr::{Location, MessageFormatter, Spanned, UserMessageFormatter, budget::BudgetBreach};

use crate::suggest::unknown;

const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_DEPTH: usize = 64;
// These two are counted with aliases expanded.
const MAX_VALUES: usize = 1_000_000;
const MAX_TEXT_BYTES: usize = 64 << 20;

/// A file that cannot be used: where, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct FileError {
    /// The file's name.
    pub file: String,
    /// The line and the column, counted from 1.
    pub place: Option<(u64, u64)>,
    /// What is wrong.
    pub cause: String,
}

impl FileError {
    pub(crate) fn new(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { file: file.to_string(), place: None, cause: cause.to_string() }
    }

    pub(crate) fn at(self, location: Location) -> Self {
        Self { place: Some((location.line(), location.column())), ..self }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", escape(&self.file))?;
        if let Some((line, column)) = self.place {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", escape(&shorten(&self.cause, 600)))
    }
}

/// The text of a file. One byte past the limit is read, so that an endless file is refused too.
pub(crate) fn read(path: &Path) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| FileError::new(path.display(), error))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(FileError::new(
            path.display(),
            format!("over the limit of {} MiB", MAX_FILE_BYTES >> 20),
        ));
    }
    String::from_utf8(bytes)
        .map_err(|error| FileError::new(path.display(), format!("save the file as UTF-8: {error}")))
}

/// Parses a file whose format has versions up to `newest`.
pub(crate) fn parse_versioned<T: DeserializeOwned>(
    file: &str,
    text: &str,
    newest: u32,
) -> Result<T, FileError> {
    version_error(file, text, newest).map_or_else(|| parse(file, text), Err)
}

/// It outranks any other error, since a newer file may well have keys that are unknown here.
pub(crate) fn version_error(file: &str, text: &str, newest: u32) -> Option<FileError> {
    #[derive(Deserialize)]
    struct Head {
        version: Spanned<u32>,
    }
    let Head { version } = parse(file, text).ok()?;
    let is_known = (1..=newest).contains(&version.value);
    (!is_known).then(|| FileError::new(file, unknown_version(version.value, newest)).at(version.referenced))
}

pub(crate) fn unknown_version(found: u32, newest: u32) -> String {
    let advice = if found > newest { ": upgrade inbox-conformance" } else { "" };
    format!("the file has version {found}, and this tool reads version {newest}{advice}")
}

pub(crate) fn parse<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, FileError> {
    let options = serde_saphyr::options! {
        // A session can be called `no` or `007`.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_VALUES,
            max_events: 2 * MAX_VALUES,
            max_aliases: MAX_VALUES,
            max_anchors: MAX_VALUES,
            max_recorded_anchor_events: 2 * MAX_VALUES,
            max_total_scalar_bytes: MAX_TEXT_BYTES,
            max_recorded_anchor_bytes: MAX_TEXT_BYTES,
            max_buffered_comment_events: MAX_VALUES,
            max_merge_keys: MAX_VALUES,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let mut described = FileError::new(file, cause(error.original_error()));
        let Some(location) = error.location() else { return described };
        let line = (1..).zip(text.lines()).find(|(number, _)| *number == location.line());
        if line.is_some_and(|(_, line)| line.contains('\u{a0}')) {
            described.cause += " (the line has a no-break space, which YAML does not take for a space)";
        }
        described.at(location)
    })
}

/// The parser's own words are kept where they mean something to a person who is not writing Rust.
fn cause(error: &serde_saphyr::Error) -> String {
    use serde_saphyr::Error;
    match error {
        Error::SerdeUnknownField { field, expected, .. } => unknown("key", field, expected),
        Error::SerdeUnknownVariant { variant, expected, .. } => unknown("word", variant, expected),
        Error::Eof { .. } => "the file is empty, or ends too soon".into(),
        Error::Unexpected { expected: "mapping start", .. } => {
            "expected keys and values: {key: value}".into()
        }
        Error::Unexpected { expected: "sequence start", .. } => "expected a list: [x, y]".into(),
        Error::NullIntoString { .. } => "a value is missing; the word null needs quotes".into(),
        Error::InvalidScalar { ty, .. } if ty.starts_with('u') => {
            "expected a whole number in its range, without quotes".into()
        }
        Error::ExpectedMappingEndAfterEnumVariantValue { .. } => {
            "a step has one verb: begin the next with `- `, or indent this key under the verb".into()
        }
        Error::SerdeInvalidType { unexpected, .. } if unexpected == "unit variant" => {
            "this step needs a colon and a value".into()
        }
        Error::UnexpectedValueForUnitEnumVariant { .. } => "this step takes no value".into(),
        Error::UnknownAnchor { .. } => {
            "no anchor has this name; a text that begins with `*` needs quotes".into()
        }
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            format!("nested deeper than the limit of {MAX_DEPTH} levels")
        }
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => format!(
            "over the limit of {MAX_VALUES} values or {} MiB of text, with aliases expanded",
            MAX_TEXT_BYTES >> 20
        ),
        _ => UserMessageFormatter.format_message(error).into_owned(),
    }
}
