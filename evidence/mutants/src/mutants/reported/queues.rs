//! Faults from message brokers and job queues.

use std::mem;

use inbox_protocol::open::{
    Feature, FileOutcome, InputKind, Kind, MachineId, Message, Millis, OfferOutcome, Output, Rule::*, RuleId,
    Text, Timestamp,
};

use crate::{
    mutants::{
        Mutant, breaks,
        helpers::{door_said, restore_withdrawn},
    },
    node::{
        Engine,
        disk::{Place, StoredMessage, UsedKey},
    },
};

pub fn identity() -> Vec<Mutant> {
    vec![
        // Each restart hands over the last stored message once more: https://github.com/nats-io/nats-server/issues/1580
        breaks(Msg2, "restart-repeats-the-last-stored-message")
            .or(Dur1)
            .or(Read1)
            .instead(|node, input| {
                if door_said(input) == Some(OfferOutcome::Ok)
                    && let Some(&place) = node.answered_by(input).and_then(|it| it.places().last())
                {
                    let stored = StoredMessage { in_attempt: false, ..node.disk.mailbox[&place].clone() };
                    node.note("last", (place, stored));
                }
                node.take_in(input);
            })
            .at_start(|node| {
                if let Some((place, stored)) = node.recall::<(Place, StoredMessage)>("last")
                    && place.0 == node.disk.places_taken
                {
                    node.disk.finished.retain(|row| row.message_id != stored.message.message_id);
                    node.disk.mailbox.entry(place).or_insert(stored);
                }
            }),
        // The duplicate check misses a job that a worker has taken: https://github.com/egeominotti/bunqueue/pull/70
        breaks(Ac5, "key-is-unseen-during-an-attempt").instead(|node, input| {
            let is_request = matches!(input, InputKind::Inject { .. });
            let (mut keys, seen): (Vec<_>, _) = mem::take(&mut node.disk.keys)
                .into_iter()
                .partition(|used| is_request && held_under(node, used).is_some_and(|it| it.in_attempt));
            node.disk.keys = seen;
            node.take_in(input);
            keys.append(&mut node.disk.keys);
            node.disk.keys = keys;
        }),
        // After a restart only messages that are still stored count as seen: https://github.com/nats-io/nats-server/issues/3272
        breaks(Ac5, "rebuilds-keys-from-stored-mail").or(Dur1).or(Key1).at_start(|node| {
            let keys = mem::take(&mut node.disk.keys);
            node.disk.keys = keys.into_iter().filter(|used| held_under(node, used).is_some()).collect();
        }),
        // Removing an old job frees a key that a newer job has taken since: https://github.com/taskforcesh/bullmq/pull/3236
        breaks(RuleId::Cancel2, "cancel-frees-the-key-of-a-newer-message")
            .or(Ac5)
            .or(Key1)
            .featuring(&[Feature::Cancel])
            .forgetful()
            .instead(|node, input| {
                let withdrawn = node.take_cancel(input);
                if let Some(place) = node.just_filed()
                    && let Some(used) = node.disk.keys.last().filter(|used| used.place == Some(place))
                {
                    node.note(&place.0.to_string(), used.request.key.clone());
                }
                let Some((place, stored)) = withdrawn else { return };
                let Some(key) = node.recall::<Text>(&place.0.to_string()) else { return };
                node.disk.keys.retain(|used| {
                    used.place == Some(place)
                        || used.request.key.as_ref() != Some(&key)
                        || stored.message.caller.as_ref() != Some(&used.caller)
                        || !stored.is_for(&used.request.to)
                });
            }),
        // An id is recorded before the store fails, so the retry passes for a duplicate: https://github.com/apache/pulsar/issues/5218
        breaks(Carry2, "remembers-an-id-that-it-had-no-room-for").or(Req2).or(Msg4).after(|node, input| {
            if let InputKind::File { message, .. } = input
                && let Some(Output::FileResult { outcome: FileOutcome::Refused, .. }) = node.outputs.last()
                && node.is_full(&message.to())
            {
                node.disk.carried_in.insert(message.message_id.clone(), node.now);
            }
        }),
        // One high-water mark is kept for the mixed mail of several producers: https://github.com/apache/pulsar/pull/23697
        breaks(Carry2, "takes-a-lower-id-for-a-duplicate").or(Msg4).or(Queue2).or(Read1).instead(
            |node, input| {
                let InputKind::File { call, message } = input else { return node.take_in(input) };
                let Some((machine, number)) = made_by(message).filter(|_| message.kind == Kind::Message)
                else {
                    return node.take_in(input);
                };
                if node.recall::<u64>(&machine).is_some_and(|highest| number <= highest) {
                    let outcome = FileOutcome::Filed;
                    return node.outputs.push(Output::FileResult { call: *call, outcome, detail: None });
                }
                node.take_in(input);
                if node.disk.carried_in.contains_key(&message.message_id) {
                    node.note(&machine, number);
                }
            },
        ),
        // An empty store forgets its sequence number at a restart: https://github.com/nats-io/nats-server/pull/1721
        breaks(Ac6, "ids-start-over-when-the-store-is-empty").or(Dur1).or(Msg2).at_start(|node| {
            if node.disk.mailbox.is_empty() && node.disk.open.is_empty() {
                node.disk.ids_made = 0;
            }
        }),
        // Recovery queues a run again that was cancelled while it might be running: https://github.com/SamSaffron/term-llm/pull/305
        breaks(RuleId::Cancel2, "restart-revives-an-unconfirmed-withdrawal")
            .or(Dur1)
            .featuring(&[Feature::Cancel])
            .instead(|node, input| {
                if let Some(withdrawn) = node.take_cancel(input).filter(|(_, it)| it.may_have_arrived) {
                    node.append("withdrawn", withdrawn);
                }
            })
            .at_start(restore_withdrawn),
    ]
}

