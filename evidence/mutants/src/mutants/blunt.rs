//! Mutants that break a clause of a rule at every chance. A scenario that none of a rule's mutants fails has
//! not put that rule to the test. A clause is missing here if another file breaks it just as plainly.

use inbox_protocol::open::{
    CarryOutcome, ExpiryReason, FileOutcome, HeldMessage, IdempotencyStatus, Importance, InputKind, Kind,
    MessageState, Millis, Notice, OfferOutcome, Output, Param, Reason, Receipt, Rule::*, SessionState,
};
use serde_json::json;

use super::{Mutant, breaks, helpers::*};
use crate::node::{Engine, disk::StoredMessage};

pub fn all() -> Vec<Mutant> {
    let groups =
        [every_node(), queue(), modes(), requests(), wake(), reading(), carrier(), notices_and_turns()];
    groups.into_iter().flatten().map(Mutant::blunt).collect()
}

fn every_node() -> Vec<Mutant> {
    vec![
        breaks(Wire1, "dies-of-any-input").dies_of(|_, input| !matches!(input, InputKind::Init(_))),
        breaks(Msg1, "adds-a-message-of-its-own-to-all-mail").in_reply(|node, _, reply| {
            for messages in handed_over(reply) {
                let made_up = messages.first().map(|first| node.new_message(&first.to(), "made up".into()));
                messages.extend(made_up);
            }
        }),
        breaks(Msg1, "offers-all-mail-to-the-wrong-session").or(Wire1).in_reply(|node, _, reply| {
            for output in &mut reply.outputs {
                if let Output::Offer { session_id, .. } = output {
                    let other = node.sessions.keys().find(|other| *other != session_id);
                    *session_id = other.cloned().unwrap_or_else(|| "nobody".into());
                }
            }
        }),
        breaks(Msg1, "offers-every-rejected-text").after(|node, input| {
            if receipts(&mut node.outputs).any(|receipt| !receipt.accepted)
                && let Some(request) = node.request_in(input)
                && request.to.machine == node.machine
                && node.sessions.contains_key(&request.to.session_id)
            {
                let message = node.new_message(&request.to, request.text);
                node.file(message);
            }
        }),
        breaks(Msg2, "hands-every-message-over-twice-at-once").or(Queue2).in_reply(|_, _, reply| {
            handed_over(reply).for_each(|messages| messages.extend_from_within(..));
        }),
        breaks(Msg2, "keeps-offering-mail-that-was-delivered").instead(|node, input| {
            let open = node.answered_by(input).map(|attempt| attempt.places().to_vec()).unwrap_or_default();
            node.take_in_keeping(
                input,
                open.into_iter().filter(|_| door_said(input) == Some(OfferOutcome::Ok)),
            );
        }),
        breaks(Msg3, "changes-every-text").in_reply(|_, _, reply| {
            let requested = every_message(reply).filter(|message| message.kind != Kind::Notice);
            requested.for_each(|message| message.text = format!("{}!", message.text).into());
        }),
        breaks(Msg4, "rejects-every-request")
            .or(Ac4)
            .instead(|node, input| node.reject_if(input, Reason::Unavailable, |_, _| true)),
        breaks(Msg4, "never-offers-waiting-mail")
            .never_attempts(|node, stored| stored.message.machine == node.machine),
        breaks(Msg4, "end-of-any-turn-drops-mail").after(|node, input| {
            if let Some(session) = session_in(input).filter(|session| session.state != SessionState::Busy) {
                node.lose(node.queued_for(&session.session_id));
            }
        }),
    ]
}

