//! Tests of the collection itself. `cargo xtask mutants` and `cargo xtask lawful` run all of it.

mod catalogue;
mod verdicts;
