//! `run`: scenarios that were written down.

use std::{
    collections::HashMap,
    error::Error,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use glob::Pattern;
use inbox_protocol::RuleId;
use inbox_simulator::Twist;
use inbox_view::Story;

use super::{
    Outcome,
    duration::positive_duration,
    files::{check_writable, make_folder},
    judging::Judging,
    last_failures::LastFailures,
    nodes::Nodes,
    terminal, twisted,
    watch::Watch,
};
use crate::{
    Check, FileError, Harness, Report, Run, RunStatus, Scenario, Suite, snapshot::Snapshots, suggest, suite,
    tally::Policy,
};

const AFTER_DASHES: &str = "the command of an adapter goes after `--`";

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Replay each scenario under twists that must not change its verdict: odd ids, crowds, restarts and more
    #[arg(long)]
    thorough: bool,
    /// Play each scenario under this one twist, in place of the scenario as it is
    #[arg(long, value_name = "NAME", value_parser = twist_named, conflicts_with_all = ["thorough", "snapshot", "baseline"])]
    twist: Option<Twist>,
    /// For each rule that only a twist shows broken, cut that run down to a short, plain scenario in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The real time that all shrinking may take
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = positive_duration)]
    shrink_time: Duration,
    /// Only a quick sample: the 30 scenarios that catch the most, of those that apply to the node
    #[arg(long, conflicts_with = "thorough")]
    smoke: bool,
    /// Keep each scenario's receipt story in this folder, and fail with a diff when it changes
    #[arg(long, value_name = "DIR")]
    snapshot: Option<PathBuf>,
    /// Accept the stories that have changed
    #[arg(long, requires = "snapshot")]
    update_snapshots: bool,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    nodes: Nodes,
}

/// Which scenarios.
#[derive(clap::Args)]
pub(super) struct Selection {
    /// Scenario files, or folders of them [default: the embedded suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only the scenarios whose id matches, as in 'wake-*'. Can be given several times
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Only the scenarios that cover this rule, as in AC-5. Can be given several times
    #[arg(long = "rule", value_name = "ID", value_delimiter = ',', value_parser = rule_id)]
    rules: Vec<RuleId>,
}

impl Selection {
    pub fn suite(&self) -> Result<Suite, Box<dyn Error>> {
        if let Some(path) = self.paths.iter().find(|path| matches!(path.try_exists(), Ok(false))) {
            let advice = if suite::embedded().any(|(scenario, _)| *path == *scenario.id) {
                "--filter selects a scenario of the embedded suite"
            } else {
                AFTER_DASHES
            };
            return Err(FileError::new(path.display(), format!("no such file or folder ({advice})")).into());
        }
        let suite = if self.paths.is_empty() {
            Suite::embedded()
        } else {
            Suite::load(&self.paths).map_err(advise)?
        };
        Ok(suite.filter_any(&self.filter)?.covering(&self.rules)?)
    }

    pub fn is_everything(&self) -> bool {
        self.paths.is_empty() && self.filter.is_empty() && self.rules.is_empty()
    }
}

fn twist_named(name: &str) -> Result<Twist, String> {
    let names: Vec<_> = Twist::ALL.iter().map(|twist| twist.name()).collect();
    Twist::from_name(name).ok_or_else(|| suggest::unknown("twist", name, &names))
}

fn rule_id(word: &str) -> Result<RuleId, String> {
    word.trim().parse::<Check>()?.rule().ok_or_else(|| "it is no rule of the contract".to_owned())
}

/// A file that is no scenario, nor named like one, is probably an adapter.
fn advise(mut error: FileError) -> FileError {
    let path = Path::new(&error.file);
    if path.is_file() && !suite::is_yaml(path) {
        error.cause += &format!(" (it was read as a scenario: {AFTER_DASHES})");
    }
    error
}

pub(super) fn run(args: Args) -> Outcome {
    args.judging.conclude(|policy| args.judge(policy))
}

