//! What one session's entries say of its messages and turns. Nothing here is a finding yet.

use std::collections::BTreeMap;

use inbox_protocol::open::{CancelOutcome, MessageId, SessionId};

use crate::race::history::{Arrival, Entry, Event, Mode, Move, Place, Token};

#[derive(Default)]
pub(super) struct Facts {
    pub messages: BTreeMap<Token, Message>,
    /// Each model call, and each answer or abort that it had.
    pub turn_events: Vec<Place>,
    /// The answers and aborts that ended a turn.
    pub turn_ends: Vec<TurnEnd>,
    /// The failures, aborts and kills, after which QUEUE-3 lets a runtime hold mail back.
    pub setbacks: Vec<Place>,
    pub steps: Vec<Step>,
    pub rests: Vec<Rest>,
    pub kills: Vec<Kill>,
    /// The first two calls that were open at once, and the answer that found the older one still open.
    pub two_turns: Option<[Place; 3]>,
    /// Whether the runtime's model client times out. It may then have missed any answer, so its next call can be a
    /// retry or a new turn as well as a step.
    gives_calls_up: bool,
}

/// All that has one token.
#[derive(Default)]
pub(super) struct Message {
    pub origin: Origin,
    pub sends: Vec<Send>,
    pub cancels: Vec<Cancel>,
    pub arrivals: Vec<Reached>,
    /// The kill at which it was going in. From then on it may arrive with any turn, or never.
    pub going_in: Option<Place>,
    /// Whether it arrived in another session, where that is reported.
    pub went_astray: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Mail(Mode),
    Prompt(Place),
    /// It was not sent to this session. The place is that of its send, if that is known.
    Elsewhere(Option<Place>),
}

impl Default for Origin {
    fn default() -> Self {
        Self::Elsewhere(None)
    }
}

pub(super) struct Send {
    pub place: Place,
    pub at_us: u64,
    pub met_a_turn: bool,
    pub receipt: Option<Receipt>,
}

pub(super) struct Receipt {
    pub place: Place,
    pub at_us: u64,
    pub accepted: bool,
    pub message_id: Option<MessageId>,
}

pub(super) struct Cancel {
    pub place: Place,
    /// The place of its answer, and whether that was `cancelled`.
    pub answer: Option<(Place, bool)>,
}

pub(super) struct Reached {
    pub call: Place,
    /// Within one call, order is position.
    pub position: usize,
    /// The tool answer that made the call a step.
    pub after_tool: Option<Place>,
    pub altered: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct TurnEnd {
    pub call: Place,
    pub place: Place,
}

pub(super) struct Step {
    pub tool: Place,
    pub call: Place,
    pub brings_steer_mail: bool,
    /// Whether QUEUE-3 let the runtime hold mail back.
    pub may_hold: bool,
}

pub(super) struct Rest {
    pub asked: Place,
    pub answered: Place,
    /// How long the silence was, if the runtime did not say so itself.
    pub silence_ms: Option<u64>,
    /// The failure, abort or kill since which no turn had completed, so that QUEUE-3 let it hold mail back.
    pub may_hold: Option<Place>,
}

#[derive(Clone, Copy)]
pub(super) struct Kill {
    pub began: Place,
    pub dead: Place,
    pub power_cut: bool,
    /// Whether it took a write back. A power cut that took none did no more than any kill.
    pub lost_writes: bool,
    /// The session's last model call, answer or abort, which says what was going in.
    pub after: Option<Place>,
}

/// Where the session's turn stands.
#[derive(Default)]
struct Turn {
    held: Vec<Place>,
    /// A call that came while the first of the pair was held.
    overlaps: Vec<[Place; 2]>,
    /// The answer to the last call, if it was a tool.
    after_tool: Option<Place>,
    may_hold: Option<Place>,
    /// Each open `at_rest`, and any latitude that there has been since it was asked.
    questions: BTreeMap<Place, Option<Place>>,
    dying: Option<(Place, bool)>,
}

impl Turn {
    fn allow_holding(&mut self, cause: Place) {
        self.may_hold = Some(cause);
        self.questions.values_mut().for_each(|latitude| *latitude = Some(cause));
    }

