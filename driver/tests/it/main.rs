//! The driver crate, used from outside.

mod link;
mod model;
mod race_judge;
