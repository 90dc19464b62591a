//! Nodes that put the verdict itself to the test: mutants that must be caught, and lawful nodes that
//! must pass. All are variants of one implementation, which shares no code with the reference.

mod choices;
mod flaw;
mod lawful;
mod mutants;
mod node;

pub use lawful::Lawful;
pub use mutants::{Mutant, Origin};
