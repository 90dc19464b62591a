//! The messages held. Every index is derived here from a message's [`Entry`], by the same code whether
//! the entry has just changed or has just been loaded, so a restart cannot see another world.

use std::sync::Arc;

use inbox_protocol::open::{
    Address, Expiry, ExpiryReason, Kind, Message, MessageId, Output, Timestamp, Undelivered,
};

use super::{
    Core,
    agenda::{AT_ONCE, Task},
    carrier::RemoteLane,
    inject::KeyScope,
    mailbox::LocalLane,
};
use crate::{
    record::{Backoff, Counter, Entry, Failures, Key, Phase, Record, Seen, Serial, Subscription, Write},
    retry,
};

pub(super) struct Held {
    pub message: Arc<Message>,
    pub entry: Entry,
}

/// Where an entry is listed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shelf {
    /// In its lane, at this place. For mail that goes elsewhere, the kind of lane means nothing.
    Lane(LocalLane, Serial),
    /// Out of its lane, at this place among the mail that only `read` can fetch.
    Stranded(Serial),
    /// Finished, and kept until this time.
    Finished(Timestamp),
}

/// All that the indexes know of an entry. The default is that of a message that is not held.
#[derive(Clone, Copy, Default)]
struct Listing {
    shelf: Option<Shelf>,
    backoff: Option<Backoff>,
    subscription: Option<Subscription>,
    deadline: Option<Timestamp>,
}

/// The machine on which the reference made the message with this id.
pub fn maker_of(message_id: &MessageId) -> Option<&str> {
    message_id.rsplitn(3, '-').nth(2)
}

impl Entry {
    pub(crate) fn new(place: Serial, phase: Phase) -> Self {
        Self {
            place,
            phase,
            failures: None,
            backoff: None,
            expiry: None,
            claim: None,
            subscription: None,
            steer: false,
            deadline: None,
            bounces: false,
            never_left: true,
        }
    }

    /// WAKE-2: the earliest time of its next attempt.
    pub(super) fn due(&self) -> Timestamp {
        self.backoff.map_or(AT_ONCE, |backoff| backoff.until)
    }

    /// Moves on to a phase in which no retry is awaited.
    pub(super) fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.backoff = None;
    }

    pub(super) fn failure_count(&self) -> u64 {
        self.failures.map_or(0, |failures| failures.count)
    }
}

impl Core {
    pub(super) fn held(&self, serial: Serial) -> &Held {
        &self.messages[&serial]
    }

    pub(super) fn next_serial(&mut self) -> Serial {
        let counter = self.counter.get_or_insert(Counter { born: self.now, last: Serial(0) });
        counter.last.0 += 1;
        self.writes.push(Write::Put(Record::Counter(*counter)));
        counter.last
    }

    /// A serial and an id for a message made here. Its last two parts have no dash, so no two machines
    /// make the same id, whatever their names.
    pub(super) fn next_id(&mut self) -> (Serial, MessageId) {
        let serial = self.next_serial();
        let born = self.counter.map_or(self.now, |counter| counter.born);
        (serial, format!("{}-{:x}-{}", self.machine, born.0, serial.0).into())
    }

    /// Whether `queue_capacity` messages, of any kind, wait here for a session.
    pub(super) fn is_full(&self, to: &Address) -> bool {
        let waiting = if to.machine == self.machine {
            self.mailboxes.get(&to.session_id).map_or(0, |mailbox| mailbox.waiting())
        } else {
            self.peers.get(&to.machine).map_or(0, |peer| peer.waiting_for(&to.session_id))
        };
        waiting as u64 >= self.params.queue_capacity
    }

    /// The entry of `message` if it is filed now: with its subscription, and what it asks of the features.
    pub(super) fn entry_for(&self, place: Serial, message: &Message) -> Entry {
        let mut entry = Entry::new(place, Phase::Waiting);
        entry.subscription = self.subscription_for(message);
        if self.has_features && !message.unknown.is_empty() {
            entry.steer = message.steer();
            entry.deadline = message.expires_in_ms().map(|left| self.now + left);
            entry.bounces = message.bounce_to().is_some() && message.kind != Kind::Notice;
        }
        entry
    }

    pub(super) fn insert(&mut self, serial: Serial, message: Message, entry: Entry) {
        let message = Arc::new(message);
        self.writes.push(Write::Put(Record::Body(serial, message.clone())));
        self.writes.push(Write::Put(Record::Entry(serial, entry.clone())));
        self.hold(serial, Held { message, entry });
    }

