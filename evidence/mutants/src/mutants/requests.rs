//! REQ-1 to REQ-3, and the well-formed requests that a node wrongly turns away.

use inbox_protocol::open::{Importance, InputKind, Kind, Param, Reason, Rule::*};
use serde_json::Value;

use super::{Mutant, breaks, helpers::*};
use crate::flaw::Flaw;

pub fn all() -> Vec<Mutant> {
    [too_lax(), too_strict(), limits(), passed_on()].into_iter().flatten().collect()
}

fn too_lax() -> Vec<Mutant> {
    vec![
        breaks(Req1, "takes-a-key-of-256-bytes").before(|_, input| {
            edit_field(input, KEY, |key| if key.len() == 256 { cut(key, 255) } else { key.into() });
        }),
        breaks(Req1, "measures-keys-in-characters").before(|_, input| {
            edit_field(input, KEY, |key| if key.chars().count() <= 255 { cut(key, 255) } else { key.into() });
        }),
        breaks(Req1, "takes-an-empty-key-for-none")
            .before(|_, input| drop_field_if(input, KEY, |key| key == "")),
        breaks(Req1, "takes-an-unknown-importance-for-normal").before(|_, input| {
            let unknown = |word: &str| !["low", "normal", "high"].contains(&word);
            drop_field_if(input, "importance", |value| value.as_str().is_some_and(unknown));
        }),
        breaks(Req1, "takes-a-mistyped-strict-for-false")
            .before(|_, input| drop_field_if(input, "strict", |strict| !strict.is_boolean())),
        breaks(Req1, "takes-the-kind-notice")
            .before(|_, input| drop_field_if(input, "kind", |kind| kind == "notice")),
        breaks(Req1, "takes-a-mode-in-any-case")
            .before(|_, input| edit_field(input, "delivery", str::to_lowercase)),
        breaks(Req1, "takes-a-subscription-without-from").before(|_, input| {
            if field(input, "from").is_null() {
                drop_field_if(input, "notify_when_idle", |notify| notify == true);
            }
        }),
    ]
}

fn too_strict() -> Vec<Mutant> {
    // Which rule a wrong rejection breaks depends on the mode of the request.
    let rejects = |name| breaks(Ac4, name).or(Ac2).or(Ac3).or(Msg4);
    vec![
        rejects("rejects-text-at-the-limit").skewing(Param::MaxTextBytes, -1),
        rejects("is-full-one-message-early").skewing(Param::QueueCapacity, -1),
        rejects("rejects-a-key-of-255-bytes").instead(|node, input| {
            let longest = field(input, KEY).as_str().is_some_and(|key| key.len() == 255);
            node.reject_if(input, Reason::InvalidRequest, |_, _| longest);
        }),
        rejects("rejects-null-fields").instead(|node, input| {
            let nulls = fields(input).any(|(_, value)| value.is_null());
            node.reject_if(input, Reason::InvalidRequest, |_, _| nulls);
        }),
        rejects("rejects-unknown-fields").instead(|node, input| {
            let known = "session_id text delivery strict idempotency_key source importance machine kind \
                         notify_when_idle from";
            let unknown = fields(input).any(|(name, _)| !known.split(' ').any(|known| known == name));
            node.reject_if(input, Reason::InvalidRequest, |_, _| unknown);
        }),
        rejects("rejects-blank-text").instead(|node, input| {
            node.reject_if(input, Reason::InvalidRequest, |_, request| request.text.trim().is_empty());
        }),
        rejects("expired-mail-takes-up-room").instead(|node, input| {
            let queues = field(input, "delivery") == "after_turn" && field(input, KEY).is_null();
            node.reject_if(input, Reason::QueueFull, |node, request| {
                let held = node.disk.mailbox.values().filter(|stored| stored.is_for(&request.to));
                queues && held.count() as u64 >= node.params.queue_capacity
            });
        }),
        rejects("sessions-share-one-capacity").instead(|node, input| {
            let queues = field(input, "delivery") == "after_turn" && field(input, KEY).is_null();
            node.reject_if(input, Reason::QueueFull, |node, _| {
                queues && node.disk.waiting().count() as u64 >= node.params.queue_capacity
            });
        }),
    ]
}

fn limits() -> Vec<Mutant> {
    vec![
        breaks(Req2, "has-no-capacity").flaw(Flaw::IgnoresCapacity),
        breaks(Req2, "is-full-one-message-late").skewing(Param::QueueCapacity, 1),
        breaks(Req2, "mail-in-an-attempt-takes-no-room").flaw(Flaw::OpenMailTakesNoRoom),
        breaks(Req2, "user-turns-behind-a-draft-take-no-room").flaw(Flaw::BlockedUserTurnsTakeNoRoom),
        breaks(Req2, "takes-text-a-byte-over-the-limit").skewing(Param::MaxTextBytes, 1),
        breaks(Req2, "measures-text-in-characters").flaw(Flaw::MeasuresTextInCharacters),
        breaks(Req2, "checks-the-session-before-the-size").flaw(Flaw::ChecksSessionBeforeSize),
        breaks(Req2, "does-not-check-capacity-after-the-door").instead(|node, input| {
            let declared = node.params.queue_capacity;
            if door_said(input).is_some() {
                node.params.queue_capacity = u64::MAX;
            }
            node.take_in(input);
            node.params.queue_capacity = declared;
        }),
    ]
}

fn passed_on() -> Vec<Mutant> {
    vec![
        breaks(Req3, "carry-resets-the-source").in_reply(|_, _, reply| {
            let requested = carried(reply).filter(|message| message.kind != Kind::Notice);
            requested.for_each(|message| message.source = Some("external_inbox".into()));
        }),
        breaks(Req3, "restart-resets-importance").at_start(|node| {
            let requested =
                node.disk.mailbox.values_mut().filter(|stored| stored.message.kind != Kind::Notice);
            requested.for_each(|stored| stored.message.importance = Some(Importance::Normal));
        }),
        breaks(Req3, "offers-all-mail-as-the-owners").in_reply(|node, _, reply| {
            for message in offered(reply).flatten().filter(|message| message.kind != Kind::Notice) {
                message.caller = node.sessions.get(&message.session_id).map(|session| session.owner.clone());
            }
        }),
        breaks(Req3, "read-calls-a-user-turn-a-message").after(|node, _| {
            let turns = mail(&mut node.outputs).flatten().filter(|message| message.kind == Kind::UserTurn);
            turns.for_each(|message| message.kind = Kind::Message);
        }),
    ]
}

fn fields(input: &InputKind) -> impl Iterator<Item = (&String, &Value)> {
    let request = if let InputKind::Inject { request, .. } = input { request.as_object() } else { None };
    request.into_iter().flatten()
}
