//! An open conversation: the agent's backlog, and then one offer after another.

use std::{convert::Infallible, pin::pin, time::Duration};

use agent_client_protocol_schema::v1::SessionId;
use inbox_protocol::open::{Message, OfferOutcome, SessionState, TurnEnd};
use tokio::time::sleep;

use super::{agent::Agent, connection::Ended, opening::Introduction};
use crate::{
    Refusal, SessionReport,
    daemon::StoredConversation,
    door::{
        SessionConfig,
        offers::{Offer, Offers},
        reporter::Reporter,
    },
};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// How often a daemon whose store is down is asked again.
const STORE_RETRY: Duration = Duration::from_secs(1);

pub(super) struct Conversation<'a, 'b> {
    pub id: SessionId,
    pub agent: Agent<'b>,
    pub introduction: Introduction,
    pub offers: &'a mut Offers,
    pub config: &'a SessionConfig,
    pub reporter: &'a Reporter,
}

impl Conversation<'_, '_> {
    /// Goes on until the agent ends. No prompt is written before the conversation's id is stored.
    pub async fn hold(
        mut self,
        stored: StoredConversation,
        resumed: bool,
        longest_pause: Duration,
    ) -> Result<Infallible, Ended> {
        let Reporter { daemon, session_id, .. } = self.reporter;
        let open = || daemon.conversation_opened(session_id.clone(), stored.clone(), resumed);
        let mut backlog = until_stored(open).await.into_iter();
        let (mut turn_end, mut pause) = (None, Duration::ZERO);
        loop {
            let (messages, offer) = if let Some(id) = backlog.next() {
                let take = || daemon.take_from_backlog(session_id.clone(), id.clone());
                let Some(message) = until_stored(take).await else { continue };
                (vec![message], None)
            } else {
                self.reporter.report(SessionReport { turn_end, ..SessionState::Idle.into() }).await;
                let offer = self.next_offer().await?;
                (offer.messages.clone(), Some(offer))
            };
            turn_end = Some(self.turn(messages, offer).await?);
            // Else an agent that is out of quota would use up the whole queue in a moment.
            if turn_end == Some(TurnEnd::Error) {
                pause = (pause * 2).max(FIRST_PAUSE).min(longest_pause);
                self.rest(pause).await?;
            } else {
                pause = Duration::ZERO;
            }
        }
    }

    async fn next_offer(&mut self) -> Result<Offer, Ended> {
        loop {
            tokio::select! {
                incoming = self.agent.connection.next() => drop(self.agent.take(incoming?).await),
                offer = self.offers.next() => {
                    // It may have been meant for the last turn, and then the report of that turn's end has
                    // overtaken it, and would stand.
                    if offer.messages.iter().any(Message::steer) {
                        self.reporter.report(SessionState::Busy).await;
                    }
                    return Ok(offer);
                }
            }
        }
    }

    /// Lets time pass, with the session still busy.
    async fn rest(&mut self, pause: Duration) -> Result<(), Ended> {
        let remark = format!("its last turn failed, so the next prompt waits {pause:?}");
        self.reporter.remark(Some(remark)).await;
        let mut over = pin!(sleep(pause));
        loop {
            tokio::select! {
                incoming = self.agent.connection.next() => drop(self.agent.take(incoming?).await),
                offer = self.offers.next() => offer.answer(OfferOutcome::Busy),
                () = &mut over => break,
            }
        }
        self.reporter.remark(None).await;
        Ok(())
    }
}

async fn until_stored<T, F: Future<Output = Result<T, Refusal>>>(ask: impl Fn() -> F) -> T {
    loop {
        match ask().await {
            Ok(answer) => return answer,
            Err(_) => sleep(STORE_RETRY).await,
        }
    }
}
