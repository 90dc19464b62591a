//! Every message on one machine, and the indexes that must move with its state.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    ops::{Index, IndexMut},
};

use inbox_protocol::{Address, Kind, MachineId, Message, MessageId, MessageState};

use super::{
    KnownSession, Lane, LaneKey, Lapse, Mailbox, Moment, Origin, Pacing, Peer, Presence, Retry, Tracked,
};
use crate::Evidence;

/// A message in the ledger. Ordered as filed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MessageRef(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MailboxRef(usize);

pub(crate) struct Ledger {
    here: MachineId,
    messages: Vec<Tracked>,
    by_id: HashMap<MessageId, MessageRef>,
    /// Ids that were never filed, and have had their finding.
    pub strays: HashSet<MessageId>,
    mailboxes: Vec<Mailbox>,
    by_address: HashMap<Address, MailboxRef>,
    pub peers: BTreeMap<MachineId, Peer>,
    /// The mailboxes whose duties need working out again.
    pub changed: BTreeSet<MailboxRef>,
}

impl Ledger {
    pub fn new(here: MachineId) -> Self {
        Self {
            here,
            messages: Vec::new(),
            by_id: HashMap::new(),
            strays: HashSet::new(),
            mailboxes: Vec::new(),
            by_address: HashMap::new(),
            peers: BTreeMap::new(),
            changed: BTreeSet::new(),
        }
    }

    pub fn find(&self, id: &MessageId) -> Option<MessageRef> {
        self.by_id.get(id).copied()
    }

    pub fn find_tracked(&self, id: &MessageId) -> Option<&Tracked> {
        self.find(id).map(|message| &self[message])
    }

    pub fn tracked(&self) -> &[Tracked] {
        &self.messages
    }

    pub fn messages(&self) -> impl Iterator<Item = MessageRef> + use<> {
        (0..self.messages.len()).map(MessageRef)
    }

    pub fn mailboxes(&self) -> impl Iterator<Item = MailboxRef> + use<> {
        (0..self.mailboxes.len()).map(MailboxRef)
    }

    pub fn find_mailbox(&self, address: &Address) -> Option<&Mailbox> {
        self.by_address.get(address).map(|&mailbox| &self[mailbox])
    }

    pub fn find_session(&self, address: &Address) -> Option<&KnownSession> {
        self.find_mailbox(address)?.session.as_ref()
    }

    pub fn mailbox(&mut self, address: &Address) -> MailboxRef {
        if let Some(&mailbox) = self.by_address.get(address) {
            return mailbox;
        }
        let mailbox = MailboxRef(self.mailboxes.len());
        let local = address.machine == self.here;
        self.mailboxes.push(Mailbox::new(address.clone(), local));
        self.by_address.insert(address.clone(), mailbox);
        if !local {
            self.peer(&address.machine).mailboxes.push(mailbox);
        }
        mailbox
    }

    pub fn peer(&mut self, machine: &MachineId) -> &mut Peer {
        self.peers.entry(machine.clone()).or_default()
    }

    /// The machine that the message goes to, if that is another.
    pub fn peer_of(&self, message: MessageRef) -> Option<&Peer> {
        self.peers.get(&self[message].message.machine)
    }

    pub fn set_pacing(&mut self, machine: &MachineId, pacing: Pacing) {
        let peer = self.peers.entry(machine.clone()).or_default();
        if std::mem::replace(&mut peer.pacing, pacing) != pacing {
            self.changed.extend(&peer.mailboxes);
        }
    }

    pub fn mailbox_of(&self, message: MessageRef) -> &Mailbox {
        &self[self[message].mailbox]
    }

    /// The message's lane, for a change.
    pub fn lane_of(&mut self, message: MessageRef) -> &mut Lane {
        let Tracked { mailbox, lane, .. } = &self.messages[message.0];
        self.changed.insert(*mailbox);
        self.mailboxes[mailbox.0].lanes.entry(lane.clone()).or_default()
    }

