//! Faults from job queues and message brokers.

use inbox_protocol::open::{
    CancelOutcome, Feature, InputKind, OfferOutcome, Output, Profile, Reason, Rule::*, RuleId, SessionState,
};

use crate::{
    mutants::{
        Mutant, breaks,
        helpers::{carried, door_said, receipts},
    },
    node::{disk::Place, request::Request},
};

pub fn keys() -> Vec<Mutant> {
    vec![
        // Turning a second job down deletes the lock of the first: https://github.com/zoolutions/sidekiq-unique-jobs/issues/590
        breaks(Ac5, "a-conflict-unlocks-the-key")
            .declaring(&[Profile::Queue])
            .featuring(&[Feature::Keys])
            .after(|node, input| {
                if let InputKind::Inject { caller, .. } = input
                    && let Some(request) = node.request_in(input)
                    && receipts(&mut node.outputs).any(|it| it.reason == Some(Reason::IdempotencyConflict))
                {
                    node.disk.keys.retain(|used| {
                        used.caller != *caller
                            || used.request.to != request.to
                            || used.request.key != request.key
                    });
                }
            }),
        // A key that has aged out keeps its old time when it is used anew: https://github.com/agentscope-ai/agentscope-java/pull/3175
        breaks(Ac5, "an-aged-key-is-never-held-again").forgetful().instead(|node, input| {
            let held = node.disk.keys.len();
            node.take_in(input);
            let Some(used) = node.disk.keys.get(held) else { return };
            let scope = format!("{:?}", (&used.caller, &used.request.to, &used.request.key));
            if !node.first_time(scope) {
                node.disk.keys.remove(held);
            }
        }),
        // The parts of a key are joined with a colon that they may hold themselves: https://github.com/elizaOS/eliza/issues/24567
        breaks(Key3, "joins-session-and-key-with-a-colon").instead(|node, input| {
            let InputKind::Inject { caller, .. } = input else { return node.take_in(input) };
            let joined = |it: &Request| it.key.as_ref().map(|key| format!("{}:{key}", it.to));
            node.reject_if(input, Reason::IdempotencyConflict, |node, request| {
                let passes = request.to.machine != node.machine
                    || node.admits(&request.to.session_id, Some(caller), request.kind);
                let mut others = node.disk.keys.iter().filter(|used| used.request.to != request.to);
                passes
                    && others.any(|used| used.caller == *caller && joined(&used.request) == joined(request))
            });
        }),
    ]
}

pub fn queues() -> Vec<Mutant> {
    vec![
        // A restart loads the queue in the order that the folder lists its files: https://github.com/nextgenhealthcare/connect/issues/1121
        breaks(RuleId::Keep1, "reloads-mail-in-folder-order")
            .or(Queue2)
            .declaring(&[Profile::Queue])
            .featuring(&[Feature::Restart])
            .at_start(|node| {
                let mut listed = node.waiting_where(|_| true);
                listed.sort_by_key(|place| place.0.wrapping_mul(0x9e37_79b9_7f4a_7c15));
                node.requeue(listed);
            }),
        // Failures are counted in memory, so a crash gives a message all its tries again: https://github.com/rebus-org/Rebus.AzureServiceBus/issues/47
        breaks(Wake3, "error-tracker-lives-in-memory").or(Wake2).or(Wake4).or(Dur1).at_start(|node| {
            node.disk.waiting_mut().for_each(|stored| (stored.failures, stored.first_failure) = (0, None));
        }),
        // Each time that a job was merely put off doubles the wait after a real failure: https://github.com/oban-bg/oban/issues/476
        breaks(Wake2, "snoozes-lengthen-the-backoff").or(Wake1).instead(|node, input| {
            for place in node.take_answer(input) {
                let name = place.0.to_string();
                let snoozes: u64 = node.recall(&name).unwrap_or(0);
                match (door_said(input), node.disk.mailbox.get(&place)) {
                    (Some(OfferOutcome::Busy | OfferOutcome::Draft), _) => node.note(&name, snoozes + 1),
                    (Some(OfferOutcome::Failed), Some(stored)) => {
                        let retry_at = node.now + node.wait(stored.failures + snoozes);
                        node.edit([place], |stored| stored.retry_at = Some(retry_at));
                    }
                    _ => {}
                }
            }
        }),
        // A job cannot be cancelled while it waits for its retry: https://github.com/airbytehq/airbyte/issues/28536
        breaks(RuleId::Cancel1, "backoff-passes-for-in-flight").featuring(&[Feature::Cancel]).instead(
            |node, input| {
                if let InputKind::Cancel { call, caller, message_id } = input
                    && let Some(stored) = node.named_by(input).map(|place| &node.disk.mailbox[&place])
                    && stored.waits()
                    && stored.retry_at.is_some_and(|at| at > node.now)
                    && node.cancel_outcome(caller, message_id) != CancelOutcome::UnknownMessage
                {
                    node.outputs.push(Output::CancelResult { call: *call, outcome: CancelOutcome::InFlight });
                } else {
                    node.take_in(input);
                }
            },
        ),
        // A message that is diverted to another queue loses its lifetime: https://github.com/hornetq/hornetq/pull/1875
        breaks(RuleId::Ttl1, "diverted-mail-sheds-its-deadline")
            .featuring(&[Feature::Deadline])
            .in_reply(|_, _, reply| carried(reply).for_each(|message| message.set_expires_in_ms(None))),
        // In a queue with no consumer, a lifetime is acted on only at a fetch: https://github.com/fridujo/rabbitmq-mock/issues/28
        breaks(RuleId::Ttl2, "mail-for-an-ended-session-goes-stale-only-at-a-read")
            .featuring(&[Feature::Deadline])
            .after(|node, input| {
                let overlooked = node.overdue_where(|it| {
                    let id = &it.message.session_id;
                    let fetched = matches!(input, InputKind::Read { session_id, .. } if session_id == id);
                    it.message.machine == node.machine
                        && node.is(id, SessionState::Ended)
                        && !it.in_attempt
                        && !fetched
                });
                // For this one reply they pass for open, so that they are neither said stale nor passed.
                node.note("overlooked", &overlooked);
                node.edit(overlooked, |stored| stored.in_attempt = true);
            })
            .in_reply(|node, _, _| {
                let overlooked: Vec<Place> = node.recall("overlooked").unwrap_or_default();
                node.edit(overlooked, |stored| stored.in_attempt = false);
                node.disk.notes.clear();
            }),
    ]
}
