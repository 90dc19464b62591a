//! Everything that looks on while a run is played: timeline, trace file, diagram, log and progress bar.

use std::{
    error::Error,
    fs::File,
    io::{self, Write},
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
};

use inbox_protocol::open::{Event, EventKind, MachineId};
use inbox_simulator::process::Stream;
use inbox_view::{Timeline, escape, html::Recorder};
use indicatif::ProgressBar;
use serde_json::json;

use super::{
    files::write_file,
    judging::{Format, Judging},
    nodes::Nodes,
    print, terminal,
};
use crate::{FileError, Harness, Report, Run, Scenario, recording::TraceWriter};

const BREACHES_SHOWN_EARLY: u64 = 5;

pub(super) struct Watch<'a> {
    nodes: &'a Nodes,
    judging: &'a Judging,
    /// A single run is shown in full.
    single: bool,
    trace: Option<File>,
    bar: ProgressBar,
    /// How many runs have broken something.
    breaking: AtomicU64,
    /// How many whole minutes had passed at the last line of progress.
    minutes_told: AtomicU64,
    digest: OnceLock<io::Result<String>>,
}

impl<'a> Watch<'a> {
    /// `runs`: how many there will be, if that is known.
    pub fn new(nodes: &'a Nodes, judging: &'a Judging, runs: Option<u64>) -> Result<Self, Box<dyn Error>> {
        let single = runs == Some(1);
        if nodes.trace.is_some() && !single {
            return Err(
                "--trace is for a single run: give one seed, one file, or --filter with one id".into()
            );
        }
        let trace =
            nodes.trace.as_deref().map(|path| write_file(path, |path| File::create(path))).transpose()?;
        let bar = if single || nodes.verbose {
            ProgressBar::hidden()
        } else {
            terminal::progress_bar(runs, "runs")
        };
        let (breaking, minutes_told, digest) = Default::default();
        Ok(Self { nodes, judging, single, trace, bar, breaking, minutes_told, digest })
    }

    /// Plays `scenario`. `observer` gets its events too.
    pub fn play(&self, harness: &Harness, scenario: &Scenario, mut observer: impl FnMut(&Event)) -> Run {
        if self.nodes.verbose {
            log_heading(&scenario.id);
        }
        let mut timeline =
            (self.single && self.judging.format == Format::Text).then(|| Timeline::new(Printer));
        let mut trace = self.single.then(|| TraceWriter::new(&scenario.id, self.trace.as_ref()));
        let mut recorder = self.judging.html.is_some().then(Recorder::default);
        let mut run = harness.watch(scenario, |event| {
            // If standard output fails, it does so again for the report.
            let _ = timeline.as_mut().map(|timeline| timeline.observe_open(event));
            trace.iter_mut().for_each(|trace| trace.write(event));
            recorder.iter_mut().for_each(|recorder| recorder.observe_open(event));
            self.log(event);
            observer(event);
        });
        let _ = timeline.map(|timeline| timeline.finish().and_then(|()| print("\n")));
        let _ = trace.map(|trace| self.digest.set(trace.finish()));
        run.diagram = recorder.map(Recorder::finish).filter(|_| self.single || !run.violations.is_empty());
        self.show_progress(&run);
        run
    }

    /// A slow node's first breaches can be looked into while the rest still runs.
    fn show_progress(&self, run: &Run) {
        self.bar.inc(1);
        if let Some(violation) = run.violations.iter().find(|violation| violation.fails(self.judging.strict))
        {
            let count = self.breaking.fetch_add(1, Ordering::Relaxed) + 1;
            self.bar.set_message(format!("- {count} with a breach"));
            if count <= BREACHES_SHOWN_EARLY {
                self.bar.println(format!("found {}", violation.headline()));
            }
        }
        // A log gets no bar, and some CI services end a job that stays silent.
        let minutes = self.bar.elapsed().as_secs() / 60;
        let has_no_bar = self.bar.is_hidden() && !self.single && !self.nodes.verbose;
        if has_no_bar && self.minutes_told.fetch_max(minutes, Ordering::Relaxed) < minutes {
            let of = self.bar.length().map(|length| format!(" of {length}")).unwrap_or_default();
            let (done, breaking) = (self.bar.position(), self.breaking.load(Ordering::Relaxed));
            terminal::log(format_args!("after {minutes} min: {done}{of} runs, {breaking} with a breach"));
        }
    }

    fn log(&self, event: &Event) {
        if self.nodes.verbose
            && let EventKind::Exchange { machine, input, reply, .. } = &event.kind
            && self.nodes.is_in_process(machine)
        {
            log_line(machine, Stream::Input, &json!(input).to_string());
            log_line(machine, Stream::Reply, &json!(reply).to_string());
        }
    }

    /// Adds the digest of a single run to its report.
    pub fn finish(self, report: Report) -> Result<Report, FileError> {
        let file = self.nodes.trace.clone().unwrap_or_default();
        let digest =
            self.digest.into_inner().transpose().map_err(|error| FileError::new(file.display(), error))?;
        Ok(Report { digest, ..report })
    }
}

/// What `--verbose` shows before each run.
pub(super) fn log_heading(run: &str) {
    terminal::log(format_args!("== {}", escape(run)));
}

/// What `--verbose` shows.
pub(super) fn log_line(machine: &MachineId, stream: Stream, line: &str) {
    terminal::log(format_args!("{} {stream} {}", escape(machine), escape(line)));
}

struct Printer;

impl Write for Printer {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        terminal::halt_if_interrupted();
        print(String::from_utf8_lossy(text)).map(|()| text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
