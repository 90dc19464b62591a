//! TTL-1 and TTL-2.

use inbox_protocol::open::{
    CancelOutcome, CarryOutcome, ExpiryReason, Feature, InputKind, Kind, MessageState, Millis, OfferOutcome,
    Output, Profile, RuleId, Timestamp,
};

use super::{Mutant, breaks, helpers::*};
use crate::{
    choices::Timing,
    node::{
        Engine,
        disk::{Place, StoredMessage},
    },
};

pub fn all() -> Vec<Mutant> {
    [attempts(), going_stale()].into_iter().flatten().collect()
}

fn attempts() -> Vec<Mutant> {
    let full = |name| breaks(RuleId::Ttl1, name).with_every_feature();
    // Only a node with slack holds mail past its deadline.
    let slow = |name| full(name).late_by(Timing::LastMoment, 1_000);
    vec![
        full("ignores-deadlines").lacking(&[RuleId::Ttl1, RuleId::Ttl2]).after(|node, _| {
            node.disk.mailbox.values_mut().for_each(|stored| stored.deadline = None);
        }),
        full("attempts-all-mail-at-its-deadline").blunt().after(|node, _| {
            for place in node.overdue_where(|stored| !stored.in_attempt) {
                node.edit([place], |stored| stored.deadline = None);
                if node.disk.mailbox[&place].message.machine == node.machine {
                    node.offer_places(vec![place]);
                } else {
                    node.carry(place);
                }
            }
        }),
        full("never-attempts-mail-that-has-a-deadline")
            .blunt()
            .or(RuleId::Msg4)
            .never_attempts(|_, stored| stored.deadline.is_some()),
        full("carries-no-deadline")
            .blunt()
            .in_reply(|_, _, reply| carried(reply).for_each(|message| message.set_expires_in_ms(None))),
        slow("read-returns-mail-past-its-deadline").instead(|node, input| {
            let is_read = matches!(input, InputKind::Read { .. });
            overlooking(node, |_, _| is_read, |node| node.take_in(input));
        }),
        slow("read-returns-mail-at-its-deadline").instead(|node, input| {
            let is_read = matches!(input, InputKind::Read { .. });
            overlooking(
                node,
                |now, stored| is_read && stored.deadline == Some(now),
                |node| node.take_in(input),
            );
        }),
        full("retries-at-the-deadline-itself").after(|node, _| {
            let now = Some(node.now);
            let due = node.waiting_where(|it| it.deadline == now && it.retry_at == now && node.can_offer(it));
            let local =
                due.into_iter().filter(|place| node.disk.mailbox[place].message.machine == node.machine);
            node.offer_places(local.take(1).collect());
        }),
        full("batch-takes-mail-past-its-deadline")
            .batching()
            .after(|node, input| {
                let Some(session) = session_in(input) else { return };
                let waiting = node.queued_for(&session.session_id);
                let is_mail = |place| node.disk.mailbox[place].message.kind == Kind::Message;
                if let Some(head) = waiting.first().filter(|_| waiting.iter().all(is_mail))
                    && node.is_due(&node.disk.mailbox[head])
                    && node.can_offer(&node.disk.mailbox[head])
                {
                    overlooking(node, |_, _| true, |node| node.offer_waiting(*head));
                }
            })
            .late_by(Timing::LastMoment, 1_000),
        slow("steering-overlooks-the-deadline").meeting(Feature::Steer).instead(|node, input| {
            overlooking(node, |_, _| tool_call(input).is_some(), |node| node.take_in(input));
        }),
        full("carries-the-whole-time-not-what-is-left").meeting(Profile::Carrier).in_reply(
            |node, _, reply| {
                for message in carried(reply) {
                    let stored =
                        node.disk.place_of(&message.message_id).map(|place| &node.disk.mailbox[&place]);
                    message.set_expires_in_ms(stored.and_then(|stored| stored.message.expires_in_ms()));
                }
            },
        ),
        full("carries-a-millisecond-too-much").meeting(Profile::Carrier).in_reply(|_, _, reply| {
            carried(reply)
                .for_each(|it| it.set_expires_in_ms(it.expires_in_ms().map(|left| left + Millis(1))));
        }),
        full("probes-with-mail-past-its-deadline")
            .meeting(Profile::Carrier)
            .after(|node, _| {
                let paced = node.waiting_where(|stored| node.peer(&stored.message.machine).paced);
                node.edit(paced, |stored| stored.deadline = None);
            })
            .or(RuleId::Ttl2),
        full("arrival-loses-its-deadline").meeting(Profile::Carrier).or(RuleId::Ttl2).before(|_, input| {
            if let InputKind::File { message, .. } = input {
                message.set_expires_in_ms(None);
            }
        }),
        slow("read-returns-unconfirmed-mail-past-its-deadline").meeting(Profile::Durable).instead(
            |node, input| {
                let is_read = matches!(input, InputKind::Read { .. });
                overlooking(
                    node,
                    |_, it| is_read && it.state == MessageState::Unconfirmed,
                    |node| node.take_in(input),
                );
            },
        ),
        full("start-offers-before-it-looks-at-deadlines").meeting(Profile::Durable).after(|node, input| {
            if matches!(input, InputKind::Init(_)) {
                let overdue = node.overdue_where(|it| {
                    it.waits() && it.message.machine == node.machine && node.can_offer(it)
                });
                node.offer_places(overdue.into_iter().take(1).collect());
            }
        }),
    ]
}

