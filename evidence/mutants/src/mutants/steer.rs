//! STEER-1 and STEER-2.

use inbox_protocol::open::{
    Feature, InputKind, Kind, Profile, Reply, RuleId, SessionId, SessionState, TurnEnd,
};

use super::{Mutant, breaks, helpers::*};
use crate::{
    choices::Timing,
    node::{Engine, disk::StoredMessage},
};

pub fn all() -> Vec<Mutant> {
    [in_a_turn(), between_turns()].into_iter().flatten().collect()
}

fn in_a_turn() -> Vec<Mutant> {
    let full = |name| breaks(RuleId::Steer1, name).with_every_feature();
    let alone = |name| full(name).declaring(&[Profile::Queue]).featuring(&[Feature::Steer]);
    vec![
        full("ignores-steer").lacking(&[RuleId::Steer1]).after(|node, _| demote(node, |_| true)),
        full("offers-all-steer-mail-as-it-comes").blunt().or(RuleId::Queue1).after(|node, _| {
            if let Some(new) =
                node.just_filed().map(|place| &node.disk.mailbox[&place]).filter(|it| it.steers)
            {
                node.steer(&new.message.session_id.clone());
            }
        }),
        full("tool-call-takes-any-mail").blunt().or(RuleId::Queue1).after(|node, input| {
            if let Some(id) = tool_call(input).filter(|id| !node.has_open_offer(id)) {
                node.offer_places(node.queued_for(id).into_iter().take(1).collect());
            }
        }),
        alone("steers-the-newest-message").or(RuleId::Queue2).instead(|node, input| match tool_call(input) {
            Some(id) => node.offer_places(Vec::from_iter(node.steer_mail(id).pop())),
            None => node.take_in(input),
        }),
        alone("steers-only-once-in-a-turn").instead(|node, input| {
            if session_in(input).is_some_and(|session| session.state == SessionState::Idle) {
                node.disk.notes.clear();
            }
            if tool_call(input).is_none_or(|id| node.steer_head(id).is_none() || node.first_time(id)) {
                node.take_in(input);
            }
        }),
        alone("steer-mail-waits-behind-other-mail").instead(|node, input| {
            steer_unless(node, input, |node, id, _| {
                node.queued_for(id).first() != node.steer_head(id).as_ref()
            });
        }),
        alone("takes-its-slack-before-it-steers").late_by(Timing::LastMoment, 1_000).instead(
            |node, input| {
                steer_unless(node, input, |node, _, head| {
                    node.now.since(head.filed_at) < node.params.slack_ms
                });
            },
        ),
        alone("steer-offer-takes-other-mail-along").or(RuleId::Queue1).in_reply(|node, input, reply| {
            if tool_call(input).is_some() {
                take_along(node, reply, |stored| !stored.steers);
            }
        }),
        alone("tool-call-steers-every-busy-session").or(RuleId::Queue1).after(|node, input| {
            let sessions =
                Vec::from_iter(node.sessions.keys().filter(|_| tool_call(input).is_some()).cloned());
            sessions.iter().for_each(|id| node.steer(id));
        }),
        full("steers-a-user-turn").meeting(Profile::UserTurn).or(RuleId::Queue1).after(|node, input| {
            let Some(id) = tool_call(input).filter(|id| !node.has_open_offer(id)) else { return };
            let is_marked = |place: &_| node.disk.mailbox[place].message.steer();
            let turn =
                node.queued_for(id).into_iter().find(is_marked).filter(|it| !node.disk.mailbox[it].steers);
            node.offer_places(Vec::from_iter(turn));
        }),
        full("draft-holds-up-steering").meeting(Profile::UserTurn).or(RuleId::Turn1).instead(
            |node, input| {
                steer_unless(node, input, |node, id, _| node.draft_blocks(id, Kind::UserTurn));
            },
        ),
        full("does-not-steer-mail-that-was-carried-in").meeting(Profile::Carrier).after(|node, input| {
            if let InputKind::File { message, .. } = input {
                demote(node, |stored| stored.message.message_id == message.message_id);
            }
        }),
        full("arrival-with-a-deadline-does-not-steer").meeting(Feature::Deadline).before(|_, input| {
            if let InputKind::File { message, .. } = input {
                message.set_steer(message.steer() && message.expires_in_ms().is_none());
            }
        }),
        full("does-not-steer-a-downgrade").meeting(Feature::Now).after(|node, input| {
            if field(input, "delivery") != "after_turn" && !matches!(input, InputKind::File { .. }) {
                node.edit(node.just_filed(), |stored| stored.steers = false);
            }
        }),
        full("steers-beside-an-open-offer").meeting(Profile::Wake).or(RuleId::Queue1).instead(
            |node, input| match tool_call(input).filter(|id| node.has_open_offer(id)) {
                Some(id) => node.offer_places(node.steer_mail(id).into_iter().take(1).collect()),
                None => node.take_in(input),
            },
        ),
        full("steering-ignores-the-retry-wait").meeting(Profile::Wake).or(RuleId::Wake2).before(
            |node, input| {
                let head = tool_call(input).and_then(|id| node.steer_head(id));
                node.edit(head, |stored| stored.retry_at = None);
            },
        ),
        full("steers-no-message-that-has-failed")
            .meeting(Profile::Wake)
            .instead(|node, input| steer_unless(node, input, |_, _, head| head.failures > 0)),
        full("restart-makes-steer-mail-ordinary")
            .meeting(Profile::Wake)
            .at_start(|node| demote(node, |_| true)),
        full("withdrawal-makes-the-other-steer-mail-ordinary").meeting(Feature::Cancel).instead(
            |node, input| {
                if let Some((_, gone)) = node.take_cancel(input).filter(|(_, gone)| gone.steers) {
                    demote(node, |stored| stored.is_for(&gone.message.to()));
                }
            },
        ),
    ]
}

