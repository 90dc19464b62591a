//! Faults from the mailboxes of coding agents.

use inbox_protocol::open::{
    Address, ExpiryReason, Feature, InputKind, Kind, MessageState, Millis, Notice, OfferOutcome, Rule::*,
    RuleId, SessionId, SessionState, Timestamp, TurnEnd,
};

use crate::{
    mutants::{
        Mutant, breaks,
        helpers::{door_said, read_without, session_in, tool_call},
    },
    node::{
        Engine,
        disk::{Attempt, Place, Reach, StoredMessage},
    },
};

/// How close two events must be to race.
const RACE: Millis = Millis(3_000);
const MAX_DRAFT_WAIT: Millis = Millis(60_000);

pub fn delivery() -> Vec<Mutant> {
    vec![
        // A line reader cuts the record at a Unicode separator: https://github.com/NousResearch/hermes-agent/issues/110915
        breaks(Msg4, "loses-text-with-a-unicode-line-break").or(Queue2).or(Read1).after(|node, _| {
            let split = filed_here(node).filter(|place| {
                node.disk.mailbox[place].message.text.contains(['\u{85}', '\u{2028}', '\u{2029}'])
            });
            node.lose(split);
        }),
        // A report is marked read, unseen, when an idle notice follows it closely: https://github.com/anthropics/claude-code/issues/57487
        breaks(Msg4, "notice-swallows-the-mail-just-before-it").or(Queue2).or(Read1).after(|node, _| {
            let notices = node.waiting_where(|it| it.message.kind == Kind::Notice && is_local(node, it));
            for place in notices {
                let notice = node.disk.mailbox[&place].clone();
                let ahead = node.queued_for(&notice.message.session_id).into_iter().rfind(|&it| it < place);
                let raced = ahead.filter(|ahead| {
                    let mail = &node.disk.mailbox[ahead];
                    mail.message.kind == Kind::Message && notice.filed_at.since(mail.filed_at) <= RACE
                });
                if let Some(raced) = raced
                    && node.first_time(&notice.message.message_id)
                {
                    node.end_wake(raced, MessageState::Read, false);
                }
            }
        }),
        // Mail sent just as a turn ends wakes nobody until more is sent: https://github.com/anthropics/claude-code/issues/83788
        breaks(Msg4, "misses-the-wake-just-after-a-turn").instead(|node, input| {
            let completed = session_in(input)
                .is_some_and(|session| session.turn_end.is_none_or(|end| end == TurnEnd::Completed));
            if let Some(id) = turn_ended(node, input).filter(|_| completed) {
                node.note(id, node.now);
            }
            node.take_in(input);
            let Some(place) = filed_here(node) else { return };
            let id = node.disk.mailbox[&place].message.session_id.clone();
            let queued = node.queued_for(&id);
            let missed = queued == [place]
                && matches!(input, InputKind::Inject { .. })
                && node.is(&id, SessionState::Idle)
                && node.recall::<Timestamp>(&id).is_some_and(|ended| node.now.since(ended) <= RACE);
            node.edit(queued, |stored| stored.held = missed);
        }),
        // Going idle acknowledges mail that was still on its way in: https://github.com/code-yeongyu/oh-my-openagent/pull/5022
        breaks(Msg4, "idle-acknowledges-the-open-offer").or(Msg1).or(Queue2).or(Wake2).or(Read1).instead(
            |node, input| {
                if let Some(id) = turn_ended(node, input) {
                    let open = node.waiting_where(|it| it.in_attempt && it.is_for(&node.local(id)));
                    open.into_iter().for_each(|place| node.append("acknowledged", place));
                }
                let acknowledged: Vec<Place> = node.recall("acknowledged").unwrap_or_default();
                for place in node.take_answer(input).into_iter().filter(|it| acknowledged.contains(it)) {
                    let stored = node.disk.mailbox.get(&place);
                    if stored.is_some_and(|it| it.waits() && it.message.kind == Kind::Message) {
                        node.end_wake(place, MessageState::Delivered, false);
                    }
                }
            },
        ),
        // A delivery is failed for good if a turn began while it was prepared: https://github.com/nightly-labs/openbot/pull/511
        breaks(Wake3, "gives-up-when-a-turn-beats-the-offer").or(Wake1).instead(|node, input| {
            let door = node.answered_by(input).and_then(Attempt::door);
            let beaten = door_said(input) == Some(OfferOutcome::Busy)
                && door.is_some_and(|id| node.is(id, SessionState::Busy));
            for place in node.take_answer(input).into_iter().filter(|_| beaten) {
                node.expire(place, ExpiryReason::Failed);
            }
        }),
        // The inbox is fetched with a limit of the ten newest: https://github.com/Dicklesworthstone/mcp_agent_mail/issues/274
        breaks(Read1, "reads-only-the-ten-newest").instead(|node, input| {
            let InputKind::Read { session_id, .. } = input else { return node.take_in(input) };
            let to = node.local(session_id);
            let unread = node.disk.mailbox.iter().rev().filter(|(_, stored)| stored.is_for(&to));
            let older = unread.skip(10).map(|(&place, _)| place).collect();
            read_without(older, node, input);
        }),
        // Only an agent's first finish is told to the right sender: https://github.com/anthropics/claude-code/issues/81438
        breaks(Idle1, "later-notices-go-to-the-first-subscriber").or(Idle4).or(Msg1).after(|node, _| {
            for index in 0..node.disk.subscriptions.len() {
                let held = node.disk.subscriptions[index].clone();
                if held.receiver.machine == node.machine {
                    let first: Address = node.recall(&held.receiver.session_id).unwrap_or(held.subscriber);
                    node.note(&held.receiver.session_id, &first);
                    node.disk.subscriptions[index].subscriber = first;
                }
            }
        }),
        // A resumed agent finishes by a path that signals nothing: https://github.com/gotgenes/pi-packages/issues/466
        breaks(Idle2, "resumed-session-never-reports-idle").or(Idle1).after(|node, input| {
            let Some(session) = session_in(input) else { return };
            if session.state == SessionState::Ended {
                node.note(&session.session_id, true);
            } else if node.recall(&session.session_id) == Some(true) {
                let receiver = node.local(&session.session_id);
                for held in &mut node.disk.subscriptions {
                    if held.receiver == receiver && held.outcome == Some(Notice::Idle) {
                        (held.outcome, held.reach) = (None, Reach::NotYet);
                    }
                }
            }
        }),
    ]
}

