//! The command line as a user runs it, and the library as a test calls it.

mod adapter_guide;
mod bad_adapters;
mod baseline;
mod disk;
mod drivers;
mod explain;
mod features;
mod files;
mod library;
mod naming;
mod new;
mod profile_limits;
mod race;
mod release;
mod reports;
mod round_trip;
mod scenario_schema;
mod schemas;
mod seeds;
mod traces;
mod tutorial;
mod twists;
mod user;
