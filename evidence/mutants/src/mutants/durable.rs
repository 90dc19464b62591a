//! DUR-1 and DUR-2.

use inbox_protocol::open::{InputKind, Kind, MessageState, OfferOutcome, Reason, Rule::*};

use super::{Mutant, breaks, helpers::*};
use crate::node::{
    Engine,
    disk::{Attempt, Place, StoredMessage},
};

pub fn all() -> Vec<Mutant> {
    vec![
        breaks(Dur1, "gives-the-receipt-before-the-write").seen_in_the_field().at_start(|node| {
            node.lose(unwritten(node, |stored| {
                !node.disk.carried_in.contains_key(&stored.message.message_id)
            }));
        }),
        breaks(Dur1, "says-filed-before-the-write").at_start(|node| {
            node.lose(unwritten(node, |stored| {
                node.disk.carried_in.contains_key(&stored.message.message_id)
            }));
        }),
        breaks(Dur1, "announces-a-notice-before-the-write")
            .at_start(|node| node.lose(unwritten(node, |stored| stored.message.kind == Kind::Notice))),
        breaks(Dur1, "restart-loses-long-texts").at_start(|node| {
            node.lose(node.waiting_where(|stored| stored.message.text.len() > 2_048 && !stored.in_attempt));
        }),
        breaks(Dur1, "counts-a-carry-that-a-kill-cut-off").at_start(|node| {
            open_carries(node).into_iter().for_each(|place| node.fail(place));
        }),
        breaks(Dur1, "takes-a-carry-that-a-kill-cut-off-for-filed").at_start(|node| {
            open_carries(node)
                .into_iter()
                .for_each(|place| node.end_wake(place, MessageState::Carried, false));
        }),
        breaks(Dur1, "waits-for-ever-for-a-carry-that-a-kill-cut-off")
            .at_start(|node| node.disk.open.retain(|(_, attempt)| attempt.door().is_some())),
        breaks(Dur2, "offers-again-what-a-kill-cut-off").seen_in_the_field().at_start(|node| {
            reopen(node, std::mem::take);
        }),
        breaks(Dur2, "offers-again-the-tail-of-a-batch-that-a-kill-cut-off")
            .batching()
            .at_start(|node| reopen(node, |places| places.split_off(1))),
        breaks(Dur2, "stores-only-the-last-open-offer").at_start(|node| {
            let offers = node.disk.open.iter().filter(|(_, attempt)| attempt.door().is_some());
            let overwritten = offers.rev().skip(1).filter(|(_, attempt)| attempt.undecided().is_none());
            for call in overwritten.map(|&(call, _)| call).collect::<Vec<_>>() {
                node.disk.close(call);
            }
        }),
        breaks(Dur2, "retries-after-unknown").before(|_, input| hear_unknown_as(OfferOutcome::Failed, input)),
        breaks(Dur2, "takes-unknown-for-ok").before(|_, input| hear_unknown_as(OfferOutcome::Ok, input)),
        breaks(Dur2, "unknown-marks-only-the-head-of-a-batch").batching().instead(|node, input| {
            let places = node.take_answer(input);
            if door_said(input) == Some(OfferOutcome::Unknown) {
                node.edit(places.into_iter().skip(1), |stored| stored.state = MessageState::Waiting);
            }
        }),
        breaks(Dur2, "restart-revives-unconfirmed-mail").at_start(|node| {
            let unconfirmed =
                node.disk.mailbox.values_mut().filter(|it| it.state == MessageState::Unconfirmed);
            unconfirmed.for_each(|stored| stored.state = MessageState::Waiting);
        }),
        breaks(Dur2, "forgets-an-undecided-request-in-a-kill")
            .at_start(|node| node.disk.open.retain(|(_, attempt)| attempt.undecided().is_none())),
        breaks(Dur2, "tells-the-retry-of-a-cut-request-delivered").or(Msg1).after(|node, input| {
            if matches!(input, InputKind::Init(_)) {
                let cut = node.disk.keys.last_mut().filter(|used| used.at == node.now);
                let reason = cut.and_then(|used| used.receipt.reason.as_mut());
                reason
                    .filter(|reason| **reason == Reason::Unconfirmed)
                    .into_iter()
                    .for_each(|r| *r = Reason::Delivered);
            }
        }),
        breaks(Dur2, "unconfirmed-mail-blocks-its-lane").or(Msg4).after(|node, _| {
            let unconfirmed = node.disk.mailbox.values().filter(|it| it.state == MessageState::Unconfirmed);
            let blocked: Vec<_> = unconfirmed.map(|stored| stored.message.to()).collect();
            node.disk.waiting_mut().for_each(|stored| stored.held = blocked.contains(&stored.message.to()));
        }),
    ]
}

/// Mail filed in the last millisecond before the kill, and not attempted: a write that lags would lose it.
fn unwritten(node: &Engine, test: impl Fn(&StoredMessage) -> bool) -> Vec<Place> {
    node.waiting_where(|it| {
        it.filed_at == node.disk.last_seen && !it.in_attempt && it.failures == 0 && test(it)
    })
}

fn open_carries(node: &Engine) -> Vec<Place> {
    node.waiting_where(|stored| stored.in_attempt && stored.message.machine != node.machine)
}

/// Puts the messages that `take` takes out of each open offer back in their lane.
fn reopen(node: &mut Engine, take: fn(&mut Vec<Place>) -> Vec<Place>) {
    let mut taken = Vec::new();
    for (_, attempt) in &mut node.disk.open {
        if let Attempt::Offer { places, .. } = attempt {
            taken.extend(take(places));
        }
    }
    node.edit(taken, |stored| stored.in_attempt = false);
}

fn hear_unknown_as(heard: OfferOutcome, input: &mut InputKind) {
    if let InputKind::OfferResult { outcome: outcome @ OfferOutcome::Unknown, .. } = input {
        *outcome = heard;
    }
}
