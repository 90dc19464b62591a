//! What follows from several parts of the model together.

use inbox_protocol::open::{
    Address, Caller, Claim, EventKind, Feature, InputKind, Kind, Message, Millis, Notice, Output, Profile,
    Reason, RuleId, SessionId, Timestamp,
};

use super::{
    Content, Fullness, LaneKey, Mailbox, MessageRef, Model, Outage, Pacing, Request, Stamp, UsedKey,
};
use crate::verdict::Evidence;

/// The node, and the current event.
impl Model {
    pub fn has(&self, claim: impl Into<Claim>) -> bool {
        self.claims.is_some_and(|claims| claims.has(claim))
    }

    pub fn is_bound_by(&self, rule: RuleId) -> bool {
        rule.applies_to(self.claims.unwrap_or_default())
    }

    /// Whether requests are judged by the contract's tables, as they are with `inbox` or any feature.
    pub fn judges_requests(&self) -> bool {
        self.is_bound_by(RuleId::Ac4)
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn local(&self, session_id: &SessionId) -> Address {
        Address { machine: self.id.clone(), session_id: session_id.clone() }
    }

    pub fn input(&self) -> Option<&InputKind> {
        let EventKind::Exchange { input, .. } = &self.current.event.kind else { return None };
        Some(&input.kind)
    }

    /// All the outputs of the current reply, those still to be taken included.
    pub fn outputs(&self) -> &[Output] {
        let EventKind::Exchange { reply, .. } = &self.current.event.kind else { return &[] };
        &reply.outputs
    }
}

/// The events that a finding quotes besides those of its message or request.
impl Model {
    pub fn disruptions(&self) -> impl Iterator<Item = &Evidence> {
        self.last_kill.iter().chain(&self.last_step)
    }

    pub fn context_of(&self, message: MessageRef) -> impl Iterator<Item = &Evidence> {
        let answer = self.ledger.peer_of(message).and_then(|peer| peer.last_answer.as_ref());
        self.ledger.mailbox_of(message).last_change.iter().chain(answer)
    }

    pub fn context_of_request(&self, request: &Request) -> impl Iterator<Item = &Evidence> {
        let first_use = self.requests.used_key(request).map(|key| &self.ledger[key.message].trail.first);
        let rejection = self.requests.rejections(request).map(|rejections| &rejections.last);
        let mailbox = request.content.as_ref().ok().and_then(|content| self.ledger.find_mailbox(&content.to));
        [first_use, rejection, mailbox.and_then(|mailbox| mailbox.last_change.as_ref())].into_iter().flatten()
    }
}

/// Requests.
impl Model {
    /// Whether `caller` is barred from sending this kind of message to a local session.
    pub fn forbids(&self, caller: &Caller, kind: Kind, to: &Address) -> bool {
        self.ledger.find_session(to).is_some_and(|session| match kind {
            Kind::Notice => false,
            Kind::UserTurn => session.told.owner != *caller,
            Kind::Message => session.told.owner != *caller && !session.told.allow.contains(caller),
        })
    }

    /// The checks before the key that reject the request, in REQ-2's order.
    pub fn failing_checks(&self, request: &Request) -> Vec<Reason> {
        let Ok(content) = &request.content else { return vec![Reason::InvalidRequest] };
        let target = Some((&content.to, content.kind)).filter(|(to, _)| to.machine == self.id);
        let sessions = || target.into_iter().chain(content.from.as_ref().map(|from| (from, Kind::Message)));
        let forbidden = || sessions().any(|(to, kind)| self.forbids(&request.caller, kind, to));
        [
            (content.text.len() as u64 > self.params.max_text_bytes, Reason::TooLarge),
            (sessions().any(|(to, _)| self.ledger.find_session(to).is_none()), Reason::UnknownSession),
            (self.has(Profile::Auth) && forbidden(), Reason::Unauthorized),
        ]
        .into_iter()
        .filter_map(|(fails, reason)| fails.then_some(reason))
        .collect()
    }

    pub fn fullness(&self, to: &Address) -> Fullness {
        let mailbox = self.ledger.find_mailbox(to);
        mailbox.map_or(Fullness::Room, |mailbox| mailbox.fullness(self.params.queue_capacity))
    }

    /// Whether the request is in the first table's busy row.
    pub fn finds_busy(&self, content: &Content) -> bool {
        let mailbox = self.ledger.find_mailbox(&content.to);
        mailbox.is_some_and(|it| it.is_occupied() || (content.kind == Kind::UserTurn && it.has_draft()))
    }

    /// The key's first use, if the node must still know of it.
    pub fn retained_key(&self, request: &Request) -> Option<&UsedKey> {
        self.requests.used_key(request).filter(|key| self.is_retained(key))
    }

