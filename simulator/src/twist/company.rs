//! More mail in a story's own lanes, and second thoughts about the mail that it has.

use std::collections::HashSet;

use inbox_protocol::{Feature, Param, Profile};

use super::draft::{Draft, cancel, labels_in, requests_in, send, wait};
use crate::scenario::{Hub, HubAction, Label, Name, Replay, Send, SessionRef, Step, expr};

/// The longest queue that is filled to its brim.
const MOST_PLACES: usize = 100;
/// A beat is no divisor of a deadline, so deadlines fall between steps, and on them only by chance.
const BEAT: &str = "700ms";

/// A request with the route and the options of `like`, but with no deadline, and a text of its own.
fn sibling(like: &Send) -> Send {
    let Send { notify, from, bounce, .. } = like.clone();
    Send { notify, from, bounce, ..lane_mate(like) }
}

fn lane_mate(like: &Send) -> Send {
    let Send { via, to, caller, kind, steer, .. } = like.clone();
    Send { via, to, caller, kind, steer, ..Send::default() }
}

/// Whatever befalls a message, others stand behind it: one of its kind, and a plain one.
pub(super) fn followers(draft: &mut Draft) -> Option<()> {
    draft.around_requests(|_, request| {
        let plain = Send { kind: None, steer: None, ..lane_mate(request) };
        (vec![], vec![send(sibling(request)), send(plain)])
    })
}

/// New mail joins the lane of the story's last request at every stage, just ahead of a tool call.
pub(super) fn latecomers(draft: &mut Draft) -> Option<()> {
    let has_tool_calls = draft.can(Profile::Queue);
    let sessions = draft.main_sessions().into_iter().filter(|_| has_tool_calls);
    let tool_calls: Vec<_> = sessions.take(2).map(Step::ToolCall).collect();
    draft.between_steps_after(8, |_, told| {
        let last = requests_in(told).last().map(lane_mate).map(send);
        last.into_iter().chain(tool_calls.clone()).collect()
    })
}

/// Each request stands between two that are withdrawn, and a third comes to stay.
pub(super) fn withdrawn_siblings(draft: &mut Draft) -> Option<()> {
    draft.claim(Feature::Cancel)?;
    draft.around_requests(|n, request| {
        let [ahead, behind] = ["ahead", "behind"].map(|place| Label::from(&*format!("{place}_{n}")));
        let labelled = |label: &Label| send(Send { label: Some(label.clone()), ..sibling(request) });
        let after = vec![labelled(&behind), send(lane_mate(request)), cancel(&behind), cancel(&ahead)];
        (vec![labelled(&ahead)], after)
    })
}

/// Each request stands between two that go stale as the story goes on, the later one first.
pub(super) fn stale_siblings(draft: &mut Draft) -> Option<()> {
    draft.claim(Feature::Deadline)?;
    draft.between_steps(8, |_| vec![wait(BEAT)])?;
    draft.around_requests(|_, request| {
        let lasting = |span: &str| vec![send(Send { expires_in: Some(expr(span)), ..sibling(request) })];
        (lasting("2s"), lasting("1s"))
    })
}

/// The story's own mail goes stale in the middle of it, with mail behind that has no deadline.
pub(super) fn near_deadlines(draft: &mut Draft) -> Option<()> {
    draft.claim(Feature::Deadline)?;
    draft.between_steps(8, |_| vec![wait(BEAT)])?;
    let variety = draft.variety;
    for (n, request) in draft.requests().enumerate() {
        request.expires_in.get_or_insert_with(|| expr(["1s", "2s", "3s"][(n + variety) % 3]));
    }
    draft.around_requests(|_, request| (vec![], vec![send(lane_mate(request))]))
}

/// Senders take back the story's own mail, in whatever state it is, and ask again at the end.
pub(super) fn second_thoughts(draft: &mut Draft) -> Option<()> {
    draft.claim(Feature::Cancel)?;
    draft.label_requests();
    let variety = draft.variety;
    draft.between_steps_after(3, |n, told| {
        let labels = labels_in(told);
        Vec::from_iter((n + variety).checked_rem(labels.len()).map(|nth| cancel(&labels[nth])))
    })?;
    let again: Vec<_> = labels_in(&draft.scenario.steps).iter().take(2).map(cancel).collect();
    (!again.is_empty()).then(|| draft.scenario.steps.extend(again))
}

