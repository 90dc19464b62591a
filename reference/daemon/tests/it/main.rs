//! The daemon as its users meet it: a process, a socket, and the programs and servers around it.

#![cfg(unix)]

mod agent_door;
mod agent_restarts;
mod api;
mod bad_input;
mod command_door;
mod commands;
mod crashes;
mod disk;
mod nats;
mod real_agents;
mod recording;
mod release;
mod rig;
mod simulated;
mod stand_in;
