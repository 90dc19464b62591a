//! Doors and hubs that are slow or unwilling, so that a story's steps meet attempts that are open or have failed.

use inbox_protocol::{MachineId, OfferOutcome, Param, Profile};

use super::{
    draft::{Draft, door, wait},
    options,
};
use crate::scenario::{Answer, DoorAnswer, Expr, Hub, HubAction, SessionRef, Step, expr};

/// How often a twist lets an attempt end.
const MOST_ANSWERS: usize = 30;

/// Every door fails at first, and the hub says everything twice.
pub(super) fn stumbles(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Wake)?;
    let mut steps = each_door(draft, DoorAnswer::Failed, Some(1 + draft.variety % 2));
    if draft.scenario.machines.len() > 1 {
        steps.push(Step::Hub(Hub { to: None, does: HubAction::Duplicate, times: None }));
    }
    draft.insert(0, steps);
    Some(())
}

/// No door works, and the story goes on only once its first mail has been given up.
pub(super) fn dead_doors(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Wake)?;
    draft.propose(Param::WakeAttempts, 2);
    draft.scenario.params.entry(Param::LocalWakeLifetime).or_insert_with(|| expr("3s"));
    let lifetime = wait("local_wake_lifetime + 2 * wait(wake_attempts)");
    let mended = each_door(draft, DoorAnswer::Ok, None);
    draft.between_steps(2, |n| {
        [lifetime.clone()].into_iter().chain(mended.iter().filter(|_| n == 1).cloned()).collect()
    })?;
    draft.insert(0, each_door(draft, DoorAnswer::Failed, None));
    Some(())
}

/// Twice, a door cannot tell whether its next offer went in.
pub(super) fn doubtful_doors(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Durable)?;
    let doubts = each_door(draft, DoorAnswer::Unknown, Some(1));
    draft.between_steps(1, |_| doubts.clone())?;
    draft.insert(0, doubts);
    Some(())
}

/// A turn begins just ahead of an offer: once or twice at each chance, or more often than a wake may fail.
pub(super) fn beaten_offers(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Wake)?;
    draft.claim(Profile::Queue)?;
    let times = [1, 2, 1, 10][draft.variety % 4];
    for step in std::mem::take(&mut draft.scenario.steps) {
        if let Step::Idle(session) | Step::Turns(session) = &step {
            draft.scenario.steps.push(door(session, DoorAnswer::Busy, Some(times)));
            let turn_ends = [Step::Idle(session.clone()), draft.pause()];
            draft.scenario.steps.extend(turn_ends.iter().cycle().take(2 * times).cloned());
        }
        draft.scenario.steps.push(step);
    }
    draft.insert(0, each_door(draft, DoorAnswer::Busy, Some(1)));
    Some(())
}

/// Each offer stays open for a step or two of the story.
pub(super) fn slow_doors(draft: &mut Draft) -> Option<()> {
    hold_offers(draft, |n, session| Vec::from_iter((n % 2 == 1).then(|| answer(session, None))))
}

/// The late answers are of every kind.
pub(super) fn slow_refusals(draft: &mut Draft) -> Option<()> {
    let busy = draft.can(Profile::Queue).then_some(OfferOutcome::Busy);
    let unknown = draft.can(Profile::Durable).then_some(OfferOutcome::Unknown);
    let outcomes = [Some(OfferOutcome::Failed), busy, Some(OfferOutcome::Failed), unknown, None];
    hold_offers(draft, |n, session| {
        Vec::from_iter((n % 2 == 1).then(|| answer(session, outcomes[n / 2 % outcomes.len()])))
    })
}

/// While an offer is open, the node hears that a turn has begun, or begun and ended, or that the session has ended.
pub(super) fn overtaken_offers(draft: &mut Draft) -> Option<()> {
    hold_offers(draft, |n, session| {
        let [busy, idle, end] = [Step::Busy, Step::Idle, Step::End].map(|step| step(session.clone()));
        let truth = answer(session, None);
        match n % 5 {
            0 => vec![busy, truth, idle],
            2 => vec![busy, idle, truth],
            3 => vec![end, truth, idle],
            _ => vec![truth],
        }
    })
}

/// Doors keep offers open, and `meanwhile` gives what comes after each step, for a number that rises.
fn hold_offers(draft: &mut Draft, meanwhile: impl Fn(usize, &SessionRef) -> Vec<Step>) -> Option<()> {
    draft.claim(Profile::Wake)?;
    for step in &mut draft.scenario.steps {
        if let Step::Door(door) = step
            && door.answer == DoorAnswer::Ok
        {
            door.answer = DoorAnswer::Hold;
        }
    }
    let (sessions, variety) = (draft.main_sessions(), draft.variety);
    draft.between_steps(MOST_ANSWERS, |n| {
        sessions.iter().flat_map(|it| meanwhile(n + variety, it)).collect()
    })?;
    draft.insert(0, each_door(draft, DoorAnswer::Hold, None));
    Some(())
}

/// None stands for the truth.
fn answer(session: &SessionRef, outcome: Option<OfferOutcome>) -> Step {
    Step::Answer(Answer { session: session.clone(), outcome })
}

/// Each carry, or the answer to it, stays in the hub for a step or two of the story.
pub(super) fn slow_hub(draft: &mut Draft) -> Option<()> {
    let does = [HubAction::Hold, HubAction::HoldAnswer][draft.variety / 2 % 2];
    let (machines, variety) = (several_machines(draft)?, draft.variety);
    draft.between_steps(MOST_ANSWERS, |n| {
        machines.iter().cloned().map(Step::Release).filter(|_| (n + variety) % 2 == 1).collect()
    })?;
    draft.insert(0, [Step::Hub(Hub { to: None, does, times: None })]);
    Some(())
}

/// The hub fails in one way after another, with time for a retry between.
pub(super) fn fickle_hub(draft: &mut Draft) -> Option<()> {
    use HubAction::{Lose, LoseAnswer, Offline, Refuse, Unreachable};
    several_machines(draft)?;
    let variety = draft.variety;
    let fails = |n: usize| {
        let does = [LoseAnswer, Offline, Unreachable, Refuse, Lose][(n + variety) % 5];
        Step::Hub(Hub { to: None, does, times: Some(Expr::number(1 + (variety / 5 % 2) as i64)) })
    };
    draft.between_steps(3, |n| vec![fails(n + 1), wait("31s")])?;
    draft.insert(0, [fails(0)]);
    Some(())
}

/// The story's machines, once its mail has been made to travel if it did not.
fn several_machines(draft: &mut Draft) -> Option<Vec<MachineId>> {
    if draft.scenario.machines.len() == 1 {
        options::from_afar(draft)?;
    }
    Some(draft.machines())
}

fn each_door(draft: &Draft, answer: DoorAnswer, times: Option<usize>) -> Vec<Step> {
    draft.main_sessions().iter().map(|session| door(session, answer, times)).collect()
}
