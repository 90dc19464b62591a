//! Judges an unmodified runtime from outside.
//!
//! A *driver* is a small program that passes calls on to a runtime. The harness is that runtime's model, so it
//! sees for itself what arrives, and it starts, holds and ends each turn. `docs/driver.md` gives the protocol.

mod error;
mod link;
mod lock_step;
pub mod model;
pub mod race;
pub mod wire;

pub use error::{CallError, DriverError};
pub use link::{Batch, DriverCommand, Link};
pub use lock_step::{AsAdapter, LockStep};
