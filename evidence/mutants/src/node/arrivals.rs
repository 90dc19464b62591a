//! Mail that is carried in (CARRY-2 and IDLE-4).

use inbox_protocol::open::{Call, FileOutcome, Kind, Message, Output, SessionState};

use super::Engine;
use crate::flaw::Flaw;

impl Engine {
    pub(super) fn carried_in(&mut self, call: Call, message: &Message) {
        let outcome = if self.is_filed(message) {
            FileOutcome::Filed
        } else if self.refuses(message) {
            FileOutcome::Refused
        } else {
            self.disk.carried_in.insert(message.message_id.clone(), self.now);
            match &message.in_reply_to {
                Some(answered) if self.is_bounce(message) => self.bounce_filed(answered),
                Some(answered) => self.notice_filed(answered),
                None => {}
            }
            self.file(self.without_foreign_fields(message.clone()));
            FileOutcome::Filed
        };
        self.outputs.push(Output::FileResult { call, outcome, detail: None });
    }

    fn is_filed(&self, message: &Message) -> bool {
        let notices = if self.is_bounce(message) { &self.disk.bounced } else { &self.disk.noticed };
        let known = self.disk.carried_in.contains_key(&message.message_id)
            || message.in_reply_to.as_ref().is_some_and(|answered| notices.contains_key(answered));
        known && !(self.flawed(Flaw::ChecksArrivalBeforeItsId) && self.refuses(message))
    }

    fn refuses(&self, message: &Message) -> bool {
        let id = &message.session_id;
        let applies = |to_notices| message.kind != Kind::Notice || self.flawed(to_notices);
        let forbidden = !self.admits(id, message.caller.as_ref(), message.kind);
        !self.sessions.contains_key(id)
            || applies(Flaw::AuthorisesNotices) && forbidden && !self.flawed(Flaw::TrustsCarriedMail)
            || applies(Flaw::LimitsSizeOfNotices) && self.too_large(&message.text)
            || applies(Flaw::LimitsRoomForNotices) && self.is_full(&message.to())
            || self.flawed(Flaw::RefusesMailForEndedSessions) && self.is(id, SessionState::Ended)
    }
}
