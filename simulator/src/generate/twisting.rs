//! The twists that a seed gets.

use inbox_protocol::open::{Param, Ready};

use super::dice::Dice;
use crate::{
    scenario::{Expr, Scenario},
    twist::{Crowd, Twist},
};

/// Every so many seeds in a row have each vast crowd once, and each large one three times. By chance, a short
/// range would miss some.
const ROUND: u64 = 200;

/// Draws a seed's twists, and lifts the limits that would leave them no room.
pub(super) fn choose(seed: u64, dice: &mut Dice, scenario: &mut Scenario) -> Vec<Twist> {
    let single = || Twist::ALL.iter().copied().filter(|twist| twist.is_for_seeds());
    let with = |crowd| Vec::from_iter(single().filter(|twist| twist.crowd() == crowd));
    let (cheap, large) = ([with(Crowd::None), with(Crowd::Small)].concat(), with(Crowd::Large));
    let dear = [&large[..], &large, &large, &with(Crowd::Vast)].concat();
    let (spacing, place) = (ROUND / dear.len() as u64, seed % ROUND);
    let mut twists: Vec<_> = (0..dice.pick(&[0, 0, 1, 1, 2, 2, 3, 4])).map(|_| dice.pick(&cheap)).collect();
    twists.extend(dear.get((place / spacing) as usize).filter(|_| place % spacing == spacing - 1));
    if twists.iter().any(|twist| twist.crowd() != Crowd::None) {
        scenario.params.remove(&Param::QueueCapacity);
    }
    if twists.iter().any(|twist| twist.needs_long_texts()) {
        scenario.params.insert(Param::MaxTextBytes, Expr::number(150_000));
    }
    twists
}

pub(super) fn apply(twists: &[Twist], mut scenario: Scenario, nodes: &[Ready]) -> Scenario {
    let mut applied = Vec::new();
    for twist in twists {
        if let Some(twisted) = twist.apply(&scenario, nodes).filter(|_| !applied.contains(&twist.name())) {
            scenario = Scenario { id: scenario.id, ..twisted };
            applied.push(twist.name());
        }
    }
    if !applied.is_empty() {
        scenario.about = format!("A seed under these twists: {}.", applied.join(", "));
    }
    scenario
}
