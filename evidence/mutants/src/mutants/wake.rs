//! WAKE-1 to WAKE-4 and CLOCK-1.

use inbox_protocol::open::{
    CarryOutcome, ExpiryReason, InputKind, MessageState, Millis, OfferOutcome, Output, Param, Profile,
    Rule::*, SessionState,
};

use super::{Mutant, breaks, helpers::*};
use crate::{flaw::Flaw, node::disk::StoredMessage};

pub fn all() -> Vec<Mutant> {
    [counting(), waits(), expiry(), records(), clock()].into_iter().flatten().collect()
}

fn counting() -> Vec<Mutant> {
    vec![
        breaks(Wake1, "long-turn-uses-up-the-retries").seen_in_the_field().instead(|node, input| {
            let places = node.take_answer(input);
            if door_said(input) == Some(OfferOutcome::Busy) {
                places.iter().for_each(|&place| node.fail(place));
                node.edit(places, |stored| stored.retry_at = None);
            }
        }),
        breaks(Wake1, "backs-off-from-a-busy-door").flaw(Flaw::CountsBusy),
        breaks(Wake1, "does-not-count-unreachable").or(Wake2).flaw(Flaw::UnreachableIsNotCounted),
        breaks(Wake1, "counts-only-the-head-of-a-batch")
            .or(Wake3)
            .batching()
            .flaw(Flaw::CountsOnlyHeadOfBatch),
        breaks(Wake1, "parks-mail-for-an-ended-session").flaw(Flaw::ParksMailForEndedSessions),
    ]
}

fn waits() -> Vec<Mutant> {
    vec![
        breaks(Wake2, "first-retry-is-a-millisecond-early").skewing(Param::FirstRetry, -1),
        breaks(Wake2, "longest-wait-is-a-millisecond-late").skewing(Param::LastRetry, 1),
        breaks(Wake2, "backs-off-linearly").flaw(Flaw::BacksOffLinearly),
        breaks(Wake2, "wait-wraps-after-32-failures").instead(|node, input| {
            for place in node.take_answer(input) {
                let failures = node.disk.mailbox.get(&place).map_or(0, |stored| stored.failures);
                if failures > 32 {
                    let wrapped = node.now + node.wait((failures - 1) % 32 + 1);
                    node.edit([place], |stored| stored.retry_at = stored.retry_at.and(Some(wrapped)));
                }
            }
        }),
        breaks(Wake2, "restart-ends-the-waits")
            .at_start(|node| node.disk.waiting_mut().for_each(|stored| stored.retry_at = None)),
        breaks(Wake2, "wake-node-begins-each-wait-again-at-a-restart").declaring(&[Profile::Wake]).at_start(
            |node| {
                for place in node.waiting_where(|stored| stored.retry_at.is_some()) {
                    let again = node.now + node.wait(node.disk.mailbox[&place].failures);
                    node.edit([place], |stored| stored.retry_at = Some(again));
                }
            },
        ),
        breaks(Wake2, "new-mail-ends-the-heads-wait").after(|node, _| {
            if let Some(place) = node.just_filed().filter(|place| node.disk.mailbox[place].failures == 0) {
                node.end_retry_waits(&node.disk.mailbox[&place].message.to());
            }
        }),
        breaks(Wake2, "read-ends-the-wait-of-a-user-turn").after(|node, input| {
            if let InputKind::Read { session_id, .. } = input {
                node.end_retry_waits(&node.local(session_id));
            }
        }),
        breaks(Wake2, "any-sessions-input-ends-all-waits").after(|node, input| {
            if session_in(input).is_some() {
                let local = node.waiting_where(|stored| stored.message.machine == node.machine);
                node.edit(local, |stored| stored.retry_at = None);
            }
        }),
        breaks(Wake2, "local-namesake-ends-the-wait-of-remote-mail").after(|node, input| {
            if let Some(session) = session_in(input) {
                let namesakes = node.waiting_where(|stored| stored.message.session_id == session.session_id);
                node.edit(namesakes, |stored| stored.retry_at = None);
            }
        }),
        breaks(Wake2, "one-carry-ends-the-waits-of-its-whole-machine").instead(|node, input| {
            let to = node.destination(input).filter(|to| !node.peer(&to.machine).paced);
            node.take_in(input);
            if let Some(to) = to.filter(|_| hub_said(input) == Some(CarryOutcome::Filed)) {
                node.mail_for(&to.machine).for_each(|stored| stored.retry_at = None);
            }
        }),
        breaks(Wake2, "first-wait-of-a-downgrade-runs-from-the-request").instead(|node, input| {
            let undecided = node.answered_by(input).and_then(|attempt| attempt.undecided());
            let asked = undecided.map(|open| (open.message.message_id.clone(), open.arrival.1));
            node.take_in(input);
            if let Some((id, at)) = asked {
                let early = Some(at + node.wait(1));
                let own = node.disk.waiting_mut().filter(|stored| stored.message.message_id == id);
                own.for_each(|stored| stored.retry_at = stored.retry_at.min(early));
            }
        }),
        breaks(Wake2, "inspect-cancels-the-timer").in_reply(|_, input, reply| {
            if matches!(input, InputKind::Inspect { .. }) {
                reply.next_tick_ms = None;
            }
        }),
        breaks(Wake2, "early-tick-retries-a-millisecond-early").before(|node, input| {
            let soon = Some(node.now + Millis(1));
            if *input == InputKind::Tick {
                node.disk.waiting_mut().filter(|it| it.retry_at == soon).for_each(|it| it.retry_at = None);
            }
        }),
    ]
}

