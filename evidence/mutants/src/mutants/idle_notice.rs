//! IDLE-1 to IDLE-4.

use inbox_protocol::open::{
    InputKind, Kind, Message, MessageState, Notice, OfferOutcome, Output, Param, Rule::*, SessionState,
    TurnEnd,
};

use super::{Mutant, breaks, helpers::*};
use crate::{
    choices::First,
    flaw::Flaw,
    node::{Engine, disk::Reach},
};

pub fn all() -> Vec<Mutant> {
    [once(), true_and_on_time(), as_mail()].into_iter().flatten().collect()
}

fn once() -> Vec<Mutant> {
    vec![
        breaks(Idle1, "restart-announces-an-idle-event-again").seen_in_the_field().after(|node, input| {
            let disk = &mut node.disk;
            if matches!(input, InputKind::Init(_)) {
                disk.subscriptions.append(&mut disk.unerased);
            } else {
                let due = disk.subscriptions.iter().filter(|held| held.outcome == Some(Notice::Idle));
                disk.unerased.extend(due.cloned());
            }
        }),
        breaks(Idle1, "carries-mail-without-its-subscription").in_reply(|_, _, reply| {
            for output in &mut reply.outputs {
                if let Output::Carry { message, .. } = output {
                    message.notify = None;
                }
            }
        }),
        breaks(Idle1, "sender-keeps-the-subscription-after-the-carry").flaw(Flaw::SenderKeepsSubscription),
        breaks(Idle1, "subscribers-share-a-notice")
            .or(Idle2)
            .with(|choices| choices.shares_notices = true)
            .flaw(Flaw::SharesAcrossSubscribers),
        breaks(Idle1, "repeat-subscribes-again").after(|node, _| {
            let repeat = receipts(&mut node.outputs).find(|receipt| is_repeat(receipt));
            let id = repeat.and_then(|receipt| receipt.message_id.clone());
            let held = node.disk.subscriptions.iter().find(|held| Some(&held.message_id) == id.as_ref());
            node.disk.subscriptions.extend(held.cloned());
        }),
        breaks(Idle1, "second-carry-subscribes-again").after(|node, input| {
            if let InputKind::File { message, .. } = input
                && node.last_filing.is_none()
                && node.disk.carried_in.contains_key(&message.message_id)
            {
                node.subscribe(message, node.now);
            }
        }),
        breaks(Idle1, "rejected-request-subscribes").after(|node, input| {
            let rejected = receipts(&mut node.outputs).any(|receipt| !receipt.accepted);
            if let Some(request) = node.request_in(input).filter(|request| rejected && request.notify) {
                let notify =
                    request.from.filter(|id| node.sessions.contains_key(id)).map(|id| node.local(&id));
                let message = Message { notify, ..node.new_message(&request.to, request.text) };
                node.subscribe(&message, node.now);
            }
        }),
        breaks(Idle1, "from-alone-subscribes").before(|node, input| {
            if node.request_in(input).is_some_and(|request| request.from.is_some() && request.key.is_none()) {
                set_field(input, "notify_when_idle", true);
            }
        }),
        breaks(Idle1, "tells-the-subscribers-local-namesake").or(Msg1).after(|node, _| {
            for held in &mut node.disk.subscriptions {
                if node.sessions.contains_key(&held.subscriber.session_id) {
                    held.subscriber.machine = node.machine.clone();
                }
            }
        }),
    ]
}

