//! Smaller versions of a scenario, for a shrinker to try.

use std::ops::Range;

use inbox_protocol::{Claim, Feature, Profile, SessionState};

use super::{Delivery, Expr, Scenario, Send, SessionChange, Step, needs::with_their_needs, validate::Names};

/// For each named field that is set, a copy of `$value` with that field at its default.
macro_rules! each_cleared {
    ($value:expr; $($field:ident),+) => {
        [$({
            let mut copy = $value.clone();
            copy.$field = Default::default();
            copy
        }),+]
        .into_iter()
        .filter(move |copy| copy != $value)
    };
}

impl Scenario {
    /// This scenario without the steps in `range`, and without any that relied on them for a name.
    pub fn without_steps(&self, range: Range<usize>) -> Self {
        let kept = self.steps.iter().enumerate().filter(|(index, _)| !range.contains(index));
        self.with_valid(kept.map(|(_, step)| step))
    }

    /// Valid scenarios that are each simpler than this one in one way. Repeating that comes to an end.
    pub fn simpler(&self) -> impl Iterator<Item = Self> {
        let steps = self.steps.iter().enumerate().flat_map(move |(index, step)| {
            step.simpler()
                .into_iter()
                .map(move |simpler| self.edited(|scenario| scenario.steps[index] = simpler))
        });
        self.simpler_setups().chain(steps).chain(self.with_fewer_needs()).filter(|s| s.validate().is_ok())
    }

    fn simpler_setups(&self) -> impl Iterator<Item = Self> {
        let machines = self.machines.keys().map(|machine| {
            self.edited(|scenario| {
                scenario.machines.shift_remove(machine);
                scenario.clocks.remove(machine);
            })
        });
        let sessions = self.machines.iter().flat_map(move |(machine, sessions)| {
            sessions.iter().flat_map(move |(id, setup)| {
                let idle = Some(setup.clone()).filter(|setup| setup.state != SessionState::Idle);
                let plainer = each_cleared!(setup; draft, owner, allow)
                    .chain(idle.map(|setup| super::SessionSetup { state: SessionState::Idle, ..setup }))
                    .map(move |setup| self.edited(|scenario| scenario.machines[machine][id] = setup));
                [self.edited(|scenario| drop(scenario.machines[machine].shift_remove(id)))]
                    .into_iter()
                    .chain(plainer)
            })
        });
        let params = self.params.keys().map(|param| self.edited(|s| drop(s.params.remove(param))));
        each_cleared!(self; clocks, params, seed).chain(machines).chain(sessions).chain(params)
    }

    /// Lists only the profiles and features that the steps use, so that the file serves more nodes.
    fn with_fewer_needs(&self) -> Option<Self> {
        let mut names = Names::new(self).ok()?;
        names.machines().ok()?;
        self.steps.iter().try_for_each(|step| names.step(step)).ok()?;
        let used = with_their_needs(names.used);
        let has_part =
            Feature::PARTS_OF_INBOX.iter().any(|&part| used.has(part) && !self.features.contains(&part));
        let is_used = |claim: &Claim| used.has(*claim) || (has_part && *claim == Profile::Inbox.into());
        let fewer = self.edited(|scenario| {
            scenario.set_claims(self.claims().into_iter().filter(is_used));
            scenario.uses.retain(is_used);
        });
        Some(fewer).filter(|fewer| fewer != self)
    }

    fn with_valid<'a>(&self, steps: impl Iterator<Item = &'a Step>) -> Self {
        let mut names = Names::new(self).ok();
        let valid = steps.filter(|step| names.as_mut().is_some_and(|names| names.step(step).is_ok()));
        self.edited(|scenario| scenario.steps = valid.cloned().collect())
    }

    fn edited(&self, edit: impl FnOnce(&mut Self)) -> Self {
        let mut copy = self.clone();
        edit(&mut copy);
        copy
    }
}

impl Step {
    fn simpler(&self) -> Vec<Self> {
        match self {
            Self::Send(send) => send.simpler().into_iter().map(|send| Self::Send(Box::new(send))).collect(),
            Self::File(file) => {
                each_cleared!(file; kind, caller, text, text_bytes, notify, from, bounce_to, steer, expires_in).map(Self::File).collect()
            }
            Self::Cancel(cancel) => each_cleared!(cancel; on, caller).map(Self::Cancel).collect(),
            Self::Session(change) => change.simpler(),
            Self::Door(door) => each_cleared!(door; times, turn, silent).map(Self::Door).collect(),
            Self::Answer(answer) => each_cleared!(answer; outcome).map(Self::Answer).collect(),
            Self::Hub(hub) => each_cleared!(hub; times).map(Self::Hub).collect(),
            Self::Replay(replay) => each_cleared!(replay; back).map(Self::Replay).collect(),
            Self::Network(network) => {
                each_cleared!(network; latency, jitter, loss, duplicate, timeout).map(Self::Network).collect()
            }
            Self::Crash(crash) => each_cleared!(crash; skip, lose_reply).map(Self::Crash).collect(),
            Self::Advance(advance) => each_cleared!(advance; max_inputs).map(Self::Advance).collect(),
            Self::CutPower(machine) => vec![Self::Restart(machine.clone())],
            Self::PowerOff(machine) => vec![Self::Kill(machine.clone())],
            Self::PowerOn(machine) => vec![Self::Start(machine.clone())],
            Self::Turns(session) => vec![Self::Idle(session.clone())],
            Self::Drain => vec![Self::Heal],
            _ => Vec::new(),
        }
    }
}

impl Send {
    fn simpler(&self) -> Vec<Self> {
        let bare =
            Self { label: self.label.clone(), via: self.via.clone(), to: self.to.clone(), ..Self::default() };
        let mut simpler: Vec<_> = Some(bare).filter(|bare| bare != self).into_iter().collect();
        simpler.extend(each_cleared!(self; count, delivery, strict, text, text_bytes, key, key_bytes, fill));
        simpler.extend(each_cleared!(self; caller, kind, notify, source, importance, set, omit, raw, via));
        simpler.extend(each_cleared!(self; from, bounce, steer, expires_in));
        if self.delivery == Some(Delivery::Immediate) {
            simpler.push(Self { delivery: Some(Delivery::Now), ..self.clone() });
        }
        let two = Some(Expr::number(2));
        if self.count.is_some() && self.count != two {
            simpler.push(Self { count: two, ..self.clone() });
        }
        // A crowd comes down to the size at which it begins to matter.
        let size =
            self.count.as_ref().and_then(|count| count.to_string().parse::<i64>().ok()).unwrap_or_default();
        let smaller = [2, 8, 32].map(|share| size - size / share).into_iter().chain([size - 1]);
        let smaller = smaller.filter(|count| (3..size).contains(count));
        simpler.extend(smaller.map(|count| Self { count: Some(Expr::number(count)), ..self.clone() }));
        simpler
    }
}

impl SessionChange {
    fn simpler(&self) -> Vec<Step> {
        let name = self.name.clone();
        let shorthand = match self.new_state() {
            Some(SessionState::Idle) => Some(Step::Idle(name)),
            Some(SessionState::Busy) => Some(Step::Busy(name)),
            Some(SessionState::Ended) => Some(Step::End(name)),
            None => None,
        };
        let plainer = each_cleared!(self; state, turn_end, draft, owner, allow).map(Step::Session);
        shorthand.into_iter().chain(plainer).collect()
    }
}
