//! Odd nodes that break no MUST. A finding against one of them, other than its own warnings, is a false alarm.

use inbox_protocol::open::{Feature, InputKind, Node, NodeFactory, Param, Profile, RuleId};

use crate::{
    choices::{Choices, FEATURES, First, Naming, Timing},
    flaw::Flaw,
    node::{Design, OnDisk},
};

const DAY: u64 = 86_400_000;

/// Each SHOULD, with the name of the node that breaks it alone, and how.
const BROKEN_SHOULDS: &[(RuleId, &str, &[Flaw])] = &[
    (RuleId::Queue3, "warns-queue-3", &[Flaw::HoldsMailAfterAbort, Flaw::HoldsMailAfterError]),
    (RuleId::Key1, "warns-key-1", &[Flaw::ComparesNoContent]),
    (RuleId::Key2, "warns-key-2", &[Flaw::RemembersRejections]),
    (
        RuleId::Req2,
        "warns-req-2",
        &[Flaw::IgnoresCapacity, Flaw::MeasuresTextInCharacters, Flaw::ChecksSessionBeforeSize],
    ),
    (RuleId::Read2, "warns-read-2", &[Flaw::ReadsNewestFirst]),
    (RuleId::Clock1, "warns-clock-1", &[Flaw::RetriesIgnoreStepBack, Flaw::ProbesIgnoreStepBack]),
    (RuleId::Off5, "warns-off-5", &[Flaw::ExpiresOfflineMailByTimer]),
    (RuleId::Idle3, "warns-idle-3", &[Flaw::SaysIdleAfterAnyTurn]),
];

/// A node that breaks no MUST.
pub struct Lawful {
    /// What is odd about it.
    pub about: String,
    /// The SHOULDs that it breaks.
    pub warnings: Vec<RuleId>,
    design: Design,
}

impl Lawful {
    fn new(name: &str, about: &str, choices: Choices) -> Self {
        Self { about: about.into(), warnings: Vec::new(), design: Design::new(name, choices) }
    }

    /// Every named lawful node.
    pub fn all() -> Vec<Self> {
        let odd = [
            with_every_profile(),
            with_own_parameters(),
            with_fewer_profiles(),
            with_features(),
            with_few_features(),
        ];
        let alone = BROKEN_SHOULDS.iter().map(|should| Self::warned(should.1, std::slice::from_ref(should)));
        odd.into_iter()
            .flatten()
            .chain([Self::warned("warns-all", BROKEN_SHOULDS)])
            .chain(alone)
            .chain(warned_with_features())
            .collect()
    }

    /// The node `drawn-SEED`, whose choices, profiles and parameters are drawn from `seed`.
    pub fn drawn(seed: u64) -> Self {
        let choices = Choices::drawn(seed);
        Self::new(&format!("drawn-{seed}"), &format!("{choices:?}"), choices)
    }

    /// The node `featured-SEED`, which has drawn features too.
    pub fn featured(seed: u64) -> Self {
        let choices = Choices::drawn_with_features(seed);
        Self::new(&format!("featured-{seed}"), &format!("{choices:?}"), choices)
    }

    /// The node `peer-SEED`, which has every profile and drawn features, so that any two can share a cluster.
    pub fn peer(seed: u64) -> Self {
        let choices = Choices::drawn_peer(seed);
        Self::new(&format!("peer-{seed}"), &format!("{choices:?}"), choices)
    }

    /// One of [`all`](Self::all), or one that is drawn from a seed.
    pub fn named(name: &str) -> Option<Self> {
        match name.rsplit_once('-').map(|(kind, seed)| (kind, seed.parse())) {
            Some(("drawn", Ok(seed))) => Some(Self::drawn(seed)),
            Some(("featured", Ok(seed))) => Some(Self::featured(seed)),
            Some(("peer", Ok(seed))) => Some(Self::peer(seed)),
            _ => Self::all().into_iter().find(|node| node.name() == name),
        }
    }

    fn warned(name: &str, shoulds: &[(RuleId, &str, &[Flaw])]) -> Self {
        let warnings: Vec<_> = shoulds.iter().map(|should| should.0).collect();
        let ids: Vec<_> = warnings.iter().map(|rule| rule.as_str()).collect();
        let flaws = shoulds.iter().flat_map(|should| should.2).copied().collect();
        let design = Design { flaws, ..Design::new(name, Choices::default()) };
        Self { about: format!("Breaks {} and no MUST.", ids.join(", ")), warnings, design }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.design.name
    }

    /// It in process, with its disk in memory.
    pub fn factory(&self) -> impl NodeFactory + use<> {
        self.design.clone()
    }