fn true_and_on_time() -> Vec<Mutant> {
    vec![
        breaks(Idle2, "says-idle-without-a-turn").after(|node, input| {
            if node.asks_for(input, SessionState::Idle) && node.just_filed().is_some() {
                let new = node.disk.subscriptions.last_mut().filter(|held| held.filed_at == node.now);
                new.into_iter().for_each(|held| held.outcome = Some(Notice::Idle));
            }
        }),
        breaks(Idle2, "subscription-lapses-a-millisecond-early").skewing(Param::IdleSubscriptionLifetime, -1),
        breaks(Idle2, "subscription-lapses-a-millisecond-late").skewing(Param::IdleSubscriptionLifetime, 1),
        breaks(Idle2, "calls-an-end-idle").after(|node, _| {
            let ended = node.disk.subscriptions.iter_mut().filter(|held| held.outcome == Some(Notice::Ended));
            ended.for_each(|held| held.outcome = Some(Notice::Idle));
        }),
        breaks(Idle2, "misses-a-session-that-had-already-ended").after(|node, input| {
            if session_in(input).is_none() && !matches!(input, InputKind::Init(_)) {
                unsay(node, Notice::Ended);
            }
        }),
        breaks(Idle2, "says-ended-when-a-local-namesake-ends").after(|node, input| {
            let Some(ended) = session_in(input).filter(|session| session.state == SessionState::Ended) else {
                return;
            };
            for held in &mut node.disk.subscriptions {
                if held.receiver.session_id == ended.session_id {
                    held.outcome.get_or_insert(Notice::Ended);
                }
            }
        }),
        breaks(Idle2, "misses-an-end-while-it-was-down").after(|node, input| {
            if matches!(input, InputKind::Init(_)) {
                unsay(node, Notice::Ended);
            }
        }),
        breaks(Idle2, "says-nothing-after-an-aborted-turn").after(|node, input| {
            if session_in(input).is_some_and(|session| session.turn_end == Some(TurnEnd::Aborted)) {
                unsay(node, Notice::Idle);
            }
        }),
        breaks(Idle2, "read-in-a-turn-does-not-count-as-reaching").instead(|node, input| {
            let before = node.disk.subscriptions.clone();
            node.take_in(input);
            if matches!(input, InputKind::Read { .. }) {
                node.disk.subscriptions = before;
            }
        }),
        breaks(Idle2, "restart-forgets-that-a-message-reached-its-turn")
            .at_start(|node| node.disk.subscriptions.iter_mut().for_each(|held| held.reach = Reach::NotYet)),
        breaks(Idle2, "restart-begins-the-subscription-again")
            .at_start(|node| node.disk.subscriptions.iter_mut().for_each(|held| held.filed_at = node.now)),
        breaks(Idle2, "expired-wake-drops-its-subscription").after(|node, _| {
            for output in &node.outputs {
                if let Output::Expired { message_id, .. } = output {
                    node.disk.subscriptions.retain(|held| held.message_id != *message_id);
                }
            }
        }),
        breaks(Idle2, "unconfirmed-offer-drops-its-subscription").or(Idle1).after(|node, _| {
            for stored in node.disk.mailbox.values().filter(|it| it.state == MessageState::Unconfirmed) {
                node.disk.subscriptions.retain(|held| held.message_id != stored.message.message_id);
            }
        }),
        breaks(Idle3, "says-idle-for-the-turn-before").seen_in_the_field().flaw(Flaw::SaysIdleAfterAnyTurn),
        breaks(Idle3, "takes-a-busy-door-for-the-messages-turn").instead(|node, input| {
            let places = node.take_answer(input);
            for place in places.iter().filter(|_| door_said(input) == Some(OfferOutcome::Busy)) {
                let id = &node.disk.mailbox[place].message.message_id;
                let own = node.disk.subscriptions.iter_mut().filter(|held| held.message_id == *id);
                own.for_each(|held| held.reach = Reach::Surely);
            }
        }),
    ]
}

fn as_mail() -> Vec<Mutant> {
    vec![
        breaks(Idle4, "refuses-a-notice-for-a-full-queue").flaw(Flaw::LimitsRoomForNotices),
        breaks(Idle4, "refuses-a-long-notice")
            .with(|choices| choices.loud_notices = true)
            .flaw(Flaw::LimitsSizeOfNotices),
        breaks(Idle4, "files-a-notice-on-top-of-its-own").flaw(Flaw::ForgetsOwnNotices),
        breaks(Idle4, "restart-forgets-which-notices-are-filed").at_start(|node| node.disk.noticed.clear()),
        breaks(Idle4, "notices-jump-the-queue")
            .or(Queue2)
            .with(|choices| choices.first = First::Newest)
            .flaw(Flaw::NoticesJumpQueue),
        breaks(Idle4, "notices-never-expire").or(Wake3).before(|node, _| {
            let notices = node.disk.waiting_mut().filter(|stored| stored.message.kind == Kind::Notice);
            notices.for_each(|stored| stored.first_failure = None);
        }),
        breaks(Idle4, "drops-a-notice-that-fails-once").or(Wake2).after(|node, _| {
            node.lose(
                node.waiting_where(|stored| stored.message.kind == Kind::Notice && stored.failures > 0),
            );
        }),
    ]
}

fn unsay(node: &mut Engine, notice: Notice) {
    let due = node.disk.subscriptions.iter_mut().filter(|held| held.outcome == Some(notice));
    due.for_each(|held| held.outcome = None);
}
