//! What outlasts an agent: its conversation's id, and the mail that it must get when it next starts.
//!
//! The core never offers expired or unconfirmed mail again. So when an agent starts, such mail is read for it, a
//! message for each turn. Until then a message is the core's, and can be cancelled or go stale. From then until it
//! has gone in it is kept here. No conversation gets a message that may already be in it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
};

use inbox_protocol::open::{Message, MessageId, MessageState, SessionId, Timestamp};
use inbox_reference::{Record, Status, StoreError, Write};
use serde::{Deserialize, Serialize};

use super::{Handle, Refusal, notes::Note, state::State};
use crate::bodies::Standing;

/// The conversation that a session's agent last held.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredConversation {
    /// The agent's own id for it.
    pub id: String,
    /// Agents keep conversations by folder.
    pub cwd: String,
}

#[derive(Default)]
pub(super) struct Backlogs {
    conversations: BTreeMap<SessionId, StoredConversation>,
    mail: BTreeMap<MessageId, Kept>,
    prompted: BTreeMap<MessageId, Prompted>,
}

/// It is kept whole, since the core drops read mail after its retention.
#[derive(PartialEq, Serialize, Deserialize)]
struct Kept {
    place: u64,
    message: Message,
    #[serde(skip_serializing_if = "Option::is_none")]
    deadline: Option<Timestamp>,
}

/// What is known of a message that was written to an agent, beyond what the core knows.
#[derive(PartialEq, Serialize, Deserialize)]
struct Prompted {
    session_id: SessionId,
    /// If not, it may be in the present conversation, and a new one gets it.
    went_in: bool,
}

impl Backlogs {
    pub fn load(records: &[Record]) -> Result<Self, StoreError> {
        Ok(Self {
            conversations: Note::Conversation("").all(records)?,
            mail: Note::Backlog("").all(records)?,
            prompted: Note::Prompted("").all(records)?,
        })
    }

    /// Adds messages behind those that are there.
    pub fn keep(&mut self, messages: Vec<Message>, deadline: Option<Timestamp>) -> Vec<Write> {
        let first = self.mail.values().map(|kept| kept.place + 1).max().unwrap_or(0);
        let keep = |(place, message): (u64, Message)| {
            let id = message.message_id.clone();
            let kept = self.mail.entry(id.clone()).or_insert(Kept { place, message, deadline });
            Note::Backlog(&id).put(kept)
        };
        (first..).zip(messages).map(keep).collect()
    }

    /// The writes that bring `records` up to date, after a migration or a time when the store was down.
    pub fn missing_from(&self, records: &[Record]) -> Vec<Write> {
        let stored = Self::load(records).unwrap_or_default();
        let mut writes = changes(&stored.conversations, &self.conversations, |id| Note::Conversation(id));
        writes.extend(changes(&stored.mail, &self.mail, |id| Note::Backlog(id)));
        writes.extend(changes(&stored.prompted, &self.prompted, |id| Note::Prompted(id)));
        writes
    }

    fn mark(&mut self, Message { message_id, session_id, .. }: &Message, went_in: bool) -> Write {
        let prompted = Prompted { session_id: session_id.clone(), went_in };
        let write = Note::Prompted(message_id).put(&prompted);
        self.prompted.insert(message_id.clone(), prompted);
        write
    }

    fn went_in(&mut self, message: &Message) -> Vec<Write> {
        self.let_go(&message.message_id).unwrap_or_else(|| vec![self.mark(message, true)])
    }

    /// `None` if the message is not kept.
    fn let_go(&mut self, id: &MessageId) -> Option<Vec<Write>> {
        self.mail.remove(id)?;
        self.prompted.remove(id);
        Some(vec![Note::Backlog(id).delete(), Note::Prompted(id).delete()])
    }

    /// Whether the message is still to go into its session's conversation.
    pub fn is_due(&self, id: &MessageId) -> bool {
        self.mail.contains_key(id) && !self.prompted.contains_key(id)
    }

    /// Drops all that is kept for a session, and gives the mail that was due.
    pub fn forget(&mut self, id: &SessionId) -> (Vec<MessageId>, Vec<Write>) {
        let due = self.due(id);
        let mut writes =
            Vec::from_iter(self.conversations.remove(id).map(|_| Note::Conversation(id).delete()));
        let mail = self.mail.extract_if(.., |_, kept| kept.message.session_id == *id);
        writes.extend(mail.map(|(id, _)| Note::Backlog(&id).delete()));
        let prompted = self.prompted.extract_if(.., |_, prompted| prompted.session_id == *id);
        writes.extend(prompted.map(|(id, _)| Note::Prompted(&id).delete()));
        (due, writes)
    }

