//! Plays the model's part, so that the runtime's turns start, step and end when the scenario says.

use std::time::{Duration, Instant};

use humantime::format_duration;
use inbox_protocol::{MessageId, SessionId, Text, TurnEnd};

use super::{
    Flow, Halt,
    mail::{Mailbag, Occasion, Standing},
    runtime::Runtime,
    session::{Phase, Session},
};
use crate::{
    CallError,
    model::{self, Answer, Conversation},
    wire::{Abort, Call, Open, Prompt},
};

/// After how long an open call gets the first token of the turn that it has started. Some runtimes wait for that.
const FIRST_TOKEN_AFTER: Duration = Duration::from_millis(200);

/// A runtime that hangs up on a call which is older than this may have run out of patience with the model.
const LONG_HOLD: Duration = Duration::from_secs(2);

/// Messages that one model call was the first to bring.
pub(super) struct Arrival {
    pub session: SessionId,
    pub messages: Vec<(MessageId, Text)>,
}

/// The sessions of one run.
pub(super) struct Turns {
    pub runtime: Runtime,
    pub sessions: Vec<Session>,
    pub mail: Mailbag,
    /// Not yet reported.
    pub arrivals: Vec<Arrival>,
    /// The urgent send that is being settled.
    pub urgent: Option<usize>,
    /// How the wait ended for each message that did not come.
    pub waits: Vec<(MessageId, String)>,
    prompts: u64,
}

impl Turns {
    pub fn new(mut runtime: Runtime, mail: Mailbag) -> Self {
        runtime.begin_run();
        let (sessions, arrivals, waits) = Default::default();
        Self { runtime, sessions, mail, arrivals, urgent: None, waits, prompts: 0 }
    }

    /// Where the session is, once it has been opened.
    pub fn session(&mut self, id: &SessionId) -> Flow<usize> {
        if let Some(at) = self.sessions.iter().position(|session| session.id == *id) {
            return Ok(at);
        }
        let mut conversation = Conversation::new(self.runtime.envelopes.clone());
        self.mail.sent.iter().for_each(|mail| conversation.expect(mail.text.as_str()));
        self.sessions.push(Session::new(id.clone(), self.runtime.session_name(id), conversation));
        let at = self.sessions.len() - 1;
        self.open(at)?;
        // It has had no turn, so there is no silence to wait for.
        if !self.ask_at_rest(at)? && self.runtime.has_at_rest {
            self.settle(at)?;
        }
        Ok(at)
    }

    fn open(&mut self, at: usize) -> Flow {
        let session = self.sessions[at].name.clone();
        let model_url = self.runtime.model.url_for(&session);
        let opened = self.call(Open { session: session.clone(), model_url })?;
        let mark = opened.mark.filter(|mark| !mark.is_empty());
        self.runtime.switchboard.connect(session, mark.clone(), self.runtime.line.clone());
        self.sessions[at].mark = mark;
        Ok(())
    }

    /// Makes a call. Model calls that come meanwhile are read after its answer, which says what they may hold.
    pub fn call<C: Call>(&mut self, call: C) -> Result<C::Answer, CallError> {
        let quiet = self.runtime.driver.silence();
        self.runtime.call(call, |runtime, waited| {
            // A token costs the chance to fail that turn with a status, so none is given without need.
            if waited >= FIRST_TOKEN_AFTER {
                runtime.arrived.iter_mut().for_each(model::Call::first_token);
            }
            for session in self.sessions.iter_mut().filter(|_| waited >= quiet) {
                session.held.iter_mut().for_each(model::Call::first_token);
                session.release_aborted();
            }
        })
    }

    /// Starts a turn, unless one runs.
    pub fn start_turn(&mut self, at: usize) -> Flow {
        self.settle_if_restless(at)?;
        if !self.sessions[at].is_idle() {
            return Ok(());
        }
        self.prompts += 1;
        let text = format!("Carry on with your work. (Prompt {} only keeps the session busy.)", self.prompts);
        let (session, began) = (&mut self.sessions[at], Instant::now());
        session.conversation.expect(text.as_str());
        session.phase = Phase::Prompted;
        let session = session.name.clone();
        self.call(Prompt { session, text: text.into() })?;
        self.await_call(at, "after `prompt`")?;
        self.runtime.fastest = self.runtime.fastest.min(began.elapsed());
        Ok(())
    }

    /// The answer that makes the session's turn take a step, if there is one.
    pub fn tool_answer(&self, at: usize) -> Option<Answer> {
        let answer = Answer::Tool(self.runtime.started.tool.clone());
        self.sessions[at].held.last()?.can_take(&answer).then_some(answer)
    }

    pub fn step(&mut self, at: usize) -> Flow {
        self.await_retry(at)?;
        let (Some(answer), Some(call)) = (self.tool_answer(at), self.sessions[at].held.pop()) else {
            return Err(Halt::Skip("needs a tool call, and the driver's `start` names no `tool`".into()));
        };
        self.sessions[at].phase = Phase::Stepping;
        call.answer(&answer);
        let id = self.sessions[at].id.clone();
        let (steer, other) = self.mail.awaited(&id);
        self.await_call(at, "after a tool call (is `tool` one that it runs without asking?)")?;
        // The answer may have crossed a time-out, and then this call is a retry or the next turn.
        let (steer_left, other_left) = self.mail.awaited(&id);
        let is_unlike_a_step = (steer > 0 && steer_left == steer) || other_left < other;
        if self.runtime.gives_calls_up && is_unlike_a_step {
            let problem = "the runtime hangs up on held model calls, so it may have missed a tool answer. Give its \
                           model client a longer time-out";
            return Err(self.runtime.link.error(problem).into());
        }
        Ok(())
    }

