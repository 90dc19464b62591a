//! How sockets, doors and the hub talk to the loop.

use std::sync::Arc;

use inbox_protocol::open::{Caller, FileOutcome, InputKind, Message, MessageId, Receipt, Session, SessionId};
use inbox_reference::Record;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};

use super::{events::EventPage, state::State};
use crate::{
    SessionReport, Turn,
    bodies::{ExpiryList, MessageList, MessageStatus, Page, SessionStatus},
    metrics::Metrics,
};

/// Work for the loop.
pub(super) type Job = Box<dyn FnOnce(&mut State) + Send>;
pub(super) type Responder<T> = oneshot::Sender<Result<T, Refusal>>;
/// Sends an answer that was held back for its commit, or else the reason why it does not stand.
pub(super) type Answer = Box<dyn FnOnce(Option<Refusal>) + Send>;

/// Why the daemon did not do as asked.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// No session has that id.
    #[error("there is no session {0:?}")]
    UnknownSession(SessionId),
    /// No message of the caller's has that id.
    #[error("you have no message {0:?} here; a finished one is dropped once its retention has passed")]
    UnknownMessage(MessageId),
    /// The session is somebody else's.
    #[error("the session {0:?} is not yours")]
    NotOwner(SessionId),
    /// The session's state is known from its agent's turns, or from its pane.
    #[error("the door of the session {0:?} follows its agent, and keeps its state itself")]
    Managed(SessionId),
    /// The config has no such template.
    #[error("the config file has no [agents.{0}]")]
    UnknownAgent(String),
    /// The request is malformed.
    #[error("{0}")]
    Invalid(String),
    /// It is not for this caller to do.
    #[error("{0}")]
    Forbidden(String),
    /// It cannot be done as things stand.
    #[error("{0}")]
    Conflict(String),
    /// The store cannot be written.
    #[error("{0}")]
    Storage(String),
    /// There is no telling whether it was done.
    #[error("the daemon stopped before it had an answer")]
    CutOff,
}

/// The way to a running daemon. Every answer comes after the commit of whatever it says.
#[derive(Clone)]
pub struct Handle {
    jobs: mpsc::Sender<Job>,
    pub(crate) metrics: Metrics,
}

impl Handle {
    pub(super) fn new(backlog: usize, metrics: Metrics) -> (Self, mpsc::Receiver<Job>) {
        let (sender, receiver) = mpsc::channel(backlog);
        (Self { jobs: sender, metrics }, receiver)
    }

    /// Takes a request of the contract.
    pub async fn inject(&self, caller: Caller, request: Value) -> Result<Receipt, Refusal> {
        self.submit(|state, responder| state.inject(caller, request, responder)).await
    }

    /// Takes a message that the hub has carried in. With `refused` comes the reason, for people.
    pub async fn file(&self, message: Message) -> Result<(FileOutcome, Option<String>), Refusal> {
        self.ask(|state| state.file(message)).await
    }

    /// Takes an owner's word for a session's state, and registers the session if it is new.
    pub async fn report(
        &self,
        caller: Caller,
        id: SessionId,
        report: SessionReport,
    ) -> Result<Session, Refusal> {
        self.ask(move |state| state.owner_reports(caller, &id, report)).await
    }

    /// Gives an owner a session's unread mail.
    pub async fn read(&self, caller: Caller, id: SessionId) -> Result<Vec<Message>, Refusal> {
        self.ask(move |state| {
            state.check_owner(&caller, &id)?;
            state.read(id.clone()).inspect(|messages| state.read_by_owner(&id, messages))
        })
        .await
    }

    pub(crate) async fn sessions(&self, caller: Caller) -> Result<Vec<SessionStatus>, Refusal> {
        self.ask(move |state| Ok(state.sessions_of(&caller))).await
    }

    pub(crate) async fn messages(
        &self,
        caller: Caller,
        id: SessionId,
        page: Page,
    ) -> Result<MessageList, Refusal> {
        self.ask(move |state| state.messages_for(&caller, &id, page)).await
    }

