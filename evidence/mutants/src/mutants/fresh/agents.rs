//! Faults from the mailboxes of coding agents.

use inbox_protocol::open::{
    DeliveryRequested, Feature, InputKind, Kind, MessageState, Notice, OfferOutcome, Profile, Rule::*,
    RuleId, SessionId, SessionState, TurnEnd,
};

use crate::{
    mutants::{
        Mutant, breaks,
        helpers::{door_said, field, offered, session_in, tool_call},
    },
    node::{
        Engine,
        disk::{Place, StoredMessage},
    },
};

pub fn delivery() -> Vec<Mutant> {
    vec![
        // A queue drains into whichever idle session was last in use: https://github.com/openchamber/openchamber/issues/1060
        breaks(Msg1, "drains-into-the-session-last-written-to").instead(|node, input| {
            let ended = turn_ended(node, input);
            node.take_in(input);
            if let Some(request) = node.request_in(input).filter(|it| it.to.machine == node.machine) {
                node.note("selected", request.to.session_id);
            }
            let (Some(id), Some(selected)) = (ended, node.recall::<SessionId>("selected")) else { return };
            let is_free = node.is(&selected, SessionState::Idle)
                && !node.has_open_offer(&selected)
                && node.queued_for(&selected).is_empty();
            let head = node.queued_for(id).first().copied().filter(|head| {
                let stored = &node.disk.mailbox[head];
                is_free && stored.message.kind == Kind::Message && node.is_due(stored)
            });
            node.edit(head, |stored| stored.message.session_id = selected.clone());
        }),
        // A message for a busy session is neither queued nor turned down: https://github.com/agentscope-ai/QwenPaw/issues/5995
        breaks(Ac2, "now-to-a-busy-session-leaves-no-trace")
            .or(Ac6)
            .declaring(&[Profile::Queue])
            .featuring(&[Feature::Now, Feature::Receipts])
            .instead(|node, input| {
                if field(input, "delivery") != "now" || !node.asks_for(input, SessionState::Busy) {
                    node.take_in(input);
                }
            }),
        // Messages that are collected into one turn all run under one sender: https://github.com/openclaw/openclaw/pull/66024
        breaks(Req3, "collected-mail-takes-the-last-caller").batching().in_reply(|_, _, reply| {
            for messages in offered(reply) {
                let mut mail = messages.iter_mut().filter(|message| message.kind == Kind::Message);
                let Some(last) = mail.next_back() else { continue };
                mail.for_each(|message| message.caller = last.caller.clone());
            }
        }),
        // A look at the inbox that should change nothing marks it read: https://github.com/Dicklesworthstone/mcp_agent_mail_rust/issues/207
        breaks(Read1, "peeking-consumes-the-inbox").or(Msg4).or(Queue2).or(Wake2).in_reply(
            |node, input, _| {
                if matches!(input, InputKind::Inspect { .. }) {
                    for place in node.waiting_where(|it| is_queued_here(node, it, Kind::Message)) {
                        node.end_wake(place, MessageState::Read, false);
                    }
                }
            },
        ),
        // A remote sender's address shrinks to a name that a local agent has too: https://github.com/Lingtai-AI/lingtai-kernel/issues/145
        breaks(RuleId::From1, "takes-a-remote-sender-for-its-local-namesake")
            .featuring(&[Feature::Sender])
            .before(|node, input| {
                if let InputKind::File { message, .. } = input
                    && let Some(from) = message.sender()
                    && node.sessions.contains_key(&from.session_id)
                {
                    message.set_sender(Some(node.local(&from.session_id)));
                }
            }),
        // Notices that land while an earlier one is being worked on are dropped: https://github.com/anthropics/claude-code/issues/87675
        breaks(Idle4, "drops-notices-during-the-turn-of-a-notice").or(Msg4).or(Queue2).or(Read1).instead(
            |node, input| {
                let mut raced = node.waiting_where(|it| is_queued_here(node, it, Kind::Notice));
                raced.retain(|place| {
                    let began = node.recall::<Place>(&node.disk.mailbox[place].message.session_id);
                    began.is_some_and(|began| *place > began)
                });
                node.lose(raced);
                if door_said(input) == Some(OfferOutcome::Ok)
                    && let Some(place) = node.answered_by(input).and_then(|it| it.places().first())
                    && node.disk.mailbox[place].message.kind == Kind::Notice
                {
                    let id = node.disk.mailbox[place].message.session_id.clone();
                    node.note(&id, Place(node.disk.places_taken));
                }
                node.take_in(input);
                for session in node.sessions.values().filter(|it| it.state != SessionState::Busy) {
                    node.disk.notes.remove(session.session_id.as_str());
                }
            },
        ),
        // A new watcher spends its notice on the error of an earlier turn: https://github.com/getpaseo/paseo/pull/4655
        breaks(Idle2, "an-earlier-error-settles-a-new-subscription").after(|node, input| {
            if let Some(session) = session_in(input) {
                node.note(&session.session_id, session.turn_end == Some(TurnEnd::Error));
            }
            let Some(place) = node.just_filed() else { return };
            let message = node.disk.mailbox[&place].message.clone();
            if message.machine == node.machine
                && node.is(&message.session_id, SessionState::Idle)
                && node.recall(&message.session_id) == Some(true)
            {
                let own = node.disk.subscriptions.iter_mut().filter(|it| it.message_id == message.message_id);
                own.for_each(|held| held.outcome = Some(Notice::Idle));
            }
        }),
    ]
}

