//! Properties of the reference node, over random scripts, and its features where they meet.

mod cost;
mod features;
mod restart;
mod script;
mod stores;
