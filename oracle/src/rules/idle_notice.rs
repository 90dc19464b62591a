//! IDLE-1 to IDLE-4: each subscription gets one true notice, on time.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use inbox_protocol::{
    Address, EventKind, Kind, Message, MessageId, Notice, Output, Profile, Rule, SessionState, Timestamp,
};

use super::arrival::Memory;
use crate::{
    breach::{Breach, Check, breach, shown},
    machine::Machine,
    schedule::Late,
    state::{Duty, MailboxRef, MessageRef, Moment, Origin, Presence, Task},
};

#[derive(Clone, Copy)]
enum Standing {
    /// A notice is owed: this one at once, or `expired` in time.
    Open(Option<Notice>),
    /// A notice may come and is not due, since a shared one could have settled it.
    Optional,
    Settled,
    /// Settled by a notice that another machine made, which was filed here then.
    Superseded(Moment),
    /// A carry was answered `filed`, so the other machine holds it.
    HandedOver,
}

#[derive(Default)]
pub(crate) struct Subscriptions {
    standings: BTreeMap<MessageRef, Standing>,
    /// The open ones by receiver.
    open: BTreeMap<MailboxRef, BTreeSet<MessageRef>>,
    /// Those whose message has reached the receiver's current turn.
    in_turn: BTreeMap<MailboxRef, Vec<MessageRef>>,
    /// The notice filed for a local subscriber, by the message that it is about.
    notices: HashMap<MessageId, MessageRef>,
}

impl Machine {
    /// Opens the subscription of a message that was filed no later than `latest_filing`, if it has one.
    pub(crate) fn subscribe(&mut self, message: MessageRef, latest_filing: Timestamp) {
        let tracked = &self.ledger[message];
        if tracked.message.notify.is_none() || !self.has(Profile::IdleNotice) {
            return;
        }
        if tracked.presence != Presence::Certain {
            self.subscriptions.standings.insert(message, Standing::Optional);
            return;
        }
        let mailbox = tracked.mailbox;
        // A request that a kill cut off may count as filed at the next start, so `init` decides for it.
        let ended = tracked.origin != Origin::CutOffRequest && self.ledger[mailbox].has_ended();
        self.subscriptions.standings.insert(message, Standing::Open(None));
        self.subscriptions.open.entry(mailbox).or_default().insert(message);
        let at = Some(latest_filing + self.params.idle_subscription_lifetime_ms);
        self.duties.set(Task::Notice(message), Some(Duty { message, at }), self.now());
        self.exercise(Rule::Idle1);
        if ended {
            self.notice_is_due(message, Notice::Ended);
        }
    }

    fn notice_is_due(&mut self, message: MessageRef, notice: Notice) {
        if let Some(Standing::Open(due @ None)) = self.subscriptions.standings.get_mut(&message) {
            *due = Some(notice);
            // If `expired` is due already, its deadline stands.
            let lifetime = self.params.idle_subscription_lifetime_ms;
            if self.now().since(self.ledger[message].filed.time) < lifetime {
                self.duties.set(Task::Notice(message), Some(Duty { message, at: None }), self.now());
            }
        }
    }

    fn settle(&mut self, message: MessageRef, standing: Standing) {
        self.subscriptions.standings.insert(message, standing);
        self.subscriptions.open.entry(self.ledger[message].mailbox).or_default().remove(&message);
        self.duties.clear(&Task::Notice(message));
    }

    fn is_unsettled(&self, message: MessageRef) -> bool {
        matches!(self.subscriptions.standings.get(&message), Some(Standing::Open(_) | Standing::Optional))
    }

    pub(crate) fn subscribed_message_reached(&mut self, message: MessageRef) {
        let mailbox = self.ledger[message].mailbox;
        if self.is_unsettled(message) && self.ledger[mailbox].is_busy() {
            self.subscriptions.in_turn.entry(mailbox).or_default().push(message);
        }
    }

    pub(crate) fn receiver_changed(&mut self, mailbox: MailboxRef, state: SessionState) {
        let Some(open) = self.subscriptions.open.get(&mailbox).filter(|open| !open.is_empty()) else {
            return;
        };
        let (notice, due) = match state {
            SessionState::Busy => return,
            SessionState::Ended => (Notice::Ended, open.iter().copied().collect()),
            SessionState::Idle => {
                if open.last().is_some_and(|&youngest| self.ledger[youngest].reached.is_none()) {
                    self.exercise(Rule::Idle3);
                }
                (Notice::Idle, self.subscriptions.in_turn.remove(&mailbox).unwrap_or_default())
            }
        };
        for message in due {
            self.notice_is_due(message, notice);
        }
    }

