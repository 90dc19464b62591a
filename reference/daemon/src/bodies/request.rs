//! The request, as flags and as a schema.

use std::{num::NonZeroU32, ops::Not};

use clap::{Args, builder::PossibleValuesParser};
use inbox_protocol::{Kind, MAX_EXPIRES_IN_MS};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

/// A request of the inbox contract. `null` means absent, and unknown fields are ignored.
// The daemon never parses this type: what is malformed is for the core to say.
#[derive(Args, Serialize, JsonSchema)]
#[schemars(extend("allOf" = [needs_from("notify_when_idle"), needs_from("notify_undelivered")]))]
pub(crate) struct InjectRequest {
    /// The session to send to
    #[arg(long = "session", value_name = "ID")]
    #[schemars(length(min = 1))]
    pub session_id: String,
    /// The text, which arrives byte for byte
    #[arg(help = "The text, or - to read it from standard input")]
    #[schemars(length(min = 1))]
    pub text: String,
    /// after_turn: queue it. now: at once if the session is idle, else queue it. immediate: at once or not at all
    #[arg(long, value_name = "MODE", default_value = "after_turn", value_parser = PossibleValuesParser::new(DELIVERIES))]
    #[schemars(extend("enum" = DELIVERIES))]
    pub delivery: String,
    /// With `now`: reject the request rather than queue it
    #[arg(long)]
    #[serde(skip_serializing_if = "Not::not", default)]
    #[schemars(with = "Option<bool>")]
    pub strict: bool,
    /// Makes a retry safe: a repeat gets the first receipt, and sends nothing. At most 255 bytes
    #[arg(long = "key", value_name = "KEY")]
    #[schemars(length(min = 1, max = 255))]
    pub idempotency_key: Option<String>,
    /// The session's machine, if it is not this one
    #[arg(long, value_name = "NAME")]
    #[schemars(length(min = 1))]
    pub machine: Option<String>,
    /// Send the `from` session a notice when the receiver has worked and gone idle
    #[arg(long)]
    #[serde(skip_serializing_if = "Not::not", default)]
    #[schemars(with = "Option<bool>")]
    pub notify_when_idle: bool,
    /// Send the `from` session a notice if the message does not get through
    #[arg(long)]
    #[serde(skip_serializing_if = "Not::not", default)]
    #[schemars(with = "Option<bool>")]
    pub notify_undelivered: bool,
    /// Let it enter a running turn between two steps, if the agent can be steered
    #[arg(long)]
    #[serde(skip_serializing_if = "Not::not", default)]
    #[schemars(with = "Option<bool>")]
    pub steer: bool,
    /// It goes stale if it has not arrived within so many milliseconds
    #[arg(long = "expires-in", value_name = "DURATION", value_parser = milliseconds)]
    #[arg(help = "It goes stale if it has not arrived within this time, such as 10m")]
    #[schemars(range(min = 1, max = MAX_EXPIRES_IN_MS.0))]
    pub expires_in_ms: Option<u64>,
    /// The sender's own session on this machine, where the receiver can answer
    #[arg(long, value_name = "ID")]
    #[schemars(length(min = 1))]
    pub from: Option<String>,
    /// With `from`: reject it if that session is this far into a chain of replies
    #[arg(long, value_name = "N")]
    #[schemars(range(max = u32::MAX))]
    pub max_hops: Option<NonZeroU32>,
    /// A user turn is sent as if the owner had typed it, once the composer is empty
    #[arg(skip)]
    #[schemars(with = "Option<String>", extend("enum" = ["message", "user_turn", null]))]
    pub kind: Option<Kind>,
    /// Where the text came from. It is passed on, as `external_inbox` by default
    #[arg(long)]
    #[schemars(length(min = 1))]
    pub source: Option<String>,
    /// A hint that is passed on, and changes no order
    #[arg(long, value_parser = PossibleValuesParser::new(IMPORTANCES))]
    #[schemars(extend("enum" = IMPORTANCES.map(Some).into_iter().chain([None]).collect::<Vec<_>>()))]
    pub importance: Option<String>,
}

const DELIVERIES: [&str; 3] = ["after_turn", "now", "immediate"];
const IMPORTANCES: [&str; 3] = ["low", "normal", "high"];

fn needs_from(flag: &str) -> Value {
    json!({
        "if": { "required": [flag], "properties": { flag: { "const": true } } },
        "then": { "required": ["from"], "properties": { "from": { "type": "string" } } },
    })
}

fn milliseconds(text: &str) -> Result<u64, String> {
    crate::time::duration(text).map(|duration| duration.as_millis().try_into().unwrap_or(u64::MAX))
}
