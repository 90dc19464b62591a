//! Plays the callers and the model of one session. Each of its moves is noted before it is made.

use std::{
    sync::{Arc, MutexGuard},
    thread,
    time::{Duration, Instant},
};

use inbox_protocol::open::SessionId;

use super::{
    history::{Event, Mode, Move, Place, Token},
    judge::is_mail_owed,
    runtime::Runtime,
    stage::{Held, Process, Session, State, follow},
    text::text_of,
};
use crate::{
    CallError, DriverError, Link,
    error::TOO_SLOW,
    model::{Answer, Conversation},
    wire::{Abort, AtRest, Call, Cancel, Open, Prompt, SendMessage},
};

/// Waits are counted in slices, so that time in which the harness itself stood still is not held against a runtime.
const SLICE: Duration = Duration::from_millis(10);
/// How long a held call waits for open sends. They need not wait for the turn, but a runtime's may.
const RECEIPTS: Duration = Duration::from_millis(250);
/// How long two calls must both stay open, to tell two turns from a retry.
const OVERLAP: Duration = Duration::from_millis(250);
/// How long an aborted call is left open, for a runtime that does not close it.
const AFTER_ABORT: Duration = Duration::from_millis(200);

/// Why a player cannot go on as planned.
pub(super) enum Halt {
    /// The runtime was killed.
    Killed,
    /// The session neither rests nor calls the model, and owes mail. That is a finding.
    Stuck,
    Failed(DriverError),
}

impl From<DriverError> for Halt {
    fn from(error: DriverError) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Played<T = ()> = Result<T, Halt>;

/// A message, which can be sent again if it has a key.
#[derive(Clone, Copy)]
pub(super) struct Letter {
    pub token: Token,
    pub mode: Mode,
}

pub(super) struct Player<'a> {
    pub runtime: &'a Runtime,
    pub id: SessionId,
    /// The silence that is taken for rest, if the driver has no `at_rest`.
    pub quiet: Option<Duration>,
    /// How many kills there had been when the session was last opened.
    kills: u64,
}

impl<'a> Player<'a> {
    pub(super) fn new(runtime: &'a Runtime, id: SessionId, quiet: Option<Duration>) -> Self {
        let conversation = Conversation::new(runtime.envelopes.clone());
        runtime.stage.lock().sessions.insert(id.clone(), Session { conversation, ..Session::default() });
        Self { runtime, id, quiet, kills: 0 }
    }

