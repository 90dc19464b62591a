//! The command line as a user runs it, and the library as a test calls it.

mod adapter_guide;
mod bad_adapters;
mod baseline;
mod explain;
mod files;
mod library;
mod new;
mod profile_limits;
mod release;
mod reports;
mod round_trip;
mod seeds;
mod traces;
mod tutorial;
mod user;
