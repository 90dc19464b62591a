//! Subscriptions, and the notices that settle them.

use inbox_protocol::open::{Importance, Kind, Message, MessageId, Notice, Output, SessionId, SessionState};

use super::{Core, ledger::Held};
use crate::record::{Entry, Phase, Seen, Serial, Stage, Subscription};

/// The `caller` and `source` of every notice.
const NOTICE_SENDER: &str = "idle_notice";

impl Entry {
    /// The message has, or may have, reached its session.
    pub(super) fn reach(&mut self, phase: Phase, stage: Stage) {
        self.enter(phase);
        self.advance(stage);
    }

    fn advance(&mut self, stage: Stage) {
        if let Some(subscription) = &mut self.subscription {
            subscription.stage = subscription.stage.max(stage);
        }
    }
}

impl Core {
    /// The subscription that filing `message` now would start. A notice never starts one (IDLE-4).
    pub(super) fn subscription_for(&self, message: &Message) -> Option<Subscription> {
        let until = self.now + self.params.idle_subscription_lifetime_ms;
        (message.notify.is_some() && message.kind != Kind::Notice)
            .then_some(Subscription { until, stage: Stage::Unreached })
    }

    /// IDLE-2, IDLE-3: what a session's state means for the subscriptions to it.
    pub(super) fn tell_watchers(&mut self, session_id: &SessionId, state: SessionState) {
        let (first, last, notice) = match state {
            SessionState::Busy => (Stage::BeforeTurn, Stage::BeforeTurn, None),
            SessionState::Idle => (Stage::InTurn, Stage::InTurn, Some(Notice::Idle)),
            SessionState::Ended => (Stage::Unreached, Stage::InTurn, Some(Notice::Ended)),
        };
        let watchers = self.mailbox(session_id).watchers.range((first, Serial(0))..=(last, Serial(u64::MAX)));
        let mut serials: Vec<_> = watchers.map(|(_, serial)| *serial).collect();
        serials.sort_unstable();
        for serial in serials {
            match notice {
                Some(notice) => self.settle(serial, notice),
                None => self.update(serial, |entry| entry.advance(Stage::InTurn)),
            }
        }
    }

    /// IDLE-2: `ended` is also due when the receiver had ended before the message was filed.
    pub(super) fn settle_if_ended(&mut self, serial: Serial) {
        let Held { message, entry } = self.held(serial);
        if entry.subscription.is_some()
            && message.machine == self.machine
            && self.mailboxes[&message.session_id].is(SessionState::Ended)
        {
            self.settle(serial, Notice::Ended);
        }
    }

    pub(super) fn lapse(&mut self, serial: Serial) {
        self.settle(serial, Notice::Expired);
    }

    /// Another machine's notice for `original` is filed here, so this machine owes none.
    pub(super) fn notice_arrived(&mut self, original: &MessageId) {
        self.remember(Seen::NoticeFor(original.clone()));
        if let Some(&serial) = self.by_id.get(original) {
            self.update(serial, |entry| entry.subscription = None);
        }
    }

    /// IDLE-1. The notice is ordinary mail, but passes no check (IDLE-4).
    fn settle(&mut self, serial: Serial, notice: Notice) {
        self.update(serial, |entry| entry.subscription = None);
        let original = self.held(serial).message.clone();
        let Some(subscriber) = original.notify.clone() else { return };
        let in_reply_to = original.message_id.clone();
        if subscriber.machine == self.machine && !self.remember(Seen::NoticeFor(in_reply_to.clone())) {
            return;
        }
        let receiver = original.to();
        let text = match notice {
            Notice::Idle => format!("Session {receiver} has gone idle after message {in_reply_to}."),
            Notice::Ended => {
                format!("Session {receiver} has ended, so it will not go idle after message {in_reply_to}.")
            }
            Notice::Expired => {
                format!("Session {receiver} was not seen to go idle in time after message {in_reply_to}.")
            }
        };
        let (serial, message_id) = self.next_id();
        self.outputs.push(Output::Noticed {
            undelivered: None,
            message_id: message_id.clone(),
            in_reply_to: in_reply_to.clone(),
            notice,
        });
        let message = Message {
            message_id,
            machine: subscriber.machine,
            session_id: subscriber.session_id,
            kind: Kind::Notice,
            caller: Some(NOTICE_SENDER.into()),
            text: text.into(),
            source: Some(NOTICE_SENDER.into()),
            importance: Some(Importance::Normal),
            notify: None,
            in_reply_to: Some(in_reply_to),
            notice: Some(notice),
            unknown: Default::default(),
        };
        self.insert(serial, message, Entry::new(serial, Phase::Waiting));
    }
}
