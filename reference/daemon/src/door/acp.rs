//! The Agent Client Protocol door: it runs an agent, and keeps one prompt outstanding.

use std::{
    future::pending,
    mem,
    process::Stdio,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use agent_client_protocol::{
    Agent, ByteStreams, Client, Error, is_connection_terminated, is_incoming_transport_closed,
    on_receive_notification, on_receive_request,
    schema::ProtocolVersion,
    v1::{
        ConnectionTo,
        schema::{
            ContentBlock, InitializeRequest, NewSessionRequest, PermissionOptionKind, PromptRequest,
            RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
            SelectedPermissionOutcome, SessionId, SessionNotification, SessionUpdate, StopReason,
            TextContent,
        },
    },
};
use futures_util::FutureExt;
use inbox_protocol::{Kind, Message, OfferOutcome, SessionState, TurnEnd};
use serde_json::json;
use tokio::{
    process::{ChildStdin, ChildStdout},
    sync::{Mutex as AsyncMutex, Notify, oneshot},
    time::{Instant, sleep, timeout},
};
use tokio_util::{
    compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt},
    sync::CancellationToken,
};
use tracing::{info, warn};

use super::{program::Program, transcript::Transcript};
use crate::{Handle, SessionReport, config::Permissions};

const FIRST_RESTART: Duration = Duration::from_secs(1);
/// The longest pause before a restart. An agent that ran for this long is restarted after the shortest.
const LAST_RESTART: Duration = Duration::from_secs(60);
const START_TIMEOUT: Duration = Duration::from_secs(120);
/// An output that nobody reads must not hold up a shutdown.
const LAST_LINE_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct AgentDoor {
    program: Program,
    permissions: Permissions,
    phase: Mutex<Phase>,
    /// Woken by each sign that the agent is working on a prompt.
    working: Notify,
    transcript: AsyncMutex<Transcript>,
}

enum Phase {
    Down,
    /// Starting, or in a turn.
    Busy,
    /// Waiting for the next offer.
    Idle(oneshot::Sender<Offer>),
}

type Offer = (Vec<Message>, oneshot::Sender<OfferOutcome>);

/// One run of the agent, with the one conversation that it holds.
struct Conversation<'a> {
    door: &'a AgentDoor,
    daemon: &'a Handle,
    agent: ConnectionTo<Agent>,
    id: SessionId,
}

impl AgentDoor {
    pub fn new(program: Program, permissions: Permissions) -> Self {
        let transcript = AsyncMutex::new(Transcript::new(program.session_id.clone()));
        Self { program, permissions, phase: Mutex::new(Phase::Busy), working: Notify::new(), transcript }
    }

    pub async fn offer(&self, messages: Vec<Message>) -> OfferOutcome {
        let (answer, outcome) = oneshot::channel();
        let taken = {
            let mut phase = self.phase.lock().unwrap_or_else(PoisonError::into_inner);
            match mem::replace(&mut *phase, Phase::Busy) {
                Phase::Idle(conversation) => conversation.send((messages, answer)).is_ok(),
                Phase::Busy => return OfferOutcome::Busy,
                Phase::Down => {
                    *phase = Phase::Down;
                    false
                }
            }
        };
        // If the agent dies with the prompt, there is no telling how far it got.
        if taken { outcome.await.unwrap_or(OfferOutcome::Unknown) } else { OfferOutcome::Failed }
    }

    /// Runs the agent, and runs it again whenever it ends, until `stop`.
    pub async fn supervise(self: Arc<Self>, daemon: Handle, stop: CancellationToken) {
        let mut pause = FIRST_RESTART;
        while !stop.is_cancelled() {
            let began = Instant::now();
            let Some(cause) = self.run(&daemon, &stop).await else { return };
            self.enter(Phase::Down, &daemon, SessionState::Ended.into()).await;
            if began.elapsed() >= LAST_RESTART {
                pause = FIRST_RESTART;
            }
            warn!(session_id = ?self.program.session_id, cause, restart_in = ?pause, "the agent ended");
            stop.run_until_cancelled(sleep(pause)).await;
            pause = LAST_RESTART.min(pause * 2);
        }
    }

