//! Many sessions, messages and keys around a story, past the round numbers at which pages, sweeps and caches end.

use inbox_protocol::{Feature, Param, Profile, SessionState};

use super::draft::{Draft, enter, send};
use crate::scenario::{Door, DoorAnswer, Expr, Replay, Send, SessionRef, Step};

/// The places in a queue that a backlog leaves to the story.
const ROOM: usize = 4;
/// The small crowd of a node for which each session may be a process.
const FEW_REAL_SESSIONS: usize = 8;

/// Busy sessions with a message each, which stand before the story's own in every order.
pub(super) fn sessions(draft: &mut Draft) -> Option<()> {
    let (index, first) = draft.first_request()?;
    let machine = first.to.as_ref()?.machine.clone()?;
    let count = if draft.runs_real_turns() && draft.crowd < 100 { FEW_REAL_SESSIONS } else { draft.crowd };
    let own = std::mem::take(&mut draft.scenario.machines[&machine]);
    let crowd: Vec<_> =
        (0..count).map(|n| draft.add_session(&machine, &format!("c{n}"), SessionState::Busy)).collect();
    draft.scenario.machines[&machine].extend(own);
    let mut steps: Vec<_> = crowd
        .iter()
        .map(|to| send(Send { via: first.via.clone(), to: Some(to.clone()), ..Send::default() }))
        .collect();
    steps.extend([Step::Idle(crowd[count - 1].clone()), draft.pause()]);
    draft.insert(index, steps);
    // Mail for them all is due at one instant, at a start.
    if !draft.runs_real_turns() && draft.variety.is_multiple_of(2) && draft.can(Profile::Wake) {
        let idle = crowd.iter().cloned().map(Step::Idle);
        let steps: Vec<_> =
            [Step::Kill(machine.clone())].into_iter().chain(idle).chain([Step::Start(machine)]).collect();
        draft.scenario.steps.extend(steps);
    }
    Some(())
}

/// The story's first message stands behind many of its kind, which are inspected and outlast a restart.
pub(super) fn backlog(draft: &mut Draft) -> Option<()> {
    let (index, first) = draft.first_request()?;
    let machine = first.to.as_ref()?.machine.clone()?;
    let mut steps = vec![queue_of(draft, &first)?];
    steps.extend(draft.can(Profile::Wake).then(|| Step::Inspect(machine.clone())));
    if !draft.variety.is_multiple_of(3) && draft.can(Feature::Restart) {
        steps.push(Step::Restart(first.via?));
        steps.extend((draft.scenario.machines.len() > 1).then_some(Step::Restart(machine)));
    }
    draft.insert(index, steps);
    Some(())
}

pub(super) fn backlog_that_is_read(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Wake)?;
    let (index, first) = draft.first_request()?;
    let steps = [queue_of(draft, &Send { kind: None, ..first.clone() })?, Step::Read(first.to?)];
    draft.insert(index, steps);
    Some(())
}

/// A neighbour is busy all through the story, with a long queue.
pub(super) fn backlog_elsewhere(draft: &mut Draft) -> Option<()> {
    let (_, first) = draft.first_request()?;
    let neighbour = draft.add_session(&first.to?.machine?, "crowded", SessionState::Busy);
    let queue = queue_of(draft, &Send { via: first.via, to: Some(neighbour), ..Send::default() })?;
    draft.insert(0, [queue]);
    Some(())
}

/// More messages than its queue holds have passed through the story's session before.
pub(super) fn history(draft: &mut Draft) -> Option<()> {
    let (_, first) = draft.first_request()?;
    let session = first.to.clone()?;
    let (_, setup) = draft.sessions().into_iter().find(|(name, _)| *name == session)?;
    draft.propose(Param::QueueCapacity, draft.crowd - ROOM);
    let many = copies(draft, &Send { kind: None, ..first }, draft.crowd);
    let steps =
        [Step::Idle(session.clone()), quick_turns(&session, true), many, Step::Turns(session.clone())];
    draft.insert(0, steps.into_iter().chain([quick_turns(&session, false), enter(setup.state, &session)]));
    Some(())
}

/// Much mail passes through a neighbour before the story last goes back to a message, by its key or its id.
pub(super) fn traffic(draft: &mut Draft) -> Option<()> {
    let (first_index, first) = draft.first_request()?;
    let goes_back = |step: &Step| {
        matches!(step, Step::Replay(_) | Step::Cancel(_))
            || matches!(step, Step::Send(it) if it.like.is_some())
    };
    let index = draft.scenario.steps.iter().rposition(goes_back).unwrap_or(first_index + 1);
    let neighbour =
        draft.add_session(&first.to.as_ref()?.machine.clone()?, "thoroughfare", SessionState::Idle);
    let many = copies(
        draft,
        &Send { to: Some(neighbour.clone()), caller: None, kind: None, ..first.clone() },
        draft.crowd,
    );
    let mut steps = vec![quick_turns(&neighbour, true), many];
    // Whatever the story goes back to, its first key and carry are tried again too.
    if let Some(label) = first.label.clone().filter(|_| index > first_index) {
        steps.extend(first.has_key().then(|| send(Send { like: Some(label.clone()), ..Send::default() })));
        let replay = Step::Replay(Replay { message: Some(label), ..Default::default() });
        steps.extend((first.via != neighbour.machine).then_some(replay));
    }
    draft.insert(index, steps);
    Some(())
}

/// The crowd as mail that all waits at once, if the nodes have room for that.
fn queue_of(draft: &mut Draft, like: &Send) -> Option<Step> {
    if draft.limit(Param::QueueCapacity) < draft.crowd + ROOM {
        draft.propose(Param::QueueCapacity, 2 * draft.crowd);
    }
    let count = draft.crowd.min(draft.limit(Param::QueueCapacity).saturating_sub(ROOM));
    // A smaller crowd would be that of a smaller twist.
    (2 * count > draft.crowd).then(|| copies(draft, like, count))
}

/// So many requests with the route and the options of `like`, each with a text and a key of its own.
fn copies(draft: &mut Draft, like: &Send, count: usize) -> Step {
    let Send { via, to, caller, kind, notify, from, bounce, steer, expires_in, .. } = like.clone();
    // A deadline may be an expression over marks that do not exist yet.
    let expires_in = expires_in.filter(|it| it.value(&draft.scenario.proposed_params()).is_some());
    let (count, key) =
        (Some(Expr::number(count as i64)), draft.can(Feature::Keys).then(|| "crowd-{n}".into()));
    send(Send {
        via,
        to,
        caller,
        kind,
        notify,
        from,
        bounce,
        steer,
        expires_in,
        count,
        key,
        ..Send::default()
    })
}

fn quick_turns(session: &SessionRef, are_on: bool) -> Step {
    let turn = are_on.then(|| Expr::number(0));
    Step::Door(Door { session: session.clone(), answer: DoorAnswer::Ok, times: None, turn, silent: false })
}
