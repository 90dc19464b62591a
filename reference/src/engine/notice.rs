//! Subscriptions, the notices that settle them, and bounces.

use inbox_protocol::open::{
    Address, Importance, Kind, Message, MessageId, Notice, Output, SessionId, SessionState, Undelivered,
};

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

    /// What keeps a second notice like `message` from being filed. Bounces count apart (BOUNCE-2).
    pub(super) fn notice_mark(&self, message: &Message) -> Option<Seen> {
        let original = message.in_reply_to.clone().filter(|_| message.kind == Kind::Notice)?;
        Some(mark(original, message.undelivered().filter(|_| self.has_features)))
    }

    /// Another machine's notice is filed here, so this machine owes none of its kind.
    pub(super) fn notice_arrived(&mut self, mark: Seen) {
        let (Seen::NoticeFor(original) | Seen::BounceFor(original)) = &mark else { return };
        if let Some(&serial) = self.by_id.get(original) {
            self.update(serial, |entry| match mark {
                Seen::BounceFor(_) => entry.bounces = false,
                _ => entry.subscription = None,
            });
        }
        self.remember(mark);
    }

    /// IDLE-1.
    fn settle(&mut self, serial: Serial, notice: Notice) {
        self.update(serial, |entry| entry.subscription = None);
        if let Some(subscriber) = self.held(serial).message.notify.clone() {
            self.notify(subscriber, serial, notice, None);
        }
    }

    /// BOUNCE-1: only the first mishap is told.
    pub(super) fn bounce(&mut self, serial: Serial, why: Undelivered) {
        let Held { message, entry } = self.held(serial);
        if entry.bounces
            && let Some(sender) = message.bounce_to()
        {
            self.update(serial, |entry| entry.bounces = false);
            self.notify(sender, serial, Notice::Expired, Some(why));
        }
    }

    /// Files a notice about a message. It is ordinary mail, but passes no check (IDLE-4).
    fn notify(&mut self, to: Address, about: Serial, notice: Notice, undelivered: Option<Undelivered>) {
        let original = &self.held(about).message;
        let (receiver, in_reply_to) = (original.to(), original.message_id.clone());
        if to.machine == self.machine && !self.remember(mark(in_reply_to.clone(), undelivered)) {
            return;
        }
        let (serial, message_id) = self.next_id();
        self.outputs.push(Output::Noticed {
            message_id: message_id.clone(),
            in_reply_to: in_reply_to.clone(),
            notice,
            undelivered,
        });
        let mut message = Message {
            message_id,
            machine: to.machine,
            session_id: to.session_id,
            kind: Kind::Notice,
            caller: Some(NOTICE_SENDER.into()),
            text: notice_text(&receiver, &in_reply_to, notice, undelivered).into(),
            source: Some(NOTICE_SENDER.into()),
            importance: Some(Importance::Normal),
            notify: None,
            in_reply_to: Some(in_reply_to),
            notice: Some(notice),
            unknown: Default::default(),
        };
        message.set_undelivered(undelivered);
        self.insert(serial, message, Entry::new(serial, Phase::Waiting));
    }
}

fn mark(original: MessageId, undelivered: Option<Undelivered>) -> Seen {
    if undelivered.is_some() { Seen::BounceFor(original) } else { Seen::NoticeFor(original) }
}

/// The text of the reference's notice about the message `id`, which was for `receiver`.
pub fn notice_text(
    receiver: &Address,
    id: &MessageId,
    notice: Notice,
    undelivered: Option<Undelivered>,
) -> String {
    let Some(why) = undelivered else {
        return match notice {
            Notice::Idle => format!("Session {receiver} has gone idle after message {id}."),
            Notice::Ended => {
                format!("Session {receiver} has ended, so it will not go idle after message {id}.")
            }
            Notice::Expired => {
                format!("Session {receiver} was not seen to go idle in time after message {id}.")
            }
        };
    };
    let why = match why {
        Undelivered::Failed => ": its attempts kept failing",
        Undelivered::Offline => ": that machine stayed offline",
        Undelivered::Unconfirmed => ": it was offered, and may or may not have gone in",
        Undelivered::Stale => ": its deadline passed",
        Undelivered::Cancelled => ": the session's owner withdrew it",
        _ => "",
    };
    format!("Message {id} is not known to have reached session {receiver}{why}.")
}
