//! Looking without changing. A caller sees their own sessions, the mail for those, and the mail that they sent.

use inbox_protocol::{Caller, Message, MessageId, Session, SessionId};
use inbox_reference::Status;

use super::{Refusal, sessions::Registration, state::State};
use crate::api::{ExpiryRecord, MessageStatus};

impl State {
    pub fn sessions_of(&self, caller: &Caller) -> Vec<Session> {
        let sessions = self.sessions.values().map(Registration::session);
        sessions.filter(|session| session.owner == *caller).cloned().collect()
    }

    pub fn messages_for(&self, caller: &Caller, id: &SessionId) -> Result<Vec<MessageStatus>, Refusal> {
        self.check_owner(caller, id)?;
        Ok(self.statuses_for(id)?.into_iter().map(MessageStatus::from).collect())
    }

    pub fn status(&self, caller: &Caller, id: MessageId) -> Result<MessageStatus, Refusal> {
        let core = self.core()?;
        let visible =
            |id: &MessageId| core.status(id).filter(|status| self.concerns(&status.message, caller));
        let mut status = MessageStatus::from(visible(&id).ok_or(Refusal::UnknownMessage(id))?);
        status.behind.take_if(|head| visible(head).is_none());
        Ok(status)
    }

    pub fn expired(&self, caller: &Caller) -> Result<Vec<ExpiryRecord>, Refusal> {
        let statuses = self.core()?.statuses(|message| self.concerns(message, caller));
        Ok(statuses.iter().filter_map(ExpiryRecord::of).collect())
    }

    pub fn statuses_for(&self, id: &SessionId) -> Result<Vec<Status>, Refusal> {
        Ok(self.core()?.statuses(|message| message.machine == self.machine && message.session_id == *id))
    }

    fn concerns(&self, message: &Message, caller: &Caller) -> bool {
        message.caller.as_ref() == Some(caller)
            || (message.machine == self.machine && self.check_owner(caller, &message.session_id).is_ok())
    }
}
