//! Properties of the reference node, over random scripts.

mod cost;
mod restart;
mod script;
mod stores;
