//! Twists: ways to retell a scenario that must not change its verdict.
//!
//! Faults hide in ids, sizes, counts and second occurrences that no author thought of. A twist varies one of
//! those for any scenario, written or generated, and gives a plain scenario again. That has no expectations
//! of its own, so the oracle alone judges it, and a twist cannot make a false alarm by changing the story.

mod circumstances;
mod company;
mod crowds;
mod draft;
mod hindrances;
mod mixes;
mod names;
mod options;
mod texts;

use std::fmt;

use draft::Draft;
use inbox_protocol::open::{Feature, Ready};

pub(crate) use texts::ODD_TEXT;

use crate::scenario::{Scenario, Step};

/// Stands between a scenario's id and the name of its twist.
pub const TWIST_MARK: char = '+';

/// One way to retell a scenario.
#[derive(Clone, Copy)]
pub struct Twist {
    name: &'static str,
    group: Group,
    crowd: Crowd,
    /// Gives none if the scenario or the nodes leave it nothing to do.
    rewrite: fn(&mut Draft) -> Option<()>,
}

/// How many bystanders a twist brings. Each size is just past round numbers at which things stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Crowd {
    None = 0,
    Small = 20,
    Large = 260,
    Vast = 1_030,
}

/// What a twist changes. Those of different groups work well together, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Group {
    Options,
    Company,
    Hindrances,
    Circumstances,
    Wording,
    Crowds,
    Mixes,
    Disk,
}

macro_rules! twists {
    ($($group:ident: [$($name:literal => $rewrite:expr,)+],)+ ; $($crowd:literal => $gather:path,)+) => {
        &[
            $($(Twist { name: $name, group: Group::$group, crowd: Crowd::None, rewrite: $rewrite },)+)+
            $(Twist::crowd_of(Crowd::Small, concat!($crowd, "-20"), $gather),)+
            $(Twist::crowd_of(Crowd::Large, concat!($crowd, "-260"), $gather),)+
            $(Twist::crowd_of(Crowd::Vast, concat!($crowd, "-1030"), $gather),)+
        ]
    };
}

impl Twist {
    /// Every twist. `docs/scenarios.md` says what each does.
    pub const ALL: &[Self] = twists![
        Wording: [
            "prefix-ids" => names::prefixes,
            "case-ids" => names::cases,
            "foreign-ids" => names::foreign,
            "odd-ids" => names::odd,
            "long-ids" => names::long,
            "odd-texts" => texts::odd,
            "long-texts" => texts::long,
            "equal-texts" => texts::equal,
            "equal-lengths" => texts::equal_lengths,
        ],
        Options: [
            "keyed" => options::keyed,
            "described" => options::described,
            "urgent" => options::urgent,
            "steered" => options::steered,
            "watched" => options::watched,
            "user-turns" => options::user_turns,
            "two-callers" => options::two_callers,
            "revocations" => options::revocations,
            "from-afar" => options::from_afar,
        ],
        Company: [
            "followers" => company::followers,
            "latecomers" => company::latecomers,
            "withdrawn-siblings" => company::withdrawn_siblings,
            "stale-siblings" => company::stale_siblings,
            "near-deadlines" => company::near_deadlines,
            "second-thoughts" => company::second_thoughts,
            "looking-back" => company::looking_back,
            "keys-again" => company::keys_again,
            "brim" => company::brim,
            "twins" => company::twins,
        ],
        Hindrances: [
            "stumbles" => hindrances::stumbles,
            "dead-doors" => hindrances::dead_doors,
            "doubtful-doors" => hindrances::doubtful_doors,
            "beaten-offers" => hindrances::beaten_offers,
            "slow-doors" => hindrances::slow_doors,
            "slow-refusals" => hindrances::slow_refusals,
            "overtaken-offers" => hindrances::overtaken_offers,
            "slow-hub" => hindrances::slow_hub,
            "fickle-hub" => hindrances::fickle_hub,
        ],
        Circumstances: [
            "restarts" => circumstances::restarts,
            "outages" => circumstances::outages,
            "lost-replies" => circumstances::lost_replies,
            "came-back" => circumstances::came_back,
            "twice" => circumstances::twice,
            "twice-restarted" => circumstances::twice_restarted,
            "twice-unfinished" => circumstances::twice_unfinished,
            "repeated-reports" => circumstances::repeated_reports,
            "tool-calls" => circumstances::tool_calls,
            "idle-questions" => circumstances::idle_questions,
            "lively-neighbour" => circumstances::lively_neighbour,
            "broken-turns" => circumstances::broken_turns,
            "absences" => circumstances::absences,
            "reads" => circumstances::reads,
            "typing" => circumstances::typing,
            "pauses" => circumstances::pauses,
            "clock-steps" => circumstances::clock_steps,
            "old-age" => circumstances::old_age,
        ],
        Mixes: [
            "mix-1" => |draft| mixes::mix(draft, 1),
            "mix-2" => |draft| mixes::mix(draft, 2),
            "mix-3" => |draft| mixes::mix(draft, 3),
            "mix-4" => |draft| mixes::mix(draft, 4),
            "mix-5" => |draft| mixes::mix(draft, 5),
            "mix-6" => |draft| mixes::mix(draft, 6),
            "mix-7" => |draft| mixes::mix(draft, 7),
            "mix-8" => |draft| mixes::mix(draft, 8),
        ],
        Disk: [
            "power-cuts" => circumstances::power_cuts,
        ],
        ;
        "sessions" => crowds::sessions,
        "backlog" => crowds::backlog,
        "backlog-read" => crowds::backlog_that_is_read,
        "backlog-elsewhere" => crowds::backlog_elsewhere,
        "history" => crowds::history,
        "traffic" => crowds::traffic,
    ];

