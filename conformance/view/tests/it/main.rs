//! Tests of every rendering, on traces written out here.

mod explain;
mod page;
mod story;
mod trace;
mod transcript;
