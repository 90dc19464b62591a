//! Every message on one machine, and the indexes that must move with its state.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    ops::{Index, IndexMut},
};

use inbox_protocol::open::{Address, Kind, MachineId, Message, MessageId, MessageState, Timestamp};

use super::{
    Deadline, ExpiryState, KnownSession, Lane, LaneKey, Mailbox, MailboxRef, MessageRef, Moment, Origin,
    Pacing, Peer, Presence, Retry, Tracked, Withdrawal,
};
use crate::verdict::Evidence;

pub(crate) struct Ledger {
    here: MachineId,
    messages: Vec<Tracked>,
    by_id: HashMap<MessageId, MessageRef>,
    /// Ids that were never filed, and have had their finding.
    pub strays: HashSet<MessageId>,
    mailboxes: Vec<Mailbox>,
    by_address: HashMap<Address, MailboxRef>,
    pub peers: BTreeMap<MachineId, Peer>,
    /// What the current reply has changed in a way that can move a deadline.
    pub(super) changed: BTreeSet<MailboxRef>,
    pub(super) changed_messages: BTreeSet<MessageRef>,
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
            changed_messages: BTreeSet::new(),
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

    pub fn is_unread(&self, message: MessageRef) -> bool {
        self.mailbox_of(message).unread.contains(&message)
    }

    /// The oldest message that the node is known to hold in the lane, if it is judged and in no attempt.
    pub fn ready_head(&self, lane: &Lane) -> Option<MessageRef> {
        let head =
            lane.waiting.iter().copied().find(|&message| self[message].presence == Presence::Certain)?;
        (self[head].judged && self[head].open_attempts == 0).then_some(head)
    }

    pub fn close_attempt(&mut self, message: MessageRef) {
        self[message].open_attempts -= 1;
        self.may_move_stale(message);
    }

    fn may_move_stale(&mut self, message: MessageRef) {
        if self[message].deadline.is_some() {
            self.changed_messages.insert(message);
        }
    }

    pub fn set_deadline(&mut self, message: MessageRef, deadline: Deadline) {
        self[message].deadline = Some(deadline);
        self.may_move_stale(message);
    }

    pub fn set_expiry_due(&mut self, message: MessageRef, since: Option<Timestamp>) {
        if self[message].expiry_due.is_some() != since.is_some() {
            self[message].expiry_due = since;
            self.changed_messages.insert(message);
        }
    }

    /// The message's lane, for a change.
    pub fn lane_of(&mut self, message: MessageRef) -> &mut Lane {
        self.may_move_stale(message);
        let Tracked { mailbox, lane, .. } = &self.messages[message.0];
        self.changed.insert(*mailbox);
        self.mailboxes[mailbox.0].lanes.entry(lane.clone()).or_default()
    }

    /// Files `message` as waiting, behind all the rest. `steer` is whether the node has to heed that field.
    pub fn file(
        &mut self,
        message: Message,
        steer: bool,
        (origin, filed): (Origin, Moment),
        first: Evidence,
    ) -> MessageRef {
        let mailbox = self.mailbox(&message.to());
        let lane = match (self[mailbox].local, message.kind, &message.caller) {
            (true, Kind::UserTurn, _) => LaneKey::UserTurns,
            (true, ..) if steer && message.steer() => LaneKey::Steer,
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

    pub fn set_expiry(&mut self, message: MessageRef, expiry: ExpiryState) {
        let unreported = |expiry| usize::from(matches!(expiry, ExpiryState::Unreported(_)));
        let before = std::mem::replace(&mut self[message].expiry, expiry);
        let mailbox = self[message].mailbox;
        self[mailbox].unreported = self[mailbox].unreported + unreported(expiry) - unreported(before);
    }

    pub fn set_presence(&mut self, message: MessageRef, presence: Presence) {
        let possible =
            |tracked: &Tracked| usize::from(tracked.waits() && tracked.presence == Presence::Possible);
        let mailbox = self[message].mailbox;
        self[mailbox].possible -= possible(&self[message]);
        self[message].presence = presence;
        self[mailbox].possible += possible(&self[message]);
        self.changed.insert(mailbox);
        self.may_move_stale(message);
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
        if !matches!(state, MessageState::Expired | MessageState::Unconfirmed) {
            self[mailbox].unread.remove(&message);
        }
    }

    /// Takes the message out of the mail for good.
    pub fn withdraw(&mut self, message: MessageRef, withdrawal: Withdrawal) {
        self.set_presence(message, Presence::Certain);
        self.leave_lane(message);
        self.set_expiry_due(message, None);
        if withdrawal.expiry_unsaid {
            self.set_expiry(message, ExpiryState::Alive);
        }
        self[message].withdrawal = Some(withdrawal);
        let mailbox = self[message].mailbox;
        self[mailbox].unread.remove(&message);
        self[mailbox].withdrawn += 1;
        self[mailbox].last_withdrawal = Some(withdrawal);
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
