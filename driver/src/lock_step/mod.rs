//! Serves a driver as a node of the simulated world, so that it meets the same scenarios and oracle as an adapter.
//!
//! Where the world tells an adapter that a turn starts or ends, this starts or ends a real one. It then waits until
//! the runtime can do no more, and reports what the model was sent as offers.

mod adapter;
mod mail;
mod node;
mod runtime;
mod session;
mod switchboard;
mod trial;
mod turns;
mod waiting;

use std::{
    panic,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

pub use adapter::AsAdapter;
use humantime::format_duration;
use inbox_protocol::open::{Claim, Feature, Profile, Ready, TurnEnd};
use inbox_simulator::{
    Ending, generate_uncrowded,
    live::{LiveImplementation, LiveNode},
    scenario::{Advance, Expr, Scenario, Step},
};
use node::Node;
use runtime::{GLANCE, Runtime};
use trial::Abilities;

use crate::{CallError, DriverCommand, DriverError, link::lock};

/// A driver that has started its runtime, and has shown that it calls the model.
///
/// Each run takes a driver process for itself, and leaves it for the next. They are stopped when the last clone
/// is dropped.
#[derive(Clone)]
pub struct LockStep(Arc<Pool>);

struct Pool {
    driver: DriverCommand,
    ready: Ready,
    abilities: Abilities,
    ignored_features: Vec<String>,
    idle: Mutex<Vec<Runtime>>,
    /// Whether its runtimes are seats in one process, so that it starts no other.
    is_shared: bool,
}

/// A runtime that takes longer than this over a turn is worth sharing.
const SLOW_PACE: Duration = Duration::from_millis(200);

/// Why a run goes no further.
enum Halt {
    /// The scenario is not for this driver, for this reason.
    Skip(String),
    Fail(DriverError),
}

type Flow<T = ()> = Result<T, Halt>;

impl From<DriverError> for Halt {
    fn from(error: DriverError) -> Self {
        Self::Fail(error)
    }
}

impl From<CallError> for Halt {
    fn from(error: CallError) -> Self {
        Self::Fail(error.into())
    }
}

impl From<Halt> for DriverError {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Skip(reason) => Self::new(reason),
            Halt::Fail(error) => error,
        }
    }
}

impl From<Halt> for Ending {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Skip(reason) => Self::Skipped(reason),
            Halt::Fail(error) => Self::Undecided(error.to_string()),
        }
    }
}

impl LockStep {
    /// The reasons to skip a run that hold of every driver.
    pub const OBSTACLES: [&str; 2] = [NEEDS_CLOCK, NEEDS_NETWORK];

    /// How many runs can [share](Self::share) a runtime.
    pub const SEATS: usize = 6;

    /// Starts the driver, and plays a trial turn.
    pub fn start(driver: DriverCommand) -> Result<Self, DriverError> {
        let (runtime, abilities) = trial::play(Runtime::start(&driver, None)?)?;
        let ready = runtime.started.ready()?;
        let ignored_features = runtime.started.features.iter().filter(|it| !ready.features.contains(it));
        let ignored_features = ignored_features.cloned().collect();
        Ok(Self(Arc::new(Pool {
            driver,
            ready,
            abilities,
            ignored_features,
            idle: Mutex::new(vec![runtime]),
            is_shared: false,
        })))
    }

