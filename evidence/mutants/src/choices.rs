//! Every choice that the contract leaves to a node.

use inbox_protocol::{Param, ParamOverrides, Profile};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

/// When work that is due gets done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    /// In the reply to any input.
    Prompt,
    /// Only in the reply to a tick.
    OnTicks,
    /// On ticks at multiples of `slack_ms`.
    Polling,
    /// When its slack is used up.
    LastMoment,
}

/// Which message goes first, where several may.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum First {
    Oldest,
    Newest,
    UserTurns,
    OtherMail,
}

/// How message ids and call numbers look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    /// `a-1`, and calls from 0 up.
    Plain,
    /// Ids that differ only in case and trailing space, and calls from 2^53 - 1 down.
    Lookalike,
    /// Long ids full of markup and control characters, and scattered calls.
    Hostile,
}

macro_rules! choices {
    ($($(#[$doc:meta])* $switch:ident,)+) => {
        /// One lawful way to be a node. The default has every profile, and every switch off.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub(crate) struct Choices {
            pub profiles: Vec<Profile>,
            /// The values that it uses in place of the proposed ones.
            pub params: ParamOverrides,
            pub timing: Timing,
            pub first: First,
            pub naming: Naming,
            /// The most messages in one offer (QUEUE-2).
            pub batch: usize,
            $($(#[$doc])* pub $switch: bool,)+
        }

        impl Choices {
            /// Every profile, and each switch as `on` says.
            pub fn switched(mut on: impl FnMut() -> bool) -> Self {
                Self {
                    profiles: Profile::ALL.to_vec(),
                    params: ParamOverrides::default(),
                    timing: Timing::Prompt,
                    first: First::Oldest,
                    naming: Naming::Plain,
                    batch: 1,
                    $($switch: on(),)+
                }
            }
        }
    };
}

choices! {
    /// WAKE-2: a message that waits for its retry joins the offer of its lane's head.
    retries_behind_head,
    /// WAKE-2: a `session` input ends the retry waits of that session.
    retries_on_session_input,
    /// WAKE-2: a successful attempt ends the retry waits of that session.
    retries_on_success,
    /// CLOCK-1: a step back ends every wait, where otherwise it only caps them.
    retries_on_step_back,
    /// Asks for ticks that it does not need, and for ticks in the past.
    spurious_timers,
    /// Puts a message's first attempt before the output that files it.
    attempts_before_filing,
    /// DOOR-1: does not try the door of a session that is known to have ended.
    skips_ended_door,
    /// AC-5, CARRY-2, IDLE-4: forgets keys and ids at the first lawful moment, where otherwise it never does.
    forgets,
    /// OFF-2: an `unreachable`, or a refusal by the hub, ends pacing.
    unpaces_on_other_answers,
    /// OFF-2: pacing ends when no mail waits.
    unpaces_when_empty,
    /// OFF-2: counts the gap from when the last carry began, not from when it ended.
    probes_early,
    /// OFF-2: probes while carries from before the pacing are open.
    probes_past_open_carries,
    /// OFF-4: one ceiling for all of a machine's mail, not one for each message.
    ceiling_per_machine,
    /// IDLE-1: subscriptions that settle together share a notice.
    shares_notices,
    /// IDLE-2: where several notices hold, says the one that came true last.
    says_latest_notice,
    /// IDLE-2: says `idle` after the turn that follows an unconfirmed offer, or a `read` while idle.
    says_idle_when_unsure,
    /// Takes an offer that a kill cut off to have made its session busy.
    counts_cut_offer_as_turn,
    /// Leaves `notify` out of carries once it has settled the subscription itself.
    drops_settled_notify,
    /// Sends a notice under the subscriber's own caller, with a long text and high importance.
    loud_notices,
    /// Files a request that a kill cut off as of the request, not as of the next start.
    backdates_cut_requests,
    /// `inspect` lists only the rows that it must, and newest first.
    terse_inspect,
    /// Adds `detail` wherever it can, and fields of its own to messages.
    chatty,
    /// Without `queue`: offers to busy sessions.
    offers_to_busy,
    /// Without `queue`: keeps no lanes, and has several offers open for one session.
    ignores_order,
    /// Without `queue`: starts no attempt while another is open.
    one_attempt_at_a_time,
    /// Without `inbox`: leaves out every field that it may.
    bare,
    /// Without `wake`: takes an offer for answered `ok` as it makes it.
    assumes_ok,
}

impl Default for Choices {
    fn default() -> Self {
        Self::switched(|| false)
    }
}

impl Choices {
    pub fn has(&self, profile: Profile) -> bool {
        self.profiles.contains(&profile)
    }

    /// These choices, with fixed values for some parameters.
    pub fn fixing(mut self, values: &[(Param, u64)]) -> Self {
        values.iter().for_each(|&(param, value)| self.params.set(param, value));
        self
    }

    /// These choices, with only the given profiles.
    pub fn declaring(self, profiles: &[Profile]) -> Self {
        Self { profiles: profiles.to_vec(), ..self }
    }

    /// Choices, profiles and parameters drawn from `seed`.
    pub fn drawn(seed: u64) -> Self {
        let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
        let mut choices = Self {
            timing: dice.pick(&[Timing::Prompt, Timing::OnTicks, Timing::Polling, Timing::LastMoment]),
            first: dice.pick(&[First::Oldest, First::Newest, First::UserTurns, First::OtherMail]),
            naming: dice.pick(&[Naming::Plain, Naming::Lookalike, Naming::Hostile]),
            batch: dice.pick(&[1, 2, usize::MAX]),
            ..Self::switched(|| dice.one_in(2))
        };
        if dice.one_in(2) {
            choices.profiles.clear();
            for &profile in Profile::ALL {
                if profile.needs().is_none_or(|needed| choices.has(needed)) && !dice.one_in(4) {
                    choices.profiles.push(profile);
                }
            }
        }
        choices.params.slack_ms = dice.pick(&[None, Some(0), Some(1), Some(250), Some(10_000)]);
        if dice.one_in(3) {
            dice.fix_parameters(&mut choices.params);
        }
        choices
    }
}

struct Dice(ChaCha8Rng);

impl Dice {
    fn one_in(&mut self, sides: u64) -> bool {
        self.0.next_u64().is_multiple_of(sides)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.next_u32() as usize % choices.len()]
    }

    /// Times are multiples of one unit, so that no lifetime holds more retries than a run can afford.
    fn fix_parameters(&mut self, params: &mut ParamOverrides) {
        let unit = self.pick(&[1, 7, 1_000, 3_600_000]);
        for &param in Param::ALL {
            let value = match param {
                Param::Slack => continue,
                Param::WakeAttempts | Param::QueueCapacity => self.pick(&[1, 2, 3, 9]),
                Param::MaxTextBytes => self.pick(&[16, 100, 70_000]),
                Param::FirstRetry | Param::LastRetry => unit * self.pick(&[1, 2, 5, 16]),
                _ => unit * self.pick(&[1, 3, 20, 64]),
            };
            params.set(param, value);
        }
    }
}
