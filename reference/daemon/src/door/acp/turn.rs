//! One turn: its prompt, the mail that steers it, and how it ends.
//!
//! A prompt is answered only at the end of its turn, so the first sign of work shows that it went in. An error
//! shows nothing: agents add a prompt to the conversation first, and keep it there when the model fails. So a
//! prompt that was written is `ok` or `unknown`, and never `failed`.

use std::time::Duration;

use agent_client_protocol_schema::v1::{
    AGENT_METHOD_NAMES as METHODS, CancelNotification, ContentBlock, ErrorCode, PromptRequest,
};
use inbox_protocol::open::{Message, OfferOutcome, TurnEnd, shorten};
use serde_json::json;
use tokio::time::{Instant, sleep_until};
use tracing::{info, warn};

use super::{
    agent::Heard,
    connection::{Ended, RequestId, Response},
    conversation::Conversation,
    incoming::{PromptResponse, SteeringOutcome, SteeringResponse, parse},
};
use crate::{
    Turn, TurnOutcome,
    door::{
        offers::Offer,
        wording::{Answers, heading},
    },
};

const STEERING_METHOD: &str = "_session/steering";
/// How long an agent has to end a turn that was cancelled.
const CANCEL_GRACE: Duration = Duration::from_secs(5);
/// An error that shares this many characters in a row with a text is taken to quote it.
const QUOTE_CHARS: usize = 24;

/// A turn that runs.
struct Running {
    /// All that went, or may have gone, into it.
    messages: Vec<Message>,
    prompt: Handing,
    /// The prompt's response. The turn is over once the last steering is answered too.
    response: Option<Response>,
    went_in: bool,
    steering: Option<Handing>,
    last_heard: Instant,
    silence: Silence,
}

/// A request that carries mail.
struct Handing {
    request: RequestId,
    /// `None` for mail of the backlog, and once the offer is answered.
    offer: Option<Offer>,
    /// When the offer is answered `unknown`.
    deadline: Instant,
}

/// What has been done about the agent's silence.
#[derive(Clone, Copy, PartialEq)]
enum Silence {
    Tolerated,
    Remarked,
    Cancelled { at: Instant },
}

impl Conversation<'_, '_> {
    /// Runs a turn, and tells the daemon how it ended.
    pub async fn turn(&mut self, messages: Vec<Message>, offer: Option<Offer>) -> Result<TurnEnd, Ended> {
        // What the agent said between turns answers nothing.
        self.agent.transcript.take_answer();
        let prompt = PromptRequest::new(self.id.clone(), blocks(&messages, self.config.max_hops()));
        let is_backlog = offer.is_none();
        let mut turn = Running {
            messages,
            prompt: self.hand_over(METHODS.session_prompt, prompt, offer),
            response: None,
            went_in: false,
            steering: None,
            last_heard: Instant::now(),
            silence: Silence::Tolerated,
        };
        let response = self.follow(&mut turn).await;
        let (end, detail) = match &response {
            Ok(response) => self.ending(response, turn.silence),
            Err(cause) => (TurnOutcome::Died, Some(format!("the agent ended: {cause}"))),
        };
        // Mail of the backlog that the agent dies on is not tried again, or it could never start.
        if matches!(response, Ok(Ok(_))) && end != TurnOutcome::Aborted || is_backlog && response.is_err() {
            self.went_in(&mut turn).await;
        }
        let Running { messages, prompt, steering, .. } = turn;
        drop((prompt, steering));
        self.record(&messages, end, detail).await;
        response.map(|_| match end {
            TurnOutcome::Completed => TurnEnd::Completed,
            TurnOutcome::Aborted => TurnEnd::Aborted,
            _ => TurnEnd::Error,
        })
    }

    fn hand_over(&mut self, method: &str, prompt: PromptRequest, offer: Option<Offer>) -> Handing {
        let request = self.agent.connection.request(method, prompt);
        Handing { request, offer, deadline: Instant::now() + self.config.timeout() }
    }

