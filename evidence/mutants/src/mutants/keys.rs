//! AC-5 and KEY-1 to KEY-3.

use inbox_protocol::open::{IdempotencyStatus, InputKind, MessageState, Param, Profile, Reason, Rule::*};

use super::{Mutant, breaks, helpers::*};
use crate::{flaw::Flaw, node::disk::StoredMessage};

pub fn all() -> Vec<Mutant> {
    vec![
        breaks(Ac5, "calls-a-repeat-new").pure().after(|node, _| {
            for receipt in receipts(&mut node.outputs).filter(|receipt| is_repeat(receipt)) {
                receipt.idempotency_status = Some(IdempotencyStatus::New);
            }
        }),
        breaks(Ac5, "forgets-keys-a-millisecond-early").forgetful().skewing(Param::KeyRetention, -1),
        breaks(Ac5, "forgets-the-key-of-mail-that-still-waits")
            .forgetful()
            .after(|node, _| node.disk.keys.iter_mut().for_each(|used| used.place = None)),
        breaks(Ac5, "keeps-a-key-from-the-request-not-the-receipt").forgetful().instead(|node, input| {
            let undecided = node.answered_by(input).and_then(|attempt| attempt.undecided());
            let (asked_at, known) = (undecided.map(|open| open.arrival.1), node.disk.keys.len());
            node.take_in(input);
            if let Some((used, at)) = node.disk.keys.get_mut(known).zip(asked_at) {
                used.at = at;
            }
        }),
        breaks(Ac5, "restart-forgets-the-keys-of-finished-mail").at_start(|node| {
            let mailbox = &node.disk.mailbox;
            node.disk.keys.retain(|used| used.place.is_some_and(|place| mailbox.contains_key(&place)));
        }),
        breaks(Ac5, "expiry-frees-the-key").after(|node, _| {
            let expired = |place| node.disk.mailbox.get(&place).is_some_and(|it| it.expiry.is_some());
            node.disk.keys.retain(|used| !used.place.is_some_and(expired));
        }),
        breaks(Ac5, "read-frees-the-key").after(|node, _| {
            for message in mail(&mut node.outputs).flatten() {
                node.disk.keys.retain(|used| used.receipt.message_id.as_ref() != Some(&message.message_id));
            }
        }),
        breaks(Ac5, "carrying-frees-the-key").after(|node, _| {
            let carried = node.disk.finished.last().filter(|row| row.state == MessageState::Carried);
            node.disk
                .keys
                .retain(|used| used.receipt.message_id.as_ref() != carried.map(|row| &row.message_id));
        }),
        breaks(Ac5, "runtime-remembers-only-four-keys").declaring(&[Profile::Queue, Profile::Inbox]).after(
            |node, _| {
                if node.disk.keys.len() > 4 {
                    node.disk.keys.remove(0);
                }
            },
        ),
        breaks(Ac5, "repeat-tells-what-has-happened-since").before(|node, _| {
            for used in &mut node.disk.keys {
                let id = used.receipt.message_id.clone();
                let mut delivered =
                    node.disk.finished.iter().filter(|row| row.state == MessageState::Delivered);
                if delivered.any(|row| Some(&row.message_id) == id.as_ref()) {
                    used.receipt = used.request.receipt(Reason::Delivered, id);
                }
            }
        }),
        breaks(Ac5, "repeat-does-not-wait-for-the-decision").flaw(Flaw::RepeatsDoNotWait),
        breaks(Ac5, "spelled-out-defaults-are-other-content").flaw(Flaw::ComparesRequestsAsWritten),
        breaks(Ac5, "full-queue-turns-away-a-repeat").instead(|node, input| {
            let queues = field(input, "delivery") == "after_turn";
            node.reject_if(input, Reason::QueueFull, |node, request| {
                queues
                    && node.is_full(&request.to)
                    && node.disk.keys.iter().any(|used| used.request == *request)
            });
        }),
        breaks(Ac5, "conflict-frees-the-key").after(|node, input| {
            if receipts(&mut node.outputs).any(|receipt| receipt.reason == Some(Reason::IdempotencyConflict))
            {
                node.disk.keys.retain(|used| used.request.key.as_deref() != field(input, KEY).as_str());
            }
        }),
        // The age of a key from the future wraps round, and so looks greater than any retention.
        breaks(Ac5, "step-back-frees-the-keys-of-finished-mail").before(|node, _| {
            let waits = |place| node.disk.mailbox.get(&place).is_some_and(StoredMessage::waits);
            node.disk.keys.retain(|used| used.at <= node.now || used.place.is_some_and(waits));
        }),
        breaks(Key1, "never-compares-content").flaw(Flaw::ComparesNoContent),
        breaks(Key1, "compares-only-the-text").flaw(Flaw::ComparesOnlyText),
        breaks(Key1, "compares-texts-by-length").flaw(Flaw::ComparesTextByLength),
        breaks(Key2, "repeats-a-rejection").flaw(Flaw::RemembersRejections),
        breaks(Key2, "repeats-only-queue-full").flaw(Flaw::RemembersRejections).after(|node, _| {
            node.disk
                .keys
                .retain(|used| used.receipt.accepted || used.receipt.reason == Some(Reason::QueueFull));
        }),
        breaks(Key3, "callers-share-keys").flaw(Flaw::KeysIgnoreCaller),
        breaks(Key3, "machines-share-keys").flaw(Flaw::KeysIgnoreMachine),
        breaks(Key3, "sessions-share-keys").flaw(Flaw::KeysIgnoreSession),
        breaks(Key3, "folds-the-case-of-keys").before(|_, input| edit_key(input, str::to_ascii_lowercase)),
        breaks(Key3, "trims-keys").before(|_, input| edit_key(input, |key| key.trim().into())),
        breaks(Key3, "compares-the-first-64-bytes-of-keys")
            .before(|_, input| edit_key(input, |key| cut(key, 64))),
        breaks(Key3, "takes-equal-keyless-requests-for-repeats").flaw(Flaw::TextStandsInForKey),
    ]
}

/// Changes a key that is not too long.
fn edit_key(input: &mut InputKind, edit: fn(&str) -> String) {
    edit_field(input, KEY, |key| if key.len() > 255 { key.into() } else { edit(key) });
}
