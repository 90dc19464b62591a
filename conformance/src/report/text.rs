//! The report for a terminal.

use std::{
    fmt::{self, Write},
    iter,
};

use anstyle::{AnsiColor, Style};
use inbox_view::escape;

use super::{Report, RuleStatus, Verdict, Weight, few, runs_of, scorecard::LEGEND};
use crate::{Check, violation::field};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default();

const RULES_PER_LINE: usize = 4;
const SHRUNK_LINES: usize = 40;

impl Report {
    /// The text report with ANSI colours. [`Display`](fmt::Display) gives it without.
    pub(crate) fn coloured(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            self.write_violations(f)?;
            if !self.nodes.is_empty() {
                self.write_scorecard(f)?;
            }
            self.write_verdict(f)
        })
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
            // Failures of a scenario's own checks have nothing in common, so each is shown.
            let shown = if matches!(group[0].rule, Check::Rule(_)) { 1 } else { group.len() };
            for violation in &group[..shown] {
                writeln!(out, "{style}{label}{style:#} {BOLD}{}{BOLD:#}", violation.headline())?;
                out.write_str(&violation.details())?;
                if shown == 1 && runs.len() > 1 {
                    out.write_str(&field("also in", [few(&runs[1..]).as_str()]))?;
                }
                for shrunk in self.shrunk.iter().filter(|shrunk| violation.rule == shrunk.rule) {
                    let lines = shrunk.yaml.lines().take(SHRUNK_LINES);
                    out.write_str(&field("shrunk", iter::once(shrunk.file.as_str()).chain(lines)))?;
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }

    fn write_scorecard(&self, out: &mut impl Write) -> fmt::Result {
        writeln!(out, "{BOLD}{:<12} {:>5} {:>7} {:>7}{BOLD:#}", "Scorecard", "rules", "† rules", "skipped")?;
        for row in self.scorecard() {
            if !row.declared {
                writeln!(
                    out,
                    "{DIM}{:<12} {:>5} {:>7} {:>7}  not declared{DIM:#}",
                    row.name, "-", "-", row.skipped
                )?;
                continue;
            }
            let mut start =
                format!("{:<12} {:>5} {:>7} {:>7}", row.name, row.plain, row.extensions, row.skipped);
            for (status, rules) in &row.rules {
                let style = match status {
                    RuleStatus::Failed => RED,
                    RuleStatus::Passed | RuleStatus::Shimmed => GREEN,
                    _ => YELLOW,
                };
                let mut label = format!("{style}{}{style:#}: ", status.label());
                for line in rules.chunks(RULES_PER_LINE) {
                    writeln!(out, "{start:<34}  {label}{}", line.join(", "))?;
                    (start, label) = (String::new(), " ".repeat(status.label().len() + 2));
                }
            }
        }
        writeln!(out, "{DIM}{LEGEND}{DIM:#}\n")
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
