//! Puts a message into a chosen state, and has a chosen event meet it there.

use inbox_protocol::{
    Feature::{Cancel, Deadline, Keys, Now, Steer},
    MachineId,
    Profile::{Carrier, Queue, Wake},
    SessionState, TurnEnd,
};

use crate::{
    generate::writer::{Writer, expr},
    pairs::{Occasion, Pair, State},
    scenario::{Delivery, DoorAnswer, HubAction, Label, Replay, Send, SessionChange, Step, StepClock},
};

/// A message, and the machine on which it is in the state that was asked for.
#[derive(Clone)]
pub(in crate::generate) struct Placed {
    pub label: Label,
    pub holder: MachineId,
}

impl Writer {
    pub(in crate::generate) fn stage_pair(&mut self, Pair { state, occasion }: Pair) {
        let mut send = self.patient_request();
        if self.has(Keys) && (occasion == Occasion::Repeat || self.dice.percent(50)) {
            self.add_key(&mut send);
        }
        match occasion {
            Occasion::CarriedInAgain => self.go_remote(),
            Occasion::Repeat => self.go_local(),
            _ => {}
        }
        let placed = self.put_in(state, send);
        self.bring_about(occasion, &placed);
        self.follow_up(&placed);
    }

    pub(super) fn any_state(&mut self) -> State {
        let possible: Vec<_> =
            State::ALL.iter().copied().filter(|state| state.is_possible(self.claims)).collect();
        self.dice.pick(&possible)
    }

    /// Sends `send` along the route, so that a lawful node most likely has it in `state` afterwards.
    pub(super) fn put_in(&mut self, state: State, mut send: Send) -> Placed {
        if state.is_outgoing() {
            self.go_remote();
        }
        (send.via, send.to) = (self.via(), Some(self.target()));
        let can_stay_behind =
            matches!(state, State::Waiting | State::Retrying | State::Expired | State::Stale);
        let stays_behind =
            state.is_outgoing() || (can_stay_behind && self.route.is_remote() && self.dice.percent(50));
        if state == State::Stale {
            send.expires_in = Some(expr(self.dice.pick(&["1ms", "first_retry", "last_retry + 1ms"])));
        }
        let span = send.expires_in.clone();
        if state == State::Withdrawn {
            let before = self.dice.weighted(&[
                (3, State::Waiting),
                (self.given(Wake, 1), State::Retrying),
                (self.given(Wake, 1), State::Expired),
            ]);
            let placed = self.put_in(before, send);
            self.cancel(&placed.label, &placed.holder);
            return placed;
        }
        let label =
            if stays_behind { self.keep_at_sender(state, send) } else { self.keep_at_door(state, send) };
        let holder = if stays_behind { self.route.via.clone() } else { self.route.to.machine.clone() };
        match (state, span) {
            (State::Stale, Some(span)) => self.wait(&format!("{span} + slack")),
            (State::Retrying, _) if self.dice.percent(40) => self.next_deadline(&holder),
            _ => {}
        }
        Placed { label, holder }
    }

    fn keep_at_sender(&mut self, state: State, send: Send) -> Label {
        use HubAction::{Hold, HoldAnswer, Offline, Refuse, Relay, Unreachable};
        let does = self.dice.pick(match state {
            State::Carried => &[Relay],
            State::InCarry => &[Hold, HoldAnswer],
            State::Retrying => &[Refuse, Unreachable],
            State::Waiting => &[Offline],
            _ => &[Refuse, Unreachable, Offline],
        });
        self.set_hub(does, None);
        let label = self.send(send);
        match state {
            State::Expired if does == Offline => self.wait("offline_ceiling + 2 * last_retry"),
            State::Expired => self.wait("remote_wake_lifetime + wake_attempts * last_retry"),
            _ => {}
        }
        label
    }

