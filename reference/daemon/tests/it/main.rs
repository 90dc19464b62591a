//! The daemon as its users meet it: a process, a socket, and the programs and servers around it.

#![cfg(unix)]

mod agent_door;
mod agent_restarts;
mod answers;
mod api;
mod bad_input;
mod command_door;
mod commands;
mod crashes;
mod description;
mod disk;
mod mcp;
mod nats;
mod pane_door;
mod real_agents;
mod real_panes;
mod recording;
mod release;
mod rig;
mod roster;
mod service;
mod simulated;
mod stand_in;
mod terminal;
mod walk_through;
mod withdrawals;
