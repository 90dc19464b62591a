//! What the players, the link and the model share, behind the one lock that orders the history.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc::Sender},
    time::{Duration, Instant},
};

use inbox_protocol::open::{MessageId, SessionId};

use super::{
    history::{Entry, Event, Place, Token},
    text,
};
use crate::{
    DriverError, Link,
    link::lock,
    model::{Answer, Call, Conversation},
};

pub(super) struct Stage {
    state: Mutex<State>,
    changed: Condvar,
}

pub(super) struct State {
    began: Instant,
    next_place: Place,
    /// Where entries go. The warm-up has none.
    pub history: Option<Sender<Entry>>,
    pub link: Option<Arc<Link>>,
    pub process: Process,
    /// How many kills have begun. A player whose count is behind must open its session again.
    pub kills: u64,
    /// When the next kill is due, unless a player has taken it on.
    pub next_kill: Option<Instant>,
    pub sessions: BTreeMap<SessionId, Session>,
    pub sessions_made: u64,
    pub tokens_made: u64,
    /// How many model calls were no session's.
    pub unrouted_calls: u64,
    /// How long the runtime lately took to answer a send.
    pub round_trip: Duration,
    /// How long it lately took from the model's answer to its next call.
    pub reaction: Duration,
    pub is_ending: bool,
    pub failure: Option<DriverError>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Process {
    Up,
    /// It has been killed, and the first player to notice starts another.
    Killed {
        power_cut: bool,
    },
    Starting,
}

#[derive(Default)]
pub(super) struct Session {
    pub mark: Option<String>,
    pub conversation: Conversation,
    /// The model calls that count, oldest first.
    pub held: Vec<Held>,
    /// Those that an abort has ended, and that the runtime may still wait for.
    pub aborted: Vec<Call>,
    pub answered_at: Option<Instant>,
    /// How many calls to the driver are open.
    pub open_calls: usize,
    /// Its last entry that is not about rest.
    pub last_stir: Option<Place>,
    /// The last `at_rest` that was answered true.
    pub rest: Option<Place>,
    pub ids: HashMap<Token, MessageId>,
    /// A kill that is to follow the next acceptance or cancel at once, and whether it cuts the power.
    pub kill_on_answer: Option<bool>,
    /// Whether it has yet to be drained after the last kill.
    pub is_recovering: bool,
    pub entries: Vec<Entry>,
}

pub(super) struct Held {
    pub place: Place,
    pub call: Call,
    pub has_token: bool,
}

impl Stage {
    pub(super) fn new() -> Self {
        let state = State {
            began: Instant::now(),
            next_place: Place(0),
            history: None,
            link: None,
            process: Process::Starting,
            kills: 0,
            next_kill: None,
            sessions: BTreeMap::new(),
            sessions_made: 0,
            tokens_made: 0,
            unrouted_calls: 0,
            round_trip: Duration::ZERO,
            reaction: Duration::ZERO,
            is_ending: false,
            failure: None,
        };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Changes the state, and wakes whoever waits.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    pub(super) fn await_change<'a>(
        &self,
        state: MutexGuard<'a, State>,
        at_most: Duration,
    ) -> MutexGuard<'a, State> {
        self.changed.wait_timeout(state, at_most).unwrap_or_else(PoisonError::into_inner).0
    }

    /// Holds a model call for its session's player.
    pub(super) fn take(&self, call: Call) {
        // A restarted runtime may take up a session that the race is done with.
        if let Some(unrouted) = self.change(|state| state.hold(call)) {
            unrouted.answer(&Answer::End);
        }
    }
}

impl State {
    /// Starts the history.
    pub(super) fn record_to(&mut self, history: Sender<Entry>) {
        (self.began, self.next_place, self.history) = (Instant::now(), Place(0), Some(history));
    }

    /// Gives `event` the next place. Without a session, it concerns them all.
    pub(super) fn note(&mut self, session: Option<&SessionId>, event: Event) -> Place {
        let place = self.next_place;
        self.next_place.0 += 1;
        let at_us = self.began.elapsed().as_micros() as u64;
        let entry = Entry { place, at_us, session: session.cloned(), event };
        for (_, concerned) in self.sessions.iter_mut().filter(|(id, _)| session.is_none_or(|it| it == *id)) {
            if !matches!(entry.event, Event::AskRest | Event::Rest { .. }) {
                concerned.last_stir = Some(place);
            }
            concerned.entries.push(entry.clone());
        }
        if let Some(history) = &self.history {
            let _ = history.send(entry);
        }
        place
    }

    /// Gives the call back if it is no session's.
    fn hold(&mut self, call: Call) -> Option<Call> {
        let sessions = self.sessions.iter().map(|(id, session)| (id, id, session.mark.as_deref()));
        let Some(id) = call.owner(sessions).cloned() else {
            self.unrouted_calls += 1;
            return Some(call);
        };
        let session = self.sessions.get_mut(&id)?;
        let brings = text::arrivals(&session.conversation.hear(call.texts()));
        if let Some(answered_at) = session.answered_at.take() {
            follow(&mut self.reaction, answered_at.elapsed());
        }
        let place = self.note(Some(&id), Event::ModelCall { brings });
        let session = self.sessions.get_mut(&id)?;
        session.held.push(Held { place, call, has_token: false });
        None
    }

    /// Kills the runtime without waiting, so that the link's own thread can do it right on an answer.
    pub(super) fn begin_kill(&mut self, power_cut: bool) {
        if self.process == Process::Up {
            self.note(None, Event::Kill { power_cut });
            self.link.iter().for_each(|link| link.begin_kill());
            self.process = Process::Killed { power_cut };
            self.kills += 1;
            self.next_kill = None;
        }
    }
}

/// Moves an estimate towards a sample.
pub(super) fn follow(estimate: &mut Duration, sample: Duration) {
    *estimate = (*estimate * 7 + sample) / 8;
}
