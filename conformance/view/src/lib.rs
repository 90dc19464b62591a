//! Renders traces of the inbox contract for people.
//!
//! A narrator turns events into rows, which name messages and fold repeats. The [`Timeline`], the
//! [`Story`] and the diagrams are three ways to print those. Nothing here judges.

mod describe;
mod excerpt;
mod explain;
mod fold;
pub mod html;
mod narrator;
mod phrase;
mod repeat;
mod row;
mod text;
mod timeline;

pub use describe::{describe, describe_open};
pub use excerpt::Excerpts;
pub use explain::explain;
pub use text::{escape, shorten};
pub use timeline::{Story, Timeline};
