//! `race`: concurrent callers against a driver, on the real clock.

use std::{
    env,
    error::Error,
    ffi::OsString,
    fs::File,
    hash::{BuildHasher, RandomState},
    io::{self, BufWriter, Write},
    ops::ControlFlow,
    path::{Path, PathBuf},
    time::Duration,
};

use inbox_driver::{
    DriverCommand,
    race::{
        Judge, Judgement, Race, Settings,
        history::{Event, Header},
    },
};
use inbox_protocol::{Feature, Level};
use serde::Serialize;

use super::{
    Outcome, duration::positive_duration, files::write_file, judging::Judging, terminal, watch::log_line,
};
use crate::{
    Report,
    race::{JudgedRace, RUN},
    recording::TraceReader,
    tally::Policy,
};

#[derive(clap::Args)]
#[group(skip)]
#[command(mut_arg("fail_fast", |arg| arg.help("Stop at the first failure")))]
pub(super) struct Args {
    /// How long to race
    #[arg(long = "for", value_name = "DURATION", default_value = "1m", value_parser = positive_duration)]
    duration: Duration,
    /// How many callers send to a session at once
    #[arg(long, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u16).range(1..=256))]
    callers: u16,
    /// Also kill the runtime, if it has `restart`, and cut its power, if it has `disk`
    #[arg(long)]
    kills: bool,
    /// Fixes the plan, but not the timing [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The real time that the driver has for an answer, and its runtime for a model call that it owes
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = positive_duration)]
    reply_timeout: Duration,
    /// The silence that is taken for rest, if the driver has no `at_rest`
    #[arg(long, value_name = "DURATION", default_value = "1s", value_parser = positive_duration)]
    quiet: Duration,
    /// Keep the history as JSON lines, which `check` judges again
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Show every line to and from the driver on standard error
    #[arg(short, long)]
    verbose: bool,
    /// Accepted as for `run`: a race is always of a driver
    #[arg(long = "driver", hide = true)]
    _driver: bool,
    /// The command that starts the driver
    #[arg(last = true, required = true, value_name = "DRIVER", value_hint = clap::ValueHint::CommandName)]
    command: Vec<OsString>,
    #[command(flatten)]
    judging: Judging,
}

pub(super) fn run(args: Args) -> Outcome {
    args.judging.conclude(|policy| args.race(&policy))
}

impl Args {
    fn race(&self, policy: &Policy) -> Result<Report, Box<dyn Error>> {
        terminal::clean_up_on_interrupt()?;
        let file = self.trace.as_ref().map(|path| write_file(path, |path| File::create(path))).transpose()?;
        let mut history = HistoryFile(Ok(file.map(BufWriter::new)));
        let race = Race::start(self.driver(), self.settings())?;
        let header = race.header();
        history.write(&header);

        let (mut judge, progress) = (Judge::new(&header), terminal::progress_bar(None, "sends"));
        race.run(|entry| {
            history.write(&entry);
            let is_judged = entry.event == Event::Close;
            judge.observe(entry);
            if is_judged {
                let broken = Vec::from_iter(judge.so_far().breaches.keys().map(|rule| rule.as_str()));
                progress.set_message(if broken.is_empty() {
                    String::new()
                } else {
                    format!("found {}", broken.join(", "))
                });
                progress.set_position(judge.so_far().sends);
            }
            let is_over =
                history.0.is_err() || (is_judged && policy.fail_fast && fails(judge.so_far(), policy));
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        drop(progress);

        let unwritten = || Some(format!("{}: {}", self.trace.as_ref()?.display(), history.flush().err()?));
        let failure = unwritten().or(judge.failure().map(String::from));
        let cannot_kill =
            self.kills && !header.driver.features.iter().any(|it| it == Feature::Restart.as_str());
        let race =
            JudgedRace { judgement: judge.finish(), failure, repeat: self.repeat(header.seed), header };
        let mut report = race.report(policy)?;
        report
            .notes
            .extend(cannot_kill.then(|| "--kills did nothing: the driver does not list `restart`".into()));
        Ok(report)
    }

    fn driver(&self) -> DriverCommand {
        let driver = DriverCommand::new(&self.command[0], &self.command[1..]);
        let driver = driver.reply_timeout(self.reply_timeout).quiet(self.quiet);
        if self.verbose { driver.tap(|stream, line| log_line(&RUN.into(), stream, line)) } else { driver }
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        (settings.duration, settings.callers, settings.kills) = (self.duration, self.callers, self.kills);
        settings.seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(0) % 1_000_000);
        settings
    }

    /// Only a history shows the same findings again. Without one, the same plan most likely does.
    fn repeat(&self, seed: u64) -> Option<String> {
        let mut words = Vec::from_iter(env::args_os().map(|word| word.to_string_lossy().into_owned()));
        if let Some(trace) = &self.trace {
            words.truncate(1);
            words.push("check".into());
            words.extend(self.judging.strict.then(|| "--strict".into()));
            words.push(Path::new(".").join(trace).to_string_lossy().into_owned());
        } else if self.seed.is_none() {
            words.splice(2..2, ["--seed".into(), seed.to_string()]);
        }
        shlex::try_join(words.iter().map(String::as_str)).ok()
    }
}

/// Whether there is a finding that fails the race.
fn fails(judgement: &Judgement, policy: &Policy) -> bool {
    let known = policy.baseline.failures.iter().filter(|it| it.seed.is_none());
    let known = Vec::from_iter(known.filter(|it| it.scenario.as_deref().is_none_or(|name| name == RUN)));
    let mut grave = judgement.breaches.keys().filter(|rule| policy.strict || rule.level() == Level::Must);
    !policy.update_baseline && grave.any(|rule| known.iter().all(|known| known.rule != *rule))
}

/// Where the history goes, if anywhere, or the first failure to write it.
struct HistoryFile(io::Result<Option<BufWriter<File>>>);

impl HistoryFile {
    fn write(&mut self, line: &impl Serialize) {
        if let Ok(Some(file)) = &mut self.0
            && let Err(error) =
                serde_json::to_writer(&mut *file, line).map_err(io::Error::from).and_then(|()| writeln!(file))
        {
            self.0 = Err(error);
        }
    }

    fn flush(self) -> io::Result<()> {
        self.0?.iter_mut().try_for_each(Write::flush)
    }
}

/// Judges a kept history again.
pub(super) fn check(
    header: Header,
    reader: &mut TraceReader,
    policy: &Policy,
) -> Result<Report, Box<dyn Error>> {
    let mut judge = Judge::new(&header);
    while let Some(entry) = reader.next_event()? {
        judge.observe(entry);
    }
    let is_unfinished = reader.cut_off || judge.has_open_sessions();
    let failure =
        judge.failure().or(is_unfinished.then_some("the history ends before the race did")).map(String::from);
    Ok(JudgedRace { header, judgement: judge.finish(), failure, repeat: None }.report(policy)?)
}