fn queue() -> Vec<Mutant> {
    vec![
        breaks(Queue1, "offers-all-mail-as-it-comes").after(|node, _| {
            let fresh = node.waiting_where(|stored| {
                let message = &stored.message;
                message.machine == node.machine
                    && !stored.in_attempt
                    && stored.failures == 0
                    && !node.draft_blocks(&message.session_id, message.kind)
            });
            // Each only once, or a door that says `busy` would be asked for ever.
            for place in fresh {
                if node.first_time(place.0) {
                    node.offer_waiting(place);
                }
            }
        }),
        breaks(Queue1, "offers-again-to-every-door-that-says-busy").after(|node, input| {
            if door_said(input) == Some(OfferOutcome::Busy)
                && let Some(&place) = node.waiting_where(|stored| !stored.in_attempt).first()
                && node.first_time(place.0)
            {
                node.offer_waiting(place);
            }
        }),
        breaks(Queue2, "reverses-every-offer").batching().in_reply(|_, _, reply| {
            for output in &mut reply.outputs {
                if let Output::Offer { messages, .. } = output {
                    messages.reverse();
                }
            }
        }),
        breaks(Queue2, "newest-mail-goes-first").after(|node, _| {
            if let Some(newest) = node.just_filed() {
                let mut older = node.waiting_where(|stored| !stored.in_attempt);
                older.retain(|&place| place != newest);
                node.requeue(older);
            }
        }),
        breaks(Queue2, "attempts-all-mail-behind-a-head").or(Queue1).after(|node, _| {
            let Some(place) = node.just_filed() else { return };
            let stored = &node.disk.mailbox[&place];
            if node.waiting_where(|other| other.is_for(&stored.message.to())).len() == 1 {
                return;
            }
            if stored.message.machine != node.machine {
                node.carry(place);
            } else if node.can_offer(stored) {
                node.offer_waiting(place);
            }
        }),
    ]
}

fn modes() -> Vec<Mutant> {
    vec![
        breaks(Ac1, "says-yes-to-every-request-that-is-too-urgent").after(|node, _| {
            let id = node.new_message(&node.local(&"nobody".into()), "".into()).message_id;
            node.amend_receipts(|receipt| {
                if receipt.reason == Some(Reason::Busy) {
                    (receipt.accepted, receipt.message_id) = (true, Some(id.clone()));
                }
            });
        }),
        breaks(Ac2, "rejects-every-downgrade").before(|_, input| {
            if field(input, "strict").is_null() || field(input, "strict") == false {
                set_field(input, "strict", true);
            }
        }),
        breaks(Ac3, "never-delivers-at-once").instead(|node, input| {
            node.take_in_believing(input, |session| session.state = SessionState::Busy)
        }),
        breaks(Ac4, "rejects-every-after-turn").or(Msg4).instead(|node, input| {
            let queues = field(input, "delivery") == "after_turn";
            node.reject_if(input, Reason::Busy, |_, _| queues);
        }),
        breaks(Ac4, "says-of-every-after-turn-that-it-is-not-queued").after(|node, _| {
            node.amend_receipts(|receipt| {
                if receipt.reason == Some(Reason::Queued) {
                    receipt.queued = Some(false);
                }
            });
        }),
        breaks(Ac5, "gives-every-repeat-a-new-id").after(|node, _| {
            let id = node.new_message(&node.local(&"nobody".into()), "".into()).message_id;
            let repeats = receipts(&mut node.outputs).filter(|receipt| is_repeat(receipt));
            repeats.for_each(|receipt| receipt.message_id = Some(id.clone()));
        }),
        breaks(Ac6, "gives-no-receipts")
            .or(Msg4)
            .in_reply(|_, _, reply| reply.outputs.retain(|output| !matches!(output, Output::Receipt { .. }))),
        breaks(Ac6, "gives-every-receipt-twice").after(|node, _| {
            let given = node.outputs.iter().filter(|output| matches!(output, Output::Receipt { .. }));
            node.outputs.extend(given.cloned().collect::<Vec<_>>());
        }),
        breaks(Ac6, "leaves-the-mode-out-of-every-receipt")
            .after(|node, _| node.amend_receipts(|receipt| receipt.delivery_requested = None)),
        breaks(Door1, "takes-any-answer-to-a-requests-offer-for-ok").or(Msg1).before(|node, input| {
            let undecided = node.answered_by(input).is_some_and(|attempt| attempt.undecided().is_some());
            if let InputKind::OfferResult { outcome, .. } = input
                && undecided
            {
                *outcome = OfferOutcome::Ok;
            }
        }),
        breaks(Door1, "calls-an-ended-session-busy").after(|node, _| {
            node.amend_receipts(|receipt| {
                rename(&mut receipt.reason, Reason::Unavailable, Reason::Busy);
                rename(&mut receipt.reason, Reason::DowngradedUnavailable, Reason::DowngradedBusy);
            });
        }),
    ]
}

