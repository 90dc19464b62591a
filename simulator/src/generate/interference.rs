//! Small things that happen in the gaps of an episode, to the same mail.

use inbox_protocol::{
    Caller,
    Feature::{Cancel, Deadline, Restart, Steer},
    OfferOutcome,
    Profile::{Auth, Carrier, Durable, Queue, UserTurn, Wake},
    SessionState, TurnEnd,
};

use super::{
    episodes::cancel_something,
    writer::{Move, Writer, expr},
};
use crate::scenario::{
    Answer, Crash, Cut, Door, DoorAnswer, Expr, HUB, Hub, HubAction, InputType, Network, Replay,
    SessionChange, SessionRef, Step,
};

pub(super) const ALL: &[Move] = &[
    Move::new(8, &[], send_another),
    Move::new(3, &[], send_elsewhere),
    Move::new(8, &[], repeat_a_request),
    Move::new(6, &[], Writer::change_session),
    Move::new(3, &[], |w| w.push(Step::Turns(w.target()))),
    Move::new(5, &[], Writer::wait_a_while),
    Move::new(2, &[], tick),
    Move::new(2, &[], stir_a_neighbour),
    Move::new(2, &[Queue], |w| w.push(Step::ToolCall(w.target()))),
    Move::new(8, &[Wake], |w| w.push(Step::Read(w.target()))),
    Move::new(4, &[Wake], Writer::inspect),
    Move::new(14, &[], Writer::restart).with_any(&[Restart]),
    Move::new(4, &[], Writer::outage).with_any(&[Restart]),
    Move::new(4, &[], Writer::set_trap).with_any(&[Restart]),
    Move::new(5, &[Wake], Writer::step_clock),
    Move::new(5, &[Wake], Writer::upset_door),
    Move::new(2, &[Wake], change_while_down),
    Move::new(3, &[UserTurn], Writer::toggle_draft),
    Move::new(3, &[Auth], Writer::change_allowed),
    Move::new(3, &[Carrier], Writer::upset_hub),
    Move::new(2, &[Carrier], replay),
    Move::new(1, &[Carrier], break_a_link),
    Move::new(1, &[Carrier], Writer::change_network),
    Move::new(10, &[], |w| w.push(Step::ToolCall(w.target()))).with_any(&[Steer]),
    Move::new(12, &[], cancel_something).with_any(&[Cancel]),
    Move::new(8, &[], reach_a_deadline).with_any(&[Deadline]),
];

fn send_another(w: &mut Writer) {
    let send = w.request();
    w.send(send);
}

/// The same sender writes to a neighbour of the target, or another sender to the target.
fn send_elsewhere(w: &mut Writer) {
    let route = w.route.clone();
    match w.dice.between(0, 3) {
        0 => w.route.via = w.any_machine(),
        1 => w.route.to = w.dice.pick(&w.cast.sessions),
        _ => w.route.to = w.session_on(&route.to.machine),
    }
    w.post();
    w.route = route;
}

fn repeat_a_request(w: &mut Writer) {
    let keyed = w.sent.iter().rev().filter(|(_, has_key)| *has_key).take(2);
    let recent: Vec<_> = keyed.chain(w.sent.last()).map(|(label, _)| label.clone()).collect();
    if !recent.is_empty() {
        let earlier = w.dice.pick(&recent);
        w.repeat(&earlier);
    }
}

fn reach_a_deadline(w: &mut Writer) {
    if let Some((message, _)) = w.deadlines.last().cloned() {
        w.reach_deadline(&message);
    }
}

fn tick(w: &mut Writer) {
    let machine = w.either_end();
    w.push(Step::Tick(machine));
}

/// What happens to one session must not move the mail of another.
fn stir_a_neighbour(w: &mut Writer) {
    let (route, machine) = (w.route.clone(), w.either_end());
    w.route.to = w.session_on(&machine);
    if w.has(Wake) && w.dice.percent(25) {
        w.push(Step::Read(w.target()));
    } else {
        w.change_session();
    }
    w.route = route;
}

fn change_while_down(w: &mut Writer) {
    w.push(Step::Kill(w.route.to.machine.clone()));
    w.change_session();
    w.push(Step::Start(w.route.to.machine.clone()));
}

fn replay(w: &mut Writer) {
    let back = w.dice.pick(&[0, 0, 1, 2]);
    w.push(Step::Replay(Replay { message: None, to: Some(w.route.to.machine.clone()), back }));
}

fn break_a_link(w: &mut Writer) {
    let (machine, hub) = (w.either_end(), HUB.into());
    let (fault, mend) = match w.dice.between(0, 3) {
        0 => (Step::Partition(machine.clone()), Step::Repair(machine)),
        1 => (Step::Cut(Cut { from: machine.clone(), to: hub }), Step::Repair(machine)),
        2 => (Step::Cut(Cut { from: hub, to: machine.clone() }), Step::Repair(machine)),
        _ => (Step::PowerOff(hub), Step::PowerOn(HUB.into())),
    };
    w.push(fault);
    if w.dice.percent(60) {
        w.post();
        w.wait_a_while();
        w.push(mend);
    }
}

impl Writer {
    pub fn change_session(&mut self) {
        match self.dice.weighted(&[(4, 0), (3, 1), (self.given(Wake, 2), 2)]) {
            0 => self.end_turn(),
            1 => self.push(Step::Busy(self.target())),
            _ => self.push(Step::End(self.target())),
        }
    }

