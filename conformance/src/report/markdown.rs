//! The report for a job summary.

use std::fmt;

use inbox_view::escape;

use super::{Report, few, runs_of, scorecard::with_counts};

impl Report {
    /// The verdict, the criteria, the scorecard and one account of each broken rule, as GitHub-flavoured Markdown.
    pub fn markdown(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let (word, counts) = self.outcome();
            writeln!(f, "## Inbox conformance: {word}\n\n{counts}\n")?;
            if !self.nodes.is_empty() {
                self.write_tables(f)?;
            }
            for (label, text) in self.remarks() {
                writeln!(f, "- {label}: {}", code(&text))?;
            }
            for (weight, group) in self.groups() {
                writeln!(
                    f,
                    "\n### {} {}\n\nIn {}\n",
                    weight.label(),
                    group[0].rule,
                    code(&few(&runs_of(&group)))
                )?;
                // Nothing in an indented block can end it, as a fence could be ended.
                group[0].to_string().lines().try_for_each(|line| writeln!(f, "    {line}"))?;
            }
            Ok(())
        })
    }

    fn write_tables(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Criterion | | |\n| --- | --- | --- |")?;
        for (rule, asks, word) in self.criteria() {
            writeln!(f, "| {rule} | **{}** | {asks}{} |", word.label(), word.advice(rule))?;
        }
        let columns = self.columns();
        writeln!(f, "\n| Profile or feature | {} | |", columns.join(" | "))?;
        writeln!(f, "| --- |{} --- |", " --: |".repeat(columns.len()))?;
        for row in self.scorecard() {
            let rules = row
                .rules
                .iter()
                .map(|(status, rules)| format!("**{}**: {}", status.label(), with_counts(rules)));
            let rules =
                if row.rules.is_empty() { "not declared".into() } else { Vec::from_iter(rules).join("<br>") };
            writeln!(f, "| {} | {} | {rules} |", row.name, row.figures.join(" | "))?;
        }
        writeln!(f, "\n{}\n", self.legend().join(" "))
    }
}

/// A code span, in which no markup, link or mention is live.
fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    format!("{fence} {} {fence}", escape(text))
}
