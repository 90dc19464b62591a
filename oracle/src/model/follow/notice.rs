//! Subscriptions and bounces, and the notices that they yield.

use inbox_protocol::open::{
    Address, Feature, Kind, Message, MessageId, Notice, Profile, SessionState, Timestamp, Undelivered,
};

use super::Follower;
use crate::model::{Bounce, BounceState, Fact, MailboxRef, MessageRef, Origin, Presence, Subscription};

impl Follower<'_> {
    /// Notes who is to be told of a message that was filed no later than `latest_filing`.
    pub(super) fn subscribe(&mut self, message: MessageRef, latest_filing: Timestamp) {
        let tracked = &self.model.ledger[message];
        if self.has(Feature::Bounce) && tracked.message.bounce_to().is_some() {
            self.model.notices.bounces.insert(message, Bounce::default());
        }
        if tracked.message.notify.is_none() || !self.has(Profile::IdleNotice) {
            return;
        }
        if tracked.presence != Presence::Certain {
            return self.set_subscription(message, Subscription::Optional);
        }
        // A request that a kill cut off may count as filed at the next start, so `init` decides for it.
        let ended = tracked.origin != Origin::CutOffRequest && self.ledger.mailbox_of(message).has_ended();
        let due = Some(latest_filing + self.params.idle_subscription_lifetime_ms);
        self.set_subscription(message, Subscription::Open { owed: None, due });
        if ended {
            self.owe_notice(message, Notice::Ended);
        }
    }

    fn set_subscription(&mut self, message: MessageRef, subscription: Subscription) {
        self.notices.subscriptions.insert(message, subscription);
        let open = self.model.notices.open.entry(self.model.ledger[message].mailbox).or_default();
        match subscription {
            Subscription::Open { .. } => open.insert(message),
            _ => open.remove(&message),
        };
        self.ledger.changed_messages.insert(message);
    }

    fn owe_notice(&mut self, message: MessageRef, notice: Notice) {
        if let Some(Subscription::Open { owed: None, due }) = self.notices.subscription(message) {
            // If `expired` is due already, its deadline stands.
            let age = self.now().since(self.ledger[message].filed.time);
            let due = due.filter(|_| age >= self.params.idle_subscription_lifetime_ms);
            self.set_subscription(message, Subscription::Open { owed: Some(notice), due });
        }
    }

    pub(super) fn subscribed_message_reached(&mut self, message: MessageRef) {
        let mailbox = self.ledger[message].mailbox;
        if self.notices.is_unsettled(message) && self.ledger[mailbox].is_busy() {
            self.notices.in_turn.entry(mailbox).or_default().push(message);
        }
    }

    pub(super) fn receiver_changed(&mut self, mailbox: MailboxRef, state: SessionState) {
        let (notice, settled) = match state {
            _ if self.notices.open_for(mailbox).next().is_none() => return,
            SessionState::Busy => return,
            SessionState::Ended => (Notice::Ended, self.notices.open_for(mailbox).collect()),
            SessionState::Idle => (Notice::Idle, self.notices.in_turn.remove(&mailbox).unwrap_or_default()),
        };
        for message in settled {
            self.owe_notice(message, notice);
        }
    }

    pub(super) fn subscription_handed_over(&mut self, message: MessageRef) {
        if self.notices.is_unsettled(message) {
            self.set_subscription(message, Subscription::HandedOver);
        }
    }

    /// A notice that was already true may have been on its way.
    pub(super) fn subscription_withdrawn(&mut self, message: MessageRef) {
        if self.notices.is_unsettled(message) {
            let on_its_way = self.is_true(message, Notice::Ended) || self.is_true(message, Notice::Expired);
            self.set_subscription(
                message,
                if on_its_way { Subscription::Optional } else { Subscription::Withdrawn },
            );
        }
    }

    /// Notes one way in which the message has not got through. The first makes its bounce due.
    pub(super) fn undelivered(&mut self, message: MessageRef, why: Undelivered) {
        let Some(bounce) = self.model.notices.bounces.get_mut(&message) else { return };
        bounce.causes.push(why);
        if let BounceState::NoCause = bounce.state {
            self.set_bounce(message, BounceState::Due);
        }
    }

    fn set_bounce(&mut self, message: MessageRef, state: BounceState) {
        self.notices.bounces.entry(message).and_modify(|bounce| bounce.state = state);
        match state {
            BounceState::Due => self.notices.bounces_due.insert(message),
            _ => self.notices.bounces_due.remove(&message),
        };
        self.ledger.changed_messages.insert(message);
    }

    pub(super) fn noticed(
        &mut self,
        id: &MessageId,
        in_reply_to: &MessageId,
        notice: Notice,
        undelivered: Option<Undelivered>,
    ) {
        let about = self.ledger.find(in_reply_to);
        let undelivered = undelivered.filter(|_| self.has(Feature::Bounce));
        let is_bounce =
            undelivered.is_some() || about.is_some_and(|about| self.is_meant_as_bounce(about, notice));
        let to = about.and_then(|about| match &self.ledger[about].message {
            message if is_bounce => self.notices.bounce(about).and(message.bounce_to()),
            message => self.notices.subscription(about).and(message.notify.clone()),
        });
        let (Some(about), Some(to)) = (about, to) else {
            self.tell(Fact::UnaskedNotice { id, in_reply_to, is_bounce });
            return self.lose_track_of(id);
        };
        if is_bounce {
            self.tell(Fact::Bounced { about, notice, undelivered });
            self.set_bounce(about, BounceState::Made);
            self.may_share_bounce(about);
        } else {
            self.tell(Fact::Noticed { about, notice });
            self.set_subscription(about, Subscription::Settled);
            self.share(about, notice);
        }
        self.touch(about);
        if id.is_empty() || self.ledger.find(id).is_some() {
            self.tell(Fact::BadNoticeId { about, id, is_bounce });
            if id.is_empty() {
                self.lose_track_of(id);
            }
            return;
        }
        let mut message = notice_for(id, to, in_reply_to, notice);
        message.set_undelivered(undelivered);
        let now = self.clock.moment();
        let filed = self.file(message, (Origin::Notice, now), self.current.clone());
        if !self.ledger[about].judged {
            self.stop_judging(filed);
        }
        self.notice_filed(filed);
    }

    /// Whether a notice without `undelivered` stands where only a bounce could.
    fn is_meant_as_bounce(&self, about: MessageRef, notice: Notice) -> bool {
        self.notices.bounce(about).is_some_and(|bounce| matches!(bounce.state, BounceState::Due))
            && !(self.notices.is_unsettled(about) && self.is_true(about, notice))
    }

    /// A notice that is nobody's may wait in any lane.
    fn lose_track_of(&mut self, id: &MessageId) {
        self.ledger.strays.insert(id.clone());
        for mailbox in self.ledger.mailboxes() {
            self.ledger[mailbox].doubtful = true;
        }
    }

    /// The subscriptions that could share this notice are not due again.
    fn share(&mut self, named: MessageRef, notice: Notice) {
        let open = self.notices.open_for(self.ledger[named].mailbox);
        let sharing: Vec<MessageRef> = open.filter(|&other| self.could_share(other, named, notice)).collect();
        for other in sharing {
            self.set_subscription(other, Subscription::Optional);
        }
    }

    fn may_share_bounce(&mut self, named: MessageRef) {
        let Self { model, .. } = self;
        let parties =
            |message: MessageRef| (model.ledger[message].mailbox, model.ledger[message].message.bounce_to());
        let named = parties(named);
        for other in model.notices.bounces_due.extract_if(.., |&other| parties(other) == named) {
            model.notices.bounces.entry(other).and_modify(|bounce| bounce.may_be_shared = true);
        }
    }

    /// Remembers a notice for a local session, which stands in for the one that this machine would make.
    pub(super) fn notice_filed(&mut self, notice: MessageRef) {
        let tracked = &self.ledger[notice];
        let Some(about) = tracked.message.in_reply_to.clone() else { return };
        if tracked.presence == Presence::Absent || !self.ledger.mailbox_of(notice).local {
            return;
        }
        let (filed, is_bounce) = (tracked.filed, self.is_bounce(&tracked.message));
        match self.ledger.find(&about) {
            Some(held)
                if is_bounce
                    && self.notices.bounce(held).is_some_and(|it| !matches!(it.state, BounceState::Made)) =>
            {
                self.set_bounce(held, BounceState::Superseded(filed));
            }
            Some(held) if !is_bounce && self.notices.is_unsettled(held) => {
                self.set_subscription(held, Subscription::Superseded(filed));
            }
            _ => {}
        }
        self.notices.filed.insert((about, is_bounce), notice);
    }
}

/// A notice that this machine made. Its caller and text are the node's choice.
fn notice_for(id: &MessageId, to: Address, about: &MessageId, notice: Notice) -> Message {
    Message {
        message_id: id.clone(),
        machine: to.machine,
        session_id: to.session_id,
        kind: Kind::Notice,
        caller: None,
        text: "".into(),
        source: None,
        importance: None,
        notify: None,
        in_reply_to: Some(about.clone()),
        notice: Some(notice),
        unknown: Default::default(),
    }
}
