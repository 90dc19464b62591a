//! The rules of `inbox` on nodes that have only parts of it. Without `receipts`, only behaviour shows the fault.

use inbox_protocol::open::{
    Feature::{self, *},
    InputKind, Param, Profile, Reason, RuleId, SessionState,
};
use serde_json::{Value, json};

use super::{Mutant, absent::ignore_key, breaks, helpers::*};
use crate::{
    choices::Timing,
    node::{Engine, disk::UsedKey, request::Request},
};

pub fn all() -> Vec<Mutant> {
    [modes(), keys(), checks()].into_iter().flatten().collect()
}

/// A node with `queue` and these features, whose receipts say no more than they must.
fn part(rule: RuleId, features: &[Feature], name: &str) -> Mutant {
    breaks(rule, name).declaring(&[Profile::Queue]).featuring(features).with(|choices| choices.bare = true)
}

fn modes() -> Vec<Mutant> {
    vec![
        part(RuleId::Ac1, &[Immediate], "part-queues-immediate-while-busy").before(|node, input| {
            if node.asks_for(input, SessionState::Busy) {
                set_field(input, "delivery", "after_turn");
            }
        }),
        part(RuleId::Ac1, &[Immediate], "part-rejects-immediate-and-delivers-it-later")
            .or(RuleId::Msg1)
            .after(|node, input| {
                if receipts(&mut node.outputs).any(|receipt| !receipt.accepted) {
                    file_anyway(node, input);
                }
            }),
        part(RuleId::Ac1, &[Immediate, Now], "part-ignores-strict")
            .before(|_, input| set_field(input, "strict", false)),
        part(RuleId::Ac2, &[Now], "part-rejects-now-while-busy")
            .before(|_, input| set_field(input, "strict", true)),
        part(RuleId::Ac2, &[Now], "part-accepts-now-while-busy-and-drops-it").or(RuleId::Msg4).after(
            |node, input| {
                node.lose(node.just_filed().filter(|_| field(input, "delivery") == "now"));
            },
        ),
        part(RuleId::Ac3, &[Immediate], "part-rejects-immediate-while-idle").instead(|node, input| {
            node.take_in_believing(input, |session| session.state = SessionState::Busy)
        }),
        part(RuleId::Ac3, &[Now], "part-queues-now-until-its-next-poll")
            .late_by(Timing::LastMoment, 1_000)
            .before(|_, input| set_field(input, "delivery", "after_turn")),
        part(RuleId::Ac4, &[Immediate], "part-rejects-after-turn-while-busy").before(|node, input| {
            if node.asks_for(input, SessionState::Busy) {
                set_field(input, "delivery", "immediate");
            }
        }),
        part(RuleId::Ac6, &[Receipts], "part-leaves-the-key-status-out-of-receipts")
            .after(|node, _| node.amend_receipts(|receipt| receipt.idempotency_status = None)),
    ]
}

