//! CANCEL-1 and CANCEL-2.

use inbox_protocol::open::{
    CancelOutcome::{self, *},
    CarryOutcome, Feature, HeldMessage, InputKind, Kind, MessageState, Output, Param, Profile, Reason,
    RuleId,
};

use super::{Mutant, breaks, helpers::*};
use crate::node::{Engine, disk::StoredMessage};

pub fn all() -> Vec<Mutant> {
    [outcomes(), effects()].into_iter().flatten().collect()
}

fn outcomes() -> Vec<Mutant> {
    let full = |name| breaks(RuleId::Cancel1, name).with_every_feature();
    let alone = |name| full(name).declaring(&[]).featuring(&[Feature::Cancel]);
    vec![
        full("knows-no-message-to-cancel").lacking(&[RuleId::Cancel1, RuleId::Cancel2]).before(|_, input| {
            if let InputKind::Cancel { message_id, .. } = input {
                *message_id = "none".into();
            }
        }),
        full("gives-every-cancel-the-wrong-outcome").blunt().after(|node, _| {
            reword(node, |outcome| if outcome == InFlight { Cancelled } else { InFlight });
        }),
        alone("says-cancelled-of-delivered-mail")
            .after(|node, _| reword(node, |outcome| if outcome == TooLate { Cancelled } else { outcome })),
        alone("says-too-late-to-a-second-cancel")
            .after(|node, _| node.disk.departed.values_mut().for_each(|departed| departed.outcome = TooLate)),
        alone("forgets-a-withdrawal-a-millisecond-early")
            .with(|choices| choices.forgets_departed_mail = true)
            .skewing(Param::KeyRetention, -1),
        alone("can-only-cancel-the-head").instead(|node, input| {
            answer_if(node, input, TooLate, |node, stored| {
                let head = node.disk.waiting().find(|(_, other)| other.is_for(&stored.message.to()));
                head.is_some_and(|(_, head)| head.message != stored.message)
            });
        }),
        full("says-too-late-of-expired-mail")
            .meeting(Profile::Wake)
            .instead(|node, input| answer_if(node, input, TooLate, |_, stored| stored.expiry.is_some())),
        full("withdraws-mail-in-an-open-attempt").meeting(Profile::Wake).before(|node, input| {
            node.edit(node.named_by(input), |stored| stored.in_attempt = false);
        }),
        full("does-not-know-an-undecided-request").meeting(Feature::Now).after(|node, input| {
            if node.named_by(input).is_none() {
                reword(node, |outcome| if outcome == InFlight { UnknownMessage } else { outcome });
            }
        }),
        full("says-cancelled-after-an-unanswered-carry").meeting(Profile::Carrier).after(|node, input| {
            if hub_said(input).is_some() {
                node.disk.mailbox.values_mut().for_each(|stored| stored.may_have_arrived = false);
            }
        }),
        full("later-answer-clears-the-doubt-of-an-unanswered-carry").meeting(Profile::Carrier).instead(
            |node, input| {
                let places = node.take_answer(input);
                node.edit(places, |stored| {
                    stored.may_have_arrived = hub_said(input) == Some(CarryOutcome::Unreachable)
                });
            },
        ),
        full("says-cancelled-after-a-carry-that-a-kill-cut-off").meeting(Profile::Durable).instead(
            |node, input| {
                let sure = node
                    .waiting_where(|stored| !stored.may_have_arrived && matches!(input, InputKind::Init(_)));
                node.take_in(input);
                node.edit(sure, |stored| stored.may_have_arrived = false);
            },
        ),
        full("says-cancelled-of-unconfirmed-mail").meeting(Profile::Durable).before(|node, input| {
            let unconfirmed = |place: &_| node.disk.mailbox[place].state == MessageState::Unconfirmed;
            node.edit(node.named_by(input).filter(unconfirmed), |stored| {
                stored.state = MessageState::Expired
            });
        }),
        full("any-allowed-caller-can-cancel").meeting(Profile::Auth).before(|node, input| {
            let message = node.named_by(input).map(|place| &node.disk.mailbox[&place].message);
            if let (InputKind::Cancel { caller, .. }, Some(message)) = (input, message)
                && let Some(session) = node.sessions.get(&message.session_id)
                && session.allow.contains(caller)
                && message.caller.as_ref() != Some(caller)
            {
                *caller = session.owner.clone();
            }
        }),
        full("owner-cannot-cancel-anothers-mail").meeting(Profile::Auth).instead(|node, input| {
            let InputKind::Cancel { caller, .. } = input else { return node.take_in(input) };
            answer_if(node, input, UnknownMessage, |_, stored| {
                stored.message.caller.as_ref() != Some(caller)
            });
        }),
        full("withdraws-a-notice").meeting(Profile::IdleNotice).before(|node, input| {
            let notice =
                node.named_by(input).filter(|place| node.disk.mailbox[place].message.kind == Kind::Notice);
            node.edit(notice, |stored| stored.message.kind = Kind::Message);
        }),
        full("says-cancelled-of-stale-mail").meeting(Feature::Deadline).after(|node, _| {
            for (_, stale) in node.take_stale() {
                node.disk.departed.entry(stale.message.message_id).and_modify(|it| it.outcome = Cancelled);
            }
        }),
        full("wake-node-forgets-withdrawals-at-a-restart")
            .meeting(Profile::Wake)
            .at_start(|node| node.disk.departed.clear()),
    ]
}

