//! What the oracle knows of one machine. These types keep books, and pass no judgement.

mod calls;
mod clock;
mod duties;
mod ledger;
mod mailbox;
mod peer;
mod session;
mod tracked;

pub(crate) use calls::{Calls, OpenCarry, OpenOffer};
pub(crate) use clock::{Clock, Moment, Stamp};
pub(crate) use duties::{Duties, Duty, Task};
pub(crate) use ledger::{Ledger, MailboxRef, MessageRef};
pub(crate) use mailbox::{Fullness, Lane, LaneKey, Mailbox};
pub(crate) use peer::{Outage, Pacing, Peer};
pub(crate) use session::KnownSession;
pub(crate) use tracked::{Lapse, Origin, Presence, Retry, Tracked};