    /// One process of it, with its disk in `data_dir`.
    pub fn on_disk(&self) -> Box<dyn Node> {
        Box::new(OnDisk::new(self.design.clone()))
    }
}

/// Every switch on.
fn contrary() -> Choices {
    Choices { batch: usize::MAX, first: First::Newest, ..Choices::switched(|| true) }
}

fn with_every_profile() -> Vec<Lawful> {
    let plain = Choices::default;
    vec![
        Lawful::new("plain", "Single offers, on time, in order; takes no MAY and forgets nothing.", plain()),
        Lawful::new("contrary", "Takes every MAY that `plain` does not.", contrary()),
        Lawful::new(
            "batcher",
            "Offers whole lanes, retries behind the head, shares notices, and puts user turns first.",
            Choices {
                batch: usize::MAX,
                retries_behind_head: true,
                shares_notices: true,
                first: First::UserTurns,
                ..plain()
            },
        ),
        Lawful::new(
            "eager",
            "Offers in pairs, and retries, probes, ends pacing and gives up at the first lawful moment.",
            Choices {
                batch: 2,
                retries_on_session_input: true,
                retries_on_success: true,
                retries_on_step_back: true,
                probes_early: true,
                probes_past_open_carries: true,
                unpaces_on_other_answers: true,
                unpaces_when_empty: true,
                ceiling_per_machine: true,
                says_idle_when_unsure: true,
                ..plain()
            },
        ),
        Lawful::new(
            "forgetful",
            "Forgets keys and ids at the first lawful moment, and leaves out what it may.",
            Choices {
                forgets: true,
                terse_inspect: true,
                drops_settled_notify: true,
                backdates_cut_requests: true,
                skips_ended_door: true,
                ..plain()
            },
        ),
        Lawful::new(
            "ticker",
            "Works only on ticks, with no slack, and puts user turns last.",
            Choices { timing: Timing::OnTicks, first: First::OtherMail, ..plain() }
                .fixing(&[(Param::Slack, 0)]),
        ),
        Lawful::new(
            "poller",
            "Polls every 250 ms, and asks for ticks that it does not need.",
            Choices { timing: Timing::Polling, spurious_timers: true, ..plain() }
                .fixing(&[(Param::Slack, 250)]),
        ),
        Lawful::new(
            "laggard",
            "Declares the most slack there is, and uses all of it every time.",
            Choices { timing: Timing::LastMoment, says_latest_notice: true, ..plain() }
                .fixing(&[(Param::Slack, 10_000)]),
        ),
        Lawful::new(
            "eccentric",
            "Hostile ids, scattered calls, unknown fields, and attempts before the outputs that file them.",
            Choices {
                naming: Naming::Hostile,
                chatty: true,
                loud_notices: true,
                attempts_before_filing: true,
                ..plain()
            },
        ),
    ]
}

fn with_own_parameters() -> Vec<Lawful> {
    let all = |value: fn(Param) -> u64| Param::ALL.iter().map(|&p| (p, value(p))).collect::<Vec<_>>();
    let tiny = all(|param| if param == Param::MaxTextBytes { 16 } else { 1 });
    let huge = all(|param| match param {
        Param::Slack => 0,
        Param::FirstRetry => 30 * DAY,
        Param::LastRetry => 365 * DAY,
        Param::WakeAttempts => 70,
        Param::LocalWakeLifetime | Param::RemoteWakeLifetime | Param::OfflineCeiling => 3_650 * DAY,
        _ => (1 << 53) - 1,
    });
    vec![
        Lawful::new(
            "tiny",
            "Fixes every parameter at 1, but for texts of 16 bytes.",
            Choices { forgets: true, naming: Naming::Lookalike, ..Choices::default() }.fixing(&tiny),
        ),
        Lawful::new(
            "huge",
            "Fixes its waits at months and years, and its limits and retentions at 2^53 - 1.",
            Choices::default().fixing(&huge),
        ),
        Lawful::new(
            "inverted",
            "Fixes a first retry above the last, and a slack above both.",
            Choices { timing: Timing::Polling, ..contrary() }.fixing(&[
                (Param::FirstRetry, 5_000),
                (Param::LastRetry, 3_000),
                (Param::Slack, 7_000),
                (Param::LocalWakeLifetime, 20_000),
                (Param::RemoteWakeLifetime, 10_000),
                (Param::OfflineCeiling, 60_000),
            ]),
        ),
    ]
}

