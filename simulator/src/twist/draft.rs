//! A scenario that is being twisted, and the edits that twists share.

use std::collections::HashSet;

use inbox_protocol::open::{Claim, Feature, MachineId, Param, Profile, Ready, SessionState};

use super::Crowd;
use crate::scenario::{
    Advance, Cancel, Door, DoorAnswer, Expr, Label, Scenario, Send, SessionRef, SessionSetup, Step, allow,
    expr, with_their_needs,
};

/// What a wait that a twist adds may cost.
const INPUTS_PER_WAIT: u64 = 60;
/// How many of a story's requests and sessions a twist adds steps for.
const MOST_REQUESTS: usize = 6;
const MOST_SESSIONS: usize = 6;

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
        self.values_of(param).min().unwrap_or(usize::MAX)
    }

    pub fn most(&self, param: Param) -> usize {
        self.values_of(param).max().unwrap_or(usize::MAX)
    }

    fn values_of(&self, param: Param) -> impl Iterator<Item = usize> {
        let proposed = self.scenario.proposed_params().into();
        self.nodes
            .iter()
            .map(move |node| node.params_over(proposed).get(param).try_into().unwrap_or(usize::MAX))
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

    /// The few sessions that a twist should trouble: those that get mail, and then the others.
    pub fn main_sessions(&self) -> Vec<SessionRef> {
        let mut sessions: Vec<_> = self.sessions().into_iter().map(|(session, _)| session).collect();
        let Some(first) = self.scenario.machines.keys().next() else { return sessions };
        let receiver = |step: &Step| match step {
            Step::Send(send) => Some(send.to.as_ref()?.on(send.via.as_ref().unwrap_or(first))),
            Step::File(file) => Some(file.to.on(first)),
            _ => None,
        };
        let receivers: HashSet<_> = self.scenario.steps.iter().filter_map(receiver).collect();
        sessions.sort_by_key(|session| !receivers.contains(&session.on(first)));
        sessions.truncate(MOST_SESSIONS);
        sessions
    }

    /// Adds a session, after those that `machine` has.
    pub fn add_session(&mut self, machine: &MachineId, name: &str, state: SessionState) -> SessionRef {
        self.scenario.machines[machine].entry(name.into()).or_insert(state.into());
        SessionRef { machine: Some(machine.clone()), session: name.into() }
    }

    /// The requests that repeat no other.
    pub fn requests(&mut self) -> impl Iterator<Item = &mut Send> {
        self.scenario.steps.iter_mut().filter_map(|step| match step {
            Step::Send(send) if is_first(send) => Some(&mut **send),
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

    pub fn is_gap(&self, index: usize) -> bool {
        !self.scenario.steps[index.saturating_sub(2)..index].contains(&Step::Rush)
    }

    /// All of `places`, or `most` of them that are evenly spread. None if there are none.
    pub fn spread(&self, places: &[usize], most: usize) -> Option<Vec<usize>> {
        let (count, offset) = (places.len().min(most), self.variety.checked_rem(places.len())?);
        Some((0..count).map(|nth| places[(nth * places.len() + offset) / count]).collect())
    }

    /// Puts steps after those in which something happens to a node: after each, or after `most` that are evenly
    /// spread. `steps` is told which of those places it is.
    pub fn between_steps(&mut self, most: usize, mut steps: impl FnMut(usize) -> Vec<Step>) -> Option<()> {
        self.between_steps_after(most, |nth, _| steps(nth))
    }

    /// The same, for steps that depend on those told so far.
    pub fn between_steps_after(
        &mut self,
        most: usize,
        mut steps: impl FnMut(usize, &[Step]) -> Vec<Step>,
    ) -> Option<()> {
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
        for (nth, gap) in self.spread(&gaps, most)?.into_iter().enumerate().rev() {
            let added = steps(nth, &self.scenario.steps[..gap]);
            self.scenario.steps.splice(gap..gap, added);
        }
        Some(())
    }

    /// Puts steps before and after some of the single requests that repeat no other.
    pub fn around_requests(&mut self, steps: impl Fn(usize, &Send) -> (Vec<Step>, Vec<Step>)) -> Option<()> {
        let all = &self.scenario.steps;
        let is_single = |at: usize| matches!(&all[at], Step::Send(it) if is_first(it) && it.count.is_none());
        let places: Vec<_> = (0..all.len()).filter(|&at| is_single(at) && self.is_gap(at)).collect();
        for (nth, at) in self.spread(&places, MOST_REQUESTS)?.into_iter().enumerate().rev() {
            let Step::Send(request) = &self.scenario.steps[at] else { continue };
            let (before, after) = steps(nth, request);
            self.scenario.steps.splice(at + 1..at + 1, after);
            self.scenario.steps.splice(at..at, before);
        }
        Some(())
    }

    pub fn label_requests(&mut self) {
        let taken = self.scenario.steps.len();
        for (n, request) in self.requests().enumerate() {
            request.label.get_or_insert_with(|| Label::from(&*format!("request_{taken}_{n}")));
        }
    }

    /// Gives each request a label and a key.
    pub fn key_requests(&mut self) -> Option<()> {
        self.claim(Feature::Keys)?;
        self.label_requests();
        for request in self.requests().filter(|request| !request.has_key()) {
            let number = if request.count.is_some() { "-{n}" } else { "" };
            request.key = request.label.as_ref().map(|label| format!("key-{label}{number}").into());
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

fn is_first(request: &Send) -> bool {
    request.like.is_none() && request.raw.is_none()
}

/// The requests among `steps` that repeat no other.
pub(super) fn requests_in(steps: &[Step]) -> impl Iterator<Item = &Send> {
    steps.iter().filter_map(|step| match step {
        Step::Send(request) if is_first(request) => Some(&**request),
        _ => None,
    })
}

pub(super) fn labels_in(steps: &[Step]) -> Vec<Label> {
    requests_in(steps).filter_map(|request| request.label.clone()).collect()
}

pub(super) fn cancel(message: &Label) -> Step {
    Step::Cancel(Cancel { message: Some(message.clone()), ..Cancel::default() })
}

pub(super) fn door(session: &SessionRef, answer: DoorAnswer, times: Option<usize>) -> Step {
    let times = times.map(|times| Expr::number(times as i64));
    Step::Door(Door { session: session.clone(), answer, times, turn: None, silent: false })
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
