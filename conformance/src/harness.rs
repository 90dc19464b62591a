//! Joins the world to the oracle: a scenario goes in, and a judged run comes out.

use std::{collections::VecDeque, fmt, num::NonZero, ops::ControlFlow, sync::Arc, thread};

use inbox_driver::{DriverCommand, DriverError, LockStep};
use inbox_oracle::open::{Evidence, Finding, Oracle};
use inbox_protocol::open::{Claim, Event, EventKind, MachineId, NodeError, NodeFactory, Ready, RuleId};
use inbox_simulator::{Budget, Cluster, Ending, Implementation, Miss};
use inbox_view::{Excerpts, Story, escape, shorten};

use crate::{
    Baseline, Check, EventLine, NodeInfo, Report, Run, RunStatus, Scenario, Suite, Violation, driven,
    held_mail,
    overlap::Passes,
    pool,
    scenario_file::step_line,
    tally::{Policy, Tally},
    violation::{MAX_QUOTE, field},
};

/// How many events before a missed expectation are shown with it.
const EVENTS_BEFORE_MISS: usize = 6;

/// Puts an implementation to the test.
///
/// Nodes are made, called and dropped on threads of the harness that belong to no async runtime. So it
/// can be used from `#[tokio::test]`, and a node may block on a runtime of its own.
#[derive(Clone)]
pub struct Harness {
    cluster: Cluster,
    nodes: Vec<NodeInfo>,
    policy: Policy,
    jobs: usize,
    budget: Budget,
    driver: Option<LockStep>,
    /// Whether a suite's runs may share the driver's runtime.
    may_overlap: bool,
    passes: Passes,
    /// Is told of each run that was not asked for.
    pub(crate) log: Option<fn(&str)>,
}

/// A node did not answer `init` with a usable `ready`, so it cannot be judged.
#[derive(Clone, Debug, thiserror::Error)]
pub struct NotReady {
    /// The machine that was to run it, unless it is the usual node.
    machine: Option<MachineId>,
    cause: NodeError,
}

impl fmt::Display for NotReady {
    /// The cause on one line, and under it what the node wrote.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let NodeError { problem, line, stderr } = &self.cause;
        let whose = self.machine.as_ref().map(|it| format!(" for machine `{it}`")).unwrap_or_default();
        let (what, problem) = match problem.strip_prefix("its `ready` cannot be used: ") {
            Some(flaw) => ("cannot be judged", flaw),
            None => ("never said `ready`", problem.as_str()),
        };
        let headline = format!("the node{whose} {what}: {}", shorten(problem, MAX_QUOTE));
        let quotes = field("its line", line.as_deref())
            + field("stderr", stderr.iter().flat_map(|text| text.lines())).as_str();
        f.write_str(format!("{}\n{quotes}", escape(&headline)).trim_end())
    }
}

impl Harness {
    /// Starts one node, to read what it declares.
    pub fn new(factory: impl NodeFactory + 'static) -> Result<Self, NotReady> {
        probe(None, factory).map(Self::of)
    }

    /// Starts a driver, and plays a trial turn as its runtime's model. A suite's runs overlap in a slow runtime,
    /// unless [`jobs`](Self::jobs) gives each a driver to itself. Dropping the harness stops the drivers.
    pub fn driven(driver: DriverCommand) -> Result<Self, DriverError> {
        LockStep::start(driver).map(Self::on_driver)
    }

    pub(crate) fn on_driver(driver: LockStep) -> Self {
        let harness = Self::of(Implementation::live(Arc::new(driver.clone())));
        Self { driver: Some(driver), may_overlap: true, jobs: 1, ..harness }
    }

    fn of(implementation: Implementation) -> Self {
        Self {
            nodes: vec![NodeInfo::new(None, implementation.declaration())],
            cluster: Cluster::new(implementation),
            policy: Policy::default(),
            budget: Budget::default(),
            log: None,
            jobs: thread::available_parallelism().map_or(1, NonZero::get),
            driver: None,
            may_overlap: false,
            passes: Passes::default(),
        }
    }

