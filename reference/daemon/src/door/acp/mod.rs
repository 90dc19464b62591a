//! The Agent Client Protocol door: it runs an agent, and keeps one prompt outstanding.

mod agent;
mod connection;
mod conversation;
mod incoming;
mod opening;
mod permission;
mod transcript;
mod turn;

use std::{convert::Infallible, future::pending, process::Stdio, time::Duration};

use futures_util::FutureExt;
use inbox_protocol::open::{OfferOutcome, SessionState};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use self::{
    agent::Agent,
    connection::{Connection, Ended},
    conversation::Conversation,
    opening::{Introduction, Resumption, Workplace},
    permission::Policy,
    transcript::Transcript,
};
use super::{SessionConfig, offers::Offers, program::Program, reporter::Reporter};
use crate::daemon::StoredConversation;

const FIRST_RESTART: Duration = Duration::from_secs(1);
/// The longest pause before a restart. An agent that ran for this long is restarted after the shortest.
const LAST_RESTART: Duration = Duration::from_secs(60);
const START_TIMEOUT: Duration = Duration::from_secs(120);
/// How often in a row an agent may die or hang on resuming a conversation before that is given up.
const RESUME_ATTEMPTS: u32 = 3;

pub(super) struct AgentDoor {
    program: Program,
    config: SessionConfig,
    /// The longest pause after a turn that failed.
    longest_pause: Duration,
    reporter: Reporter,
    failed_resumes: u32,
}

impl AgentDoor {
    pub fn new(program: Program, config: SessionConfig, longest_pause: Duration, reporter: Reporter) -> Self {
        Self { program, config, longest_pause, reporter, failed_resumes: 0 }
    }

    /// Runs the agent, and runs it again whenever it ends, until `stop`.
    pub async fn supervise(mut self, mut offers: Offers, stop: CancellationToken) {
        self.reporter.remark(Some("the agent is starting".into())).await;
        let mut pause = FIRST_RESTART;
        while !stop.is_cancelled() {
            let began = Instant::now();
            let cause = self.run(&mut offers, &stop).await;
            self.reporter.remark(cause.as_ref().map(|cause| format!("the agent ended: {cause}"))).await;
            self.reporter.report(SessionState::Ended).await;
            let Some(cause) = cause else { return };
            if began.elapsed() >= LAST_RESTART {
                pause = FIRST_RESTART;
            }
            warn!(session_id = ?self.program.session_id, cause, restart_in = ?pause, "the agent ended");
            offers.refuse_during(OfferOutcome::Failed, stop.run_until_cancelled(sleep(pause))).await;
            pause = LAST_RESTART.min(pause * 2);
        }
        self.reporter.remark(None).await;
    }

    /// Runs the agent once. Unless it was `stop` that ended it, says what did.
    async fn run(&mut self, offers: &mut Offers, stop: &CancellationToken) -> Option<String> {
        let mut process = match self.program.start(Stdio::piped()) {
            Ok(process) => process,
            Err(cause) => return Some(cause.to_string()),
        };
        let (stdin, stdout) = process.child.stdin.take().zip(process.child.stdout.take())?;
        let mut transcript = Transcript::new(self.program.session_id.clone());
        let agent = Agent {
            connection: Connection::new(stdin, stdout),
            transcript: &mut transcript,
            policy: Policy::new(&self.config),
        };
        // What it wrote before it exited is still to be read, so only the pipes tell the end.
        let exit = process.wait_and_clear_up().then(|_| pending());
        let ended = tokio::select! {
            ended = stop.run_until_cancelled(self.converse(agent, offers)) => ended,
            never = exit => never,
        };
        let status = offers.refuse_during(OfferOutcome::Failed, process.end()).await;
        transcript.end_line().await;
        Some(match (ended?, status) {
            (Err(Ended::Closed), Some(status)) => status.to_string(),
            (Err(cause), _) => cause.to_string(),
        })
    }

    async fn converse(&mut self, mut agent: Agent<'_>, offers: &mut Offers) -> Result<Infallible, Ended> {
        self.reporter.report(SessionState::Busy).await;
        let opening = timeout(START_TIMEOUT, self.open(&mut agent));
        let too_slow = |_| Ended::GivenUp(format!("it did not start within {START_TIMEOUT:?}"));
        let (introduction, stored, resumed) =
            offers.refuse_during(OfferOutcome::Busy, opening).await.map_err(too_slow)??;
        info!(session_id = ?self.program.session_id, conversation = stored.id, resumed, "the agent started");
        self.reporter.remark(None).await;
        let conversation = Conversation {
            id: stored.id.clone().into(),
            agent,
            introduction,
            offers,
            config: &self.config,
            reporter: &self.reporter,
        };
        conversation.hold(stored, resumed, self.longest_pause).await
    }

    /// Resumes the last conversation if it can, and else begins one. Says which it did.
    async fn open(
        &mut self,
        agent: &mut Agent<'_>,
    ) -> Result<(Introduction, StoredConversation, bool), Ended> {
        let introduction = agent.introduce(&self.config).await?;
        let workplace = Workplace::new(&self.program, &self.config);
        let cwd = self.config.cwd.to_string_lossy().into_owned();
        let last = self.reporter.daemon.last_conversation(self.program.session_id.clone()).await;
        let last = last.map_err(|cause| Ended::GivenUp(cause.to_string()))?;
        let may_resume = self.config.resume != Some(false) && self.failed_resumes < RESUME_ATTEMPTS;
        if let Some(last) = last.filter(|last| may_resume && last.cwd == cwd) {
            self.failed_resumes += 1;
            let resumption = agent.resume(&introduction, &workplace, &last.id).await?;
            self.failed_resumes = 0;
            match resumption {
                Resumption::Resumed => return Ok((introduction, last, true)),
                Resumption::NeedsLogin(cause) => {
                    return Err(Ended::GivenUp(format!("it cannot resume: {cause}")));
                }
                Resumption::Impossible => {}
            }
        }
        let id = agent.begin(&introduction, &workplace).await?.to_string();
        self.failed_resumes = 0;
        Ok((introduction, StoredConversation { id, cwd }, false))
    }
}
