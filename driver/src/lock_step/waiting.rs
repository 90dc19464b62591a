//! How long the harness waits, and what it makes of a wait in vain.
//!
//! A slow machine may cost time or the verdict, but must never make a finding. So only the runtime's own word, or a
//! whole time-out and as long again, shows that mail is not coming.

use std::time::{Duration, Instant};

use humantime::format_duration;
use inbox_protocol::TurnEnd;

use super::{Flow, mail::Standing, runtime::GLANCE, session::Phase, turns::Turns};
use crate::{CallError, error::TOO_SLOW, wire::AtRest};

/// Counts real time, but for stretches in which the harness or the driver did not get to run.
struct Stopwatch {
    counted: Duration,
    last: Instant,
}

impl Stopwatch {
    const LONGEST_STRETCH: Duration = Duration::from_millis(500);

    fn start() -> Self {
        Self { counted: Duration::ZERO, last: Instant::now() }
    }

    fn read(&mut self) -> Duration {
        let last = std::mem::replace(&mut self.last, Instant::now());
        self.counted += (self.last - last).min(Self::LONGEST_STRETCH);
        self.counted
    }
}

impl Turns {
    /// Waits for the call that a prompt or a tool answer has to bring.
    pub fn await_call(&mut self, at: usize, after: &str) -> Flow {
        let (mut watch, timeout, strays) =
            (Stopwatch::start(), self.runtime.driver.timeout(), self.runtime.strays);
        while self.sessions[at].phase != Phase::Held {
            if watch.read() > timeout {
                let advice = match self.runtime.model.complaint() {
                    Some(complaint) => format!("At the model, {complaint}"),
                    None if self.runtime.strays > strays => {
                        "A call came that was at no session's `model_url`, and had no session's `mark`: see `open`".into()
                    }
                    None if self.sessions.iter().any(|session| session.phase == Phase::Held) => {
                        "Another session's turn is being held: let the runtime run several at once".into()
                    }
                    None => "Check that it uses the `model_url` of `open`; -v shows its log. A slow runtime needs a \
                             longer --reply-timeout"
                        .into(),
                };
                let timeout = format_duration(timeout);
                let problem =
                    format!("the runtime did not call the model within {timeout} {after}. {advice}");
                return Err(self.runtime.link.error(problem).into());
            }
            if watch.read() >= self.runtime.driver.silence() {
                self.sessions[at].release_aborted();
            }
            self.read_calls(GLANCE, None)?;
        }
        Ok(())
    }

    /// Gives a runtime that would wrongly put fresh mail into a busy session the time to do so. Too short a time
    /// can miss that fault, and cannot make one up.
    pub fn linger(&mut self, at: usize) -> Flow {
        let fastest = self.runtime.fastest.min(self.runtime.driver.timeout());
        let time = fastest + (3 * fastest).clamp(Duration::from_millis(25), Duration::from_millis(100));
        let until = self.sessions[at].last_send.map(|sent| sent + time);
        loop {
            let left = until.map_or(Duration::ZERO, |until| until.saturating_duration_since(Instant::now()));
            self.read_calls(left, None)?;
            if left.is_zero() || !self.arrivals.is_empty() {
                return Ok(());
            }
        }
    }

    /// Waits until the session can do no more: a call of it is held, or it is at rest.
    pub fn settle(&mut self, at: usize) -> Flow {
        let wait = self.await_rest(at)?;
        self.sessions[at].is_restless = false;
        let Some(wait) = wait else { return Ok(()) };
        let session = &self.sessions[at];
        let standing = match session.phase {
            Phase::Idle(TurnEnd::Completed) => Standing::Missed,
            _ => Standing::HeldBack,
        };
        let mut is_mail_missing = false;
        for mail in self.mail.of(&session.id).filter(|mail| mail.standing == Standing::Owed) {
            (mail.standing, is_mail_missing) = (standing, true);
            self.waits.push((mail.id.clone(), wait.clone()));
        }
        if let Some(complaint) = self.runtime.complaint().filter(|_| is_mail_missing) {
            return Err(self
                .runtime
                .link
                .error(format!("mail did not reach the model, where {complaint}"))
                .into());
        }
        // It may be on its way to the wrong session.
        for other in 0..self.sessions.len() {
            if is_mail_missing && other != at && self.runtime.has_at_rest && !self.owes_mail(other) {
                self.await_rest(other)?;
            }
        }
        Ok(())
    }

    /// A call can come late, as a retry does, and be answered while another session is waited for.
    pub fn settle_if_restless(&mut self, at: usize) -> Flow {
        if !self.sessions[at].is_idle() {
            return Ok(());
        }
        self.read_calls(Duration::ZERO, None)?;
        if self.sessions[at].is_restless { self.settle(at) } else { Ok(()) }
    }

    fn owes_mail(&mut self, at: usize) -> bool {
        self.mail.of(&self.sessions[at].id).any(|mail| mail.standing == Standing::Owed)
    }

    /// Says how the wait ended, unless that was with a turn.
    fn await_rest(&mut self, at: usize) -> Flow<Option<String>> {
        let (timeout, quiet) = (self.runtime.driver.timeout(), self.runtime.driver.silence());
        let (mut watch, mut last_sound, mut pause) = (Stopwatch::start(), Duration::ZERO, Duration::ZERO);
        let (is_owing, mut said_at_rest) = (self.owes_mail(at), false);
        loop {
            let has_called = self.read_calls(pause, Some(at))?;
            let (waited, session) = (watch.read(), &mut self.sessions[at]);
            if !session.is_idle() {
                return if waited > timeout {
                    Err(self.runtime.link.error(TOO_SLOW).into())
                } else {
                    Ok(None)
                };
            } else if has_called {
                last_sound = waited;
            } else if said_at_rest {
                return Ok(Some("none, and the runtime said that it was at rest".into()));
            }
            if waited >= quiet && session.aborted.iter().any(|call| call.is_open()) {
                session.release_aborted();
                last_sound = waited;
            }
            let timeout_text = format_duration(timeout);
            if is_owing && waited > timeout.saturating_mul(2) {
                session.is_stuck = true;
                return Ok(Some(format!("none within {timeout_text} of real time, nor in as long again")));
            } else if !is_owing
                && (session.is_stuck || !self.runtime.has_at_rest)
                && waited - last_sound >= quiet
            {
                return Ok(Some("none".into()));
            } else if !is_owing && waited > timeout.saturating_add(quiet) {
                let problem = format!(
                    "the runtime did not come to rest within {timeout_text}, although no turn was held and no mail was \
                     owed. Check the driver's `at_rest`. A slow runtime needs a longer --reply-timeout"
                );
                return Err(self.runtime.link.error(problem).into());
            }
            said_at_rest = self.ask_at_rest(at)?;
            // Asking costs a runtime a request, so a long wait asks less often.
            pause = if said_at_rest {
                Duration::ZERO
            } else {
                (waited / 4).clamp(Duration::from_millis(1), 2 * GLANCE)
            };
        }
    }

    pub fn ask_at_rest(&mut self, at: usize) -> Flow<bool> {
        if !self.runtime.has_at_rest {
            return Ok(false);
        }
        match self.call(AtRest { session: self.sessions[at].name.clone() }) {
            Err(CallError::Unsupported) => {
                self.runtime.has_at_rest = false;
                Ok(false)
            }
            answer => Ok(answer?.at_rest),
        }
    }
}
