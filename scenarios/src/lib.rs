//! The conformance scenarios of the inbox contract, embedded so that an installed binary has them.
//!
//! There is a folder for each profile and feature, and `core` for the rules of every node. The parts of `inbox`
//! share its folder.

use include_dir::{Dir, include_dir};

// In the contract's order, so that a node's first failure is its most basic.
static FOLDERS: [Dir<'static>; 16] = [
    include_dir!("$CARGO_MANIFEST_DIR/core"),
    include_dir!("$CARGO_MANIFEST_DIR/queue"),
    include_dir!("$CARGO_MANIFEST_DIR/inbox"),
    include_dir!("$CARGO_MANIFEST_DIR/auth"),
    include_dir!("$CARGO_MANIFEST_DIR/wake"),
    include_dir!("$CARGO_MANIFEST_DIR/durable"),
    include_dir!("$CARGO_MANIFEST_DIR/carrier"),
    include_dir!("$CARGO_MANIFEST_DIR/idle_notice"),
    include_dir!("$CARGO_MANIFEST_DIR/user_turn"),
    include_dir!("$CARGO_MANIFEST_DIR/restart"),
    include_dir!("$CARGO_MANIFEST_DIR/steer"),
    include_dir!("$CARGO_MANIFEST_DIR/cancel"),
    include_dir!("$CARGO_MANIFEST_DIR/deadline"),
    include_dir!("$CARGO_MANIFEST_DIR/bounce"),
    include_dir!("$CARGO_MANIFEST_DIR/sender"),
    include_dir!("$CARGO_MANIFEST_DIR/disk"),
];

/// Every scenario as its file's name and its YAML: folder by folder, and by name within each.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    FOLDERS
        .iter()
        .flat_map(Dir::files)
        .filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)))
        .filter(|(name, _)| name.ends_with(".yaml"))
}

/// The twists that every run of the suite gives to some of its scenarios: those that find the most for their cost.
const TWISTS: &[(&str, &[&str])] = &[
    ("mail-for-idle-session", &["prefix-ids", "backlog-elsewhere-20"]),
    ("mail-during-turn", &["case-ids", "foreign-ids", "came-back", "history-20", "sessions-260"]),
    ("mail-burst", &["odd-ids", "long-ids", "equal-lengths", "twice"]),
    ("queue-order", &["lively-neighbour", "repeated-reports"]),
    ("key-repeat-after-delivery", &["prefix-ids", "long-ids", "twice", "traffic-20"]),
    ("ended-session-resumes", &["prefix-ids", "case-ids", "came-back"]),
    ("read-ends-wakes", &["prefix-ids", "backlog-read-260"]),
    ("restart-keeps-mail", &["odd-ids", "backlog-260"]),
    ("arrival-twice", &["traffic-260", "clock-steps"]),
    ("carry-keeps-order", &["twice-restarted", "power-cuts"]),
    ("notice-from-another-machine", &["prefix-ids", "twice-restarted"]),
    ("steer-keeps-order", &["twice", "backlog-20"]),
    ("cancel-touches-no-other", &["equal-texts", "history-20"]),
    ("deadline-each-its-own", &["backlog-260"]),
    ("bounce-from-another-machine", &["twice-restarted"]),
    ("kill-during-carry", &["mix-2"]),
    ("busy-door-keeps-order", &["broken-turns"]),
    ("wake-lifetime-on-the-dot", &["overtaken-offers"]),
    ("key-conflict-changes-nothing", &["looking-back"]),
    ("key-repeat-keeps-its-place", &["mix-8"]),
    ("wake-expiry-local", &["brim", "power-cuts"]),
    ("notice-after-broken-turn", &["came-back"]),
    ("steer-after-last-step", &["latecomers", "outages"]),
    ("cancel-expired-and-read-mail", &["keys-again"]),
    ("cancel-after-unanswered-carry", &["withdrawn-siblings"]),
    ("deadline-in-open-offer", &["followers"]),
    ("cancel-waiting-mail", &["power-cuts"]),
    ("bounce-on-stale", &["power-cuts", "from-afar"]),
    ("bounce-not-for-own-cancel", &["from-afar"]),
    ("cancel-by-whom", &["from-afar"]),
    ("notice-expired", &["from-afar"]),
    ("cancel-across-restart", &["looking-back"]),
    ("unconfirmed-receipt", &["looking-back"]),
    ("deadline-travels", &["followers"]),
    ("deadline-while-offline", &["keyed"]),
    ("steer-with-now", &["beaten-offers"]),
];

/// The names of the twists that the scenario with this id always gets.
pub fn twists_of(id: &str) -> &'static [&'static str] {
    TWISTS.iter().find(|(scenario, _)| *scenario == id).map_or(&[], |(_, twists)| twists)
}
