//! The reference implementation of the inbox contract: all eight profiles and the [`FEATURES`], every
//! MUST and SHOULD.
//!
//! [`Core`] makes every decision, and has no I/O and no clock: an input gives a reply and a batch of
//! [`Write`]s. A [`Driver`] commits the batch to a [`Store`] before it lets the reply out.
//! [`InMemory`] is the whole node on a map, for a harness in the same process.
//!
//! Where the contract says MAY, it offers one message at a time, skips the offer of a request to a
//! session that has ended, retries early only when such a session is resumed, stays paced until the
//! machine answers itself or no mail waits for it, and shares no notices. It says `stale` before it acts on
//! any input, and remembers a finished message for `key_retention_ms`.

mod driver;
mod engine;
pub mod record;
mod request;
mod retry;
mod store;

pub use driver::{Driver, DriverError, InMemory};
pub use engine::{
    Core, FEATURES, Hold, OpenStep, Status, Step, WaitReason, Withdrawal, maker_of, notice_text,
};
pub use record::{Key, Record, Write};
pub use request::{Delivery, rejection};
pub use store::{MapStore, RedbStore, Salvage, Store, StoreError};
