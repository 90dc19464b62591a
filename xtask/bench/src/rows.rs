//! What is compared with what, and how close it must come.

use crate::{
    release::Build,
    work::{DAYS, Work},
};

#[derive(Clone, Copy)]
pub enum Measure {
    Cpu,
    Wall,
    Memory,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// The work costs at most so many times its baseline.
    AtMost(f64),
    /// The work is at least so many times as fast as its baseline.
    AsFastAs(f64),
}

pub struct Row {
    pub work: (&'static str, Work),
    pub baseline: (&'static str, Work),
    pub measures: &'static [Measure],
    pub target: Target,
}

pub const SEEDS: u64 = 1_000;
pub const MANY_SEEDS: Work = Work::Seeds(100 * SEEDS);
const CEILING: Work = Work::Ceiling(DAYS);

const fn load(messages: usize, sessions: usize, steps: usize) -> Work {
    Work::Load { messages, sessions, steps }
}

const fn tenfold(work: (&'static str, Work), baseline: (&'static str, Work)) -> Row {
    Row { work, baseline, measures: &[Measure::Cpu, Measure::Memory], target: Target::AtMost(12.0) }
}

pub const ROWS: &[Row] = &[
    Row {
        work: (
            "The scenarios that 9070d75 makes of 1,000 seeds, one job",
            Work::ReleasedSeeds(Build::Current, SEEDS),
        ),
        baseline: ("9070d75", Work::ReleasedSeeds(Build::Release, SEEDS)),
        measures: &[Measure::Wall],
        target: Target::AsFastAs(2.0),
    },
    Row {
        work: (
            "Its suite and 100 seeds on its Python node, one job",
            Work::ReleasedOnPython(Build::Current, 100),
        ),
        baseline: ("9070d75", Work::ReleasedOnPython(Build::Release, 100)),
        measures: &[Measure::Wall],
        target: Target::AtMost(0.5),
    },
    Row {
        work: ("`offline-ceiling`: 30 days, judged", CEILING),
        baseline: ("plain turmoil at a 1 ms tick", Work::CeilingInTicks),
        measures: &[Measure::Cpu],
        target: Target::AsFastAs(150_000.0),
    },
    Row {
        work: ("`offline-ceiling`: 30 days, judged", CEILING),
        baseline: ("the same carries, with a stub node and no oracle", Work::CeilingWithStub),
        measures: &[Measure::Cpu],
        target: Target::AtMost(2.0),
    },
    Row {
        work: ("1,000 seeds, one job", Work::Seeds(SEEDS)),
        baseline: ("an idle turmoil step for each input and datagram", Work::SeedsInIdleSteps(SEEDS)),
        measures: &[Measure::Cpu],
        target: Target::AtMost(3.0),
    },
    Row {
        work: ("`offline-ceiling` over a pipe", Work::CeilingOverPipe),
        baseline: ("in process, plus its lines echoed over a bare pipe", Work::CeilingAndEcho),
        measures: &[Measure::Wall],
        target: Target::AtMost(1.3),
    },
    Row {
        work: ("2,000 seeds, two jobs", Work::SeedsOnTwoJobs(2 * SEEDS)),
        baseline: ("two `--shard` processes", Work::SeedsInTwoShards(2 * SEEDS)),
        measures: &[Measure::Wall],
        target: Target::AsFastAs(0.9),
    },
    tenfold(("Load: 50,000 messages", load(50_000, 10, 0)), ("5,000 messages", load(5_000, 10, 0))),
    tenfold(("Load: 10,000 sessions", load(10_000, 10_000, 0)), ("1,000 sessions", load(10_000, 1_000, 0))),
    tenfold(
        ("Load: 10,000 sessions and as many messages", load(10_000, 10_000, 0)),
        ("1,000 of each", load(1_000, 1_000, 0)),
    ),
    tenfold(("Load: 500,000 steps", load(100, 10, 500_000)), ("50,000 steps", load(100, 10, 50_000))),
    Row {
        work: ("An offline ceiling of 300 days", Work::Ceiling(10 * DAYS)),
        baseline: ("30 days", CEILING),
        measures: &[Measure::Memory],
        target: Target::AtMost(1.2),
    },
    Row {
        work: ("100,000 seeds", MANY_SEEDS),
        baseline: ("1,000 seeds", Work::Seeds(SEEDS)),
        measures: &[Measure::Memory],
        target: Target::AtMost(1.2),
    },
    Row {
        work: ("An input to the reference, with 100,000 messages waiting", Work::Input(100_000)),
        baseline: ("with 1,000", Work::Input(1_000)),
        measures: &[Measure::Cpu],
        target: Target::AtMost(1.5),
    },
];

/// Work that has no baseline, and the most that it may cost, in seconds or bytes.
pub const LIMITS: &[(&str, Work, Measure, Option<f64>)] = &[
    ("Load: 50,000 messages", load(50_000, 10, 0), Measure::Memory, Some(250e6)),
    ("`run --smoke` on the Python node", Work::SmokeOnPython, Measure::Wall, Some(3.0)),
    ("The whole suite on the reference in process, one job", Work::Suite, Measure::Wall, None),
];
