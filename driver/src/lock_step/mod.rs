//! Serves a driver as a node of the simulated world, so that it meets the same scenarios and oracle as an adapter.
//!
//! Where the world tells an adapter that a turn starts or ends, this starts or ends a real one. It then waits until
//! the runtime can do no more, and reports what the model was sent as offers.

mod adapter;
mod mail;
mod node;
mod runtime;
mod session;
mod trial;
mod turns;
mod waiting;

use std::sync::{Arc, Mutex};

pub use adapter::AsAdapter;
use humantime::format_duration;
use inbox_protocol::open::{Claim, Feature, Profile, Ready, TurnEnd};
use inbox_simulator::{
    Ending, generate_uncrowded,
    live::{LiveImplementation, LiveNode},
    scenario::{Advance, Expr, Scenario, Step},
};
use node::Node;
use runtime::Runtime;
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
}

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
        })))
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
            None => trial::play(Runtime::start(&self.driver, None)?)?.0,
        };
        Ok(Node::new(runtime, self.ready.clone()))
    }
}
