//! What the daemon knows of a message beyond the core: the turn that took it, and what stood in its way.
//!
//! A message is in a turn from when it reaches its session until that is next reported idle or ended.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use inbox_protocol::open::{Message, MessageId, Receipt, Session, SessionId, SessionState, TurnEnd};
use inbox_reference::{Record, Status};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::{DoorKind, catalog::Move, notes::Note, state::State};
use crate::{
    Turn, TurnOutcome,
    bodies::{Change, Standing, word},
    metrics::Metric,
};

/// It is stored for as long as its message is.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Fate {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<Progress>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The receipt of its copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry: Option<Box<Receipt>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Progress {
    Running(SessionId),
    Ended(Arc<Turn>),
}

#[derive(Default)]
pub(super) struct Fates {
    by_id: BTreeMap<MessageId, Fate>,
    running: HashMap<SessionId, BTreeSet<MessageId>>,
    /// Each is dropped at its message's next change, which wakes those who wait.
    pub watched: HashMap<MessageId, watch::Sender<()>>,
}

impl Fates {
    pub fn new(records: &[Record]) -> Self {
        let mut fates = Self::default();
        for (id, fate) in Note::Fate("").all(records).unwrap_or_default() {
            fates.set(&id, Some(fate));
        }
        fates
    }

    pub fn of(&self, id: &MessageId) -> Option<&Fate> {
        self.by_id.get(id)
    }

    /// Tells of a message's next change.
    pub fn watch(&mut self, id: &MessageId) -> watch::Receiver<()> {
        self.watched.entry(id.clone()).or_default().subscribe()
    }

    fn set(&mut self, id: &MessageId, fate: Option<Fate>) {
        if let Some(Fate { turn: Some(Progress::Running(session_id)), .. }) = self.by_id.remove(id) {
            self.running.get_mut(&session_id).map(|running| running.remove(id));
        }
        if let Some(Fate { turn: Some(Progress::Running(session_id)), .. }) = &fate {
            self.running.entry(session_id.clone()).or_default().insert(id.clone());
        }
        self.by_id.extend(fate.map(|fate| (id.clone(), fate)));
        self.watched.remove(id);
    }
}

fn unanswered(end: TurnOutcome, detail: Option<&str>) -> Arc<Turn> {
    Arc::new(Turn { end, detail: detail.map(String::from), answer: None })
}

impl State {
    /// Follows a change that the core has made to a message.
    pub fn message_moved(&mut self, message: &Message, moved: Move) {
        let Message { message_id, machine, session_id, .. } = message;
        self.fates.watched.remove(message_id);
        let state = match moved {
            Move::To(state) => state,
            Move::Dropped if self.fates.of(message_id).is_some() => {
                self.fates.set(message_id, None);
                return self.batch.writes.push(Note::Fate(message_id).delete());
            }
            Move::Dropped | Move::Within => return,
        };
        let (machine, session) = (machine.clone(), session_id.clone());
        let change = Change::Message { message_id: message_id.clone(), machine, session_id: session, state };
        self.events.add(self.now, change, self.audience(message));
        match state {
            // A quick turn can end before its offer is answered.
            Standing::Delivered | Standing::Unconfirmed
                if let Some(Fate { turn: Some(Progress::Ended(turn)), .. }) = self.fates.of(message_id) =>
            {
                self.announce_turn(message_id.clone(), turn.end)
            }
            Standing::Delivered => self.enter_turn(message),
            // An agent's door sees the turn to its end, though it gave up waiting for a first sign.
            Standing::Unconfirmed if self.runs_agent(session_id) && !self.batch.starts => {
                self.enter_turn(message)
            }
            _ => {}
        }
    }

    /// Mail that its owner reads counts towards the session's turn, unless a door shows that there is none.
    pub fn read_by_owner(&mut self, id: &SessionId, messages: &[Message]) {
        messages.iter().for_each(|message| self.enter_turn(message));
        if self.runs_agent(id) && self.sessions[id].session().state != SessionState::Busy {
            self.end_running(id, &unanswered(TurnOutcome::Aborted, Some("it was read, and no turn took it")));
        }
    }

