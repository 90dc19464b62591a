//! The contract's rules, by profile.
//!
//! | Profile | Modules |
//! | --- | --- |
//! | every node | `wire`, `message`, `session`, `offer` |
//! | `queue` | `queue` |
//! | `inbox` | `inbox` |
//! | `auth` | `auth` |
//! | `wake` | `wake`, `expiry`, `read` |
//! | `durable` | `durable` |
//! | `carrier` | `carrier`, `offline`, `arrival` |
//! | `idle_notice` | `idle_notice` |
//! | `user_turn` | `user_turn` |
//!
//! What is due when is worked out for all of them together, in `schedule`.

mod arrival;
mod auth;
mod carrier;
mod durable;
mod expiry;
mod idle_notice;
mod inbox;
mod message;
mod offer;
mod offline;
mod queue;
mod read;
mod session;
mod user_turn;
mod wake;
mod wire;

pub(crate) use idle_notice::Subscriptions;
pub(crate) use inbox::Requests;
pub(crate) use message::compare_content;
