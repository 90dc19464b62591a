//! Renders traces of the inbox contract for people.
//!
//! A narrator turns events into beats, which name messages and fold repeats. The [`Timeline`], the
//! [`Story`] and the diagrams are three ways to print those. Nothing here judges.

mod beat;
mod describe;
mod explain;
mod fold;
pub mod html;
mod narrator;
mod phrase;
mod refrain;
mod text;
mod timeline;

pub use describe::{describe, describe_open};
pub use explain::explain;
pub use text::{escape, shorten};
pub use timeline::{Story, Timeline};
