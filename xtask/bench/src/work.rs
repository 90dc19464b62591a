//! Each thing that is timed. One that does not pass is an error, and gives no figure.

use std::{
    collections::BTreeMap,
    env,
    ops::ControlFlow,
    process::{Command, Stdio},
    sync::Arc,
};

use inbox_conformance::{Adapter, Harness, Report, RunStatus, Scenario, Suite, Verdict};
use inbox_protocol::{
    Call, Event, EventKind, Input, InputKind, Node, NodeFactory, OfferOutcome, Output, Params, Session,
    SessionState, Timestamp,
};
use inbox_reference::{Driver, InMemory, MapStore};
use inbox_simulator::{Budget, Cluster, Ending, Implementation, Totals};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Fallible, baselines, in_workspace,
    release::{self, Build},
    sample::Sample,
    scenarios::{self, DAY_MS},
};

/// The default offline ceiling.
pub const DAYS: i64 = 30;
/// How many messages pass through the reference while its cost per input is timed.
const CYCLES: u64 = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// `offline-ceiling`, with a ceiling of so many days.
    Ceiling(i64),
    CeilingInTicks,
    CeilingWithStub,
    CeilingOverPipe,
    CeilingAndEcho,
    Seeds(u64),
    SeedsInIdleSteps(u64),
    SeedsOnTwoJobs(u64),
    SeedsInTwoShards(u64),
    Suite,
    /// What the release makes of so many seeds.
    ReleasedSeeds(Build, u64),
    /// The release's suite and so many of its seeds, against its Python node.
    ReleasedOnPython(Build, u64),
    SmokeOnPython,
    Load {
        messages: usize,
        sessions: usize,
        steps: usize,
    },
    /// One input to the reference, with so many messages waiting.
    Input(u64),
}

impl Work {
    pub fn measure(self) -> Fallible<Sample> {
        let ceiling = || scenarios::offline_ceiling(DAYS);
        match self {
            Self::Ceiling(days) => judged(InMemory, &scenarios::offline_ceiling(days)?),
            Self::CeilingInTicks => {
                baselines::idle_steps(ceiling()?.machines.len() + 1, (DAYS * DAY_MS) as u64)
            }
            Self::CeilingWithStub => {
                let (scenario, cluster) = (ceiling()?, cluster(baselines::Probers)?);
                Sample::of(|| Ok(unjudged(&scenario, &cluster, |_| {})?.inputs))
            }
            Self::CeilingOverPipe => judged(Adapter::new(env::current_exe()?, ["serve"]), &ceiling()?),
            Self::CeilingAndEcho => {
                let (scenario, mut lines) = (ceiling()?, Vec::new());
                unjudged(&scenario, &cluster(InMemory)?, |event| {
                    if let EventKind::Exchange { input, .. } = &event.kind {
                        lines.push(format!("{}\n", json!(input)));
                    }
                })?;
                Ok(judged(InMemory, &scenario)? + baselines::echo(&lines)?)
            }
            Self::Seeds(count) => batch(InMemory, |harness| harness.run_seeds(0..count)),
            Self::SeedsInIdleSteps(count) => seeds_in_idle_steps(count),
            Self::SeedsOnTwoJobs(count) => simulate(count, &[&["--jobs", "2"]]),
            Self::SeedsInTwoShards(count) => {
                simulate(count, &[&["--jobs", "1", "--shard", "1/2"], &["--jobs", "1", "--shard", "2/2"]])
            }
            Self::Suite => batch(InMemory, |harness| harness.run_suite(&Suite::embedded())),
            Self::ReleasedSeeds(build, count) => release::seeds(build, count),
            Self::ReleasedOnPython(build, count) => release::on_python(build, count),
            Self::SmokeOnPython => smoke_on_python(),
            Self::Load { messages, sessions, steps } => {
                judged(InMemory, &scenarios::load(messages, sessions, steps)?)
            }
            Self::Input(waiting) => one_input(waiting),
        }
    }
}

/// `python3` can be a version manager's script, which takes longer to start than Python does.
pub fn python_program() -> Fallible<String> {
    let path = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output()?.stdout;
    Ok(String::from_utf8(path)?.trim_end().to_owned())
}

/// The whole command, as a user runs it.
fn smoke_on_python() -> Fallible<Sample> {
    let mut command = Command::new(env::current_exe()?.with_file_name("inbox-conformance"));
    command
        .args(["run", "--smoke", "--", &python_program()?])
        .arg(in_workspace("adapters/python/adapter.py"));
    Sample::of(|| match command.stdout(Stdio::null()).status()? {
        status if status.success() => Ok(0),
        status => Err(format!("{command:?} ended with {status}").into()),
    })
}