    const fn crowd_of(crowd: Crowd, name: &'static str, rewrite: fn(&mut Draft) -> Option<()>) -> Self {
        Self { name, group: Group::Crowds, crowd, rewrite }
    }

    /// The twist of this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|twist| twist.name == name)
    }

    /// Its name in reports and files.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(crate) fn crowd(self) -> Crowd {
        self.crowd
    }

    /// A seed makes its own mix, and is the same wherever it runs, which a strike at the disk is not.
    pub(crate) fn is_for_seeds(self) -> bool {
        self.group != Group::Mixes && !self.needs_disk()
    }

    /// Whether it applies only to nodes with the feature `disk`.
    pub fn needs_disk(self) -> bool {
        self.group == Group::Disk
    }

    pub(crate) fn needs_long_texts(self) -> bool {
        matches!(self.name, "odd-texts" | "long-texts" | "equal-lengths")
    }

    /// Whether a thorough run gives it to `scenario`. A large crowd is dear, and so is starting a process after
    /// each kill. So those go with a share of the twists, chosen by the scenario's id.
    pub fn is_for(self, scenario: &Scenario) -> bool {
        let kills = scenario.steps.iter().filter(|step| {
            matches!(step, Step::Kill(_) | Step::Restart(_) | Step::Crash(_) | Step::PowerOff(_))
        });
        let one_in = match self.crowd {
            Crowd::None | Crowd::Small => 1 + kills.take(3).count(),
            Crowd::Large => 10,
            Crowd::Vast => 80,
        };
        draft::scatter(&[&scenario.id, self.name]).is_multiple_of(one_in)
    }

    /// `scenario` under this twist, for a cluster whose implementations declare `nodes`. Its id is the
    /// scenario's, [`TWIST_MARK`] and the twist's name.
    ///
    /// None if the scenario is not for these nodes, or the twist has nothing to do in it.
    pub fn apply(self, scenario: &Scenario, nodes: &[Ready]) -> Option<Scenario> {
        // A scenario that strikes a disk goes through every file operation of a request as it is.
        if scenario.features.contains(&Feature::Disk)
            || nodes.iter().any(|node| scenario.missing(node).is_some())
        {
            return None;
        }
        let mut draft = Draft::new(scenario, nodes, self.crowd)?;
        (self.rewrite)(&mut draft)?;
        let id = format!("{}{TWIST_MARK}{}", scenario.id, self.name);
        // A name that the twist brings in may be one that the scenario has taken.
        Some(Scenario { id, ..draft.finish() }).filter(|twisted| twisted.validate().is_ok())
    }
}

impl fmt::Debug for Twist {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
