//! The loop: take what has come in, give it to the core, commit, and only then let anything out.

mod backlog;
mod catalog;
mod chains;
mod commit_marker;
mod copy;
mod events;
mod fates;
mod handle;
mod membership;
mod notes;
mod queries;
mod sent;
mod sessions;
mod state;
mod trace;
mod withdraw;

use std::{collections::BTreeMap, mem, pin::pin, sync::Arc, time::Duration};

use inbox_protocol::open::{
    Call, Caller, EventKind, InputKind, MachineId, Message, Millis, OfferOutcome, SessionId, Timestamp,
};
use inbox_reference::{Record, Store, StoreError};
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep},
};
use tracing::{error, info, warn};

pub(crate) use self::{
    backlog::StoredConversation,
    commit_marker::WithCommitMarker,
    copy::as_copy,
    events::EventPage,
    membership::{Members, Template, stored_members},
    notes::stored_machine,
};
use self::{
    fates::Fates,
    handle::Job,
    notes::Note,
    state::{Batch, State},
};
pub use self::{
    handle::{Handle, Refusal},
    trace::Recorder,
};
use crate::{CarryAnswer, Door, Hub, metrics::Metric};

/// The most requests that share a commit.
const BATCH_LIMIT: usize = 256;
/// How long a shutdown waits for open offers. One that is cut off leaves its mail `unconfirmed`.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

/// What a daemon is told at its start.
pub struct Settings {
    /// This machine's name.
    pub machine: MachineId,
    /// The contract's parameters.
    pub params: inbox_protocol::Params,
    /// The sessions that exist without being registered.
    pub sessions: BTreeMap<SessionId, DeclaredSession>,
    /// Reads the wall clock.
    pub clock: Box<dyn Fn() -> Timestamp + Send>,
    /// Where to record a trace, if anywhere.
    pub recorder: Option<Recorder>,
}

/// A session that the configuration names.
pub struct DeclaredSession {
    /// Whose it is.
    pub owner: Caller,
    /// Who else can send to it. `None` keeps what its owner last reported.
    pub allow: Option<Vec<Caller>>,
    /// Its door, if it has one.
    pub door: Option<DoorKind>,
}

/// Who knows the state of the session behind a door.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DoorKind {
    /// The session's own hooks report it.
    Hooks,
    /// The door runs the agent, and so reports it.
    Agent,
    /// The door reads it from the screen of an agent that a person runs.
    Pane,
}

/// The reference core between a store, doors and a hub. It makes no delivery decision of its own.
pub struct Daemon<S, D, H> {
    state: State,
    store: S,
    door: Arc<D>,
    hub: Arc<H>,
    clock: Box<dyn Fn() -> Timestamp + Send>,
    recorder: Option<Recorder>,
    jobs: mpsc::Receiver<Job>,
    offers: JoinSet<(SessionId, OfferOutcome)>,
    carries: JoinSet<(Call, Box<Message>, CarryAnswer)>,
    /// The number of the last commit that was tried. Each commit stores its own.
    commits: u64,
    /// The batch whose commit failed, until the store is reopened and shows whether it is there.
    in_doubt: Option<Batch>,
}

/// What ended the loop's wait.
enum Arrival {
    Job(Job),
    Offer(SessionId, OfferOutcome),
    Carry(Call, Box<Message>, CarryAnswer),
    Time,
}

impl<S: Store, D: Door, H: Hub> Daemon<S, D, H> {
    /// A daemon on the `records` just loaded from `store`, and the way to talk to it once it runs.
    pub fn new(
        settings: Settings,
        store: S,
        mut records: Vec<Record>,
        door: Arc<D>,
        hub: Arc<H>,
    ) -> Result<(Self, Handle), StoreError> {
        let Settings { machine, params, sessions, clock, recorder } = settings;
        let commits = Note::Commit.find(&records)?.unwrap_or(0);
        let mut state = State::new(machine, params.into(), clock(), recorder.is_some());
        let (handle, jobs) = Handle::new(BATCH_LIMIT, state.metrics.clone());
        state.batch.writes = copy::take_into_use(&mut records, state.now);
        state.fates = Fates::new(&records);
        state.take_sessions(&records, sessions)?;
        state.start(records);
        state.end_turns_of_the_last_run();
        state.await_agents();
        // Makes the start a commit, which ties a new trace to the store.
        state.batch.writes.push(Note::Trace.delete());
        let (offers, carries) = (JoinSet::new(), JoinSet::new());
        let in_doubt = None;
        Ok((
            Self { state, store, door, hub, clock, recorder, jobs, offers, carries, commits, in_doubt },
            handle,
        ))
    }

    /// Runs until `stop`, and then until the open offers are answered. Commits block the thread.
    pub async fn run(mut self, stop: impl Future<Output = ()>) {
        let mut stop = pin!(stop);
        let mut give_up_at = None;
        self.commit();
        while give_up_at.is_none_or(|deadline| !self.offers.is_empty() && Instant::now() < deadline) {
            let pause = self.pause();
            let arrival = tokio::select! {
                biased;
                () = &mut stop, if give_up_at.is_none() => {
                    info!(open_offers = self.offers.len(), "stopping");
                    give_up_at = Some(Instant::now() + SHUTDOWN_GRACE);
                    self.state.closing = true;
                    Arrival::Time
                }
                Some(Ok((session_id, outcome))) = self.offers.join_next() => Arrival::Offer(session_id, outcome),
                Some(Ok((call, message, answer))) = self.carries.join_next() => Arrival::Carry(call, message, answer),
                Some(job) = self.jobs.recv() => Arrival::Job(job),
                () = sleep(pause) => Arrival::Time,
            };
            self.read_clock();
            self.recover();
            self.state.tick_if_due();
            self.take(arrival);
            self.take_what_else_has_come();
            self.commit();
        }
        if self.state.is_running() {
            self.record_kill(self.state.now);
        }
    }

