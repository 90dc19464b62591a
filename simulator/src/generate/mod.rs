//! Turns a seed into a scenario.
//!
//! A seed first picks its profiles, features, parameters and cast, and switches each kind of move off, on or up.
//! It then strings *episodes* together. Each leads a node to an edge of the contract, and has gaps in which
//! *interference* (a kill, a read, a repeated key, a step of the clock) meets the same mail. Limits and times
//! are expressions, so they hit the edges of whatever parameters a node declares. One episode stages a
//! [`Pair`] that the seed's number picks, and the whole may then get some twists.

mod cast;
mod claims;
pub(crate) mod dice;
mod episodes;
mod interference;
mod malformed;
mod params;
mod requests;
mod time;
mod twisting;
mod writer;

use inbox_protocol::open::Ready;

use self::{dice::Dice, writer::Writer};
use crate::{
    Pair,
    scenario::{Scenario, Step},
    twist::{Crowd, Twist},
};

/// [`generate_open`] for nodes without features.
pub fn generate(seed: u64, nodes: &[inbox_protocol::Ready]) -> Scenario {
    generate_open(seed, &Vec::from_iter(nodes.iter().cloned().map(Ready::from)))
}

/// The scenario of `seed`, for a cluster whose implementations declare `nodes`.
///
/// It uses profiles that all of them declare, and features that any does. It ends by healing every fault and draining the mail.
pub fn generate_open(seed: u64, nodes: &[Ready]) -> Scenario {
    generate_with(seed, nodes, |_| true)
}

/// The same without the twists that add many sessions or messages, for nodes on which each takes real time.
pub fn generate_uncrowded(seed: u64, nodes: &[Ready]) -> Scenario {
    generate_with(seed, nodes, |twist| twist.crowd() == Crowd::None)
}

fn generate_with(seed: u64, nodes: &[Ready], is_allowed: fn(&Twist) -> bool) -> Scenario {
    let mut dice = Dice::new(seed);
    let is_mixed = nodes.len() > 1;
    let mut scenario = Scenario::new(format!("seed-{seed}"));
    let claims = claims::choose(&mut dice, &mut scenario, nodes);
    scenario.seed = dice.between(0, u32::MAX.into());
    scenario.params = params::propose(&mut dice);
    let mut twists = twisting::choose(seed, &mut dice, &mut scenario);
    twists.retain(is_allowed);
    let cast = cast::choose(&mut dice, &mut scenario, is_mixed);
    let mut writer = Writer::new(dice, scenario, claims, cast, nodes);
    let pairs: Vec<_> = Pair::possible(claims).collect();
    let episodes = writer.dice.between(3, 9);
    let staged = writer.dice.between(0, episodes - 1);
    for episode in 0..episodes {
        if episode == staged {
            // Seeds take the pairs in turn, so that a range meets them all sooner than chance would.
            writer.set_the_scene();
            writer.stage_pair(pairs[(seed % pairs.len() as u64) as usize]);
        }
        writer.episode();
    }
    writer.push(Step::Drain);
    twisting::apply(&twists, writer.scenario, nodes)
}
