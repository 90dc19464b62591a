//! Who is to be told of a message: its subscription, and its bounce.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use inbox_protocol::open::{MessageId, Notice, Timestamp, Undelivered};

use super::{MailboxRef, MessageRef, Moment};

#[derive(Clone, Copy)]
pub(crate) enum Subscription {
    /// A notice is owed: `owed`, or else `expired` in time. It is due then, or with none at once.
    Open {
        owed: Option<Notice>,
        due: Option<Timestamp>,
    },
    /// A notice may come and is not due, since a shared one could have settled it.
    Optional,
    Settled,
    /// Settled by a notice that another machine made, which was filed here then.
    Superseded(Moment),
    /// A carry was answered `filed`, so the other machine holds it.
    HandedOver,
    /// It has ended with its message.
    Withdrawn,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum BounceState {
    #[default]
    NoCause,
    Due,
    Made,
    /// Another machine's bounce was filed here then.
    Superseded(Moment),
}

#[derive(Default)]
pub(crate) struct Bounce {
    pub state: BounceState,
    /// How the message has failed to get through so far.
    pub causes: Vec<Undelivered>,
    /// While it was due, the node bounced other mail of the same parties.
    pub may_be_shared: bool,
}

#[derive(Default)]
pub(crate) struct Notices {
    pub(super) subscriptions: BTreeMap<MessageRef, Subscription>,
    /// The open ones by receiver.
    pub(super) open: BTreeMap<MailboxRef, BTreeSet<MessageRef>>,
    /// Those whose message has reached the receiver's current turn.
    pub(super) in_turn: BTreeMap<MailboxRef, Vec<MessageRef>>,
    pub(super) bounces: BTreeMap<MessageRef, Bounce>,
    /// The messages whose bounce is due, and not known to share one.
    pub(super) bounces_due: BTreeSet<MessageRef>,
    /// What is filed for a local session, by the message that it is about and whether it is a bounce.
    pub(super) filed: HashMap<(MessageId, bool), MessageRef>,
}

impl Notices {
    pub fn subscription(&self, message: MessageRef) -> Option<Subscription> {
        self.subscriptions.get(&message).copied()
    }

    pub fn is_unsettled(&self, message: MessageRef) -> bool {
        matches!(self.subscription(message), Some(Subscription::Open { .. } | Subscription::Optional))
    }

    pub fn open_for(&self, receiver: MailboxRef) -> impl DoubleEndedIterator<Item = MessageRef> {
        self.open.get(&receiver).into_iter().flatten().copied()
    }

    pub fn bounce(&self, message: MessageRef) -> Option<&Bounce> {
        self.bounces.get(&message)
    }

    pub fn filed_about(&self, about: &MessageId, is_bounce: bool) -> Option<MessageRef> {
        self.filed.get(&(about.clone(), is_bounce)).copied()
    }
}