    async fn follow(&mut self, turn: &mut Running) -> Result<Response, Ended> {
        loop {
            if let Some(response) = turn.response.take_if(|_| turn.steering.is_none()) {
                return Ok(response);
            }
            let offer_deadline = turn.open_handing().map(|handing| handing.deadline);
            let silence_deadline = self.silence_deadline(turn);
            tokio::select! {
                incoming = self.agent.connection.next() => {
                    let heard = self.agent.take(incoming?).await;
                    self.hear(turn, heard).await;
                }
                offer = self.offers.next() => self.steer(turn, offer),
                () = until(offer_deadline) => {
                    // Dropping an offer answers it `unknown`.
                    (turn.prompt.offer, turn.steering) = (None, None);
                }
                () = until(silence_deadline) => self.break_silence(turn).await?,
            }
        }
    }

    async fn hear(&mut self, turn: &mut Running, heard: Heard) {
        turn.last_heard = Instant::now();
        if turn.silence == Silence::Remarked {
            turn.silence = Silence::Tolerated;
            self.reporter.remark(None).await;
        }
        match heard {
            Heard::Response(id, response) if id == turn.prompt.request => turn.response = Some(response),
            Heard::Response(id, response) => {
                if let Some(offer) = turn.steering.take_if(|it| it.request == id).and_then(|it| it.offer) {
                    let outcome = steering_outcome(&response);
                    if outcome == OfferOutcome::Busy {
                        turn.messages.truncate(turn.messages.len() - offer.messages.len());
                    }
                    offer.answer(outcome);
                }
            }
            Heard::Work => self.went_in(turn).await,
            Heard::Step if self.can_steer(turn) => {
                self.reporter.daemon.step(self.reporter.session_id.clone()).await;
            }
            Heard::Step | Heard::Life => {}
        }
    }

    /// Answers the prompt's offer. If there is none to answer, the daemon is told, so that no later
    /// conversation gets the mail.
    async fn went_in(&mut self, turn: &mut Running) {
        if std::mem::replace(&mut turn.went_in, true) {
            return;
        }
        match turn.prompt.offer.take() {
            Some(offer) => offer.answer(OfferOutcome::Ok),
            None => {
                for message in &turn.messages {
                    self.reporter.daemon.went_in(message).await;
                }
            }
        }
    }

    fn can_steer(&self, turn: &Running) -> bool {
        let is_open = turn.response.is_none() && !matches!(turn.silence, Silence::Cancelled { .. });
        self.introduction.can_be_steered() && is_open && turn.went_in && turn.steering.is_none()
    }

    fn steer(&mut self, turn: &mut Running, offer: Offer) {
        if !self.can_steer(turn) || !offer.messages.iter().all(Message::steer) {
            return offer.answer(OfferOutcome::Busy);
        }
        // Without this, an agent whose turn has just ended starts another, whose end it never tells.
        let only_mid_turn = json!({ "steering": { "idleBehavior": "promptRequired" } }).as_object().cloned();
        let prompt = PromptRequest::new(self.id.clone(), blocks(&offer.messages, self.config.max_hops()))
            .meta(only_mid_turn);
        turn.messages.extend_from_slice(&offer.messages);
        turn.steering = Some(self.hand_over(STEERING_METHOD, prompt, Some(offer)));
    }

    fn silence_deadline(&self, turn: &Running) -> Option<Instant> {
        let (timeout, limit) = (self.config.timeout(), self.config.silence());
        match turn.silence {
            Silence::Tolerated => Some(turn.last_heard + limit.map_or(timeout, |limit| limit.min(timeout))),
            Silence::Remarked => limit.map(|limit| turn.last_heard + limit),
            Silence::Cancelled { at } => Some(at + CANCEL_GRACE),
        }
    }

    /// Silence is first remarked on, then cancelled if it has a limit, and then ended with the agent.
    async fn break_silence(&mut self, turn: &mut Running) -> Result<(), Ended> {
        let session_id = &self.reporter.session_id;
        let limit = self.config.silence().filter(|limit| turn.last_heard.elapsed() >= *limit);
        match (turn.silence, limit) {
            (Silence::Cancelled { .. }, _) => {
                let cause =
                    format!("it was silent, and did not end its turn within {CANCEL_GRACE:?} of a cancel");
                return Err(Ended::GivenUp(cause));
            }
            (_, Some(limit)) => {
                warn!(?session_id, silent_for = ?limit, "cancelling the agent's turn");
                self.agent
                    .connection
                    .notify(METHODS.session_cancel, CancelNotification::new(self.id.clone()));
                turn.silence = Silence::Cancelled { at: Instant::now() };
            }
            (_, None) => {
                let remark =
                    format!("the agent has been silent in its turn for over {:?}", self.config.timeout());
                warn!(?session_id, "{remark}");
                self.reporter.remark(Some(remark)).await;
                turn.silence = Silence::Remarked;
            }
        }
        Ok(())
    }

