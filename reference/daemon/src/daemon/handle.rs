//! How sockets, doors and the hub talk to the loop.

use inbox_protocol::{Caller, FileOutcome, Message, MessageId, Receipt, Session, SessionId};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::desk::Desk;
use crate::api::{ExpiryRecord, MessageStatus, SessionReport};

/// Work for the loop.
pub(super) type Job = Box<dyn FnOnce(&mut Desk) + Send>;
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
    /// The session's state is known from its agent's turns.
    #[error("inboxd runs the agent of the session {0:?}, and keeps its state itself")]
    Managed(SessionId),
    /// The store cannot be written.
    #[error("{0}")]
    Storage(String),
    /// There is no telling whether it was done.
    #[error("the daemon stopped before it had an answer")]
    CutOff,
}

/// The way to a running daemon. Every answer comes after the commit of whatever it says.
#[derive(Clone)]
pub struct Handle(mpsc::Sender<Job>);

impl Handle {
    pub(super) fn new(backlog: usize) -> (Self, mpsc::Receiver<Job>) {
        let (sender, receiver) = mpsc::channel(backlog);
        (Self(sender), receiver)
    }

    /// Takes a request of the contract.
    pub async fn inject(&self, caller: Caller, request: Value) -> Result<Receipt, Refusal> {
        self.submit(|desk, responder| desk.inject(caller, request, responder)).await
    }

    /// Takes a message that the hub has carried in. With `refused` comes the reason, for people.
    pub async fn file(&self, message: Message) -> Result<(FileOutcome, Option<String>), Refusal> {
        self.ask(|desk| desk.file(message)).await
    }

    /// Takes an owner's word for a session's state, and registers the session if it is new.
    pub async fn report(
        &self,
        caller: Caller,
        id: SessionId,
        report: SessionReport,
    ) -> Result<Session, Refusal> {
        self.ask(move |desk| desk.owner_reports(caller, &id, report)).await
    }

    /// Gives an owner a session's unread mail.
    pub async fn read(&self, caller: Caller, id: SessionId) -> Result<Vec<Message>, Refusal> {
        self.ask(move |desk| desk.check_owner(&caller, &id).and_then(|()| desk.read(id))).await
    }

    pub(crate) async fn sessions(&self, caller: Caller) -> Result<Vec<Session>, Refusal> {
        self.ask(move |desk| Ok(desk.sessions_of(&caller))).await
    }

    pub(crate) async fn messages(
        &self,
        caller: Caller,
        id: SessionId,
    ) -> Result<Vec<MessageStatus>, Refusal> {
        self.ask(move |desk| desk.messages_for(&caller, &id)).await
    }

    pub(crate) async fn status(&self, caller: Caller, id: MessageId) -> Result<MessageStatus, Refusal> {
        self.ask(move |desk| desk.status(&caller, id)).await
    }

    pub(crate) async fn expired(&self, caller: Caller) -> Result<Vec<ExpiryRecord>, Refusal> {
        self.ask(move |desk| desk.expired(&caller)).await
    }

    /// Takes a door's word for the state of the agent that it runs. That holds even if it cannot be stored.
    pub(crate) async fn agent_reports(&self, id: SessionId, report: SessionReport) {
        self.tell(move |desk| desk.report(&id, report)).await;
    }

    /// The mail that an agent which has just started must get before any offer.
    pub(crate) async fn backlog(&self, id: SessionId) -> Result<Vec<Message>, Refusal> {
        self.ask(move |desk| desk.backlog(&id)).await
    }

    /// Strikes a message from that backlog. That holds even if it cannot be stored.
    pub(crate) async fn handed_over(&self, message: &Message) {
        let (id, message_id) = (message.session_id.clone(), message.message_id.clone());
        self.tell(move |desk| desk.handed_over(&id, &message_id)).await;
    }

    async fn tell(&self, work: impl FnOnce(&mut Desk) + Send + 'static) {
        let done = move |desk: &mut Desk| {
            work(desk);
            Ok(())
        };
        _ = self.ask(done).await;
    }

    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Desk) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.submit(|desk, responder| {
            let result = work(desk);
            desk.group.answers.push(Box::new(|refusal| _ = responder.send(refusal.map_or(result, Err))));
        })
        .await
    }

    async fn submit<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Desk, Responder<T>) + Send + 'static,
    ) -> Result<T, Refusal> {
        let (responder, answer) = oneshot::channel();
        self.0.send(Box::new(|desk| job(desk, responder))).await.map_err(|_| Refusal::CutOff)?;
        answer.await.map_err(|_| Refusal::CutOff)?
    }
}
