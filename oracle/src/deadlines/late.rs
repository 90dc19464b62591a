//! What a missed deadline breaks, and how that is told.

use inbox_protocol::open::{EventKind, Level, Millis, Notice, Profile, RuleId, Timestamp};

use super::agenda::Task;
use crate::{
    attribution::{self, Symptom},
    breach::Breach,
    model::{BounceState, ExpiryState, MessageRef, Model, Subscription},
    verdict::Overdue,
};

const AFTER_STEP_BACK: &str = "`last_retry_ms` after the clock stepped back";

/// A deadline that has passed, slack and all.
pub(super) struct Late<'a> {
    pub model: &'a Model,
    pub message: MessageRef,
    pub deadline: Timestamp,
}

impl Late<'_> {
    /// TTL-1 forbids an attempt of mail that reached its own deadline within the slack, and none may pass it.
    pub fn is_excused(&self, task: &Task) -> bool {
        let (model, ledger) = (self.model, &self.model.ledger);
        let died = |&message: &MessageRef| {
            let stepped_back = model.clock.stepped_back_since(ledger[message].filed.stamp).is_some();
            ledger[message].deadline.is_some_and(|it| it.earliest <= self.deadline + model.params.slack_ms)
                || (stepped_back && model.may_be_past_deadline(message))
        };
        match task {
            Task::Attempt(mailbox, ..) if !model.has(Profile::Queue) => {
                ledger[*mailbox].lanes.values().flat_map(|lane| &lane.waiting).any(died)
            }
            Task::Attempt(..) | Task::Expire(_) => died(&self.message),
            Task::Probe(to, _) => ledger.peers.get(to).is_some_and(|peer| peer.waiting.iter().any(died)),
            Task::Notice(_) | Task::Stale(_) | Task::Bounce(_) => false,
        }
    }

    pub fn breach(&self, task: &Task) -> Breach {
        match task {
            Task::Attempt(_, _, level) => self.attempt(*level),
            Task::Probe(to, Level::Must) => {
                let why = format!("{} after the last carry to it ended", self.model.params.last_retry_ms);
                self.of(RuleId::Off2, &format!("a probe of {to}"), &why)
            }
            Task::Probe(to, Level::Should) => {
                self.of(RuleId::Clock1, &format!("a probe of {to}"), AFTER_STEP_BACK)
            }
            Task::Expire(_) => self.expiry(),
            Task::Notice(_) => self.notice(),
            Task::Stale(_) => self.of(RuleId::Ttl2, "`stale`", "it is unread at its deadline"),
            Task::Bounce(_) => self.bounce(),
        }
    }

    fn attempt(&self, level: Level) -> Breach {
        let Self { model, message, .. } = *self;
        let (tracked, mailbox) = (&model.ledger[message], model.ledger.mailbox_of(message));
        let action = format!("{} to {}", if mailbox.local { "an offer" } else { "a carry" }, mailbox.address);
        if level == Level::Should {
            return match mailbox.lanes.get(&tracked.lane) {
                Some(lane) if lane.may_be_held && model.is_unseen_since_start(message) => self.of(
                    RuleId::Queue3,
                    &action,
                    "a start, or a turn that is aborted or fails, releases mail",
                ),
                Some(lane) if lane.may_be_held => {
                    self.of(RuleId::Queue3, &action, "a turn that is aborted or fails releases mail")
                }
                _ => self.of(RuleId::Clock1, &action, AFTER_STEP_BACK),
            };
        }
        let cause = attribution::cause(Symptom::NotAttempted, model, message);
        let rule = cause.map(|cause| cause.rule).filter(|&rule| model.is_bound_by(rule));
        let why = match tracked.running_wait() {
            Some(retry) => format!("{} after counted failure {}", retry.wait(), tracked.failures),
            None => cause.map_or("mail waits and the session is not busy", |cause| cause.why).to_owned(),
        };
        match self.of(rule.unwrap_or(RuleId::Msg4), &action, &why) {
            breach @ Breach { rule: RuleId::Wake2 | RuleId::Off3, .. } => {
                attribution::named(Symptom::OffSchedule, model, message, breach)
            }
            breach => breach,
        }
    }

    fn expiry(&self) -> Breach {
        if let ExpiryState::Unreported(_) = self.model.ledger[self.message].expiry {
            return self.of(RuleId::Wake3, "`expired`", &self.model.why_it_expires(self.message));
        }
        let ceiling = self.model.params.offline_ceiling_ms;
        let why =
            format!("an `offline` answer came {ceiling} or more after the first that it waited through");
        self.of(RuleId::Off4, "`expired`", &why)
    }

    fn notice(&self) -> Breach {
        let notices = &self.model.notices;
        let why = match notices.subscription(self.message) {
            Some(Subscription::Open { owed: Some(Notice::Idle), .. }) => {
                "the receiver went idle after a turn that it reached".to_owned()
            }
            Some(Subscription::Open { owed: Some(Notice::Ended), .. }) => "the receiver has ended".to_owned(),
            _ => {
                let lifetime = self.model.params.idle_subscription_lifetime_ms;
                format!("its subscription expires {lifetime} after the filing")
            }
        };
        match notices.bounce(self.message).map(|bounce| bounce.state) {
            Some(BounceState::Made | BounceState::Superseded(_)) => {
                self.of(RuleId::Bounce2, "a notice", &format!("{why}, and a bounce settles no subscription"))
            }
            _ => self.of(RuleId::Idle2, "a notice", &why),
        }
    }

    fn bounce(&self) -> Breach {
        let notices = &self.model.notices;
        let bounce = notices.bounce(self.message);
        let why = bounce.and_then(|it| it.causes.first()).map(|why| format!("it is undelivered as `{why}`"));
        let why = why.unwrap_or_default();
        match notices.subscription(self.message) {
            _ if bounce.is_some_and(|bounce| bounce.may_be_shared) => {
                self.of(RuleId::Bounce2, "a bounce of its own", &why)
            }
            Some(Subscription::Settled | Subscription::Superseded(_)) => {
                self.of(RuleId::Bounce2, "a bounce besides its notice", &why)
            }
            _ => self.of(RuleId::Bounce1, "a bounce", &why),
        }
    }

    /// Times are given on the trace's clock, like the events that a finding quotes.
    fn of(&self, rule: RuleId, action: &str, why: &str) -> Breach {
        let model = self.model;
        let slack = match model.params.slack_ms {
            Millis::ZERO => String::new(),
            slack => format!(", plus the node's {slack} of slack"),
        };
        let clock = if model.is_simulated { "of simulated time" } else { "into the trace" };
        let (noticed, by) = (model.current.event.at_ms, model.now().since(self.deadline));
        Breach {
            rule,
            expected: format!("{action} by {} {clock}{slack}: {why}{}", noticed - by, self.clock_step()),
            seen: format!("none by {noticed} {clock}, which is {by} later"),
            overdue: Some(Box::new(Overdue { action: action.to_owned(), why: why.to_owned() })),
        }
    }

    /// A step of the machine's clock sets the deadline apart from what the times in the trace suggest.
    fn clock_step(&self) -> String {
        let since = self.model.ledger[self.message].trail.last().index;
        let step =
            self.model.disruptions().filter(|it| it.index > since).find_map(|it| match it.event.kind {
                EventKind::ClockStep { from_ms, to_ms, .. } => Some((it.event.at_ms, from_ms, to_ms)),
                _ => None,
            });
        step.map_or_else(String::new, |(at, from, to)| {
            let (way, by) = if to < from { ("back", from.since(to)) } else { ("forward", to.since(from)) };
            format!(" (by the machine's own clock, which stepped {way} {by} at {at})")
        })
    }
}
