//! `check`: judges traces that were recorded, with no simulation.

use std::{collections::BTreeMap, error::Error, path::PathBuf, sync::Arc};

use inbox_oracle::open::Oracle;
use inbox_protocol::open::{Event, EventKind, InputKind, MachineId, Output, Ready};
use inbox_view::{Excerpts, html::Recorder};

use super::{Outcome, judging::Judging};
use crate::{
    FileError, NodeInfo, Report, Run,
    recording::TraceReader,
    tally::{Policy, Tally},
};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// Trace files of one run: each machine's, or one for them all. Or the history of a race
    #[arg(value_name = "TRACE", required = true)]
    traces: Vec<PathBuf>,
    /// Judge each file as a run of its own
    #[arg(long)]
    each: bool,
    #[command(flatten)]
    judging: Judging,
}

pub(super) fn run(args: Args) -> Outcome {
    args.judging.conclude(|policy| args.judge(&policy))
}

/// What the files have shown besides their events.
#[derive(Default)]
struct Seen {
    nodes: Vec<NodeInfo>,
    notes: Vec<String>,
}

impl Args {
    fn judge(&self, policy: &Policy) -> Result<Report, Box<dyn Error>> {
        let mut seen = Seen::default();
        let files_of_runs = self.traces.chunks(if self.each { 1 } else { self.traces.len() });
        let mut runs = Vec::new();
        for files in files_of_runs {
            let mut readers =
                files.iter().map(|file| TraceReader::open(file)).collect::<Result<Vec<_>, _>>()?;
            if let Some((header, reader)) = readers.iter_mut().find_map(|it| Some((it.race.take()?, it))) {
                if self.traces.len() > 1 {
                    return Err(reader
                        .error("this is a race's history, which is judged alone".into())
                        .into());
                }
                return super::race::check(header, reader, policy);
            }
            runs.push(self.judge_run(Recording::new(files, readers)?, &mut seen)?);
        }
        let mut tally = Tally::new(policy, seen.nodes);
        let _ = runs.into_iter().try_for_each(|mut run| tally.add(&mut run));
        let mut report = tally.finish(false);
        report.notes.extend(seen.notes);
        Ok(report)
    }

    fn judge_run(&self, mut recording: Recording, seen: &mut Seen) -> Result<Run, FileError> {
        let files = recording.files;
        let (mut oracle, mut excerpts) = (Oracle::default(), Excerpts::default());
        let mut recorder = self.judging.html.is_some().then(Recorder::default);
        while let Some(event) = recording.next_event()? {
            let event = Arc::new(event);
            oracle.observe(&event);
            excerpts.observe(&event);
            recorder.iter_mut().for_each(|recorder| recorder.observe_open(&event));
        }

        let name = Vec::from_iter(files.iter().map(|file| file.to_string_lossy())).join(" + ");
        if recording.machines.is_empty() {
            return Err(FileError::new(name, "no node starts in it, so there is nothing to judge"));
        }
        for (_, ready) in recording.machines.values() {
            let node = ready.as_ref().map(|ready| NodeInfo::new(None, ready));
            seen.nodes.extend(node.filter(|node| !seen.nodes.contains(node)));
        }
        let cut_off = files.iter().zip(&recording.readers).filter(|(_, reader)| reader.cut_off);
        seen.notes.extend(
            cut_off.map(|(file, _)| format!("{} ends within a line, which is left out", file.display())),
        );

        let mut run = Run::new(&name, oracle.finish(), &excerpts, |machine| {
            recording.machines.get(machine)?.1.as_ref()
        });
        run.diagram = recorder.map(Recorder::finish).filter(|_| !self.each || !run.violations.is_empty());
        Ok(run)
    }
}

/// The files of one run, merged by time. The oracle does not mind the order, but a reader of the diagram does.
struct Recording<'a> {
    files: &'a [PathBuf],
    readers: Vec<TraceReader>,
    /// The next event of each file.
    heads: Vec<Option<Event>>,
    /// The file in which each machine is, and what its node declares.
    machines: BTreeMap<MachineId, (usize, Option<Ready>)>,
}

impl<'a> Recording<'a> {
    fn new(files: &'a [PathBuf], readers: Vec<TraceReader>) -> Result<Self, FileError> {
        let mut recording = Self { files, readers, heads: Vec::new(), machines: BTreeMap::new() };
        recording.heads = (0..files.len()).map(|file| recording.read(file)).collect::<Result<_, _>>()?;
        Ok(recording)
    }

    fn next_event(&mut self) -> Result<Option<Event>, FileError> {
        let times =
            self.heads.iter().enumerate().filter_map(|(file, head)| Some((head.as_ref()?.at_ms, file)));
        let Some((_, file)) = times.min() else { return Ok(None) };
        let next = self.read(file)?;
        Ok(std::mem::replace(&mut self.heads[file], next))
    }

    fn read(&mut self, file: usize) -> Result<Option<Event>, FileError> {
        let event = self.readers[file].next_event()?;
        if let Some(event) = &event {
            self.admit(file, event).map_err(|cause| self.readers[file].error(cause))?;
        }
        Ok(event)
    }

    /// Refuses what would be judged wrongly, or not at all.
    fn admit(&mut self, file: usize, event: &Event) -> Result<(), String> {
        let (machine, input, first_output) = match &event.kind {
            EventKind::Exchange { machine, input, reply, .. } => (machine, input, reply.outputs.first()),
            EventKind::Broken { machine, input, .. } => (machine, input, None),
            _ => return Ok(()),
        };
        match self.machines.get(machine) {
            Some(&(other, _)) if other != file => Err(format!(
                "machine `{machine}` is also in {}. Judge separate runs with --each, and put the parts of one \
                 recording into one file",
                self.files[other].display()
            )),
            Some(_) => Ok(()),
            None if matches!(input.kind, InputKind::Init(_)) => {
                let ready = if let Some(Output::Ready(ready)) = first_output {
                    Some(Ready::clone(ready))
                } else {
                    None
                };
                self.machines.insert(machine.clone(), (file, ready));
                Ok(())
            }
            None => {
                Err(format!("machine `{machine}` has had no `init`: a trace must begin at its first start"))
            }
        }
    }
}
