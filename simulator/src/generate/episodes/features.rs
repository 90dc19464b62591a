//! Steering, deadlines and bounces, and where they meet the rest.

use inbox_protocol::{
    Address,
    Feature::{Bounce, Cancel, Deadline, Keys, Restart, Sender, Steer},
    Profile::{Auth, Durable, Wake},
    SessionState, Undelivered,
};

use super::notices::trouble_the_subscriber;
use crate::{
    generate::writer::{Route, Writer, expr, nudged},
    pairs::State,
    scenario::{DoorAnswer, File, HubAction, Label, Replay, Send, Step},
};

pub(super) fn mail_across_a_restart(w: &mut Writer) {
    w.go_local();
    for _ in 0..w.dice.between(1, 3) {
        w.make_any_state();
        let sent: Vec<_> = (0..w.dice.pick(&[1, 2, 3, 4, 12])).map(|_| w.post()).collect();
        w.gap();
        w.restart();
        w.pause();
        let earlier = w.dice.pick(&sent);
        match w.dice.between(0, 2) {
            0 => w.repeat(&earlier),
            1 if w.has(Cancel) => w.cancel(&earlier, &w.route.via.clone()),
            _ => drop(w.post()),
        }
    }
}

pub(super) fn steering(w: &mut Writer) {
    w.make(SessionState::Busy);
    for _ in 0..w.dice.between(1, 3) {
        for _ in 0..w.dice.between(1, 4) {
            let send = Send { steer: w.dice.percent(65).then_some(true), ..w.patient_request() };
            w.send(send);
        }
        w.gap();
        if w.has(Wake) && w.dice.percent(25) {
            w.upset_door();
        }
        for _ in 0..w.dice.between(0, 3) {
            w.push(Step::ToolCall(w.target()));
            w.gap();
        }
    }
    if w.dice.percent(30) {
        w.push(Step::Rush);
    }
    w.end_turn();
    w.gap();
    w.push(Step::ToolCall(w.target()));
    w.push(Step::Turns(w.target()));
}

/// A steer offer fails or stays open, while its turn goes on or ends.
pub(super) fn troubled_steering(w: &mut Writer) {
    w.make(SessionState::Busy);
    let answer = w.dice.pick(&[DoorAnswer::Hold, DoorAnswer::Failed]);
    let times = w.dice.pick(&[1, 1, 3]);
    w.set_door(answer, Some(times));
    for _ in 0..w.dice.between(2, 5) {
        if w.dice.percent(70) {
            let send = Send { steer: w.dice.percent(80).then_some(true), kind: None, ..w.patient_request() };
            w.send(send);
        }
        w.push(Step::ToolCall(w.target()));
        let tried = w.mark();
        match w.dice.between(0, 5) {
            0 => w.end_turn(),
            1 | 2 => w.answer_anyhow(),
            3 | 4 => w.wait_for_limit(&tried, &w.route.to.machine.clone(), "wait(1)"),
            _ => w.gap(),
        }
    }
    w.answer_anyhow();
    w.pause();
    w.push(Step::ToolCall(w.target()));
}

pub(super) fn deadline_in_any_state(w: &mut Writer) {
    let mut send = w.patient_request();
    let state = w.any_state();
    w.add_deadline(&mut send);
    if state == State::Expired {
        let lifetimes = "local_wake_lifetime + remote_wake_lifetime + offline_ceiling";
        send.expires_in = Some(expr(w.bounded(&format!("{lifetimes} + (wake_attempts + 2) * last_retry"))));
    }
    let placed = w.put_in(state, send);
    if w.dice.percent(50) {
        w.post();
    }
    if w.dice.percent(15) {
        w.step_clock();
    }
    w.gap();
    w.reach_deadline(&placed.label);
    w.follow_up(&placed);
}

/// The time that is left travels with the mail, and a second carry does not renew it.
pub(super) fn deadline_on_its_way(w: &mut Writer) {
    w.go_remote();
    w.make(SessionState::Busy);
    match w.dice.between(0, 3) {
        0 => w.change_network(),
        1 => w.set_hub(HubAction::Offline, Some(1)),
        _ => w.upset_hub(),
    }
    let expires_in = Some(expr(w.bounded("3 * last_retry + 1m")));
    let send = Send { expires_in, ..w.patient_request() };
    let message = w.send(send);
    for _ in 0..2 {
        w.gap();
        w.wait("last_retry");
        w.push(Step::Replay(Replay { message: Some(message.clone()), ..Replay::default() }));
    }
    w.reach_deadline(&message);
    w.gap();
}

