//! The wire form, and the catalogue against the contract's text.

mod contract;
mod open;
mod wire;
