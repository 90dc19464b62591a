//! Concurrent callers on the real clock. A [`Race`] makes a history, and a [`Judge`] reads it.

mod episodes;
pub mod history;
mod judge;
mod player;
mod runtime;
mod stage;
mod text;

use std::{
    hash::{BuildHasher, RandomState},
    ops::ControlFlow,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use episodes::{Episodes, Plan};
use history::{Entry, Event, HISTORY_VERSION, Header, Move};
use inbox_protocol::open::Feature;
pub use judge::{Finding, Judge, Judgement};
use player::{Halt, Played, Player};
use runtime::Runtime;

use crate::{
    DriverCommand, DriverError,
    model::Answer,
    wire::{Abort, AtRest},
};

/// How many sessions are played at once.
const SESSIONS: usize = 3;

/// What a race is to do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// How long new episodes are begun.
    pub duration: Duration,
    /// How many callers send to one session at once.
    pub callers: u16,
    /// Whether to kill a runtime that has `restart`.
    pub kills: bool,
    /// Fixes the plan, not the timing.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { duration: Duration::from_secs(60), callers: 8, kills: false, seed: 0 }
    }
}

/// A runtime that has been started, and has shown that it calls the model.
pub struct Race {
    runtime: Runtime,
    settings: Settings,
    /// Keeps session names fresh for a runtime that outlives its driver.
    name: u32,
    has_rest: bool,
    can_abort: bool,
}

impl Race {
    /// Starts the driver, and learns from a session that is not judged what it can do.
    pub fn start(driver: DriverCommand, settings: Settings) -> Result<Self, DriverError> {
        let name = RandomState::new().hash_one(0) as u32 >> 8;
        let mut race = Self {
            runtime: Runtime::start(driver, settings.kills)?,
            settings,
            name,
            has_rest: true,
            can_abort: false,
        };
        match race.warm_up() {
            Ok(abilities) => (race.has_rest, race.can_abort) = abilities,
            Err(Halt::Failed(error)) => return Err(error),
            Err(Halt::Killed | Halt::Stuck) => return Err(race.runtime.error("the first turn did not end")),
        }
        Ok(race)
    }

    /// Whether the driver has `at_rest`, and `abort`. By its end the model also knows a turn's calls from others.
    fn warm_up(&self) -> Played<(bool, bool)> {
        let mut player = Player::new(&self.runtime, text::session_name(self.name, 0), None);
        player.open()?;
        let has_rest = player.call(AtRest { session: player.id.clone() })?.is_some();
        player.quiet = (!has_rest).then_some(self.runtime.command.silence());
        let end_turns = || -> Played {
            for _ in 0..100 {
                if !player.await_turn_or_rest()? {
                    return Ok(());
                }
                player.answer(Move::End)?;
            }
            Err(self
                .runtime
                .error("the runtime calls the model again however often its turn is ended")
                .into())
        };

        let prompt = player.prompt()?;
        end_turns()?;
        let brings_prompt = |entry: &Entry| matches!(&entry.event, Event::ModelCall { brings } if brings.iter().any(|it| it.message == prompt));
        let has_arrived = player.session(&mut *player.state()?).entries.iter().any(brings_prompt);
        if !has_arrived {
            let problem = "the runtime called the model, but without the text of its `prompt` among the user's \
                           texts. Check what it sends, and that no pattern of `envelopes` covers the text";
            return Err(self.runtime.error(problem).into());
        }

        player.prompt()?;
        player.await_answers()?;
        let held = std::mem::take(&mut player.session(&mut *player.state()?).held);
        let can_abort = player.call(Abort { session: player.id.clone() })?.is_some();
        held.into_iter().for_each(|held| held.call.answer(&Answer::End));
        end_turns().map(|()| (has_rest, can_abort))
    }

    /// The first line of its history.
    pub fn header(&self) -> Header {
        Header {
            race_history: HISTORY_VERSION,
            seed: self.settings.seed,
            driver: self.runtime.declared.clone(),
            quiet_ms: self.quiet().map(|quiet| quiet.as_millis() as u64),
        }
    }

    fn quiet(&self) -> Option<Duration> {
        (!self.has_rest).then_some(self.runtime.command.silence())
    }

    /// Races, and hands each entry of the history to `observe`, which can end it early. Every session is drained
    /// before it returns, unless the driver fails, which is then the last entry.
    pub fn run(self, mut observe: impl FnMut(Entry) -> ControlFlow<()>) {
        let (stage, began) = (&self.runtime.stage, Instant::now());
        let (sender, history) = mpsc::channel();
        stage.change(|state| {
            state.record_to(sender);
            let kills = self.settings.kills && self.runtime.has(Feature::Restart);
            state.next_kill = kills.then(|| began + Duration::from_millis(100));
        });
        thread::scope(|scope| {
            let players = Vec::from_iter((0..SESSIONS).map(|_| scope.spawn(|| self.play_sessions())));
            while !players.iter().all(|player| player.is_finished()) {
                let wanted = match history.recv_timeout(Duration::from_millis(20)) {
                    Ok(entry) => observe(entry),
                    Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {
                        ControlFlow::Continue(())
                    }
                };
                if wanted.is_break() || began.elapsed() >= self.settings.duration {
                    stage.lock().is_ending = true;
                }
            }
        });
        stage.change(|state| {
            if let Some(failure) = &state.failure {
                state.note(None, Event::Failure { problem: failure.to_string() });
            }
            state.history = None;
        });
        history.into_iter().for_each(|entry| _ = observe(entry));
    }

    fn play_sessions(&self) {
        let plan = Plan {
            seed: self.settings.seed,
            callers: self.settings.callers.max(1).into(),
            can_abort: self.can_abort,
            cuts_power: self.runtime.has(Feature::Disk),
        };
        let stage = &self.runtime.stage;
        loop {
            let number = stage.change(|state| {
                state.sessions_made += 1;
                state.sessions_made
            });
            let player = Player::new(&self.runtime, text::session_name(self.name, number), self.quiet());
            if let Err(Halt::Failed(error)) = Episodes::play(player, plan, number) {
                stage.change(|state| _ = state.failure.get_or_insert(error));
            }
            if stage.change(|state| state.is_ending || state.failure.is_some()) {
                return;
            }
        }
    }
}
