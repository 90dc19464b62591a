//! Pairs of a message's state and an event that meets it there. Faults hide in the pairs that no run has met.

use std::fmt;

use inbox_protocol::{
    Claim, Claims,
    Feature::{Cancel, Deadline, Keys, Restart},
    Profile::{Carrier, Durable, Queue, Wake},
};

use crate::scenario::allow_all;

/// Defines an enum with, for each variant, its words and what a node must claim for it to come about.
macro_rules! catalogue {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $words:literal [$($claim:path),*],)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name { $($variant,)+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            fn words(self) -> &'static str {
                match self { $(Self::$variant => $words,)+ }
            }

            pub fn is_possible(self, claims: Claims) -> bool {
                match self { $(Self::$variant => allow_all(claims, &[$(Claim::from($claim)),*]),)+ }
            }
        }
    };
}

catalogue! {
    /// Where a message is in its life, on one machine.
    State {
        Waiting "waiting mail" [Queue],
        Retrying "mail in a retry wait" [Wake],
        InOffer "mail in an open offer" [Wake],
        InCarry "mail in an open carry" [Carrier],
        Delivered "delivered mail" [],
        Read "read mail" [Wake],
        Carried "carried mail" [Carrier],
        Expired "expired mail" [Wake],
        Unconfirmed "unconfirmed mail" [Durable],
        Stale "stale mail" [Deadline],
        Withdrawn "withdrawn mail" [Cancel, Queue],
    }
}

catalogue! {
    /// What can befall a message, its session or its machine.
    Occasion {
        MoreMail "more mail" [],
        Repeat "a repeat of its key" [Keys],
        Cancel "a cancel" [Cancel],
        CarriedInAgain "a second carry" [Carrier],
        TurnStart "the start of a turn" [],
        ToolCall "a tool call" [Queue],
        TurnEnd "the end of a turn" [],
        BrokenTurn "a broken turn" [Queue],
        SessionEnd "the end of its session" [Wake],
        Read "a read" [Wake],
        Inspect "an inspect" [Wake],
        Kill "a kill" [Restart],
        ClockForward "a step of the clock forward" [Wake],
        ClockBack "a step of the clock back" [Wake],
    }
}

impl State {
    /// Whether it is that of mail for a session on another machine.
    pub fn is_outgoing(self) -> bool {
        matches!(self, Self::InCarry | Self::Carried)
    }
}

/// A state of a message, and an event that meets it there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    pub(crate) state: State,
    pub(crate) occasion: Occasion,
}

impl Pair {
    /// Every pair that can come about around nodes with `claims`.
    pub fn possible(claims: Claims) -> impl Iterator<Item = Self> {
        let with_state = |&state| Occasion::ALL.iter().map(move |&occasion| Self { state, occasion });
        State::ALL.iter().flat_map(with_state).filter(move |pair| pair.is_possible(claims))
    }

    fn is_possible(self, claims: Claims) -> bool {
        use Occasion::{BrokenTurn, CarriedInAgain, Kill, Read, SessionEnd, ToolCall, TurnEnd, TurnStart};
        let fits = match self.occasion {
            Kill => claims.has(Durable) || !matches!(self.state, State::InOffer | State::InCarry),
            // These happen on the session's own machine.
            CarriedInAgain | TurnStart | ToolCall | TurnEnd | BrokenTurn | SessionEnd | Read => {
                !self.state.is_outgoing()
            }
            _ => true,
        };
        fits && self.state.is_possible(claims) && self.occasion.is_possible(claims)
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} and {}", self.state.words(), self.occasion.words())
    }
}

/// The pairs that some runs have met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pairs([u16; Occasion::ALL.len()]);

impl Pairs {
    /// Whether `pair` is among them.
    pub fn has(&self, pair: Pair) -> bool {
        self.0[pair.occasion as usize] & 1 << pair.state as usize != 0
    }

    /// Adds those of other runs.
    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(states, more)| *states |= more);
    }

    pub(crate) fn insert(&mut self, occasion: Occasion, states: impl IntoIterator<Item = State>) {
        states.into_iter().for_each(|state| self.0[occasion as usize] |= 1 << state as usize);
    }
}