    /// The phase changes first, so that an offer which follows the report finds it.
    async fn enter(&self, phase: Phase, daemon: &Handle, report: SessionReport) {
        *self.phase.lock().unwrap_or_else(PoisonError::into_inner) = phase;
        daemon.agent_reports(self.program.session_id.clone(), report).await;
    }

    /// Runs the agent once. Unless it was `stop` that ended it, says what did.
    async fn run(&self, daemon: &Handle, stop: &CancellationToken) -> Option<String> {
        let mut process = match self.program.start(Stdio::piped()) {
            Ok(process) => process,
            Err(cause) => return Some(cause.to_string()),
        };
        let pipes = process.0.stdin.take().zip(process.0.stdout.take())?;
        // What it wrote before it exited is still to be read, so only the pipes tell the end.
        let exit = process.wait_and_clear_up().then(|_| pending());
        let ended = tokio::select! {
            ended = stop.run_until_cancelled(self.converse(daemon, pipes)) => ended,
            never = exit => never,
        };
        let status = process.end().await.map_or("killed".into(), |status| status.to_string());
        _ = timeout(LAST_LINE_TIMEOUT, async { self.transcript.lock().await.end_line().await }).await;
        Some(ended?.map_or_else(|cause| format!("{}; {status}", cause.message), |()| status.clone()))
    }

    async fn converse(
        &self,
        daemon: &Handle,
        (stdin, stdout): (ChildStdin, ChildStdout),
    ) -> Result<(), Error> {
        self.enter(Phase::Busy, daemon, SessionState::Busy.into()).await;
        let client = Client
            .v1()
            .on_receive_notification(
                async |notification: SessionNotification, _| {
                    self.take_update(&notification.update).await;
                    Ok(())
                },
                on_receive_notification!(),
            )
            .on_receive_request(
                async |request: RequestPermissionRequest, responder, _| {
                    responder.respond(self.decide(request).await)
                },
                on_receive_request!(),
            );
        let pipes = ByteStreams::new(stdin.compat_write(), stdout.compat());
        let ended = client.connect_with(pipes, async |agent: ConnectionTo<Agent>| {
            let opened = timeout(START_TIMEOUT, self.open_conversation(&agent)).await;
            let id = opened.map_err(|_| failure(format!("it did not start within {START_TIMEOUT:?}")))??;
            info!(session_id = ?self.program.session_id, "the agent started");
            Conversation { door: self, daemon, agent, id }.hold().await;
            Ok(())
        });
        ended.await
    }

    async fn open_conversation(&self, agent: &ConnectionTo<Agent>) -> Result<SessionId, Error> {
        agent.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?;
        Ok(agent.send_request(NewSessionRequest::new(&self.program.cwd)).block_task().await?.session_id)
    }

    async fn take_update(&self, update: &SessionUpdate) {
        // Updates of other kinds also come between turns, and so show nothing.
        if matches!(
            update,
            SessionUpdate::UserMessageChunk(_)
                | SessionUpdate::AgentMessageChunk(_)
                | SessionUpdate::AgentThoughtChunk(_)
                | SessionUpdate::ToolCall(_)
                | SessionUpdate::Plan(_)
        ) {
            self.working.notify_waiters();
        }
        self.transcript.lock().await.show(update).await;
    }

    /// Chooses by kind, and never an option that the agent would remember.
    async fn decide(&self, request: RequestPermissionRequest) -> RequestPermissionResponse {
        self.working.notify_waiters();
        let wanted = match self.permissions {
            Permissions::Deny => PermissionOptionKind::RejectOnce,
            Permissions::Allow => PermissionOptionKind::AllowOnce,
        };
        let option = request.options.into_iter().find(|option| option.kind == wanted);
        let allowed = option.is_some() && wanted == PermissionOptionKind::AllowOnce;
        let (verdict, title) = (if allowed { "allowed" } else { "denied" }, request.tool_call.fields.title);
        let remark = format!("permission {verdict}: {}", title.as_deref().unwrap_or("a tool call"));
        self.transcript.lock().await.remark(&remark).await;
        RequestPermissionResponse::new(option.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id))
        }))
    }
}

