//! What is due by when, and the rule that asks for it. All times are on the machine's own clock.
//!
//! | Task | Due | Charged to |
//! | --- | --- | --- |
//! | Attempt | When its lane is open, after any retry wait | The cause of [`Symptom::NotAttempted`], or MSG-4 |
//! | Attempt, as a SHOULD | The same in a lane that may be held; sooner after a step back | QUEUE-3; CLOCK-1 |
//! | Probe | `last_retry_ms` after the last carry | OFF-2; as a SHOULD, CLOCK-1 |
//! | Expire | On the answer that ends the wake | WAKE-3, OFF-4 |
//! | Notice | When the subscription settles | IDLE-2; BOUNCE-2 if a bounce stood in for it |
//! | Stale | At the message's deadline, outside an attempt | TTL-2 |
//! | Bounce | When the message first fails to get through | BOUNCE-1; BOUNCE-2 if another notice stood in for it |

mod agenda;
mod attempts;

use inbox_protocol::open::{Level, MachineId, Millis, Notice, Profile, RuleId, Timestamp};

use self::agenda::{Agenda, Due, Task};
use crate::{
    attribution::{self, Symptom},
    breach::Breach,
    findings::Findings,
    model::{BounceState, ExpiryState, Fact, MailboxRef, MessageRef, Model, Subscription},
    verdict::Overdue,
};

#[derive(Default)]
pub(crate) struct Deadlines {
    agenda: Agenda,
    /// The machines whose mail has changed in this reply.
    changed_peers: Vec<MachineId>,
}

impl Deadlines {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        match *fact {
            Fact::MailboxChanged(mailbox) => self.plan_attempts(model, mailbox),
            Fact::MessageChanged(message) => self.plan_outputs(model, message),
            Fact::ReplyEnded => self.plan_probes(model),
            Fact::TimePassed => self.report_late(model, findings),
            _ => {}
        }
    }

    fn plan_attempts(&mut self, model: &Model, mailbox_ref: MailboxRef) {
        let mailbox = &model.ledger[mailbox_ref];
        for (key, lane) in &mailbox.lanes {
            for (level, due) in attempts::of_lane(model, mailbox, key, lane) {
                self.agenda.set(Task::Attempt(mailbox_ref, key.clone(), level), due, model.now());
            }
        }
        if !mailbox.local && !self.changed_peers.contains(&mailbox.address.machine) {
            self.changed_peers.push(mailbox.address.machine.clone());
        }
    }

    fn plan_probes(&mut self, model: &Model) {
        for machine in self.changed_peers.drain(..) {
            for (level, due) in attempts::of_probe(model, &machine) {
                self.agenda.set(Task::Probe(machine.clone(), level), due, model.now());
            }
        }
    }

    fn plan_outputs(&mut self, model: &Model, message: MessageRef) {
        let tracked = &model.ledger[message];
        let can_go_stale =
            tracked.is_binding() && model.ledger.is_unread(message) && tracked.open_attempts == 0;
        let notice = match model.notices.subscription(message) {
            Some(Subscription::Open { due, .. }) => Some(due),
            _ => None,
        };
        let bounce = model.notices.bounce(message).filter(|bounce| matches!(bounce.state, BounceState::Due));
        for (task, at) in [
            (Task::Expire(message), tracked.expiry_due.map(Some)),
            (Task::Notice(message), notice),
            (Task::Stale(message), tracked.deadline.filter(|_| can_go_stale).map(|it| Some(it.latest))),
            (Task::Bounce(message), bounce.map(|_| None)),
        ] {
            self.agenda.set(task, at.map(|at| Due { message, at }), model.now());
        }
    }

    fn report_late(&mut self, model: &Model, findings: &mut Findings) {
        let limit = model.now() - model.params.slack_ms;
        if model.deadlines_suspended() || model.floor >= limit {
            return;
        }
        while let Some((task, message, deadline)) = self.agenda.pop_before(limit) {
            let late = Late { model, message, deadline: deadline.max(model.floor) };
            match task {
                _ if late.is_excused(&task) => {}
                Task::Attempt(_, _, level) => findings.of_message(model, message, Err(late.attempt(level))),
                Task::Probe(to, Level::Must) => {
                    findings.of_pacing(model, &to, Some(message), late.probe(&to))
                }
                Task::Probe(to, Level::Should) => {
                    let breach = late.of(RuleId::Clock1, &format!("a probe of {to}"), AFTER_STEP_BACK);
                    findings.of_message(model, message, Err(breach));
                }
                Task::Expire(_) => findings.of_message(model, message, Err(late.expiry())),
                Task::Notice(_) => findings.of_message(model, message, Err(late.notice())),
                Task::Stale(_) => {
                    let breach = late.of(RuleId::Ttl2, "`stale`", "it is unread at its deadline");
                    findings.of_message(model, message, Err(breach));
                }
                Task::Bounce(_) => findings.of_message(model, message, Err(late.bounce())),
            }
        }
    }
}

const AFTER_STEP_BACK: &str = "`last_retry_ms` after the clock stepped back";

/// A deadline that has passed, slack and all.
struct Late<'a> {
    model: &'a Model,
    message: MessageRef,
    deadline: Timestamp,
}

impl Late<'_> {
    /// TTL-1 forbids an attempt of mail that reached its own deadline within the slack, and none may pass it.
    fn is_excused(&self, task: &Task) -> bool {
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

    fn attempt(&self, level: Level) -> Breach {
        let Self { model, message, .. } = *self;
        let (tracked, mailbox) = (&model.ledger[message], model.ledger.mailbox_of(message));
        let action = format!("{} to {}", if mailbox.local { "an offer" } else { "a carry" }, mailbox.address);
        if level == Level::Should {
            return match mailbox.lanes.get(&tracked.lane) {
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

    fn probe(&self, to: &MachineId) -> Breach {
        let why = format!("{} after the last carry to it ended", self.model.params.last_retry_ms);
        self.of(RuleId::Off2, &format!("a probe of {to}"), &why)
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

    fn of(&self, rule: RuleId, action: &str, why: &str) -> Breach {
        let slack = match self.model.params.slack_ms {
            Millis::ZERO => String::new(),
            slack => format!(" plus {slack} of slack"),
        };
        // On the trace's clock, like the events that a finding quotes.
        let (noticed, by) = (self.model.current.event.at_ms, self.model.now().since(self.deadline));
        Breach {
            rule,
            expected: format!("{action} by {}{slack}: {why}", noticed - by),
            seen: format!("none by {noticed}, which is {by} later"),
            overdue: Some(Box::new(Overdue { action: action.to_owned(), why: why.to_owned() })),
        }
    }
}