    pub(crate) fn subscription_handed_over(&mut self, message: MessageRef) {
        if self.is_unsettled(message) {
            self.settle(message, Standing::HandedOver);
        }
    }

    /// A carry takes the subscription with it, unless the sender may have settled that.
    pub(crate) fn check_carries_subscription(&self, known: MessageRef, carried: &Message) -> Check {
        let taken = self.ledger[known].message.notify.as_ref();
        let open = matches!(self.subscriptions.standings.get(&known), Some(Standing::Open(_)));
        match carried.notify.as_ref() {
            given if given == taken => Ok(()),
            None if !open || self.may_settle_in_this_reply(known) => Ok(()),
            given => breach(
                if self.ledger[known].origin == Origin::Notice { Rule::Idle4 } else { Rule::Idle1 },
                format!("`notify` is {}", shown(taken)),
                format!("it is {}", shown(given)),
            ),
        }
    }

    fn may_settle_in_this_reply(&self, message: MessageRef) -> bool {
        let EventKind::Exchange { reply, .. } = &self.current.event.kind else { return false };
        reply.outputs.iter().any(|output| {
            let Output::Noticed { in_reply_to, notice, .. } = output else { return false };
            let named = self.ledger.find(in_reply_to);
            named.is_some_and(|named| named == message || self.could_share(message, named, *notice))
        })
    }

    pub(crate) fn noticed(&mut self, id: &MessageId, in_reply_to: &MessageId, notice: Notice) {
        let about = self.ledger.find(in_reply_to);
        let subscribed = about.filter(|about| self.subscriptions.standings.contains_key(about));
        let subscriber = subscribed.and_then(|about| self.ledger[about].message.notify.clone());
        let (Some(about), Some(subscriber)) = (subscribed, subscriber) else {
            let about_notice = about.is_some_and(|about| self.ledger[about].message.kind == Kind::Notice);
            let rule = if about_notice { Rule::Idle4 } else { Rule::Idle1 };
            let breach =
                Breach::new(rule, "a notice only for a subscription", format!("one for {in_reply_to}"));
            match about {
                Some(about) => self.judge(about, Err(breach)),
                None if self.ledger.strays.contains(in_reply_to) => {}
                None => self.report(breach, Some(id.clone()), Vec::new()),
            }
            return self.lose_track_of(id);
        };
        for rule in [Rule::Idle1, Rule::Idle2, Rule::Idle4] {
            self.exercise(rule);
        }
        self.judge(about, self.check_unsettled(about).and_then(|()| self.check_true(about, notice)));
        if notice == Notice::Idle {
            self.judge(about, self.check_own_turn(about));
        }
        self.settle(about, Standing::Settled);
        self.share(about, notice);
        self.touch(about);
        self.file_notice(id, about, subscriber, notice);
    }

    /// A notice that is nobody's may wait in any lane.
    fn lose_track_of(&mut self, id: &MessageId) {
        self.ledger.strays.insert(id.clone());
        for mailbox in self.ledger.mailboxes() {
            self.ledger[mailbox].doubtful = true;
        }
    }

    fn file_notice(&mut self, id: &MessageId, about: MessageRef, to: Address, notice: Notice) {
        if id.is_empty() {
            self.judge(about, breach(Rule::Wire1, "a `message_id` for its notice", "an empty one"));
            return self.lose_track_of(id);
        }
        if let Some(holder) = self.ledger.find(id) {
            let seen = format!("the notice has the id {id}, like an earlier message");
            return self.judge(holder, breach(Rule::Idle4, "an id of its own for each message", seen));
        }
        let message = Message {
            message_id: id.clone(),
            machine: to.machine,
            session_id: to.session_id,
            kind: Kind::Notice,
            caller: None,
            text: "".into(),
            source: None,
            importance: None,
            notify: None,
            in_reply_to: Some(self.ledger[about].message.message_id.clone()),
            notice: Some(notice),
            unknown: Default::default(),
        };
        let now = self.clock.moment();
        let filed = self.ledger.file(message, Origin::Notice, now, self.current.clone());
        if !self.ledger[about].judged {
            self.stop_judging(filed);
        }
        self.notice_filed(filed);
    }

    fn check_unsettled(&self, about: MessageRef) -> Check {
        let seen = "a notice";
        match self.subscriptions.standings.get(&about) {
            Some(Standing::Settled) => breach(Rule::Idle1, "one notice for its subscription", "a second one"),
            Some(Standing::HandedOver) => {
                breach(Rule::Idle1, "no notice from the sender once a carry is answered `filed`", seen)
            }
            Some(Standing::Superseded(filed))
                if !self.clock.outlived(*filed, self.params.filed_id_retention_ms) =>
            {
                breach(Rule::Idle4, "no notice, since one for it is already filed here", seen)
            }
            _ => Ok(()),
        }
    }

