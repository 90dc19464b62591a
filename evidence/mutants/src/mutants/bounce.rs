//! BOUNCE-1 and BOUNCE-2.

use std::mem;

use inbox_protocol::open::{
    Feature, FileOutcome, InputKind, Message, Notice, Output, Profile, RuleId, Undelivered,
};

use super::{Mutant, breaks, helpers::*};
use crate::{choices::Timing, node::Engine};

pub fn all() -> Vec<Mutant> {
    [making(), as_mail()].into_iter().flatten().collect()
}

fn making() -> Vec<Mutant> {
    let full = |name| breaks(RuleId::Bounce1, name).with_every_feature();
    let alone =
        |name| full(name).declaring(&[Profile::Wake, Profile::IdleNotice]).featuring(&[Feature::Bounce]);
    vec![
        full("never-bounces").lacking(&[RuleId::Bounce1]).after(|node, _| skip(node, |_| true)),
        full("makes-every-bounce-twice").blunt().after(|node, _| {
            node.say_all_stale();
            node.disk.owed_bounces.extend_from_within(..);
        }),
        full("gives-every-bounce-the-wrong-reason").blunt().after(|node, _| {
            reword(
                node,
                |why| if why == Undelivered::Failed { Undelivered::Offline } else { Undelivered::Failed },
            );
        }),
        full("bounces-all-mail-as-soon-as-it-files").blunt().after(|node, _| {
            node.just_filed().into_iter().for_each(|place| node.owe_bounce(place, Undelivered::Failed));
        }),
        full("carries-no-bounce-to")
            .blunt()
            .in_reply(|_, _, reply| carried(reply).for_each(|message| message.set_bounce_to(None))),
        alone("subscription-alone-asks-for-a-bounce").after(|node, _| {
            node.edit(node.just_filed(), |it| {
                it.bounce_to = it.bounce_to.take().or(it.message.notify.clone())
            });
        }),
        alone("bounces-at-the-first-failure").after(|node, _| {
            let failed = node.waiting_where(|stored| stored.failures > 0);
            failed.into_iter().for_each(|place| node.owe_bounce(place, Undelivered::Failed));
        }),
        alone("bounce-ends-with-the-lifetime-of-a-subscription").before(|node, _| {
            let lifetime = node.params.idle_subscription_lifetime_ms;
            node.edit(node.waiting_where(|it| node.now.since(it.filed_at) >= lifetime), |it| {
                it.bounce_to = None
            });
        }),
        alone("restart-forgets-where-bounces-go")
            .at_start(|node| node.disk.mailbox.values_mut().for_each(|stored| stored.bounce_to = None)),
        alone("bounce-arrives-without-its-reason").or(RuleId::Bounce2).in_reply(|_, _, reply| {
            every_message(reply).for_each(|message| message.set_undelivered(None));
        }),
        alone("calls-an-expired-subscription-undelivered").in_reply(|_, _, reply| {
            for output in &mut reply.outputs {
                if let Output::Noticed { notice: Notice::Expired, undelivered, .. } = output {
                    undelivered.get_or_insert(Undelivered::Failed);
                }
            }
        }),
        full("bounces-offline-mail-as-failed").meeting(Profile::Carrier).after(|node, _| {
            reword(node, |why| if why == Undelivered::Offline { Undelivered::Failed } else { why });
        }),
        full("does-not-bounce-mail-that-was-carried-in").meeting(Profile::Carrier).after(|node, input| {
            if matches!(input, InputKind::File { .. }) {
                node.edit(node.just_filed(), |stored| stored.bounce_to = None);
            }
        }),
        full("bounces-on-top-of-a-bounce-that-came-in").meeting(Profile::Carrier).or(RuleId::Bounce2).after(
            |node, input| {
                if let InputKind::File { message, .. } = input {
                    let own = message.in_reply_to.as_ref().and_then(|id| node.disk.place_of(id));
                    node.edit(own, |stored| {
                        stored.bounce_to = stored.message.bounce_to().filter(|_| stored.waits())
                    });
                }
            },
        ),
        full("does-not-bounce-what-a-kill-cut-off").meeting(Profile::Durable).after(|node, input| {
            if matches!(input, InputKind::Init(_)) {
                skip(node, |why| why == Undelivered::Unconfirmed);
            }
        }),
        full("restart-forgets-a-bounce-that-is-due")
            .meeting(Profile::Durable)
            .or(RuleId::Dur1)
            .late_by(Timing::LastMoment, 1_000)
            .at_start(|node| node.disk.owed_bounces.clear()),
        full("does-not-bounce-stale-mail")
            .meeting(Feature::Deadline)
            .after(|node, _| skip(node, |why| why == Undelivered::Stale)),
        full("bounces-expired-mail-again-when-it-goes-stale").meeting(Feature::Deadline).after(|node, _| {
            let overdue = node.overdue_where(|stored| !stored.waits());
            node.edit(overdue, |stored| stored.bounce_to = stored.message.bounce_to());
        }),
        full("bounces-mail-that-its-own-caller-withdrew").meeting(Feature::Cancel).before(|node, input| {
            let free = node.named_by(input).filter(|place| !node.disk.mailbox[place].in_attempt);
            free.into_iter().for_each(|place| node.owe_bounce(place, Undelivered::Cancelled));
        }),
        full("does-not-bounce-mail-that-the-owner-withdrew")
            .meeting(Feature::Cancel)
            .after(|node, _| skip(node, |why| why == Undelivered::Cancelled)),
    ]
}