    /// Takes in a message that is already stored.
    pub(super) fn hold(&mut self, serial: Serial, held: Held) {
        self.by_id.insert(held.message.message_id.clone(), serial);
        if let Some(scope) = KeyScope::held_by(&held) {
            self.by_key.insert(scope, serial);
        }
        let (message, listing) = (held.message.clone(), self.listing(&held.message, &held.entry));
        self.messages.insert(serial, Box::new(held));
        self.relist(serial, &message, Listing::default(), listing);
    }

    pub(super) fn update(&mut self, serial: Serial, change: impl FnOnce(&mut Entry)) {
        let Some(held) = self.messages.get_mut(&serial) else { return };
        let before = held.entry.clone();
        change(&mut held.entry);
        if held.entry != before {
            let (message, after) = (held.message.clone(), held.entry.clone());
            self.relist(serial, &message, self.listing(&message, &before), self.listing(&message, &after));
            self.writes.push(Write::Put(Record::Entry(serial, after)));
        }
    }

    pub(super) fn remove(&mut self, serial: Serial) {
        let Some(held) = self.messages.remove(&serial) else { return };
        self.by_id.remove(&held.message.message_id);
        if let Some(scope) = KeyScope::held_by(&held) {
            self.by_key.remove(&scope);
        }
        self.relist(serial, &held.message, self.listing(&held.message, &held.entry), Listing::default());
        self.writes.extend([Write::Delete(Key::Body(serial)), Write::Delete(Key::Entry(serial))]);
    }

    /// WAKE-1 to WAKE-3: a counted failure, which starts a wait or expires the wake.
    pub(super) fn count_failure(&mut self, serial: Serial) {
        let (Held { message, entry }, now, params) = (self.held(serial), self.now, self.params);
        let local = message.machine == self.machine;
        let lifetime = if local { params.local_wake_lifetime_ms } else { params.remote_wake_lifetime_ms };
        let failures = Failures::after(entry.failures, now);
        self.update(serial, |entry| {
            entry.phase = Phase::Waiting;
            entry.failures = Some(failures);
            entry.backoff = Some(Backoff { since: now, until: now + retry::wait(&params, failures.count) });
        });
        if failures.exhaust(params.wake_attempts, lifetime, now) {
            self.expire(serial, ExpiryReason::Failed);
        }
    }

    /// WAKE-4. A message that is past its deadline goes stale instead (TTL-2).
    pub(super) fn expire(&mut self, serial: Serial, reason: ExpiryReason) {
        let Held { message, entry } = self.held(serial);
        if entry.deadline.is_some_and(|deadline| deadline <= self.now) {
            return;
        }
        let expiry = Expiry { at_ms: self.now, attempts: entry.failure_count(), reason };
        self.outputs.push(Output::Expired { message_id: message.message_id.clone(), expiry, detail: None });
        self.update(serial, |entry| {
            entry.enter(Phase::Expired);
            entry.expiry = Some(expiry);
        });
        let why = if reason == ExpiryReason::Failed { Undelivered::Failed } else { Undelivered::Offline };
        self.bounce(serial, why);
    }

    /// CANCEL-2, for a message in no open attempt. Says whether it may have arrived all the same.
    pub(super) fn withdraw(&mut self, serial: Serial, stale: bool) -> bool {
        let Held { message, entry } = self.held(serial);
        let (machine, may_have_arrived) = (message.machine.clone(), self.may_have_arrived(message, entry));
        let phase = Phase::Withdrawn { at: self.now, stale, may_have_arrived };
        self.update(serial, |entry| {
            entry.enter(phase);
            entry.subscription = None;
        });
        self.forget_peer_if_drained(&machine);
        may_have_arrived
    }

    fn may_have_arrived(&self, message: &Message, entry: &Entry) -> bool {
        entry.phase == Phase::Unconfirmed || (message.machine != self.machine && !entry.never_left)
    }

    /// Remembers `seen` for `filed_id_retention_ms`, and says whether it is new.
    pub(super) fn remember(&mut self, seen: Seen) -> bool {
        let new = self.seen.insert(seen.clone());
        if new {
            self.seen_order.insert((self.now, seen.clone()));
            self.writes.push(Write::Put(Record::Seen(seen, self.now)));
        }
        new
    }

    /// When a tick would next drop a finished record. The core asks for no tick on that account, and
    /// prunes on whatever input comes next.
    pub fn next_prune(&self) -> Option<Timestamp> {
        let message = self.finished.first().map(|(until, _)| *until);
        let seen = self.seen_order.first().map(|(at, _)| *at + self.params.filed_id_retention_ms);
        message.into_iter().chain(seen).min().map(|last_kept| Timestamp(last_kept.0.saturating_add(1)))
    }