pub fn limits() -> Vec<Mutant> {
    vec![
        // The doubled delay overflows a signed 64-bit number: https://github.com/yigit/android-priority-jobqueue/issues/419
        breaks(Wake2, "backoff-overflows-to-a-negative-wait").instead(|node, input| {
            let (places, first) = (node.take_answer(input), node.params.first_retry_ms.0 as i64);
            node.edit(places, |stored| {
                let doublings = stored.failures.saturating_sub(1) as u32;
                if first.wrapping_mul(2i64.wrapping_pow(doublings)) < 0 {
                    stored.retry_at = None;
                }
            });
        }),
        // A dead letter is taken off the queue's count twice: https://github.com/hornetq/hornetq/pull/1520
        breaks(Req2, "expired-mail-frees-two-places").instead(|node, input| {
            let capacity = node.params.queue_capacity;
            if let Some(request) = node.request_in(input) {
                let dead = node.disk.mailbox.values().filter(|it| it.expiry.is_some());
                node.params.queue_capacity += dead.filter(|it| it.is_for(&request.to)).count() as u64;
            }
            node.take_in(input);
            node.params.queue_capacity = capacity;
        }),
        // Whoever has published once keeps the right after it is revoked: https://github.com/cloudamqp/lavinmq/pull/1526
        breaks(Auth1, "caches-a-right-that-was-used").at_start(|node| node.disk.notes.clear()).instead(
            |node, input| {
                let local = node.request_in(input).filter(|request| request.to.machine == node.machine);
                let (InputKind::Inject { caller, .. }, Some(request)) = (input, local) else {
                    return node.take_in(input);
                };
                let id = request.to.session_id;
                let right = format!("{caller:?} to {id:?}");
                if node.admits(&id, Some(caller), Kind::Message) {
                    node.note(&right, true);
                }
                let cached = node.recall(&right) == Some(true);
                node.take_in_believing(input, |session| {
                    if cached && session.session_id == id {
                        session.allow.push(caller.clone());
                    }
                });
            },
        ),
        // Hearing from a server wipes the record of failing to reach it: https://github.com/matrix-org/dendrite/pull/1089
        breaks(Off2, "incoming-mail-resets-an-offline-machine").or(Off4).after(|node, input| {
            if let InputKind::File { message, .. } = input
                && let Some((machine, _)) = made_by(message)
                && let Some(peer) = node.disk.peers.get_mut(&machine)
            {
                (peer.paced, peer.offline_since) = (false, None);
                node.mail_for(&machine).for_each(|stored| stored.offline_since = None);
            }
        }),
    ]
}

