//! How a scenario names sessions, messages and instants.

use std::{borrow::Cow, fmt, str::FromStr, sync::Arc};

use inbox_protocol::{Address, MachineId, SessionId};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};

/// A scenario's name for a message or an instant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Label(Arc<str>);

impl Label {
    /// The name itself.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Label {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A session, written `machine/session` or `session`.
#[derive(Clone, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct SessionRef {
    /// Its machine, if named.
    pub machine: Option<MachineId>,
    /// Its name.
    pub session: SessionId,
}

impl SessionRef {
    /// Its address, on `default` if it names no machine.
    pub(crate) fn on(&self, default: &MachineId) -> Address {
        let machine = self.machine.as_ref().unwrap_or(default).clone();
        Address { machine, session_id: self.session.clone() }
    }
}

impl FromStr for SessionRef {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut machine = None;
        let mut name = String::new();
        let mut chars = text.chars();
        while let Some(next) = chars.next() {
            match next {
                '\\' => name.push(chars.next().unwrap_or('\\')),
                '/' if machine.is_none() => machine = Some(std::mem::take(&mut name)),
                other => name.push(other),
            }
        }
        if name.is_empty() || machine.as_ref().is_some_and(String::is_empty) {
            return Err(format!("`{text}` is no session: write `s1` or `b/s1`"));
        }
        Ok(Self { machine: machine.map(Into::into), session: name.into() })
    }
}

impl fmt::Display for SessionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escape = |name: &str| name.replace('\\', r"\\").replace('/', r"\/");
        if let Some(machine) = &self.machine {
            write!(f, "{}/", escape(machine))?;
        }
        f.write_str(&escape(&self.session))
    }
}

impl JsonSchema for SessionRef {
    fn schema_name() -> Cow<'static, str> {
        "SessionRef".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"description": "A session: `b/s1`, or `s1`.", "type": ["string", "number"]})
    }
}