    /// The time to the core's next tick. It is at most half the slack, since a sleep does not notice a
    /// step of the wall clock or a closed lid.
    fn pause(&self) -> Duration {
        let heartbeat = Millis(self.state.params.slack_ms.0 / 2);
        let until_tick = self.state.next_tick.map(|tick| tick.since((self.clock)()));
        Duration::from_millis(until_tick.map_or(heartbeat, |until| until.min(heartbeat)).0)
    }

    /// Two readings within the slack make no deadline between them late. Any other pair is a step.
    fn read_clock(&mut self) {
        let to_ms = (self.clock)();
        let from_ms = mem::replace(&mut self.state.now, to_ms);
        if to_ms < from_ms || to_ms.since(from_ms) > self.state.params.slack_ms {
            info!(by_ms = to_ms.0.saturating_sub(from_ms.0), "the clock stepped, or the daemon was stalled");
            // While the store is down, the trace waits for word of the batch in doubt.
            if self.state.is_running() {
                let machine = self.state.machine.clone();
                self.record(EventKind::ClockStep { machine, from_ms, to_ms }, to_ms);
                self.state.tell(InputKind::Tick);
            }
        }
    }

    fn take(&mut self, arrival: Arrival) {
        match arrival {
            Arrival::Job(job) => job(&mut self.state),
            Arrival::Offer(session_id, outcome) => {
                self.state.metrics.count(Metric::Offers, outcome.as_str());
                self.state.offer_answered(&session_id, outcome);
            }
            Arrival::Carry(call, message, answer) => self.state.carry_answered(call, &message, answer),
            Arrival::Time => {}
        }
    }

    fn take_what_else_has_come(&mut self) {
        while let Some(Ok((session_id, outcome))) = self.offers.try_join_next() {
            self.take(Arrival::Offer(session_id, outcome));
        }
        while let Some(Ok((call, message, answer))) = self.carries.try_join_next() {
            self.take(Arrival::Carry(call, message, answer));
        }
        for _ in 1..BATCH_LIMIT {
            let Ok(job) = self.jobs.try_recv() else { break };
            self.take(Arrival::Job(job));
        }
    }

    /// Commits the batch. If that fails, the store is reopened at once, to learn what to answer.
    fn commit(&mut self) {
        if !self.try_commit() {
            self.recover();
            if let Some(batch) = &mut self.in_doubt {
                self.state.refuse(batch);
            }
        }
    }

    fn try_commit(&mut self) -> bool {
        let mut batch = self.state.take_batch();
        let lines = self.recorder.as_mut().map(|recorder| recorder.encode(&mut batch.events, batch.now));
        batch.trace = lines.unwrap_or_default();
        if !batch.writes.is_empty() {
            self.commits += 1;
            batch.writes.push(Note::Commit.put(&self.commits));
            batch.writes.extend(self.recorder.as_ref().map(|recorder| recorder.note(&batch.trace)));
            let committed = self.store.commit(&batch.writes);
            self.state.metrics.count(Metric::Commits, if committed.is_ok() { "ok" } else { "failed" });
            if let Err(cause) = committed {
                error!(%cause, "a commit failed");
                self.state.stop(cause.to_string());
                self.carries = JoinSet::new();
                self.in_doubt = Some(batch);
                return false;
            }
        }
        self.publish(&mut batch);
        for (call, session_id, messages) in batch.offers {
            self.state.offer_opened(&session_id, call);
            let door = self.door.clone();
            self.offers.spawn(async move { (session_id.clone(), door.offer(session_id, messages).await) });
        }
        for (call, message) in batch.carries {
            let hub = self.hub.clone();
            self.carries.spawn(async move { (call, Box::new(message.clone()), hub.carry(message).await) });
        }
        true
    }

    /// Lets out what a stored batch says, but for its attempts.
    fn publish(&mut self, batch: &mut Batch) {
        if let Some(recorder) = &mut self.recorder {
            recorder.append(&batch.trace);
        }
        for (message_id, expiry) in batch.expiries.drain(..) {
            warn!(?message_id, reason = %expiry.reason, attempts = expiry.attempts, "expired");
        }
        self.state.answer(batch);
        for responder in batch.backups.drain(..) {
            _ = responder.send(self.store.load().map_err(|cause| Refusal::Storage(cause.to_string())));
        }
    }

    /// After a failed commit the core was ahead of the store, so it is rebuilt from the store, as after a kill.
    fn recover(&mut self) {
        if self.state.is_running() {
            return;
        }
        let Ok(records) = self.store.load() else { return };
        if let Some(mut batch) = self.in_doubt.take() {
            let stored = Note::Commit.find(&records).is_ok_and(|last| last == Some(self.commits));
            if stored {
                self.publish(&mut batch);
                self.state.drop_open_requests();
            } else {
                self.state.refuse(&mut batch);
            }
            // A start that was not stored never happened.
            if stored || !batch.starts {
                self.record_kill(batch.now);
            }
        }
        self.state.start(records);
        if self.try_commit() {
            info!("the store was reopened");
        }
    }

    fn record_kill(&mut self, now_ms: Timestamp) {
        self.record(EventKind::Kill { machine: self.state.machine.clone(), now_ms }, now_ms);
    }

    fn record(&mut self, event: EventKind, now: Timestamp) {
        if let Some(recorder) = &mut self.recorder {
            let line = recorder.encode(&mut vec![event], now);
            recorder.append(&line);
        }
    }
}
