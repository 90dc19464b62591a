//! The profiles and features that a seed uses.

use inbox_protocol::open::{Claim, Claims, Feature, Profile, Ready};

use super::dice::Dice;
use crate::scenario::Scenario;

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

/// The same for features. Those that bring no step of their own to a seed are left out.
const FEATURE_CHANCES: [(Feature, u64); 10] = [
    (Feature::Immediate, 90),
    (Feature::Now, 90),
    (Feature::Keys, 90),
    (Feature::Checks, 90),
    (Feature::Restart, 90),
    (Feature::Steer, 50),
    (Feature::Cancel, 60),
    (Feature::Deadline, 50),
    (Feature::Bounce, 65),
    (Feature::Sender, 50),
];

/// Writes the seed's `needs` and `uses` into `scenario`, and gives all that its steps may rely on.
///
/// A profile is used only if every node has it. A feature is used on the machines that have it.
pub(super) fn choose(dice: &mut Dice, scenario: &mut Scenario, nodes: &[Ready]) -> Claims {
    let is_mixed = nodes.len() > 1;
    for (profile, chance) in PROFILE_CHANCES {
        let is_wanted =
            dice.percent(chance) || (is_mixed && matches!(profile, Profile::Wake | Profile::Carrier));
        let has_base = profile.needs().is_none_or(|base| scenario.needs.contains(&base));
        if is_wanted && has_base && nodes.iter().all(|node| node.has(profile)) {
            scenario.needs.push(profile);
        }
    }
    let mut claims = Claims::from_iter(scenario.needs.iter().copied());
    let all_have_inbox = nodes.iter().all(|node| node.has(Profile::Inbox));
    for (feature, chance) in FEATURE_CHANCES {
        let is_part = Feature::PARTS_OF_INBOX.contains(&feature);
        let owners = nodes.iter().filter(|node| node.has(feature)).count();
        if owners == 0 || (is_part && all_have_inbox) || feature.needs().is_some_and(|base| !claims.has(base))
        {
            continue;
        }
        // A node without `wake` has little else to be tried on.
        if dice.percent(if claims.has(Profile::Wake) { chance } else { chance.max(85) }) {
            claims.insert(feature);
            if owners == nodes.len() {
                scenario.features.push(feature)
            } else {
                scenario.uses.push(feature.into())
            }
        }
    }
    // Requests are written for all of `inbox`, and the world fits each to the parts that its node has.
    if !claims.has(Profile::Inbox) && Feature::PARTS_OF_INBOX.iter().any(|&part| claims.has(part)) {
        scenario.uses.push(Claim::Profile(Profile::Inbox));
    }
    claims
}
