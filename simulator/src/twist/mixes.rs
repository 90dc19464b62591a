//! Several twists at once, since many faults need two or three things to meet.

use super::{
    Group, Twist,
    draft::{Draft, scatter},
};

/// The groups that a mix draws from, each with its chances in 4.
const RECIPE: [(Group, usize); 7] = [
    (Group::Options, 3),
    (Group::Options, 1),
    (Group::Company, 3),
    (Group::Hindrances, 3),
    (Group::Company, 1),
    (Group::Circumstances, 4),
    (Group::Wording, 1),
];

/// The twists are drawn by the scenario's id and the mix's `number`. It takes two that apply to make a mix.
pub(super) fn mix(draft: &mut Draft, number: u32) -> Option<()> {
    let mut applied = Vec::new();
    for (place, (group, chances)) in RECIPE.into_iter().enumerate() {
        let draw = |what: &str| scatter(&[&format!("{what} {number} {place} "), &draft.scenario.id]);
        let (is_drawn, nth, variety) = (draw("whether") % 4 < chances, draw("which"), draw("how"));
        let choices: Vec<_> = Twist::ALL.iter().filter(|twist| twist.group == group).collect();
        let twist = choices[nth % choices.len()];
        if !is_drawn || applied.contains(&twist.name) {
            continue;
        }
        let before = draft.scenario.clone();
        draft.variety = variety;
        match (twist.rewrite)(draft) {
            Some(()) => applied.push(twist.name),
            None => draft.scenario = before,
        }
    }
    draft.scenario.about = format!("A mix of these twists: {}.", applied.join(", "));
    (applied.len() > 1).then_some(())
}