fn keys() -> Vec<Mutant> {
    let rejecting = |rule, name| part(rule, &[Keys], name).with(|choices| choices.rejects_repeats = true);
    vec![
        part(RuleId::Ac5, &[Keys], "part-ignores-keys")
            .lacking(&[RuleId::Ac5, RuleId::Key1])
            .before(ignore_key),
        part(RuleId::Ac5, &[Keys], "part-accepts-a-repeat-under-a-new-id").after(|node, _| {
            let id = node.new_message(&node.local(&"nobody".into()), "".into()).message_id;
            receipts(&mut node.outputs)
                .filter(|it| is_repeat(it))
                .for_each(|it| it.message_id = Some(id.clone()));
        }),
        rejecting(RuleId::Ac5, "part-rejects-a-repeat-and-delivers-it").or(RuleId::Msg1).after(
            |node, input| {
                if receipts(&mut node.outputs).any(|receipt| is_repeat(receipt)) {
                    file_anyway(node, input);
                }
            },
        ),
        rejecting(RuleId::Ac5, "part-forgets-a-key-once-its-mail-is-delivered").after(|node, _| {
            let mailbox = &node.disk.mailbox;
            node.disk.keys.retain(|used| used.place.is_some_and(|place| mailbox.contains_key(&place)));
        }),
        part(RuleId::Key1, &[Keys], "part-takes-another-text-for-a-repeat").before(|node, input| {
            repeat_first(node, input, "text", |first| json!(first.text));
        }),
        part(RuleId::Key1, &[Keys, Steer], "part-does-not-compare-steer").before(|node, input| {
            repeat_first(node, input, "steer", |first| json!(first.steer));
        }),
        breaks(RuleId::Key1, "does-not-compare-deadlines").with_every_feature().before(|node, input| {
            repeat_first(node, input, "expires_in_ms", |first| json!(first.expires_in));
        }),
        part(RuleId::Key2, &[Keys, Immediate], "part-rejection-uses-up-the-key").instead(|node, input| {
            let scope = format!("{} {}", field(input, "session_id"), field(input, KEY));
            let keyed = node.request_in(input).is_some_and(|request| request.key.is_some());
            node.reject_if(input, Reason::Busy, |node, _| keyed && node.disk.notes.contains_key(&scope));
            if keyed && receipts(&mut node.outputs).any(|receipt| receipt.reason == Some(Reason::Busy)) {
                node.first_time(scope);
            }
        }),
        rejecting(RuleId::Key3, "part-folds-the-case-of-keys")
            .before(|_, input| edit_field(input, KEY, str::to_ascii_lowercase)),
        part(RuleId::Key3, &[Keys], "part-shares-keys-between-sessions").before(|node, input| {
            if let Some(request) = node.request_in(input) {
                let same = node.disk.keys.iter_mut().filter(|used| used.request.key == request.key);
                same.for_each(|used| used.request.to = request.to.clone());
            }
        }),
    ]
}

fn checks() -> Vec<Mutant> {
    let full = |name| breaks(RuleId::Req1, name).with_every_feature();
    vec![
        part(RuleId::Req1, &[Checks], "part-takes-an-empty-text").before(|_, input| {
            if field(input, "text") == "" {
                set_field(input, "text", "(empty)");
            }
        }),
        part(RuleId::Req1, &[Checks], "part-takes-any-mode-for-after-turn")
            .before(|_, input| set_field(input, "delivery", "after_turn")),
        part(RuleId::Req1, &[Checks, Steer], "part-takes-a-mistyped-steer-for-false")
            .before(|_, input| drop_field_if(input, "steer", |steer| !steer.is_boolean())),
        full("takes-a-deadline-of-zero-for-none")
            .before(|_, input| drop_field_if(input, "expires_in_ms", |ms| ms == 0)),
        full("takes-a-deadline-beyond-the-range").before(|_, input| {
            drop_field_if(input, "expires_in_ms", |ms| ms.as_f64().is_some_and(|ms| ms >= 2f64.powi(53)));
        }),
        full("takes-a-wish-for-a-bounce-without-from").before(|_, input| {
            if field(input, "from").is_null() {
                drop_field_if(input, "notify_undelivered", |wish| wish == true);
            }
        }),
        part(RuleId::Req2, &[Checks], "part-takes-a-byte-over-the-limit").skewing(Param::MaxTextBytes, 1),
        part(RuleId::Req2, &[Checks], "part-is-full-one-message-late").skewing(Param::QueueCapacity, 1),
    ]
}

/// Files the request in `input`, whatever its receipt said.
fn file_anyway(node: &mut Engine, input: &InputKind) {
    if let Some(request) = node.request_in(input) {
        let message = node.new_message(&request.to, request.text);
        node.file(message);
    }
}

/// Gives a request whose key is in use the first request's value of a field.
fn repeat_first(node: &mut Engine, input: &mut InputKind, name: &str, value: fn(&Request) -> Value) {
    let (InputKind::Inject { caller, .. }, Some(request)) = (&*input, node.request_in(input)) else { return };
    let is_first = |used: &&UsedKey| {
        used.caller == *caller && used.request.key == request.key && used.request.to == request.to
    };
    if let Some(first) = node.disk.keys.iter().find(is_first).map(|used| &used.request) {
        set_field(input, name, value(first));
    }
}
