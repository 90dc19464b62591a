//! What every command that gives a verdict shares: its flags, its reports and its exit status.

use std::{
    error::Error,
    fs::{self, OpenOptions},
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::ValueEnum;

use super::{
    NO_VERDICT, Outcome,
    files::{check_writable, write_file},
    print, terminal,
};
use crate::{Baseline, FileError, Report, Verdict, tally::Policy};

#[derive(clap::Args)]
#[command(next_help_heading = "Verdict and reports")]
pub(super) struct Judging {
    /// Fail on a breach of a SHOULD too
    #[arg(long)]
    pub strict: bool,
    /// Stop at the first run that fails
    #[arg(long)]
    pub fail_fast: bool,
    /// Known failures: they do not fail, and one that now passes does
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the failures that are found to the baseline, and drop those that now pass
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
    /// The form of the report on standard output
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// Also write one self-contained page, with sequence diagrams
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Also append the scorecard as Markdown, as to $GITHUB_STEP_SUMMARY
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Junit,
}

impl Judging {
    /// Gets a report from `judge`, and delivers it. What reads reports gets one even if `judge` fails.
    pub fn conclude(&self, judge: impl FnOnce(Policy) -> Result<Report, Box<dyn Error>>) -> Outcome {
        let baseline = self.baseline.iter().filter(|_| self.update_baseline);
        let writable =
            self.html.iter().chain(&self.summary).chain(baseline).try_for_each(|it| check_writable(it));
        let result = writable.clone().and_then(|()| self.prepare()).map_err(Box::from).and_then(judge);
        terminal::halt_if_interrupted();
        let mut report = result.unwrap_or_else(|error| {
            terminal::print_error(&error);
            Report::without_verdict(error)
        });
        report.strict = self.strict;
        let updated = self.update_baseline(&mut report);
        match self.format {
            // Nothing ran, and standard error has said why.
            Format::Text if report.nodes.is_empty() && report.violations.is_empty() => {}
            Format::Text => print(report.coloured())?,
            Format::Json => terminal::print_data(serde_json::to_string_pretty(&report)? + "\n")?,
            Format::Junit => terminal::print_data(report.junit())?,
        }
        updated?;
        if writable.is_err() {
            return Ok(ExitCode::from(NO_VERDICT));
        }
        if let Some(path) = &self.html {
            write_file(path, |path| fs::write(path, report.html()))?;
        }
        if let Some(path) = &self.summary {
            let append = |path: &Path| OpenOptions::new().create(true).append(true).open(path);
            write_file(path, |path| writeln!(append(path)?, "{}", report.markdown()))?;
        }
        Ok(ExitCode::from(match report.verdict {
            Verdict::Pass => 0,
            Verdict::Fail => 1,
            Verdict::None => NO_VERDICT,
        }))
    }

    fn prepare(&self) -> Result<Policy, FileError> {
        let baseline = match &self.baseline {
            Some(path) if path.exists() => Baseline::load(path)?,
            Some(path) if !self.update_baseline => {
                return Err(FileError::new(path.display(), "no such file; --update-baseline writes one"));
            }
            _ => Baseline::default(),
        };
        Ok(Policy {
            strict: self.strict,
            fail_fast: self.fail_fast,
            baseline,
            update_baseline: self.update_baseline,
        })
    }

    fn update_baseline(&self, report: &mut Report) -> Result<(), FileError> {
        let (Some(path), Some(baseline)) = (&self.baseline, report.updated_baseline.take()) else {
            return Ok(());
        };
        // Writing loses the file's comments, so it is not done for nothing.
        if Baseline::load(path).ok().as_ref() != Some(&baseline) {
            write_file(path, |path| fs::write(path, baseline.to_yaml()))?;
            report.notes.push(format!(
                "known failures written to {}: {}",
                path.display(),
                baseline.failures.len()
            ));
        }
        Ok(())
    }
}