    /// Files `message` as waiting, behind all the rest.
    pub fn file(&mut self, message: Message, origin: Origin, filed: Moment, first: Evidence) -> MessageRef {
        let mailbox = self.mailbox(&message.to());
        let lane = match (self[mailbox].local, message.kind, &message.caller) {
            (true, Kind::UserTurn, _) => LaneKey::UserTurns,
            (true, ..) => LaneKey::LocalMail,
            (false, _, Some(caller)) => LaneKey::Remote(caller.clone()),
            (false, _, None) => LaneKey::Unplaced,
        };
        let filed_as = MessageRef(self.messages.len());
        if !self[mailbox].local {
            self.peer(&message.machine).waiting.insert(filed_as);
        }
        self.by_id.insert(message.message_id.clone(), filed_as);
        self.messages.push(Tracked::new(message, origin, (mailbox, lane), filed, first));
        self[mailbox].unread.insert(filed_as);
        self.lane_of(filed_as).waiting.insert(filed_as);
        filed_as
    }

    /// Moves a message that has had no attempt into its real lane.
    pub fn place(&mut self, message: MessageRef, lane: LaneKey) {
        let waited = self.lane_of(message).waiting.remove(&message);
        self[message].lane = lane;
        if waited {
            self.lane_of(message).waiting.insert(message);
        }
    }

    pub fn set_retry(&mut self, message: MessageRef, retry: Option<Retry>) {
        let before = std::mem::replace(&mut self[message].retry, retry);
        let retries = &mut self.lane_of(message).retries;
        if let Some(before) = before {
            retries.remove(&(before.due, message));
        }
        retries.extend(retry.map(|retry| (retry.due, message)));
    }

    pub fn set_lapse(&mut self, message: MessageRef, lapse: Lapse) {
        let unreported = |lapse| usize::from(matches!(lapse, Lapse::Unreported(_)));
        let before = std::mem::replace(&mut self[message].lapse, lapse);
        let mailbox = self[message].mailbox;
        self[mailbox].unreported = self[mailbox].unreported + unreported(lapse) - unreported(before);
    }

    pub fn set_presence(&mut self, message: MessageRef, presence: Presence) {
        let possible =
            |tracked: &Tracked| usize::from(tracked.waits() && tracked.presence == Presence::Possible);
        let mailbox = self[message].mailbox;
        self[mailbox].possible -= possible(&self[message]);
        self[message].presence = presence;
        self[mailbox].possible += possible(&self[message]);
        self.changed.insert(mailbox);
        if presence == Presence::Absent {
            self.leave_lane(message);
            self[mailbox].unread.remove(&message);
        }
    }

    /// Ends the message's wake, if it has one, and leaves it in `state`.
    pub fn finish(&mut self, message: MessageRef, state: MessageState) {
        self.set_presence(message, Presence::Certain);
        self.leave_lane(message);
        self[message].state = state;
        let mailbox = self[message].mailbox;
        self[mailbox].any_reached |= self[message].has_reached();
        if !matches!(state, MessageState::Expired | MessageState::Unconfirmed) {
            self[mailbox].unread.remove(&message);
        }
    }

    fn leave_lane(&mut self, message: MessageRef) {
        self.set_retry(message, None);
        self.lane_of(message).waiting.remove(&message);
        let mailbox = self[message].mailbox;
        if self[mailbox].waiting() == 0 {
            self[mailbox].lanes.values_mut().for_each(|lane| lane.may_be_held = false);
        }
        if !self[mailbox].local {
            let machine = self[mailbox].address.machine.clone();
            let peer = self.peer(&machine);
            peer.waiting.remove(&message);
            // OFF-2: pacing MAY end when no mail waits.
            if peer.waiting.is_empty() && peer.pacing == Pacing::On {
                self.set_pacing(&machine, Pacing::Either);
            }
        }
    }
}

macro_rules! index {
    ($key:ty => $value:ty, $field:ident) => {
        impl Index<$key> for Ledger {
            type Output = $value;
            fn index(&self, key: $key) -> &$value {
                &self.$field[key.0]
            }
        }

        impl IndexMut<$key> for Ledger {
            fn index_mut(&mut self, key: $key) -> &mut $value {
                &mut self.$field[key.0]
            }
        }
    };
}

index!(MessageRef => Tracked, messages);
index!(MailboxRef => Mailbox, mailboxes);
