//! Nodes that put the verdict itself to the test: lawful ones that must pass.

mod flaw;
mod habits;
mod lawful;
mod node;

pub use lawful::Lawful;
