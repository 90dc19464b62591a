//! QUEUE-1 to QUEUE-3.

use inbox_protocol::open::{CarryOutcome, InputKind, OfferOutcome, Profile, Rule::*, SessionState};

use super::{Mutant, breaks, helpers::*};
use crate::{
    choices::{First, Timing},
    flaw::Flaw,
    node::Engine,
};

pub fn all() -> Vec<Mutant> {
    vec![
        breaks(Queue1, "tool-call-releases-mail").seen_in_the_field().after(offer_after_tool_call),
        breaks(Queue1, "queue-node-releases-mail-at-a-tool-call")
            .declaring(&[Profile::Queue])
            .after(offer_after_tool_call),
        breaks(Queue1, "opens-an-offer-for-each-lane").flaw(Flaw::OverlapsOffers),
        breaks(Queue1, "now-overlooks-an-open-offer").or(Ac1).or(Ac2).flaw(Flaw::NowIgnoresOpenOffer),
        breaks(Queue1, "takes-a-session-for-idle-after-ok")
            .instead(|node, input| node.learn_nothing_from(OfferOutcome::Ok, input)),
        breaks(Queue1, "takes-a-session-for-idle-after-unknown")
            .instead(|node, input| node.learn_nothing_from(OfferOutcome::Unknown, input)),
        breaks(Queue1, "start-takes-busy-sessions-for-idle").at_start(|node| {
            if !node.disk.mailbox.is_empty() {
                let busy = node.sessions.values_mut().filter(|session| session.state == SessionState::Busy);
                busy.for_each(|session| session.state = SessionState::Idle);
            }
        }),
        breaks(Queue1, "second-busy-ends-the-turn").before(|node, input| {
            if let InputKind::Session(session) = input
                && session.state == SessionState::Busy
                && node.sessions.get(&session.session_id).is_some_and(|known| known.draft != session.draft)
                && node.is(&session.session_id, SessionState::Busy)
            {
                session.state = SessionState::Idle;
            }
        }),
        breaks(Queue1, "failed-offer-forgets-a-turn-that-began-meanwhile").instead(|node, input| {
            let door = node.answered_by(input).and_then(|attempt| attempt.door()).cloned();
            let busy = door.filter(|id| node.is(id, SessionState::Busy));
            node.take_in(input);
            if let Some(id) = busy.filter(|_| door_said(input) == Some(OfferOutcome::Failed)) {
                node.sessions.entry(id).and_modify(|session| session.state = SessionState::Idle);
            }
        }),
        breaks(Queue2, "new-mail-overtakes-mail-that-waits-for-a-poll")
            .seen_in_the_field()
            .late_by(Timing::Polling, 250)
            .after(|node, _| {
                let Some(place) = node.just_filed() else { return };
                let stored = &node.disk.mailbox[&place];
                let has_failed = |place| node.disk.mailbox[&place].failures > 0;
                if stored.message.machine == node.machine
                    && node.can_offer(stored)
                    && !node.queued_for(&stored.message.session_id).into_iter().any(has_failed)
                {
                    node.offer_waiting(place);
                }
            }),
        breaks(Queue2, "batch-skips-the-second-message").batching().flaw(Flaw::BatchesWithAGap),
        breaks(Queue2, "batch-has-its-tail-reversed")
            .batching()
            .in_reply(|_, _, reply| offered(reply).for_each(|messages| messages[1..].reverse())),
        breaks(Queue2, "overtakes-a-head-that-waits-to-retry").flaw(Flaw::OvertakesFailedHead),
        breaks(Queue2, "carries-behind-an-open-carry").flaw(Flaw::PipelinesCarries),
        breaks(Queue2, "high-importance-jumps-the-queue")
            .with(|choices| choices.first = First::Newest)
            .flaw(Flaw::ImportantMailJumpsQueue),
        breaks(Queue2, "busy-door-sends-mail-to-the-back").instead(|node, input| {
            let places = node.take_answer(input);
            if door_said(input) == Some(OfferOutcome::Busy) {
                node.requeue(places);
            }
        }),
        breaks(Queue2, "unreachable-sends-mail-to-the-back").instead(|node, input| {
            let places = node.take_answer(input);
            if hub_said(input) == Some(CarryOutcome::Unreachable) {
                node.requeue(places);
            }
        }),
        breaks(Queue2, "restart-sorts-mail-by-id-as-text").at_start(|node| {
            let mut places = node.waiting_where(|stored| !stored.in_attempt);
            places.sort_by_key(|place| node.disk.mailbox[place].message.message_id.clone());
            node.requeue(places);
        }),
        breaks(Queue2, "orders-mail-by-the-wall-clock").after(|node, _| {
            if node.just_filed().is_some() {
                node.requeue(node.waiting_where(|stored| stored.filed_at > node.now && !stored.in_attempt));
            }
        }),
        breaks(Queue3, "holds-mail-after-an-aborted-turn").flaw(Flaw::HoldsMailAfterAbort),
        breaks(Queue3, "holds-mail-after-a-failed-turn").flaw(Flaw::HoldsMailAfterError),
    ]
}

fn offer_after_tool_call(node: &mut Engine, input: &InputKind) {
    if let InputKind::ToolCall { session_id } = input
        && let Some(&head) = node.queued_for(session_id).first()
    {
        node.offer_waiting(head);
    }
}
