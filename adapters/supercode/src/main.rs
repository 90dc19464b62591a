//! An adapter around the mail carrier, idle watcher and user-turn delivery of `supercode-harness`.
//!
//! The crate reaches the world through files and other programs. This binary is the adapter and,
//! under their names, each of those programs too. The README describes the whole arrangement.

mod clock;
mod folders;
mod home;
mod mail;
mod names;
mod node;
mod pass;
mod records;
mod sessions;
mod stand_in;
mod wire;

use std::io::{BufRead, Write};

use anyhow::{Result, bail};
use serde_json::json;

use node::Node;
use wire::{Event, Input};

fn main() -> Result<()> {
    stand_in::play().unwrap_or_else(serve)
}

fn serve() -> Result<()> {
    let mut node = None;
    let mut stdout = std::io::stdout().lock();
    for line in std::io::stdin().lock().lines() {
        let Input { now_ms, event } = serde_json::from_str(&line?)?;
        clock::set(now_ms);
        let node = match (&mut node, &event) {
            (Some(node), _) => node,
            (None, Event::Init { machine, data_dir, .. }) => {
                home::enter(data_dir, machine)?;
                node.insert(Node::start()?)
            }
            (None, _) => bail!("the first input is not `init`"),
        };
        writeln!(stdout, "{}", json!(node.handle(event)?))?;
    }
    Ok(())
}
