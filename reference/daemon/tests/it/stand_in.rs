//! A daemon whose session `s` is the stand-in agent, `tests/agent.py`.

use std::fs;

use crate::rig::{Rig, json_lines};

/// The pause after a failed turn is too short to wait for.
pub const QUICK_PAUSES: &str = "[params]\nfirst_retry_ms = 10\nlast_retry_ms = 20\n";

/// `offers` are the agent's arguments, and `settings` go on from the session's table.
pub fn config(offers: &str, settings: &str) -> String {
    let words: Vec<_> = ["python3", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agent.py")]
        .into_iter()
        .chain(offers.split_whitespace())
        .collect();
    format!("machine = 'a'\n[sessions.s]\nacp = {words:?}\n{settings}")
}

pub fn started(offers: &str, settings: &str) -> Rig {
    let mut rig = Rig::new(&config(offers, settings));
    rig.start();
    rig
}

pub fn ready(settings: &str) -> Rig {
    let rig = started("", settings);
    rig.await_session("idle");
    rig
}

/// The text of each prompt so far, without its heading.
pub fn prompts(rig: &Rig) -> Vec<String> {
    texts_in(rig, "prompts.jsonl")
}

/// The same for one conversation. They count from 1.
pub fn conversation(rig: &Rig, number: usize) -> Vec<String> {
    texts_in(rig, &format!("conversation-{number}.jsonl"))
}

fn texts_in(rig: &Rig, file: &str) -> Vec<String> {
    let prompts = json_lines(&rig.text(file));
    prompts.iter().map(|blocks| blocks.as_array().unwrap().last().unwrap().as_str().unwrap().into()).collect()
}

pub fn set_file(rig: &Rig, name: &str, present: bool) {
    if present { fs::write(rig.path(name), "") } else { fs::remove_file(rig.path(name)) }.unwrap();
}
