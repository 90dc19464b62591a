//! KEEP-1. None of these nodes has `wake`.

use inbox_protocol::open::{Feature, InputKind, Message, OfferOutcome, Profile, RuleId, SessionState};

use super::{Mutant, absent::forget_everything, breaks, helpers::*};
use crate::node::Engine;

pub fn all() -> Vec<Mutant> {
    let alone =
        |name| breaks(RuleId::Keep1, name).declaring(&[Profile::Queue]).featuring(&[Feature::Restart]);
    let with = |other, name| alone(name).featuring(&[Feature::Restart, other]).meeting(other);
    vec![
        alone("keeps-nothing-across-a-restart").lacking(&[RuleId::Keep1]).at_start(forget_everything),
        alone("restart-offers-all-delivered-mail-again")
            .blunt()
            .or(RuleId::Msg2)
            .before(note_delivery)
            .at_start(file_deliveries),
        alone("restart-reverses-all-mail").blunt().or(RuleId::Queue2).at_start(|node| {
            node.requeue(node.waiting_where(|_| true).into_iter().rev());
        }),
        alone("restart-makes-the-same-ids-again").blunt().at_start(|node| node.disk.ids_made = 0),
        alone("restart-loses-the-last-of-a-backlog").at_start(|node| {
            node.lose(node.waiting_where(|_| true).into_iter().skip(1).last());
        }),
        alone("restart-keeps-only-one-sessions-mail").at_start(|node| {
            let first = node.disk.waiting().next().map(|(_, stored)| stored.message.to());
            node.lose(node.waiting_where(|stored| Some(stored.message.to()) != first));
        }),
        alone("restart-repeats-the-message-whose-turn-it-killed")
            .or(RuleId::Msg2)
            .before(note_delivery)
            .after(|node, input| {
                if session_in(input).is_some_and(|session| session.state == SessionState::Idle) {
                    node.disk.notes.clear();
                }
            })
            .at_start(file_deliveries),
        alone("new-mail-overtakes-what-a-restart-kept")
            .or(RuleId::Queue2)
            .at_start(|node| node.note("kept", node.waiting_where(|_| true)))
            .after(|node, _| {
                if node.just_filed().is_some() {
                    node.requeue(node.recall::<Vec<_>>("kept").unwrap_or_default());
                }
            }),
        with(Feature::Keys, "restart-keeps-only-the-keys-of-waiting-mail").or(RuleId::Ac5).at_start(|node| {
            let mailbox = &node.disk.mailbox;
            node.disk.keys.retain(|used| used.place.is_some_and(|place| mailbox.contains_key(&place)));
        }),
        with(Feature::Keys, "restart-keeps-mail-without-its-keys")
            .or(RuleId::Ac5)
            .at_start(|node| node.disk.keys.clear()),
        with(Feature::Cancel, "restart-undoes-withdrawals")
            .or(RuleId::Cancel2)
            .instead(note_withdrawal)
            .at_start(restore_withdrawn),
        with(Feature::Cancel, "restart-forgets-that-it-withdrew")
            .or(RuleId::Cancel1)
            .at_start(|node| node.disk.departed.clear()),
        with(Feature::Steer, "restart-loses-steer-mail")
            .at_start(|node| node.lose(node.waiting_where(|stored| stored.steers))),
        with(Feature::Now, "restart-loses-downgraded-mail")
            .after(|node, input| {
                if let Some(place) = node.just_filed().filter(|_| field(input, "delivery") == "now") {
                    node.append("downgraded", place);
                }
            })
            .at_start(|node| node.lose(node.recall::<Vec<_>>("downgraded").unwrap_or_default())),
    ]
}

fn note_delivery(node: &mut Engine, input: &mut InputKind) {
    let attempt = node.answered_by(input).filter(|_| door_said(input) == Some(OfferOutcome::Ok));
    for place in attempt.map(|attempt| attempt.places().to_vec()).unwrap_or_default() {
        node.append("delivered", node.disk.mailbox[&place].message.clone());
    }
}

fn file_deliveries(node: &mut Engine) {
    let waiting = node.waiting_where(|_| true);
    for message in node.recall::<Vec<Message>>("delivered").unwrap_or_default() {
        node.file(message);
    }
    node.requeue(waiting);
    node.disk.notes.clear();
}
