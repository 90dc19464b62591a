//! The oracle on traces that no node in the workspace would write. The mutants and lawful nodes test
//! it rule by rule.

mod arbitrary;
mod join;
mod layering;
mod properties;
