//! Faulty nodes, grouped by the rule that each must be named by. A mutant's name says what it does wrong.

mod absent;
mod auth;
mod blunt;
mod bounce;
mod cancel;
mod carrier;
mod deadline;
mod durable;
mod every_node;
mod fresh;
mod helpers;
mod idle_notice;
mod keys;
mod offline;
mod parts;
mod queue;
mod reading;
mod receipts;
mod reported;
mod requests;
mod restart;
mod scale;
mod sender;
mod steer;
mod user_turn;
mod wake;

use inbox_protocol::open::{Claim, Feature, InputKind, Node, NodeFactory, Param, Profile, Reply, RuleId};

use crate::{
    choices::{Choices, FEATURES, Timing},
    flaw::Flaw,
    node::{Design, Engine, Hooks, OnDisk, disk::StoredMessage},
};

/// A node with one fault.
pub struct Mutant {
    /// The rule that it breaks.
    pub rule: RuleId,
    /// Rules that a report may name instead, because on the wire the fault is just as much a breach of them.
    pub alternatives: Vec<RuleId>,
    /// Whether it breaks its rule and no other.
    pub is_pure: bool,
    /// The rules that it does not implement at all, and that no report may call passed.
    pub lacks: Vec<RuleId>,
    /// A second profile or feature, beside its rule's, without which its fault does not show.
    pub meets: Option<Claim>,
    /// Where its fault comes from.
    pub origin: Origin,
    design: Design,
}

/// Where a mutant's fault comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A sentence of the contract.
    Contract,
    /// A bug report or an old release of a real system.
    Field,
    /// A clause of a rule, broken at every chance.
    Blunt,
    /// Something that it claims, and does not implement at all.
    Absent,
    /// A bug report of a real system, reduced without sight of the suite.
    Fresh,
}

impl Origin {
    /// The word that selects such mutants.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Contract => "contract",
            Self::Field => "field",
            Self::Blunt => "blunt",
            Self::Absent => "absent",
            Self::Fresh => "fresh",
        }
    }
}

impl Mutant {
    /// Every mutant but the [fresh](Self::fresh) ones, in the order of the contract's rules.
    pub fn all() -> Vec<Self> {
        let groups = [
            every_node::all,
            queue::all,
            receipts::all,
            keys::all,
            requests::all,
            auth::all,
            wake::all,
            reading::all,
            durable::all,
            carrier::all,
            offline::all,
            idle_notice::all,
            user_turn::all,
            scale::all,
            reported::all,
            absent::all,
            blunt::all,
            parts::all,
            restart::all,
            steer::all,
            cancel::all,
            deadline::all,
            bounce::all,
            sender::all,
        ];
        let mut mutants: Vec<_> = groups.iter().flat_map(|group| group()).collect();
        mutants.sort_by_key(|mutant| mutant.rule);
        mutants
    }

    /// The held-out mutants. They are a measurement, and no gate.
    pub fn fresh() -> Vec<Self> {
        let mut mutants = fresh::all();
        mutants.sort_by_key(|mutant| mutant.rule);
        mutants
    }

    /// The mutants that [lack](Self::lacks) whole rules.
    pub fn absent_features() -> Vec<Self> {
        Self::all().into_iter().filter(|mutant| !mutant.lacks.is_empty()).collect()
    }

