//! Subscriptions and the notices that settle them.

use inbox_protocol::{Address, Notice, Profile, SessionState};

use crate::{
    generate::writer::{Route, Writer},
    scenario::{DoorAnswer, HubAction, Label, Send, Step},
};

pub(super) fn subscription(w: &mut Writer) {
    w.make_any_state();
    if w.dice.percent(20) {
        w.upset_door();
    }
    let (first, subscriber) = subscribe(w);
    if w.dice.percent(35) {
        trouble_the_subscriber(w, subscriber.clone());
    }
    match w.dice.between(0, 5) {
        0 => drop(subscribe(w)),
        1 => w.repeat(&first),
        _ => {}
    }
    for _ in 0..w.dice.between(1, 4) {
        w.gap();
        match w.dice.between(0, 9) {
            0..=3 => w.end_turn(),
            4 => w.push(Step::Busy(w.target())),
            5 => w.push(Step::End(w.target())),
            6 => w.push(Step::Restart(w.route.to.machine.clone())),
            _ => {
                let holder = w.route.to.machine.clone();
                w.wait_for_limit(&first, &holder, "idle_subscription_lifetime");
                w.push(Step::Tick(holder));
                w.wait("2ms");
            }
        }
    }
    w.gap();
    w.push(Step::Turns(w.name(&subscriber)));
}

/// The sender holds a subscription until it hears `filed`, so both machines may come to settle it.
pub(super) fn subscription_that_stays_behind(w: &mut Writer) {
    w.go_remote();
    w.make_any_state();
    let does =
        w.dice.pick(&[HubAction::Offline, HubAction::Refuse, HubAction::LoseAnswer, HubAction::HoldAnswer]);
    w.set_hub(does, None);
    let (first, _) = subscribe(w);
    w.gap();
    if w.dice.percent(50) {
        w.push(Step::Turns(w.target()));
    }
    w.wait_for_limit(&first, &w.route.via.clone(), "idle_subscription_lifetime");
    w.gap();
    w.wait("2ms");
    w.push(Step::Heal);
    w.wait("last_retry");
    w.push(Step::Turns(w.target()));
}

pub(super) fn notices_from_outside(w: &mut Writer) {
    w.go_remote();
    if w.dice.percent(50) {
        w.set_hub(HubAction::Offline, None);
    }
    let (message, subscriber) = subscribe(w);
    w.route = Route { via: subscriber.machine.clone(), to: subscriber };
    if w.dice.percent(40) {
        w.make(SessionState::Busy);
        w.fill_queue(0);
    }
    for _ in 0..w.dice.between(2, 3) {
        if w.dice.percent(30) {
            w.restart();
        }
        let mut file = w.outside_message();
        file.in_reply_to = Some(message.clone());
        file.notice = Some(w.dice.pick(&[Notice::Idle, Notice::Ended, Notice::Expired]));
        file.text_bytes = w.dice.percent(25).then(|| w.text_limit());
        file.caller = (w.has(Profile::Auth) && w.dice.percent(50)).then(|| w.cast.stranger.clone());
        w.file(file);
        w.gap();
        if w.dice.percent(25) {
            w.wait_for_limit(&message, &w.route.via.clone(), "filed_id_retention");
        }
    }
    if w.dice.percent(50) {
        w.wait("idle_subscription_lifetime + 1ms");
    }
}

fn subscribe(w: &mut Writer) -> (Label, Address) {
    let mut send: Send = w.request();
    w.add_subscription(&mut send);
    let session_id = send.notify.clone().expect("it was just added");
    (w.send(send), Address { machine: w.route.via.clone(), session_id })
}

/// A notice is ordinary mail, so it meets a busy session, a full queue, a failing door or an offline machine.
pub(super) fn trouble_the_subscriber(w: &mut Writer, subscriber: Address) {
    let route = w.route.clone();
    w.route = Route { via: subscriber.machine.clone(), to: subscriber };
    match w.dice.between(0, 4) {
        0 if route.is_remote() => w.upset_hub(),
        1 => w.set_door(DoorAnswer::Failed, None),
        2 => w.make_any_state(),
        _ => {
            w.make(SessionState::Busy);
            w.fill_queue(0);
        }
    }
    w.route = route;
}
