//! FROM-1.

use inbox_protocol::open::{Address, Feature, InputKind, Kind, Profile, RuleId};

use super::{Mutant, breaks, helpers::*};

pub fn all() -> Vec<Mutant> {
    let full = |name| breaks(RuleId::From1, name).with_every_feature();
    let alone = |name| full(name).declaring(&[Profile::Queue, Profile::Inbox]).featuring(&[Feature::Sender]);
    vec![
        full("names-no-sender")
            .lacking(&[RuleId::From1])
            .in_reply(|_, _, reply| every_message(reply).for_each(|message| message.set_sender(None))),
        full("names-a-made-up-sender-in-all-mail").blunt().in_reply(|node, _, reply| {
            every_message(reply).for_each(|message| message.set_sender(Some(node.local(&"made up".into()))));
        }),
        alone("names-the-receiver-as-the-sender").in_reply(|_, _, reply| {
            every_message(reply)
                .for_each(|message| message.set_sender(message.sender().and(Some(message.to()))));
        }),
        alone("sender-sticks-to-the-next-message").after(|node, _| {
            let Some(place) = node.just_filed() else { return };
            let (own, last) = (node.disk.mailbox[&place].message.sender(), node.recall::<Address>("sender"));
            node.note("sender", &own);
            node.edit([place], |stored| stored.message.set_sender(own.clone().or(last.clone())));
        }),
        alone("only-the-head-of-a-batch-has-its-sender").batching().in_reply(|_, _, reply| {
            offered(reply)
                .flat_map(|messages| &mut messages[1..])
                .for_each(|message| message.set_sender(None));
        }),
        alone("mail-delivered-at-once-has-no-sender").meeting(Feature::Now).in_reply(|_, input, reply| {
            if !field(input, "delivery").is_null() && field(input, "delivery") != "after_turn" {
                offered(reply).flatten().for_each(|message| message.set_sender(None));
            }
        }),
        full("mail-with-a-subscription-has-no-sender").meeting(Profile::IdleNotice).in_reply(
            |_, _, reply| {
                every_message(reply)
                    .filter(|message| message.notify.is_some())
                    .for_each(|it| it.set_sender(None));
            },
        ),
        full("read-leaves-out-the-sender")
            .meeting(Profile::Wake)
            .after(|node, _| mail(&mut node.outputs).flatten().for_each(|message| message.set_sender(None))),
        full("restart-forgets-senders").meeting(Profile::Wake).at_start(|node| {
            node.disk.mailbox.values_mut().for_each(|stored| stored.message.set_sender(None))
        }),
        full("arrival-moves-the-sender-to-its-own-machine").meeting(Profile::Carrier).before(
            |node, input| {
                if let InputKind::File { message, .. } = input
                    && message.kind != Kind::Notice
                {
                    message.set_sender(message.sender().map(|from| node.local(&from.session_id)));
                }
            },
        ),
        full("carried-user-turn-has-no-sender").meeting(Profile::UserTurn).in_reply(|_, _, reply| {
            carried(reply).filter(|it| it.kind == Kind::UserTurn).for_each(|it| it.set_sender(None));
        }),
        full("steered-mail-has-no-sender").meeting(Feature::Steer).in_reply(|_, input, reply| {
            offered(reply)
                .flatten()
                .filter(|_| tool_call(input).is_some())
                .for_each(|it| it.set_sender(None));
        }),
    ]
}
