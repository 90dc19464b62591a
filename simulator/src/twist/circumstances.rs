//! Things that happen before a story, between its steps or after it, and that should change nothing.

use std::collections::HashSet;

use inbox_protocol::{Feature, MachineId, Param, Profile, SessionState, TurnEnd};

use super::draft::{Draft, enter, request_for, send, wait};
use crate::{
    EPOCH,
    scenario::{Cancel, Crash, Expr, Label, Name, Send, SessionChange, SessionRef, Step, StepClock},
};

/// How often a twist kills a node in one run. Starting a process again is most of what a run costs.
const MOST_KILLS: usize = 5;
const MOST_OUTAGES: usize = 3;
/// How often it does something cheap.
const MOST_ASIDES: usize = 30;

pub(super) fn restarts(draft: &mut Draft) -> Option<()> {
    draft.claim(Feature::Restart)?;
    strike_all_between_steps(draft, Step::Restart)
}

pub(super) fn power_cuts(draft: &mut Draft) -> Option<()> {
    draft.claim(Feature::Disk)?;
    strike_all_between_steps(draft, Step::CutPower)
}

fn strike_all_between_steps(draft: &mut Draft, strike: fn(MachineId) -> Step) -> Option<()> {
    let machines = draft.machines();
    draft.between_steps(MOST_KILLS.div_ceil(machines.len()), |_| {
        machines.iter().cloned().map(strike).collect()
    })
}

/// Sessions change and time passes while the nodes are down, so that they learn of it only as they start.
pub(super) fn outages(draft: &mut Draft) -> Option<()> {
    draft.claim(Feature::Restart)?;
    let is_unseen = |step: &Step| {
        matches!(step, Step::Idle(_) | Step::Busy(_) | Step::End(_) | Step::Session(_) | Step::Turns(_))
            || matches!(step, Step::Advance(_) | Step::Await(_))
    };
    let steps = &draft.scenario.steps;
    let places: Vec<_> = (0..steps.len()).filter(|&at| is_unseen(&steps[at]) && draft.is_gap(at)).collect();
    let machines = draft.machines();
    let chosen = draft.spread(&places, MOST_OUTAGES.div_ceil(machines.len()))?;
    for &at in chosen.iter().rev() {
        draft.scenario.steps.splice(at + 1..at + 1, machines.iter().cloned().map(Step::Start));
        draft.scenario.steps.splice(at..at, machines.iter().cloned().map(Step::Kill));
    }
    Some(())
}

pub(super) fn lost_replies(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Durable)?;
    let (machines, variety) = (draft.machines(), draft.variety);
    let trap = |n: usize| {
        let (machine, skip) =
            (Some(machines[(n + variety) % machines.len()].clone()), (variety / 2 + n) as u32 % 2);
        Step::Crash(Crash { machine, after: None, skip, lose_reply: true, restart: true })
    };
    draft.between_steps(2, |n| vec![trap(n)])
}

/// Each session is new to its running node, has had a turn that broke off, and has ended and come back.
pub(super) fn came_back(draft: &mut Draft) -> Option<()> {
    let (can_break, can_end) = (draft.can(Profile::Queue), draft.can(Profile::Wake));
    let mut past = Vec::new();
    for (session, setup) in draft.sessions() {
        past.push(Step::Session(SessionChange {
            state: Some(SessionState::Busy),
            draft: setup.draft.then_some(true),
            owner: setup.owner,
            allow: Some(setup.allow).filter(|allow| !allow.is_empty()),
            ..SessionChange::of(session.clone())
        }));
        past.extend(
            can_break
                .then(|| [break_turn(&session, TurnEnd::Aborted), Step::Busy(session.clone())])
                .into_iter()
                .flatten(),
        );
        past.push(Step::Idle(session.clone()));
        past.extend(can_end.then(|| Step::End(session.clone())));
        past.push(enter(setup.state, &session));
    }
    draft.scenario.machines.values_mut().for_each(|sessions| sessions.clear());
    draft.insert(0, past);
    Some(())
}

pub(super) fn twice(draft: &mut Draft) -> Option<()> {
    tell_again(draft, vec![draft.pause(), Step::Drain])
}