    fn ending(&self, response: &Response, silence: Silence) -> (TurnOutcome, Option<String>) {
        let reason = match response {
            Ok(response) => parse::<PromptResponse>(response).unwrap_or_default().stop_reason.0,
            Err(error) => return (TurnOutcome::Error, Some(self.introduction.explain(error))),
        };
        match (reason.as_str(), silence) {
            // Some agents end a cancelled turn as if it had run its course.
            ("cancelled" | "end_turn", Silence::Cancelled { .. }) => {
                (TurnOutcome::Aborted, Some("it was cancelled, since it was silent for `silence_ms`".into()))
            }
            ("end_turn", _) => (TurnOutcome::Completed, None),
            ("cancelled", _) => (TurnOutcome::Aborted, Some(reason)),
            ("", _) => (TurnOutcome::Error, Some("the agent gave no stop reason".into())),
            (reason, _) => (TurnOutcome::Error, Some(shorten(reason, 100).into_owned())),
        }
    }

    async fn record(&mut self, messages: &[Message], end: TurnOutcome, detail: Option<String>) {
        let session_id = &self.reporter.session_id;
        let message_ids: Vec<_> = messages.iter().map(|message| message.message_id.clone()).collect();
        let answer = self.agent.transcript.take_answer();
        self.agent.transcript.end_line().await;
        if let Some(detail) = &detail {
            self.agent.transcript.remark(&format!("{end}: {detail}")).await;
            let is_quote = messages.iter().any(|message| quotes(detail, &message.text));
            let cause = if is_quote { "it quotes the message, so see `inboxd status`" } else { detail };
            warn!(?session_id, ?message_ids, %end, cause, "the turn ended");
        } else {
            info!(?session_id, ?message_ids, %end, "the turn ended");
        }
        self.reporter.daemon.turn_ended(message_ids, Turn { end, detail, answer }).await;
        self.reporter.remark(None).await;
    }
}

impl Running {
    /// The request whose offer is unanswered. A session has one offer at a time.
    fn open_handing(&self) -> Option<&Handing> {
        self.steering.as_ref().or(Some(&self.prompt)).filter(|handing| handing.offer.is_some())
    }
}

fn steering_outcome(response: &Response) -> OfferOutcome {
    match response.as_ref().map(|result| parse(result).map(|SteeringResponse { outcome }| outcome)) {
        Ok(Some(SteeringOutcome::Injected | SteeringOutcome::StartedNewTurn)) => OfferOutcome::Ok,
        // The agent has left the text alone, so it waits for a turn of its own.
        Ok(Some(SteeringOutcome::PromptRequired)) => OfferOutcome::Busy,
        Err(error) if matches!(error.code, Some(ErrorCode::MethodNotFound | ErrorCode::InvalidParams)) => {
            OfferOutcome::Busy
        }
        _ => OfferOutcome::Unknown,
    }
}

fn blocks(messages: &[Message], max_hops: u32) -> Vec<ContentBlock> {
    let texts = messages.iter().flat_map(|message| {
        let heading = heading(message, Answers::Kept, max_hops).map(|heading| heading + "\n");
        heading.into_iter().chain([message.text.to_string()])
    });
    texts.map(ContentBlock::from).collect()
}

/// The log holds no text of any message, and an agent's error can quote one.
fn quotes(error: &str, text: &str) -> bool {
    let chars: Vec<char> = error.chars().collect();
    // Any run of that length holds one of these halves whole.
    let mut halves = chars.chunks_exact(QUOTE_CHARS / 2).map(String::from_iter);
    error.contains(text) || halves.any(|half| text.contains(&half))
}

async fn until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}
