//! What the doors say to offers.

use std::collections::VecDeque;

use inbox_protocol::open::{Call, InputKind, Kind, Message, Millis, OfferOutcome, Profile, SessionState};

use super::{
    Flow, Halt, World,
    sessions::{LiveSession, SessionIndex},
    time::Appointment,
};
use crate::{
    countdown::Countdown,
    scenario::{self, DoorAnswer, word},
};

#[derive(Default)]
pub(super) struct Door {
    pub answer: Countdown<DoorAnswer>,
    /// How long a turn that it starts takes, if that ends by itself.
    pub turn: Option<Millis>,
    pub silent: bool,
    pub held: VecDeque<Offer>,
}

#[derive(Clone, Copy)]
pub(super) struct Offer {
    call: Call,
    /// None if the machine has no such session.
    session: Option<usize>,
    is_user_turn: bool,
    /// For a steer offer, the turn that it is to enter: how many had ended before it.
    turn: Option<u64>,
}

impl Offer {
    pub fn new(call: Call, session: Option<usize>, messages: &[Message], turn: Option<u64>) -> Self {
        Self {
            call,
            session,
            is_user_turn: messages.iter().any(|message| message.kind == Kind::UserTurn),
            turn,
        }
    }

    /// Once its turn has ended, a steer offer is an ordinary one.
    fn steers(&self, live: &LiveSession) -> bool {
        self.turn == Some(live.turns_ended)
    }

    /// Whether a door can give this answer to it.
    fn admits(&self, outcome: OfferOutcome, live: &LiveSession) -> bool {
        match outcome {
            OfferOutcome::Busy => !self.steers(live),
            OfferOutcome::Draft => !self.steers(live) && self.is_user_turn,
            OfferOutcome::Ok | OfferOutcome::Failed | OfferOutcome::Unknown => true,
        }
    }
}

impl World<'_> {
    pub(super) fn set_door(&mut self, step: &scenario::Door) -> Flow {
        let at = self.session_at(&step.session)?;
        let times = self.optional(at.machine, &step.times)?;
        let turn = self.optional(at.machine, &step.turn)?.map(Millis);
        let door = &mut self[at].door;
        (door.answer, door.turn, door.silent) = (Countdown::new(step.answer, times), turn, step.silent);
        let does = match step.answer {
            DoorAnswer::Ok => "tells the truth".into(),
            DoorAnswer::Hold => format!("holds offers{}", how_often(times)),
            answer => format!("says {}{}", word(&answer), how_often(times)),
        };
        self.note(format!("the door of {} {does}", self.address(at)))
    }

    /// Answers every new offer, and only then tells the node how the sessions have changed: a node without
    /// `wake` gets no other input while an offer is open.
    pub(super) fn answer_doors(&mut self, index: usize) -> Flow {
        loop {
            let machine = &mut self.machines[index];
            let input = if let Some(offer) = machine.process.offers.pop_front() {
                let Some(outcome) = self.knock(index, offer) else { continue };
                InputKind::OfferResult { call: offer.call, outcome }
            } else if let Some(session) = machine.process.news.pop_front() {
                let Some(live) = Some(&mut machine.sessions[session]).filter(|live| live.untold) else {
                    continue;
                };
                InputKind::Session(live.announce(None))
            } else {
                return Ok(());
            };
            self.exchange(index, input, None)?;
        }
    }

    pub(super) fn answer_held(&mut self, at: SessionIndex, wanted: Option<OfferOutcome>) -> Flow {
        let offer = self[at].door.held.pop_front().ok_or(Halt::Inapplicable)?;
        let outcome = self.decide(at, offer, wanted);
        self.give(at.machine, InputKind::OfferResult { call: offer.call, outcome })
    }

    /// An offer that was written before the kill still gets to its door, and may start a turn.
    pub(super) fn cut_off_offers(&mut self, machine: usize) {
        while let Some(offer) = self.machines[machine].process.offers.pop_front() {
            self.knock(machine, offer);
        }
        self.machines[machine].sessions.values_mut().for_each(|live| live.door.held.clear());
    }

    /// The door's answer, unless it holds the offer.
    fn knock(&mut self, machine: usize, offer: Offer) -> Option<OfferOutcome> {
        let Some(index) = offer.session else {
            let can_fail = self.machines[machine].has(Profile::Wake);
            return Some(if can_fail { OfferOutcome::Failed } else { OfferOutcome::Ok });
        };
        let at = SessionIndex { machine, index };
        let is_exempt = match self[at].door.answer.peek() {
            DoorAnswer::Busy => !offer.admits(OfferOutcome::Busy, &self[at]),
            DoorAnswer::Draft => !offer.admits(OfferOutcome::Draft, &self[at]),
            _ => false,
        };
        let door = &mut self[at].door;
        let wanted = match if is_exempt { DoorAnswer::Ok } else { door.answer.take() } {
            DoorAnswer::Ok => None,
            DoorAnswer::Busy => Some(OfferOutcome::Busy),
            DoorAnswer::Draft => Some(OfferOutcome::Draft),
            DoorAnswer::Failed => Some(OfferOutcome::Failed),
            DoorAnswer::Unknown => Some(OfferOutcome::Unknown),
            DoorAnswer::Hold => {
                door.held.push_back(offer);
                return None;
            }
        };
        Some(self.decide(at, offer, wanted))
    }

    /// Settles on `wanted` if that can be said, and else on the truth, and makes the session fit the answer.
    fn decide(&mut self, at: SessionIndex, offer: Offer, wanted: Option<OfferOutcome>) -> OfferOutcome {
        let (machine, live) = (&self.machines[at.machine], &self[at]);
        let steers = offer.steers(live);
        let can_decline = machine.has(Profile::Wake) && machine.has(Profile::Queue) && !steers;
        let outcome = match wanted.filter(|&wanted| offer.admits(wanted, live)) {
            _ if live.is(SessionState::Ended) => OfferOutcome::Failed,
            Some(wanted) => wanted,
            None if can_decline && live.is(SessionState::Busy) => OfferOutcome::Busy,
            None if can_decline && live.session.draft && offer.is_user_turn => OfferOutcome::Draft,
            None => OfferOutcome::Ok,
        };
        match outcome {
            OfferOutcome::Failed => return outcome,
            OfferOutcome::Draft => self[at].session.draft = true,
            OfferOutcome::Busy => self[at].session.state = SessionState::Busy,
            OfferOutcome::Ok | OfferOutcome::Unknown if steers => {}
            OfferOutcome::Ok | OfferOutcome::Unknown => self.start_turn(at, offer),
        }
        self[at].untold = true;
        if !self[at].door.silent {
            self.machines[at.machine].process.news.push_back(at.index);
        }
        outcome
    }

    fn start_turn(&mut self, at: SessionIndex, offer: Offer) {
        self[at].session.state = SessionState::Busy;
        // A node that offers the same mail at the end of every turn would otherwise never stop.
        if let (Some(length), None) = (self[at].door.turn, self[at].turn_ends)
            && self.ledger.offers_news(at.machine, offer.call)
        {
            self[at].turn_ends = Some(self.schedule(length, Appointment::EndTurn(at)));
        }
    }
}

/// Ends a phrase that says what a door or the hub does.
pub(super) fn how_often(times: Option<u64>) -> String {
    match times {
        None => String::new(),
        Some(1) => ", once".into(),
        Some(times) => format!(", {times} times"),
    }
}