impl Args {
    fn judge(&self, policy: Policy) -> Result<Report, Box<dyn Error>> {
        let (mut suite, shard) = (self.selection.suite()?, self.nodes.shard);
        if self.thorough {
            suite = suite.thorough();
        }
        self.out.as_deref().map(make_folder).transpose()?;
        self.nodes.trace.as_deref().map(check_writable).transpose()?;
        self.snapshot.as_deref().map(make_folder).transpose()?;
        let snapshots = self.snapshot.as_deref().map(|folder| Snapshots::new(folder, self.update_snapshots));
        let harness = self.nodes.harness(policy)?;
        let applying = suite.scenarios().iter().filter(|scenario| harness.applies(scenario)).count();
        if self.smoke {
            suite = harness.smoke(&suite);
        }
        suite.retain(|position, _| position % shard.count == shard.index);
        let watch = Watch::new(&self.nodes, &self.judging, Some(suite.scenarios().len() as u64))?;
        let harness = if self.twist.is_none() { harness.ahead_on(&suite) } else { harness };
        let twisted_runs = AtomicUsize::new(0);
        let mut report = self.failures_first(&harness, &suite, |scenario| {
            let mut run = match (self.twist, &snapshots) {
                (Some(twist), _) => twisted::play(&watch, &harness, scenario, twist),
                (None, Some(snapshots)) => {
                    harness.with_twists(&suite, scenario, play_against(snapshots, &watch, &harness, scenario))
                }
                (None, None) => harness.play_in(&suite, scenario, |it| watch.play(&harness, it, |_| {})),
            };
            twisted_runs.fetch_add(run.twists.len(), Ordering::Relaxed);
            run.violations
                .iter_mut()
                .for_each(|it| it.repeat = Some(self.repeat(&suite, scenario, it.twist)));
            run
        });
        if self.thorough {
            report.notes.push(format!(
                "the scenarios were also played {} times under twists",
                twisted_runs.into_inner()
            ));
        }
        twisted::shrink_failures(&harness, &suite, self.out.as_deref(), self.shrink_time, &mut report);
        report.sample = self.smoke;
        report.notes.extend(self.smoke.then(|| {
            let size = suite.scenarios().len();
            format!(
                "this is a sample, {size} of the {applying} scenarios that apply; without --smoke, all run"
            )
        }));
        report.notes.extend(snapshots.and_then(|snapshots| snapshots.note()));
        Ok(watch.finish(report)?)
    }

    /// Plays what failed last time first. The report has the suite's order all the same, but for `--fail-fast`,
    /// which therefore leaves the list alone: the same command twice gives the same report.
    fn failures_first(
        &self,
        harness: &Harness,
        suite: &Suite,
        play: impl Fn(&Scenario) -> Run + Sync,
    ) -> Report {
        let last = self.nodes.commands().as_deref().map(LastFailures::load).unwrap_or_default();
        let (first, rest): (Vec<_>, Vec<_>) = suite.scenarios().iter().partition(|it| last.has(&it.id));
        if self.judging.fail_fast {
            let is_reordered = !first.is_empty() && !rest.is_empty();
            let mut report = harness.batch(first.into_iter().chain(rest), suite.whole, play);
            report
                .notes
                .extend(is_reordered.then(|| "the scenarios that failed last time went first".to_owned()));
            return report;
        }
        let played = harness.play_ahead(first.into_iter(), &play);
        let mut played = HashMap::<_, _>::from_iter(played.into_iter().map(|run| (run.name.clone(), run)));
        let items = suite.scenarios().iter().map(|scenario| (scenario, played.remove(&scenario.id)));
        let report =
            harness.batch(items, suite.whole, |(scenario, run)| run.unwrap_or_else(|| play(scenario)));
        terminal::halt_if_interrupted();
        last.update(&report);
        report
    }

    fn repeat(&self, suite: &Suite, scenario: &Scenario, twist: Option<&str>) -> String {
        let (id, file) =
            (Pattern::escape(&scenario.id), suite.file_of(scenario).map(|it| it.to_string_lossy()));
        let mut args = file.as_deref().map_or_else(|| vec!["run", "--filter", &id], |file| vec!["run", file]);
        args.extend(twist.iter().flat_map(|&twist| ["--twist", twist]));
        let snapshot =
            self.snapshot.as_ref().filter(|_| twist.is_none()).map(|folder| folder.to_string_lossy());
        args.extend(snapshot.iter().flat_map(|folder| ["--snapshot", folder]));
        self.nodes.command_line(&args, self.judging.strict)
    }
}

fn play_against(snapshots: &Snapshots, watch: &Watch, harness: &Harness, scenario: &Scenario) -> Run {
    let mut story = Story::default();
    let mut run = watch.play(harness, scenario, |event| story.observe_open(event));
    terminal::halt_if_interrupted();
    if !matches!(run.status, RunStatus::Skipped | RunStatus::Undecided) {
        match snapshots.compare(&scenario.id, &story.finish()) {
            Ok(difference) => run.violations.extend(difference),
            Err(error) => run.set_aside(RunStatus::Undecided, error.to_string()),
        }
    }
    run
}