    /// Lends `play` a runtime in which [`SEATS`](Self::SEATS) runs can go on at once, none of them with a kill.
    ///
    /// None if the runtime is too quick to gain by that, or if its driver fails meanwhile: that has to show again
    /// in a run of its own.
    pub fn share<T: Send>(&self, play: impl FnOnce(Self) -> T + Send) -> Option<T> {
        let Pool { driver, ready, abilities, idle, .. } = &*self.0;
        let mut host = lock(idle).pop_if(|_| abilities.pace >= SLOW_PACE)?;
        let seats = Self(Arc::new(Pool {
            driver: driver.clone(),
            ready: ready.clone(),
            abilities: *abilities,
            ignored_features: Vec::new(),
            idle: Mutex::new(Vec::from_iter((0..Self::SEATS).map(|_| host.seat()))),
            is_shared: true,
        }));
        let played = thread::scope(|scope| {
            let player = scope.spawn(|| play(seats.clone()));
            while !player.is_finished() {
                host.dismiss_all(GLANCE);
            }
            player.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
        });
        // A run keeps its seat if it has left the runtime unfit for another.
        let returned = lock(&seats.0.idle).drain(..).count();
        let has_failed = host.link.failure().is_some();
        if returned == Self::SEATS && !has_failed && !host.is_runaway() {
            lock(idle).push(host);
        }
        (!has_failed).then_some(played)
    }

    /// What a report on this driver has to say of how it was judged.
    pub fn notes(&self) -> Vec<String> {
        let Pool { driver, abilities, ignored_features, .. } = &*self.0;
        let quiet = format_duration(driver.silence());
        let quiet = (!abilities.at_rest).then(|| {
            format!("the driver has no `at_rest`, so {quiet} of silence was taken for rest (--quiet)")
        });
        let ignored = ignored_features.iter().map(|name| {
            format!("the feature `{name}` is ignored: lock-step does not judge it through a driver")
        });
        quiet.into_iter().chain(ignored).collect()
    }

    /// Why no driver can play `scenario`, if that is so.
    pub fn obstacle(scenario: &Scenario) -> Option<&'static str> {
        let needs = |claims: &[Claim]| claims.iter().any(|&claim| scenario.claims().contains(&claim));
        let on_the_clock =
            [Profile::Wake, Profile::Durable, Profile::IdleNotice, Profile::UserTurn].map(Claim::from);
        if needs(&[Profile::Carrier.into()]) {
            Some(NEEDS_NETWORK)
        } else if needs(&on_the_clock) || needs(&[Feature::Deadline.into(), Feature::Bounce.into()]) {
            Some(NEEDS_CLOCK)
        } else {
            None
        }
    }

    /// The scenario of `seed`, without what would have it skipped: long waits, and what the driver cannot do.
    pub fn generate(&self, seed: u64) -> Scenario {
        let mut scenario = generate_uncrowded(seed, std::slice::from_ref(&self.0.ready));
        let Abilities { abort, step: can_step, .. } = self.0.abilities;
        scenario.steps.retain(|step| can_step || !matches!(step, Step::ToolCall(_)));
        for step in &mut scenario.steps {
            match step {
                // Any time at all makes what is owed late.
                Step::Advance(advance) => {
                    *advance = Advance { by: Some(Expr::duration(1)), ..Advance::default() };
                }
                Step::Session(change) if change.turn_end == Some(TurnEnd::Aborted) && !abort => {
                    change.turn_end = Some(TurnEnd::Error);
                }
                Step::Cancel(cancel) => cancel.caller = None,
                _ => {}
            }
        }
        scenario
    }
}

const NEEDS_NETWORK: &str = "needs the simulated network, which a driver's runtime is not on";
const NEEDS_CLOCK: &str = "needs a virtual clock, and a driver's runtime is on the real one";

impl LiveImplementation for LockStep {
    fn ready(&self) -> &Ready {
        &self.0.ready
    }

    fn begin_run(&self) -> Box<dyn LiveNode> {
        Box::new(node::Run::new(self.0.clone()))
    }
}

impl Pool {
    fn lease(&self) -> Result<Node, DriverError> {
        let idle = lock(&self.idle).pop();
        let runtime = match idle {
            Some(runtime) => runtime,
            None if self.is_shared => return Err(DriverError::new("the shared runtime has no seat left")),
            None => trial::play(Runtime::start(&self.driver, None)?)?.0,
        };
        Ok(Node::new(runtime, self.ready.clone()))
    }
}
