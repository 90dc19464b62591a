//! A model on loopback that leaves every answer, and its timing, to its owner.

pub mod alone;
mod call;
mod conversation;
mod format;
mod http;
mod server;

pub use call::Call;
pub use conversation::{Conversation, Envelopes, Heard, Occurrences};
pub use format::Answer;
pub use http::MAX_REQUEST_BYTES;
pub use server::Model;
