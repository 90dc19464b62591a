//! The report for a terminal.

use std::{
    fmt::{self, Write},
    iter,
};

use anstyle::{AnsiColor, Style};
use inbox_view::escape;

use super::{
    Criterion, Report, RuleStatus, Verdict, Weight, few, runs_of,
    scorecard::{Row, with_counts},
};
use crate::{Check, violation::field};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default();

const RULES_PER_LINE: usize = 4;
const NAMES_PER_LINE: usize = 10;
const SHRUNK_LINES: usize = 40;

impl Report {
    /// The text report with ANSI colours. [`Display`](fmt::Display) gives it without.
    pub(crate) fn coloured(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            self.write_criteria(f)?;
            self.write_violations(f)?;
            if !self.nodes.is_empty() {
                self.write_scorecard(f)?;
            }
            self.write_verdict(f)
        })
    }

    fn write_criteria(&self, out: &mut impl Write) -> fmt::Result {
        let Some(width) = self.criteria().map(|(.., word)| word.label().len()).max() else { return Ok(()) };
        writeln!(out, "{BOLD}Acceptance criteria{BOLD:#}")?;
        for (rule, asks, word) in self.criteria() {
            let style = match word {
                Criterion::Holds => GREEN,
                Criterion::Fails => RED,
                Criterion::NotClaimed => DIM,
                Criterion::NotExercised | Criterion::Shimmed => YELLOW,
            };
            writeln!(out, "{rule}  {style}{:<width$}{style:#}  {asks}{}", word.label(), word.advice(rule))?;
        }
        writeln!(out)
    }

    /// One fault tends to fail many runs, so each rule gets one full account.
    fn write_violations(&self, out: &mut impl Write) -> fmt::Result {
        for (weight, group) in self.groups() {
            let (label, style) = (weight.label(), if weight == Weight::Failure { RED } else { YELLOW });
            let runs = runs_of(&group);
            if weight == Weight::Known {
                let reason = escape(group[0].known.as_deref().unwrap_or_default());
                writeln!(
                    out,
                    "{style}{label}{style:#} {} in {}: {reason}\n",
                    group[0].rule,
                    escape(&few(&runs))
                )?;
                continue;
            }
            if group[0].rule == Check::Covers {
                for violation in &group {
                    let (headline, expected) = (violation.headline(), escape(&violation.expected));
                    writeln!(out, "{style}{label}{style:#} {headline}: this was not {expected}")?;
                }
                writeln!(out)?;
                continue;
            }
            // Failures of a scenario's own checks have nothing in common, so each is shown.
            let shown = if group[0].rule.rule().is_some() { 1 } else { group.len() };
            for violation in &group[..shown] {
                writeln!(out, "{style}{label}{style:#} {BOLD}{}{BOLD:#}", violation.headline())?;
                out.write_str(&violation.details())?;
                if shown == 1 && runs.len() > 1 {
                    out.write_str(&field("also in", [few(&runs[1..]).as_str()]))?;
                }
                for shrunk in self.all_shrunk.iter().filter(|shrunk| violation.rule == shrunk.rule) {
                    let lines = shrunk.yaml.lines().take(SHRUNK_LINES);
                    out.write_str(&field("shrunk", iter::once(shrunk.file.as_str()).chain(lines)))?;
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }

    fn write_scorecard(&self, out: &mut impl Write) -> fmt::Result {
        let columns = self.columns();
        let line = |name: &str, figures: &[&str]| {
            let cells = figures
                .iter()
                .zip(&columns)
                .map(|(figure, heading)| format!(" {figure:>0$}", heading.chars().count()));
            format!("{name:<12}{}", String::from_iter(cells))
        };
        writeln!(out, "{BOLD}{}{BOLD:#}", line("Scorecard", &columns))?;
        // A row with nothing in it is only named.
        let (blank, rows): (Vec<_>, Vec<_>) = self.scorecard().into_iter().partition(Row::is_blank);
        for row in rows {
            let mut start = line(row.name, &Vec::from_iter(row.figures.iter().map(String::as_str)));
            if row.rules.is_empty() {
                writeln!(out, "{DIM}{start}  not declared{DIM:#}")?;
            }
            for (status, rules) in &row.rules {
                let style = match status {
                    RuleStatus::Failed => RED,
                    RuleStatus::Passed => GREEN,
                    _ => YELLOW,
                };
                let mut label = format!("{style}{}{style:#}: ", status.label());
                for rules in rules.chunks(RULES_PER_LINE) {
                    writeln!(out, "{start}  {label}{}", with_counts(rules))?;
                    (start, label) = (" ".repeat(start.len()), " ".repeat(status.label().len() + 2));
                }
            }
        }
        for rows in blank.chunks(NAMES_PER_LINE) {
            let names = Vec::from_iter(rows.iter().map(|row| row.name));
            writeln!(out, "{DIM}not declared: {}{DIM:#}", names.join(", "))?;
        }
        writeln!(out, "{DIM}{}{DIM:#}\n", self.legend().join("\n"))
    }

    fn write_verdict(&self, out: &mut impl Write) -> fmt::Result {
        for (label, text) in self.remarks() {
            writeln!(out, "{BOLD}{label}:{BOLD:#} {}", escape(&text))?;
        }
        let (word, counts) = self.outcome();
        let style = match self.verdict {
            Verdict::Pass => GREEN.bold(),
            Verdict::Fail => RED,
            Verdict::None => YELLOW,
        };
        writeln!(out, "{style}{word}{style:#}: {counts}")?;
        self.digest.iter().try_for_each(|digest| writeln!(out, "digest: {digest}"))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&self.coloured().to_string()).fmt(f)
    }
}