pub fn turns() -> Vec<Mutant> {
    vec![
        // A steer that its turn never took is passed by later mail: https://github.com/openclaw/openclaw/pull/120420
        breaks(RuleId::Steer2, "new-steer-passes-one-left-from-the-last-turn")
            .or(RuleId::Steer1)
            .featuring(&[Feature::Steer])
            .instead(|node, input| {
                if let Some(id) = turn_ended(node, input) {
                    node.note(id, node.steer_mail(id));
                }
                node.take_in(input);
                if let Some(place) = filed_here(node).filter(|place| node.disk.mailbox[place].steers) {
                    let id = node.disk.mailbox[&place].message.session_id.clone();
                    let left: Vec<Place> = node.recall(&id).unwrap_or_default();
                    node.requeue(node.steer_mail(&id).into_iter().filter(|it| left.contains(it)));
                }
            }),
        // Steering sends the message that was queued before it: https://github.com/github/app/issues/430
        breaks(RuleId::Steer1, "steering-sends-the-older-queued-message")
            .or(Queue1)
            .featuring(&[Feature::Steer])
            .instead(|node, input| {
                let older = tool_call(input).filter(|id| !node.has_open_offer(id)).and_then(|id| {
                    let (steer, oldest) = (node.steer_head(id)?, *node.queued_for(id).first()?);
                    let stored = &node.disk.mailbox[&oldest];
                    (oldest < steer && stored.message.kind == Kind::Message && node.is_due(stored))
                        .then_some(oldest)
                });
                match older {
                    Some(place) => node.offer_places(vec![place]),
                    None => node.take_in(input),
                }
            }),
        // A stored "active" outlives a restart, so steers wait for a turn that is over: https://github.com/Th0rgal/sandboxed.sh/pull/561
        breaks(RuleId::Steer2, "steers-into-a-turn-that-ended-while-it-was-down")
            .or(Dur1)
            .or(Wake2)
            .featuring(&[Feature::Steer])
            .after(|node, input| {
                if let Some(session) = session_in(input) {
                    node.note(&session.session_id, session.state == SessionState::Busy);
                }
            })
            .never_attempts(|node, stored| {
                stored.steers && node.recall(&stored.message.session_id) == Some(true)
            }),
        // Held mail is forced onto the line after a minute, typing or not: https://github.com/cluesmith/codev/issues/1313
        breaks(Turn1, "types-over-a-draft-after-a-minute")
            .after(|node, _| {
                for place in behind_drafts(node) {
                    let stored = node.disk.mailbox[&place].clone();
                    let id = &stored.message.session_id;
                    if stored.filed_at + MAX_DRAFT_WAIT <= node.now
                        && node.is(id, SessionState::Idle)
                        && !node.has_open_offer(id)
                        && node.is_due(&stored)
                        && node.first_time(&stored.message.message_id)
                    {
                        node.offer_places(vec![place]);
                    }
                }
            })
            .in_reply(|node, _, reply| {
                let forced = behind_drafts(node).into_iter();
                let times = forced.map(|place| node.disk.mailbox[&place].filed_at + MAX_DRAFT_WAIT);
                reply.next_tick_ms = times.filter(|&at| at > node.now).chain(reply.next_tick_ms).min();
            }),
        // Only Enter clears the flag that says someone is typing: https://github.com/cluesmith/codev/issues/492
        breaks(Turn2, "draft-clears-only-when-a-turn-starts").or(Ac3).before(|node, input| {
            if let InputKind::Session(session) = input
                && session.state != SessionState::Busy
            {
                session.draft |= node.draft_blocks(&session.session_id, Kind::UserTurn);
            }
        }),
    ]
}

fn is_local(node: &Engine, stored: &StoredMessage) -> bool {
    stored.message.machine == node.machine
}

/// The plain message that the current input has queued for a local session.
fn filed_here(node: &Engine) -> Option<Place> {
    node.just_filed().filter(|place| {
        let stored = &node.disk.mailbox[place];
        is_local(node, stored) && stored.message.kind == Kind::Message
    })
}

/// The session whose turn `input`, not yet taken in, ends.
fn turn_ended<'a>(node: &Engine, input: &'a InputKind) -> Option<&'a SessionId> {
    let idle = session_in(input).filter(|session| session.state == SessionState::Idle);
    idle.map(|session| &session.session_id).filter(|id| node.is(id, SessionState::Busy))
}

/// The oldest waiting user turn of each session that has a draft.
fn behind_drafts(node: &Engine) -> Vec<Place> {
    let drafting = node.sessions.values().filter(|session| session.draft);
    let heads = drafting.filter_map(|session| {
        let to = node.local(&session.session_id);
        node.waiting_where(|it| it.is_for(&to) && it.message.kind == Kind::UserTurn).first().copied()
    });
    heads.collect()
}
