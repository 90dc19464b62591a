//! Indexes of the core's mail, so that a question costs what its answer does. They follow the core's writes.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use inbox_protocol::open::{MachineId, Message, MessageId, SessionId};
use inbox_reference::{
    Key, Record, Write,
    record::{Entry, Phase, Serial},
};

use crate::bodies::Standing;

/// Message ids, by their places in the order filed.
pub(super) type Listing = BTreeMap<Serial, MessageId>;

pub(super) struct Catalog {
    machine: MachineId,
    held: HashMap<Serial, Held>,
    serials: HashMap<MessageId, Serial>,
    mailboxes: HashMap<SessionId, Mailbox>,
    /// The mail that ever expired.
    pub expired: Listing,
    pub counts: BTreeMap<Standing, usize>,
}

/// The mail for one local session.
#[derive(Default)]
pub(super) struct Mailbox {
    pub all: Listing,
    pub waiting: Listing,
    /// Expired or unconfirmed.
    pub stranded: Listing,
}

struct Held {
    message: Arc<Message>,
    /// `None` while its request is undecided.
    row: Option<Row>,
}

#[derive(Clone, Copy, PartialEq)]
struct Row {
    place: Serial,
    standing: Standing,
    expired: bool,
    is_stale_in_doubt: bool,
}

/// What a write did to a message.
pub(super) enum Move {
    To(Standing),
    /// It stands as it did, but an attempt may have begun or ended.
    Within,
    Dropped,
}

impl Row {
    fn of(entry: &Entry) -> Option<Self> {
        let standing = match entry.phase {
            Phase::Undecided => return None,
            Phase::Waiting | Phase::Offered => Standing::Waiting,
            Phase::Expired => Standing::Expired,
            Phase::Unconfirmed => Standing::Unconfirmed,
            Phase::Delivered(_) => Standing::Delivered,
            Phase::Read(_) => Standing::Read,
            Phase::Carried(_) => Standing::Carried,
            Phase::Withdrawn { stale: true, .. } => Standing::Stale,
            Phase::Withdrawn { may_have_arrived: true, .. } => Standing::Withdrawn,
            Phase::Withdrawn { .. } => Standing::Cancelled,
        };
        let is_stale_in_doubt =
            matches!(entry.phase, Phase::Withdrawn { stale: true, may_have_arrived: true, .. });
        Some(Self { place: entry.place, standing, expired: entry.expiry.is_some(), is_stale_in_doubt })
    }
}

impl Catalog {
    pub fn new(machine: MachineId, records: &[Record]) -> Self {
        let (held, serials, mailboxes, expired, counts) = Default::default();
        let mut catalog = Self { machine, held, serials, mailboxes, expired, counts };
        let (bodies, others): (Vec<_>, Vec<_>) =
            records.iter().partition(|it| matches!(it, Record::Body(..)));
        bodies.into_iter().chain(others).for_each(|record| _ = catalog.put(record));
        catalog
    }

    pub fn mailbox(&self, id: &SessionId) -> Option<&Mailbox> {
        self.mailboxes.get(id)
    }

    pub fn standing(&self, id: &MessageId) -> Option<Standing> {
        Some(self.row(id)?.standing)
    }

    /// Whether the message went stale after an attempt that may have got it through.
    pub fn is_stale_in_doubt(&self, id: &MessageId) -> bool {
        self.row(id).is_some_and(|row| row.is_stale_in_doubt)
    }

    fn row(&self, id: &MessageId) -> Option<Row> {
        self.held.get(self.serials.get(id)?)?.row
    }

    /// Whether the message is stored, even with its request undecided.
    pub fn holds(&self, id: &MessageId) -> bool {
        self.serials.contains_key(id)
    }

    pub fn follow(&mut self, write: &Write) -> Option<(Arc<Message>, Move)> {
        match write {
            Write::Put(record) => self.put(record),
            Write::Delete(Key::Body(serial)) => {
                let Held { message, row } = self.held.remove(serial)?;
                row.inspect(|row| self.list(&message, *row, false));
                self.serials.remove(&message.message_id);
                Some((message, Move::Dropped))
            }
            Write::Delete(_) => None,
        }
    }

    fn put(&mut self, record: &Record) -> Option<(Arc<Message>, Move)> {
        if let Record::Body(serial, message) = record {
            let held =
                self.held.entry(*serial).or_insert_with(|| Held { message: message.clone(), row: None });
            held.message = message.clone();
            self.serials.insert(message.message_id.clone(), *serial);
        }
        let Record::Entry(serial, entry) = record else { return None };
        let (held, after) = (self.held.get_mut(serial)?, Row::of(entry)?);
        let (message, before) = (held.message.clone(), held.row.replace(after));
        if before != Some(after) {
            before.inspect(|row| self.list(&message, *row, false));
            self.list(&message, after, true);
        }
        let has_moved = before.is_none_or(|row| row.standing != after.standing);
        Some((message, if has_moved { Move::To(after.standing) } else { Move::Within }))
    }

    /// Puts a message in each listing that its row belongs to, or takes it out.
    fn list(&mut self, message: &Message, row: Row, present: bool) {
        let set = |listing: &mut Listing| match present {
            true => _ = listing.insert(row.place, message.message_id.clone()),
            false => _ = listing.remove(&row.place),
        };
        let count = self.counts.entry(row.standing).or_default();
        *count = if present { *count + 1 } else { *count - 1 };
        if row.expired {
            set(&mut self.expired);
        }
        if message.machine == self.machine {
            let mailbox = self.mailboxes.entry(message.session_id.clone()).or_default();
            set(&mut mailbox.all);
            match row.standing {
                Standing::Waiting => set(&mut mailbox.waiting),
                Standing::Expired | Standing::Unconfirmed => set(&mut mailbox.stranded),
                _ => {}
            }
            if mailbox.all.is_empty() {
                self.mailboxes.remove(&message.session_id);
            }
        }
    }
}
