//! Looking without changing. A caller sees their own sessions, the mail for those, and the mail that they sent.

use std::ops::Bound;

use inbox_protocol::open::{Caller, Message, MessageId, SessionId, SessionState};
use inbox_reference::{Status, record::Serial};
use tokio::sync::watch;

use super::{Refusal, catalog::Listing, fates::Progress, sessions::Registration, state::State};
use crate::{
    TurnOutcome,
    bodies::{
        ExpiryList, ExpiryRecord, MessageList, MessageStatus, Outcome, Page, SessionStatus, Standing, word,
    },
    metrics::Metric,
};

impl State {
    pub fn sessions_of(&self, caller: &Caller) -> Vec<SessionStatus> {
        let own = self.sessions.values().filter(|it| it.session().owner == *caller && !it.is_removed());
        own.map(|registration| self.session_status(registration)).collect()
    }

    pub fn session_status(&self, registration: &Registration) -> SessionStatus {
        let session = registration.session().clone();
        let mailbox = self.catalog.mailbox(&session.session_id);
        let oldest = mailbox.and_then(|mailbox| self.core().ok()?.status(mailbox.waiting.values().next()?));
        SessionStatus {
            session,
            since_ms: registration.since(),
            waiting: mailbox.map_or(0, |mailbox| mailbox.waiting.len()),
            wait_reason: oldest.and_then(|status| status.hold).map(|hold| hold.reason.into()),
            stranded: mailbox.map_or(0, |mailbox| mailbox.stranded.len()),
            detail: registration.remark.clone(),
            agent: registration.template().map(|template| template.agent.clone()),
        }
    }

    pub fn messages_for(&self, caller: &Caller, id: &SessionId, page: Page) -> Result<MessageList, Refusal> {
        self.check_owner(caller, id)?;
        let all = self.catalog.mailbox(id).map(|mailbox| &mailbox.all);
        let (messages, next) = self.page(caller, all.unwrap_or(&Listing::new()), page)?;
        Ok(MessageList { messages, next })
    }

    pub fn expired(&self, caller: &Caller, page: Page) -> Result<ExpiryList, Refusal> {
        let (statuses, next) = self.page(caller, &self.catalog.expired, page)?;
        Ok(ExpiryList { expired: statuses.iter().filter_map(ExpiryRecord::of).collect(), next })
    }

    pub fn status(&self, caller: &Caller, id: &MessageId) -> Result<MessageStatus, Refusal> {
        let core = self.core()?;
        let visible =
            |id: &MessageId| core.status(id).filter(|it| self.audience(&it.message).contains(caller));
        let status = visible(id).and_then(|status| self.describe(status));
        let mut status = status.ok_or_else(|| Refusal::UnknownMessage(id.clone()))?;
        status.behind.take_if(|head| visible(head).is_none());
        Ok(status)
    }

    pub fn watch(
        &mut self,
        caller: &Caller,
        id: &MessageId,
    ) -> Result<(MessageStatus, Option<watch::Receiver<()>>), Refusal> {
        let status = self.status(caller, id)?;
        let pending = status.outcome == Outcome::Pending;
        Ok((status, pending.then(|| self.fates.watch(id))))
    }

    /// A session's expired and unconfirmed mail.
    pub fn stranded(&self, id: &SessionId) -> Result<Vec<Status>, Refusal> {
        let (core, mailbox) = (self.core()?, self.catalog.mailbox(id));
        Ok(mailbox
            .iter()
            .flat_map(|mailbox| mailbox.stranded.values())
            .filter_map(|id| core.status(id))
            .collect())
    }

    /// Who may see a message: its caller, and the owner of its local session.
    pub fn audience(&self, message: &Message) -> Vec<Caller> {
        let owner = self.receiver(message).map(|registration| &registration.session().owner);
        message.caller.iter().chain(owner).cloned().collect()
    }

    /// Brings the gauges up to date.
    pub fn measure(&self) {
        for standing in [Standing::Waiting, Standing::Expired, Standing::Unconfirmed] {
            self.metrics.set(Metric::Messages, &word(standing), 0);
        }
        for (standing, count) in &self.catalog.counts {
            self.metrics.set(Metric::Messages, &word(standing), *count);
        }
        for state in SessionState::ALL {
            let sessions =
                self.sessions.values().filter(|it| it.session().state == *state && !it.is_removed());
            self.metrics.set(Metric::Sessions, state.as_str(), sessions.count());
        }
        self.metrics.set(Metric::StoreUp, "", self.is_running().into());
    }

    fn receiver(&self, message: &Message) -> Option<&Registration> {
        self.sessions.get(&message.session_id).filter(|_| message.machine == self.machine)
    }

    /// What the caller may see of a listing and, if `limit` cuts that short, the place of the last one given.
    fn page(
        &self,
        caller: &Caller,
        listing: &Listing,
        Page { limit, after }: Page,
    ) -> Result<(Vec<MessageStatus>, Option<u64>), Refusal> {
        self.core()?;
        let start = after.map_or(Bound::Unbounded, |place| Bound::Excluded(Serial(place)));
        let rest = listing.range((start, Bound::Unbounded));
        let mut visible = rest.filter_map(|(place, id)| Some((place.0, self.status(caller, id).ok()?)));
        let (places, statuses): (Vec<_>, _) =
            visible.by_ref().take(limit.map_or(usize::MAX, Into::into)).unzip();
        Ok((statuses, visible.next().and(places.last().copied())))
    }

    fn describe(
        &self,
        Status { message, failures, expiry, hold, deadline, .. }: Status,
    ) -> Option<MessageStatus> {
        let state = self.catalog.standing(&message.message_id)?;
        let fate = self.fates.of(&message.message_id).cloned().unwrap_or_default();
        let receiver = self.receiver(&message);
        let outcome = match (&fate.turn, state) {
            _ if self.backlogs.is_due(&message.message_id) => Outcome::Pending,
            (Some(Progress::Ended(turn)), _) if turn.end == TurnOutcome::Completed => Outcome::Completed,
            (Some(Progress::Ended(_)), _) => Outcome::Failed,
            (Some(Progress::Running(_)), _) | (None, Standing::Waiting) => Outcome::Pending,
            (None, Standing::Delivered | Standing::Read | Standing::Carried) => Outcome::Unknown,
            (None, _) => Outcome::Undelivered,
        };
        let unread = matches!(state, Standing::Waiting | Standing::Expired | Standing::Unconfirmed);
        let doubt =
            self.catalog.is_stale_in_doubt(&message.message_id).then(|| "it may have arrived before".into());
        Some(MessageStatus {
            message: Message::clone(&message),
            state,
            outcome,
            turn: fate.turn.and_then(|turn| if let Progress::Ended(turn) = turn { Some(turn) } else { None }),
            detail: doubt.or(fate.detail).or_else(|| receiver.filter(|_| unread)?.obstacle()),
            failures,
            wait_reason: hold.as_ref().map(|hold| hold.reason.into()),
            next_attempt_ms: hold.as_ref().and_then(|hold| hold.next_attempt),
            behind: hold.and_then(|hold| hold.behind),
            expiry,
            deadline_ms: deadline,
        })
    }
}
