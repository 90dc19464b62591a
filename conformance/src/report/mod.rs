//! The report on a batch of runs, and its forms.

mod criteria;
mod html;
mod junit;
mod markdown;
mod node;
mod scorecard;
mod text;

use std::collections::BTreeMap;

use criteria::CRITERIA;
pub use criteria::Criterion;
use inbox_protocol::{Claim, Feature, Level, Profile, Rule, RuleId};
use inbox_view::html::Diagram;
pub use node::NodeInfo;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Baseline, Check, KnownFailure, Run, RunStatus, Violation, violation::Weight};

const VERSION: u32 = 1;

/// The word on a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It conforms, as far as these runs show.
    Pass,
    /// A rule or an expectation was broken, or a known failure now passes.
    Fail,
    /// There is no verdict. The notes say why.
    #[default]
    None,
}

/// What a batch of runs showed. It holds no timings, so the same runs give the same report.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[must_use = "a report fails no test until it is checked, as by `assert_conforms`"]
#[non_exhaustive]
pub struct Report {
    /// The version of this format: 1.
    pub version: u32,
    /// The version of the tool, within which a seed repeats.
    pub tool_version: &'static str,
    /// The word on the node.
    pub verdict: Verdict,
    /// The word on each of the six acceptance criteria.
    pub criteria: BTreeMap<RuleId, Criterion>,
    /// Whether a breach of a SHOULD counted as a failure.
    pub strict: bool,
    /// Whether the runs were only the sample of `--smoke`.
    pub sample: bool,
    /// How many runs broke nothing.
    pub passed: u64,
    /// How many runs broke something that the baseline does not list.
    pub failed: u64,
    /// How many runs failed only as the baseline lists.
    pub known: u64,
    /// How many runs did not apply to the node.
    pub skipped: u64,
    /// How many runs were cut short with nothing broken.
    pub undecided: u64,
    /// The SHA-256 of the trace as `--trace` writes it, for a single run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// Why there is no verdict, why the batch stopped early, and what the report leaves out.
    pub notes: Vec<String>,
    /// The implementations that were judged.
    pub nodes: Vec<NodeInfo>,
    /// What was broken, warnings and known failures included.
    pub violations: Vec<Violation>,
    /// The baseline's entries that now pass.
    pub mended: Vec<KnownFailure>,
    /// The failing seeds that were cut down.
    #[serde(rename = "shrunk")]
    pub all_shrunk: Vec<ShrunkFile<RuleId>>,
    /// Those of them that break a rule of the core.
    #[serde(skip)]
    pub shrunk: Vec<ShrunkFile>,
    /// How each rule fared.
    #[serde(rename = "rules")]
    pub all_rules: BTreeMap<RuleId, RuleResult>,
    /// The same for the rules of the core alone.
    #[serde(skip)]
    pub rules: BTreeMap<Rule, RuleResult>,
    /// Every scenario. Of seeds, the first 100 that did not pass.
    pub runs: Vec<RunSummary>,
    /// The baseline that these runs call for, if an update was asked for.
    #[serde(skip)]
    pub(crate) updated_baseline: Option<Baseline>,
    /// What happened in some of the runs, by name, for the HTML page.
    #[serde(skip)]
    pub(crate) diagrams: Vec<(String, Diagram)>,
}

/// How one rule fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleResult {
    /// The outcome.
    pub status: RuleStatus,
    /// How often it was really put to the test.
    pub exercised: u64,
    /// How many runs broke it.
    pub breaches: u64,
    /// MUST or SHOULD.
    pub level: Level,
    /// Whether it is marked †.
    pub extension: bool,
}

/// The outcome for one rule, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RuleStatus {
    /// It was broken.
    Failed,
    /// It was broken only as the baseline lists.
    Known,
    /// It is a SHOULD, and was broken.
    Warned,
    /// No run put it to the test.
    NotExercised,
    /// It held, and the adapter takes care of it for the runtime.
    Shimmed,
    /// It was put to the test, and held.
    Passed,
    /// The node declares no profile or feature that brings it.
    NotDeclared,
}

/// One run, in brief.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RunSummary {
    /// A scenario's id, `seed-N`, or the name of a trace.
    pub scenario: String,
    /// How it came out.
    pub status: RunStatus,
    /// What it broke, warnings included.
    pub broke: Vec<Check>,
    /// The profiles that it needs.
    pub needs: Vec<Profile>,
    /// The features that it needs.
    pub needs_features: Vec<Feature>,
    /// The profile or feature for want of which it was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Claim>,
    /// Why it was skipped or is undecided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A failing seed, cut down and saved as a scenario.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "ShrunkFile")]
pub struct ShrunkFile<R = Rule> {
    /// The seed.
    pub seed: u64,
    /// The rule that the file breaks.
    pub rule: R,
    /// Where the scenario is.
    pub file: String,
    /// The seed's steps.
    pub steps_before: usize,
    /// The file's steps.
    pub steps: usize,
    /// False if the budget ran out while cuts were left to try.
    pub complete: bool,
    /// A shell command that runs the file.
    pub repeat: String,
    /// What the file holds.
    #[serde(skip)]
    pub(crate) yaml: String,
}

