//! Twists: ways to retell a scenario that must not change its verdict.
//!
//! Faults hide in ids, sizes, counts and second occurrences that no author thought of. A twist varies one of
//! those for any scenario, written or generated, and gives a plain scenario again. That has no expectations
//! of its own, so the oracle alone judges it, and a twist cannot make a false alarm by changing the story.

mod circumstances;
mod crowds;
mod draft;
mod names;
mod options;
mod texts;

use std::fmt;

use draft::Draft;
use inbox_protocol::open::{Feature, Ready};

pub(crate) use texts::ODD_TEXT;

use crate::scenario::Scenario;

/// Stands between a scenario's id and the name of its twist.
pub const TWIST_MARK: char = '+';

/// One way to retell a scenario.
#[derive(Clone, Copy)]
pub struct Twist {
    name: &'static str,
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

const fn plain(name: &'static str, rewrite: fn(&mut Draft) -> Option<()>) -> Twist {
    Twist { name, crowd: Crowd::None, rewrite }
}

macro_rules! with_crowds {
    ($($twist:expr,)+ ; $($name:literal => $rewrite:path,)+) => {
        &[
            $($twist,)+
            $(Twist { name: concat!($name, "-20"), crowd: Crowd::Small, rewrite: $rewrite },)+
            $(Twist { name: concat!($name, "-260"), crowd: Crowd::Large, rewrite: $rewrite },)+
            $(Twist { name: concat!($name, "-1030"), crowd: Crowd::Vast, rewrite: $rewrite },)+
        ]
    };
}

impl Twist {
    /// Every twist. `docs/scenarios.md` says what each does.
    pub const ALL: &[Self] = with_crowds![
        plain("prefix-ids", names::prefixes),
        plain("case-ids", names::cases),
        plain("foreign-ids", names::foreign),
        plain("odd-ids", names::odd),
        plain("long-ids", names::long),
        plain("odd-texts", texts::odd),
        plain("long-texts", texts::long),
        plain("equal-texts", texts::equal),
        plain("equal-lengths", texts::equal_lengths),
        plain("keyed", options::keyed),
        plain("described", options::described),
        plain("urgent", options::urgent),
        plain("steered", options::steered),
        plain("watched", options::watched),
        plain("user-turns", options::user_turns),
        plain("two-callers", options::two_callers),
        plain("from-afar", options::from_afar),
        plain("restarts", circumstances::restarts),
        plain("lost-replies", circumstances::lost_replies),
        plain("came-back", circumstances::came_back),
        plain("twice", circumstances::twice),
        plain("twice-restarted", circumstances::twice_restarted),
        plain("repeated-reports", circumstances::repeated_reports),
        plain("tool-calls", circumstances::tool_calls),
        plain("idle-questions", circumstances::idle_questions),
        plain("lively-neighbour", circumstances::lively_neighbour),
        plain("broken-turns", circumstances::broken_turns),
        plain("stumbles", circumstances::stumbles),
        plain("pauses", circumstances::pauses),
        plain("clock-steps", circumstances::clock_steps),
        plain("old-age", circumstances::old_age),
        ;
        "sessions" => crowds::sessions,
        "backlog" => crowds::backlog,
        "backlog-read" => crowds::backlog_that_is_read,
        "backlog-elsewhere" => crowds::backlog_elsewhere,
        "history" => crowds::history,
        "traffic" => crowds::traffic,
    ];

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

    pub(crate) fn needs_long_texts(self) -> bool {
        matches!(self.name, "odd-texts" | "long-texts" | "equal-lengths")
    }

    /// Whether a thorough run gives it to `scenario`. A large crowd is dear, so it goes to a share of the
    /// scenarios, chosen by their ids.
    pub fn is_for(self, scenario: &Scenario) -> bool {
        let one_in = match self.crowd {
            Crowd::None | Crowd::Small => 1,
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