    /// The session's mail that can go into its conversation, in order.
    fn due(&self, session_id: &SessionId) -> Vec<MessageId> {
        let is_due = |message: &Message| {
            message.session_id == *session_id && !self.prompted.contains_key(&message.message_id)
        };
        let mut due: Vec<_> = self.mail.values().filter(|kept| is_due(&kept.message)).collect();
        due.sort_by_key(|kept| kept.place);
        due.into_iter().map(|kept| kept.message.message_id.clone()).collect()
    }
}

impl State {
    fn conversation_opened(
        &mut self,
        id: &SessionId,
        conversation: StoredConversation,
        resumed: bool,
    ) -> Result<Vec<MessageId>, Refusal> {
        let statuses = self.stranded(id)?;
        let unconfirmed = statuses.iter().filter(|status| status.state == MessageState::Unconfirmed);
        let unconfirmed: BTreeSet<_> = unconfirmed.map(|status| &status.message.message_id).collect();
        let Backlogs { conversations, mail, prompted } = &mut self.backlogs;
        let is_spent = |message_id: &MessageId, it: &mut Prompted| {
            it.session_id == *id && if it.went_in { !unconfirmed.contains(message_id) } else { !resumed }
        };
        let mut writes: Vec<_> =
            prompted.extract_if(.., is_spent).map(|(id, _)| Note::Prompted(&id).delete()).collect();
        writes.push(Note::Conversation(id).put(&conversation));
        conversations.insert(id.clone(), conversation);

        let is_owed = |Status { message, state, .. }: &&Status| {
            let may_be_in = *state == MessageState::Unconfirmed && resumed;
            !(may_be_in
                || prompted.contains_key(&message.message_id)
                || mail.contains_key(&message.message_id))
        };
        let owed = Vec::from_iter(statuses.iter().filter(is_owed).map(|it| it.message.message_id.clone()));
        self.store(writes);
        Ok([self.backlogs.due(id), owed].concat())
    }

    fn take_from_backlog(
        &mut self,
        session_id: SessionId,
        id: MessageId,
    ) -> Result<Option<Message>, Refusal> {
        let deadline = self.core()?.status(&id).and_then(|status| status.deadline);
        let read = self.read_one(session_id, id.clone())?;
        let mut writes = self.backlogs.keep(Vec::from_iter(read), deadline);
        // After a commit that failed, a kept message is the core's again, and may have been withdrawn.
        let is_wanted = matches!(self.catalog.standing(&id), None | Some(Standing::Read));
        let is_in_time = |kept: &&Kept| kept.deadline.is_none_or(|deadline| self.now < deadline);
        let kept = self.backlogs.mail.get(&id).filter(is_in_time).filter(|_| is_wanted);
        let message = kept.map(|kept| kept.message.clone());
        if let Some(message) = &message {
            writes.push(self.backlogs.mark(message, false));
            self.enter_new_turn(message);
        } else {
            writes.extend(self.backlogs.let_go(&id).into_iter().flatten());
            self.fates.watched.remove(&id);
        }
        self.store(writes);
        Ok(message)
    }

    /// While the store is down a change is only remembered, and the next start stores it.
    fn store(&mut self, writes: Vec<Write>) {
        if self.is_running() {
            self.batch.writes.extend(writes);
        }
    }
}

impl Handle {
    pub(crate) async fn last_conversation(
        &self,
        id: SessionId,
    ) -> Result<Option<StoredConversation>, Refusal> {
        self.ask(move |state| Ok(state.backlogs.conversations.get(&id).cloned())).await
    }

    /// Stores an agent's conversation, and gives the mail that it must get before any offer.
    pub(crate) async fn conversation_opened(
        &self,
        id: SessionId,
        conversation: StoredConversation,
        resumed: bool,
    ) -> Result<Vec<MessageId>, Refusal> {
        self.ask(move |state| state.conversation_opened(&id, conversation, resumed)).await
    }

    /// Gives a message of the backlog, and stores that it is about to be written to its agent. `None` if it has
    /// since been read, withdrawn or gone stale.
    pub(crate) async fn take_from_backlog(
        &self,
        session_id: SessionId,
        id: MessageId,
    ) -> Result<Option<Message>, Refusal> {
        self.ask(move |state| state.take_from_backlog(session_id, id)).await
    }

    /// No conversation is to get this message again. That holds even if it cannot be stored.
    pub(crate) async fn went_in(&self, message: &Message) {
        let message = message.clone();
        self.tell(move |state| {
            let writes = state.backlogs.went_in(&message);
            state.store(writes);
        })
        .await;
    }
}

fn changes<K: Ord + Deref<Target = str>, V: PartialEq + Serialize>(
    stored: &BTreeMap<K, V>,
    wanted: &BTreeMap<K, V>,
    note: impl Fn(&str) -> Note<'_>,
) -> Vec<Write> {
    let gone = stored.keys().filter(|key| !wanted.contains_key(key)).map(|key| note(key).delete());
    let changed = wanted.iter().filter(|(key, value)| stored.get(key) != Some(value));
    gone.chain(changed.map(|(key, value)| note(key).put(value))).collect()
}
