//! A report as one page that needs no script and no other file: the scorecard, and a sequence diagram
//! for each run of interest. `maud` escapes every string that goes in.

mod diagram;
mod draw;
mod page;
mod sketch;

pub use diagram::{Diagram, Recorder};
use inbox_protocol::{Rule, RuleId};
pub use sketch::Stroke;

/// What a page says. Any of its text can come from a node or a scenario, unescaped.
#[derive(Debug)]
pub struct Page<'a> {
    /// The word on the node.
    pub verdict: Status,
    /// The counts behind the verdict.
    pub counts: String,
    /// One row for each profile. [`Page::render_with`] takes a fuller [`Scorecard`] in its place.
    pub scorecard: Vec<ProfileScore>,
    /// What a reader must know besides the scorecard: a label, and its text.
    pub remarks: Vec<(&'static str, String)>,
    /// The runs to show.
    pub runs: Vec<RunAccount<'a>>,
}

/// An outcome in words, and its colour. The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Red.
    Bad(&'static str),
    /// Amber.
    Doubtful(&'static str),
    /// Green.
    Good(&'static str),
    /// Grey.
    Absent(&'static str),
}

/// How one profile fared.
#[derive(Debug)]
pub struct ProfileScore {
    /// The profile.
    pub name: &'static str,
    /// How many of its rules without † held, as in `3/4`.
    pub plain: String,
    /// The same for those marked †.
    pub extensions: String,
    /// How many scenarios that need it were skipped.
    pub skipped: usize,
    /// Each rule, its outcome and how often it was put to the test. Empty if it is not declared.
    pub rules: Vec<(Rule, Status, u64)>,
}

/// How a node fared on the acceptance criteria, and on each profile and feature.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Scorecard {
    /// Each criterion, what it asks in a few words, and its outcome.
    pub criteria: Vec<(RuleId, &'static str, Status)>,
    /// The headings of the columns of figures.
    pub columns: Vec<&'static str>,
    /// The rows.
    pub groups: Vec<GroupScore>,
    /// Sentences that explain the marks.
    pub legend: Vec<String>,
}

/// How the rules of one profile or feature fared.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct GroupScore {
    /// The profile or feature.
    pub name: &'static str,
    /// One for each column.
    pub figures: Vec<String>,
    /// Each rule, its outcome and how often it was put to the test. Empty if it is not declared.
    pub rules: Vec<(RuleId, Status, u64)>,
}

impl From<&[ProfileScore]> for Scorecard {
    fn from(profiles: &[ProfileScore]) -> Self {
        let group = |it: &ProfileScore| GroupScore {
            name: it.name,
            figures: vec![it.plain.clone(), it.extensions.clone(), it.skipped.to_string()],
            rules: it.rules.iter().map(|&(rule, status, count)| (rule.into(), status, count)).collect(),
        };
        Self {
            columns: vec!["rules", "† rules", "skipped"],
            groups: profiles.iter().map(group).collect(),
            ..Self::default()
        }
    }
}

/// One run, and what it broke.
#[derive(Debug)]
pub struct RunAccount<'a> {
    /// Its name.
    pub name: &'a str,
    /// What happened in it, if that was kept.
    pub diagram: Option<&'a Diagram>,
    /// What it broke.
    pub breaches: Vec<Breach<'a>>,
}

/// One thing that a run broke.
#[derive(Debug)]
pub struct Breach<'a> {
    /// A failure, a warning or a known failure.
    pub weight: Status,
    /// A rule's id, which becomes a link, or the name of another check.
    pub check: &'static str,
    /// What was asked for.
    pub expected: &'a str,
    /// What happened.
    pub seen: &'a str,
    /// The events that led there, by place in the trace and description. The last is marked.
    pub events: Vec<(usize, &'a str)>,
    /// More to say: a label, and text whose lines are kept.
    pub details: Vec<(&'static str, String)>,
}

impl Status {
    /// The style sheet's class, and the words.
    fn parts(self) -> (&'static str, &'static str) {
        match self {
            Self::Good(words) => ("good", words),
            Self::Doubtful(words) => ("doubtful", words),
            Self::Bad(words) => ("bad", words),
            Self::Absent(words) => ("absent", words),
        }
    }
}
