//! A scenario as a file has it, where profiles and features share one list, and so do their rules.

use std::collections::BTreeMap;

use inbox_protocol::{Claim, MachineId, Param, RuleId};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use super::{
    Comparison, Expr, Machines, SCENARIO_VERSION, Scenario, SessionSetup, Step, is_default, one_session,
};

/// What the world does around the nodes in one run.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Scenario", deny_unknown_fields)]
pub(super) struct Written {
    /// The format's version.
    #[serde(default = "first_version", deserialize_with = "known_version")]
    #[schemars(range(min = 1, max = SCENARIO_VERSION))]
    version: u32,
    /// The name that reports and filters use.
    id: String,
    /// What it shows.
    #[serde(default, skip_serializing_if = "is_default")]
    about: String,
    /// It is skipped unless every node declares these profiles and features.
    #[serde(default, skip_serializing_if = "is_default")]
    needs: Vec<Claim>,
    /// Profiles and features that it uses where they are declared, and does without elsewhere.
    #[serde(default, skip_serializing_if = "is_default")]
    uses: Vec<Claim>,
    /// Rules that the run must put to the test, if they bind the node.
    #[serde(default, skip_serializing_if = "is_default")]
    covers: Vec<RuleId>,
    /// Values that `init` proposes in place of the contract's defaults.
    #[serde(default, skip_serializing_if = "is_default")]
    params: BTreeMap<Param, Expr>,
    /// It is skipped unless these hold for the parameters in force on every machine.
    #[serde(default, skip_serializing_if = "is_default")]
    only_if: Vec<Comparison>,
    /// Each machine's sessions at the start.
    #[serde(default = "one_session")]
    #[schemars(with = "BTreeMap<String, BTreeMap<String, SessionSetup>>")]
    machines: Machines,
    /// Offsets of machines' clocks.
    #[serde(default, skip_serializing_if = "is_default")]
    clocks: BTreeMap<MachineId, Expr>,
    /// Seeds the network's loss, duplication and jitter.
    #[serde(default, skip_serializing_if = "is_default")]
    seed: u64,
    /// What happens, in order.
    steps: Vec<Step>,
}

impl From<Written> for Scenario {
    fn from(written: Written) -> Self {
        let Written {
            version,
            id,
            about,
            needs,
            uses,
            covers,
            params,
            only_if,
            machines,
            clocks,
            seed,
            steps,
        } = written;
        let mut scenario =
            Self { version, about, uses, params, only_if, machines, clocks, seed, steps, ..Self::new(id) };
        scenario.set_claims(needs);
        scenario.set_covered(covers);
        scenario
    }
}

impl From<Scenario> for Written {
    fn from(scenario: Scenario) -> Self {
        let (needs, covers) = (scenario.claims(), scenario.covered());
        let Scenario { version, id, about, uses, params, only_if, machines, clocks, seed, steps, .. } =
            scenario;
        Self { version, id, about, needs, uses, covers, params, only_if, machines, clocks, seed, steps }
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