fn judged(factory: impl NodeFactory + 'static, scenario: &Scenario) -> Fallible<Sample> {
    let harness = Harness::new(factory)?;
    Sample::of(|| match harness.run(scenario) {
        run if run.status == RunStatus::Passed => Ok(run.inputs),
        run => {
            Err(format!("{} did not pass: {:?} {:?}", run.name, run.reason, run.violations.first()).into())
        }
    })
}

fn batch(factory: impl NodeFactory + 'static, run: impl FnOnce(&Harness) -> Report) -> Fallible<Sample> {
    let harness = Harness::new(factory)?.jobs(1);
    Sample::of(|| match run(&harness) {
        report if report.verdict == Verdict::Pass => Ok(0),
        report => Err(report.to_string().into()),
    })
}

fn cluster(factory: impl NodeFactory + 'static) -> Fallible<Cluster> {
    Ok(Cluster::new(Implementation::probe(Arc::new(factory))?))
}

fn unjudged(scenario: &Scenario, cluster: &Cluster, mut observer: impl FnMut(&Event)) -> Fallible<Totals> {
    let outcome = inbox_simulator::run(scenario, cluster, Budget::default(), &mut |event| {
        observer(event);
        ControlFlow::Continue(())
    });
    match outcome.ending {
        Ending::Completed => Ok(outcome.totals),
        ending => Err(format!("{} ended as {ending:?}", scenario.id).into()),
    }
}

/// One idle step for each input and each datagram of the seeds, with as many hosts as each seed has.
fn seeds_in_idle_steps(count: u64) -> Fallible<Sample> {
    let (harness, cluster) = (Harness::new(InMemory)?, cluster(InMemory)?);
    let (mut steps, mut sample) = (BTreeMap::<usize, u64>::new(), Sample::default());
    for scenario in (0..count).map(|seed| harness.generate(seed)) {
        let totals = unjudged(&scenario, &cluster, |_| {})?;
        *steps.entry(scenario.machines.len() + 1).or_default() += totals.inputs + totals.datagrams;
        sample.inputs += totals.inputs;
    }
    steps.into_iter().try_fold(sample, |sum, (hosts, steps)| Ok(sum + baselines::idle_steps(hosts, steps)?))
}

/// Runs the command once for each list of flags, all at the same time.
fn simulate(count: u64, processes: &[&[&str]]) -> Fallible<Sample> {
    let (tool, seeds) = (env::current_exe()?.with_file_name("inbox-conformance"), format!("0..{count}"));
    let start = |flags| {
        Command::new(&tool).args(["simulate", "--seeds", &seeds]).args(flags).stdout(Stdio::null()).spawn()
    };
    Sample::of(|| {
        for mut child in processes.iter().map(|flags| start(*flags)).collect::<Result<Vec<_>, _>>()? {
            if !child.wait()?.success() {
                return Err(format!("the seeds {seeds} did not pass").into());
            }
        }
        Ok(0)
    })
}

/// Mail comes in at the back of one long queue, and reaches its session from the front.
fn one_input(waiting: u64) -> Fallible<Sample> {
    let mut node = Driver::new(MapStore::default());
    let mut give = |kind| node.handle(&Input { kind, now_ms: Timestamp(0) });
    let busy: Session = serde_json::from_value(
        json!({"session_id": "s1", "state": "busy", "draft": false, "owner": "ops", "allow": []}),
    )?;
    let inject = |number: u64| InputKind::Inject {
        call: Call(number),
        caller: "ops".into(),
        request: json!({"session_id": "s1", "text": "hi", "delivery": "after_turn"}),
    };
    let params = Params { queue_capacity: waiting + 1, ..Params::default() };
    give(serde_json::from_value(json!({
        "type": "init", "protocol": 1, "machine": "a", "data_dir": "", "params": params, "sessions": [busy],
    }))?)?;
    (0..waiting).try_for_each(|number| give(inject(number)).map(drop))?;
    let sample = Sample::of(|| {
        for number in waiting..waiting + CYCLES {
            give(inject(number))?;
            let reply = give(InputKind::Session(Session { state: SessionState::Idle, ..busy.clone() }))?;
            let [Output::Offer { call, .. }] = reply.outputs[..] else { return Err("no offer".into()) };
            give(InputKind::OfferResult { call, outcome: OfferOutcome::Ok })?;
            give(InputKind::Session(busy.clone()))?;
        }
        Ok(4 * CYCLES)
    })?;
    Ok(sample.scaled(1.0 / sample.inputs as f64))
}