fn expiry() -> Vec<Mutant> {
    vec![
        breaks(Wake3, "lifetime-is-a-millisecond-long").pure().skewing(Param::LocalWakeLifetime, 1),
        breaks(Wake3, "lifetime-is-a-millisecond-short").skewing(Param::LocalWakeLifetime, -1),
        breaks(Wake3, "remote-lifetime-is-a-millisecond-long").skewing(Param::RemoteWakeLifetime, 1),
        breaks(Wake3, "remote-lifetime-is-a-millisecond-short").skewing(Param::RemoteWakeLifetime, -1),
        breaks(Wake3, "needs-one-attempt-too-many").skewing(Param::WakeAttempts, 1),
        breaks(Wake3, "needs-one-attempt-too-few").skewing(Param::WakeAttempts, -1),
        breaks(Wake3, "expires-on-either-limit").flaw(Flaw::ExpiresOnEitherLimit),
        breaks(Wake3, "lifetime-runs-from-the-filing").flaw(Flaw::LifetimeRunsFromFiling),
        breaks(Wake3, "carries-get-the-local-lifetime")
            .at_start(|node| node.params.remote_wake_lifetime_ms = node.params.local_wake_lifetime_ms),
        breaks(Wake3, "restart-begins-the-lifetime-again")
            .at_start(|node| node.disk.waiting_mut().for_each(|stored| stored.first_failure = None)),
        breaks(Wake3, "resuming-a-session-begins-the-lifetime-again").after(|node, input| {
            if let Some(session) = session_in(input).filter(|session| session.state != SessionState::Ended) {
                node.edit(node.queued_for(&session.session_id), |stored| stored.first_failure = None);
            }
        }),
        breaks(Wake3, "busy-door-begins-the-lifetime-again").instead(|node, input| {
            let places = node.take_answer(input);
            if door_said(input) == Some(OfferOutcome::Busy) {
                node.edit(places, |stored| stored.first_failure = None);
            }
        }),
        breaks(Wake3, "expires-in-place-of-the-last-attempt").before(|node, _| {
            let spent = |stored: &StoredMessage| {
                stored.message.machine == node.machine
                    && stored.retry_at.is_some_and(|at| at <= node.now)
                    && stored.failures >= node.params.wake_attempts
                    && stored
                        .first_failure
                        .is_some_and(|at| node.now.since(at) >= node.params.local_wake_lifetime_ms)
            };
            node.waiting_where(spent).into_iter().for_each(|place| node.expire(place, ExpiryReason::Failed));
        }),
    ]
}

fn records() -> Vec<Mutant> {
    vec![
        breaks(Wake4, "deletes-expired-mail")
            .after(|node, _| node.disk.mailbox.retain(|_, it| it.expiry.is_none())),
        breaks(Wake4, "resuming-a-session-revives-expired-mail").after(|node, input| {
            if let Some(session) = session_in(input).filter(|session| session.state == SessionState::Idle) {
                let to = node.local(&session.session_id);
                let expired =
                    node.disk.mailbox.values_mut().filter(|it| it.expiry.is_some() && it.is_for(&to));
                expired
                    .for_each(|stored| *stored = StoredMessage::new(stored.message.clone(), stored.filed_at));
            }
        }),
        breaks(Wake4, "restart-announces-each-expiry-again").at_start(|node| {
            node.outputs.extend(node.disk.mailbox.values().filter_map(|stored| {
                let message_id = stored.message.message_id.clone();
                Some(Output::Expired { message_id, expiry: stored.expiry?, detail: None })
            }));
        }),
        breaks(Wake4, "record-leaves-out-the-last-failure").after(|node, _| {
            for output in &mut node.outputs {
                if let Output::Expired { expiry, .. } = output {
                    expiry.attempts = expiry.attempts.saturating_sub(1);
                }
            }
        }),
        breaks(Wake4, "restart-dates-each-record-anew").at_start(|node| {
            let records = node.disk.mailbox.values_mut().filter_map(|stored| stored.expiry.as_mut());
            records.for_each(|expiry| expiry.at_ms = node.now);
        }),
        breaks(Wake4, "stores-every-expiry-as-failed").after(|node, _| {
            let records = node.disk.mailbox.values_mut().filter_map(|stored| stored.expiry.as_mut());
            records.for_each(|expiry| expiry.reason = ExpiryReason::Failed);
        }),
        breaks(Wake4, "read-erases-the-record").after(|node, _| {
            let read = node.disk.finished.iter_mut().filter(|row| row.state == MessageState::Read);
            read.for_each(|row| row.expiry = None);
        }),
    ]
}

fn clock() -> Vec<Mutant> {
    vec![
        breaks(Clock1, "retries-ignore-a-step-back").flaw(Flaw::RetriesIgnoreStepBack),
        breaks(Clock1, "probes-ignore-a-step-back").flaw(Flaw::ProbesIgnoreStepBack),
        breaks(Clock1, "misses-a-step-back-while-down").at_start(|node| node.disk.last_seen = node.now),
    ]
}
