//! Mail, turns and drafts.

use inbox_protocol::{Kind, Profile, SessionState};

use crate::{
    generate::writer::{Writer, expr},
    scenario::{Door, DoorAnswer, Step},
};

pub(super) fn mail_behind_a_turn(w: &mut Writer) {
    w.make(SessionState::Busy);
    for _ in 0..w.dice.pick(&[1, 2, 2, 3, 4, 12]) {
        w.post();
    }
    w.gap();
    if w.has(Profile::Queue) && w.dice.percent(50) {
        w.push(Step::ToolCall(w.target()));
    }
    let is_race = w.dice.percent(30);
    if is_race {
        w.push(Step::Rush);
    }
    w.end_turn();
    if is_race {
        w.post();
    }
    w.gap();
    w.push(Step::Turns(w.target()));
}

/// Every kind of mail waits, or has reached the present turn, while one thing after another befalls its session.
pub(super) fn events_around_waiting_mail(w: &mut Writer) {
    let has_reached = w.dice.percent(40);
    w.make(if has_reached { SessionState::Idle } else { SessionState::Busy });
    if w.has(Profile::Auth) {
        w.allow(w.target(), vec![w.cast.colleague.clone()]);
    }
    for _ in 0..w.dice.between(2, 3) {
        let mut send = w.patient_request();
        if w.has(Profile::IdleNotice) && w.dice.percent(60) {
            w.add_subscription(&mut send);
        }
        send.kind = (w.has(Profile::UserTurn) && w.dice.percent(40)).then_some(Kind::UserTurn);
        send.caller = (w.has(Profile::Auth) && w.dice.percent(40)).then(|| w.cast.colleague.clone());
        w.send(send);
    }
    for _ in 0..w.dice.between(2, 4) {
        let machine = w.route.to.machine.clone();
        let is_down = w.has(Profile::Wake) && w.dice.percent(25);
        if is_down {
            w.push(Step::Kill(machine.clone()));
        }
        match w.dice.weighted(&[(6, 0), (w.given(Profile::UserTurn, 3), 1), (w.given(Profile::Auth, 3), 2)]) {
            0 => w.change_session(),
            1 => w.toggle_draft(),
            _ => w.change_allowed(),
        }
        if is_down {
            w.push(Step::Start(machine));
        }
        w.gap();
    }
    if w.has(Profile::Wake) {
        w.push(Step::Inspect(w.route.to.machine.clone()));
    }
}

/// Reaches what no episode was written for.
pub(super) fn anything_at_all(w: &mut Writer) {
    w.post();
    for _ in 0..w.dice.between(3, 12) {
        w.interfere();
    }
}

pub(super) fn text_at_the_limit(w: &mut Writer) {
    for _ in 0..w.dice.between(1, 2) {
        let (mut send, bytes) = (w.request(), w.text_limit());
        w.pad_text(&mut send, bytes);
        w.send(send);
        w.gap();
    }
    w.make(SessionState::Idle);
}

pub(super) fn turns_that_end_by_themselves(w: &mut Writer) {
    let turn = Some(expr(w.dice.pick(&["1ms", "first_retry", "last_retry"])));
    w.push(Step::Door(Door {
        session: w.target(),
        answer: DoorAnswer::Ok,
        times: None,
        turn,
        silent: false,
    }));
    w.push(Step::Idle(w.target()));
    for _ in 0..w.dice.between(2, 5) {
        w.post();
        w.gap();
    }
    w.wait("3 * last_retry");
}

pub(super) fn turn_behind_a_draft(w: &mut Writer) {
    w.make_any_state();
    if w.has(Profile::Queue) && w.dice.percent(55) {
        w.set_draft(false);
        let times = w.dice.pick(&[1, 1, 3]);
        w.set_door(DoorAnswer::Draft, Some(times));
    } else {
        w.set_draft(true);
    }
    for _ in 0..w.dice.between(2, 4) {
        let mut send = w.request();
        send.kind = w.dice.percent(60).then_some(Kind::UserTurn);
        w.send(send);
    }
    w.gap();
    w.push(Step::Idle(w.target()));
    if w.dice.percent(30) {
        w.push(Step::Restart(w.route.to.machine.clone()));
    }
    w.pause();
    if w.dice.percent(40) {
        w.wait("local_wake_lifetime + wake_attempts * last_retry");
    }
    if w.dice.percent(25) {
        w.push(Step::Read(w.target()));
    }
    w.gap();
    if w.dice.percent(30) {
        w.set_door(DoorAnswer::Failed, Some(2));
    }
    w.set_draft(false);
    if w.dice.percent(50) {
        w.wait("3 * first_retry + 1ms");
    }
    w.gap();
    w.push(Step::Turns(w.target()));
}