pub fn deadlines() -> Vec<Mutant> {
    vec![
        // A timer beyond 2^31 - 1 ms fires after 1 ms: https://github.com/stablemates/workhorse/pull/106
        breaks(RuleId::Ttl1, "long-deadline-overflows-the-timer").featuring(&[Feature::Deadline]).after(
            |node, _| {
                let now = node.now;
                node.edit(node.just_filed(), |stored| {
                    if stored.deadline.is_some_and(|at| at.since(now) > Millis(i32::MAX as u64)) {
                        stored.deadline = Some(now + Millis(1));
                    }
                });
            },
        ),
        // A short lifetime is not acted on while a longer one is ahead of it: https://github.com/rabbitmq/rabbitmq-server/issues/2007
        breaks(RuleId::Ttl2, "goes-stale-only-at-the-head")
            .featuring(&[Feature::Deadline])
            .after(|node, _| {
                let is_plain = |it: &StoredMessage| {
                    it.message.machine == node.machine && it.message.kind == Kind::Message
                };
                let stays = |it: &StoredMessage| is_plain(it) && (it.in_attempt || !node.is_overdue(it));
                let mut hidden = Vec::new();
                for (place, stored) in node.disk.waiting().filter(|(_, it)| is_plain(it)) {
                    let Some(deadline) = stored.deadline else { continue };
                    let mut ahead = node.disk.waiting().take_while(|&(other, _)| other < place);
                    if ahead.any(|(_, it)| stays(it) && it.is_for(&stored.message.to())) {
                        hidden.push((place, deadline));
                    }
                }
                node.edit(hidden.iter().map(|&(place, _)| place), |stored| stored.deadline = None);
                node.note("hidden", hidden);
            })
            .in_reply(|node, _, _| {
                for (place, deadline) in node.recall::<Vec<(Place, Timestamp)>>("hidden").unwrap_or_default()
                {
                    node.edit([place], |stored| stored.deadline = Some(deadline));
                }
                node.disk.notes.clear();
            }),
        // A dead letter keeps the lifetime of its message, and vanishes in turn: https://github.com/rabbitmq/rabbitmq-server/issues/18
        breaks(RuleId::Bounce2, "bounce-inherits-the-lifetime")
            .or(Idle4)
            .or(Msg4)
            .or(Read1)
            .featuring(&[Feature::Deadline, Feature::Bounce])
            .before(|node, _| {
                let spent = node.waiting_where(|it| {
                    let about = it.message.in_reply_to.as_ref().filter(|_| node.is_bounce(&it.message));
                    let lifetime = about.and_then(|id| node.recall::<Millis>(id));
                    it.message.machine == node.machine
                        && !it.in_attempt
                        && lifetime.is_some_and(|lifetime| it.filed_at + lifetime <= node.now)
                });
                node.lose(spent);
            })
            .after(|node, _| {
                if let Some(place) = node.just_filed() {
                    let message = node.disk.mailbox[&place].message.clone();
                    node.note(&message.message_id, message.expires_in_ms());
                }
            }),
        // The flow stays paused when the message under way turns out to have expired: https://github.com/eclipse-ee4j/openmq/issues/186
        breaks(RuleId::Ttl2, "lane-stalls-when-mail-goes-stale-at-the-door")
            .or(Msg4)
            .featuring(&[Feature::Deadline])
            .instead(|node, input| {
                for place in node.take_answer(input) {
                    let overdue = node.disk.mailbox.get(&place).filter(|it| node.is_overdue(it));
                    let Some(to) = overdue.map(|it| it.message.to()) else { continue };
                    let behind = node.waiting_where(|it| it.is_for(&to) && it.message.kind == Kind::Message);
                    node.edit(behind, |stored| stored.held = true);
                }
            }),
        // Loading an expired message at a restart gives its payload to another: https://github.com/eclipse-mosquitto/mosquitto/issues/2311
        breaks(Msg3, "restart-gives-a-stale-text-to-the-next-message")
            .or(Msg1)
            .or(Dur1)
            .or(RuleId::Ttl1)
            .featuring(&[Feature::Deadline])
            .at_start(|node| {
                let live = node.waiting_where(|it| it.message.kind != Kind::Notice && !node.is_overdue(it));
                for stale in node.overdue_where(|_| true) {
                    let text = node.disk.mailbox[&stale].message.text.clone();
                    let next = live.iter().copied().find(|&place| place > stale);
                    node.edit(next, |stored| stored.message.text = text.clone());
                }
            }),
    ]
}

/// The message that took a key, while it is held here.
fn held_under<'a>(node: &'a Engine, used: &UsedKey) -> Option<&'a StoredMessage> {
    node.disk.mailbox.get(&used.place?)
}

/// The machine and the sequence number in an id such as `a-1`.
fn made_by(message: &Message) -> Option<(MachineId, u64)> {
    let (machine, number) = message.message_id.rsplit_once('-')?;
    Some((machine.into(), number.parse().ok()?))
}
