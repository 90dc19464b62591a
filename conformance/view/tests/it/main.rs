//! Tests of every rendering, on traces written out here.

mod story;
mod trace;
