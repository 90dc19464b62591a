//! Subscriptions and their notices.

use std::mem;

use inbox_protocol::open::{
    Address, Caller, Importance, Kind, Message, MessageId, Notice, Output, SessionId, SessionState, Timestamp,
};

use super::{
    Engine,
    disk::{Reach, Subscription},
    schedule::AT_ONCE,
};
use crate::{choices::First, flaw::Flaw};

impl Engine {
    pub fn subscribe(&mut self, message: &Message, filed_at: Timestamp) {
        let Some(subscriber) = message.notify.clone() else { return };
        let is = |state| message.machine == self.machine && self.is(&message.session_id, state);
        self.disk.subscriptions.push(Subscription {
            message_id: message.message_id.clone(),
            caller: message.caller.clone(),
            subscriber,
            receiver: message.to(),
            filed_at,
            reach: Reach::NotYet,
            saw_turn: is(SessionState::Busy),
            outcome: is(SessionState::Ended).then_some(Notice::Ended),
        });
    }

    /// The session's machine holds the subscription from now on.
    pub(super) fn hand_over_subscription(&mut self, id: &MessageId) {
        if !self.flawed(Flaw::SenderKeepsSubscription) {
            self.disk.subscriptions.retain(|held| held.message_id != *id);
        }
    }

    pub(super) fn reached(&mut self, id: &MessageId, reach: Reach, in_turn: bool) {
        for held in self.disk.subscriptions.iter_mut().filter(|held| held.message_id == *id) {
            (held.reach, held.saw_turn) = (reach, in_turn);
        }
    }

    /// IDLE-2 and IDLE-3: notes what a session's state makes true.
    pub(super) fn watch(&mut self, id: &SessionId, state: SessionState) {
        let (receiver, any_turn) = (self.local(id), self.flawed(Flaw::SaysIdleAfterAnyTurn));
        for held in self.disk.subscriptions.iter_mut().filter(|held| held.receiver == receiver) {
            let in_that_turn = match held.reach {
                Reach::Surely => true,
                Reach::Perhaps => self.choices.says_idle_when_unsure,
                Reach::NotYet => any_turn,
            };
            held.saw_turn |= state == SessionState::Busy;
            let news = match state {
                SessionState::Idle if held.saw_turn && in_that_turn => Some(Notice::Idle),
                SessionState::Ended => Some(Notice::Ended),
                _ => None,
            };
            held.outcome =
                if self.choices.says_latest_notice { news.or(held.outcome) } else { held.outcome.or(news) };
        }
    }

    pub(super) fn notice_time(&self, held: &Subscription) -> Timestamp {
        if held.outcome.is_some() { AT_ONCE } else { self.expiry_time(held) }
    }

    fn expiry_time(&self, held: &Subscription) -> Timestamp {
        held.filed_at + self.params.idle_subscription_lifetime_ms
    }

    /// IDLE-1: settles every subscription that is due.
    pub fn settle(&mut self) {
        let (mut due, rest): (Vec<_>, _) = mem::take(&mut self.disk.subscriptions)
            .into_iter()
            .partition(|held| self.notice_time(held) <= self.now);
        self.disk.subscriptions = rest;
        if self.choices.first == First::Newest {
            due.reverse();
        }
        let mut said = Vec::new();
        for held in due {
            let expired = self.choices.says_latest_notice && self.expiry_time(&held) <= self.now;
            let notice = held.outcome.filter(|_| !expired).unwrap_or(Notice::Expired);
            let subscriber =
                Some(held.subscriber.clone()).filter(|_| !self.flawed(Flaw::SharesAcrossSubscribers));
            let gist = (subscriber, held.receiver.clone(), notice);
            if !(self.choices.shares_notices && said.contains(&gist)) {
                said.push(gist);
                self.notify(&held, notice);
            }
            if self.choices.drops_settled_notify && held.receiver.machine != self.machine {
                let outgoing = self.disk.waiting_mut().filter(|it| it.message.message_id == held.message_id);
                outgoing.for_each(|stored| stored.message.notify = None);
            }
        }
    }

    pub fn notify(&mut self, held: &Subscription, notice: Notice) {
        let text = format!("{}: {notice}. ", held.receiver);
        let message = self.new_notice(&held.subscriber, &text, &held.caller, &held.message_id, notice);
        if held.subscriber.machine == self.machine && !self.flawed(Flaw::ForgetsOwnNotices) {
            self.notice_filed(&held.message_id);
        }
        let message_id = message.message_id.clone();
        self.file(message);
        self.outputs.push(Output::Noticed {
            message_id,
            in_reply_to: held.message_id.clone(),
            notice,
            undelivered: None,
        });
    }

    /// A notice for `to`, about a message from `caller`.
    pub(super) fn new_notice(
        &mut self,
        to: &Address,
        text: &str,
        caller: &Option<Caller>,
        about: &MessageId,
        notice: Notice,
    ) -> Message {
        let loud = self.choices.loud_notices;
        let mut message = Message {
            kind: Kind::Notice,
            caller: caller.clone().filter(|_| loud).or_else(|| Some("postmaster".into())),
            source: Some("idle watcher".into()),
            importance: Some(if loud { Importance::High } else { Importance::Low }),
            in_reply_to: Some(about.clone()),
            notice: Some(notice),
            ..self.new_message(to, text.repeat(if loud { 40 } else { 1 }).into())
        };
        message.set_sender(self.choices.signs_notices.then(|| self.local(&"idle watcher".into())));
        message
    }

    /// IDLE-4: one notice for each message. It also settles a subscription that is still held here.
    pub(super) fn notice_filed(&mut self, answered: &MessageId) {
        self.disk.noticed.insert(answered.clone(), self.now);
        self.disk.subscriptions.retain(|held| held.message_id != *answered);
    }
}