    fn keep_at_door(&mut self, state: State, mut send: Send) -> Label {
        let answer = match state {
            State::Retrying | State::Expired => Some(DoorAnswer::Failed),
            State::InOffer => Some(DoorAnswer::Hold),
            State::Unconfirmed => Some(self.dice.pick(&[DoorAnswer::Unknown, DoorAnswer::Hold])),
            _ => None,
        };
        let is_offered = answer.is_some() || state == State::Delivered;
        let steers = is_offered && state != State::Expired && self.has(Steer) && self.dice.percent(25);
        if steers {
            (send.steer, send.kind) = (Some(true), None);
        } else if is_offered && self.has(Now) && self.dice.percent(25) {
            send.delivery = Some(Delivery::Now);
        }
        self.make(match (is_offered && !steers, self.has(Queue)) {
            (true, _) => SessionState::Idle,
            (false, true) => SessionState::Busy,
            (false, false) => SessionState::Ended,
        });
        if !is_offered && self.dice.percent(30) {
            self.post();
        }
        if let Some(answer) = answer {
            self.set_door(answer, (answer != DoorAnswer::Failed).then_some(1));
        }
        let label = self.send(send);
        if steers {
            self.push(Step::ToolCall(self.target()));
        }
        match state {
            State::Read => self.push(Step::Read(self.target())),
            State::Expired => self.wait("local_wake_lifetime + wake_attempts * last_retry"),
            State::Unconfirmed if answer == Some(DoorAnswer::Hold) => {
                self.push(Step::Restart(self.route.to.machine.clone()))
            }
            _ => {}
        }
        label
    }

    fn bring_about(&mut self, occasion: Occasion, placed: &Placed) {
        let (target, holder) = (self.target(), placed.holder.clone());
        let span = |sign: &str| StepClock {
            machine: Some(holder.clone()),
            by: expr(format!("{sign}min(last_retry + 1h, 1 year)")),
        };
        let step = match occasion {
            Occasion::MoreMail => return drop(self.post()),
            Occasion::Cancel => return self.cancel(&placed.label, &holder),
            Occasion::Repeat => Step::Send(Box::new(self.same_as(&placed.label))),
            Occasion::CarriedInAgain => {
                Step::Replay(Replay { message: Some(placed.label.clone()), ..Replay::default() })
            }
            Occasion::TurnStart => Step::Busy(target),
            Occasion::ToolCall => Step::ToolCall(target),
            Occasion::TurnEnd => Step::Idle(target),
            Occasion::BrokenTurn => {
                let turn_end = Some(self.dice.pick(&[TurnEnd::Aborted, TurnEnd::Error]));
                Step::Session(SessionChange { turn_end, ..SessionChange::of(target) })
            }
            Occasion::SessionEnd => Step::End(target),
            Occasion::Read => Step::Read(target),
            Occasion::Inspect => Step::Inspect(holder),
            Occasion::Kill => Step::Restart(holder),
            Occasion::ClockForward => Step::StepClock(span("")),
            Occasion::ClockBack => Step::StepClock(span("0 - ")),
        };
        if matches!(occasion, Occasion::ToolCall | Occasion::TurnEnd | Occasion::BrokenTurn) {
            self.push(Step::Busy(self.target()));
        }
        self.push(step);
    }

    /// Lets what is open end, and then looks for harm that shows only later.
    pub(super) fn follow_up(&mut self, placed: &Placed) {
        self.gap();
        if self.has(Wake) {
            self.answer_anyhow();
        }
        if self.has(Carrier) {
            self.push(Step::Release(self.route.to.machine.clone()));
        }
        self.pause();
        for _ in 0..self.dice.between(1, 3) {
            let later = [
                Occasion::Kill,
                Occasion::Inspect,
                Occasion::Repeat,
                Occasion::Cancel,
                Occasion::TurnEnd,
                Occasion::Read,
            ];
            let occasion = self.dice.pick(&later);
            if occasion.is_possible(self.claims) {
                self.bring_about(occasion, placed);
            } else if self.has(Deadline) || self.has(Cancel) {
                self.wait_a_while();
            }
            self.pause();
        }
    }
}
