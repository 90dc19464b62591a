//! The daemon itself, and its errors.

use inbox_protocol::{MachineId, Receipt};
use inbox_reference::Record;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Whether the daemon can take mail.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Health {
    /// Its loop answers, and its last commit did not fail.
    pub ok: bool,
    /// Why not, for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Its machine.
    pub machine: MachineId,
    /// The program's version.
    pub version: String,
    /// Whether it is connected to its hub, if it has one. Mail for other machines is taken either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hub_connected: Option<bool>,
}

/// All that the store held at one commit. `inboxd backup` makes a data folder of it.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Backup {
    /// 1.
    pub version: u32,
    /// The store's records, whose form is its own.
    #[schemars(with = "Vec<serde_json::Value>")]
    pub records: Vec<Record>,
}

impl Backup {
    pub const VERSION: u32 = 1;
}

/// Why a call failed, unless it has a receipt to give.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Problem {
    /// For programs: one of the words that the call's statuses name, or `not_found`, `method_not_allowed`,
    /// `invalid_request` or `too_large`.
    pub error: String,
    /// For people.
    pub detail: String,
}

/// The receipt that rejects a message's copy, or why there is no copy.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it is only described")]
pub(crate) enum NotRetried {
    Refused(Problem),
    Rejected(Receipt),
}
