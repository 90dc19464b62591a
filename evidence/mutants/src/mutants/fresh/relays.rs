//! Faults from mail and chat relays.

use inbox_protocol::open::{Feature, InputKind, MessageState, OfferOutcome, Rule::*, RuleId};

use crate::{
    mutants::{
        Mutant, breaks,
        helpers::{door_said, every_message},
    },
    node::disk::Attempt,
};

/// The most bytes that one read of a socket gives.
const CHUNK: usize = 64 * 1024;

pub fn arrivals() -> Vec<Mutant> {
    vec![
        // An empty list of allowed parties lets everyone through: https://github.com/Wh1isper/mcp-email-server/issues/247
        breaks(Auth1, "an-empty-allow-list-means-anyone").instead(|node, input| {
            let caller = match input {
                InputKind::Inject { caller, .. } => Some(caller.clone()),
                InputKind::File { message, .. } => message.caller.clone(),
                _ => None,
            };
            node.take_in_believing(input, |session| {
                if session.allow.is_empty() {
                    session.allow.extend(caller.clone());
                }
            });
        }),
        // The allow list is matched against the relay, so a listed sender is blocked: https://github.com/Mnexa-AI/e2a/issues/299
        breaks(Carry2, "looks-for-the-hub-on-the-allow-list").or(Auth1).instead(|node, input| {
            let relayed = matches!(input, InputKind::File { .. });
            node.take_in_believing(input, |session| session.allow.retain(|_| !relayed));
        }),
        // Each chunk of a body is decoded alone, which spoils a character on the seam: https://github.com/framework/the-framework/pull/620
        breaks(Msg3, "decodes-each-chunk-alone").in_reply(|_, _, reply| {
            for message in every_message(reply).filter(|message| message.text.len() > CHUNK) {
                let chunks = message.text.as_bytes().chunks(CHUNK);
                message.text = chunks.map(String::from_utf8_lossy).collect::<String>().into();
            }
        }),
    ]
}

pub fn outbound() -> Vec<Mutant> {
    vec![
        // The limit on a queue does not hold for a bridge that is down: https://github.com/eclipse-mosquitto/mosquitto/issues/1729
        breaks(Req2, "queues-without-limit-for-an-offline-machine").instead(|node, input| {
            let capacity = node.params.queue_capacity;
            if node.request_in(input).is_some_and(|request| node.peer(&request.to.machine).paced) {
                node.params.queue_capacity = u64::MAX;
            }
            node.take_in(input);
            node.params.queue_capacity = capacity;
        }),
        // A send that the backoff stops counts as a new failure, and slides the window: https://github.com/xmreur/prysm/pull/141
        breaks(Off2, "each-send-slides-the-probe-back").or(Carry1).after(|node, input| {
            if matches!(input, InputKind::Inject { .. })
                && let Some(place) = node.just_filed()
                && let Some(peer) = node.disk.peers.get_mut(&node.disk.mailbox[&place].message.machine)
                && peer.paced
            {
                peer.last_ended = Some(node.now);
            }
        }),
        // Mail that was being sent at a crash stays locked by the dead worker: https://github.com/postalserver/postal/issues/1028
        breaks(Dur1, "a-cut-carry-keeps-its-lock").or(Carry1).or(Off2).at_start(|node| {
            node.disk.open.retain(|(_, attempt)| !matches!(attempt, Attempt::Carry { .. }));
        }),
        // An unclear outcome is set aside on a first send, but replayed on a resend: https://github.com/remoteclaw/remoteclaw/pull/3062
        breaks(Dur2, "replays-an-unknown-outcome-of-a-retry").or(Msg2).or(Read1).instead(|node, input| {
            let places = node.take_answer(input);
            node.edit(places, |stored| {
                if door_said(input) == Some(OfferOutcome::Unknown) && stored.failures > 0 {
                    stored.state = MessageState::Waiting;
                }
            });
        }),
        // A bounce that cannot be delivered is tried on past its lifetime: https://github.com/OpenSMTPD/OpenSMTPD/issues/739
        breaks(RuleId::Bounce2, "a-bounce-outlives-its-wake")
            .or(Idle4)
            .or(Wake3)
            .or(Off4)
            .featuring(&[Feature::Bounce])
            .before(|node, _| {
                let bounces = node.waiting_where(|it| node.is_bounce(&it.message));
                node.edit(bounces, |stored| (stored.first_failure, stored.offline_since) = (None, None));
            }),
        // A failure report that fails gets a failure report of its own: https://github.com/bruceg/nullmailer/issues/69
        breaks(RuleId::Bounce1, "reports-the-failure-of-a-failure-report")
            .or(RuleId::Bounce2)
            .or(Idle4)
            .featuring(&[Feature::Bounce])
            .before(|node, _| {
                let bounces = node.waiting_where(|it| node.is_bounce(&it.message));
                node.edit(bounces, |stored| stored.bounce_to = Some(stored.message.to()));
            }),
    ]
}
