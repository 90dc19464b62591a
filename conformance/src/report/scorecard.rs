//! The scorecard's content, which each form of the report lays out in its own way.

use std::collections::BTreeMap;

use inbox_protocol::{Millis, Profile, Rule};

use super::{NodeInfo, Report, RuleStatus, RunSummary, Verdict, few};
use crate::RunStatus;

/// One profile.
pub(super) struct Row {
    pub profile: Option<Profile>,
    pub name: &'static str,
    pub declared: bool,
    /// `3/4`: how many of its rules without † held.
    pub plain: String,
    /// The same for those marked †.
    pub extensions: String,
    /// How many of its scenarios were skipped. Each is counted in one row.
    pub skipped: usize,
    /// Its rules by status, each with how often it was exercised.
    pub rules: BTreeMap<RuleStatus, Vec<String>>,
}

impl RuleStatus {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Known => "known to fail",
            Self::Warned => "warned",
            Self::NotExercised => "not exercised",
            Self::Shimmed => "passed by the adapter",
            Self::Passed => "passed",
            Self::NotDeclared => "not declared",
        }
    }
}

pub(super) const LEGEND: &str =
    "† goes beyond both designs that the contract joins. In brackets: how often a rule was put to the test.";

impl Report {
    pub(super) fn scorecard(&self) -> Vec<Row> {
        let profiles = [None].into_iter().chain(Profile::ALL.iter().copied().map(Some));
        profiles.map(|profile| self.row(profile)).collect()
    }

    fn row(&self, profile: Option<Profile>) -> Row {
        let results = || self.rules.iter().filter(move |(rule, _)| rule.profile() == profile);
        let score = |extension: bool| {
            let of_kind = || results().filter(move |(_, result)| result.extension == extension);
            let held =
                of_kind().filter(|(_, r)| matches!(r.status, RuleStatus::Passed | RuleStatus::Shimmed));
            match of_kind().count() {
                0 => "-".to_owned(),
                total => format!("{}/{total}", held.count()),
            }
        };
        let mut rules = BTreeMap::<_, Vec<_>>::new();
        for (&rule, result) in results().filter(|(_, result)| result.status != RuleStatus::NotDeclared) {
            rules.entry(result.status).or_default().push(rule_with_count(rule, result.exercised));
        }
        let skipped = self.runs.iter().filter(|run| run.status == RunStatus::Skipped);
        let row_of = |run: &RunSummary| self.missing_profile(run).or(run.needs.last().copied());
        Row {
            profile,
            name: profile.map_or("every node", Profile::as_str),
            declared: !rules.is_empty(),
            plain: score(false),
            extensions: score(true),
            skipped: skipped.filter(|run| row_of(run) == profile).count(),
            rules,
        }
    }

    /// A profile that `run` needs, and that a node does not declare.
    fn missing_profile(&self, run: &RunSummary) -> Option<Profile> {
        run.needs
            .iter()
            .copied()
            .find(|profile| self.nodes.iter().any(|node| !node.profiles.contains(profile)))
    }

    /// The runs that were skipped or are undecided, by reason. The table tells of undeclared profiles.
    fn set_aside(&self, status: RunStatus) -> BTreeMap<&str, Vec<&str>> {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        let needs_telling =
            |run: &&RunSummary| self.verdict == Verdict::None || self.missing_profile(run).is_none();
        for run in self.runs.iter().filter(|run| run.status == status).filter(needs_telling) {
            by_reason
                .entry(run.reason.as_deref().unwrap_or_default())
                .or_default()
                .push(run.scenario.as_str());
        }
        by_reason
    }

    /// What a reader must know besides the table, as a label and a text that is not yet escaped.
    pub(super) fn remarks(&self) -> Vec<(&'static str, String)> {
        let mut remarks = Vec::new();
        for node in &self.nodes {
            remarks.push(("node", node.title()));
            let changed: Vec<_> = node
                .changed_params
                .iter()
                .map(|(param, &value)| match param.as_str().ends_with("_ms") {
                    true => format!("{param} = {}", Millis(value)),
                    false => format!("{param} = {value}"),
                })
                .collect();
            if !changed.is_empty() {
                remarks.push(("changed parameters", changed.join(", ")));
            }
            if !node.shimmed.is_empty() {
                remarks.push(("shimmed", Vec::from_iter(node.shimmed.iter().map(|r| r.as_str())).join(", ")));
            }
        }
        for (label, status) in [("skipped", RunStatus::Skipped), ("undecided", RunStatus::Undecided)] {
            for (reason, runs) in self.set_aside(status) {
                remarks.push((label, format!("{reason}: {}", few(&runs))));
            }
        }
        for shrunk in &self.shrunk {
            let cut_short = if shrunk.complete { "" } else { " before the budget ran out" };
            let (seed, rule, before, after) = (shrunk.seed, shrunk.rule, shrunk.steps_before, shrunk.steps);
            let text =
                format!("seed {seed} ({rule}) from {before} steps to {after}{cut_short}: {}", shrunk.repeat);
            remarks.push(("shrunk", text));
        }
        remarks.extend(self.mended.iter().map(|entry| ("mended", entry.now_passes())));
        remarks.extend(self.note_lines().map(|line| ("note", line.to_owned())));
        remarks
    }
}

fn rule_with_count(rule: Rule, exercised: u64) -> String {
    let mark = if rule.is_extension() { "†" } else { "" };
    match exercised {
        0 => format!("{rule}{mark}"),
        count => format!("{rule}{mark} ({count})"),
    }
}

impl NodeInfo {
    fn title(&self) -> String {
        let title = format!("{} {}", self.name, self.version);
        let title = inbox_view::shorten(&title, 120);
        match &self.machine {
            Some(machine) => format!("{title} on machine {machine}"),
            None => title.into_owned(),
        }
    }
}
