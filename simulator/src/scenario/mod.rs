//! What a run consists of. `docs/scenarios.md` is the reference for the written form.
//!
//! Nothing here is `untagged` or `flatten`: both buffer their input, which loses the place of an error
//! and turns a name such as `007` into a number.

mod check;
mod expr;
mod mail;
mod name;
mod needs;
mod parse;
mod setup;
mod simplify;
mod step;
mod validate;

use std::collections::BTreeMap;

pub use check::{AttemptOutcome, Await, Expect, Standing};
pub(crate) use check::{Awaited, Subject};
pub use expr::{Comparison, Expr};
pub(crate) use expr::{Scope, Tally};
use inbox_protocol::{MachineId, Param, Params, Profile, Ready, Rule, SessionId, SessionState};
use indexmap::IndexMap;
pub use mail::{Delivery, File, Replay, Send};
pub use name::{Label, SessionRef};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
pub use setup::SessionSetup;
pub use step::{
    Advance, Answer, Crash, Cut, Door, DoorAnswer, Hub, HubAction, InputType, Network, SessionChange, Step,
    StepClock,
};
pub use validate::Invalid;
pub(crate) use validate::MAX_MACHINES;

/// The version of the scenario format.
pub const SCENARIO_VERSION: u32 = 1;
/// The name by which steps refer to the hub.
pub(crate) const HUB: &str = "hub";
/// Who owns a session unless the scenario says otherwise.
pub(crate) const DEFAULT_OWNER: &str = "ops";

/// Each machine's sessions, in the order written.
pub type Machines = IndexMap<MachineId, IndexMap<SessionId, SessionSetup>>;

/// What the world does around the nodes in one run.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// The format's version.
    #[serde(default = "first_version", deserialize_with = "known_version")]
    pub version: u32,
    /// The name that reports and filters use.
    pub id: String,
    /// What it shows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: String,
    /// It is skipped unless every node declares these profiles.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs: Vec<Profile>,
    /// Rules that the run must put to the test.
    #[serde(default, skip_serializing_if = "is_default")]
    pub covers: Vec<Rule>,
    /// Values that `init` proposes in place of the contract's defaults.
    #[serde(default, skip_serializing_if = "is_default")]
    pub params: BTreeMap<Param, Expr>,
    /// It is skipped unless these hold for the parameters in force on every machine.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only_if: Vec<Comparison>,
    /// Each machine's sessions at the start.
    #[serde(default = "one_session")]
    #[schemars(with = "BTreeMap<String, BTreeMap<String, SessionSetup>>")]
    pub machines: Machines,
    /// Offsets of machines' clocks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clocks: BTreeMap<MachineId, Expr>,
    /// Seeds the network's loss, duplication and jitter.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: u64,
    /// What happens, in order.
    pub steps: Vec<Step>,
}

impl Scenario {
    /// A scenario with no steps, and one idle session `s1` on one machine `a`.
    pub fn new(id: impl Into<String>) -> Self {
        Self {
            version: SCENARIO_VERSION,
            id: id.into(),
            about: String::new(),
            needs: Vec::new(),
            covers: Vec::new(),
            params: BTreeMap::new(),
            only_if: Vec::new(),
            machines: one_session(),
            clocks: BTreeMap::new(),
            seed: 0,
            steps: Vec::new(),
        }
    }

    /// A profile that it needs and that `node` does not declare.
    pub fn missing_profile(&self, node: &Ready) -> Option<Profile> {
        self.needs.iter().copied().find(|&profile| !node.has(profile))
    }

    /// The parameters that `init` proposes.
    pub fn proposed_params(&self) -> Params {
        let mut params = Params::default();
        for (&param, value) in &self.params {
            params.set(param, value.amount(&Params::default()).unwrap_or_default());
        }
        params
    }
}

fn first_version() -> u32 {
    1
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        version @ 1..=SCENARIO_VERSION => Ok(version),
        version => Err(D::Error::custom(format!(
            "this scenario has format version {version}, and this tool reads version {SCENARIO_VERSION}"
        ))),
    }
}

fn one_session() -> Machines {
    [("a".into(), [("s1".into(), SessionState::Idle.into())].into())].into()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The word that a unit variant has in a file.
pub(crate) fn word(value: &impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|word| word.as_str().map(String::from)).unwrap_or_default()
}
