//! A deterministic world for nodes of the inbox contract.
//!
//! [`run_open`] plays a [`scenario::Scenario`] around the nodes of a [`Cluster`]: callers, sessions, doors, hub,
//! network and clocks. It streams the trace to an observer, and judges nothing but the scenario's own
//! expectations.

mod clock;
mod cluster;
mod countdown;
pub mod disk;
mod generate;
mod host;
mod ledger;
pub mod live;
mod network;
mod outcome;
mod pairs;
pub mod process;
pub mod scenario;
mod twist;
mod world;

pub use cluster::{Cluster, Implementation};
pub use generate::{dice::Dice, generate, generate_open, generate_uncrowded};
use inbox_protocol::Timestamp;
pub use outcome::{Budget, Ending, Miss, Outcome, Totals};
pub use pairs::{Pair, Pairs};
pub use twist::{TWIST_MARK, Twist};
pub use world::{run, run_open};

/// What a machine's clock reads at the start of a run, before its offset.
const EPOCH: Timestamp = Timestamp(1_700_000_000_000);