fn going_stale() -> Vec<Mutant> {
    let full = |name| breaks(RuleId::Ttl2, name).with_every_feature();
    let alone = |name| full(name).declaring(&[Profile::Wake]).featuring(&[Feature::Deadline]);
    vec![
        full("never-says-stale")
            .blunt()
            .in_reply(|_, _, reply| reply.outputs.retain(|output| !matches!(output, Output::Stale { .. }))),
        full("says-every-stale-twice").blunt().in_reply(|_, _, reply| {
            let stale = reply.outputs.iter().filter(|output| matches!(output, Output::Stale { .. }));
            reply.outputs.extend(stale.cloned().collect::<Vec<_>>());
        }),
        full("says-stale-as-soon-as-it-files").blunt().or(RuleId::Ttl1).after(|node, _| {
            let now = node.now;
            node.edit(node.just_filed(), |stored| stored.deadline = stored.deadline.and(Some(now)));
        }),
        alone("goes-stale-a-millisecond-late").or(RuleId::Ttl1).after(|node, _| {
            node.edit(node.just_filed(), |stored| stored.deadline = stored.deadline.map(|at| at + Millis(1)));
        }),
        alone("goes-stale-a-millisecond-early").or(RuleId::Ttl1).after(|node, _| {
            node.edit(node.just_filed(), |stored| stored.deadline = stored.deadline.map(|at| at - Millis(1)));
        }),
        alone("expired-mail-never-goes-stale")
            .after(|node, _| spare(node, |_, stored| stored.expiry.is_some())),
        alone("goes-stale-in-an-open-offer").after(|node, _| {
            node.overdue_where(|_| true).into_iter().for_each(|place| node.say_stale(place));
        }),
        alone("expires-mail-that-is-due-to-go-stale").instead(|node, input| {
            overlooking(
                node,
                |_, _| door_said(input) == Some(OfferOutcome::Failed),
                |node| node.take_in(input),
            );
        }),
        full("dates-stale-by-the-deadline").late_by(Timing::LastMoment, 1_000).in_reply(|node, _, reply| {
            for output in &mut reply.outputs {
                if let Output::Stale { at_ms, .. } = output {
                    *at_ms = *at_ms - node.params.slack_ms;
                }
            }
        }),
        alone("inspect-lists-stale-mail-as-expired").or(RuleId::Cancel2).after(|node, _| {
            for (place, mut stale) in node.take_stale() {
                (stale.state, stale.deadline) = (MessageState::Expired, None);
                node.disk.mailbox.insert(place, stale);
            }
        }),
        alone("step-back-puts-off-no-deadline").or(RuleId::Ttl1).before(|node, _| {
            let back =
                node.recall::<Timestamp>("clock").map_or(Millis::ZERO, |before| before.since(node.now));
            node.disk.mailbox.values_mut().for_each(|it| it.deadline = it.deadline.map(|at| at - back));
            node.note("clock", node.now);
        }),
        alone("restart-begins-the-deadline-again").or(RuleId::Ttl1).at_start(|node| {
            for stored in node.disk.mailbox.values_mut() {
                stored.deadline = stored.message.expires_in_ms().map(|whole| node.now + whole);
            }
        }),
        full("unconfirmed-mail-never-goes-stale")
            .meeting(Profile::Durable)
            .after(|node, _| spare(node, |_, stored| stored.state == MessageState::Unconfirmed)),
        full("user-turn-behind-a-draft-never-goes-stale").meeting(Profile::UserTurn).after(|node, _| {
            spare(node, |node, stored| node.draft_blocks(&stored.message.session_id, stored.message.kind));
        }),
        full("second-carry-begins-the-deadline-again").meeting(Profile::Carrier).or(RuleId::Ttl1).after(
            |node, input| {
                if let InputKind::File { message, .. } = input {
                    let again = message.expires_in_ms().map(|left| node.now + left);
                    node.edit(node.disk.place_of(&message.message_id), |stored| stored.deadline = again);
                }
            },
        ),
        full("deadline-of-a-downgrade-runs-from-the-request").meeting(Feature::Now).or(RuleId::Ttl1).instead(
            |node, input| {
                let asked_at =
                    node.answered_by(input).and_then(|attempt| attempt.undecided()).map(|it| it.arrival.1);
                node.take_in(input);
                if let Some(at) = asked_at {
                    node.edit(node.just_filed(), |it| {
                        it.deadline = it.message.expires_in_ms().map(|whole| at + whole)
                    });
                }
            },
        ),
        full("subscription-outlives-stale-mail").meeting(Profile::IdleNotice).or(RuleId::Cancel2).after(
            |node, _| {
                let held = node.disk.subscriptions.clone();
                node.say_all_stale();
                node.disk.subscriptions = held;
            },
        ),
        full("senders-subscription-outlives-stale-mail").meeting(Profile::Carrier).or(RuleId::Cancel2).after(
            |node, _| {
                let is_remote = !node.overdue_where(|it| it.message.machine != node.machine).is_empty();
                let held = node.disk.subscriptions.clone();
                node.say_all_stale();
                if is_remote {
                    node.disk.subscriptions = held;
                }
            },
        ),
        full("expires-offline-mail-that-is-due-to-go-stale").meeting(Profile::Carrier).instead(
            |node, input| {
                overlooking(
                    node,
                    |_, _| hub_said(input) == Some(CarryOutcome::Offline),
                    |node| node.take_in(input),
                );
            },
        ),
        full("expires-refused-mail-that-is-due-to-go-stale").meeting(Profile::Carrier).instead(
            |node, input| {
                let is_refusal = hub_said(input) == Some(CarryOutcome::Refused);
                overlooking(node, |_, stored| is_refusal && stored.failures > 0, |node| node.take_in(input));
            },
        ),
        full("offline-expiry-ends-the-deadline").meeting(Profile::Carrier).after(|node, _| {
            for stored in node.disk.mailbox.values_mut() {
                if stored.expiry.is_some_and(|expiry| expiry.reason == ExpiryReason::Offline) {
                    stored.deadline = None;
                }
            }
        }),
        full("going-stale-frees-the-key").meeting(Feature::Keys).or(RuleId::Ac5).after(|node, _| {
            for (place, _) in node.take_stale() {
                node.disk.keys.retain(|used| used.place != Some(place));
            }
        }),
        full("says-stale-of-withdrawn-mail")
            .meeting(Feature::Cancel)
            .or(RuleId::Cancel2)
            .instead(|node, input| {
                if let Some((place, mut gone)) =
                    node.take_cancel(input).filter(|(_, gone)| gone.deadline.is_some())
                {
                    // Out of every lane, and out of reach of a `read`: only its timer is left.
                    (gone.state, gone.bounce_to, gone.message.session_id) =
                        (MessageState::Read, None, "gone".into());
                    gone.message.caller = None;
                    node.disk.mailbox.insert(place, gone);
                }
            })
            .in_reply(|node, _, reply| {
                let is_withdrawn =
                    |id| node.disk.departed.get(&id).is_some_and(|it| it.outcome != CancelOutcome::TooLate);
                listing(reply).for_each(|rows| rows.retain(|row| !is_withdrawn(row.message_id.clone())));
            }),
        full("expires-overdue-mail-for-an-offline-machine-in-place-of-stale")
            .meeting(Profile::Carrier)
            .after(|node, _| {
                for place in
                    node.overdue_where(|it| it.waits() && !it.in_attempt && it.offline_since.is_some())
                {
                    node.edit([place], |stored| stored.deadline = None);
                    node.expire(place, ExpiryReason::Offline);
                }
            })
            .or(RuleId::Off4),
    ]
}

/// Does `act` as if the messages that `test` picks had no deadline.
fn overlooking(
    node: &mut Engine,
    test: impl Fn(Timestamp, &StoredMessage) -> bool,
    act: impl FnOnce(&mut Engine),
) {
    let now = node.now;
    let picked = node.disk.mailbox.iter_mut().filter(|(_, stored)| test(now, stored));
    let deadlines: Vec<(Place, _)> = picked.map(|(&place, stored)| (place, stored.deadline.take())).collect();
    act(node);
    for (place, deadline) in deadlines {
        node.edit([place], |stored| stored.deadline = deadline);
    }
}

/// Takes the deadline off each overdue message that `test` picks.
fn spare(node: &mut Engine, test: fn(&Engine, &StoredMessage) -> bool) {
    node.edit(node.overdue_where(|stored| test(node, stored)), |stored| stored.deadline = None);
}
