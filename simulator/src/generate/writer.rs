//! The scenario being written, and what one seed has switched on.

use inbox_protocol::open::{Address, Claim, Claims, Feature, MachineId, Param, Params, Profile, Ready};

use super::{cast::Cast, dice::Dice, episodes, interference, requests::RequestMix};
pub(super) use crate::scenario::expr;
use crate::scenario::{Expr, Label, Scenario, SessionRef, Step, allow};

/// One kind of thing that a run can do.
pub(super) struct Move {
    weight: u64,
    needs: &'static [Profile],
    /// It needs one of these too, if there are any.
    features: &'static [Feature],
    play: Play,
}

type Play = fn(&mut Writer);

impl Move {
    pub const fn new(weight: u64, needs: &'static [Profile], play: Play) -> Self {
        Self { weight, needs, features: &[], play }
    }

    pub const fn with_any(self, features: &'static [Feature]) -> Self {
        Self { features, ..self }
    }

    fn is_allowed(&self, claims: Claims) -> bool {
        self.needs.iter().all(|&profile| claims.has(profile))
            && (self.features.is_empty()
                || self.features.iter().any(|&feature| allow(claims, feature.into())))
    }
}

/// Where an episode's mail comes from and goes.
#[derive(Clone)]
pub(super) struct Route {
    pub via: MachineId,
    pub to: Address,
}

impl Route {
    pub fn is_remote(&self) -> bool {
        self.via != self.to.machine
    }
}

pub(super) struct Writer {
    pub dice: Dice,
    pub scenario: Scenario,
    /// What its steps may rely on.
    pub claims: Claims,
    pub cast: Cast,
    pub mix: RequestMix,
    /// The route of the present episode, at which interference aims too.
    pub route: Route,
    /// Each request so far, and whether it has a key.
    pub sent: Vec<(Label, bool)>,
    /// Each request so far that has a deadline, and how far off that is.
    pub deadlines: Vec<(Label, Expr)>,
    /// What each implementation is expected to use.
    params: Vec<Params>,
    episodes: Vec<(u64, Play)>,
    interference: Vec<(u64, Play)>,
    /// The percentage of gaps that get interference.
    interference_rate: u64,
    /// The percentage of episodes that start with the faults of earlier ones healed.
    healing_rate: u64,
    labels: u64,
}

impl Writer {
    pub fn new(mut dice: Dice, scenario: Scenario, claims: Claims, cast: Cast, nodes: &[Ready]) -> Self {
        let to = cast.sessions[0].clone();
        Self {
            params: nodes.iter().map(|node| node.params_over(scenario.proposed_params().into())).collect(),
            episodes: switch(&mut dice, episodes::ALL, claims),
            interference: switch(&mut dice, interference::ALL, claims),
            mix: RequestMix::choose(&mut dice, claims),
            interference_rate: dice.pick(&[15, 35, 35, 55]),
            healing_rate: dice.pick(&[50, 90, 100, 100]),
            route: Route { via: to.machine.clone(), to },
            sent: Vec::new(),
            deadlines: Vec::new(),
            claims,
            labels: 0,
            dice,
            scenario,
            cast,
        }
    }

    pub fn episode(&mut self) {
        self.set_the_scene();
        self.dice.weighted(&self.episodes)(self);
        self.pause();
    }

    /// Heals the faults of earlier episodes, and picks another route, or does not.
    pub fn set_the_scene(&mut self) {
        if !self.scenario.steps.is_empty() && self.dice.percent(self.healing_rate) {
            self.push(Step::Heal);
        }
        if self.scenario.steps.is_empty() || self.dice.percent(60) {
            let to = self.dice.pick(&self.cast.sessions);
            let via = if self.dice.percent(70) { to.machine.clone() } else { self.any_machine() };
            self.route = Route { via, to };
        }
    }

    /// A place in an episode where other things may happen.
    pub fn gap(&mut self) {
        self.pause();
        while self.dice.percent(self.interference_rate) {
            self.interfere();
        }
    }

    pub fn interfere(&mut self) {
        self.dice.weighted(&self.interference)(self);
        self.pause();
    }

    pub fn push(&mut self, step: Step) {
        self.scenario.steps.push(step);
    }

    pub fn has(&self, claim: impl Into<Claim>) -> bool {
        allow(self.claims, claim.into())
    }

    /// Whether requests may have any option of `inbox`. The world takes off those that a node lacks.
    pub fn has_part_of_inbox(&self) -> bool {
        Feature::PARTS_OF_INBOX.iter().any(|&part| self.has(part))
    }

    /// `weight` if this seed uses `claim`, and else 0.
    pub fn given(&self, claim: impl Into<Claim>, weight: u64) -> u64 {
        weight * u64::from(self.has(claim))
    }

    /// The values of `param` among the implementations. It guides the cost of a step, and never its meaning.
    pub fn values(&self, param: Param) -> impl Iterator<Item = u64> {
        self.params.iter().map(move |params| params.get(param))
    }

    pub fn label(&mut self, prefix: &str) -> Label {
        self.labels += 1;
        format!("{prefix}{}", self.labels).as_str().into()
    }

    /// How a step names the session at `at`.
    pub fn name(&self, at: &Address) -> SessionRef {
        let machine = (self.cast.machines.len() > 1).then(|| at.machine.clone());
        SessionRef { machine, session: at.session_id.clone() }
    }

    /// How a request names the machine that takes it.
    pub fn via(&self) -> Option<MachineId> {
        Some(self.route.via.clone()).filter(|_| self.cast.machines.len() > 1)
    }

    /// The session at the end of the route.
    pub fn target(&self) -> SessionRef {
        self.name(&self.route.to)
    }

    pub fn any_machine(&mut self) -> MachineId {
        self.dice.pick(&self.cast.machines)
    }

    /// The machine at either end of the route.
    pub fn either_end(&mut self) -> MachineId {
        if self.dice.percent(65) { self.route.via.clone() } else { self.route.to.machine.clone() }
    }

    /// A session of `machine`, other than the target if there is one.
    pub fn session_on(&mut self, machine: &MachineId) -> Address {
        let mut there: Vec<_> =
            self.cast.sessions.iter().filter(|at| at.machine == *machine).cloned().collect();
        if there.len() > 1 {
            there.retain(|at| *at != self.route.to);
        }
        self.dice.pick(&there)
    }

    /// Has the target's own machine take the requests.
    pub fn go_local(&mut self) {
        self.route.via = self.route.to.machine.clone();
    }

    /// Has another machine take the requests. There must be one.
    pub fn go_remote(&mut self) {
        while !self.route.is_remote() {
            self.route.via = self.any_machine();
        }
    }
}

/// Switches each move that `claims` allow off, on or up. The first needs nothing, and stays on.
fn switch(dice: &mut Dice, moves: &[Move], claims: Claims) -> Vec<(u64, Play)> {
    let allowed = moves.iter().filter(|it| it.is_allowed(claims));
    let mut switched: Vec<_> = allowed.map(|it| (it.weight * dice.pick(&[0, 1, 1, 3]), it.play)).collect();
    switched[0].0 += 1;
    switched
}

/// `base`, moved by `edge` of `unit`.
pub(super) fn nudged(base: impl std::fmt::Display, edge: i64, unit: &str) -> Expr {
    expr(match edge {
        0 => base.to_string(),
        ..0 => format!("{base} - {}{unit}", -edge),
        _ => format!("{base} + {edge}{unit}"),
    })
}