/// Requests are repeated and carries replayed at every stage. Last, that is done on nodes that have seen
/// everything through and started again, and each message is cancelled.
pub(super) fn looking_back(draft: &mut Draft) -> Option<()> {
    let has_keys = draft.key_requests().is_some();
    let is_carried = draft.scenario.machines.len() > 1;
    (has_keys || is_carried).then_some(())?;
    draft.label_requests();
    let again = |told: &[Step]| {
        let labels = labels_in(told);
        let last = labels.iter().rev().take(3).flat_map(|label| {
            let replay = Step::Replay(Replay { message: Some(label.clone()), ..Replay::default() });
            [has_keys.then(|| repeat(label, None)), is_carried.then_some(replay)]
        });
        Vec::from_iter(last.flatten())
    };
    draft.between_steps_after(6, |_, told| again(told))?;
    let mut end = vec![draft.pause(), Step::Drain];
    if draft.can(Feature::Restart) {
        end.extend(draft.machines().into_iter().map(Step::Restart));
    }
    end.extend(again(&draft.scenario.steps));
    if draft.can(Feature::Cancel) {
        end.extend(labels_in(&draft.scenario.steps).iter().take(6).map(cancel));
    }
    end.extend(draft.first_request().map(|(_, first)| send(sibling(&first))));
    draft.scenario.steps.extend(end);
    Some(())
}

/// A key runs out and passes to a new message, and then its first message is cancelled.
pub(super) fn keys_again(draft: &mut Draft) -> Option<()> {
    draft.key_requests()?;
    draft.scenario.params.entry(Param::KeyRetention).or_insert_with(|| expr("90s"));
    let can_cancel = draft.can(Feature::Cancel);
    draft.between_steps_after(2, |n, told| {
        let Some(old) = labels_in(told).pop() else { return Vec::new() };
        let new = Label::from(&*format!("heir_{n}"));
        let mut steps = vec![wait("key_retention + 1ms"), repeat(&old, Some(new.clone()))];
        steps.extend(can_cancel.then(|| cancel(&old)));
        steps.extend([repeat(&new, None), wait("key_retention"), repeat(&new, None)]);
        steps
    })
}

fn repeat(earlier: &Label, label: Option<Label>) -> Step {
    send(Send { like: Some(earlier.clone()), label, ..Send::default() })
}

/// The queues on the story's route are filled until they refuse, which shows a place that was lost or gained.
pub(super) fn brim(draft: &mut Draft) -> Option<()> {
    let (_, first) = draft.first_request()?;
    let places = draft.requests().count() + 2;
    draft.propose(Param::QueueCapacity, places);
    (draft.most(Param::QueueCapacity) <= MOST_PLACES).then_some(())?;
    let session = first.to.clone()?;
    let too_many = |via| {
        send(Send { via, to: first.to.clone(), count: Some(expr("queue_capacity + 1")), ..Send::default() })
    };
    let mut fill = vec![Step::Busy(session.clone()), too_many(session.machine.clone())];
    if first.via != session.machine {
        let offline = Hub { to: session.machine, does: HubAction::Offline, times: None };
        fill.extend([Step::Hub(offline), too_many(first.via.clone())]);
    }
    let interlude = [draft.pause(), Step::Drain];
    draft.scenario.steps.extend(fill.iter().chain(&interlude).chain(&fill).cloned());
    Some(())
}

/// Each session has a twin, to which the same happens.
pub(super) fn twins(draft: &mut Draft) -> Option<()> {
    let twin = |name: &str| format!("{name}_twin");
    let mut labels = HashSet::new();
    for step in std::mem::take(&mut draft.scenario.steps) {
        let copy = twin_of(&step, &mut labels, twin);
        draft.scenario.steps.extend([step].into_iter().chain(copy));
    }
    for (SessionRef { machine, session }, setup) in draft.sessions() {
        draft.scenario.machines[&machine?].insert(twin(&session).into(), setup);
    }
    (!labels.is_empty()).then_some(())
}

/// None for a step that is about no session, or about mail that has no twin.
fn twin_of(step: &Step, labels: &mut HashSet<String>, twin: impl Fn(&str) -> String) -> Option<Step> {
    let mut copy = step.clone();
    match step {
        Step::File(_) | Step::Await(_) | Step::Mark(_) => return None,
        Step::Send(send) if send.like.as_ref().is_none_or(|like| labels.contains(like.as_str())) => {
            labels.extend(send.label.as_ref().map(Label::to_string));
        }
        _ => {}
    }
    let mut is_known = true;
    copy.visit_names(&mut |name| match name {
        Name::Session(id) => *id = twin(id).into(),
        Name::Key(key) if !key.is_empty() => *key = twin(key).into(),
        Name::Label(label) => {
            is_known &= labels.contains(label.as_str());
            *label = Label::from(&*twin(label.as_str()));
        }
        _ => {}
    });
    (is_known && copy != *step).then_some(copy)
}
