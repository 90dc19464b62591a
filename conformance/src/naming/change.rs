//! The changes to a scenario that test what a rule blames.

use inbox_protocol::{Kind, MachineId, RuleId};
use inbox_simulator::scenario::{File, Send, SessionRef, Step};

use super::clue::{Clue, IN_PLACE_OF_A_NOTICE};
use crate::Scenario;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Change {
    WithoutKills,
    WithoutCancels,
    /// Mail is sent on its session's own machine.
    WithoutCarries,
    /// What is sent or carried in is a plain message.
    WithoutKinds,
    /// A session that would get a notice gets a plain message.
    WithoutNotices,
    /// After a kill, each step is followed by an `inspect`.
    Inspected,
}

impl Change {
    /// The change that takes away what `rule` blames.
    pub fn testing(rule: RuleId, clue: &Clue) -> Option<Self> {
        match rule {
            RuleId::Dur1 | RuleId::Keep1 => Some(Self::WithoutKills),
            RuleId::Cancel2 => Some(Self::WithoutCancels),
            RuleId::Carry1 | RuleId::Carry2 if clue.is_about_a_notice_made_here() => None,
            RuleId::Carry1 | RuleId::Carry2 => Some(Self::WithoutCarries),
            RuleId::Idle4 | RuleId::Bounce2 if clue.is_about_a_notice_made_here() => {
                Some(Self::WithoutNotices)
            }
            RuleId::Idle4 | RuleId::Bounce2 | RuleId::Turn2 | RuleId::Steer2 => Some(Self::WithoutKinds),
            _ => None,
        }
    }

    /// What a replay showed, if it led to another name.
    pub fn lesson(self) -> &'static str {
        match self {
            Self::WithoutKills => "the same happens without a kill",
            Self::WithoutCancels => "the same happens without a `cancel`",
            Self::WithoutCarries => "the same happens to mail that is not carried",
            Self::WithoutKinds | Self::WithoutNotices => "the same happens to a plain message",
            Self::Inspected => "`inspect` shows that mail is lost at a kill, and without the kill none is",
        }
    }

    pub fn apply(self, mut scenario: Scenario) -> Scenario {
        let Some(first) = scenario.machines.keys().next().cloned() else { return scenario };
        let mut killed = Vec::new();
        for step in std::mem::take(&mut scenario.steps) {
            match self {
                Self::WithoutKills if victim(&step, &first).is_some() => {}
                Self::WithoutCancels if matches!(step, Step::Cancel(_)) => {}
                Self::WithoutKills | Self::WithoutCancels => scenario.steps.push(step),
                Self::WithoutCarries => scenario.steps.push(made_local(step)),
                Self::WithoutKinds => scenario.steps.push(made_plain(step)),
                Self::WithoutNotices => scenario.steps.extend(without_notice(step, &first)),
                Self::Inspected => {
                    killed.extend(victim(&step, &first).filter(|it| !killed.contains(it)));
                    // Nothing may come between a `rush` and its step.
                    let inspects = if step == Step::Rush { &[] } else { killed.as_slice() };
                    scenario.steps.push(step);
                    scenario.steps.extend(inspects.iter().cloned().map(Step::Inspect));
                }
            }
        }
        scenario
    }
}

/// The machine whose node the step kills.
fn victim(step: &Step, first: &MachineId) -> Option<MachineId> {
    match step {
        Step::PowerOff(host) if host.as_str() == "hub" => None,
        Step::Kill(machine) | Step::Restart(machine) | Step::PowerOff(machine) => Some(machine.clone()),
        Step::Crash(crash) => Some(crash.machine.as_ref().unwrap_or(first).clone()),
        _ => None,
    }
}

fn made_local(step: Step) -> Step {
    match step {
        Step::Send(mut send) => {
            if let Some(machine) = send.to.as_ref().and_then(|to| to.machine.clone()) {
                // These name a session on the machine that it was sent on.
                (send.via, send.notify, send.from, send.bounce) = (Some(machine), None, None, None);
            }
            Step::Send(send)
        }
        Step::File(file)
            if file.in_reply_to.is_none() && file.notice.is_none() && file.undelivered.is_none() =>
        {
            let File { label, to, kind, caller, text, text_bytes, steer, expires_in, .. } = *file;
            let mut send = send_to(to.machine.clone(), to);
            (send.label, send.kind, send.caller) = (label, kind, caller);
            (send.text, send.text_bytes) = (text, text_bytes);
            (send.steer, send.expires_in) = (steer.then_some(true), expires_in);
            Step::Send(send)
        }
        other => other,
    }
}

fn made_plain(mut step: Step) -> Step {
    match &mut step {
        Step::Send(send) => (send.kind, send.steer) = (send.kind.filter(|&it| it != Kind::UserTurn), None),
        Step::File(file) => {
            (file.kind, file.steer) = (None, false);
            (file.in_reply_to, file.notice, file.undelivered) = (None, None, None);
        }
        _ => {}
    }
    step
}

/// The stand-in leaves from the machine that would make the notice.
fn without_notice(mut step: Step, first: &MachineId) -> Vec<Step> {
    let (maker, subscriber) = match &mut step {
        Step::Send(send) => {
            let via = send.via.as_ref().unwrap_or(first);
            let maker = send.to.as_ref().and_then(|to| to.machine.as_ref()).unwrap_or(via).clone();
            let machine = Some(via.clone());
            let bounce_to = send.bounce.take().and(send.from.clone());
            (Some(maker), send.notify.take().or(bounce_to).map(|session| SessionRef { machine, session }))
        }
        Step::File(file) => (file.to.machine.clone(), file.notify.take().or(file.bounce_to.take())),
        _ => (None, None),
    };
    let stand_in = subscriber.map(|subscriber| {
        let mut send = send_to(maker, subscriber);
        send.text = Some(IN_PLACE_OF_A_NOTICE.into());
        Step::Send(send)
    });
    [step].into_iter().chain(stand_in).collect()
}

fn send_to(via: Option<MachineId>, to: SessionRef) -> Box<Send> {
    Box::new(Send { via, to: Some(to), ..Send::default() })
}