fn effects() -> Vec<Mutant> {
    let full = |name| breaks(RuleId::Cancel2, name).with_every_feature();
    let alone = |name| full(name).declaring(&[Profile::Queue]).featuring(&[Feature::Cancel]);
    vec![
        full("says-cancelled-and-withdraws-nothing").blunt().instead(|node, input| {
            let withdrawn = node.take_cancel(input);
            node.disk.mailbox.extend(withdrawn);
        }),
        full("every-withdrawal-takes-all-other-mail-along").blunt().or(RuleId::Msg4).instead(
            |node, input| {
                if node.take_cancel(input).is_some() {
                    node.disk.mailbox.retain(|_, stored| stored.in_attempt);
                }
            },
        ),
        alone("withdraws-the-head-in-place-of-the-message-named").instead(|node, input| {
            if let Some((place, named)) = node.take_cancel(input) {
                let id = named.message.session_id.clone();
                node.disk.mailbox.insert(place, named);
                node.lose(node.queued_for(&id).into_iter().take(1));
            }
        }),
        alone("withdraws-all-mail-with-the-same-text").or(RuleId::Msg4).instead(|node, input| {
            if let Some((_, gone)) = node.take_cancel(input) {
                node.lose(node.waiting_where(|stored| stored.message.text == gone.message.text));
            }
        }),
        alone("withdrawal-moves-the-last-message-into-the-gap").or(RuleId::Queue2).instead(|node, input| {
            if let Some((gap, _)) = node.take_cancel(input)
                && let Some(last) = node.disk.mailbox.last_entry().filter(|last| *last.key() > gap)
            {
                let last = last.remove();
                node.disk.mailbox.insert(gap, last);
            }
        }),
        alone("withdrawal-frees-the-key")
            .featuring(&[Feature::Cancel, Feature::Keys])
            .meeting(Feature::Keys)
            .or(RuleId::Ac5)
            .instead(|node, input| {
                if let Some((place, _)) = node.take_cancel(input) {
                    node.disk.keys.retain(|used| used.place != Some(place));
                }
            }),
        full("withdrawn-mail-takes-up-room").meeting(Feature::Checks).or(RuleId::Ac4).instead(
            |node, input| {
                let queues = field(input, "delivery") == "after_turn" && field(input, KEY).is_null();
                node.reject_if(input, Reason::QueueFull, |node, request| {
                    let withdrawn =
                        node.disk.departed.values().filter(|it| it.outcome != TooLate && it.to == request.to);
                    let held =
                        withdrawn.count() + node.waiting_where(|stored| stored.is_for(&request.to)).len();
                    queues && held as u64 >= node.params.queue_capacity
                });
            },
        ),
        full("inspect-lists-withdrawn-mail").meeting(Profile::Wake).instead(|node, input| {
            if let Some((_, gone)) = node.take_cancel(input) {
                node.disk.finished.push(HeldMessage { state: MessageState::Read, ..gone.row() });
            }
        }),
        full("withdrawn-mail-that-had-expired-can-be-read").meeting(Profile::Wake).instead(|node, input| {
            let expired = node.take_cancel(input).filter(|(_, gone)| gone.expiry.is_some());
            node.disk.mailbox.extend(expired);
        }),
        full("next-message-inherits-the-wait-of-a-withdrawn-head")
            .meeting(Profile::Wake)
            .or(RuleId::Msg4)
            .instead(|node, input| {
                if let Some((_, gone)) = node.take_cancel(input).filter(|(_, gone)| gone.retry_at.is_some()) {
                    let next = node.waiting_where(|stored| stored.is_for(&gone.message.to()));
                    node.edit(next.into_iter().take(1), |stored| stored.retry_at = gone.retry_at);
                }
            }),
        full("withdrawal-ends-the-pacing").meeting(Profile::Carrier).or(RuleId::Off2).instead(
            |node, input| {
                if let Some((_, gone)) = node.take_cancel(input) {
                    node.disk.peers.entry(gone.message.machine).and_modify(|peer| peer.paced = false);
                }
            },
        ),
        full("second-carry-brings-withdrawn-mail-back").meeting(Profile::Carrier).or(RuleId::Carry2).instead(
            |node, input| {
                if let Some((_, gone)) = node.take_cancel(input) {
                    node.disk.carried_in.remove(&gone.message.message_id);
                }
            },
        ),
        full("subscription-outlives-a-withdrawal").meeting(Profile::IdleNotice).instead(|node, input| {
            let held = node.disk.subscriptions.clone();
            if node.take_cancel(input).is_some() {
                node.disk.subscriptions = held;
            }
        }),
        full("subscription-outlives-withdrawn-expired-mail").meeting(Profile::IdleNotice).instead(
            |node, input| {
                let held = node.disk.subscriptions.clone();
                if node.take_cancel(input).is_some_and(|(_, stored)| stored.expiry.is_some()) {
                    node.disk.subscriptions = held;
                }
            },
        ),
        full("senders-subscription-outlives-a-withdrawal").meeting(Profile::Carrier).instead(
            |node, input| {
                let held = node.disk.subscriptions.clone();
                if node.take_cancel(input).is_some_and(|(_, stored)| stored.message.machine != node.machine) {
                    node.disk.subscriptions = held;
                }
            },
        ),
        full("kill-undoes-a-withdrawal")
            .meeting(Profile::Durable)
            .or(RuleId::Dur1)
            .instead(note_withdrawal)
            .at_start(restore_withdrawn),
    ]
}

/// Changes the outcome that the current input has got, and not its effect.
fn reword(node: &mut Engine, change: fn(CancelOutcome) -> CancelOutcome) {
    for output in &mut node.outputs {
        if let Output::CancelResult { outcome, .. } = output {
            *outcome = change(*outcome);
        }
    }
}

/// Takes `input` in, unless it cancels a message that `test` picks: then it only gives `outcome`.
fn answer_if(
    node: &mut Engine,
    input: &InputKind,
    outcome: CancelOutcome,
    test: impl Fn(&Engine, &StoredMessage) -> bool,
) {
    match (input, node.named_by(input)) {
        (&InputKind::Cancel { call, .. }, Some(place)) if test(node, &node.disk.mailbox[&place]) => {
            node.outputs.push(Output::CancelResult { call, outcome });
        }
        _ => node.take_in(input),
    }
}
