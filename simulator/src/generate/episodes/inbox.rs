//! Requests and their receipts.

use inbox_protocol::{Kind, Param, Profile, SessionState};

use crate::{
    generate::{
        cast::KEY_TWINS,
        writer::{Writer, nudged},
    },
    scenario::{Delivery, DoorAnswer, Expr, Send, SessionRef, Step},
};

pub(super) fn modes_in_any_state(w: &mut Writer) {
    for _ in 0..w.dice.between(2, 5) {
        w.make_any_state();
        if w.has(Profile::Wake) && w.dice.percent(50) {
            w.upset_door();
        }
        let mut send = w.request();
        w.choose_mode(&mut send);
        if w.dice.percent(20) {
            send.set = Some(w.spelled_out_default());
        }
        w.send(send);
        w.gap();
    }
}

pub(super) fn repeated_key(w: &mut Writer) {
    w.make_any_state();
    let mut send = w.request();
    w.add_key(&mut send);
    let first = w.send(send);
    for _ in 0..w.dice.between(1, 3) {
        w.gap();
        match w.dice.between(0, 4) {
            0 => w.make_any_state(),
            1 => w.wait("key_retention / 2"),
            2 | 3 => w.wait_for_limit(&first, &w.route.via.clone(), "key_retention"),
            _ => {}
        }
        w.repeat(&first);
    }
}

pub(super) fn keys_that_look_alike(w: &mut Writer) {
    let [key, twin] = w.cast.key_twins.clone();
    let key_bytes = w.dice.percent(25).then(|| Expr::number(w.dice.pick(&[70, 255, 255])));
    let send = Send { key: Some(key), key_bytes, ..w.patient_request() };
    let first = w.send(send);
    for _ in 0..w.dice.between(2, 3) {
        w.gap();
        let mut send = w.same_as(&first);
        match w.dice.between(0, 4) {
            0 => send.key = Some(twin.clone()),
            1 => {
                let neighbour = w.session_on(&w.route.to.machine.clone());
                (send.key, send.to) = (Some(twin.clone()), Some(w.name(&neighbour)));
            }
            2 => w.change_content(&mut send, &first),
            _ => w.change_scope(&mut send),
        }
        w.send(send);
    }
}

pub(super) fn rejection_and_retry(w: &mut Writer) {
    let mut send = w.request();
    w.add_key(&mut send);
    let mut retry = send.clone();
    match w.dice.between(0, 5) {
        0 => {
            let flaw = w.flaws().swap_remove(0);
            w.spoil(&mut send, flaw);
        }
        1 => send.text_bytes = Some(w.text_limit()),
        2 if w.has(Profile::Wake) => {
            w.make(SessionState::Ended);
            (send.delivery, retry.delivery) = (Some(Delivery::Immediate), Some(Delivery::Immediate));
        }
        _ => {
            w.make(SessionState::Busy);
            (send.delivery, retry.delivery) = (Some(Delivery::Immediate), Some(Delivery::Immediate));
        }
    }
    let rejected = w.send(send);
    w.gap();
    w.make(SessionState::Idle);
    retry.label = Some(w.label("m"));
    retry.text.get_or_insert_with(|| format!("[{rejected}]").into());
    let retry = w.send(retry);
    if w.dice.percent(50) {
        w.repeat(&retry);
    }
}

pub(super) fn malformed_requests(w: &mut Writer) {
    let count = w.dice.pick(&[10, 25, 50]);
    for flaw in w.flaws().into_iter().take(count) {
        let mut send = w.plain_request();
        w.spoil(&mut send, flaw);
        w.send(send);
    }
}

/// Requests that fail several checks at once, which shows the order of the checks.
pub(super) fn order_of_checks(w: &mut Writer) {
    w.make_any_state();
    let mut send = w.patient_request();
    w.add_key(&mut send);
    let first = w.send(send);
    for _ in 0..w.dice.between(4, 8) {
        let mut send = if w.dice.percent(30) { w.same_as(&first) } else { w.request() };
        if w.dice.percent(40) {
            send.text_bytes = Some(w.text_limit());
        }
        if w.dice.percent(30) {
            send.to = Some(SessionRef { session: "nobody".into(), ..w.target() });
        }
        if w.dice.percent(25) {
            send.set = Some([("from".into(), "nobody".into())].into_iter().collect());
        }
        if w.has(Profile::Auth) && w.dice.percent(40) {
            send.caller = Some(w.cast.stranger.clone());
        }
        if w.dice.percent(15) {
            let flaw = w.flaws().swap_remove(0);
            w.spoil(&mut send, flaw);
        }
        w.send(send);
    }
}

