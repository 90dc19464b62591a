//! Doors that fail, stall or put mail off, and kills around them.

use inbox_protocol::{
    Profile::{Durable, Queue, UserTurn},
    SessionState,
};

use crate::{
    generate::writer::Writer,
    scenario::{DoorAnswer, Label, SessionChange, Step},
};

/// Enough for 64 failures, at which a doubling that does not saturate goes wrong.
const INPUTS_PER_WAKE: u64 = 150;

pub(super) fn failing_door(w: &mut Writer) {
    if w.dice.percent(30) {
        w.make(SessionState::Ended);
    } else {
        w.make(SessionState::Idle);
        w.set_door(DoorAnswer::Failed, None);
    }
    let first = w.post();
    let machine = w.route.to.machine.clone();
    for _ in 0..w.dice.between(1, 5) {
        if w.dice.percent(20) {
            w.wait("first_retry / 2");
            w.post();
        }
        if w.dice.percent(12) {
            w.step_clock();
        }
        w.gap();
        if w.has(Queue) && w.dice.percent(25) {
            put_off_once(w);
        }
        // What interference did to a wake shows only while its attempts go on failing.
        if w.dice.percent(80) {
            w.set_door(DoorAnswer::Failed, None);
        }
        w.next_deadline(&machine);
    }
    if w.dice.percent(60) {
        w.wait_at_most("local_wake_lifetime + wake_attempts * last_retry", INPUTS_PER_WAKE);
        w.after_expiry(&first);
    }
    w.set_door(DoorAnswer::Ok, None);
    w.post();
    w.gap();
    w.push(Step::Idle(w.target()));
}

/// The next retry gets an answer that counts no failure, and the attempt after it fails again.
fn put_off_once(w: &mut Writer) {
    let answer = w.dice.weighted(&[(2, DoorAnswer::Busy), (w.given(UserTurn, 1), DoorAnswer::Draft)]);
    w.set_door(answer, Some(1));
    w.next_deadline(&w.route.to.machine.clone());
    w.set_door(DoorAnswer::Failed, None);
    let draft = w.has(UserTurn).then_some(false);
    let state = Some(SessionState::Idle);
    w.push(Step::Session(SessionChange { state, draft, ..SessionChange::of(w.target()) }));
}

pub(super) fn open_offer(w: &mut Writer) {
    if w.dice.percent(80) {
        w.go_local();
    }
    let has_backlog = w.dice.percent(25);
    w.make(if has_backlog { SessionState::Busy } else { SessionState::Idle });
    w.set_door(DoorAnswer::Hold, Some(1));
    let mut send = w.request();
    if w.has_part_of_inbox() && !has_backlog && w.dice.percent(65) {
        w.choose_mode(&mut send);
        w.add_key(&mut send);
    }
    let first = w.send(send);
    if has_backlog {
        w.post();
        w.push(Step::Idle(w.target()));
    }
    for _ in 0..w.dice.between(1, 4) {
        match w.dice.between(0, 13) {
            0 | 1 => w.repeat(&first),
            2 => w.push(Step::Read(w.target())),
            3 => w.change_session(),
            4 if w.has_part_of_inbox() => w.fill_queue(0),
            5 | 6 if w.has(Durable) => w.push(Step::Restart(w.route.to.machine.clone())),
            7 | 8 => {
                let mut send = w.request();
                if w.has_part_of_inbox() && w.dice.percent(60) {
                    w.choose_mode(&mut send);
                }
                w.send(send);
            }
            9 => w.push(Step::Inspect(w.route.to.machine.clone())),
            10 | 11 => w.wait_a_while(),
            _ => w.interfere(),
        }
    }
    w.answer_anyhow();
    let answered = w.mark();
    w.gap();
    if w.dice.percent(50) {
        w.wait("2 * first_retry");
    }
    w.push(Step::Idle(w.target()));
    if w.dice.percent(40) {
        w.wait_for_limit(&answered, &w.route.via.clone(), "key_retention");
    }
    w.repeat(&first);
}

/// Answers that count no failure, between answers that do.
pub(super) fn door_that_puts_off(w: &mut Writer) {
    w.make(SessionState::Busy);
    w.post();
    for _ in 0..w.dice.between(2, 6) {
        let answer = w.dice.weighted(&[(w.given(Queue, 2), DoorAnswer::Busy), (1, DoorAnswer::Failed)]);
        w.set_door(answer, None);
        w.push(Step::Idle(w.target()));
        let span = w.dice.pick(&["first_retry", "last_retry", "local_wake_lifetime"]);
        w.wait(span);
        w.gap();
    }
    w.set_door(DoorAnswer::Ok, None);
    w.push(Step::Idle(w.target()));
}

pub(super) fn reading(w: &mut Writer) {
    w.make_any_state();
    for _ in 0..w.dice.between(2, 4) {
        if w.dice.percent(30) {
            w.upset_door();
        }
        w.post();
        w.gap();
    }
    for _ in 0..w.dice.between(1, 2) {
        w.push(Step::Read(w.target()));
        w.gap();
    }
    w.make(SessionState::Idle);
}

pub(super) fn kill_and_retry(w: &mut Writer) {
    w.make_any_state();
    w.set_trap();
    let mut send = w.request();
    if w.has_part_of_inbox() {
        w.add_key(&mut send);
        if w.dice.percent(50) {
            w.choose_mode(&mut send);
        }
    }
    let first = w.send(send);
    w.gap();
    w.repeat(&first);
    w.post();
    w.push(Step::Idle(w.target()));
    w.gap();
    w.inspect();
}

impl Writer {
    /// Looks at what became of mail whose wake has probably expired.
    pub(super) fn after_expiry(&mut self, message: &Label) {
        self.gap();
        match self.dice.between(0, 4) {
            0 => self.restart(),
            1 => self.push(Step::Read(self.target())),
            2 => self.repeat(message),
            _ => {}
        }
        self.inspect();
    }
}