    /// Runs another implementation on one machine.
    pub fn node(
        mut self,
        machine: impl Into<MachineId>,
        factory: impl NodeFactory + 'static,
    ) -> Result<Self, NotReady> {
        let machine = machine.into();
        let implementation = probe(Some(&machine), factory)?;
        self.nodes.retain(|node| node.machine.as_ref() != Some(&machine));
        self.nodes.push(NodeInfo::new(Some(machine.clone()), implementation.declaration()));
        self.cluster = self.cluster.with(machine, implementation);
        self.may_overlap = false;
        Ok(self)
    }

    /// Whether a breach of a SHOULD is a failure. By default it is a warning.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.policy.strict = strict;
        self
    }

    /// Whether a batch ends with its first failing run: the first in order, whichever finished first.
    #[must_use]
    pub fn fail_fast(mut self, fail_fast: bool) -> Self {
        self.policy.fail_fast = fail_fast;
        self
    }

    /// How many runs go on at once: one per core by default. No report depends on it.
    #[must_use]
    pub fn jobs(mut self, jobs: usize) -> Self {
        (self.jobs, self.may_overlap) = (jobs, false);
        self
    }

    /// After how many events a run ends without a verdict: 2,000,000 by default.
    #[must_use]
    pub fn max_events(mut self, events: u64) -> Self {
        self.budget.events = events;
        self
    }

    /// The failures that are known.
    #[must_use]
    pub fn baseline(mut self, baseline: Baseline) -> Self {
        self.policy.baseline = baseline;
        self
    }

    pub(crate) fn is_driven(&self) -> bool {
        self.driver.is_some()
    }

    pub(crate) fn with_policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    pub(crate) fn has_baseline(&self) -> bool {
        self.policy.update_baseline || !self.policy.baseline.failures.is_empty()
    }

    pub(crate) fn with_budget_of(self, other: &Self) -> Self {
        Self { budget: other.budget, ..self }
    }

    /// A harness that need not play again what has passed of `suite` while runs overlapped.
    pub(crate) fn ahead_on(&self, suite: &Suite) -> Self {
        let driver = self.driver.as_ref().filter(|_| self.may_overlap);
        let passes = driver.map(|driver| Passes::of(suite, self, driver, self.policy.fail_fast));
        Self { passes: passes.unwrap_or_default(), ..self.clone() }
    }

    /// The scenario that `seed` stands for with these nodes, in this version of the crate.
    pub fn generate(&self, seed: u64) -> Scenario {
        match &self.driver {
            Some(driver) => driver.generate(seed),
            None => inbox_simulator::generate_open(seed, &self.cluster.declared()),
        }
    }

    /// Runs every scenario of `suite`, with the twists that it gives each.
    pub fn run_suite(&self, suite: &Suite) -> Report {
        let harness = self.ahead_on(suite);
        let report = harness.batch(suite.scenarios().iter(), suite.whole, |scenario| {
            harness.play_in(suite, scenario, |scenario| harness.watch(scenario, |_| {}))
        });
        Report { sample: suite.is_sample, ..report }
    }

    /// Runs each seed, in memory that does not grow with their number.
    pub fn run_seeds(&self, seeds: impl IntoIterator<Item = u64, IntoIter: Send>) -> Report {
        self.batch(seeds.into_iter(), false, |seed| self.watch(&self.generate(seed), |_| {}).seeded(seed))
    }

    /// Runs one scenario.
    pub fn run(&self, scenario: &Scenario) -> Run {
        self.settled(|| self.watch(scenario, |_| {}))
    }

    /// Runs one seed.
    pub fn run_seed(&self, seed: u64) -> Run {
        self.settled(|| self.watch(&self.generate(seed), |_| {}).seeded(seed))
    }

    /// Runs one scenario, and tells its receipts, attempts and expiries as text to keep and compare.
    pub fn story(&self, scenario: &Scenario) -> (Run, String) {
        let mut story = Story::default();
        let run = self.settled(|| self.watch(scenario, |event| story.observe_open(event)));
        (run, story.finish())
    }

    pub(crate) fn settled(&self, play: impl FnOnce() -> Run + Send) -> Run {
        let mut run = pool::on_own_thread(play);
        let _ = Tally::new(&self.policy, Vec::new()).add(&mut run);
        run
    }

    /// Plays `items` in parallel, and reports on them in order.
    pub(crate) fn batch<T>(
        &self,
        items: impl Iterator<Item = T> + Send,
        whole_suite: bool,
        play: impl Fn(T) -> Run + Sync,
    ) -> Report {
        let mut tally = Tally::new(&self.policy, self.nodes.clone());
        let fails = |run: &Run| run.violations.iter().any(|violation| violation.fails(self.policy.strict));
        let may_stop = |run: &Run| run.lost_a_node || (self.policy.fail_fast && fails(run));
        let mut driven = driven::Batch::default();
        pool::fold_in_order(self.jobs, items, play, may_stop, |mut run| {
            let flow = if self.driver.is_some() { driven.add(&mut run) } else { ControlFlow::Continue(()) };
            tally.add(&mut run)?;
            flow
        });
        let mut report = tally.finish(whole_suite && !driven.has_stopped());
        report.notes.extend(self.driver.as_ref().map(|driver| driven.notes(driver)).unwrap_or_default());
        report.notes.extend(self.passes.note());
        report
    }

    /// Plays `items` in parallel, ahead of the batch that will report on them. It stops at a lost node.
    pub(crate) fn play_ahead<T>(
        &self,
        items: impl Iterator<Item = T> + Send,
        play: impl Fn(T) -> Run + Sync,
    ) -> Vec<Run> {
        let mut runs = Vec::new();
        pool::fold_in_order(
            self.jobs,
            items,
            play,
            |run| run.lost_a_node,
            |run| {
                let flow = if run.lost_a_node { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
                runs.push(run);
                flow
            },
        );
        runs
    }

    /// Plays `scenario` to its end on this thread, and names the cause of what it broke.
    pub(crate) fn watch(&self, scenario: &Scenario, mut observer: impl FnMut(&Event)) -> Run {
        if let Some((run, events)) = self.passes.get(scenario) {
            events.iter().for_each(observer);
            return run.clone();
        }
        let mut run = self.play(scenario, |event, _| {
            observer(event);
            ControlFlow::Continue(())
        });
        self.name_causes(scenario, &mut run);
        run
    }

    /// What the node on `machine` declares.
    pub(crate) fn declaration(&self, machine: &MachineId) -> &Ready {
        self.cluster.on(machine).declaration()
    }

    pub(crate) fn declarations(&self) -> Vec<Ready> {
        self.cluster.declared()
    }

    /// Whether the nodes have all that `scenario` needs.
    pub(crate) fn applies(&self, scenario: &Scenario) -> bool {
        self.missing(scenario).is_none() && (!self.is_driven() || LockStep::obstacle(scenario).is_none())
    }

    fn missing(&self, scenario: &Scenario) -> Option<Claim> {
        scenario.machines.keys().find_map(|machine| scenario.missing(self.declaration(machine)))
    }

    pub(crate) fn announce(&self, run: &str) {
        self.log.iter().for_each(|log| log(run));
    }

    /// Plays `scenario` on this thread. `observer` gets each event, and the findings up to it.
    pub(crate) fn play(
        &self,
        scenario: &Scenario,
        mut observer: impl FnMut(&Event, &[Finding]) -> ControlFlow<()>,
    ) -> Run {
        let (mut oracle, mut recent) = (Oracle::default(), Recent::default());
        let mut excerpts = Excerpts::default();
        let outcome = inbox_simulator::run_open(scenario, &self.cluster, self.budget, &mut |event| {
            oracle.observe(event);
            recent.observe(event);
            excerpts.observe(event);
            observer(event, oracle.findings())
        });
        let mut judgement = oracle.finish();
        driven::tell_in_real_time(&mut judgement.findings, &outcome.waits_in_vain);
        let mut run = Run::new(&scenario.id, judgement, &excerpts, |machine| Some(self.declaration(machine)));
        if held_mail::is_excused(&scenario.steps) {
            run.coverage.withdraw(RuleId::Queue3);
        }
        run.needs = scenario.claims();
        run.inputs = outcome.totals.inputs;
        run.pairs = outcome.pairs;
        if run.inputs > 0 {
            run.machines = scenario.machines.keys().cloned().collect();
        }
        match outcome.ending {
            Ending::Completed if run.violations.is_empty() => {
                run.violations.extend(self.uncovered(scenario, &run))
            }
            Ending::Completed | Ending::Broken | Ending::Stopped => {}
            Ending::Missed(miss) => recent.add_miss(&miss, scenario, &excerpts, &mut run),
            Ending::Skipped(why) => {
                run.missing = self.missing(scenario);
                run.set_aside(RunStatus::Skipped, why);
            }
            Ending::Undecided(why) => run.set_aside(RunStatus::Undecided, why),
        }
        if self.is_driven() {
            driven::explain_ending(&mut run, scenario);
        }
        for violation in run.violations.iter_mut().filter(|_| !scenario.about.is_empty()) {
            violation.about = Some(shorten(&scenario.about, 600).into_owned());
        }
        run
    }

    /// A rule under `covers` that does not bind the nodes is left out.
    fn uncovered(&self, scenario: &Scenario, run: &Run) -> Option<Violation> {
        let binds =
            |rule: RuleId| run.machines.iter().all(|it| rule.applies_to(self.declaration(it).claims()));
        let missing =
            scenario.covered().into_iter().filter(|&rule| run.coverage.of(rule) == 0 && binds(rule));
        let missing = Vec::from_iter(missing.map(RuleId::as_str)).join(", ");
        (!missing.is_empty()).then(|| {
            let expected = format!("a run that puts {missing} to the test, as its `covers` says");
            Violation::new(
                Check::Covers,
                &scenario.id,
                &expected,
                "no moment at which a node could break that",
            )
        })
    }
}