    fn release(&mut self, call: Place) {
        self.held.retain(|held| *held != call);
        self.overlaps.retain(|[older, _]| *older != call);
    }
}

impl Facts {
    pub(super) fn of(session: &SessionId, entries: &[Entry], gives_calls_up: bool) -> Self {
        let (mut facts, mut turn) = (Self { gives_calls_up, ..Self::default() }, Turn::default());
        for entry in entries {
            if entry.session.as_ref().is_some_and(|other| other != session) {
                facts.read_other_session(entry);
            } else {
                facts.read_mail(entry, &turn);
                facts.read_turn(entry, &mut turn);
                let setback = turn.may_hold.filter(|cause| facts.setbacks.last() != Some(cause));
                facts.setbacks.extend(setback);
            }
        }
        facts
    }

    fn message(&mut self, token: Token) -> &mut Message {
        self.messages.entry(token).or_default()
    }

    fn read_other_session(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Send { message, .. } | Event::Prompt { message } => {
                self.message(*message).origin = Origin::Elsewhere(Some(entry.place));
            }
            Event::ModelCall { brings } => {
                for arrival in brings {
                    self.messages.entry(arrival.message).and_modify(|message| message.went_astray = true);
                }
            }
            _ => {}
        }
    }

    fn read_mail(&mut self, &Entry { place, at_us, ref event, .. }: &Entry, turn: &Turn) {
        match *event {
            Event::Prompt { message } => self.message(message).origin = Origin::Prompt(place),
            Event::Send { message, mode } => {
                let message = self.message(message);
                message.origin = Origin::Mail(mode);
                message.sends.push(Send { place, at_us, met_a_turn: !turn.held.is_empty(), receipt: None });
            }
            Event::Receipt { to, message, accepted, ref message_id } => {
                if let Some(send) = self.message(message).sends.iter_mut().find(|send| send.place == to) {
                    send.receipt = Some(Receipt { place, at_us, accepted, message_id: message_id.clone() });
                }
            }
            Event::Cancel { message } => self.message(message).cancels.push(Cancel { place, answer: None }),
            Event::CancelResult { to, message, outcome } => {
                if let Some(cancel) = self.message(message).cancels.iter_mut().find(|it| it.place == to) {
                    cancel.answer = Some((place, outcome == CancelOutcome::Cancelled));
                }
            }
            Event::ModelCall { ref brings } => {
                for (position, Arrival { message, altered }) in brings.iter().enumerate() {
                    let (after_tool, altered) = (turn.after_tool, altered.clone());
                    self.message(*message).arrivals.push(Reached {
                        call: place,
                        position,
                        after_tool,
                        altered,
                    });
                }
            }
            Event::Dead { .. } if turn.held.is_empty() => {
                let is_going_in = |message: &&mut Message| turn.after_tool.is_none() || message.is_steer();
                for message in self.messages.values_mut().filter(is_going_in) {
                    if message.arrivals.is_empty() {
                        message.going_in.get_or_insert(place);
                    }
                }
            }
            _ => {}
        }
    }

