//! Lays the records out as `docs/runtimes.md`, and as the short table in the README.

use std::path::Path;

use inbox_conformance::protocol::RuleId;

use crate::{
    Result,
    catalog::Runtime,
    difference::{Difference, Differences},
    files,
    record::Record,
    shortest,
};

const PAGE: &str = "docs/runtimes.md";
const README: &str = "README.md";

const CRITERIA: [(RuleId, &str); 6] = [
    (RuleId::Ac1, "busy: rejects"),
    (RuleId::Ac2, "busy: queues"),
    (RuleId::Ac3, "idle: at once"),
    (RuleId::Ac4, "after the turn"),
    (RuleId::Ac5, "a key, once"),
    (RuleId::Ac6, "receipts"),
];

/// Every runtime's record, each broken rule with its explanation.
pub struct Scorecard {
    rows: Vec<(Runtime, Record)>,
    differences: Differences,
}

impl Scorecard {
    pub fn load() -> Result<Self> {
        let differences = Differences::load()?;
        let mut rows = Vec::new();
        for runtime in Runtime::all() {
            let record = Record::load(runtime)?;
            differences.check(runtime, &record)?;
            rows.push((runtime, record));
        }
        Ok(Self { rows, differences })
    }

    /// Each page's path, and its text with the generated parts up to date.
    pub fn pages(&self) -> Result<[(&'static Path, String); 2]> {
        let mut page = files::read(Path::new(PAGE))?;
        for (part, text) in [
            ("criteria", self.criteria(false)),
            ("rules", self.rules(true)),
            ("differences", self.explanations(true)),
            ("supercode", self.rules(false)),
            ("supercode-differences", self.explanations(false)),
            ("runs", self.runs()),
        ] {
            page = fill(PAGE, &page, part, &text)?;
        }
        let readme = fill(README, &files::read(Path::new(README))?, "runtimes", &self.criteria(true))?;
        Ok([(Path::new(PAGE), page), (Path::new(README), readme)])
    }

    fn group(&self, driven: bool) -> impl Iterator<Item = &(Runtime, Record)> {
        self.rows.iter().filter(move |(runtime, _)| runtime.is_driven() == driven)
    }

    /// Runtime by acceptance criterion.
    fn criteria(&self, with_other_rules: bool) -> String {
        let rows = self.group(true).map(|(runtime, record)| {
            let cells =
                CRITERIA.map(|(rule, _)| cell(record, rule).unwrap_or_else(|| "has no such mode".into()));
            let others = self.differences.of(*runtime).filter(|difference| !is_criterion(difference.rule));
            let others = with_other_rules.then(|| list(others.map(Difference::marked_rule)));
            [format!("{} {}", runtime.name(), record.version)]
                .into_iter()
                .chain(cells)
                .chain(others)
                .collect()
        });
        let criteria = CRITERIA.map(|(rule, topic)| format!("{rule} {topic}"));
        let others = with_other_rules.then_some("Other rules broken");
        table(
            &Vec::from_iter(["Runtime"].into_iter().chain(criteria.iter().map(String::as_str)).chain(others)),
            rows,
        )
    }

    fn runs(&self) -> String {
        let rows = self.rows.iter().map(|(runtime, record)| {
            let profiles = record.profiles.iter().map(|profile| format!("`{profile}`"));
            vec![
                format!("[{}](../{})", runtime.name(), runtime.folder().display()),
                list(profiles.chain(record.features.iter().map(|feature| format!("`{feature}`")))),
                list(record.changed_params.iter().map(|(param, value)| format!("`{param}` {value}"))),
                record.scenarios.to_string(),
                record.seeds.to_string(),
            ]
        });
        table(&["Runtime", "Judged on", "Own parameters", "Scenarios", "Seeds"], rows)
    }

    /// Rule by runtime. A rule that none of them is judged on has no line, and nor has WIRE-1, which is not theirs
    /// to keep.
    fn rules(&self, driven: bool) -> String {
        let is_judged = |rule| self.group(driven).any(|(_, record)| record.word(rule).is_some());
        let shown = RuleId::ALL
            .iter()
            .filter(|&&rule| is_judged(rule) && !is_criterion(rule) && rule != RuleId::Wire1);
        let rows = shown.map(|&rule| {
            let cells = self.group(driven).map(|(runtime, record)| {
                let mut differences = self.differences.of(*runtime);
                let is_marked = differences.any(|it| it.rule == rule && it.in_marked_clause);
                let mark = if is_marked { " its † clause" } else { "" };
                cell(record, rule).map_or_else(|| "-".into(), |word| word + mark)
            });
            let mark = if rule.is_extension() { " †" } else { "" };
            [format!("{rule}{mark}")].into_iter().chain(cells).collect()
        });
        let names = Vec::from_iter(self.group(driven).map(|(runtime, _)| runtime.name()));
        table(&Vec::from_iter(["Rule"].into_iter().chain(names.iter().map(String::as_str))), rows)
    }

    fn explanations(&self, driven: bool) -> String {
        let shown =
            self.differences.0.iter().filter(|it| it.runtimes().any(|runtime| runtime.is_driven() == driven));
        table(&["Rule", "Shortest scenario", "What happens", "Confirmed"], shown.map(explanation))
    }
}

fn is_criterion(rule: RuleId) -> bool {
    CRITERIA.iter().any(|(criterion, _)| *criterion == rule)
}

/// The word for `rule`, in bold if it is broken.
fn cell(record: &Record, rule: RuleId) -> Option<String> {
    let word = record.word(rule)?;
    Some(if record.broken().any(|broken| broken == rule) { format!("**{word}**") } else { word.to_owned() })
}

fn explanation(difference: &Difference) -> Vec<String> {
    let links = |extension| {
        list(difference.runtimes().map(|runtime| {
            let path = shortest::path_of(runtime, difference.rule).with_extension(extension);
            format!("[{}](../{})", runtime.name().trim_start_matches("supercode-"), path.display())
        }))
    };
    let clause = difference.rule.extension_clause().filter(|_| difference.in_marked_clause);
    let clause =
        clause.map(|clause| format!(" This breaks only \"{clause}\", which goes beyond both designs."));
    let what = difference.what.clone() + &clause.unwrap_or_default();
    vec![
        difference.marked_rule(),
        links("yaml"),
        what,
        difference.source.clone().unwrap_or_else(|| links("txt")),
    ]
}

fn list(items: impl IntoIterator<Item: ToString>) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    if items.is_empty() { "-".to_owned() } else { items.join(", ") }
}

fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let lines = [head.join(" | "), vec!["---"; head.len()].join(" | ")];
    lines.into_iter().chain(rows.map(|row| row.join(" | "))).map(|line| format!("| {line} |\n")).collect()
}

/// `page` with `text` between the two marks of `part`.
fn fill(path: &str, page: &str, part: &str, text: &str) -> Result<String> {
    let (start, end) = (format!("<!-- {part}:start -->"), format!("<!-- {part}:end -->"));
    let missing = || format!("{path} needs a line {start}, and {end} after it");
    let (before, rest) = page.split_once(&start).ok_or_else(missing)?;
    let (_, after) = rest.split_once(&end).ok_or_else(missing)?;
    Ok(format!("{before}{start}\n{text}{end}{after}"))
}

#[cfg(test)]
mod tests {
    use inbox_conformance::{Baseline, Harness, Suite};
    use inbox_reference::InMemory;

    use super::*;
    use crate::record::Cell;

    #[test]
    fn the_pages_show_the_kept_results() {
        for (path, text) in Scorecard::load().unwrap().pages().unwrap() {
            let is_current = files::read(path).unwrap() == text;
            assert!(is_current, "{} is stale: run `cargo xtask runtimes --kept`", path.display());
        }
    }

    #[test]
    fn every_broken_rule_has_its_baseline_scenario_and_confirmation() {
        let Scorecard { rows, differences } = Scorecard::load().unwrap();
        let reference = Harness::new(InMemory).unwrap().strict(true);
        for (runtime, record) in rows {
            let kept = files::read(&runtime.baseline()).unwrap();
            assert_eq!(kept, differences.baseline(runtime, &record).unwrap());
            Baseline::load(files::root().join(runtime.baseline())).unwrap();
            for difference in differences.of(runtime) {
                let path = files::root().join(shortest::path_of(runtime, difference.rule));
                reference.run_suite(&Suite::load(&[&path]).unwrap()).assert_conforms();
                assert!(path.with_extension(shortest::TRACE).exists(), "{path:?}");
                assert_eq!(path.with_extension("txt").exists(), !difference.direct.is_empty(), "{path:?}");
            }
        }
    }

    #[test]
    fn a_failure_without_an_explanation_is_refused_and_so_is_the_reverse() {
        let Scorecard { mut rows, differences } = Scorecard::load().unwrap();
        let (runtime, record) = rows.last_mut().unwrap();
        assert!(Differences(Vec::new()).check(*runtime, record).is_err());
        record.rules.insert(RuleId::Msg2, Cell::Passed);
        assert!(differences.check(*runtime, record).is_err());
    }
}