fn probe(
    machine: Option<&MachineId>,
    factory: impl NodeFactory + 'static,
) -> Result<Implementation, NotReady> {
    pool::on_own_thread(|| Implementation::probe(Arc::new(factory)))
        .map_err(|cause| NotReady { machine: machine.cloned(), cause })
}

/// The last few things that nodes did.
#[derive(Default)]
struct Recent {
    events: VecDeque<Evidence>,
    count: usize,
}

impl Recent {
    fn observe(&mut self, event: &Arc<Event>) {
        if !matches!(event.kind, EventKind::World(_) | EventKind::Clock { .. }) {
            if self.events.len() == EVENTS_BEFORE_MISS {
                self.events.pop_front();
            }
            self.events.push_back(Evidence { index: self.count, event: Arc::clone(event) });
        }
        self.count += 1;
    }

    /// After a finding, a miss is its consequence: one fault is one violation, and a warning stays one.
    fn add_miss(&self, miss: &Miss, scenario: &Scenario, excerpts: &Excerpts, run: &mut Run) {
        if run.violations.is_empty() {
            let check = miss.rule_id().map_or(Check::Expectation, Check::from);
            let events = EventLine::all(&self.events, excerpts);
            let [expected, seen] = [&miss.expected, &miss.seen].map(|text| excerpts.relabel(text));
            run.violations.push(Violation { events, ..Violation::new(check, &run.name, &expected, &seen) });
        }
        let step = scenario.steps.get(miss.step).map(step_line).unwrap_or_default();
        run.violations[0].step = Some(format!("{} was not met: {}", miss.step + 1, shorten(&step, 300)));
    }
}
