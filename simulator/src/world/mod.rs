//! Plays a scenario around the nodes.
//!
//! `steps` sends each verb to its handler, `exchange` is the one place where a node is called, and `time`
//! decides what happens next. Nodes are called between turmoil's steps, never inside one, so a node is
//! free to block on a runtime of its own.

mod awaiting;
mod cancelling;
mod carries;
mod doors;
mod exchange;
mod expecting;
mod faults;
mod machine;
mod recovery;
mod requests;
mod scope;
mod sessions;
mod steps;
mod strikes;
mod time;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    ops::ControlFlow,
    sync::Arc,
};

use carries::Post;
use inbox_protocol::open::{Event, EventKind, MachineId, Millis, Params, Ready, WorldEvent};
use indexmap::IndexMap;
use machine::Machine;
use time::{Appointment, Slot};

use crate::{
    Budget, Cluster, Ending, Outcome, Totals,
    clock::Clock,
    ledger::Ledger,
    network::Network,
    scenario::{Label, MAX_MACHINES, Scenario, Send, Step},
};

/// Is shown each event, and can end the run.
type Observer<'a> = &'a mut dyn FnMut(&Arc<Event>) -> ControlFlow<()>;

/// Plays `scenario` around the nodes of `cluster`, and shows each event to `observer`, which can end the run.
///
/// The same scenario and nodes give the same events. A step that [`Scenario::validate`] would refuse for
/// naming nothing does nothing.
///
/// # Panics
///
/// On a thread that is driving a tokio runtime, because turmoil starts runtimes of its own.
pub fn run_open(
    scenario: &Scenario,
    cluster: &Cluster,
    budget: Budget,
    observer: &mut dyn FnMut(&Arc<Event>) -> ControlFlow<()>,
) -> Outcome {
    match World::new(scenario, cluster, budget, observer) {
        Ok(world) => world.play(),
        Err(ending) => Outcome {
            ending,
            totals: Totals::default(),
            waits_in_vain: Vec::new(),
            pairs: Default::default(),
        },
    }
}

/// [`run_open`] for an observer of the core's events, which leave out what only features have.
pub fn run(
    scenario: &Scenario,
    cluster: &Cluster,
    budget: Budget,
    observer: &mut dyn FnMut(&Arc<inbox_protocol::Event>) -> ControlFlow<()>,
) -> Outcome {
    run_open(scenario, cluster, budget, &mut |event| observer(&Arc::new(Event::clone(event).into_core())))
}

/// Why a step went no further.
enum Halt {
    /// It does not apply at this moment, and the run goes on.
    Inapplicable,
    End(Ending),
}

type Flow<T = ()> = Result<T, Halt>;

fn applies(condition: bool) -> Flow {
    if condition { Ok(()) } else { Err(Halt::Inapplicable) }
}

fn skip<T>(reason: impl Into<String>) -> Flow<T> {
    Err(Halt::End(Ending::Skipped(reason.into())))
}

/// Lets the run go on after something that did not apply.
fn if_applicable(flow: Flow) -> Flow {
    if matches!(flow, Err(Halt::Inapplicable)) { Ok(()) } else { flow }
}

fn network_failed(error: Box<dyn std::error::Error>) -> Ending {
    Ending::Undecided(format!("the simulated network failed: {error}"))
}

impl From<Ending> for Halt {
    fn from(ending: Ending) -> Self {
        Self::End(ending)
    }
}

struct World<'a> {
    scenario: &'a Scenario,
    proposed: Params,
    observer: Observer<'a>,
    budget: Budget,
    totals: Totals,
    now: Millis,
    /// The step being played.
    step: usize,
    /// The world does not settle after this step.
    rushing: bool,
    machines: IndexMap<MachineId, Machine>,
    network: Network,
    post: Post,
    agenda: BTreeMap<Slot, Appointment>,
    /// How many appointments have been made.
    appointments: u64,
    ledger: Ledger,
    /// How many requests and messages from outside there have been.
    mail: u64,
    /// How much text they held.
    text_bytes: u64,
    marks: HashMap<Label, Millis>,
    /// The labelled requests, for `like`.
    sends: HashMap<Label, Send>,
    /// The labelled steps that were changed or left out, since a node lacks what the scenario only `uses`.
    /// What the scenario expects of them no longer holds.
    altered: HashSet<Label>,
}