impl Conversation<'_> {
    /// Gives the agent its backlog, and then one offer after another, until it ends.
    async fn hold(&self) {
        let mut turn_end = self.work_off_backlog().await;
        let mut refused: Option<oneshot::Sender<OfferOutcome>> = None;
        while !self.agent.is_incoming_closed() {
            let (sender, next_offer) = oneshot::channel();
            let report = SessionReport { turn_end, ..SessionState::Idle.into() };
            self.door.enter(Phase::Idle(sender), self.daemon, report).await;
            // Only now, or the offer that follows a refusal would find the door still busy.
            if let Some(answer) = refused.take() {
                _ = answer.send(OfferOutcome::Failed);
            }
            let (messages, answer) = tokio::select! {
                biased;
                Ok(offer) = next_offer => offer,
                () = self.agent.incoming_closed() => return,
            };
            let (outcome, rest) = self.turn(&messages).await;
            if outcome == OfferOutcome::Failed {
                refused = Some(answer);
            } else {
                _ = answer.send(outcome);
            }
            turn_end = Some(rest.await);
        }
    }

    /// One turn for each message. One that the agent refuses stays in the backlog for its next start.
    async fn work_off_backlog(&self) -> Option<TurnEnd> {
        let backlog = loop {
            match self.daemon.backlog(self.door.program.session_id.clone()).await {
                Ok(backlog) => break backlog,
                Err(_) => sleep(FIRST_RESTART).await,
            }
        };
        let mut turn_end = None;
        for message in backlog.iter().take_while(|_| !self.agent.is_incoming_closed()) {
            let (outcome, rest) = self.turn(std::slice::from_ref(message)).await;
            if outcome != OfferOutcome::Failed {
                self.daemon.handed_over(message).await;
            }
            turn_end = Some(rest.await);
        }
        turn_end
    }

    /// Sends a prompt, and returns once it is known whether that went in, with the rest of the turn.
    /// A prompt is answered only at the end of its turn, so the first update is the sign.
    async fn turn(&self, messages: &[Message]) -> (OfferOutcome, impl Future<Output = TurnEnd> + use<'_>) {
        let door = self.door;
        let working = door.working.notified();
        let prompt = PromptRequest::new(self.id.clone(), messages.iter().flat_map(blocks).collect());
        let mut response = Box::pin(self.agent.send_request(prompt).block_task());
        let (outcome, ended) = tokio::select! {
            biased;
            () = working => (OfferOutcome::Ok, None),
            ended = &mut response => match &ended {
                Ok(_) => (OfferOutcome::Ok, Some(ended)),
                Err(cause) if is_incoming_transport_closed(cause) || is_connection_terminated(cause) => {
                    (OfferOutcome::Unknown, Some(ended))
                }
                Err(_) => (OfferOutcome::Failed, Some(ended)),
            },
            () = sleep(door.program.timeout) => (OfferOutcome::Unknown, None),
        };
        let rest = async move {
            let ended = match ended {
                Some(ended) => ended,
                None => response.await,
            };
            let mut transcript = door.transcript.lock().await;
            transcript.end_line().await;
            match ended {
                Ok(response) if response.stop_reason == StopReason::Cancelled => TurnEnd::Aborted,
                Ok(_) => TurnEnd::Completed,
                // An agent's error can quote the prompt, so it is output and not log.
                Err(cause) => {
                    transcript.remark(&format!("error: {}", cause.message)).await;
                    TurnEnd::Error
                }
            }
        };
        (outcome, rest)
    }
}

/// A user turn goes in as typed. Other mail comes after a line that says whose it is, which also keeps
/// an agent from running a text that starts with `/` as its owner's command.
fn blocks(message: &Message) -> impl Iterator<Item = ContentBlock> + use<> {
    let Message { message_id, kind, caller, source, importance, .. } = message;
    let about =
        json!({ "message_id": message_id, "caller": caller, "source": source, "importance": importance });
    let heading = (*kind != Kind::UserTurn).then(|| format!("Inbox {kind} {about}\n"));
    heading
        .into_iter()
        .chain([message.text.to_string()])
        .map(|text| ContentBlock::Text(TextContent::new(text)))
}

fn failure(message: String) -> Error {
    let mut error = Error::internal_error();
    error.message = message;
    error
}
