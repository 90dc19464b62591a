//! The account that a report gives of something that a run broke.

use std::{fmt, iter};

use inbox_oracle::open::{Evidence, Finding};
use inbox_protocol::open::{EventKind, Level, MachineId, MessageId, Ready};
use inbox_view::{Excerpts, describe, escape, shorten};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Check, naming::Clue};

/// Nodes choose what is quoted, so it is cut to this many characters.
pub(crate) const MAX_QUOTE: usize = 2_000;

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
    /// The twist under which the scenario showed it, if the scenario alone did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub twist: Option<&'static str>,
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
    /// The rule that this run alone points to, where replays showed that `rule` names the fault better.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_seen_as: Option<Check>,
    /// What those replays showed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// What tells whether a replay shows the same fault.
    #[serde(skip)]
    pub(crate) clue: Option<Clue>,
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
    /// The other mail that its machine was given since the event before it in the list, or since the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
}

impl From<&inbox_oracle::Evidence> for EventLine {
    fn from(evidence: &inbox_oracle::Evidence) -> Self {
        Self { index: evidence.index, text: describe(&evidence.event), left_out: None }
    }
}

impl EventLine {
    /// A line for each of `events`, which are in order.
    pub(crate) fn all<'a>(events: impl IntoIterator<Item = &'a Evidence>, excerpts: &Excerpts) -> Vec<Self> {
        let mut next = 0;
        let line = |&Evidence { index, ref event, .. }: &Evidence| {
            let passed_over = std::mem::replace(&mut next, index + 1)..index;
            let left_out = event.machine().and_then(|machine| excerpts.mail_within(machine, passed_over));
            Self { index, text: excerpts.describe(event), left_out }
        };
        events.into_iter().map(line).collect()
    }
}

impl Violation {
    pub(crate) fn new(rule: Check, scenario: &str, expected: &str, seen: &str) -> Self {
        let (expected, seen) = (shorten(expected, MAX_QUOTE), shorten(seen, MAX_QUOTE));
        let (level, rule_text) = match rule.rule() {
            Some(rule) => (rule.level(), Some(rule.text())),
            None if rule == Check::Covers => (Level::Should, None),
            None => (Level::Must, None),
        };
        Self {
            rule,
            level,
            scenario: scenario.to_owned(),
            message: format!("expected: {expected}; seen: {seen}"),
            seed: None,
            twist: None,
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
            first_seen_as: None,
            cause: None,
            clue: None,
        }
    }

    pub(crate) fn of_finding(
        finding: &Finding,
        scenario: &str,
        node: Option<&Ready>,
        excerpts: &Excerpts,
    ) -> Self {
        let [expected, seen] = [&finding.expected, &finding.seen].map(|text| excerpts.relabel(text));
        let mut violation = Self::new(finding.rule.into(), scenario, &expected, &seen);
        if let EventKind::Broken { error, .. } = &finding.at.event.kind {
            (violation.line, violation.stderr) = (error.line.clone(), error.stderr.clone());
        }
        Self {
            machine: Some(finding.machine.clone()),
            node: node.map(|ready| format!("{} {}", ready.name, ready.version)),
            message_id: finding.message_id.as_ref().map(|id| shorten(id, MAX_QUOTE).as_ref().into()),
            events: EventLine::all(finding.history.iter().chain([&finding.at]), excerpts),
            clue: Some(Clue::of(finding, &seen)),
            ..violation
        }
    }

    /// Whether it goes by this name, or did before it was renamed.
    pub(crate) fn answers_to(&self, name: Check) -> bool {
        self.rule == name || self.first_seen_as == Some(name)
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
        let twist = self.twist.map(|twist| format!(" under the twist {twist}")).unwrap_or_default();
        escape(&format!("{} in {}{twist}{culprit}", self.rule, self.scenario)).into_owned()
    }

    /// What there is to say besides the rule, the two sides and the events: a label, and its lines.
    pub(crate) fn remarks(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let remarks = [
            ("cause", &self.cause),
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
        let lines = |event: &EventLine| {
            event
                .left_out
                .iter()
                .map(|mail| format!("… {mail}"))
                .chain([event.text.clone()])
                .collect::<Vec<_>>()
        };
        let events = Vec::from_iter(self.events.iter().flat_map(lines));
        let sides = [
            field("rule", self.rule_text),
            field("expected", [self.expected.as_str()]),
            field("seen", [self.seen.as_str()]),
            field("events", events.iter().map(String::as_str)),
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
