//! AC-1 to AC-4, AC-6 and DOOR-1.

use inbox_protocol::open::{
    DeliveryEffective, DeliveryRequested, IdempotencyStatus, InputKind, OfferOutcome, Output, Profile,
    Reason, Rule::*, SessionState,
};

use super::{Mutant, breaks, helpers::*};
use crate::{
    flaw::Flaw,
    node::{Engine, disk::Attempt},
};

pub fn all() -> Vec<Mutant> {
    [modes(), fields(), doors()].into_iter().flatten().collect()
}

fn modes() -> Vec<Mutant> {
    vec![
        breaks(Ac1, "calls-a-busy-session-unavailable").pure().after(|node, input| {
            if node.asks_for(input, SessionState::Busy) {
                node.amend_receipts(|receipt| rename(&mut receipt.reason, Reason::Busy, Reason::Unavailable));
            }
        }),
        breaks(Ac1, "downgrades-strict-now-while-busy").before(|node, input| {
            if node.asks_for(input, SessionState::Busy) && field(input, KEY).is_null() {
                set_field(input, "strict", false);
            }
        }),
        breaks(Ac2, "does-not-flag-a-downgrade").pure().after(|node, input| {
            if node.asks_for(input, SessionState::Busy) {
                node.amend_receipts(|receipt| receipt.downgraded = Some(false));
            }
        }),
        breaks(Ac2, "rejects-now-while-busy-if-mail-waits").instead(|node, input| {
            let busy = node.asks_for(input, SessionState::Busy);
            node.reject_if(input, Reason::Busy, |node, request| {
                let now = request.delivery == DeliveryRequested::Now;
                busy && now && request.key.is_none() && !node.queued_for(&request.to.session_id).is_empty()
            });
        }),
        breaks(Ac3, "reports-now-as-after-turn").pure().after(|node, _| {
            node.amend_receipts(|receipt| {
                if receipt.reason == Some(Reason::Delivered) {
                    receipt.delivery_effective = Some(DeliveryEffective::AfterTurn);
                }
            });
        }),
        breaks(Ac3, "now-waits-behind-mail").flaw(Flaw::NowWaitsBehindMail),
        breaks(Ac3, "now-takes-waiting-mail-along").in_reply(|node, input, reply| {
            if node.request_in(input).is_some_and(|request| request.delivery != DeliveryRequested::AfterTurn)
            {
                for messages in offered(reply) {
                    let waiting = node.queued_for(&messages[0].session_id);
                    messages.extend(waiting.iter().map(|place| node.disk.mailbox[place].message.clone()));
                }
            }
        }),
        breaks(Ac3, "full-queue-turns-away-immediate-mail").or(Req2).instead(|node, input| {
            let idle = node.asks_for(input, SessionState::Idle);
            node.reject_if(input, Reason::QueueFull, |node, request| {
                idle && request.key.is_none() && node.is_full(&request.to)
            });
        }),
        breaks(Ac3, "runtime-queues-now-for-an-idle-session")
            .declaring(&[Profile::Queue, Profile::Inbox])
            .instead(|node, input| {
                let lenient = field(input, "delivery") == "now" && field(input, "strict") != true;
                node.take_in_believing(input, |session| {
                    if lenient {
                        session.state = SessionState::Busy;
                    }
                });
            }),
        breaks(Ac4, "says-not-queued-to-an-idle-session").pure().after(|node, input| {
            if node.asks_for(input, SessionState::Idle) && field(input, "delivery") == "after_turn" {
                node.amend_receipts(|receipt| receipt.queued = Some(false));
            }
        }),
        breaks(Ac4, "rejects-after-turn-for-an-ended-session").instead(|node, input| {
            let ended = node.asks_for(input, SessionState::Ended) && field(input, "delivery") == "after_turn";
            node.reject_if(input, Reason::Unavailable, |_, request| ended && request.key.is_none());
        }),
        breaks(Ac4, "calls-remote-after-turn-a-downgrade").after(|node, input| {
            if node.request_in(input).is_some_and(|request| request.to.machine != node.machine) {
                node.amend_receipts(|receipt| {
                    rename(&mut receipt.reason, Reason::Queued, Reason::DowngradedRemote);
                    receipt.downgraded = Some(receipt.accepted);
                });
            }
        }),
    ]
}

fn fields() -> Vec<Mutant> {
    vec![
        breaks(Ac6, "leaves-the-mode-out-of-a-malformed-requests-receipt").pure().after(|node, _| {
            node.amend_receipts(|receipt| {
                if receipt.reason == Some(Reason::InvalidRequest) {
                    receipt.delivery_requested = Some(DeliveryRequested::Unknown);
                }
            });
        }),
        breaks(Ac6, "leaves-a-field-out-of-too-large").after(|node, _| {
            node.amend_receipts(|receipt| {
                if receipt.reason == Some(Reason::TooLarge) {
                    receipt.downgraded = None;
                }
            });
        }),
        breaks(Ac6, "says-a-rejected-request-had-no-key").after(|node, _| {
            node.amend_receipts(|receipt| {
                if receipt.reason == Some(Reason::UnknownSession) {
                    receipt.idempotency_status = Some(IdempotencyStatus::None);
                }
            });
        }),
        breaks(Ac6, "calls-a-remote-session-busy").after(|node, _| {
            node.amend_receipts(|receipt| rename(&mut receipt.reason, Reason::Remote, Reason::Busy));
        }),
        breaks(Ac6, "gives-two-receipts-when-the-door-fails").after(|node, input| {
            if door_said(input) == Some(OfferOutcome::Failed) {
                let first = node.outputs.iter().find(|output| matches!(output, Output::Receipt { .. }));
                node.outputs.extend(first.cloned());
            }
        }),
        breaks(Ac6, "never-answers-a-repeat-that-waits").after(|node, _| node.repeats.clear()),
        breaks(Ac6, "machines-make-the-same-ids").flaw(Flaw::IdsOmitTheMachine),
        breaks(Ac6, "restart-reuses-ids-if-nothing-is-held").at_start(|node| {
            if node.disk.mailbox.is_empty() {
                node.disk.ids_made = 0;
            }
        }),
    ]
}

fn doors() -> Vec<Mutant> {
    vec![
        breaks(Door1, "calls-a-busy-door-unavailable").flaw(Flaw::BusyDoorIsUnavailable),
        breaks(Door1, "does-not-count-a-requests-own-failure").or(Wake2).flaw(Flaw::OwnOfferIsNotCounted),
        breaks(Door1, "counts-a-failure-at-a-door-that-it-skipped")
            .or(Msg4)
            .with(|choices| choices.skips_ended_door = true)
            .after(|node, input| {
                if let Some(place) = node.just_filed()
                    && node.asks_for(input, SessionState::Ended)
                    && field(input, "delivery") == "now"
                {
                    node.fail(place);
                }
            }),
        breaks(Door1, "forgets-strict-once-the-door-is-tried").after(forget_strict),
    ]
}

fn forget_strict(node: &mut Engine, _: &InputKind) {
    for (_, attempt) in &mut node.disk.open {
        if let Attempt::Undecided(open) = attempt {
            open.asked.request.strict &= open.asked.request.key.is_some();
        }
    }
}