/// The story breaks off in the middle, and begins again with its mail as it then stands.
pub(super) fn twice_unfinished(draft: &mut Draft) -> Option<()> {
    let length = draft.scenario.steps.len();
    let cut = 1 + draft.variety.checked_rem(length)?;
    tell_again(draft, Vec::new())?;
    let first_telling = std::mem::take(&mut draft.scenario.steps);
    draft.scenario.steps = [&first_telling[..cut], &first_telling[length..]].concat();
    Some(())
}

pub(super) fn twice_restarted(draft: &mut Draft) -> Option<()> {
    draft.claim(Feature::Restart)?;
    let restarts = draft.machines().into_iter().map(Step::Restart);
    tell_again(draft, [draft.pause(), Step::Drain].into_iter().chain(restarts).collect())
}

fn tell_again(draft: &mut Draft, interlude: Vec<Step>) -> Option<()> {
    let mut again = draft.scenario.steps.clone();
    let mut labels = HashSet::new();
    let second = |name: &str| format!("{name}_2");
    for step in &mut again {
        step.visit_names(&mut |name| match name {
            Name::Label(label) => {
                labels.insert(label.to_string());
                *label = Label::from(&*second(label.as_str()));
            }
            Name::Key(key) if !key.is_empty() => *key = second(key).into(),
            Name::Expr(expr) => *expr = expr.with_names(|name| labels.contains(name).then(|| second(name))),
            _ => {}
        });
        match step {
            Step::Session(change) => change.owner = None,
            Step::File(file) => file.id = file.id.as_ref().map(|id| second(id).into()),
            _ => {}
        }
    }
    let has_auth = draft.scenario.needs.contains(&Profile::Auth);
    let reset = draft.sessions().into_iter().map(|(session, setup)| {
        let (state, draft, allow) =
            (Some(setup.state), setup.draft.then_some(true), has_auth.then_some(setup.allow));
        Step::Session(SessionChange { state, draft, allow, ..SessionChange::of(session) })
    });
    let more: Vec<_> = interlude.into_iter().chain(reset).chain(again).collect();
    draft.scenario.steps.extend(more);
    Some(())
}

pub(super) fn repeated_reports(draft: &mut Draft) -> Option<()> {
    for_each_session(draft, |session| Step::Session(SessionChange::of(session)))
}

pub(super) fn tool_calls(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Queue)?;
    for_each_session(draft, Step::ToolCall)
}

fn for_each_session(draft: &mut Draft, step: fn(SessionRef) -> Step) -> Option<()> {
    let steps: Vec<_> = draft.main_sessions().into_iter().map(step).collect();
    draft.between_steps(MOST_ASIDES, |_| steps.clone())
}

/// Ticks, inspections, reads of another session, cancels of nothing, and requests that are turned away.
pub(super) fn idle_questions(draft: &mut Draft) -> Option<()> {
    let mut steps = Vec::new();
    for machine in draft.machines() {
        let bystander = draft.add_session(&machine, "bystander", SessionState::Idle);
        steps.push(Step::Tick(machine.clone()));
        if draft.can(Profile::Wake) {
            steps.extend([Step::Inspect(machine.clone()), Step::Read(bystander)]);
        }
        if draft.can(Feature::Cancel) {
            steps.push(Step::Cancel(Cancel {
                id: Some("nothing".into()),
                on: Some(machine),
                ..Cancel::default()
            }));
        }
    }
    if let Some((_, first)) = draft.first_request().filter(|_| draft.can(Feature::Checks)) {
        let omit = Some(vec!["text".into()]);
        steps.push(send(Send { via: first.via, to: first.to, omit, ..Default::default() }));
    }
    draft.between_steps(MOST_ASIDES, |_| steps.clone())
}

/// Another session gets mail, has turns and ends, all through the story.
pub(super) fn lively_neighbour(draft: &mut Draft) -> Option<()> {
    let (can_end, machines) = (draft.can(Profile::Wake), draft.machines());
    let neighbours: Vec<_> =
        machines.iter().map(|on| draft.add_session(on, "neighbour", SessionState::Idle)).collect();
    let life = |n: usize, session: &SessionRef| {
        let mut steps = vec![send(request_for(session)), Step::Idle(session.clone())];
        if can_end && n % 2 == 1 {
            steps.extend([Step::End(session.clone()), Step::Idle(session.clone())]);
        }
        steps
    };
    draft.between_steps(8, |n| neighbours.iter().flat_map(|session| life(n, session)).collect())
}

