//! The scorecard's content, which each form of the report lays out in its own way.

use std::collections::BTreeMap;

use inbox_protocol::{Claim, Feature, Millis, Profile, RuleId};

use super::{Report, RuleResult, RuleStatus, RunSummary, Verdict, few};
use crate::RunStatus;

/// What brings a node the rules of one row.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    EveryNode,
    Claim(Claim),
    /// Any feature, for a node without `inbox`.
    AnyFeature,
}

/// One profile or feature.
pub(super) struct Row {
    pub name: &'static str,
    /// One for each of [`Report::columns`].
    pub figures: Vec<String>,
    /// Its rules by status, each with how often it was exercised. Empty if it is not declared.
    pub rules: BTreeMap<RuleStatus, Vec<(RuleId, u64)>>,
}

impl Row {
    /// It is not declared, and nothing was skipped for want of it.
    pub(super) fn is_blank(&self) -> bool {
        self.rules.is_empty() && self.figures.iter().all(|figure| figure == "-" || figure == "0")
    }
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

impl Group {
    fn name(self) -> &'static str {
        match self {
            Self::EveryNode => "every node",
            Self::Claim(claim) => claim.as_str(),
            Self::AnyFeature => "any feature",
        }
    }

    fn has(self, rule: RuleId) -> bool {
        let with_any = rule.parts() == Feature::ALL;
        match self {
            Self::EveryNode => rule.claim().is_none(),
            Self::Claim(Claim::Feature(feature)) if !with_any && rule.parts().contains(&feature) => true,
            Self::Claim(claim) => rule.claim() == Some(claim),
            Self::AnyFeature => with_any,
        }
    }

    fn is_part_of_inbox(self) -> bool {
        matches!(self, Self::Claim(Claim::Feature(feature)) if Feature::PARTS_OF_INBOX.contains(&feature))
    }
}

impl Report {
    /// The headings of the figures in each row.
    pub(super) fn columns(&self) -> Vec<&'static str> {
        ["rules", "† rules"]
            .into_iter()
            .chain(self.has_shims().then_some("shimmed"))
            .chain(["skipped"])
            .collect()
    }

    /// The parts of `inbox` have rows of their own only for a node without it.
    pub(super) fn scorecard(&self) -> Vec<Row> {
        let claims =
            Claim::all().map(Group::Claim).filter(|group| !(group.is_part_of_inbox() && self.has_inbox()));
        let any_feature = Some(Group::AnyFeature).filter(|&group| self.declares(group));
        let (profiles, features): (Vec<_>, Vec<_>) =
            claims.partition(|group| matches!(group, Group::Claim(Claim::Profile(_))));
        let groups = [Group::EveryNode].into_iter().chain(profiles).chain(any_feature).chain(features);
        groups.map(|group| self.row(group)).collect()
    }

    /// Sentences that explain the scorecard's marks.
    pub(super) fn legend(&self) -> Vec<String> {
        let mut legend = vec![
            "† goes beyond both designs that the contract joins. The figure beside a rule is how often it was \
             put to the test."
                .to_owned(),
        ];
        let judged = self.all_rules.iter().filter(|(_, result)| result.status != RuleStatus::NotDeclared);
        legend.extend(judged.filter_map(|(rule, _)| {
            Some(format!("In {rule}, the clause \"{}\" is † too.", rule.extension_clause()?))
        }));
        if self.has_shims() {
            legend.push("A rule that the adapter passes counts as shimmed, not as the runtime's own.".into());
        }
        if self.runs.iter().any(|run| run.missing.is_some()) {
            legend.push("Beside \"not declared\": the scenarios that were skipped for want of it.".into());
        }
        legend
    }

    fn has_shims(&self) -> bool {
        self.all_rules.values().any(|result| result.status == RuleStatus::Shimmed)
    }

    fn has_inbox(&self) -> bool {
        self.nodes.iter().all(|node| node.profiles.contains(&Profile::Inbox))
    }

    fn declares(&self, group: Group) -> bool {
        self.nodes.iter().any(|node| match group {
            Group::EveryNode => true,
            Group::Claim(claim) => node.claims().has(claim),
            Group::AnyFeature => !node.features.is_empty() && !node.profiles.contains(&Profile::Inbox),
        })
    }

    fn row(&self, group: Group) -> Row {
        let declared = self.declares(group);
        let results = || self.all_rules.iter().filter(move |(rule, _)| declared && group.has(**rule));
        let count = |counts: &dyn Fn(&RuleResult) -> bool| results().filter(|(_, it)| counts(it)).count();
        let score = |extension: bool| match count(&|it| it.extension == extension) {
            0 => "-".to_owned(),
            total => format!(
                "{}/{total}",
                count(&|it| it.extension == extension && it.status == RuleStatus::Passed)
            ),
        };
        let mut figures = vec![score(false), score(true)];
        figures.extend(self.has_shims().then(|| count(&|it| it.status == RuleStatus::Shimmed).to_string()));
        let skipped = self.runs.iter().filter(|run| run.status == RunStatus::Skipped);
        figures.push(skipped.filter(|run| self.group_of(run) == group).count().to_string());
        let mut rules = BTreeMap::<_, Vec<_>>::new();
        for (&rule, result) in results() {
            rules.entry(result.status).or_default().push((rule, result.exercised));
        }
        Row { name: group.name(), figures, rules }
    }

    /// The one row in which a skipped run is counted: what it lacks, or else the last thing that it needs.
    fn group_of(&self, run: &RunSummary) -> Group {
        let needed = run.needs_features.last().copied().map(Claim::from).or(run
            .needs
            .last()
            .copied()
            .map(Claim::from));
        match run.missing.or(needed).map_or(Group::EveryNode, Group::Claim) {
            part if part.is_part_of_inbox() && self.has_inbox() => Group::Claim(Profile::Inbox.into()),
            group => group,
        }
    }

    /// The runs that were skipped or are undecided, by reason. The table tells of what is not declared.
    fn set_aside(&self, status: RunStatus) -> BTreeMap<&str, Vec<&str>> {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        let needs_telling = |run: &&RunSummary| self.verdict == Verdict::None || run.missing.is_none();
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
            if !node.all_shimmed.is_empty() {
                remarks.push((
                    "shimmed",
                    Vec::from_iter(node.all_shimmed.iter().map(|r| r.as_str())).join(", "),
                ));
            }
        }
        for (label, status) in [("skipped", RunStatus::Skipped), ("undecided", RunStatus::Undecided)] {
            for (reason, runs) in self.set_aside(status) {
                remarks.push((label, format!("{reason}: {}", few(&runs))));
            }
        }
        for shrunk in &self.all_shrunk {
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

/// As in `MSG-3† (4)`.
pub(super) fn with_counts(rules: &[(RuleId, u64)]) -> String {
    let with_count = |&(rule, exercised): &(RuleId, u64)| {
        let mark = if rule.is_extension() { "†" } else { "" };
        match exercised {
            0 => format!("{rule}{mark}"),
            count => format!("{rule}{mark} ({count})"),
        }
    };
    Vec::from_iter(rules.iter().map(with_count)).join(", ")
}