fn requests() -> Vec<Mutant> {
    vec![
        breaks(Key2, "repeats-every-rejection").or(Req2).instead(repeat_rejections),
        breaks(Key3, "takes-every-request-for-a-repeat-of-the-first")
            .instead(|node, input| {
                let (InputKind::Inject { call, .. }, Some(request)) = (input, node.request_in(input)) else {
                    return node.take_in(input);
                };
                match node.recall::<Receipt>("first") {
                    Some(first) => {
                        let status = Some(IdempotencyStatus::SkippedDuplicate);
                        let delivery_requested = Some(request.delivery);
                        let receipt = Receipt { idempotency_status: status, delivery_requested, ..first };
                        node.outputs.push(Output::Receipt { call: *call, receipt });
                    }
                    None => node.take_in(input),
                }
            })
            .in_reply(|node, _, reply| {
                if let Some(first) = receipts(&mut reply.outputs).find(|it| it.accepted && !is_repeat(it)) {
                    node.note("first", first);
                }
            }),
        breaks(Req1, "accepts-every-malformed-request").before(|node, input| {
            let malformed = node.request_in(input).is_none();
            if let (InputKind::Inject { request, caller, .. }, true) = (input, malformed)
                && let Some(session) = node.sessions.values().next()
            {
                *request = json!({"session_id": session.session_id, "text": "?", "delivery": "after_turn"});
                *caller = session.owner.clone();
            }
        }),
        breaks(Req2, "takes-text-of-any-size").skewing(Param::MaxTextBytes, 1 << 40),
        breaks(Req2, "gives-the-wrong-reason-for-every-check").or(Key2).after(|node, _| {
            node.amend_receipts(|receipt| match receipt.reason {
                Some(Reason::TooLarge) => receipt.reason = Some(Reason::UnknownSession),
                Some(Reason::InvalidRequest | Reason::UnknownSession | Reason::QueueFull) => {
                    receipt.reason = Some(Reason::TooLarge);
                }
                _ => {}
            });
        }),
        breaks(Req3, "changes-every-source-and-importance").in_reply(|_, _, reply| {
            for message in every_message(reply).filter(|message| message.kind != Kind::Notice) {
                let low = message.importance == Some(Importance::Low);
                message.importance = Some(if low { Importance::High } else { Importance::Low });
                message.source = Some("elsewhere".into());
            }
        }),
        breaks(Auth1, "lets-only-the-owner-send")
            .or(Ac4)
            .or(Carry2)
            .instead(|node, input| node.take_in_believing(input, |session| session.allow.clear())),
    ]
}

/// Answers a request with the rejection that its key last got, if there was one.
fn repeat_rejections(node: &mut Engine, input: &InputKind) {
    let (InputKind::Inject { call, caller, .. }, key) = (input, field(input, KEY)) else {
        return node.take_in(input);
    };
    let scope = json!([caller, field(input, "machine"), field(input, "session_id"), key]).to_string();
    let known = node.disk.keys.iter().any(|used| used.request.key.as_deref() == key.as_str());
    if let Some((reason, request)) = node.recall(&scope).filter(|_| !known).zip(node.request_in(input)) {
        return node.outputs.push(Output::Receipt { call: *call, receipt: request.receipt(reason, None) });
    }
    node.take_in(input);
    let rejection = receipts(&mut node.outputs).find(|receipt| !receipt.accepted).map(|it| it.reason.clone());
    if let Some(reason) = rejection.filter(|_| key.is_string() && !known) {
        node.note(&scope, reason);
    }
}

