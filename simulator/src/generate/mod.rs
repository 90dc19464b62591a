//! Turns a seed into a scenario.
//!
//! A seed first picks its profiles, parameters and cast, and switches each kind of move off, on or up.
//! It then strings *episodes* together. Each leads a node to an edge of the contract, and has gaps in which
//! *interference* (a kill, a read, a repeated key, a step of the clock) meets the same mail. Limits and times
//! are expressions, so they hit the edges of whatever parameters a node declares.

mod cast;
mod dice;
mod episodes;
mod interference;
mod malformed;
mod params;
mod requests;
mod time;
mod writer;

use inbox_protocol::open::{Profile, Ready};

use self::{dice::Dice, writer::Writer};
use crate::scenario::{Scenario, Step};

/// The percentage of seeds that use each profile, if they can. A profile comes after the one that it needs.
const PROFILE_CHANCES: [(Profile, u64); 8] = [
    (Profile::Queue, 100),
    (Profile::Inbox, 96),
    (Profile::Auth, 70),
    (Profile::Wake, 97),
    (Profile::Durable, 75),
    (Profile::Carrier, 60),
    (Profile::IdleNotice, 75),
    (Profile::UserTurn, 75),
];

/// [`generate_open`] for nodes without features.
pub fn generate(seed: u64, nodes: &[inbox_protocol::Ready]) -> Scenario {
    generate_open(seed, &Vec::from_iter(nodes.iter().cloned().map(Ready::from)))
}

/// The scenario of `seed`, for a cluster whose implementations declare `nodes`.
///
/// It uses only profiles that all of them declare, and ends by healing every fault and draining the mail.
pub fn generate_open(seed: u64, nodes: &[Ready]) -> Scenario {
    let mut dice = Dice::new(seed);
    let is_mixed = nodes.len() > 1;
    let mut scenario = Scenario::new(format!("seed-{seed}"));
    for (profile, chance) in PROFILE_CHANCES {
        let is_wanted =
            dice.percent(chance) || (is_mixed && matches!(profile, Profile::Wake | Profile::Carrier));
        let has_base = profile.needs().is_none_or(|base| scenario.needs.contains(&base));
        if is_wanted && has_base && nodes.iter().all(|node| node.has(profile)) {
            scenario.needs.push(profile);
        }
    }
    scenario.seed = dice.between(0, u32::MAX.into());
    scenario.params = params::propose(&mut dice);
    let cast = cast::choose(&mut dice, &mut scenario, is_mixed);
    let mut writer = Writer::new(dice, scenario, cast, nodes);
    for _ in 0..writer.dice.between(3, 9) {
        writer.episode();
    }
    writer.push(Step::Drain);
    writer.scenario
}