impl RunSummary {
    pub(crate) fn new(run: &Run, broke: Vec<Check>) -> Self {
        let (mut needs, mut needs_features) = (Vec::new(), Vec::new());
        for &claim in &run.needs {
            match claim {
                Claim::Profile(profile) => needs.push(profile),
                Claim::Feature(feature) => needs_features.push(feature),
            }
        }
        let (scenario, reason) = (run.name.clone(), run.reason.clone());
        Self { scenario, status: run.status, broke, needs, needs_features, missing: run.missing, reason }
    }
}

impl Report {
    /// A report on no runs.
    pub(crate) fn empty() -> Self {
        let untested = |&rule: &RuleId| {
            let (status, level, extension) = (RuleStatus::NotExercised, rule.level(), rule.is_extension());
            (rule, RuleResult { status, exercised: 0, breaches: 0, level, extension })
        };
        let mut report = Self {
            version: VERSION,
            tool_version: env!("CARGO_PKG_VERSION"),
            all_rules: RuleId::ALL.iter().map(untested).collect(),
            ..Self::default()
        };
        report.sum_up_rules();
        report
    }

    /// Fills in what follows from `all_rules`.
    pub(crate) fn sum_up_rules(&mut self) {
        self.rules = self.all_rules.iter().filter_map(|(rule, &it)| Some((rule.core()?, it))).collect();
        self.criteria = CRITERIA.map(|(rule, _)| (rule, Criterion::of(self.all_rules[&rule].status))).into();
    }

    pub(crate) fn add_shrunk(&mut self, shrunk: ShrunkFile<RuleId>) {
        let ShrunkFile { seed, rule, file, steps_before, steps, complete, repeat, yaml } = shrunk.clone();
        let core = rule.core().map(|rule| ShrunkFile {
            seed,
            rule,
            file,
            steps_before,
            steps,
            complete,
            repeat,
            yaml,
        });
        self.shrunk.extend(core);
        self.all_shrunk.push(shrunk);
    }

    /// Each criterion, what it asks, and the word on it. None where no node was judged.
    fn criteria(&self) -> impl Iterator<Item = (RuleId, &'static str, Criterion)> {
        let judged = CRITERIA.into_iter().filter(|_| !self.nodes.is_empty());
        judged.filter_map(|(rule, asks)| Some((rule, asks, *self.criteria.get(&rule)?)))
    }

    /// A report on runs that could not begin.
    pub(crate) fn without_verdict(why: impl ToString) -> Self {
        Self { notes: vec![why.to_string()], ..Self::empty() }
    }

    /// Passes or fails a test.
    ///
    /// # Panics
    ///
    /// With the text report, unless the verdict is [`Verdict::Pass`].
    #[track_caller]
    pub fn assert_conforms(&self) {
        assert!(self.verdict == Verdict::Pass, "\n{self}");
    }

    /// A note that quotes a node has several lines.
    fn note_lines(&self) -> impl Iterator<Item = &str> {
        self.notes.iter().flat_map(|note| note.lines())
    }

    /// The verdict's word, and the counts behind it.
    fn outcome(&self) -> (&'static str, String) {
        let word = match self.verdict {
            Verdict::Pass => "PASS",
            Verdict::Fail => "FAIL",
            Verdict::None => "NO VERDICT",
        };
        let mut counts = format!("{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped);
        let warned = self.all_rules.values().filter(|rule| rule.status == RuleStatus::Warned).count() as u64;
        for (count, what) in [
            (self.known, "known to fail"),
            (self.undecided, "undecided"),
            (self.mended.len() as u64, "mended but still in the baseline"),
            (warned, if warned == 1 { "rule with warnings" } else { "rules with warnings" }),
        ] {
            if count > 0 {
                counts += &format!(", {count} {what}");
            }
        }
        if self.sample {
            counts += ", in a sample";
        }
        if self.verdict == Verdict::Pass && self.known > 0 {
            counts = format!("nothing fails but what the baseline lists ({counts})");
        }
        (word, counts)
    }

    /// The violations, grouped by rule and weight: failures first, and rules before other checks.
    fn groups(&self) -> Vec<(Weight, Vec<&Violation>)> {
        let mut groups: Vec<(Weight, Vec<&Violation>)> = Vec::new();
        for violation in &self.violations {
            let weight = violation.weight(self.strict);
            match groups.iter_mut().find(|(w, group)| *w == weight && group[0].rule == violation.rule) {
                Some((_, group)) => group.push(violation),
                None => groups.push((weight, vec![violation])),
            }
        }
        groups.sort_by_key(|(weight, group)| (*weight, group[0].rule.rule().is_none()));
        groups
    }
}

/// The first few of `names`, and how many more there are.
fn few(names: &[&str]) -> String {
    const SHOWN: usize = 6;
    match names.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// The runs in `group`, each once.
fn runs_of<'a>(group: &[&'a Violation]) -> Vec<&'a str> {
    let mut names: Vec<_> = group.iter().map(|violation| violation.scenario.as_str()).collect();
    names.dedup();
    names
}
