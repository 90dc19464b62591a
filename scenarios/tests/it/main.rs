//! Holds the suite to its layout, and the reference to the suite.

mod layout;
mod stories;
mod twists;