    /// A call that its client has given up on cannot take an answer, and its retry would pass for what follows one.
    fn await_retry(&mut self, at: usize) -> Flow {
        self.read_calls(Duration::ZERO, None)?;
        let session = &mut self.sessions[at];
        if session.held.last().is_none_or(model::Call::is_open) {
            return Ok(());
        }
        session.phase = Phase::Stepping;
        self.await_call(at, "after it hung up on a held call (does its model client wait long enough?)")
    }

    /// Ends the turn, if one runs, and does not wait for what follows.
    pub fn end_turn(&mut self, at: usize, end: TurnEnd) -> Flow {
        let session = &mut self.sessions[at];
        if session.is_idle() {
            return Ok(());
        }
        session.phase = Phase::Idle(end);
        for mail in self.mail.of(&session.id).filter(|mail| mail.standing == Standing::HeldBack) {
            mail.standing = Standing::Owed;
        }
        if end != TurnEnd::Aborted {
            session.held.drain(..).for_each(|call| call.answer(&last_answer(end)));
            return Ok(());
        }
        session.aborted.append(&mut session.held);
        let session = session.name.clone();
        match self.call(Abort { session }) {
            Err(CallError::Unsupported) => {
                Err(Halt::Skip("needs `abort`, which the driver does not support".into()))
            }
            answer => Ok(answer.map(drop)?),
        }
    }

    pub fn kill(&mut self) {
        self.runtime.kill();
        for session in &mut self.sessions {
            (session.held, session.aborted, session.is_stuck) = Default::default();
            session.phase = Phase::Idle(TurnEnd::Aborted);
        }
    }

    pub fn restart(&mut self) -> Flow {
        self.runtime.restart()?;
        (0..self.sessions.len()).try_for_each(|at| self.open(at))
    }

    /// Reads the model calls that have come, and waits up to `patience` if none has. True if `watched` made one.
    pub fn read_calls(&mut self, patience: Duration, watched: Option<usize>) -> Flow<bool> {
        self.runtime.gather(patience);
        let mut has_called = false;
        while let Some(call) = self.runtime.arrived.pop_front() {
            let sessions =
                self.sessions.iter().enumerate().map(|(at, it)| (at, &it.name, it.mark.as_deref()));
            match call.owner(sessions) {
                Some(at) => {
                    has_called |= watched == Some(at);
                    self.read_call(at, call)?;
                }
                None => self.runtime.dismiss(call),
            }
        }
        self.runtime.link.failure().map_or(Ok(has_called), |error| Err(error.into()))
    }

    fn read_call(&mut self, at: usize, call: model::Call) -> Flow {
        let session = &mut self.sessions[at];
        let occasion = match session.phase {
            Phase::Idle(_) => self.urgent.map_or(Occasion::Turn, Occasion::Urgent),
            Phase::Prompted => Occasion::Prompt,
            Phase::Stepping => Occasion::Step,
            Phase::Held => Occasion::Intrusion,
        };
        self.runtime.gives_calls_up |= !session.held.iter().all(model::Call::is_open);
        let heard = session.conversation.hear(call.texts());
        let messages = self.mail.identify(&session.id, &heard, call.texts(), occasion);
        let drops_texts = self.runtime.drops_texts || session.conversation.has_dropped();
        if drops_texts && self.mail.awaits_text_again(&session.id) {
            session.hold(call);
            let reason =
                "sends a text twice, which cannot be counted in a conversation that drops earlier texts";
            return Err(Halt::Skip(reason.into()));
        }
        if messages.is_empty() {
            match session.phase {
                // A retry of the turn that has ended, or its replay after a kill.
                Phase::Idle(end) => {
                    session.is_restless = true;
                    call.answer(&last_answer(end));
                }
                _ => session.hold(call),
            }
            return Ok(());
        }
        let is_old = |moment: Instant| moment.elapsed() > LONG_HOLD;
        let has_given_up = !session.held.iter().any(model::Call::is_open) && is_old(session.held_since);
        if occasion == Occasion::Intrusion && has_given_up && session.last_send.is_none_or(is_old) {
            let held = format_duration(Duration::from_secs(session.held_since.elapsed().as_secs()));
            let problem = format!(
                "the runtime hung up on a model call that had been held for {held}, and went on to its next turn. \
                 Give its model client a longer time-out"
            );
            return Err(self.runtime.link.error(problem).into());
        }
        session.hold(call);
        self.arrivals.push(Arrival { session: session.id.clone(), messages });
        Ok(())
    }

    /// Ends every turn. What the sessions still send to the model is dismissed in a later run.
    pub fn finish(mut self) -> Runtime {
        for session in &mut self.sessions {
            self.runtime.switchboard.disconnect(&session.name);
            session.aborted.append(&mut session.held);
            session.release_aborted();
        }
        self.runtime.dismiss_all(Duration::ZERO);
        self.runtime
    }
}

fn last_answer(end: TurnEnd) -> Answer {
    if end == TurnEnd::Error { Answer::Fail } else { Answer::End }
}
