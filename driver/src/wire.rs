//! The calls that the harness makes of a driver, and their answers.
//!
//! On the wire a call also has `id` and `op`. Its answer has the same `id`, and either its fields or `error`.

use std::path::PathBuf;

use inbox_protocol::open::{
    CancelOutcome, Feature, MessageId, Param, ParamOverrides, Params, Profile, Ready, Receipt, SessionId,
    Text,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::DriverError;

/// The version of the driver protocol, which `start` carries.
pub const PROTOCOL_VERSION: u32 = 1;

/// The `error` by which a driver says that its runtime has no `abort`, or no `at_rest`.
pub const UNSUPPORTED: &str = "unsupported";

/// A call to a driver.
pub trait Call: Serialize + JsonSchema {
    /// Its `op`.
    const OP: &'static str;
    /// Whether [`UNSUPPORTED`] is an answer to it. For other calls that is an error like any other.
    const OPTIONAL: bool = false;
    /// The fields of its answer.
    type Answer: DeserializeOwned + JsonSchema + Send + 'static;
}

macro_rules! calls {
    ($($call:ident $op:literal -> $answer:ty $(, optional: $optional:literal)?;)+) => {
        $(impl Call for $call {
            const OP: &'static str = $op;
            $(const OPTIONAL: bool = $optional;)?
            type Answer = $answer;
        })+

        /// The JSON Schema of a line that the harness writes to a driver.
        pub fn call_schema(mut generator: SchemaGenerator) -> Schema {
            let calls = [$(json_schema!({
                "properties": { "op": { "const": $op } },
                "allOf": [generator.subschema_for::<$call>()],
            }),)+];
            root(generator, "A call to a driver", &["id", "op"], &calls)
        }

        /// The JSON Schema of a line that a driver writes.
        pub fn answer_schema(mut generator: SchemaGenerator) -> Schema {
            let answers = [
                $(json_schema!({
                    "title": concat!("The answer to `", $op, "`"),
                    "allOf": [generator.subschema_for::<$answer>()],
                }),)+
                json_schema!({
                    "title": "The driver could not do the call",
                    "properties": { "error": { "type": "string" } },
                    "required": ["error"],
                }),
            ];
            root(generator, "A driver's answer", &["id"], &answers)
        }
    };
}

calls! {
    Start "start" -> Started;
    Open "open" -> Opened;
    Prompt "prompt" -> Done;
    SendMessage "send" -> Receipt;
    Abort "abort" -> Done, optional: true;
    Cancel "cancel" -> Cancelled;
    AtRest "at_rest" -> Rest, optional: true;
}

fn root(mut generator: SchemaGenerator, title: &str, required: &[&str], lines: &[Schema]) -> Schema {
    let definitions = generator.settings().definitions_path.trim_matches(['#', '/']).to_owned();
    json_schema!({
        "$schema": generator.settings().meta_schema,
        "title": title,
        "type": "object",
        "properties": { "id": { "type": "integer", "minimum": 0 } },
        "required": required,
        "anyOf": lines,
        definitions: generator.take_definitions(true),
    })
}

/// The first call to every process: start the runtime.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Start {
    /// The protocol's version.
    pub protocol: u32,
    /// The model, for a runtime whose sessions all call the same one.
    pub model_url: String,
    /// A folder for all that the runtime stores. It is kept across kills.
    pub data_dir: PathBuf,
}

/// What a driver declares, once its runtime is up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Started {
    /// The runtime's name.
    pub name: String,
    /// The runtime's version.
    pub version: String,
    /// The features that it is judged on.
    pub features: Vec<String>,
    /// The parameters that it has in place of the contract's defaults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub params: Option<ParamOverrides>,
    /// A harmless tool that the model may call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<Tool>,
    /// Regular expressions for text that the runtime itself adds to the user's words.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schemars(with = "Option<Vec<String>>")]
    pub envelopes: Vec<String>,
}

impl Started {
    /// The same declaration as an adapter would make it, less the features that lock-step cannot judge.
    ///
    /// It sets every parameter, since a driver is proposed none.
    pub fn ready(&self) -> Result<Ready, DriverError> {
        use Feature::{Cancel, Disk, Immediate, Keys, Now, Receipts, Restart, Steer};
        let lists = |feature: &Feature| self.features.iter().any(|name| name == feature.as_str());
        let unusable =
            |cause: &str| DriverError::new(format!("the driver's answer to `start` cannot be used: {cause}"));
        if lists(&Disk) && !lists(&Restart) {
            return Err(unusable("it declares the feature `disk`, which needs `restart`"));
        }
        let features = Vec::from_iter(
            [Immediate, Now, Keys, Receipts, Restart, Steer, Cancel].into_iter().filter(lists),
        );
        let mut ready = Ready::new(&self.name, &self.version, &[Profile::Queue]).with_features(&features);
        let (params, all) = (
            Params::default().with(&self.params.unwrap_or_default()),
            ready.params.insert(Default::default()),
        );
        Param::ALL.iter().for_each(|&param| all.set(param, params.get(param)));
        ready.validate().map_err(|cause| unusable(&cause.to_string()))?;
        Ok(ready)
    }
}

fn null_as_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// A call of a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tool {
    /// The tool's name.
    pub name: String,
    /// Its arguments.
    pub input: Value,
}

/// Makes a session, or after a restart resumes the one of this name.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Open {
    /// The session.
    pub session: SessionId,
    /// The model, for this session alone.
    pub model_url: String,
}

/// How a session's model calls are told from the others'.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Opened {
    /// A text in the headers or body of this session's model calls, and of no other's. A session that calls its
    /// own `model_url` needs none.
    pub mark: Option<String>,
}

/// Starts a turn in an idle session, as a person would.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Prompt {
    /// The session.
    pub session: SessionId,
    /// What the person says.
    pub text: Text,
}

/// When a message is to go in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// After the running turn.
    AfterTurn,
    /// At once if the session is idle, and else after the turn.
    Now,
    /// At once or not at all.
    Immediate,
}

/// Sends a message. The answer is the runtime's own receipt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SendMessage {
    /// The session.
    pub session: SessionId,
    /// The message.
    pub text: Text,
    /// When it is to go in.
    pub delivery: Delivery,
    /// With `now`: at once or not at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strict: Option<bool>,
    /// A repeat of this key makes no second message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
    /// Whether it may enter a running turn between two steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steer: Option<bool>,
}

/// Interrupts the running turn.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Abort {
    /// The session.
    pub session: SessionId,
}

/// Withdraws a message.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Cancel {
    /// The message's session.
    pub session: SessionId,
    /// The message, as its receipt named it.
    pub message_id: MessageId,
}

/// What came of a `cancel`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Cancelled {
    /// Whether it was withdrawn, or why not.
    pub outcome: CancelOutcome,
}

/// Asks whether a session is at rest.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AtRest {
    /// The session.
    pub session: SessionId,
}

/// The runtime's own word on a session.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rest {
    /// No turn runs, and none will start by itself.
    pub at_rest: bool,
}

/// An answer with no fields.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Done {}
