//! What a node says to the harness.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::params::{ParamOverrides, Params};
use crate::{
    Call, CancelOutcome, Claim, Claims, Expiry, Feature, FileOutcome, HeldMessage, Message, MessageId,
    Notice, PROTOCOL_VERSION, ParamError, Profile, Receipt, RuleId, SessionId, Timestamp, Undelivered,
    output::{output, ready},
    receipt::if_typed,
};

/// One reply line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Reply {
    /// What the node does, in order.
    pub outputs: Vec<Output>,
    /// When it wants a `tick`. Every reply replaces the timer, and absent cancels it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_tick_ms: Option<Timestamp>,
}

impl Reply {
    /// These outputs, and this timer.
    pub fn new(outputs: Vec<Output>, next_tick_ms: Option<Timestamp>) -> Self {
        Self { outputs, next_tick_ms }
    }
}

output! {
    #[non_exhaustive] {
        /// With `cancel`: answers one.
        CancelResult {
            /// The call of the `cancel`.
            call: Call,
            /// What came of it.
            outcome: CancelOutcome,
        },
        /// With `deadline`: a message's deadline has passed, and it is dropped.
        Stale {
            /// The message.
            message_id: MessageId,
            /// The clock when this is said.
            at_ms: Timestamp,
        },
    }
    Noticed {
        /// With `bounce`, if the notice is one: why the message did not get through.
        #[serde(default, deserialize_with = "if_typed", skip_serializing_if = "Option::is_none")]
        undelivered: Option<Undelivered>,
    }
}

ready! {
    RuleId,
    #[non_exhaustive] {
        /// The features that it is judged on. A name that the harness does not know is ignored, with a note.
        #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Vec::is_empty")]
        #[schemars(with = "Option<Vec<String>>")]
        pub features: Vec<String>,
    }
}

fn null_as_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// A declaration by which no node can be judged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadyError {
    /// It speaks another version of the protocol.
    #[error("it speaks protocol {0}, and this tool speaks protocol {PROTOCOL_VERSION}")]
    Protocol(u32),
    /// It declares the first without the second.
    #[error("it declares the {kind} `{0}`, which needs `{1}`", kind = .0.kind())]
    Missing(Claim, Claim),
    /// It declares a parameter out of range.
    #[error(transparent)]
    Param(#[from] ParamError),
}

impl Ready {
    /// Declares `profiles` under the proposed parameters, with no feature and nothing shimmed.
    pub fn new(name: impl Into<String>, version: impl Into<String>, profiles: &[Profile]) -> Self {
        crate::Ready::new(name, version, profiles).into()
    }

    /// Declares `features` too.
    #[must_use]
    pub fn with_features(mut self, features: &[Feature]) -> Self {
        self.features.extend(features.iter().map(Feature::to_string));
        self
    }

    /// Its profiles, and those of its features that this version knows.
    pub fn claims(&self) -> Claims {
        let features = self.features.iter().filter_map(|name| feature_named(name));
        features.fold(self.profiles.iter().copied().collect(), Claims::with)
    }

    /// Whether it declares `claim`, or a profile that implies it.
    pub fn has(&self, claim: impl Into<Claim>) -> bool {
        match claim.into() {
            Claim::Profile(profile) => self.profiles.contains(&profile),
            feature => self.claims().has(feature),
        }
    }

    /// The names under `features` that this version does not know.
    pub fn unknown_features(&self) -> impl Iterator<Item = &str> {
        self.features.iter().map(String::as_str).filter(|name| feature_named(name).is_none())
    }

    /// The parameters in force, given those that `init` proposed.
    pub fn params_over(&self, proposed: Params) -> Params {
        proposed.with(&self.params.unwrap_or_default())
    }

    /// Checks the version, what each claim needs, and the parameters' ranges.
    pub fn validate(&self) -> Result<(), ReadyError> {
        if self.protocol != PROTOCOL_VERSION {
            return Err(ReadyError::Protocol(self.protocol));
        }
        if let Some((claim, needed)) = self.claims().unmet_need() {
            return Err(ReadyError::Missing(claim, needed));
        }
        Ok(self.params_over(Params::default()).validate()?)
    }
}

fn feature_named(name: &str) -> Option<Feature> {
    Feature::ALL.iter().copied().find(|feature| feature.as_str() == name)
}
