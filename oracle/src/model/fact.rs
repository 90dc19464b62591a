//! What the model tells the checks, and what it takes back from them.

use inbox_protocol::open::{
    Address, Call, Caller, CancelOutcome, CarryOutcome, Expiry, HeldMessage, InputKind, MachineId, Message,
    MessageId, NodeError, Notice, OfferOutcome, Output, Ready, Receipt, RuleId, Session, Text, Timestamp,
    Undelivered,
};

use super::{EarlyCarry, MailboxRef, MessageRef, Model, OpenRequest, Origin};
use crate::verdict::Evidence;

pub(crate) trait Observer {
    fn observe(&mut self, fact: &Fact, model: &Model) -> Option<Doubts>;
}

/// What a fact's breaches leave unknown.
#[derive(Default)]
pub(crate) struct Doubts {
    /// Whether anything was reported.
    pub found: bool,
    /// The node's whole state.
    pub broken: bool,
    /// These are judged no further.
    pub messages: Vec<MessageRef>,
    /// Findings about the first of these quote the filing of the second too.
    pub pair: Option<[MessageRef; 2]>,
    /// The last rule that the fact's request broke. After a MUST it is judged no further.
    pub request: Option<RuleId>,
}

/// One thing that happened. Unless it says otherwise, the model is still as it was before it.
#[derive(Clone, Copy)]
pub(crate) enum Fact<'a> {
    /// The clock of a running node has been read anew.
    TimePassed,
    NoReply {
        error: &'a NodeError,
        previous: &'a Evidence,
    },
    /// A process begins, with this first output if that is a `ready`.
    Starting(Option<&'a Ready>),
    /// The model has taken the input, and none of the outputs yet.
    Replied {
        input: &'a InputKind,
        outputs: &'a [Output],
    },
    /// Each mailbox and message that the reply has changed, once the model has taken all of it.
    MailboxChanged(MailboxRef),
    MessageChanged(MessageRef),
    ReplyEnded,

    SessionTold {
        mailbox: MailboxRef,
        session: &'a Session,
    },

    /// The message of a request without a receipt is offered, among `offer_len` in all.
    RequestOffered {
        open: &'a OpenRequest,
        offer_len: usize,
    },
    Receipt {
        open: &'a OpenRequest,
        receipt: &'a Receipt,
    },
    /// That receipt accepts a new message.
    Accepted {
        open: &'a OpenRequest,
        receipt: &'a Receipt,
    },
    /// The reply leaves a request with neither a receipt nor a reason to wait.
    Unanswered(&'a OpenRequest),
    UnaskedReceipt {
        call: Call,
        receipt: &'a Receipt,
        cut_off: bool,
    },

    /// An output hands over, lists or expires an id that was never filed here. It is told once for each id.
    StrayHandedOver {
        id: &'a MessageId,
        text: &'a Text,
    },
    StrayListed(&'a HeldMessage),
    StrayExpired(&'a MessageId),
    /// An output shows that the node holds the message.
    Shown {
        message: MessageRef,
        way: Way,
    },
    /// The node hands `given` to `to`.
    Handover {
        subject: Subject<'a>,
        given: &'a Message,
        to: &'a Address,
    },

    /// An offer or carry opens, with this many messages.
    Call {
        call: Call,
        len: usize,
    },
    /// One message of an attempt; `twice` if it stands earlier in it too.
    Attempted {
        message: MessageRef,
        way: Way,
        twice: bool,
    },
    /// The filed messages of an offer, of which `first` is the first that is still judged.
    Offer {
        mailbox: MailboxRef,
        messages: &'a [MessageRef],
        first: MessageRef,
    },
    Carry {
        message: MessageRef,
        given: &'a Message,
    },
    /// With `queue`: an attempt starts at the head of a lane that holds more than that.
    InOrder(MessageRef),
    Overtook {
        message: MessageRef,
        ahead: MessageRef,
    },
    /// With `queue`: an open attempt holds it already.
    HeldTwice(MessageRef),
    /// An attempt that retry waits govern, and the messages of which one leads it.
    Timed {
        leaders: &'a [MessageRef],
    },
    /// A carry to a machine that is paced, or may be.
    Probe {
        to: &'a MachineId,
        message: Option<MessageRef>,
        early: Option<EarlyCarry>,
    },
    DoorAnswered {
        message: MessageRef,
        outcome: OfferOutcome,
    },
    HubAnswered {
        message: MessageRef,
        outcome: CarryOutcome,
    },
    Expired {
        message: MessageRef,
        expiry: Expiry,
    },

    /// A message is carried in with the id of one that this machine made.
    IdClash(MessageRef),
    /// A message that the node must remember is carried in again.
    CarriedInAgain {
        message: MessageRef,
        refused: bool,
    },
    Refused {
        given: &'a Message,
        ground: Option<Ground>,
        memory: Memory,
    },
    /// A new message has been filed, although there may be a ground to refuse it.
    CarriedIn {
        message: MessageRef,
        ground: Option<Ground>,
    },

    /// `read` returns the message of an undecided request.
    UndecidedRead(&'a MessageId),
    Read(MessageRef),
    /// `read` leaves out a message that it could return.
    NotRead(MessageRef),
    /// The model has taken a `read` that returned these.
    Mail {
        mailbox: MailboxRef,
        returned: &'a [MessageRef],
    },
    Row {
        message: MessageRef,
        row: &'a HeldMessage,
    },
    ListedTwice(MessageRef),
    NotListed(MessageRef),

    Noticed {
        about: MessageRef,
        notice: Notice,
    },
    Bounced {
        about: MessageRef,
        notice: Notice,
        undelivered: Option<Undelivered>,
    },
    /// A notice or bounce that nobody asked for.
    UnaskedNotice {
        id: &'a MessageId,
        in_reply_to: &'a MessageId,
        is_bounce: bool,
    },
    /// The notice about a message has an id that is empty or in use.
    BadNoticeId {
        about: MessageRef,
        id: &'a MessageId,
        is_bounce: bool,
    },

    Cancel {
        caller: &'a Caller,
        id: &'a MessageId,
        outcome: CancelOutcome,
    },
    Stale {
        id: &'a MessageId,
        at: Timestamp,
    },
}

/// Whose message is handed over.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Message(MessageRef),
    /// With the message as the request gives it.
    Request(&'a OpenRequest, &'a Message),
}

impl<'a> Subject<'a> {
    /// The message as the node took it.
    pub fn taken(self, model: &'a Model) -> &'a Message {
        match self {
            Self::Message(message) => &model.ledger[message].message,
            Self::Request(_, taken) => taken,
        }
    }

    /// Whether it is a notice that this machine made, whose caller and text are the node's choice.
    pub fn is_own_notice(self, model: &Model) -> bool {
        matches!(self, Self::Message(message) if model.ledger[message].origin == Origin::Notice)
    }
}

/// The output in which a message stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Way {
    Offer,
    Carry,
    Read,
    Inspect,
}

/// Why a message that is carried in is refused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ground {
    NoSession,
    Forbidden,
    TooLarge,
    Full,
    /// Nothing says that it has to be, but it may.
    Unclear,
}

/// Whether the node has had a message, or a notice about the same one, before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Memory {
    New,
    MayRemember,
    MustRemember,
}