    pub(super) fn prune(&mut self) {
        while let Some(&(_, serial)) = self.finished.first().filter(|(until, _)| *until < self.now) {
            self.remove(serial);
        }
        while self
            .seen_order
            .first()
            .is_some_and(|(at, _)| *at + self.params.filed_id_retention_ms < self.now)
            && let Some((_, seen)) = self.seen_order.pop_first()
        {
            self.seen.remove(&seen);
            self.writes.push(Write::Delete(Key::Seen(seen)));
        }
    }

    fn listing(&self, message: &Message, entry: &Entry) -> Listing {
        let shelf = match entry.phase {
            Phase::Undecided => None,
            Phase::Waiting | Phase::Offered => Some(Shelf::Lane(LocalLane::of(message, entry), entry.place)),
            Phase::Expired | Phase::Unconfirmed => Some(Shelf::Stranded(entry.place)),
            // A finished message stays for as long as its key must (AC-5), and its subscription.
            Phase::Delivered(at) | Phase::Read(at) | Phase::Carried(at) | Phase::Withdrawn { at, .. } => {
                let from = entry.claim.as_ref().map_or(at, |claim| claim.at.max(at));
                entry.subscription.is_none().then_some(Shelf::Finished(from + self.params.key_retention_ms))
            }
        };
        let at_rest = matches!(entry.phase, Phase::Waiting | Phase::Expired | Phase::Unconfirmed);
        let deadline = entry.deadline.filter(|_| at_rest);
        Listing { shelf, backoff: entry.backoff, subscription: entry.subscription, deadline }
    }

    fn relist(&mut self, serial: Serial, message: &Message, before: Listing, after: Listing) {
        let local = message.machine == self.machine;
        if before.shelf != after.shelf {
            before.shelf.inspect(|shelf| self.take_off(*shelf, serial, message));
            after.shelf.inspect(|shelf| self.put_on(*shelf, serial, message));
        }
        if before.backoff != after.backoff {
            before.backoff.map(|backoff| self.backoffs.remove(&(backoff.since, serial)));
            self.backoffs.extend(after.backoff.map(|backoff| (backoff.since, serial)));
        }
        if before.deadline != after.deadline {
            before.deadline.map(|deadline| self.deadlines.remove(&(deadline, serial)));
            self.deadlines.extend(after.deadline.map(|deadline| (deadline, serial)));
        }
        if before.subscription != after.subscription {
            self.agenda.set(Task::Lapse(serial), after.subscription.map(|subscription| subscription.until));
            if local {
                let watchers = &mut self.mailbox(&message.session_id).watchers;
                before.subscription.map(|subscription| watchers.remove(&(subscription.stage, serial)));
                watchers.extend(after.subscription.map(|subscription| (subscription.stage, serial)));
            }
        }
        if local {
            self.plan_offer(&message.session_id);
        } else {
            self.plan_carry(RemoteLane::of(message));
        }
    }

    fn put_on(&mut self, shelf: Shelf, serial: Serial, message: &Message) {
        match (shelf, message.machine == self.machine) {
            (Shelf::Finished(until), _) => _ = self.finished.insert((until, serial)),
            (Shelf::Lane(lane, place), true) => {
                _ = self.mailbox(&message.session_id).lane_mut(lane).insert(place, serial)
            }
            (Shelf::Stranded(place), true) => {
                _ = self.mailbox(&message.session_id).stranded.insert(place, serial)
            }
            (Shelf::Lane(..), false) => self.peer(&message.machine).join(&RemoteLane::of(message), serial),
            (Shelf::Stranded(_), false) => {}
        }
    }

    fn take_off(&mut self, shelf: Shelf, serial: Serial, message: &Message) {
        match (shelf, message.machine == self.machine) {
            (Shelf::Finished(until), _) => _ = self.finished.remove(&(until, serial)),
            (Shelf::Lane(lane, place), true) => {
                _ = self.mailbox(&message.session_id).lane_mut(lane).remove(&place)
            }
            (Shelf::Stranded(place), true) => _ = self.mailbox(&message.session_id).stranded.remove(&place),
            (Shelf::Lane(..), false) => self.peer(&message.machine).leave(&RemoteLane::of(message), serial),
            (Shelf::Stranded(_), false) => {}
        }
    }
}