fn wake() -> Vec<Mutant> {
    vec![
        breaks(Wake1, "counts-no-failure").or(Wake2).or(Wake3).after(|node, _| {
            node.disk.waiting_mut().for_each(|stored| (stored.failures, stored.first_failure) = (0, None));
        }),
        breaks(Wake1, "counts-every-failure-twice").or(Wake2).instead(|node, input| {
            let places = node.take_answer(input);
            let failed = node.waiting_where(|stored| stored.retry_at.is_some());
            places.into_iter().filter(|place| failed.contains(place)).for_each(|place| node.fail(place));
        }),
        breaks(Wake2, "halves-every-wait")
            .instead(|node, input| scale_waits(node, input, |ms| ms.div_ceil(2))),
        breaks(Wake2, "doubles-every-wait").instead(|node, input| scale_waits(node, input, |ms| ms * 2)),
        breaks(Wake3, "expires-on-the-first-failure").after(|node, _| {
            let failed = node.waiting_where(|stored| stored.failures > 0);
            failed.into_iter().for_each(|place| node.expire(place, ExpiryReason::Failed));
        }),
        breaks(Wake4, "announces-every-expiry-twice").after(|node, _| {
            let records = node.outputs.iter().filter(|output| matches!(output, Output::Expired { .. }));
            node.outputs.extend(records.cloned().collect::<Vec<_>>());
        }),
        breaks(Wake4, "goes-on-attempting-expired-mail").after(|node, _| {
            let later = node.now + node.params.last_retry_ms;
            for stored in node.disk.mailbox.values_mut().filter(|stored| stored.expiry.is_some()) {
                *stored = StoredMessage {
                    retry_at: Some(later),
                    ..StoredMessage::new(stored.message.clone(), stored.filed_at)
                };
            }
        }),
        breaks(Clock1, "every-step-back-puts-off-every-wait").after(|node, _| {
            let (now, far) = (node.now, node.params.last_retry_ms + node.params.last_retry_ms);
            if node.recall("clock").is_some_and(|before| now < before) {
                node.disk
                    .waiting_mut()
                    .for_each(|stored| stored.retry_at = stored.retry_at.and(Some(now + far)));
                node.disk.peers.values_mut().for_each(|peer| peer.last_ended = Some(now + far));
            }
            node.note("clock", now);
        }),
        breaks(Dur2, "offers-all-unconfirmed-mail-again").after(|node, _| {
            let unconfirmed =
                node.disk.mailbox.values_mut().filter(|it| it.state == MessageState::Unconfirmed);
            unconfirmed.for_each(|stored| stored.state = MessageState::Waiting);
        }),
        breaks(Dur2, "deletes-all-unconfirmed-mail")
            .or(Read1)
            .after(|node, _| node.disk.mailbox.retain(|_, stored| stored.state != MessageState::Unconfirmed)),
    ]
}

/// Takes `input` in, and changes the length of each wait that this begins.
fn scale_waits(node: &mut Engine, input: &InputKind, scale: fn(u64) -> u64) {
    let before: Vec<_> = node.disk.waiting().map(|(place, stored)| (place, stored.failures)).collect();
    node.take_in(input);
    let now = node.now;
    for (place, stored) in &mut node.disk.mailbox {
        if !before.contains(&(*place, stored.failures)) && stored.waits() {
            stored.retry_at = stored.retry_at.map(|at| now + Millis(scale(at.since(now).0)));
        }
    }
}

fn reading() -> Vec<Mutant> {
    vec![
        breaks(Read1, "read-returns-nothing").after(|node, _| mail(&mut node.outputs).for_each(Vec::clear)),
        breaks(Read1, "read-returns-all-that-is-held").or(Msg1).in_reply(|node, input, reply| {
            if let InputKind::Read { session_id, .. } = input {
                let left =
                    node.disk.mailbox.values().filter(|stored| stored.message.session_id == *session_id);
                mail(&mut reply.outputs)
                    .for_each(|all| all.extend(left.clone().map(|it| it.message.clone())));
            }
        }),
        breaks(Read1, "read-changes-nothing").or(Msg2).instead(|node, input| {
            let is_read = matches!(input, InputKind::Read { .. });
            node.take_in_keeping(
                input,
                Vec::from_iter(node.disk.mailbox.keys().copied().filter(|_| is_read)),
            );
        }),
        breaks(Read1, "inspect-lists-nothing").in_reply(|_, _, reply| listing(reply).for_each(Vec::clear)),
        breaks(Read1, "inspect-gets-every-state-wrong").in_reply(|_, _, reply| {
            for HeldMessage { state, .. } in listing(reply).flatten() {
                *state =
                    if *state == MessageState::Waiting { MessageState::Read } else { MessageState::Waiting };
            }
        }),
    ]
}

