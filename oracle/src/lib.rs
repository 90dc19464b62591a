//! Judges a trace by the rules of the inbox contract.
//!
//! The oracle follows the choices that a node makes, and never predicts the one right output. It
//! reads only each node's inputs, replies, kills and clock, so a recording of a real system is judged
//! like a simulated run. It shares no decision with any implementation.
//!
//! ```text
//! event -> model -> facts -> checks, deadlines -> findings
//!            ^                                       |
//!            +--------------- doubts ----------------+
//! ```
//!
//! `model` alone writes what is known of a machine. Each of the `checks` owns one profile or feature,
//! `deadlines` has what is due by when, and `attribution` names a breach that several rules could explain.
//!
//! [`open`] judges features too. The types at the root know only the profiles.

mod attribution;
mod breach;
mod checks;
mod core_only;
mod coverage;
mod deadlines;
mod findings;
mod join;
mod machine;
mod model;
mod oracle;
mod strikes;
mod verdict;

pub use crate::{
    core_only::{Evidence, Finding, Judgement, Oracle},
    coverage::Coverage,
};

/// The oracle for [`inbox_protocol::open`] events, whose findings can name the rules of features.
pub mod open {
    pub use crate::{
        coverage::Coverage,
        oracle::Oracle,
        verdict::{Evidence, Finding, Judgement, Overdue},
    };
}