    fn read_turn(&mut self, &Entry { place, ref event, .. }: &Entry, turn: &mut Turn) {
        match *event {
            Event::ModelCall { ref brings } => {
                if let Some(tool) = turn.after_tool.take() {
                    let brings_steer_mail = brings.iter().any(|it| self.messages[&it.message].is_steer());
                    self.steps.push(Step {
                        tool,
                        call: place,
                        brings_steer_mail,
                        may_hold: turn.may_hold.is_some(),
                    });
                }
                turn.overlaps.extend(turn.held.last().map(|older| [*older, place]));
                turn.held.push(place);
                self.turn_events.push(place);
            }
            Event::Answer { call, with } => {
                if let Some(&[older, newer]) = turn.overlaps.iter().find(|[older, _]| *older == call) {
                    self.two_turns.get_or_insert([older, newer, place]);
                }
                turn.release(call);
                match with {
                    Move::Tool => turn.after_tool = (!self.gives_calls_up).then_some(place),
                    Move::End => turn.may_hold = None,
                    Move::Fail => turn.allow_holding(place),
                }
                let surely_ends = with != Move::Tool && !self.gives_calls_up;
                self.turn_ends.extend(surely_ends.then_some(TurnEnd { call, place }));
                self.turn_events.push(place);
            }
            Event::Abort { call } => {
                turn.release(call);
                turn.allow_holding(place);
                self.turn_ends.push(TurnEnd { call, place });
                self.turn_events.push(place);
            }
            // The runtime gave the call up: it retries it, or the turn has failed. When it did is not known.
            Event::HungUp { call } => {
                turn.release(call);
                turn.overlaps.retain(|[_, newer]| *newer != call);
                turn.allow_holding(place);
            }
            Event::AskRest => _ = turn.questions.insert(place, turn.may_hold),
            Event::Rest { to, at_rest } => {
                if let Some(may_hold) = turn.questions.remove(&to).filter(|_| at_rest) {
                    self.rests.push(Rest { asked: to, answered: place, silence_ms: None, may_hold });
                    turn.after_tool.take_if(|tool| *tool < to);
                }
            }
            Event::Silence { waited_ms } => {
                let (silence_ms, may_hold) = (Some(waited_ms), turn.may_hold);
                self.rests.push(Rest { asked: place, answered: place, silence_ms, may_hold });
                turn.after_tool = None;
            }
            Event::Kill { power_cut } => {
                turn.dying = Some((place, power_cut));
                // A dying runtime's last word on rest counts for nothing.
                turn.questions.clear();
            }
            Event::Dead { ref power_stayed_on, ref lost } => {
                let (began, power_cut) = turn.dying.unwrap_or((place, false));
                let power_cut = power_cut && power_stayed_on.is_none();
                self.kills.push(Kill {
                    began,
                    dead: place,
                    power_cut,
                    lost_writes: !lost.is_empty(),
                    after: self.turn_events.last().copied(),
                });
                *turn = Turn { may_hold: Some(began), ..Turn::default() };
            }
            _ => {}
        }
    }
}

impl Message {
    pub(super) fn mode(&self) -> Option<Mode> {
        if let Origin::Mail(mode) = self.origin { Some(mode) } else { None }
    }

    pub(super) fn is_steer(&self) -> bool {
        self.mode().is_some_and(|mode| mode.steer)
    }

    /// The sends of one key are one message, sent with the first.
    pub(super) fn sent(&self) -> Option<Place> {
        match self.origin {
            Origin::Mail(_) => self.sends.first().map(|send| send.place),
            Origin::Prompt(place) => Some(place),
            Origin::Elsewhere(place) => place,
        }
    }

    pub(super) fn acceptances(&self) -> impl Iterator<Item = (&Send, &Receipt)> {
        self.sends.iter().filter_map(|send| Some((send, send.receipt.as_ref().filter(|it| it.accepted)?)))
    }

    /// It is accepted if any of its sends is.
    pub(super) fn accepted(&self) -> Option<Place> {
        self.acceptances().map(|(_, receipt)| receipt.place).min()
    }

    /// A send that a kill cut off may have counted.
    pub(super) fn is_refused(&self) -> bool {
        let is_refusal = |send: &Send| send.receipt.as_ref().is_some_and(|receipt| !receipt.accepted);
        !self.sends.is_empty() && self.sends.iter().all(is_refusal)
    }

    /// The cancel that was answered `cancelled`, and that answer.
    pub(super) fn cancelled(&self) -> Option<[Place; 2]> {
        self.cancels.iter().find_map(|cancel| match cancel.answer {
            Some((answer, true)) => Some([cancel.place, answer]),
            _ => None,
        })
    }

    pub(super) fn arrived(&self) -> Option<Place> {
        self.arrivals.first().map(|arrival| arrival.call)
    }

    /// Whether the runtime had accepted it at `from`, and was still bound to deliver it at `to`, had it not yet.
    pub(super) fn is_bound(&self, from: Place, to: Place) -> bool {
        let may_withdraw = |it: &Cancel| it.place < to && it.answer.is_none_or(|(_, cancelled)| cancelled);
        self.accepted().is_some_and(|accepted| accepted < from)
            && self.going_in.is_none_or(|kill| kill > to)
            && !self.cancels.iter().any(may_withdraw)
    }

    /// Whether it surely waited from `from` to `to`.
    pub(super) fn waits(&self, from: Place, to: Place) -> bool {
        self.is_bound(from, to) && self.arrived().is_none_or(|arrived| arrived > to)
    }
}
