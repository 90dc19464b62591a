//! What a report says of an implementation.

use std::collections::BTreeMap;

use inbox_protocol::open::{Claims, Feature, MachineId, Param, Params, Profile, Ready, Rule, RuleId};
use inbox_view::shorten;
use schemars::JsonSchema;
use serde::Serialize;

use crate::suggest::did_you_mean;

/// More unknown features than this are no slips of the fingers.
const UNKNOWN_FEATURES_KEPT: usize = 20;

/// An implementation, as it declares itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NodeInfo {
    /// The machine that it ran on. Absent: every other machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<MachineId>,
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// The profiles that it is judged on.
    pub profiles: Vec<Profile>,
    /// The features that it is judged on, those that `inbox` implies included.
    pub features: Vec<Feature>,
    /// Its parameters that differ from the contract's defaults.
    pub changed_params: BTreeMap<Param, u64>,
    /// The rules that its adapter takes care of.
    #[serde(rename = "shimmed")]
    pub all_shimmed: Vec<RuleId>,
    /// Those of them that are in the core.
    #[serde(skip)]
    pub shimmed: Vec<Rule>,
    #[serde(skip)]
    unknown_features: Vec<String>,
}

impl NodeInfo {
    pub(crate) fn new(machine: Option<MachineId>, ready: &Ready) -> Self {
        let all_shimmed = ready.shimmed.clone().unwrap_or_default();
        Self {
            machine,
            name: ready.name.clone(),
            version: ready.version.clone(),
            profiles: ready.claims().profiles().collect(),
            features: ready.claims().features().collect(),
            changed_params: ready.params_over(Params::default()).changed().collect(),
            shimmed: all_shimmed.iter().filter_map(|rule| rule.core()).collect(),
            all_shimmed,
            unknown_features: ready
                .unknown_features()
                .take(UNKNOWN_FEATURES_KEPT)
                .map(String::from)
                .collect(),
        }
    }

    /// Its profiles and features.
    pub fn claims(&self) -> Claims {
        self.features.iter().copied().fold(self.profiles.iter().copied().collect(), Claims::with)
    }

    pub(super) fn title(&self) -> String {
        let title = format!("{} {}", self.name, self.version);
        let title = shorten(&title, 120);
        match &self.machine {
            Some(machine) => format!("{title} on machine {machine}"),
            None => title.into_owned(),
        }
    }

    /// One for each feature that was ignored.
    pub(crate) fn notes(&self) -> impl Iterator<Item = String> {
        self.unknown_features.iter().map(|name| {
            let hint = match Profile::ALL.iter().any(|profile| profile.as_str() == name) {
                true => "; it is a profile, and belongs under `profiles`".to_owned(),
                false => did_you_mean(name, Feature::ALL.iter().map(|feature| feature.as_str())),
            };
            format!(
                "{} lists the unknown feature `{}`, which is ignored{hint}",
                self.title(),
                shorten(name, 60)
            )
        })
    }
}
