//! The same requests with an option more, so that each feature meets every story.

use inbox_protocol::{Feature, Importance, Kind, MachineId, Profile, SessionState};

use super::draft::{Draft, labels_in, send};
use crate::scenario::{Delivery, Label, Send, SessionChange, SessionRef, Step, expr};

/// Every request has a key, and is repeated at once and at the end.
pub(super) fn keyed(draft: &mut Draft) -> Option<()> {
    draft.key_requests()?;
    let repeat = |like: Option<Label>| send(Send { like, ..Send::default() });
    draft.around_requests(|_, request| (vec![], vec![repeat(request.label.clone())]))?;
    let repeats = labels_in(&draft.scenario.steps).into_iter().map(Some).map(repeat);
    draft.scenario.steps.extend(repeats);
    Some(())
}

/// Later requests look more pressing than earlier ones, and have deadlines that are nearer, though far off.
pub(super) fn described(draft: &mut Draft) -> Option<()> {
    let has_deadlines = draft.can(Feature::Deadline);
    each_request(draft, |n, send| {
        send.importance.get_or_insert([Importance::Low, Importance::High, Importance::Normal][n % 3].clone());
        send.source.get_or_insert(["user", "system", "ci", "heartbeat"][n / 2 % 4].into());
        if has_deadlines {
            send.expires_in.get_or_insert_with(|| expr(format!("{} days", 400 - n % 100)));
        }
    })
}

pub(super) fn urgent(draft: &mut Draft) -> Option<()> {
    draft.claim(Feature::Now)?;
    each_request(draft, |_, send| send.delivery = send.delivery.or(Some(Delivery::Now)))
}

pub(super) fn steered(draft: &mut Draft) -> Option<()> {
    draft.claim(Feature::Steer)?;
    each_request(draft, |n, send| send.steer = send.steer.or(Some(n % 3 != 2)))?;
    super::circumstances::tool_calls(draft)
}

/// Every request has a sender, which asks to hear of all that it can.
pub(super) fn watched(draft: &mut Draft) -> Option<()> {
    let (notifies, bounces) = (draft.can(Profile::IdleNotice), draft.can(Feature::Bounce));
    (notifies || draft.can(Feature::Sender)).then_some(())?;
    for machine in draft.machines() {
        draft.add_session(&machine, "watcher0", SessionState::Idle);
        draft.add_session(&machine, "watcher1", SessionState::Busy);
    }
    each_request(draft, |n, send| {
        if send.notify.is_none() && send.from.is_none() {
            *(if notifies { &mut send.notify } else { &mut send.from }) =
                Some(format!("watcher{}", n / 2 % 2).into());
            send.bounce = send.bounce.or(bounces.then_some(true));
        }
    })
}

pub(super) fn user_turns(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::UserTurn)?;
    each_request(draft, |n, send| send.kind = send.kind.or((n % 3 != 2).then_some(Kind::UserTurn)))
}

pub(super) fn two_callers(draft: &mut Draft) -> Option<()> {
    draft.claim(Profile::Auth)?;
    let sessions = draft.scenario.machines.values_mut().flat_map(|sessions| sessions.values_mut());
    sessions.for_each(|setup| setup.allow.push("guest".into()));
    let variety = draft.variety;
    each_request(draft, |n, send| {
        if (n + variety).is_multiple_of(2) && send.kind.is_none() {
            send.caller.get_or_insert("guest".into());
        }
    })
}

/// The second caller loses its right to send in the middle of the story, and gets it back.
pub(super) fn revocations(draft: &mut Draft) -> Option<()> {
    two_callers(draft)?;
    let sessions = draft.main_sessions();
    draft.between_steps(3, |n| {
        let allow = Some(Vec::from_iter((n % 2 == 1).then(|| "guest".into())));
        let change = |session| SessionChange { allow: allow.clone(), ..SessionChange::of(session) };
        sessions.iter().cloned().map(change).map(Step::Session).collect()
    })
}

/// The mail of a story on one machine comes from two others, whose names begin alike.
pub(super) fn from_afar(draft: &mut Draft) -> Option<()> {
    let [home] = <[MachineId; 1]>::try_from(draft.machines()).ok()?;
    draft.claim(Profile::Carrier)?;
    let senders = ["1", "11"].map(|ending| MachineId::from(format!("{home}{ending}")));
    for sender in &senders {
        // They have namesakes of its sessions, which must not get the mail.
        let namesakes = draft.scenario.machines[&home].clone();
        draft.scenario.machines.insert(sender.clone(), namesakes);
    }
    for step in &mut draft.scenario.steps {
        if let Step::Cancel(cancel) = step {
            cancel.on = Some(home.clone());
        }
    }
    each_request(draft, |n, send| {
        send.via = Some(senders[n / 2 % 2].clone());
        send.to = send.to.take().map(|to| SessionRef { machine: to.machine.or(Some(home.clone())), ..to });
    })
}

fn each_request(draft: &mut Draft, change: impl Fn(usize, &mut Send)) -> Option<()> {
    let before = draft.scenario.steps.clone();
    draft.requests().enumerate().for_each(|(n, send)| change(n, send));
    (draft.scenario.steps != before).then_some(())
}