    pub fn end_turn(&mut self) {
        if self.has(Queue) && self.dice.percent(45) {
            let turn_end = Some(self.dice.pick(&[TurnEnd::Aborted, TurnEnd::Error]));
            self.push(Step::Session(SessionChange { turn_end, ..SessionChange::of(self.target()) }));
        } else {
            self.push(Step::Idle(self.target()));
        }
    }

    /// Leaves the target in `state`. An idle one has nothing more to deliver.
    pub fn make(&mut self, state: SessionState) {
        match state {
            SessionState::Busy => self.push(Step::Busy(self.target())),
            SessionState::Ended => self.push(Step::End(self.target())),
            SessionState::Idle => {
                self.push(Step::Idle(self.target()));
                self.push(Step::Turns(self.target()));
            }
        }
    }

    pub fn make_any_state(&mut self) {
        let ended = self.given(Wake, 2);
        let state = self.dice.weighted(&[
            (4, SessionState::Idle),
            (4, SessionState::Busy),
            (ended, SessionState::Ended),
        ]);
        self.make(state);
    }

    pub fn set_draft(&mut self, draft: bool) {
        self.push(Step::Session(SessionChange { draft: Some(draft), ..SessionChange::of(self.target()) }));
    }

    pub fn toggle_draft(&mut self) {
        let draft = self.dice.percent(55);
        self.set_draft(draft);
    }

    pub fn change_allowed(&mut self) {
        let callers = if self.dice.percent(55) { vec![] } else { vec![self.other_caller()] };
        self.allow(self.target(), callers);
    }

    pub fn allow(&mut self, session: SessionRef, callers: Vec<Caller>) {
        self.push(Step::Session(SessionChange { allow: Some(callers), ..SessionChange::of(session) }));
    }

    pub fn inspect(&mut self) {
        let machine = self.either_end();
        self.push(Step::Inspect(machine));
    }

    pub fn restart(&mut self) {
        let machine = self.either_end();
        self.push(Step::Restart(machine));
    }

    pub fn set_trap(&mut self) {
        use InputType::{CarryResult, File, Inject, OfferResult, Read, Session, Tick};
        let (machine, remote) = (self.either_end(), 3 * u64::from(self.route.is_remote()));
        let after = if machine == self.route.via {
            self.dice.weighted(&[
                (4, Inject),
                (3, OfferResult),
                (remote, CarryResult),
                (2, Session),
                (2, Tick),
                (1, Read),
            ])
        } else {
            self.dice.pick(&[File, File, OfferResult, Session])
        };
        let lose_reply = self.has(Durable) && self.dice.percent(50);
        let skip = self.dice.pick(&[0, 0, 0, 1]);
        self.push(Step::Crash(Crash {
            machine: Some(machine),
            after: Some(after),
            skip,
            lose_reply,
            restart: true,
        }));
    }

    pub fn set_door(&mut self, answer: DoorAnswer, times: Option<u64>) {
        let times = times.map(|times| Expr::number(times as i64));
        let silent = self.has(Wake) && self.dice.percent(25);
        self.push(Step::Door(Door { session: self.target(), answer, times, turn: None, silent }));
    }

    pub fn upset_door(&mut self) {
        let answer = self.dice.weighted(&[
            (4, DoorAnswer::Failed),
            (self.given(Queue, 3), DoorAnswer::Busy),
            (self.given(Queue, self.given(UserTurn, 2)), DoorAnswer::Draft),
            (self.given(Durable, 3), DoorAnswer::Unknown),
        ]);
        let times = self.dice.pick(&[1, 1, 2]);
        self.set_door(answer, Some(times));
    }

    /// Answers the target's held offer, if it has one.
    pub fn answer_anyhow(&mut self) {
        let outcome = self.dice.weighted(&[
            (3, None),
            (4, Some(OfferOutcome::Failed)),
            (self.given(Queue, 2), Some(OfferOutcome::Busy)),
            (self.given(Queue, self.given(UserTurn, 1)), Some(OfferOutcome::Draft)),
            (self.given(Durable, 2), Some(OfferOutcome::Unknown)),
        ]);
        self.push(Step::Answer(Answer { session: self.target(), outcome }));
    }

    pub fn set_hub(&mut self, does: HubAction, times: Option<u64>) {
        let times = times.map(|times| Expr::number(times as i64));
        self.push(Step::Hub(Hub { to: Some(self.route.to.machine.clone()), does, times }));
    }

    pub fn upset_hub(&mut self) {
        use HubAction::{Duplicate, Lose, LoseAnswer, Offline, Refuse, Unreachable};
        let does = self.dice.pick(&[Offline, Refuse, Unreachable, Lose, LoseAnswer, Duplicate]);
        let times = self.dice.pick(&[1, 1, 2]);
        self.set_hub(does, Some(times));
    }

    pub fn change_network(&mut self) {
        let mut span = |spans: &[&str]| self.dice.percent(70).then(|| expr(self.dice.pick(spans)));
        let network = Network {
            latency: span(&["1ms", "first_retry / 4", "last_retry / 5"]),
            jitter: span(&["3ms", "first_retry", "last_retry"]),
            timeout: span(&["first_retry", "last_retry / 2 + 1ms", "2 * last_retry"]),
            loss: self.dice.pick(&[0, 0, 10, 30]),
            duplicate: self.dice.pick(&[0, 0, 20, 60]),
        };
        self.push(Step::Network(network));
    }
}