fn carrier() -> Vec<Mutant> {
    vec![
        breaks(Carry1, "never-carries").never_attempts(|node, stored| stored.message.machine != node.machine),
        breaks(Carry1, "takes-every-answer-to-a-carry-for-filed").before(|_, input| {
            if let InputKind::CarryResult { outcome, by, .. } = input {
                (*outcome, *by) = (CarryOutcome::Filed, None);
            }
        }),
        breaks(Carry2, "refuses-every-arrival")
            .instead(|node, input| answer_arrivals(FileOutcome::Refused, node, input)),
        breaks(Carry2, "says-filed-and-stores-nothing")
            .instead(|node, input| answer_arrivals(FileOutcome::Filed, node, input)),
        breaks(Carry2, "files-every-copy").or(Msg2).after(|node, _| node.disk.carried_in.clear()),
        breaks(Off1, "takes-offline-for-unreachable").or(Off2).before(|_, input| {
            if let InputKind::CarryResult { outcome: outcome @ CarryOutcome::Offline, .. } = input {
                *outcome = CarryOutcome::Unreachable;
            }
        }),
        breaks(Off1, "fails-for-good-at-the-first-offline")
            .or(Wake3)
            .instead(|node, input| expire_when_offline(ExpiryReason::Failed, node, input)),
        breaks(Off2, "never-probes").never_attempts(|node, stored| node.peer(&stored.message.machine).paced),
        breaks(Off3, "pacing-never-ends").after(|node, _| {
            let offline = node.disk.peers.iter().filter(|(_, peer)| peer.paced).map(|(name, _)| name.clone());
            let mut ever: Vec<_> = node.recall("paced").unwrap_or_default();
            ever.extend(offline.filter(|name| !ever.contains(name)).collect::<Vec<_>>());
            node.disk.peers.iter_mut().for_each(|(name, peer)| peer.paced = ever.contains(name));
            node.note("paced", ever);
        }),
        breaks(Off4, "expires-at-the-first-offline")
            .instead(|node, input| expire_when_offline(ExpiryReason::Offline, node, input)),
    ]
}

/// Gives each arrival this answer, and stores none.
fn answer_arrivals(outcome: FileOutcome, node: &mut Engine, input: &InputKind) {
    match *input {
        InputKind::File { call, .. } => node.outputs.push(Output::FileResult { call, outcome, detail: None }),
        _ => node.take_in(input),
    }
}

fn expire_when_offline(reason: ExpiryReason, node: &mut Engine, input: &InputKind) {
    let places = node.take_answer(input);
    if hub_said(input) == Some(CarryOutcome::Offline) {
        places.into_iter().for_each(|place| node.expire(place, reason));
    }
}

fn notices_and_turns() -> Vec<Mutant> {
    vec![
        breaks(Idle1, "settles-every-subscription-twice").after(|node, _| {
            for held in node.disk.subscriptions.clone() {
                if node.first_time(&held.message_id) {
                    node.disk.subscriptions.push(held);
                }
            }
        }),
        breaks(Idle2, "every-notice-says-the-wrong-thing").in_reply(|node, _, reply| {
            let wrong = |notice| if notice == Notice::Expired { Notice::Ended } else { Notice::Expired };
            for output in &mut reply.outputs {
                if let Output::Noticed { notice, message_id, .. } = output {
                    *notice = wrong(*notice);
                    let own =
                        node.disk.mailbox.values_mut().filter(|it| it.message.message_id == *message_id);
                    own.for_each(|stored| stored.message.notice = Some(*notice));
                }
            }
        }),
        breaks(Idle2, "settles-every-subscription-at-once").after(|node, _| {
            node.disk.subscriptions.iter_mut().for_each(|held| held.outcome = Some(Notice::Expired));
        }),
        breaks(Idle4, "never-sends-a-notice-on")
            .never_attempts(|_, stored| stored.message.kind == Kind::Notice),
        breaks(Idle4, "refuses-every-notice").instead(|node, input| match input {
            InputKind::File { message, .. } if message.kind == Kind::Notice => {
                answer_arrivals(FileOutcome::Refused, node, input);
            }
            _ => node.take_in(input),
        }),
        breaks(Idle4, "files-every-notice").before(|node, _| node.disk.noticed.clear()),
        breaks(Turn2, "never-offers-a-user-turn").never_attempts(|node, stored| {
            stored.message.kind == Kind::UserTurn && stored.message.machine == node.machine
        }),
        breaks(Turn2, "user-turn-takes-all-waiting-mail-along").or(Queue2).in_reply(|node, _, reply| {
            for messages in offered(reply).filter(|messages| messages[0].kind == Kind::UserTurn) {
                let waiting = node.queued_for(&messages[0].session_id);
                messages.extend(waiting.iter().map(|place| node.disk.mailbox[place].message.clone()));
            }
        }),
    ]
}