impl<'a> World<'a> {
    fn new(
        scenario: &'a Scenario,
        cluster: &Cluster,
        budget: Budget,
        observer: Observer<'a>,
    ) -> Result<Self, Ending> {
        let count = scenario.machines.len();
        if !(1..=MAX_MACHINES).contains(&count) {
            return Err(Ending::Undecided(format!("a scenario has 1 to {MAX_MACHINES} machines")));
        }
        scenario.machines.keys().try_for_each(|id| check_needs(scenario, cluster.on(id).declaration()))?;
        let proposed = Params::from(scenario.proposed_params());
        let mut machines = IndexMap::new();
        for (id, sessions) in &scenario.machines {
            let mut host = cluster
                .on(id)
                .install()
                .map_err(|error| Ending::Undecided(format!("cannot make a temporary folder: {error}")))?;
            if scenario.steps.iter().any(|step| matches!(step, Step::CutPower(_) | Step::Strike(_)))
                && cluster.on(id).declaration().has(inbox_protocol::Feature::Disk)
            {
                host.watch_disk(cluster.on(id).factory())
                    .map_err(|cause| Ending::Skipped(cause.to_string()))?;
            }
            let offset = scenario.clocks.get(id).and_then(|offset| offset.value(&*proposed));
            let clock = Clock::new(offset.unwrap_or_default());
            machines.insert(id.clone(), Machine::new(id.clone(), host, clock, sessions));
        }
        Ok(Self {
            scenario,
            proposed,
            observer,
            budget,
            totals: Totals::default(),
            now: Millis::ZERO,
            step: 0,
            rushing: false,
            machines,
            network: Network::new(count, scenario.seed),
            post: Post::default(),
            agenda: BTreeMap::new(),
            appointments: 0,
            ledger: Ledger::new(count),
            mail: 0,
            text_bytes: 0,
            marks: HashMap::new(),
            sends: HashMap::new(),
            altered: HashSet::new(),
        })
    }

    fn play(mut self) -> Outcome {
        let ending_of = |flow| match flow {
            Ok(()) | Err(Halt::Inapplicable) => Ending::Completed,
            Err(Halt::End(ending)) => ending,
        };
        let ending = match ending_of(self.begin().and_then(|()| self.play_steps())) {
            Ending::Completed => ending_of(self.finish()),
            // The oracle may yet name the rule behind a miss, which stands however the closing goes.
            missed @ Ending::Missed(_) => {
                let _ = self.finish();
                missed
            }
            other => other,
        };
        let totals = Totals { datagrams: self.network.datagrams(), elapsed: self.now, ..self.totals };
        let waits_in_vain = self.machines.values().flat_map(|machine| machine.host.waits_in_vain()).collect();
        Outcome { ending, totals, waits_in_vain, pairs: self.ledger.pairs }
    }

    fn begin(&mut self) -> Flow {
        for machine in self.each_machine() {
            faults::check_reading(self.machines[machine].clock.read(self.now))?;
            self.start(machine)?;
        }
        for machine in self.each_machine() {
            let mut conditions = self.scenario.only_if.iter();
            if let Some(unmet) = conditions.find(|it| it.holds(&self.scope(machine)) != Some(true)) {
                return skip(format!("the node's parameters do not meet `{unmet}`"));
            }
        }
        self.settle()
    }

    fn play_steps(&mut self) -> Flow {
        for (index, step) in self.scenario.steps.iter().enumerate() {
            self.step = index;
            self.forgive_spinning();
            if_applicable(self.perform(step))?;
            if *step != Step::Rush {
                self.settle_unless_rushing()?;
            }
            self.rushing = *step == Step::Rush;
        }
        Ok(())
    }

    /// Lets every deadline that has been reached pass.
    fn finish(&mut self) -> Flow {
        self.rushing = false;
        let slack = self.largest(|params| params.slack_ms);
        self.pass_time(self.now + slack + Millis(1), |_| false)?;
        self.each_machine().try_for_each(|machine| {
            let Machine { id, clock, .. } = &self.machines[machine];
            self.emit(EventKind::Clock { machine: id.clone(), now_ms: clock.read(self.now) }).map(drop)
        })
    }

    fn each_machine(&self) -> std::ops::Range<usize> {
        0..self.machines.len()
    }

    /// The machine that a step names, or else the first.
    fn machine<'m>(&self, id: impl Into<Option<&'m MachineId>>) -> Flow<usize> {
        id.into().map_or(Some(0), |id| self.machines.get_index_of(id)).ok_or(Halt::Inapplicable)
    }

    fn largest(&self, of: impl Fn(&Params) -> Millis) -> Millis {
        self.machines.values().map(|machine| of(&machine.params)).max().unwrap_or_default()
    }

    /// How late something can be that each node in turn has a hand in.
    fn total_slack(&self) -> Millis {
        Millis(self.machines.values().map(|machine| machine.params.slack_ms.0).sum())
    }

    /// How long it takes for something that is due now to be late, and so for the oracle to see it missing.
    fn grace(&self) -> Millis {
        self.total_slack() + Millis(1)
    }

    fn emit(&mut self, kind: EventKind) -> Flow<Arc<Event>> {
        if self.totals.events >= self.budget.events {
            let reason = format!("its budget of {} events ran out after {}", self.budget.events, self.now);
            return Err(Ending::Undecided(reason).into());
        }
        self.totals.events += 1;
        let event = Arc::new(Event::new(self.now, kind));
        match (self.observer)(&event) {
            ControlFlow::Continue(()) => Ok(event),
            ControlFlow::Break(()) => Err(Ending::Stopped.into()),
        }
    }

    fn record(&mut self, event: WorldEvent) -> Flow {
        self.emit(EventKind::World(event)).map(drop)
    }

    fn note(&mut self, text: impl Into<String>) -> Flow {
        self.record(WorldEvent::Note { text: text.into() })
    }
}

fn check_needs(scenario: &Scenario, node: &Ready) -> Result<(), Ending> {
    scenario.missing(node).map_or(Ok(()), |claim| Err(Ending::Skipped(format!("needs `{claim}`"))))
}