pub fn turns() -> Vec<Mutant> {
    vec![
        // The turn ends while a steer is under way, and the idle drain sends it too: https://github.com/utensils/claudette/pull/629
        breaks(Queue1, "idle-drain-repeats-an-unanswered-steer")
            .or(Queue2)
            .or(Msg2)
            .or(RuleId::Steer2)
            .featuring(&[Feature::Steer])
            .instead(|node, input| {
                let ended = turn_ended(node, input);
                node.take_in(input);
                if let Some(id) = ended {
                    let to = node.local(id);
                    node.offer_places(node.waiting_where(|it| it.steers && it.in_attempt && it.is_for(&to)));
                }
            }),
        // Mail that came through the broker is kept until the receiver is idle: https://github.com/nicobailon/pi-intercom/pull/87
        breaks(RuleId::Steer1, "relayed-steer-waits-for-idle").featuring(&[Feature::Steer]).instead(
            |node, input| {
                let head = tool_call(input).and_then(|id| node.steer_head(id));
                let id = head.map(|head| &node.disk.mailbox[&head].message.message_id);
                if !id.is_some_and(|id| node.disk.carried_in.contains_key(id)) {
                    node.take_in(input);
                }
            },
        ),
        // A steer that was deleted still arrives, as a follow-up: https://github.com/can1357/oh-my-pi/pull/11872
        breaks(RuleId::Cancel2, "deleted-steer-comes-as-a-follow-up")
            .featuring(&[Feature::Steer, Feature::Cancel])
            .instead(|node, input| {
                if let Some((place, stored)) =
                    node.take_cancel(input).filter(|(_, it)| it.steers && it.waits())
                {
                    node.disk.mailbox.insert(place, StoredMessage { steers: false, ..stored });
                }
            }),
        // The wake after a restart takes a path that has no check for a draft: https://github.com/agent-of-empires/agent-of-empires/pull/3161
        breaks(Turn1, "wake-at-a-start-skips-the-draft-check").or(Dur1).after(|node, input| {
            let InputKind::Init(init) = input else { return };
            for session in init.sessions.iter().filter(|it| it.draft && it.state == SessionState::Idle) {
                let mut queued = node.queued_for(&session.session_id).into_iter();
                let head = queued.find(|place| node.disk.mailbox[place].message.kind == Kind::UserTurn);
                if let Some(head) = head.filter(|head| node.is_due(&node.disk.mailbox[head])) {
                    node.offer_places(vec![head]);
                }
            }
        }),
        // A direct send asks whether the session is blocked, but not whether someone types: https://github.com/Untrivial-ai/agent-orchestrator/issues/5711
        breaks(Turn1, "direct-send-joins-the-draft").or(Ac1).or(Ac2).instead(|node, input| {
            let urgent = node.request_in(input).is_some_and(|it| it.delivery != DeliveryRequested::AfterTurn);
            node.take_in_believing(input, |session| session.draft &= !urgent);
        }),
    ]
}

/// Whether it is of this kind, for a local session, and in no attempt.
fn is_queued_here(node: &Engine, stored: &StoredMessage, kind: Kind) -> bool {
    stored.message.machine == node.machine && stored.message.kind == kind && !stored.in_attempt
}

/// The session whose turn `input`, not yet taken in, ends.
fn turn_ended<'a>(node: &Engine, input: &'a InputKind) -> Option<&'a SessionId> {
    let idle = session_in(input).filter(|session| session.state == SessionState::Idle);
    idle.map(|session| &session.session_id).filter(|id| node.is(id, SessionState::Busy))
}
