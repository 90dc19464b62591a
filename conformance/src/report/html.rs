//! The report as one page.

use inbox_view::html::{Breach, Diagram, GroupScore, Page, RunAccount, Scorecard, Status};

use super::{Criterion, Report, RuleStatus, Verdict, scorecard::Row};
use crate::{Violation, violation::Weight};

impl Report {
    /// The scorecard, and each run that broke something or has a diagram.
    pub(crate) fn html(&self) -> String {
        let (word, counts) = self.outcome();
        let verdict = match self.verdict {
            Verdict::Pass => Status::Good(word),
            Verdict::Fail => Status::Bad(word),
            Verdict::None => Status::Doubtful(word),
        };
        let mut scorecard = Scorecard::default();
        scorecard.criteria = self.criteria().map(|(rule, asks, word)| (rule, asks, word.shown())).collect();
        scorecard.groups = self.scorecard().into_iter().map(Row::shown).collect();
        (scorecard.columns, scorecard.legend) = (self.columns(), self.legend());
        let page =
            Page { verdict, counts, scorecard: Vec::new(), remarks: self.remarks(), runs: self.accounts() };
        page.render_with(&scorecard)
    }

    /// Failures come first, and among equals those with a diagram.
    fn accounts(&self) -> Vec<RunAccount<'_>> {
        let mut runs: Vec<_> = self.violations.chunk_by(|a, b| a.scenario == b.scenario).collect();
        runs.sort_by_key(|run| {
            let gravest = run.iter().map(|violation| violation.weight(self.strict)).min();
            (gravest, self.diagram(&run[0].scenario).is_none())
        });
        let breaking = runs.into_iter().map(|run| RunAccount {
            name: &run[0].scenario,
            diagram: self.diagram(&run[0].scenario),
            breaches: run.iter().map(|violation| self.breach(violation)).collect(),
        });
        let clean =
            self.diagrams.iter().filter(|(name, _)| self.violations.iter().all(|v| v.scenario != *name));
        let clean =
            clean.map(|(name, diagram)| RunAccount { name, diagram: Some(diagram), breaches: Vec::new() });
        breaking.chain(clean).collect()
    }

    fn diagram(&self, run: &str) -> Option<&Diagram> {
        self.diagrams.iter().find(|(name, _)| name == run).map(|(_, diagram)| diagram)
    }

    fn breach<'a>(&self, violation: &'a Violation) -> Breach<'a> {
        let weight = violation.weight(self.strict);
        let status = if weight == Weight::Failure { Status::Bad } else { Status::Doubtful };
        let remarks = violation.remarks().map(|(label, text)| (label, text.to_owned()));
        Breach {
            weight: status(weight.label()),
            check: violation.rule.as_str(),
            expected: &violation.expected,
            seen: &violation.seen,
            events: violation.events.iter().map(|event| (event.index, event.text.as_str())).collect(),
            details: violation
                .culprit()
                .map(|culprit| ("at fault", culprit))
                .into_iter()
                .chain(remarks)
                .collect(),
        }
    }
}

impl Row {
    fn shown(self) -> GroupScore {
        let mut score = GroupScore::default();
        (score.name, score.figures) = (self.name, self.figures);
        for (status, rules) in self.rules {
            score.rules.extend(rules.into_iter().map(|(rule, exercised)| (rule, status.shown(), exercised)));
        }
        score
    }
}

impl Criterion {
    fn shown(self) -> Status {
        match self {
            Self::Holds => Status::Good(self.label()),
            Self::Fails => Status::Bad(self.label()),
            Self::NotExercised | Self::Shimmed => Status::Doubtful(self.label()),
            Self::NotClaimed => Status::Absent(self.label()),
        }
    }
}

impl RuleStatus {
    fn shown(self) -> Status {
        match self {
            Self::Failed => Status::Bad(self.label()),
            Self::Known | Self::Warned | Self::NotExercised | Self::Shimmed => Status::Doubtful(self.label()),
            Self::Passed => Status::Good(self.label()),
            Self::NotDeclared => Status::Absent(self.label()),
        }
    }
}