    fn enter_turn(&mut self, message: &Message) {
        self.change_fate(&message.message_id, |fate| {
            fate.turn.get_or_insert_with(|| Progress::Running(message.session_id.clone()));
        });
    }

    /// Mail of an agent's backlog may have been in a turn that died.
    pub fn enter_new_turn(&mut self, message: &Message) {
        self.change_fate(&message.message_id, |fate| {
            fate.turn = Some(Progress::Running(message.session_id.clone()))
        });
    }

    pub fn abort_turn(&mut self, messages: Vec<MessageId>, why: &str) {
        self.end_turn(messages, &unanswered(TurnOutcome::Aborted, Some(why)));
    }

    /// Ends the turn that a session's new state shows to be over.
    pub fn session_reported(&mut self, session: &Session) {
        let turn = match session.state {
            SessionState::Busy => return,
            SessionState::Idle => unanswered(session.turn_end.unwrap_or(TurnEnd::Completed).into(), None),
            SessionState::Ended => unanswered(TurnOutcome::Died, Some("the session ended")),
        };
        self.end_running(&session.session_id, &turn);
    }

    /// An agent that the daemon runs does not outlive it.
    pub fn end_turns_of_the_last_run(&mut self) {
        let turn = unanswered(TurnOutcome::Died, Some("the daemon stopped"));
        let sessions: BTreeSet<_> =
            self.fates.running.keys().filter(|id| self.runs_agent(id)).cloned().collect();
        sessions.iter().for_each(|id| self.end_running(id, &turn));
    }

    pub fn end_turn(&mut self, messages: impl IntoIterator<Item = MessageId>, turn: &Arc<Turn>) {
        for id in messages {
            self.change_fate(&id, |fate| fate.turn = Some(Progress::Ended(turn.clone())));
            self.metrics.count(Metric::Turns, &word(turn.end));
            self.announce_turn(id, turn.end);
        }
    }

    /// A turn's end is told after its message's arrival.
    fn announce_turn(&mut self, message_id: MessageId, end: TurnOutcome) {
        if matches!(self.catalog.standing(&message_id), None | Some(Standing::Waiting)) {
            return;
        }
        if let Some(Status { message, .. }) = self.core().ok().and_then(|core| core.status(&message_id)) {
            let change = Change::Turn { message_id, session_id: message.session_id.clone(), end };
            self.events.add(self.now, change, self.audience(&message));
        }
    }

    fn end_running(&mut self, id: &SessionId, turn: &Arc<Turn>) {
        let running = self.fates.running.remove(id).unwrap_or_default();
        self.end_turn(running, turn);
    }

    /// Notes what stands in a message's way, for its status.
    pub fn explain(&mut self, id: &MessageId, detail: Option<String>) {
        self.change_fate(id, |fate| fate.detail = detail);
    }

    /// While the store is down the change is only remembered, and the next start stores it.
    pub fn change_fate(&mut self, id: &MessageId, change: impl FnOnce(&mut Fate)) {
        let before = self.fates.of(id).cloned().unwrap_or_default();
        let mut fate = before.clone();
        change(&mut fate);
        if fate != before && self.catalog.holds(id) {
            self.batch.writes.extend(self.is_running().then(|| Note::Fate(id).put(&fate)));
            self.fates.set(id, Some(fate));
        }
    }

    /// Brings the store in step with what is remembered, for the messages that the core has.
    pub fn store_changed_fates(&mut self, stored: &Fates) {
        for (id, fate) in self.fates.by_id.clone() {
            if !self.catalog.holds(&id) {
                self.fates.set(&id, None);
                self.batch.writes.push(Note::Fate(&id).delete());
            } else if stored.of(&id) != Some(&fate) {
                self.batch.writes.push(Note::Fate(&id).put(&fate));
                if let Some(Progress::Ended(turn)) = fate.turn {
                    self.announce_turn(id, turn.end);
                }
            }
        }
    }

    fn runs_agent(&self, id: &SessionId) -> bool {
        self.sessions.get(id).is_some_and(|registration| registration.door == Some(DoorKind::Agent))
    }
}
