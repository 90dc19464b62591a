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
mod schema;
mod setup;
mod simplify;
mod step;
mod validate;
mod visit;
mod written;

use std::collections::BTreeMap;

pub use check::{AttemptOutcome, Await, Expect, Standing};
pub(crate) use check::{Awaited, Subject};
pub use expr::{Comparison, Expr};
pub(crate) use expr::{Scope, Tally, expr};
use inbox_protocol::{
    Claim, Feature, MachineId, Param, Params, Profile, Ready, Rule, RuleId, SessionId, SessionState, open,
};
use indexmap::IndexMap;
pub use mail::{Cancel, Delivery, File, Replay, Send};
pub use name::{Label, SessionRef};
pub(crate) use needs::{allow, allow_all, with_their_needs};
use serde::{Deserialize, Serialize};
pub use setup::SessionSetup;
pub use step::{
    Advance, Answer, Crash, Cut, Door, DoorAnswer, Hub, HubAction, InputType, Network, SessionChange, Step,
    StepClock, Strike,
};
pub use validate::Invalid;
pub(crate) use validate::MAX_MACHINES;
pub(crate) use visit::Name;
use written::Written;

/// The version of the scenario format.
pub const SCENARIO_VERSION: u32 = 1;
/// The name by which steps refer to the hub.
pub(crate) const HUB: &str = "hub";
/// Who owns a session unless the scenario says otherwise.
pub(crate) const DEFAULT_OWNER: &str = "ops";

/// Each machine's sessions, in the order written.
pub type Machines = IndexMap<MachineId, IndexMap<SessionId, SessionSetup>>;

/// What the world does around the nodes in one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Written", into = "Written")]
pub struct Scenario {
    /// The format's version.
    pub version: u32,
    /// The name that reports and filters use.
    pub id: String,
    /// What it shows.
    pub about: String,
    /// It is skipped unless every node declares these profiles.
    pub needs: Vec<Profile>,
    /// The same for features. A file lists them under `needs` too.
    pub features: Vec<Feature>,
    /// What it uses where it is declared, and does without elsewhere.
    pub uses: Vec<Claim>,
    /// Rules that the run must put to the test, if they bind the node.
    pub covers: Vec<Rule>,
    /// The same for the rules of features. A file lists them under `covers` too.
    pub feature_covers: Vec<RuleId>,
    /// Values that `init` proposes in place of the contract's defaults.
    pub params: BTreeMap<Param, Expr>,
    /// It is skipped unless these hold for the parameters in force on every machine.
    pub only_if: Vec<Comparison>,
    /// Each machine's sessions at the start.
    pub machines: Machines,
    /// Offsets of machines' clocks.
    pub clocks: BTreeMap<MachineId, Expr>,
    /// Seeds the network's loss, duplication and jitter.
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
            features: Vec::new(),
            uses: Vec::new(),
            covers: Vec::new(),
            feature_covers: Vec::new(),
            params: BTreeMap::new(),
            only_if: Vec::new(),
            machines: one_session(),
            clocks: BTreeMap::new(),
            seed: 0,
            steps: Vec::new(),
        }
    }

    /// All that its file lists under `needs`: the profiles, and then the features.
    pub fn claims(&self) -> Vec<Claim> {
        self.needs.iter().map(|&it| it.into()).chain(self.features.iter().map(|&it| it.into())).collect()
    }

    /// Replaces [`Self::needs`] and [`Self::features`].
    pub fn set_claims(&mut self, claims: impl IntoIterator<Item = Claim>) {
        (self.needs, self.features) = Default::default();
        for claim in claims {
            match claim {
                Claim::Profile(profile) => self.needs.push(profile),
                Claim::Feature(feature) => self.features.push(feature),
            }
        }
    }

    /// All that its file lists under `covers`.
    pub fn covered(&self) -> Vec<RuleId> {
        self.covers.iter().map(|&it| it.into()).chain(self.feature_covers.iter().copied()).collect()
    }

    /// Replaces [`Self::covers`] and [`Self::feature_covers`].
    pub fn set_covered(&mut self, rules: impl IntoIterator<Item = RuleId>) {
        (self.covers, self.feature_covers) = Default::default();
        for rule in rules {
            match rule.core() {
                Some(core) => self.covers.push(core),
                None => self.feature_covers.push(rule),
            }
        }
    }

    /// A profile or feature that it needs and that `node` does not have.
    pub fn missing(&self, node: &open::Ready) -> Option<Claim> {
        let (listed, declared) = (self.claims(), node.claims());
        let implied = with_their_needs(listed.iter().copied());
        listed.into_iter().chain(implied.iter()).find(|&claim| !allow(declared, claim))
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