/// Mail fails in one way and then perhaps in another, while its sender is in any state.
pub(super) fn bouncing(w: &mut Writer) {
    let state = w.dice.weighted(&[
        (4, State::Expired),
        (w.given(Durable, 2), State::Unconfirmed),
        (w.given(Deadline, 2), State::Stale),
        (w.given(Cancel, 2), State::Waiting),
    ]);
    let mut send = w.patient_request();
    w.add_bounce(&mut send);
    if w.has(Keys) && w.dice.percent(30) {
        w.add_key(&mut send);
    }
    if w.has(Auth) && w.dice.percent(60) {
        w.trust_the_colleague();
        send.caller = Some(w.cast.colleague.clone());
    }
    let sender = send.notify.clone().or(send.from.clone()).expect("a bounce needs a sender");
    if w.dice.percent(50) {
        let machine = w.route.via.clone();
        trouble_the_subscriber(w, Address { machine, session_id: sender });
    }
    send.count = w.dice.percent(35).then(|| expr("2"));
    let placed = w.put_in(state, send);
    w.gap();
    if w.has(Cancel) && w.dice.percent(60) {
        w.cancel(&placed.label, &placed.holder);
    }
    if w.has(Deadline) {
        w.reach_deadline(&placed.label);
    }
    w.follow_up(&placed);
}

/// Bounces and other notices about one message come in, while it may yet bounce here too.
pub(super) fn bounces_from_outside(w: &mut Writer) {
    w.go_remote();
    let does = w.dice.pick(&[HubAction::Offline, HubAction::Refuse, HubAction::LoseAnswer, HubAction::Relay]);
    w.set_hub(does, None);
    let mut send = w.patient_request();
    if w.dice.percent(60) {
        w.add_subscription(&mut send);
    }
    w.add_bounce(&mut send);
    let session_id = send.notify.clone().or(send.from.clone()).expect("a bounce needs a sender");
    let (message, machine) = (w.send(send), w.route.via.clone());
    w.route = Route { via: machine.clone(), to: Address { machine, session_id } };
    if w.dice.percent(35) {
        w.make(SessionState::Busy);
        w.fill_queue(0);
    }
    for _ in 0..w.dice.between(1, 4) {
        let undelivered = w.dice.percent(60).then(|| w.dice.pick(Undelivered::ALL));
        let file = File { in_reply_to: Some(message.clone()), undelivered, ..w.outside_message() };
        w.file(file);
        w.gap();
        if w.dice.percent(30) {
            w.wait("remote_wake_lifetime + offline_ceiling + wake_attempts * last_retry");
        }
    }
    w.wait("idle_subscription_lifetime + 1ms");
}

impl Writer {
    /// Gives a message from outside some of the fields of the seed's features.
    pub(super) fn add_features_to(&mut self, file: &mut File) {
        let some_session = |w: &mut Self| {
            let session = w.dice.pick(&w.cast.sessions);
            w.name(&session)
        };
        file.steer = self.has(Steer) && self.dice.percent(35);
        file.expires_in = (self.has(Deadline) && self.dice.percent(35)).then(|| self.any_deadline());
        file.from = (self.has(Sender) && self.dice.percent(50)).then(|| some_session(self));
        file.bounce_to = (self.has(Bounce) && self.dice.percent(35)).then(|| some_session(self));
    }

    /// So that mail can have a caller who is not its session's owner.
    pub(super) fn trust_the_colleague(&mut self) {
        let ends = [&self.route.via, &self.route.to.machine];
        let sessions: Vec<_> =
            self.cast.sessions.iter().filter(|at| ends.contains(&&at.machine)).cloned().collect();
        sessions.iter().for_each(|at| self.allow(self.name(at), vec![self.cast.colleague.clone()]));
    }

    /// Goes to the deadline of a message, if it has one, or a millisecond either side. On the dot, something
    /// may happen before the node's tick.
    pub(in crate::generate) fn reach_deadline(&mut self, message: &Label) {
        let Some((_, span)) = self.deadlines.iter().find(|(label, _)| label == message).cloned() else {
            return;
        };
        let (holder, span) = (self.either_end(), self.bounded_always(&span.to_string()));
        match self.dice.between(0, 7) {
            0 => return self.sleep_through(&holder, &span),
            1 => return self.step_clock_by(holder, &span),
            _ => {}
        }
        let (edge, is_race) = (self.dice.edge(), self.dice.percent(60));
        if is_race {
            self.push(Step::Rush);
        }
        self.wait_until(nudged(format_args!("{message} + {span}"), edge, "ms"));
        match self.dice.between(0, 6) {
            0 | 1 => self.push(Step::Idle(self.target())),
            2 => self.push(Step::Read(self.target())),
            3 if self.has(Steer) => self.push(Step::ToolCall(self.target())),
            4 if self.has(Cancel) => self.cancel(message, &holder),
            5 if self.has(Restart) => self.push(Step::Restart(holder)),
            _ => self.push(Step::Tick(holder)),
        }
        self.wait("1ms + slack");
    }
}
