//! The parts of the `inboxd` program: the reference node on a real clock, disk, socket and network.
//!
//! This library exists for the program's own tests and benchmark, and makes no promise of stability.
//! Program against the HTTP API or the commands, which `docs/inboxd.md` describes.

#![cfg(unix)]
#![doc(hidden)]

mod agents;
mod api;
mod bodies;
mod cli;
mod config;
mod daemon;
mod door;
mod hooks;
mod hub;
mod json;
mod mcp;
mod metrics;
mod names;
mod outlet;
mod places;
mod roster;
mod serve;
mod time;

pub use api::{Client, ClientError};
pub use bodies::{SessionReport, Turn, TurnOutcome};
pub use cli::main;
pub use daemon::{Daemon, DeclaredSession, DoorKind, Handle, Recorder, Refusal, Settings};
pub use door::Door;
pub use hub::{CarryAnswer, Hub};
pub(crate) use json::json_line;
pub use serve::{ServeError, ServeOptions, serve};
