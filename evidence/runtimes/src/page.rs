//! Lays the records out as `docs/runtimes.md`, and as the short table in the README.

use std::path::Path;

use inbox_conformance::protocol::{Level, Rule};

use crate::{
    Result,
    catalog::Runtime,
    difference::{Difference, Differences},
    files,
    record::{Cell, Record},
    shortest,
};

const PAGE: &str = "docs/runtimes.md";
const README: &str = "README.md";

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
            ("runs", self.runs()),
            ("agents", self.rules(|runtime| matches!(runtime, Runtime::Agent { .. }))),
            ("supercode", self.rules(|runtime| matches!(runtime, Runtime::Supercode { .. }))),
            ("differences", self.explanations()?),
        ] {
            page = fill(PAGE, &page, part, &text)?;
        }
        let readme = fill(README, &files::read(Path::new(README))?, "runtimes", &self.summary())?;
        Ok([(Path::new(PAGE), page), (Path::new(README), readme)])
    }

    fn summary(&self) -> String {
        let rows = self.rows.iter().map(|(runtime, record)| {
            let name = match runtime {
                Runtime::Supercode { .. } => "supercode-harness".to_owned(),
                Runtime::Agent { .. } => runtime.name(),
            };
            let passed = record.rules.values().filter(|cell| **cell == Cell::Passed).count();
            let broken = |level| list(record.broken().filter(|rule| rule.level() == level));
            let passes = format!("{passed} of {}", record.rules.len());
            vec![name, record.version.clone(), passes, broken(Level::Must), broken(Level::Should)]
        });
        table(&["Runtime", "Version", "Rules passed", "Fails (MUST)", "Warns (SHOULD)"], rows)
    }

    fn runs(&self) -> String {
        let rows = self.rows.iter().map(|(runtime, record)| {
            vec![
                format!("[{}](../{})", runtime.name(), runtime.folder().display()),
                record.version.clone(),
                list(record.profiles.iter().map(|profile| format!("`{profile}`"))),
                list(record.changed_params.iter().map(|(param, value)| format!("`{param}` {value}"))),
                record.scenarios.to_string(),
                record.seeds.to_string(),
            ]
        });
        table(&["Runtime", "Version", "Profiles", "Own parameters", "Scenarios", "Seeds"], rows)
    }

    /// Rule by runtime. A rule that none of them is judged on has no line.
    fn rules(&self, is_shown: impl Fn(Runtime) -> bool) -> String {
        let shown = Vec::from_iter(self.rows.iter().filter(|(runtime, _)| is_shown(*runtime)));
        let judged =
            Rule::ALL.iter().filter(|&&rule| shown.iter().any(|(_, record)| record.word(rule).is_some()));
        let rows = judged.map(|&rule| {
            let cells = shown.iter().map(|(runtime, record)| {
                let word = record.word(rule).unwrap_or("-");
                match self.differences.of(*runtime).find(|difference| difference.rule == rule) {
                    Some(difference) => format!("[**{word}**](#{})", anchor(&heading(difference))),
                    None => word.to_owned(),
                }
            });
            let mark = if rule.is_extension() { " †" } else { "" };
            [format!("{rule}{mark}")].into_iter().chain(cells).collect()
        });
        let names = Vec::from_iter(shown.iter().map(|(runtime, _)| runtime.name()));
        table(&Vec::from_iter(["Rule"].into_iter().chain(names.iter().map(String::as_str))), rows)
    }

    fn explanations(&self) -> Result<String> {
        let sections: Result<Vec<_>> = self.differences.0.iter().map(explanation).collect();
        Ok(sections?.join("\n"))
    }
}

/// A difference's sentence, its confirmation, and each distinct shortest scenario.
fn explanation(difference: &Difference) -> Result<String> {
    let runtimes = Vec::from_iter(difference.runtimes());
    let links = |extension| {
        list(runtimes.iter().map(|&runtime| {
            let path = shortest::path_of(runtime, difference.rule).with_extension(extension);
            format!("[{}](../{})", runtime.name(), path.display())
        }))
    };
    let mut text = format!("### {}\n\n{}\n\n", heading(difference), difference.what);
    let mut shown = Vec::new();
    for &runtime in &runtimes {
        let file = files::read(&shortest::path_of(runtime, difference.rule))?;
        let lines = file.lines().filter(|line| !line.starts_with("id: ") && !line.starts_with("version: "));
        let scenario = Vec::from_iter(lines).join("\n");
        if !shown.contains(&scenario) {
            text += &format!("```yaml\n{scenario}\n```\n\n");
            shown.push(scenario);
        }
    }
    text += &format!("Scenario: {}. Trace: {}.", links("yaml"), links(shortest::TRACE));
    if !difference.direct.is_empty() {
        text += &format!(" Without the harness: {}.", links("txt"));
    }
    if let Some(source) = &difference.source {
        text += &format!(" In the source: {source}");
    }
    Ok(text + "\n")
}

fn heading(difference: &Difference) -> String {
    format!("{}: {}", difference.rule, list(&difference.runtimes))
}

/// The id that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "")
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
        record.rules.insert(Rule::Queue1, Cell::Passed);
        assert!(differences.check(*runtime, record).is_err());
    }
}
