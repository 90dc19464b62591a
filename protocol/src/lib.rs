//! The vocabulary of the inbox contract: wire types, trace events, the rule catalogue and the
//! [`Node`] trait.
//!
//! This crate makes no decisions. Whether a request is malformed, when a retry is due and which
//! receipt is right are written separately by each node and by the oracle, because a shared mistake
//! would be invisible.
//!
//! The inputs, replies and events at this level are the **core**: they cover the eight profiles, and never
//! change. Those in [`open`] also cover the features, and can grow. Use those in new code.

mod claim;
mod display;
mod feature;
mod id;
mod identify;
mod input;
mod message;
mod node;
pub mod open;
mod output;
mod params;
mod profile;
mod receipt;
mod rule;
mod stdio;
mod time;
mod trace;
mod words;
mod world;

pub use claim::{Claim, Claims};
pub use display::{escape, shorten};
pub use feature::{CancelOutcome, DiskFault, Feature, MAX_EXPIRES_IN_MS, Undelivered};
pub use id::{Call, Caller, MachineId, MessageId, SessionId, Text};
pub use identify::{Candidate, Identified, identify};
pub use input::{
    CarryOutcome, Init, Input, InputKind, OfferOutcome, RefusedBy, Session, SessionState, TurnEnd,
};
pub use message::{Address, Importance, Kind, Message, Notice};
pub use node::{Installation, Node, NodeError, NodeFactory, OpenNode, Prepare};
pub use output::{
    Expiry, ExpiryReason, FileOutcome, HeldMessage, MessageState, Output, Ready, ReadyError, Reply,
};
pub use params::{Param, ParamError, ParamOverrides, Params};
pub use profile::Profile;
pub use receipt::{DeliveryEffective, DeliveryRequested, IdempotencyStatus, Reason, Receipt};
pub use rule::{Level, Rule, RuleId};
pub use stdio::{ServeError, serve};
pub use time::{Millis, Timestamp};
pub use trace::{Event, EventKind, TRACE_VERSION, TraceFormat, TraceHeader};
pub use world::{Host, WorldEvent};

/// The version of the adapter protocol that `init` and `ready` carry.
pub const PROTOCOL_VERSION: u32 = 1;
