//! A deterministic world for nodes of the inbox contract.

pub mod process;
pub mod scenario;