    /// The mutant with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().chain(Self::fresh()).find(|mutant| mutant.name() == name)
    }

    /// Its name, which says what it does wrong.
    pub fn name(&self) -> &str {
        &self.design.name
    }

    /// Whether it lists any feature.
    pub fn has_features(&self) -> bool {
        !self.design.choices.features.is_empty()
    }

    /// Whether a report that names `rule` is right about it.
    pub fn answers_to(&self, rule: impl Into<RuleId>) -> bool {
        let rule = rule.into();
        self.rule == rule || self.alternatives.contains(&rule)
    }

    /// The same fault in a node with every profile and feature.
    pub fn claiming_everything(self) -> Self {
        self.declaring(Profile::ALL).with_every_feature()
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

/// The `plain` lawful node, still to be given the fault by which it breaks `rule`.
fn breaks(rule: impl Into<RuleId>, name: &str) -> Mutant {
    let design = Design::new(name, Choices::default());
    Mutant {
        rule: rule.into(),
        alternatives: Vec::new(),
        is_pure: false,
        lacks: Vec::new(),
        meets: None,
        origin: Origin::Contract,
        design,
    }
}

/// What a mutant is, apart from its fault.
impl Mutant {
    fn or(mut self, rule: impl Into<RuleId>) -> Self {
        self.alternatives.push(rule.into());
        self
    }

    /// It does not implement `rules`, and may be named by any of them.
    fn lacking(mut self, rules: &[impl Into<RuleId> + Copy]) -> Self {
        self.lacks = rules.iter().map(|&rule| rule.into()).collect();
        self.alternatives.extend(self.lacks.iter().filter(|&&rule| rule != self.rule));
        Self { origin: Origin::Absent, ..self }
    }

    fn blunt(self) -> Self {
        Self { origin: Origin::Blunt, ..self }
    }

    fn meeting(self, other: impl Into<Claim>) -> Self {
        Self { meets: Some(other.into()), ..self }
    }

    fn pure(self) -> Self {
        Self { is_pure: true, ..self }
    }

    fn seen_in_the_field(self) -> Self {
        Self { origin: Origin::Field, ..self }
    }

    fn with(mut self, choose: impl FnOnce(&mut Choices)) -> Self {
        choose(&mut self.design.choices);
        self
    }

    fn declaring(self, profiles: &[Profile]) -> Self {
        self.with(|choices| choices.profiles = profiles.to_vec())
    }

    fn featuring(self, features: &[Feature]) -> Self {
        self.with(|choices| choices.features = features.to_vec())
    }

    fn with_every_feature(self) -> Self {
        self.featuring(FEATURES)
    }

    fn batching(self) -> Self {
        self.with(|choices| (choices.batch, choices.retries_behind_head) = (usize::MAX, true))
    }

    fn forgetful(self) -> Self {
        self.with(|choices| choices.forgets = true)
    }

    fn late_by(self, timing: Timing, slack_ms: u64) -> Self {
        self.with(|choices| {
            choices.timing = timing;
            choices.params.set(Param::Slack, slack_ms);
        })
    }
}

/// The ways to give a mutant its fault. [`Hooks`] says when each function is called.
impl Mutant {
    fn flaw(mut self, flaw: Flaw) -> Self {
        self.design.flaws.push(flaw);
        self
    }

    /// It acts on a value of `param` that is `by` off the one that it declares.
    fn skewing(self, param: Param, by: i64) -> Self {
        self.hooked(|hooks| hooks.skew = Some((param, by)))
    }

    fn at_start(self, hook: fn(&mut Engine)) -> Self {
        self.hooked(|hooks| hooks.at_start = Some(hook))
    }

    fn before(self, hook: fn(&mut Engine, &mut InputKind)) -> Self {
        self.hooked(|hooks| hooks.before = Some(hook))
    }

    fn instead(self, hook: fn(&mut Engine, &InputKind)) -> Self {
        self.hooked(|hooks| hooks.instead = Some(hook))
    }

    fn after(self, hook: fn(&mut Engine, &InputKind)) -> Self {
        self.hooked(|hooks| hooks.after = Some(hook))
    }

    fn in_reply(self, hook: fn(&mut Engine, &InputKind, &mut Reply)) -> Self {
        self.hooked(|hooks| hooks.in_reply = Some(hook))
    }

    fn dies_of(self, hook: fn(&Engine, &InputKind) -> bool) -> Self {
        self.hooked(|hooks| hooks.dies_of = Some(hook))
    }

    fn never_attempts(self, hook: fn(&Engine, &StoredMessage) -> bool) -> Self {
        self.hooked(|hooks| hooks.never_attempts = Some(hook))
    }

    fn hooked(mut self, set: impl FnOnce(&mut Hooks)) -> Self {
        set(&mut self.design.hooks);
        self
    }
}