    /// The state, unless the race has failed or the runtime has been killed.
    pub(super) fn state(&self) -> Played<MutexGuard<'a, State>> {
        self.check(self.runtime.stage.lock())
    }

    fn check<'s>(&self, state: MutexGuard<'s, State>) -> Played<MutexGuard<'s, State>> {
        match (&state.failure, &state.link) {
            (Some(failure), _) => Err(failure.clone().into()),
            (None, Some(link)) if state.kills == self.kills => {
                link.failure().map_or(Ok(()), |it| Err(it.into()))
            }
            _ => Err(Halt::Killed),
        }
        .map(|()| state)
    }

    pub(super) fn session<'s>(&self, state: &'s mut State) -> &'s mut Session {
        state.sessions.entry(self.id.clone()).or_default()
    }

    /// Opens the session, once a process is up. Whoever first finds the last one killed starts the next.
    pub(super) fn open(&mut self) -> Played {
        let stage = &self.runtime.stage;
        let mut state = stage.lock();
        while state.process != Process::Up && state.failure.is_none() {
            if let Process::Killed { power_cut } = state.process {
                state.process = Process::Starting;
                drop(state);
                self.runtime.restart(power_cut)?;
                state = stage.lock();
            } else {
                state = stage.await_change(state, SLICE);
            }
        }
        self.kills = state.kills;
        drop(state);
        let opened =
            self.call(Open { session: self.id.clone(), model_url: self.runtime.model.url_for(&self.id) })?;
        if let Some(mark) = opened.and_then(|opened| opened.mark).filter(|mark| !mark.is_empty()) {
            self.session(&mut stage.lock()).mark = Some(mark);
        }
        Ok(())
    }

    /// Makes a call that is no part of the history, and waits for its answer. None: it is unsupported.
    pub(super) fn call<C: Call>(&self, call: C) -> Played<Option<C::Answer>> {
        let link = link_of(&*self.state()?)?;
        match link.call(call) {
            Ok(answer) => Ok(Some(answer)),
            Err(CallError::Unsupported) => Ok(None),
            // A driver can notice that its runtime is being killed.
            Err(error) => self.state().and(Err(Halt::Failed(error.into()))),
        }
    }

    /// Counts a call as open, and makes what takes its answer.
    fn opens<A, F: FnOnce(&mut State, &SessionId, A) + Send + 'static>(
        &self,
        state: &mut State,
        take: F,
    ) -> impl FnOnce(Result<A, CallError>) + Send + use<A, F> {
        self.session(state).open_calls += 1;
        let (stage, id, kills) = (self.runtime.stage.clone(), self.id.clone(), self.kills);
        move |answer| {
            stage.change(|state| {
                let Some(session) = state.sessions.get_mut(&id) else { return };
                session.open_calls -= 1;
                match answer {
                    Ok(answer) => take(state, &id, answer),
                    Err(_) if state.kills != kills => {}
                    Err(error) => _ = state.failure.get_or_insert(error.into()),
                }
            });
        }
    }

    /// Notes `event`, and writes `call`. `take` gets the place of the event, and the answer.
    fn ask<C: Call>(
        &self,
        mut state: MutexGuard<State>,
        event: Event,
        call: C,
        take: impl FnOnce(&mut State, &SessionId, Place, C::Answer) + Send + 'static,
    ) -> Played {
        let (link, place) = (link_of(&state)?, state.note(Some(&self.id), event));
        let on_answer = self.opens(&mut state, move |state, id, answer| take(state, id, place, answer));
        drop(state);
        link.ask(call, on_answer);
        Ok(())
    }

    pub(super) fn letter(&self, mode: Mode) -> Letter {
        Letter { token: self.token(), mode }
    }

    fn token(&self) -> Token {
        let mut state = self.runtime.stage.lock();
        state.tokens_made += 1;
        let token = Token(state.tokens_made);
        self.session(&mut state).conversation.expect(text_of(token));
        token
    }

    /// Sends `letters` in one write.
    pub(super) fn send(&self, letters: &[Letter]) -> Played {
        let mut state = self.state()?;
        let link = link_of(&state)?;
        let (mut batch, began) = (link.batch(), Instant::now());
        for &Letter { token: message, mode } in letters {
            let to = state.note(Some(&self.id), Event::Send { message, mode });
            let call = SendMessage {
                session: self.id.clone(),
                text: text_of(message).into(),
                delivery: mode.delivery,
                strict: mode.strict.then_some(true),
                idempotency_key: mode.keyed.then(|| format!("{}-{message}", self.id)),
                steer: mode.steer.then_some(true),
            };
            let take = move |state: &mut State, id: &SessionId, receipt: <SendMessage as Call>::Answer| {
                let (accepted, message_id) =
                    (receipt.accepted, receipt.message_id.filter(|_| receipt.accepted));
                state
                    .note(Some(id), Event::Receipt { to, message, accepted, message_id: message_id.clone() });
                follow(&mut state.round_trip, began.elapsed());
                if accepted {
                    kill_if_armed(state, id);
                }
                state.sessions.entry(id.clone()).or_default().ids.extend(message_id.map(|it| (message, it)));
            };
            batch.ask(call, self.opens(&mut state, take));
        }
        drop(state);
        batch.write();
        Ok(())
    }

    /// Cancels a message, if it has been given an id.
    pub(super) fn cancel(&self, message: Token) -> Played {
        let mut state = self.state()?;
        let Some(message_id) = self.session(&mut state).ids.get(&message).cloned() else { return Ok(()) };
        let call = Cancel { session: self.id.clone(), message_id };
        self.ask(state, Event::Cancel { message }, call, move |state, id, to, answer| {
            state.note(Some(id), Event::CancelResult { to, message, outcome: answer.outcome });
            kill_if_armed(state, id);
        })
    }

    /// Starts a turn in a session that is at rest, and waits for its model call.
    pub(super) fn prompt(&self) -> Played<Token> {
        let message = self.token();
        let call = Prompt { session: self.id.clone(), text: text_of(message).into() };
        self.ask(self.state()?, Event::Prompt { message }, call, |_, _, _, _| ())?;
        let timeout = self.runtime.command.timeout();
        if self.wait(timeout, |session| !session.held.is_empty())? {
            return Ok(message);
        }
        Err(Halt::Failed(self.runtime.error(format!(
            "the runtime did not call the model within {} of a `prompt`. Check that it uses `model_url`, or give \
             it a longer --reply-timeout",
            humantime::format_duration(timeout)
        ))))
    }

    /// Answers the held call. A step or a failure that the call cannot take becomes the turn's end.
    pub(super) fn answer(&self, wanted: Move) -> Played {
        let mut state = self.state()?;
        if self.session(&mut state).held.len() > 1 {
            drop(state);
            self.wait(OVERLAP, |_| false)?;
            state = self.state()?;
        }
        let held = self.take_open_calls(&mut state);
        let (tool, is_alone) = (Answer::Tool(self.runtime.declared.tool.clone()), held.len() == 1);
        let answers = Vec::from_iter(held.into_iter().map(|Held { place, call, has_token }| {
            let (with, answer) = match wanted {
                Move::Tool if is_alone && call.can_take(&tool) => (wanted, &tool),
                Move::Fail if is_alone && !has_token => (wanted, &Answer::Fail),
                _ => (Move::End, &Answer::End),
            };
            state.note(Some(&self.id), Event::Answer { call: place, with });
            (call, answer)
        }));
        self.session(&mut state).answered_at = Some(Instant::now());
        drop(state);
        answers.into_iter().for_each(|(call, answer)| call.answer(answer));
        Ok(())
    }

    /// Aborts the turn whose call is held.
    pub(super) fn abort(&self) -> Played {
        let mut state = self.state()?;
        let session = self.session(&mut state);
        let is_alone = session.held.len() == 1;
        let Some(Held { place, call, .. }) = session.held.pop_if(|held| is_alone && held.call.is_open())
        else {
            drop(state);
            return self.answer(Move::End);
        };
        session.aborted.push(call);
        self.ask(state, Event::Abort { call: place }, Abort { session: self.id.clone() }, |_, _, _, _| ())
    }

    fn take_open_calls(&self, state: &mut State) -> Vec<Held> {
        let mut held = std::mem::take(&mut self.session(state).held);
        for closed in held.extract_if(.., |held| !held.call.is_open()) {
            state.note(Some(&self.id), Event::HungUp { call: closed.place });
        }
        held
    }

    /// Waits for the answers to what was sent, but not for long.
    pub(super) fn await_answers(&self) -> Played {
        let patience = RECEIPTS + 4 * self.state()?.round_trip;
        self.wait(patience, |session| session.open_calls == 0).map(drop)
    }

    /// Whether `is_done` came true within `patience`. A held stream gives its first token if a send is slow.
    pub(super) fn wait(&self, patience: Duration, is_done: impl Fn(&Session) -> bool) -> Played<bool> {
        let (mut state, mut waited) = (self.state()?, Duration::ZERO);
        loop {
            let session = self.session(&mut state);
            if is_done(session) || waited >= patience {
                return Ok(is_done(session));
            }
            if waited >= SLICE && session.open_calls > 0 {
                for held in &mut session.held {
                    held.call.first_token();
                    held.has_token = true;
                }
            }
            let began = Instant::now();
            state = self.check(self.runtime.stage.await_change(state, SLICE.min(patience - waited)))?;
            waited += began.elapsed().min(2 * SLICE);
        }
    }

    /// Stays silent until the runtime calls the model, which gives true, or the session is at rest.
    pub(super) fn await_turn_or_rest(&self) -> Played<bool> {
        let has_call = |session: &Session| !session.held.is_empty();
        let timeout = self.runtime.command.timeout();
        let (mut silence, mut pause) = (Duration::ZERO, Duration::from_micros(500));
        let mut is_overdue = false;
        loop {
            // The link gives up on a call that is not answered.
            self.wait(Duration::MAX, |session| has_call(session) || session.open_calls == 0)?;
            let mut state = self.state()?;
            let session = self.session(&mut state);
            if has_call(session) && is_overdue {
                drop(state);
                return Err(self.runtime.error(TOO_SLOW).into());
            }
            if has_call(session) || session.rest > session.last_stir {
                session.answered_at = None;
                return Ok(has_call(session));
            }
            if silence >= AFTER_ABORT.min(self.quiet.unwrap_or(timeout) / 2) && !session.aborted.is_empty() {
                session.aborted.drain(..).for_each(|call| call.answer(&Answer::End));
                silence = Duration::ZERO;
            }
            if silence >= self.quiet.unwrap_or(timeout) {
                let is_owed = is_mail_owed(&self.id, &session.entries);
                // A runtime that is only slow is to lose its verdict well before it gets a finding.
                is_overdue = is_owed && silence >= timeout;
                if !is_owed || silence >= timeout.saturating_mul(2) {
                    return self.give_up(state, silence, is_owed);
                }
            }
            drop(state);
            if self.wait(pause, has_call)? {
                continue;
            }
            (silence, pause) = (silence + pause, (2 * pause).min(5 * SLICE));
            if self.quiet.is_none() {
                self.ask_for_rest()?;
            }
        }
    }

    fn ask_for_rest(&self) -> Played {
        self.ask(
            self.state()?,
            Event::AskRest,
            AtRest { session: self.id.clone() },
            |state, id, to, answer| {
                state.note(Some(id), Event::Rest { to, at_rest: answer.at_rest });
                state.sessions.entry(id.clone()).or_default().rest = answer.at_rest.then_some(to);
            },
        )
    }

    fn give_up(&self, mut state: MutexGuard<State>, silence: Duration, is_owed: bool) -> Played<bool> {
        state.note(Some(&self.id), Event::Silence { waited_ms: silence.as_millis() as u64 });
        drop(state);
        match self.quiet {
            Some(_) => Ok(false),
            None if is_owed => Err(Halt::Stuck),
            None => Err(Halt::Failed(self.runtime.error(format!(
                "for {} the session {} has not called the model, and `at_rest` has been false. Check what \
                 `at_rest` goes by, or give a longer --reply-timeout",
                humantime::format_duration(self.runtime.command.timeout()),
                self.id
            )))),
        }
    }

    /// Kills the runtime now.
    pub(super) fn kill<T>(&self, power_cut: bool) -> Played<T> {
        self.state()?.begin_kill(power_cut);
        Err(Halt::Killed)
    }
}

impl Drop for Player<'_> {
    fn drop(&mut self) {
        let session = self.runtime.stage.change(|state| {
            state.note(Some(&self.id), Event::Close);
            state.sessions.remove(&self.id)
        });
        // Hanging up on them could make the runtime retry.
        if let Some(Session { held, aborted, .. }) = session {
            held.into_iter().map(|held| held.call).chain(aborted).for_each(|call| call.answer(&Answer::End));
        }
    }
}

fn link_of(state: &State) -> Played<Arc<Link>> {
    state.link.clone().ok_or(Halt::Killed)
}

fn kill_if_armed(state: &mut State, id: &SessionId) {
    if let Some(power_cut) = state.sessions.get_mut(id).and_then(|session| session.kill_on_answer.take()) {
        state.begin_kill(power_cut);
    }
}

/// Sleeps, unless `micros` is not above zero.
pub(super) fn pause(micros: i64) {
    if let Ok(micros @ 1..) = u64::try_from(micros) {
        thread::sleep(Duration::from_micros(micros));
    }
}