fn with_fewer_profiles() -> Vec<Lawful> {
    use Profile::*;
    let unqueued = [Wake, Durable, Carrier, IdleNotice, UserTurn];
    vec![
        Lawful::new(
            "minimal",
            "No profile: offers to busy sessions, gives bare receipts, and keeps nothing.",
            contrary().declaring(&[]),
        ),
        Lawful::new(
            "queue-only",
            "Only `queue`, with bare receipts and batches, a second late.",
            Choices { timing: Timing::LastMoment, ..contrary() }
                .fixing(&[(Param::Slack, 1_000)])
                .declaring(&[Queue]),
        ),
        Lawful::new(
            "runtime",
            "No `wake`: says `delivered` in the reply that makes the offer.",
            Choices { assumes_ok: true, ..Choices::default() }.declaring(&[Queue, Inbox, Auth]),
        ),
        Lawful::new(
            "unordered",
            "No `queue`: offers to busy sessions, newest first, with many attempts open.",
            Choices { one_attempt_at_a_time: false, batch: 2, ..contrary() }.declaring(&unqueued),
        ),
        Lawful::new(
            "serial",
            "No `queue`: keeps its mail in order, with one attempt open on the whole machine.",
            Choices { one_attempt_at_a_time: true, ..Choices::default() }.declaring(&unqueued),
        ),
        Lawful::new(
            "fragile",
            "No `durable` or `auth`: loses everything if it is killed with a call open.",
            Choices::default().declaring(&[Queue, Inbox, Wake, Carrier, IdleNotice, UserTurn]),
        ),
    ]
}

/// Every switch on, those of the features too.
fn contrary_in_all() -> Choices {
    contrary().switching_features(|| true)
}

fn with_features() -> Vec<Lawful> {
    let complete = || Choices::default().featuring(FEATURES);
    vec![
        Lawful::new("complete", "Is `plain`, with every feature.", complete()),
        Lawful::new(
            "complete-contrary",
            "Takes every MAY that `complete` does not.",
            contrary_in_all().featuring(FEATURES),
        ),
        Lawful::new(
            "complete-laggard",
            "Uses all of 10 s of slack, so mail sits past its deadline, and mixes whole lanes.",
            Choices { timing: Timing::LastMoment, batch: usize::MAX, mixes_lanes: true, ..complete() }
                .fixing(&[(Param::Slack, 10_000)]),
        ),
        Lawful::new(
            "complete-poller",
            "Polls every 250 ms, and keeps a deadline reached when the clock steps back.",
            Choices {
                timing: Timing::Polling,
                keeps_reached_deadlines: true,
                expires_overdue_mail: true,
                bounces_as_stale: true,
                ..complete()
            }
            .fixing(&[(Param::Slack, 250)]),
        ),
    ]
}

fn with_few_features() -> Vec<Lawful> {
    use Feature::*;
    use Profile::*;
    let bare = || Choices { bare: true, relies_on_promises: true, ..Choices::default() };
    let alone = FEATURES.iter().map(|&feature| {
        let about = format!("Only `{feature}` and what it needs. Takes every MAY.");
        Lawful::new(&format!("only-{feature}"), &about, contrary_in_all().with_only(feature))
    });
    let others = [
        Lawful::new(
            "parts",
            "The five parts of `inbox`, but not `inbox`.",
            bare().declaring(&[Queue]).featuring(Feature::PARTS_OF_INBOX),
        ),
        Lawful::new(
            "agent",
            "No `wake` or `receipts`: keys, both urgent modes, `restart`, `steer` and `cancel`.",
            Choices { assumes_ok: true, ..bare() }
                .declaring(&[Queue])
                .featuring(&[Immediate, Now, Keys, Restart, Steer, Cancel]),
        ),
        Lawful::new(
            "no-receipts",
            "All that it can have without `receipts`. Rejects repeats, and its receipts are nonsense.",
            Choices { rejects_repeats: true, odd_receipts: true, ..bare() }
                .declaring(&[Queue, Wake, Durable, Carrier, IdleNotice, UserTurn])
                .featuring(&[Immediate, Now, Keys, Checks, Steer, Cancel, Deadline, Bounce]),
        ),
    ];
    alone.chain(others).collect()
}

fn warned_with_features() -> [Lawful; 2] {
    let mut all = Lawful::warned("complete-warns-all", BROKEN_SHOULDS);
    all.design.choices.features = FEATURES.to_vec();
    let mut holder = Lawful::warned("restart-warns-queue-3", &BROKEN_SHOULDS[..1]);
    holder.design.choices = Choices::default().with_only(Feature::Restart);
    holder.design.hooks.after = Some(|node, input| {
        if matches!(input, InputKind::Init(_)) {
            node.disk.waiting_mut().for_each(|stored| stored.held = true);
        }
    });
    [all, holder]
}
