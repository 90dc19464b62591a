//! Judges any implementation of the inbox contract.
//!
//! A [`Harness`] puts a [`Node`](protocol::Node) through the scenarios of a [`Suite`], or through runs
//! made from seeds, and gives a [`Report`]. A test needs no more than this:
//!
//! ```
//! use inbox_conformance::{Harness, Suite};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let my_node = inbox_reference::InMemory;
//! let harness = Harness::new(my_node)?;
//! harness.run_suite(&Suite::embedded()).assert_conforms();
//! harness.run_seeds(0..10).assert_conforms();
//! # Ok(())
//! # }
//! ```

mod baseline;
mod check;
#[doc(hidden)]
pub mod cli;
mod driven;
mod harness;
mod held_mail;
mod naming;
mod overlap;
mod pool;
mod race;
mod recording;
mod report;
mod run;
mod scenario_file;
mod shrink;
mod smoke;
mod snapshot;
mod suggest;
mod suite;
mod tally;
mod twisted;
mod violation;
mod yaml;

pub use baseline::{Baseline, KnownFailure};
pub use check::Check;
pub use harness::{Harness, NotReady};
pub use inbox_driver::{DriverCommand, DriverError};
pub use inbox_protocol as protocol;
pub use inbox_simulator::{Twist, process::Adapter, scenario::Scenario};
pub use report::{Criterion, NodeInfo, Report, RuleResult, RuleStatus, RunSummary, ShrunkFile, Verdict};
pub use run::{Run, RunStatus};
pub use scenario_file::to_yaml;
pub use shrink::{Budget, Shrunk};
pub use suite::{FilterError, Suite};
pub use violation::{EventLine, Violation};
pub use yaml::FileError;

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct LibraryPage;
