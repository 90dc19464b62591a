//! A system on which a node's file operations cannot be watched.

use std::{
    io::{self, PipeReader},
    process::Command,
    sync::{Arc, Mutex},
};

use super::State;

pub(super) fn check() -> Result<(), String> {
    Err("that takes Linux, on x86-64 or 64-bit Arm".into())
}

pub(super) fn watch(_: &mut Command, _: Arc<Mutex<State>>, _: Arc<PipeReader>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn is_running(_: u32) -> bool {
    false
}