    fn is_true(&self, about: MessageRef, notice: Notice) -> bool {
        let filed = self.ledger[about].filed;
        let session = self.ledger.mailbox_of(about).session.as_ref();
        match notice {
            Notice::Idle => session.is_some_and(|session| session.worked_since(filed.stamp)),
            Notice::Ended => session.is_some_and(|session| session.ended_since(filed.stamp)),
            Notice::Expired => {
                self.clock.highest_since(filed.stamp).since(filed.time)
                    >= self.params.idle_subscription_lifetime_ms
            }
        }
    }

    fn check_true(&self, about: MessageRef, notice: Notice) -> Check {
        if self.is_true(about, notice) {
            return Ok(());
        }
        let condition = match notice {
            Notice::Idle => "the receiver was busy at or after the filing, and then idle".to_owned(),
            Notice::Ended => "the receiver has ended".to_owned(),
            Notice::Expired => {
                format!("{} have passed since the filing", self.params.idle_subscription_lifetime_ms)
            }
        };
        let age = self.now().since(self.ledger[about].filed.time);
        let seen = format!("`{notice}` without that, {age} after the filing");
        breach(Rule::Idle2, format!("`{notice}` only once {condition}"), seen)
    }

    fn check_own_turn(&self, about: MessageRef) -> Check {
        let session = self.ledger.mailbox_of(about).session.as_ref();
        match (self.ledger[about].reached, session) {
            (Some(reached), Some(session)) if session.worked_since(reached) => Ok(()),
            _ => breach(
                Rule::Idle3,
                "`idle` after a turn that it reached",
                "`idle` for one that it waited behind",
            ),
        }
    }

    /// Whether a notice that names `named` could settle the subscription of `other` too.
    fn could_share(&self, other: MessageRef, named: MessageRef, notice: Notice) -> bool {
        let parties =
            |message: MessageRef| (self.ledger[message].mailbox, &self.ledger[message].message.notify);
        parties(other) == parties(named) && self.is_true(other, notice)
    }

    /// The subscriptions that could share this notice are not due again.
    fn share(&mut self, named: MessageRef, notice: Notice) {
        let open = self.subscriptions.open.get(&self.ledger[named].mailbox).into_iter().flatten().copied();
        let sharing: Vec<MessageRef> = open.filter(|&other| self.could_share(other, named, notice)).collect();
        for other in sharing {
            self.settle(other, Standing::Optional);
        }
    }

    pub(super) fn memory_of_notice(&self, message: &Message) -> Memory {
        let about = message.in_reply_to.as_ref().filter(|_| message.kind == Kind::Notice);
        let Some(&earlier) = about.and_then(|about| self.subscriptions.notices.get(about)) else {
            return Memory::New;
        };
        let earlier = &self.ledger[earlier];
        let retained = !self.clock.outlived(earlier.filed, self.params.filed_id_retention_ms);
        if retained && earlier.is_binding() && self.has(Profile::IdleNotice) {
            Memory::MustRemember
        } else {
            Memory::MayRemember
        }
    }

    /// Remembers a notice for a local subscriber, which also settles the subscription if it is held here.
    pub(crate) fn notice_filed(&mut self, notice: MessageRef) {
        self.exercise(Rule::Idle4);
        let tracked = &self.ledger[notice];
        let Some(about) = tracked.message.in_reply_to.clone() else { return };
        if tracked.presence == Presence::Absent || !self.ledger.mailbox_of(notice).local {
            return;
        }
        if let Some(held) = self.ledger.find(&about).filter(|&held| self.is_unsettled(held)) {
            self.settle(held, Standing::Superseded(tracked.filed));
        }
        self.subscriptions.notices.insert(about, notice);
    }

    pub(crate) fn notice_overdue(&mut self, message: MessageRef, late: &Late) {
        let lifetime = self.params.idle_subscription_lifetime_ms;
        let why = match self.subscriptions.standings.get(&message) {
            Some(Standing::Open(Some(Notice::Idle))) => {
                "the receiver went idle after a turn that it reached".into()
            }
            Some(Standing::Open(Some(Notice::Ended))) => "the receiver has ended".into(),
            _ => format!("its subscription expires {lifetime} after the filing"),
        };
        self.judge(message, Err(late.of(Rule::Idle2, "a notice", &why)));
    }
}
