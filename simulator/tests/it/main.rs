//! The world as a node meets it. The node here is a stub, so that each test shows the world alone.

mod broken;
mod disk;
mod doors;
mod expectations;
mod expressions;
mod features;
mod kills;
mod network;
mod requests;
mod seeds;
mod stage;
mod time;
mod validation;