/// Requests that look wrong or repeated, and are neither. Each costs one input while the session is busy.
pub(super) fn odd_but_well_formed(w: &mut Writer) {
    w.go_local();
    w.make(SessionState::Busy);
    let mut twins = KEY_TWINS.to_vec();
    w.dice.shuffle(&mut twins);
    for keys in &twins[..w.dice.pick(&[2, 4, 8])] {
        let key_bytes = w.dice.percent(25).then(|| Expr::number(w.dice.pick(&[70, 255, 255])));
        let mut send = Send { key: Some(keys[0].into()), key_bytes, ..w.plain_request() };
        match w.dice.between(0, 4) {
            0 | 1 => send.set = Some(w.spelled_out_default()),
            2 => w.add_from(&mut send),
            3 if w.has(Profile::Wake) => {
                (send.text, send.text_bytes) = (Some(w.dice.pick(&[" ", "\n"]).into()), None)
            }
            _ => {}
        }
        let first = w.send(send);
        let twin = Send { key: Some(keys[1].into()), ..w.same_as(&first) };
        w.send(twin);
    }
    w.push(if w.has(Profile::Wake) { Step::Read(w.target()) } else { Step::Turns(w.target()) });
}

pub(super) fn full_queue(w: &mut Writer) {
    let is_held = w.has(Profile::Wake) && !w.route.is_remote() && w.dice.percent(35);
    if w.route.is_remote() && w.dice.percent(50) {
        w.take_target_offline();
    } else if is_held {
        w.make(SessionState::Idle);
        w.set_door(DoorAnswer::Failed, None);
    } else {
        w.make(SessionState::Busy);
    }
    let first = w.post();
    w.fill_queue(-1);
    for _ in 0..w.dice.between(1, 4) {
        w.gap();
        let mut send = w.request();
        if is_held || w.dice.percent(30) {
            w.choose_mode(&mut send);
        }
        w.send(send);
    }
    w.repeat(&first);
    if w.dice.percent(50) {
        // Room comes back when mail is read, expires or is delivered.
        match w.dice.between(0, 2) {
            0 if w.has(Profile::Wake) => w.push(Step::Read(w.target())),
            1 if is_held => w.wait("local_wake_lifetime + wake_attempts * last_retry"),
            _ => w.push(Step::Idle(w.target())),
        }
        w.post();
        w.post();
    }
}

pub(super) fn other_callers(w: &mut Writer) {
    w.make_any_state();
    if w.dice.percent(70) {
        // Rights on the target alone, so that naming a neighbour in `from` is forbidden.
        let neighbour = w.session_on(&w.route.via.clone());
        w.allow(w.name(&neighbour), vec![]);
        w.allow(w.target(), vec![w.cast.colleague.clone()]);
    }
    let mut send = w.request();
    w.add_key(&mut send);
    send.caller = w.dice.percent(50).then(|| w.cast.colleague.clone());
    let first = w.send(send);
    for _ in 0..w.dice.between(3, 6) {
        if w.dice.percent(25) {
            w.change_allowed();
        }
        w.gap();
        let mut send = if w.dice.percent(35) { w.same_as(&first) } else { w.request() };
        send.caller = w.dice.percent(80).then(|| w.other_caller());
        match w.dice.between(0, 3) {
            0 if w.has(Profile::UserTurn) => send.kind = Some(Kind::UserTurn),
            1 if w.has(Profile::IdleNotice) => w.add_subscription(&mut send),
            2 => w.add_from(&mut send),
            _ => {}
        }
        w.send(send);
    }
    w.make(SessionState::Idle);
}

impl Writer {
    /// Sends `queue_capacity + offset` messages along the route, unless that is too many to be worth it.
    pub(super) fn fill_queue(&mut self, offset: i64) {
        let capacity = self.values(Param::QueueCapacity).max().unwrap_or_default();
        if capacity <= 20 || (capacity <= 2_000 && self.dice.percent(400 / capacity + 1)) {
            let count = Some(nudged("queue_capacity", offset, ""));
            let send = Send { count, text: None, ..self.plain_request() };
            self.send(Send {
                text_bytes: send.text_bytes.filter(|_| send.fill.is_none()),
                fill: None,
                ..send
            });
        }
    }
}
