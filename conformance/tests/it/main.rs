//! The command line as a user runs it, and the library as a test calls it.

mod adapter_guide;
mod bad_adapters;
mod baseline;
mod explain;
mod files;
mod library;
mod new;
mod reports;
mod seeds;
mod traces;
mod tutorial;
mod user;
