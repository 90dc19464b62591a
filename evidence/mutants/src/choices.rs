//! Every choice that the contract leaves to a node.

use std::iter;

use inbox_protocol::open::{Claim, Feature, Param, ParamOverrides, Profile};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

/// Every feature that the node can have.
pub(crate) const FEATURES: &[Feature] = {
    use Feature::*;
    &[Immediate, Now, Keys, Checks, Receipts, Restart, Steer, Cancel, Deadline, Bounce, Sender]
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
    (
        profiles { $($(#[$doc:meta])* $switch:ident,)+ }
        features { $($(#[$feature_doc:meta])* $feature_switch:ident,)+ }
    ) => {
        /// One lawful way to be a node. The default has every profile, no feature, and every switch off.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub(crate) struct Choices {
            pub profiles: Vec<Profile>,
            pub features: Vec<Feature>,
            /// The values that it uses in place of the proposed ones.
            pub params: ParamOverrides,
            pub timing: Timing,
            pub first: First,
            pub naming: Naming,
            /// The most messages in one offer (QUEUE-2).
            pub batch: usize,
            $($(#[$doc])* pub $switch: bool,)+
            $($(#[$feature_doc])* pub $feature_switch: bool,)+
        }

        impl Choices {
            /// Every profile, and each of their switches as `on` says.
            pub fn switched(mut on: impl FnMut() -> bool) -> Self {
                Self {
                    profiles: Profile::ALL.to_vec(),
                    features: Vec::new(),
                    params: ParamOverrides::default(),
                    timing: Timing::Prompt,
                    first: First::Oldest,
                    naming: Naming::Plain,
                    batch: 1,
                    $($switch: on(),)+
                    $($feature_switch: false,)+
                }
            }

            /// These choices, with each switch of the features as `on` says.
            pub fn switching_features(self, mut on: impl FnMut() -> bool) -> Self {
                Self { $($feature_switch: on(),)+ ..self }
            }
        }
    };
}

choices! {
    profiles {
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
    features {
        /// Dies of an input that the harness may not send it.
        relies_on_promises,
        /// Lists a feature that the harness does not know.
        lists_unknown_feature,
        /// Without `receipts`: does not accept the repeat of a key.
        rejects_repeats,
        /// Without `receipts`: fills the fields that are not read with nonsense.
        odd_receipts,
        /// Without `checks`: has no limit on texts or queues.
        has_no_limits,
        /// Drops the message field of each feature that it lacks, where otherwise it passes it on.
        drops_foreign_fields,
        /// Leaves `steer`, `expires_in_ms` and `bounce_to` out of offers and reads.
        hides_feature_fields,
        /// Writes `false` or `null` for a feature's field that a message does not have.
        spells_out_defaults,
        /// STEER-2: steer mail goes before all other mail that is due.
        steers_first,
        /// STEER-2: one offer holds both lanes.
        mixes_lanes,
        /// STEER-2: in such an offer the lanes take turns, where otherwise one follows the other.
        alternates_lanes,
        /// CANCEL-1: forgets a message, and a withdrawal, at the first lawful moment.
        forgets_departed_mail,
        /// TTL-2: says `stale` before it takes an input in, and before any notice.
        says_stale_first,
        /// TTL-2: a deadline that the clock has reached stays reached when the clock steps back.
        keeps_reached_deadlines,
        /// OFF-4: a message that is past its deadline, and was not the probe, can still expire.
        expires_overdue_mail,
        /// Caps `next_tick_ms` and the time that is left at 2^53 - 1.
        caps_times,
        /// BOUNCE-1: where `stale` and another reason fit at once, says `stale`.
        bounces_as_stale,
        /// FROM-1: gives its notices a `from`.
        signs_notices,
    }
}

impl Default for Choices {
    fn default() -> Self {
        Self::switched(|| false)
    }
}

impl Choices {
    pub fn has(&self, claim: impl Into<Claim>) -> bool {
        match claim.into() {
            Claim::Profile(profile) => self.profiles.contains(&profile),
            Claim::Feature(feature) => {
                self.features.contains(&feature)
                    || Feature::PARTS_OF_INBOX.contains(&feature) && self.profiles.contains(&Profile::Inbox)
            }
        }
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

    /// These choices, with the given features.
    pub fn featuring(self, features: &[Feature]) -> Self {
        Self { features: features.to_vec(), ..self }
    }

    /// These choices, with one feature and only the profiles that it needs.
    pub fn with_only(self, feature: Feature) -> Self {
        let needed = Vec::from_iter(iter::successors(feature.needs(), |profile| profile.needs()));
        self.declaring(&needed).featuring(&[feature])
    }

    /// As [`drawn`](Self::drawn), with features. A third of them have one feature, and only what that needs.
    pub fn drawn_with_features(seed: u64) -> Self {
        let mut dice = Dice(ChaCha8Rng::seed_from_u64(!seed));
        let mut choices = Self::drawn(dice.0.next_u64()).switching_features(|| dice.one_in(2));
        if seed.is_multiple_of(3) {
            return choices.with_only(FEATURES[(seed / 3) as usize % FEATURES.len()]);
        }
        // The parts of `inbox`, and `restart`, show only where the profile that covers them is missing.
        for covering in [Profile::Inbox, Profile::Wake] {
            if dice.one_in(3) {
                let needs = |&profile: &Profile| iter::successors(Some(profile), |it| it.needs());
                choices.profiles.retain(|profile| !needs(profile).any(|needed| needed == covering));
            }
        }
        for &feature in FEATURES {
            if feature.needs().is_none_or(|needed| choices.has(needed)) && !dice.one_in(3) {
                choices.features.push(feature);
            }
        }
        choices
    }

    /// As [`drawn`](Self::drawn), with every profile, and each feature at even odds.
    pub fn drawn_peer(seed: u64) -> Self {
        let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed.rotate_right(16)));
        let choices = Self::drawn(dice.0.next_u64()).switching_features(|| dice.one_in(2));
        let features = Vec::from_iter(FEATURES.iter().copied().filter(|_| dice.one_in(2)));
        choices.declaring(Profile::ALL).featuring(&features)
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
