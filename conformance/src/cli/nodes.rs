//! The flags that say what is under test and how to run it.

use std::{env, error::Error, ffi::OsString, path::PathBuf, str::FromStr, time::Duration};

use inbox_protocol::MachineId;
use inbox_simulator::process::{Adapter, DEFAULT_REPLY_TIMEOUT};

use super::{
    duration::positive_duration,
    terminal,
    watch::{log_heading, log_line},
};
use crate::{DriverCommand, Harness, tally::Policy};

#[derive(clap::Args)]
#[command(next_help_heading = "Nodes and runs")]
pub(super) struct Nodes {
    /// The command after `--` is a driver, and the harness is its runtime's model
    #[arg(long, requires = "adapter", conflicts_with = "others")]
    driver: bool,
    /// The silence that is taken for rest, if the driver has no `at_rest` [default: 1s]
    #[arg(long, value_name = "DURATION", value_parser = positive_duration, requires = "driver")]
    quiet: Option<Duration>,
    /// Run another implementation on one machine, as in --node 'b=python3 adapter.py'
    #[arg(long = "node", value_name = "MACHINE=COMMAND")]
    others: Vec<OtherNode>,
    /// The real time that an adapter or driver has for each reply [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = positive_duration)]
    reply_timeout: Option<Duration>,
    /// After how many events a run ends without a verdict [default: 2000000]
    #[arg(long, value_name = "N")]
    max_events: Option<u64>,
    /// How many runs go on at once [default: one per core; with --driver, one driver, which a slow runtime's runs share]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Take the K-th of every N runs, with K from 1
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    pub shard: Shard,
    /// Show every line to and from the nodes on standard error, one run at a time
    #[arg(short, long)]
    pub verbose: bool,
    /// Write the whole trace of a single run as JSON lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// The command that starts the adapter or driver [default: the reference, in process]
    #[arg(last = true, value_name = "ADAPTER", value_hint = clap::ValueHint::CommandName)]
    adapter: Vec<OsString>,
}

#[derive(Clone)]
struct OtherNode {
    machine: MachineId,
    /// Never empty.
    command: Vec<String>,
    as_given: String,
}

/// One part of a batch that is split over several processes.
#[derive(Clone, Copy)]
pub(super) struct Shard {
    /// Counted from 0.
    pub index: usize,
    pub count: usize,
}

impl Nodes {
    /// Starts each implementation once.
    pub fn harness(&self, policy: Policy) -> Result<Harness, Box<dyn Error>> {
        terminal::clean_up_on_interrupt()?;
        let mut harness = match self.adapter.split_first() {
            Some((program, args)) if self.driver => Harness::driven(self.driver(program, args))?,
            Some((program, args)) => Harness::new(self.configure(Adapter::new(program, args)))?,
            // As when a script's `-- $ADAPTER` expands to nothing. The reference must not pass in its place.
            None if env::args_os().next_back().is_some_and(|word| word == "--") => {
                return Err("no adapter's command follows `--`".into());
            }
            None => Harness::new(inbox_reference::InMemory)?,
        };
        for (index, OtherNode { machine, command, .. }) in self.others.iter().enumerate() {
            if self.others[..index].iter().any(|earlier| earlier.machine == *machine) {
                return Err(format!("--node names the machine `{machine}` twice").into());
            }
            harness =
                harness.node(machine.clone(), self.configure(Adapter::new(&command[0], &command[1..])))?;
        }
        if let Some(jobs) = if self.verbose { Some(1) } else { self.jobs } {
            harness = harness.jobs(jobs.into());
        }
        if let Some(events) = self.max_events {
            harness = harness.max_events(events);
        }
        harness.log = self.verbose.then_some(log_heading);
        Ok(harness.with_policy(policy))
    }

    fn driver(&self, program: &OsString, args: &[OsString]) -> DriverCommand {
        let mut driver = DriverCommand::new(program, args)
            .reply_timeout(self.reply_timeout.unwrap_or(DEFAULT_REPLY_TIMEOUT));
        if let Some(quiet) = self.quiet {
            driver = driver.quiet(quiet);
        }
        if self.verbose {
            driver.tap(|stream, line| log_line(&"driver".into(), stream, line))
        } else {
            driver
        }
    }

    fn configure(&self, adapter: Adapter) -> Adapter {
        let adapter = adapter.reply_timeout(self.reply_timeout.unwrap_or(DEFAULT_REPLY_TIMEOUT));
        if self.verbose { adapter.tap(log_line) } else { adapter }
    }

    /// Whether `machine` runs the reference in process, which has no pipe to listen to.
    pub fn is_in_process(&self, machine: &MachineId) -> bool {
        self.adapter.is_empty() && self.others.iter().all(|other| other.machine != *machine)
    }

    /// The commands that start the nodes, unless all are in process.
    pub fn commands(&self) -> Option<String> {
        let others = Vec::from_iter(self.others.iter().map(|other| &other.as_given));
        (!self.adapter.is_empty() || !others.is_empty()).then(|| format!("{:?} {others:?}", self.adapter))
    }

    /// A shell command that runs this tool with `args`, on the same nodes.
    pub fn command_line(&self, args: &[&str], strict: bool) -> String {
        let lossy = |word: &OsString| word.to_string_lossy().into_owned();
        let mut words = Vec::from_iter(env::args_os().next().as_ref().map(lossy));
        words.extend(args.iter().copied().chain(strict.then_some("--strict")).map(String::from));
        words.extend(self.driver.then(|| "--driver".into()));
        for (flag, time) in [("--reply-timeout", self.reply_timeout), ("--quiet", self.quiet)] {
            words.extend(
                time.iter().flat_map(|&time| [flag.into(), humantime::format_duration(time).to_string()]),
            );
        }
        words.extend(self.max_events.iter().flat_map(|events| ["--max-events".into(), events.to_string()]));
        words.extend(self.others.iter().flat_map(|other| ["--node".into(), other.as_given.clone()]));
        if !self.adapter.is_empty() {
            words.push("--".into());
            words.extend(self.adapter.iter().map(lossy));
        }
        let quoter = shlex::Quoter::new().allow_nul(true);
        quoter.join(words.iter().map(String::as_str)).expect("only a NUL cannot be quoted")
    }
}

impl FromStr for OtherNode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (machine, command) = text.split_once('=').unwrap_or_default();
        let command = shlex::split(command).ok_or("the command has an unclosed quote")?;
        if machine.is_empty() || command.is_empty() {
            return Err("expected a machine, `=` and a command, as in 'b=python3 adapter.py'");
        }
        Ok(Self { machine: machine.into(), command, as_given: text.into() })
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(k, n)| (k.parse::<usize>(), n.parse())) {
            Some((Ok(k @ 1..), Ok(count))) if k <= count => Ok(Self { index: k - 1, count }),
            _ => Err("expected K/N with K from 1 to N, as in 2/4"),
        }
    }
}
