//! What a run can break, and the account that a report gives of it.

use std::{borrow::Cow, fmt, iter, str::FromStr, sync::LazyLock};

use inbox_oracle::{Evidence, Finding};
use inbox_protocol::{EventKind, Level, MachineId, MessageId, Ready, Rule};
use inbox_view::{describe, escape, shorten};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::suggest;

/// Nodes choose what is quoted, so it is cut to this many characters.
pub(crate) const MAX_QUOTE: usize = 2_000;

/// Something that a run is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Check {
    /// A rule of the contract.
    Rule(Rule),
    /// An `expect` or `await` step of the scenario.
    Expectation,
    /// The scenario's `covers` list. It is only ever a warning.
    Covers,
    /// The stored receipt story.
    Snapshot,
}

static CHECK_NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Check::all().map(Check::as_str).collect());

impl Check {
    fn all() -> impl Iterator<Item = Self> {
        Rule::ALL.iter().copied().map(Self::Rule).chain([Self::Expectation, Self::Covers, Self::Snapshot])
    }

    /// The rule's id, or `expectation`, `covers` or `snapshot`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Rule(rule) => rule.as_str(),
            Self::Expectation => "expectation",
            Self::Covers => "covers",
            Self::Snapshot => "snapshot",
        }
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
        check.ok_or_else(|| suggest::unknown("rule", word, &CHECK_NAMES))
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
        json_schema!({ "type": "string", "enum": *CHECK_NAMES })
    }
}

/// One thing that one run broke.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Violation {
    /// The rule's id, or `expectation`, `covers` or `snapshot`.
    pub rule: Check,
    /// `should` is a warning, unless the run is strict. `covers` is one even then.
    pub level: Level,
    /// The run: a scenario's id, `seed-N`, or the name of a trace.
    pub scenario: String,
    /// What was expected and what was seen, in one line.
    pub message: String,
    /// The seed, for a generated run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The rule's words in the contract.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule_text: Option<&'static str>,
    /// What the scenario sets out to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// The scenario's step that was not met: its number from 1, and its text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// The machine whose node is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<MachineId>,
    /// That node's name and version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// The message concerned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<MessageId>,
    /// What was asked for.
    pub expected: String,
    /// What happened.
    pub seen: String,
    /// The events that led there, oldest first. The last is the one at which it showed.
    pub events: Vec<EventLine>,
    /// The start of the line that a node wrote in place of a reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    /// The end of that node's standard error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// How a receipt story differs from its snapshot, as a unified diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The baseline's reason, if it lists this failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
    /// A shell command that repeats the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Option<String>,
}

/// What a violation means for its run, the gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Weight {
    Failure,
    Warning,
    Known,
}

impl Weight {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Failure => "FAIL",
            Self::Warning => "WARN",
            Self::Known => "KNOWN",
        }
    }
}

/// An event, for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct EventLine {
    /// How many events of the trace came before it.
    pub index: usize,
    /// Its time, machine, input and outputs.
    pub text: String,
}

impl From<&Evidence> for EventLine {
    fn from(evidence: &Evidence) -> Self {
        Self { index: evidence.index, text: describe(&evidence.event) }
    }
}

impl Violation {
    pub(crate) fn new(rule: Check, scenario: &str, expected: &str, seen: &str) -> Self {
        let (expected, seen) = (shorten(expected, MAX_QUOTE), shorten(seen, MAX_QUOTE));
        let (level, rule_text) = match rule {
            Check::Rule(rule) => (rule.level(), Some(rule.text())),
            Check::Covers => (Level::Should, None),
            _ => (Level::Must, None),
        };
        Self {
            rule,
            level,
            scenario: scenario.to_owned(),
            message: format!("expected: {expected}; seen: {seen}"),
            seed: None,
            rule_text,
            about: None,
            step: None,
            machine: None,
            node: None,
            message_id: None,
            expected: expected.into_owned(),
            seen: seen.into_owned(),
            events: Vec::new(),
            line: None,
            stderr: None,
            diff: None,
            known: None,
            repeat: None,
        }
    }

    pub(crate) fn of_finding(finding: &Finding, scenario: &str, node: Option<&Ready>) -> Self {
        let mut violation = Self::new(Check::Rule(finding.rule), scenario, &finding.expected, &finding.seen);
        if let EventKind::Broken { error, .. } = &finding.at.event.kind {
            (violation.line, violation.stderr) = (error.line.clone(), error.stderr.clone());
        }
        Self {
            machine: Some(finding.machine.clone()),
            node: node.map(|ready| format!("{} {}", ready.name, ready.version)),
            message_id: finding.message_id.as_ref().map(|id| shorten(id, MAX_QUOTE).as_ref().into()),
            events: finding.history.iter().chain([&finding.at]).map(EventLine::from).collect(),
            ..violation
        }
    }

    /// Whether it is more than a warning. An unearned `covers` is never the node's fault.
    pub(crate) fn is_grave(&self, strict: bool) -> bool {
        self.rule != Check::Covers && (strict || self.level == Level::Must)
    }

    pub(crate) fn weight(&self, strict: bool) -> Weight {
        match self.known {
            Some(_) => Weight::Known,
            None if self.is_grave(strict) => Weight::Failure,
            None => Weight::Warning,
        }
    }

    /// Whether it fails its run.
    pub(crate) fn fails(&self, strict: bool) -> bool {
        self.weight(strict) == Weight::Failure
    }

    /// The machine at fault, and its node.
    pub(crate) fn culprit(&self) -> Option<String> {
        let node = self.node.as_deref().map(|node| format!(" ({})", shorten(node, 80))).unwrap_or_default();
        Some(format!("machine {}{node}", self.machine.as_ref()?))
    }

    /// The rule, the run and the node at fault, safe for a terminal.
    pub(crate) fn headline(&self) -> String {
        let culprit = self.culprit().map(|culprit| format!(", on {culprit}")).unwrap_or_default();
        escape(&format!("{} in {}{culprit}", self.rule, self.scenario)).into_owned()
    }

    /// What there is to say besides the rule, the two sides and the events: a label, and its lines.
    pub(crate) fn remarks(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let remarks = [
            ("its line", &self.line),
            ("stderr", &self.stderr),
            ("diff", &self.diff),
            ("step", &self.step),
            ("scenario", &self.about),
            ("known", &self.known),
            ("repeat", &self.repeat),
        ];
        remarks.into_iter().filter_map(|(label, text)| Some((label, text.as_deref()?)))
    }

    /// Everything but the headline, as indented lines that are safe for a terminal.
    pub(crate) fn details(&self) -> String {
        let sides = [
            field("rule", self.rule_text),
            field("expected", [self.expected.as_str()]),
            field("seen", [self.seen.as_str()]),
            field("events", self.events.iter().map(|event| event.text.as_str())),
        ];
        sides.into_iter().chain(self.remarks().map(|(label, text)| field(label, text.lines()))).collect()
    }
}

/// `lines` in a column, with `label` before the first.
pub(crate) fn field<'a>(label: &str, lines: impl IntoIterator<Item = &'a str>) -> String {
    let labels = iter::once(label).chain(iter::repeat(""));
    labels.zip(lines).map(|(label, line)| format!("  {label:<9} {}\n", escape(line))).collect()
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.headline(), self.details())
    }
}