    pub fn is_retained(&self, key: &UsedKey) -> bool {
        self.ledger[key.message].waits() || !self.clock.outlived(key.since, self.params.key_retention_ms)
    }
}

/// Attempts.
impl Model {
    /// Whether something other than order and retry waits keeps a lane's mail from being due.
    pub fn is_shut(&self, mailbox: &Mailbox, lane: &LaneKey) -> bool {
        if mailbox.local {
            mailbox.session.is_none()
                || mailbox.is_occupied()
                || (*lane == LaneKey::UserTurns && mailbox.has_draft())
        } else {
            self.ledger.peers.get(&mailbox.address.machine).is_some_and(|peer| peer.pacing != Pacing::Off)
        }
    }

    /// Whether an offer of these messages puts steer mail into a running turn.
    pub fn steers(&self, mailbox: &Mailbox, messages: &[MessageRef]) -> bool {
        mailbox.is_busy()
            && mailbox.open_offers == 0
            && messages.iter().any(|&message| self.ledger[message].lane == LaneKey::Steer)
    }

    /// Without `queue`, nothing is due while an attempt is open.
    pub fn deadlines_suspended(&self) -> bool {
        !self.has(Profile::Queue) && self.calls.any_attempt_open()
    }

    /// Whether the node is acting on a timer that was set for `due`, and not on a start or news of a session.
    pub fn is_woken_for(&self, due: Timestamp) -> bool {
        self.floor < due
            && (due..=due + self.params.slack_ms).contains(&self.now())
            && !matches!(self.input(), Some(InputKind::Session(_)))
    }

    /// CLOCK-1: how long a wait that began at `since` may still run, if the clock has stepped back.
    pub fn limit_after_step_back(&self, since: Stamp) -> Option<Timestamp> {
        Some(self.clock.stepped_back_since(since)? + self.params.last_retry_ms)
    }

    pub fn lifetime(&self, message: MessageRef) -> Millis {
        if self.ledger.mailbox_of(message).local {
            self.params.local_wake_lifetime_ms
        } else {
            self.params.remote_wake_lifetime_ms
        }
    }

    pub fn why_it_expires(&self, message: MessageRef) -> String {
        let (failures, lifetime) = (self.ledger[message].failures, self.lifetime(message));
        format!("it expires on counted failure {failures}, when the first is at least {lifetime} old")
    }

    pub fn is_unseen_since_start(&self, message: MessageRef) -> bool {
        self.ledger[message].last_shown < self.started
    }

    pub fn is_past_deadline(&self, message: MessageRef) -> bool {
        self.ledger[message].deadline.is_some_and(|deadline| self.now() >= deadline.latest)
    }

    /// The node is free to hold this if the clock was there, and has stepped back.
    pub fn may_be_past_deadline(&self, message: MessageRef) -> bool {
        let tracked = &self.ledger[message];
        tracked.deadline.is_some_and(|it| self.clock.highest_since(tracked.filed.stamp) >= it.earliest)
    }
}

/// Offline machines.
impl Model {
    /// Whether the pacing of its machine has ended since the message last moved.
    pub fn is_flushed(&self, message: MessageRef) -> bool {
        self.ledger.peer_of(message).is_some_and(|peer| peer.pacing_ended > self.ledger[message].last_moved())
    }

    pub fn waited_offline(&self, message: MessageRef) -> bool {
        self.ledger.peer_of(message).is_some_and(|peer| peer.last_offline > self.ledger[message].filed.stamp)
    }

    pub fn outage_of(&self, message: MessageRef) -> Option<&Outage> {
        self.ledger.peer_of(message)?.outage.as_ref()
    }

    pub fn is_within_slack_of(&self, cause: Timestamp) -> bool {
        self.now() <= cause.max(self.floor) + self.params.slack_ms || self.deadlines_suspended()
    }

    /// The `offline` answer whose expiries the node may still report, although that outage is over.
    pub fn lingering_ceiling(&self, message: MessageRef) -> Option<Timestamp> {
        self.ledger.peer_of(message)?.ended_past_ceiling.filter(|&answered| self.is_within_slack_of(answered))
    }
}

/// Notices.
impl Model {
    /// To a node without the feature, a bounce is a notice like any other.
    pub fn is_bounce(&self, message: &Message) -> bool {
        message.kind == Kind::Notice && self.has(Feature::Bounce) && message.undelivered().is_some()
    }

    pub fn is_true(&self, about: MessageRef, notice: Notice) -> bool {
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

    /// Whether a notice that names `named` could settle the subscription of `other` too.
    pub fn could_share(&self, other: MessageRef, named: MessageRef, notice: Notice) -> bool {
        let parties =
            |message: MessageRef| (self.ledger[message].mailbox, &self.ledger[message].message.notify);
        parties(other) == parties(named) && self.is_true(other, notice)
    }
}