fn as_mail() -> Vec<Mutant> {
    let full = |name| breaks(RuleId::Bounce2, name).with_every_feature();
    let alone =
        |name| full(name).declaring(&[Profile::Wake, Profile::IdleNotice]).featuring(&[Feature::Bounce]);
    vec![
        full("never-sends-a-bounce-on")
            .blunt()
            .never_attempts(|node, stored| node.is_bounce(&stored.message)),
        full("refuses-every-bounce")
            .blunt()
            .instead(|node, input| refuse_bounce_if(node, input, |_, _| true)),
        full("files-every-bounce").blunt().before(|node, _| node.disk.bounced.clear()),
        alone("bounce-settles-the-subscription").or(RuleId::Idle2).after(|node, _| {
            for owed in &node.disk.owed_bounces {
                node.disk.subscriptions.retain(|held| held.message_id != owed.message_id);
            }
        }),
        full("bounces-that-are-due-together-are-shared").or(RuleId::Bounce1).after(|node, _| {
            node.say_all_stale();
            node.disk.owed_bounces.dedup_by_key(|owed| (owed.to.clone(), owed.why));
        }),
        alone("drops-a-bounce-that-fails-once").or(RuleId::Wake2).after(|node, _| {
            node.lose(node.waiting_where(|stored| node.is_bounce(&stored.message) && stored.failures > 0));
        }),
        alone("bounce-that-expires-bounces").or(RuleId::Bounce1).before(|node, _| {
            let bounces = node.waiting_where(|stored| node.is_bounce(&stored.message));
            if let Some(&first) = bounces.first().filter(|_| node.first_time("bounced a bounce")) {
                node.edit([first], |stored| stored.bounce_to = Some(stored.message.to()));
            }
        }),
        full("bounce-that-comes-in-settles-the-subscription")
            .meeting(Profile::Carrier)
            .or(RuleId::Idle2)
            .after(|node, input| {
                if let InputKind::File { message, .. } = input {
                    node.disk
                        .subscriptions
                        .retain(|held| Some(&held.message_id) != message.in_reply_to.as_ref());
                }
            }),
        full("idle-notice-shuts-out-the-bounce").meeting(Profile::Carrier).instead(|node, input| {
            let filed = node.disk.bounced.clone();
            if matches!(input, InputKind::File { message, .. } if node.is_bounce(message)) {
                node.disk.bounced.extend(node.disk.noticed.clone());
            }
            node.take_in(input);
            node.disk
                .bounced
                .retain(|id, at| filed.contains_key(id) || node.disk.noticed.get(id) != Some(at));
        }),
        full("bounce-shuts-out-the-idle-notice").meeting(Profile::Carrier).or(RuleId::Idle4).before(
            |node, _| {
                node.disk.noticed.extend(node.disk.bounced.clone());
            },
        ),
        full("restart-forgets-which-bounces-are-filed")
            .meeting(Profile::Carrier)
            .at_start(|node| node.disk.bounced.clear()),
        full("files-a-bounce-on-top-of-its-own").meeting(Profile::Carrier).after(|node, _| {
            node.say_all_stale();
            for owed in mem::take(&mut node.disk.owed_bounces) {
                node.bounce(&owed);
                node.disk.bounced.remove(&owed.message_id);
            }
        }),
        full("refuses-a-bounce-for-a-full-queue")
            .meeting(Feature::Checks)
            .instead(|node, input| refuse_bounce_if(node, input, |node, bounce| node.is_full(&bounce.to()))),
    ]
}

/// Makes none of the bounces that are due for a reason that `test` picks.
fn skip(node: &mut Engine, test: fn(Undelivered) -> bool) {
    node.say_all_stale();
    node.disk.owed_bounces.retain(|owed| !test(owed.why));
}

fn reword(node: &mut Engine, change: fn(Undelivered) -> Undelivered) {
    node.say_all_stale();
    node.disk.owed_bounces.iter_mut().for_each(|owed| owed.why = change(owed.why));
}

fn refuse_bounce_if(node: &mut Engine, input: &InputKind, test: fn(&Engine, &Message) -> bool) {
    match input {
        InputKind::File { call, message } if node.is_bounce(message) && test(node, message) => {
            node.outputs.push(Output::FileResult {
                call: *call,
                outcome: FileOutcome::Refused,
                detail: None,
            });
        }
        _ => node.take_in(input),
    }
}
