//! A scenario that is being twisted, and the edits that twists share.

use inbox_protocol::open::{Claim, MachineId, Param, Profile, Ready, SessionState};

use super::Crowd;
use crate::scenario::{
    Advance, Expr, Scenario, Send, SessionRef, SessionSetup, Step, allow, expr, with_their_needs,
};

/// What a wait that a twist adds may cost.
const INPUTS_PER_WAIT: u64 = 60;

pub(super) struct Draft<'a> {
    pub scenario: Scenario,
    nodes: &'a [Ready],
    /// How many bystanders to bring.
    pub crowd: usize,
    /// A number that differs from scenario to scenario, for choices that should.
    pub variety: usize,
}

/// FNV-1a, which no library update moves.
pub(super) fn scatter(words: &[&str]) -> usize {
    let bytes = words.iter().flat_map(|word| word.bytes());
    (bytes
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
        >> 33) as usize
}

impl<'a> Draft<'a> {
    pub fn new(scenario: &Scenario, nodes: &'a [Ready], crowd: Crowd) -> Option<Self> {
        let (variety, mut scenario) = (scatter(&[&scenario.id]), scenario.clone());
        scenario.set_covered([]);
        scenario.steps.retain(|step| !matches!(step, Step::Expect(_)));
        for step in &mut scenario.steps {
            if let Step::Await(awaited) = step {
                (awaited.optional, awaited.rule, awaited.feature_rule) = (true, None, None);
                // What does not come in time has to be late, for the oracle to see it missing.
                awaited.within =
                    awaited.within.take().map(|within| format!("{within} + 1ms").parse().unwrap_or(within));
            }
        }
        // The plain run has shown that a node can wait for weeks.
        for param in [Param::OfflineCeiling, Param::RemoteWakeLifetime] {
            scenario.params.entry(param).or_insert_with(|| expr("1h"));
        }
        let mut draft = Self { scenario, nodes, crowd: crowd as usize, variety };
        if draft.runs_real_turns() {
            if crowd == Crowd::Vast {
                return None;
            }
            draft.crowd = draft.crowd.min(110);
        }
        Some(draft)
    }

    /// Lets the mail that is still on its way arrive.
    pub fn finish(mut self) -> Scenario {
        if self.scenario.steps.last() != Some(&Step::Drain) {
            self.scenario.steps.extend([self.pause(), Step::Drain]);
        }
        self.scenario
    }

    /// Without `wake` a node may be a whole runtime, for which each turn is work and each session a process.
    pub fn runs_real_turns(&self) -> bool {
        !self.nodes.iter().all(|node| node.has(Profile::Wake))
    }

    /// Adds `claim` to the scenario's needs, if every node has it.
    pub fn claim(&mut self, claim: impl Into<Claim>) -> Option<()> {
        let claim = claim.into();
        let mut listed = self.scenario.claims();
        if !allow(with_their_needs(listed.iter().copied()), claim) {
            self.nodes.iter().all(|node| allow(node.claims(), claim)).then_some(())?;
            // `wake` allows what `restart` does, but not the other way round.
            let is_declared = self.nodes.iter().all(|node| node.has(claim));
            listed.push(if is_declared { claim } else { Profile::Wake.into() });
            self.scenario.set_claims(listed);
        }
        Some(())
    }

    pub fn can(&mut self, claim: impl Into<Claim>) -> bool {
        self.claim(claim).is_some()
    }

    /// The least value of `param` that a node will use.
    pub fn limit(&self, param: Param) -> usize {
        let proposed = self.scenario.proposed_params().into();
        let least = self.nodes.iter().map(|node| node.params_over(proposed).get(param)).min();
        least.and_then(|least| least.try_into().ok()).unwrap_or(usize::MAX)
    }

    /// Proposes a value for `param`, unless the scenario has its own.
    pub fn propose(&mut self, param: Param, value: usize) {
        self.scenario.params.entry(param).or_insert_with(|| Expr::number(value as i64));
    }

    pub fn machines(&self) -> Vec<MachineId> {
        self.scenario.machines.keys().cloned().collect()
    }

    /// The sessions that are there at the start.
    pub fn sessions(&self) -> Vec<(SessionRef, SessionSetup)> {
        let on_each = self.scenario.machines.iter().flat_map(|(machine, sessions)| {
            sessions.iter().map(|(id, setup)| {
                (SessionRef { machine: Some(machine.clone()), session: id.clone() }, setup.clone())
            })
        });
        on_each.collect()
    }

