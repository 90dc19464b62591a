//! What the nodes have said of each message.
//!
//! The world needs this for a scenario's expectations, and to stay within what it may do to a node. It
//! takes the nodes at their word, lost replies included: judging them is the oracle's job.

mod attempts;
mod census;
mod follow;

use std::{
    collections::{BTreeMap, HashMap},
    ops::{Index, IndexMut},
    sync::Arc,
};

pub(crate) use attempts::{Attempts, REMEMBERED};
use census::Census;
pub(crate) use follow::Place;
use inbox_protocol::open::{
    Address, Call, Caller, CancelOutcome, Event, ExpiryReason, MessageId, Millis, Notice, Receipt,
    Undelivered,
};
use indexmap::IndexMap;

use crate::{
    clock::Moment,
    pairs::{Pairs, State},
    scenario::{Label, Standing},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MessageRef(usize);

/// One message, across all machines.
#[derive(Default)]
pub(crate) struct Record {
    /// Its first label.
    pub label: Option<Label>,
    /// Who sent it, unless it is a notice.
    pub caller: Option<Caller>,
    pub last_cancel: Option<CancelOutcome>,
    pub offers: Attempts,
    pub carries: Attempts,
    pub failures: u64,
    /// When its receiving machine first answered `filed`.
    pub filed: Option<Millis>,
    pub reached: Option<Millis>,
    pub expiries: Vec<(ExpiryReason, Millis)>,
    pub stale: Option<Millis>,
    /// The notices made in reply to it, bounces aside.
    pub notices: Vec<(Notice, Millis, MessageRef)>,
    pub bounces: Vec<(Undelivered, Millis, MessageRef)>,
    /// The session that its subscription tells.
    subscriber: Option<Address>,
    bounce_to: Option<Address>,
    copies: Vec<Filing>,
}

impl Record {
    /// Where it was first filed.
    pub fn first_machine(&self) -> Option<usize> {
        self.copies.first().map(|filing| filing.machine)
    }

    pub fn attempts(&mut self, offers: bool) -> &mut Attempts {
        if offers { &mut self.offers } else { &mut self.carries }
    }
}

/// One message on one machine.
struct Filing {
    machine: usize,
    mailbox: usize,
    standing: Standing,
    /// What it is doing while it waits.
    wake: State,
    since: Moment,
    /// It was carried in again when the node was free to forget it, so a second copy may wait.
    doubtful: bool,
}

/// The mail on one machine for one session.
#[derive(Default)]
pub(crate) struct Mailbox {
    pub waiting: u64,
    pub reached: Vec<MessageRef>,
    census: Census,
}

/// What a label stands for.
pub(crate) struct Named {
    /// The machine that took it.
    pub machine: usize,
    /// Whether it has another machine to get to.
    pub travels: bool,
    pub message: Option<MessageRef>,
    pub receipt: Option<(Receipt, Millis)>,
}

/// The open calls of one node.
#[derive(Default)]
struct Calls {
    requests: BTreeMap<Call, OpenRequest>,
    attempts: BTreeMap<Call, OpenAttempt>,
}

struct OpenRequest {
    label: Option<Label>,
    inject: Arc<Event>,
    /// Known before the receipt if it has been offered.
    message: Option<MessageRef>,
}

struct OpenAttempt {
    is_offer: bool,
    /// Each with the number that this attempt has among its own.
    messages: Vec<(MessageRef, u64)>,
}

type IsBounce = bool;

pub(crate) struct Ledger {
    records: IndexMap<MessageId, Record>,
    mailboxes: IndexMap<(usize, Address), Mailbox>,
    labels: HashMap<Label, Named>,
    calls: Vec<Calls>,
    censuses: Vec<Census>,
    pub pairs: Pairs,
    /// When each machine filed a notice in reply to each message, and apart from that a bounce.
    notices: HashMap<(usize, MessageId, IsBounce), Moment>,
    /// How many messages wait, on all machines.
    pub waiting: u64,
    /// How often a message's standing has changed.
    pub moves: u64,
}

impl Ledger {
    pub fn new(machines: usize) -> Self {
        let calls = (0..machines).map(|_| Calls::default()).collect();
        let (records, mailboxes, labels, notices, pairs) = Default::default();
        let censuses = vec![Census::default(); machines];
        Self { records, mailboxes, labels, calls, censuses, pairs, notices, waiting: 0, moves: 0 }
    }

    /// The record of this id, which is made if there is none.
    pub fn enter(&mut self, id: &MessageId) -> MessageRef {
        self.find(id).unwrap_or_else(|| MessageRef(self.records.insert_full(id.clone(), Record::default()).0))
    }

    pub fn find(&self, id: &MessageId) -> Option<MessageRef> {
        self.records.get_index_of(id).map(MessageRef)
    }

    /// How many messages the run has had.
    pub fn messages(&self) -> usize {
        self.records.len()
    }

    pub fn id(&self, message: MessageRef) -> &MessageId {
        self.records.get_index(message.0).expect("no record is ever removed").0
    }

    pub fn name(&mut self, label: &Label, named: Named) {
        if let Some(message) = named.message {
            self[message].label.get_or_insert_with(|| label.clone());
        }
        self.labels.insert(label.clone(), named);
    }

    /// None if the step with this label did not apply.
    pub fn named(&self, label: &Label) -> Option<&Named> {
        self.labels.get(label)
    }

    pub fn message(&self, label: &Label) -> Option<MessageRef> {
        self.named(label)?.message
    }

    pub fn mailbox(&self, machine: usize, session: Address) -> Option<&Mailbox> {
        self.mailboxes.get(&(machine, session))
    }

    pub fn has_had_mail(&self, machine: usize) -> bool {
        self.mailboxes.keys().any(|(holder, _)| *holder == machine)
    }

    pub fn standing(&self, message: MessageRef, machine: usize) -> Standing {
        self.filing(message, machine).map_or(Standing::Absent, |filing| filing.standing)
    }

    pub fn has_open_call(&self, machine: usize) -> bool {
        let calls = &self.calls[machine];
        !calls.requests.is_empty() || !calls.attempts.is_empty()
    }

    /// How many requests have no receipt, and no message yet.
    pub fn postponed_requests(&self, machine: usize) -> u64 {
        self.calls[machine].requests.values().filter(|request| request.message.is_none()).count() as u64
    }

    /// Whether an open offer holds mail that has yet to reach its session.
    pub fn offers_news(&self, machine: usize, call: Call) -> bool {
        let messages = self.calls[machine].attempts.get(&call).into_iter().flat_map(|open| &open.messages);
        messages
            .filter_map(|&(message, _)| self.filing(message, machine))
            .any(|filing| filing.standing == Standing::Waiting || filing.doubtful)
    }

    /// The contract's last edge case: nothing on the wire would tell a second copy from the first.
    pub fn forbids_carrying_in(&self, id: &MessageId, place: &Place) -> bool {
        let Some(message) = self.find(id) else { return false };
        self.filing(message, place.machine).is_some_and(|first| {
            let is_read = matches!(first.standing, Standing::Delivered | Standing::Read) && !first.doubtful;
            let tells_sender = self[message].subscriber.is_some() || self[message].bounce_to.is_some();
            place.may_forget(first.since) && (!is_read || tells_sender)
        })
    }

    fn filing(&self, message: MessageRef, machine: usize) -> Option<&Filing> {
        self[message].copies.iter().find(|filing| filing.machine == machine)
    }

    fn filing_mut(&mut self, message: MessageRef, machine: usize) -> Option<&mut Filing> {
        self[message].copies.iter_mut().find(|filing| filing.machine == machine)
    }

    /// Takes note of a message that is new on a machine.
    fn file(&mut self, message: MessageRef, to: Address, standing: Standing, place: &Place) {
        let entry = self.mailboxes.entry((place.machine, to));
        let (mailbox, machine, since) = (entry.index(), place.machine, place.moment());
        entry.or_default();
        let filing = Filing {
            machine,
            mailbox,
            standing: Standing::Absent,
            wake: State::Waiting,
            since,
            doubtful: false,
        };
        self[message].copies.push(filing);
        self.set_standing(message, standing, place);
    }

    fn set_standing(&mut self, message: MessageRef, standing: Standing, place: &Place) {
        let change = |filing: &mut Filing| {
            (
                std::mem::replace(&mut filing.standing, standing),
                std::mem::take(&mut filing.doubtful),
                filing.mailbox,
            )
        };
        let Some((before, was_doubtful, mailbox)) = self.refile(message, place.machine, change) else {
            return;
        };
        let mailbox = &mut self.mailboxes[mailbox];
        for count in [&mut mailbox.waiting, &mut self.waiting] {
            *count += u64::from(standing == Standing::Waiting);
            *count -= u64::from(before == Standing::Waiting);
        }
        self.moves += u64::from(before != standing || was_doubtful);
        if matches!(standing, Standing::Delivered | Standing::Read) {
            mailbox.reached.push(message);
            self[message].reached.get_or_insert(place.now);
        }
    }
}

impl Index<MessageRef> for Ledger {
    type Output = Record;

    fn index(&self, message: MessageRef) -> &Record {
        &self.records[message.0]
    }
}

impl IndexMut<MessageRef> for Ledger {
    fn index_mut(&mut self, message: MessageRef) -> &mut Record {
        &mut self.records[message.0]
    }
}