/// Before a turn completes, two others break off.
pub(super) fn broken_turns(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Queue)?;
    let (before, pause) = (draft.scenario.steps.len(), draft.pause());
    for step in std::mem::take(&mut draft.scenario.steps) {
        if let Step::Idle(session) | Step::Turns(session) = &step {
            for end in [TurnEnd::Error, TurnEnd::Aborted] {
                draft.scenario.steps.extend([
                    break_turn(session, end),
                    pause.clone(),
                    Step::Busy(session.clone()),
                ]);
            }
        }
        draft.scenario.steps.push(step);
    }
    (draft.scenario.steps.len() > before).then_some(())
}

fn break_turn(session: &SessionRef, end: TurnEnd) -> Step {
    Step::Session(SessionChange { turn_end: Some(end), ..SessionChange::of(session.clone()) })
}

/// The sessions end in the middle of the story, and come back.
pub(super) fn absences(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Wake)?;
    let (sessions, variety) = (draft.main_sessions(), draft.variety);
    let back = if variety.is_multiple_of(2) { SessionState::Idle } else { SessionState::Busy };
    draft.between_steps(4, |n| {
        let state = if n % 2 == 0 { SessionState::Ended } else { back };
        sessions.iter().map(|session| enter(state, session)).chain([wait("3s")]).collect()
    })
}

/// The sessions fetch their own mail in the middle of the story.
pub(super) fn reads(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Wake)?;
    let reads: Vec<_> = draft.main_sessions().into_iter().map(Step::Read).collect();
    draft.between_steps(2, |_| reads.clone())
}

/// Drafts come and go, and stay for minutes.
pub(super) fn typing(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::UserTurn)?;
    let sessions = draft.main_sessions();
    let set = |has_draft: bool| {
        let change = |session| SessionChange { draft: Some(has_draft), ..SessionChange::of(session) };
        Vec::from_iter(sessions.iter().cloned().map(change).map(Step::Session))
    };
    draft.between_steps(4, |n| [vec![wait("11m")], set(n % 2 == 1)].concat())?;
    draft.insert(0, set(true));
    Some(())
}

/// Minutes, hours and days pass, so that whatever a node cleans up or times out has its turn.
pub(super) fn pauses(draft: &mut Draft) -> Option<()> {
    const SPANS: [&str; 4] = ["11m", "25h", "61m", "32 days"];
    let (machines, variety) = (draft.machines(), draft.variety);
    let ticks = || machines.iter().cloned().map(Step::Tick);
    draft
        .between_steps(5, |n| [wait(SPANS[(n + variety) % SPANS.len()])].into_iter().chain(ticks()).collect())
}

pub(super) fn clock_steps(draft: &mut Draft) -> Option<()> {
    const HOUR_MS: i64 = 3_600_000;
    draft.claim(Profile::Wake)?;
    // A step back lengthens a wake by as much, and each retry in that time costs events.
    let far_back = draft.limit(Param::LastRetry).min(HOUR_MS as usize) as i64 * 10_000;
    let steps = [-HOUR_MS.min(far_back), -1, 2 * HOUR_MS, -3_000];
    let (machines, variety) = (draft.machines(), draft.variety);
    let step = |n: usize, on: &MachineId| {
        Step::StepClock(StepClock {
            machine: Some(on.clone()),
            by: Expr::duration(steps[(n + variety) % steps.len()]),
        })
    };
    draft.between_steps(5, |n| vec![step(n, &machines[(n + variety / 4) % machines.len()])])
}

/// The nodes have run for over 2^32 ms, and the story begins a second before their clocks pass 2^31 s, in 2038.
pub(super) fn old_age(draft: &mut Draft) -> Option<()> {
    const AGE_MS: i64 = 50 * 86_400_000;
    for machine in draft.machines() {
        draft.scenario.clocks.insert(machine, Expr::duration((1 << 31) * 1_000 - EPOCH.0 - AGE_MS - 1_000));
    }
    draft.insert(0, [wait(&AGE_MS.to_string())]);
    Some(())
}