    /// Adds a session, after those that `machine` has.
    pub fn add_session(&mut self, machine: &MachineId, name: &str, state: SessionState) -> SessionRef {
        self.scenario.machines[machine].entry(name.into()).or_insert(state.into());
        SessionRef { machine: Some(machine.clone()), session: name.into() }
    }

    /// The requests that repeat no other.
    pub fn requests(&mut self) -> impl Iterator<Item = &mut Send> {
        self.scenario.steps.iter_mut().filter_map(|step| match step {
            Step::Send(send) if send.like.is_none() && send.raw.is_none() => Some(&mut **send),
            _ => None,
        })
    }

    /// Where the first request for a session that exists stands, and that request, with its machines named.
    pub fn first_request(&self) -> Option<(usize, Send)> {
        let first = self.scenario.machines.keys().next()?;
        self.scenario.steps.iter().enumerate().find_map(|(index, step)| {
            let Step::Send(send) = step else { return None };
            let via = send.via.as_ref().unwrap_or(first);
            let to = send.to.as_ref()?.on(via);
            let exists = self.scenario.machines.get(&to.machine)?.contains_key(&to.session_id);
            let to = Some(SessionRef { machine: Some(to.machine), session: to.session_id });
            (exists && send.like.is_none())
                .then(|| (index, Send { via: Some(via.clone()), to, ..*send.clone() }))
        })
    }

    /// Puts `steps` before the step at `index`, or before the `rush` that it belongs to.
    pub fn insert(&mut self, mut index: usize, steps: impl IntoIterator<Item = Step>) {
        while !self.is_gap(index) {
            index -= 1;
        }
        self.scenario.steps.splice(index..index, steps);
    }

    fn is_gap(&self, index: usize) -> bool {
        !self.scenario.steps[index.saturating_sub(2)..index].contains(&Step::Rush)
    }

    /// Puts steps after those in which something happens to a node: after each, or after `most` that are evenly
    /// spread. `steps` is told which of those places it is.
    pub fn between_steps(&mut self, most: usize, mut steps: impl FnMut(usize) -> Vec<Step>) -> Option<()> {
        let is_eventful = |step: &Step| {
            !matches!(step, Step::Door(_) | Step::Hub(_) | Step::Network(_) | Step::Crash(_) | Step::Mark(_))
                && !matches!(
                    step,
                    Step::Kill(_) | Step::Start(_) | Step::Restart(_) | Step::Inspect(_) | Step::Drain
                )
        };
        let all = &self.scenario.steps;
        let gaps: Vec<_> =
            (1..=all.len()).filter(|&index| is_eventful(&all[index - 1]) && self.is_gap(index)).collect();
        let count = gaps.len().min(most);
        let offset = self.variety.checked_rem(gaps.len())?;
        let mut chosen = (0..count).map(|nth| (nth, gaps[(nth * gaps.len() + offset) / count])).peekable();
        for (index, step) in std::mem::take(&mut self.scenario.steps).into_iter().enumerate() {
            self.scenario.steps.push(step);
            if let Some((nth, _)) = chosen.next_if(|&(_, gap)| gap == index + 1) {
                self.scenario.steps.extend(steps(nth));
            }
        }
        Some(())
    }

    /// Lets what is due become late, before another step can hide that.
    pub fn pause(&self) -> Step {
        let slack =
            self.nodes.iter().map(|node| node.params_over(self.scenario.proposed_params().into()).slack_ms.0);
        let by = Some(Expr::duration(slack.max().unwrap_or_default() as i64 + 1));
        Step::Advance(Advance { by, ..Advance::default() })
    }
}

pub(super) fn wait(span: &str) -> Step {
    Step::Advance(Advance { by: Some(expr(span)), to: None, max_inputs: Some(INPUTS_PER_WAIT) })
}

pub(super) fn send(send: Send) -> Step {
    Step::Send(Box::new(send))
}

/// A plain request, taken by the session's own machine.
pub(super) fn request_for(session: &SessionRef) -> Send {
    Send { via: session.machine.clone(), to: Some(session.clone()), ..Send::default() }
}

pub(super) fn enter(state: SessionState, session: &SessionRef) -> Step {
    (match state {
        SessionState::Idle => Step::Idle,
        SessionState::Busy => Step::Busy,
        SessionState::Ended => Step::End,
    })(session.clone())
}