    pub(crate) async fn status(&self, caller: Caller, id: MessageId) -> Result<MessageStatus, Refusal> {
        self.ask(move |state| state.status(&caller, &id)).await
    }

    /// The status of a message that was carried in, as its sender would see it here.
    pub(crate) async fn status_for_sender(&self, id: MessageId) -> Result<MessageStatus, Refusal> {
        self.ask(move |state| {
            let sender = state.core()?.status(&id).and_then(|status| status.message.caller.clone());
            state.status(&sender.ok_or_else(|| Refusal::UnknownMessage(id.clone()))?, &id)
        })
        .await
    }

    /// A message's status and, while its outcome is pending, what tells of its next change.
    pub(crate) async fn watch(
        &self,
        caller: Caller,
        id: MessageId,
    ) -> Result<(MessageStatus, Option<watch::Receiver<()>>), Refusal> {
        self.ask(move |state| state.watch(&caller, &id)).await
    }

    pub(crate) async fn expired(&self, caller: Caller, page: Page) -> Result<ExpiryList, Refusal> {
        self.ask(move |state| state.expired(&caller, page)).await
    }

    pub(crate) async fn events(&self, caller: Caller, after: Option<u64>) -> Result<EventPage, Refusal> {
        self.ask(move |state| state.core().map(|_| state.events.after(&caller, after, state.now))).await
    }

    /// Whether the store works.
    pub(crate) async fn check(&self) -> Result<(), Refusal> {
        self.ask(|state| state.core().map(drop)).await
    }

    /// Brings the gauges up to date.
    pub(crate) async fn measure(&self) {
        self.tell(|state| state.measure()).await;
    }

    /// All that is stored.
    pub(crate) async fn records(&self) -> Result<Vec<Record>, Refusal> {
        self.submit(|state, responder| state.batch.backups.push(responder)).await
    }

    /// Takes a door's word for how the turn on these messages ended. That holds even if it cannot be stored.
    pub(crate) async fn turn_ended(&self, messages: Vec<MessageId>, turn: Turn) {
        self.tell(move |state| state.end_turn(messages, &Arc::new(turn))).await;
    }

    /// Takes what a door says is wrong, or that nothing is any more.
    pub(crate) async fn door_remark(&self, id: SessionId, remark: Option<String>) {
        self.tell(move |state| _ = state.sessions.get_mut(&id).map(|it| it.remark = remark)).await;
    }

    /// Takes a door's word for why it cannot carry these messages.
    pub(crate) async fn mail_remark(&self, ids: Vec<MessageId>, remark: String) {
        self.tell(move |state| ids.iter().for_each(|id| state.explain(id, Some(remark.clone())))).await;
    }

    /// Takes a door's word that its agent is between two steps, and can be steered.
    pub(crate) async fn step(&self, session_id: SessionId) {
        self.tell(move |state| state.tell(InputKind::ToolCall { session_id })).await;
    }

    /// Takes a door's word for the state of the agent that it runs. That holds even if it cannot be stored.
    pub(crate) async fn agent_reports(&self, id: SessionId, report: SessionReport) {
        self.tell(move |state| state.report(&id, report)).await;
    }

    pub(super) async fn tell(&self, work: impl FnOnce(&mut State) + Send + 'static) {
        let done = move |state: &mut State| {
            work(state);
            Ok(())
        };
        _ = self.ask(done).await;
    }

    pub(super) async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut State) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.submit(|state, responder| {
            let result = work(state);
            state.batch.answers.push(Box::new(|refusal| _ = responder.send(refusal.map_or(result, Err))));
        })
        .await
    }

    async fn submit<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut State, Responder<T>) + Send + 'static,
    ) -> Result<T, Refusal> {
        let (responder, answer) = oneshot::channel();
        self.jobs.send(Box::new(|state| job(state, responder))).await.map_err(|_| Refusal::CutOff)?;
        answer.await.map_err(|_| Refusal::CutOff)?
    }
}