fn between_turns() -> Vec<Mutant> {
    let full = |name| breaks(RuleId::Steer2, name).with_every_feature();
    let alone = |name| full(name).declaring(&[Profile::Queue]).featuring(&[Feature::Steer]);
    vec![
        full("offers-steer-mail-only-at-tool-calls").blunt().never_attempts(|_, stored| stored.steers),
        full("end-of-any-turn-drops-steer-mail").blunt().after(|node, input| {
            if let Some(session) = session_in(input).filter(|session| session.state != SessionState::Busy) {
                node.lose(node.steer_mail(&session.session_id));
            }
        }),
        full("flips-steer-in-every-carry").blunt().in_reply(|_, _, reply| {
            let requested = carried(reply).filter(|message| message.kind != Kind::Notice);
            requested.for_each(|message| message.set_steer(!message.steer()));
        }),
        alone("aborted-turn-drops-steer-mail").after(|node, input| {
            if let Some(session) = session_in(input).filter(|it| it.turn_end == Some(TurnEnd::Aborted)) {
                node.lose(node.steer_mail(&session.session_id));
            }
        }),
        alone("steer-mail-for-an-idle-session-waits-for-a-turn").after(|node, input| {
            if node.asks_for(input, SessionState::Idle) {
                node.edit(node.just_filed(), |stored| stored.held = stored.steers);
            }
        }),
        alone("end-of-a-turn-reverses-steer-mail").or(RuleId::Queue2).after(|node, input| {
            if let Some(session) = session_in(input).filter(|session| session.state == SessionState::Idle) {
                node.requeue(node.steer_mail(&session.session_id).into_iter().rev());
            }
        }),
        alone("offer-of-both-lanes-skips-the-head-of-one").or(RuleId::Queue2).in_reply(
            |node, input, reply| {
                for messages in offered(reply).filter(|_| tool_call(input).is_none()) {
                    let other = |stored: &&StoredMessage| stored.steers != messages[0].steer();
                    let waiting = node.queued_for(&messages[0].session_id);
                    let second = waiting.iter().map(|place| &node.disk.mailbox[place]).filter(other).nth(1);
                    messages.extend(second.map(|stored| stored.message.clone()));
                }
            },
        ),
        full("failed-mail-holds-up-steer-mail")
            .meeting(Profile::Wake)
            .never_attempts(|node, stored| stored.steers && other_lane_waits_to_retry(node, stored)),
        full("failed-steer-mail-holds-up-other-mail")
            .meeting(Profile::Wake)
            .or(RuleId::Msg4)
            .never_attempts(|node, stored| !stored.steers && other_lane_waits_to_retry(node, stored)),
        full("ended-session-drops-steer-mail").meeting(Profile::Wake).or(RuleId::Wake1).after(
            |node, input| {
                if let Some(session) =
                    session_in(input).filter(|session| session.state == SessionState::Ended)
                {
                    node.lose(node.steer_mail(&session.session_id));
                }
            },
        ),
        full("steer-mail-takes-a-user-turn-along").meeting(Profile::UserTurn).or(RuleId::Turn2).in_reply(
            |node, input, reply| {
                let steers =
                    offered(reply).any(|messages| messages[0].steer() && messages[0].kind == Kind::Message);
                if steers && session_in(input).is_some_and(|session| !session.draft) {
                    take_along(node, reply, |stored| stored.message.kind == Kind::UserTurn);
                }
            },
        ),
        full("second-carry-drops-steer").meeting(Profile::Carrier).instead(|node, input| {
            let places = node.take_answer(input);
            node.edit(places.into_iter().filter(|_| hub_said(input).is_some()), |it| {
                it.message.set_steer(false)
            });
        }),
    ]
}

/// Moves the steer mail that `test` picks to the ordinary lane.
fn demote(node: &mut Engine, test: impl Fn(&StoredMessage) -> bool) {
    node.disk.waiting_mut().filter(|stored| test(stored)).for_each(|stored| stored.steers = false);
}

/// Takes `input` in, unless it is a tool call at which `test` passes over the oldest steer message.
fn steer_unless(node: &mut Engine, input: &InputKind, test: fn(&Engine, &SessionId, &StoredMessage) -> bool) {
    let head = tool_call(input).and_then(|id| Some((id, node.steer_head(id)?)));
    if !head.is_some_and(|(id, head)| test(node, id, &node.disk.mailbox[&head])) {
        node.take_in(input);
    }
}

/// Adds to each offer the session's oldest waiting message that `test` picks.
fn take_along(node: &Engine, reply: &mut Reply, test: fn(&StoredMessage) -> bool) {
    for messages in offered(reply) {
        let mut waiting =
            node.queued_for(&messages[0].session_id).into_iter().map(|it| &node.disk.mailbox[&it]);
        messages.extend(waiting.find(|stored| test(stored)).map(|stored| stored.message.clone()));
    }
}

/// Whether an older message for the same session, in the other lane, is in a retry wait.
fn other_lane_waits_to_retry(node: &Engine, stored: &StoredMessage) -> bool {
    let mut older = node.disk.waiting().map(|(_, it)| it).take_while(|it| !std::ptr::eq(*it, stored));
    older.any(|it| it.steers != stored.steers && it.is_for(&stored.message.to()) && it.retry_at.is_some())
}
