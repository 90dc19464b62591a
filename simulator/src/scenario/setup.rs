//! A session as a run finds it.

use std::{borrow::Cow, fmt};

use inbox_protocol::{Caller, SessionState};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, IntoDeserializer, MapAccess, Visitor, value::MapAccessDeserializer},
};

use super::is_default;

/// A session at the start of a run. In a file it is a state alone, or a map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionSetup {
    /// What it is doing.
    pub state: SessionState,
    /// Whether it has a draft.
    pub draft: bool,
    /// Its owner, if not the usual one.
    pub owner: Option<Caller>,
    /// Who else can send to it.
    pub allow: Vec<Caller>,
}

/// A session at the start of a run.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(remote = "SessionSetup", deny_unknown_fields)]
#[schemars(rename = "SessionFields")]
struct Fields {
    /// What it is doing.
    #[serde(default = "idle")]
    state: SessionState,
    /// Whether it has a draft.
    #[serde(default, skip_serializing_if = "is_default")]
    draft: bool,
    /// Its owner. The default is `ops`.
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<Caller>,
    /// Who else can send to it.
    #[serde(default, skip_serializing_if = "is_default")]
    allow: Vec<Caller>,
}

fn idle() -> SessionState {
    SessionState::Idle
}

impl From<SessionState> for SessionSetup {
    fn from(state: SessionState) -> Self {
        Self { state, draft: false, owner: None, allow: Vec::new() }
    }
}

impl Serialize for SessionSetup {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == self.state.into() {
            self.state.serialize(serializer)
        } else {
            Fields::serialize(self, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for SessionSetup {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct StateOrFields;
        impl<'de> Visitor<'de> for StateOrFields {
            type Value = SessionSetup;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("`idle`, `busy`, `ended`, or a map with `state`, `draft`, `owner` and `allow`")
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<SessionSetup, E> {
                SessionState::deserialize(word.into_deserializer()).map(SessionSetup::from)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<SessionSetup, A::Error> {
                Fields::deserialize(MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_any(StateOrFields)
    }
}

impl JsonSchema for SessionSetup {
    fn schema_name() -> Cow<'static, str> {
        "SessionSetup".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "anyOf": [generator.subschema_for::<SessionState>(), generator.subschema_for::<Fields>()]
        })
    }
}
