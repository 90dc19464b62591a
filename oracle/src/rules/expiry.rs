//! WAKE-3 and WAKE-4: a wake expires when it should, and leaves one true record.

use inbox_protocol::{Expiry, ExpiryReason, MessageId, MessageState, Profile, Rule};

use crate::{
    breach::{Breach, Check, breach},
    machine::Machine,
    schedule::Late,
    state::{Lapse, MessageRef, Task},
};

impl Machine {
    pub(crate) fn expired(&mut self, id: &MessageId, expiry: Expiry) {
        let Some(message) = self.ledger.find(id) else {
            if self.ledger.strays.insert(id.clone()) {
                let breach =
                    Breach::new(Rule::Wake4, "records only of messages filed here", format!("one of {id}"));
                self.report(breach, Some(id.clone()), Vec::new());
            }
            return;
        };
        self.exercise(Rule::Wake4);
        let check = self.check_may_expire(message, expiry).and_then(|()| self.check_record(message, expiry));
        self.judge(message, check);
        if expiry.reason == ExpiryReason::Offline {
            self.judge_asked_once_more(message);
        }
        self.duties.clear(&Task::Expire(message));
        self.ledger.set_lapse(message, Lapse::Reported(expiry));
        if self.ledger[message].waits() {
            self.ledger.finish(message, MessageState::Expired);
        }
        self.shown(message);
    }

    fn check_may_expire(&self, message: MessageRef, expiry: Expiry) -> Check {
        let tracked = &self.ledger[message];
        if !self.has(Profile::Wake) {
            return breach(Rule::Msg4, "the mail stays", "it expired on a node without `wake`");
        }
        let early = match (tracked.lapse, expiry.reason) {
            (Lapse::Reported(_), _) => {
                return breach(Rule::Wake4, "one record of an expiry", "a second `expired`");
            }
            (Lapse::Unreported(_), ExpiryReason::Failed) => return Ok(()),
            (Lapse::Unreported(_), ExpiryReason::Offline) => {
                return breach(Rule::Wake4, "the reason `failed`", "`offline`");
            }
            _ if !tracked.waits() => {
                let seen = format!("it expired when it was `{}`", tracked.state);
                return breach(Rule::Wake3, "only a waiting message expires", seen);
            }
            (Lapse::PastCeiling(_), ExpiryReason::Failed) => {
                return breach(Rule::Wake4, "the reason `offline`", "`failed`");
            }
            (_, ExpiryReason::Offline) => self.check_past_ceiling(message),
            (Lapse::Alive, ExpiryReason::Failed) => self.expired_early(message),
        };
        early.map_err(|breach| Breach {
            rule: self.miscounted(message, expiry).unwrap_or(breach.rule),
            ..breach
        })
    }

    fn expired_early(&self, message: MessageRef) -> Check {
        let tracked = &self.ledger[message];
        let rule = if self.ledger.mailbox_of(message).has_draft() && tracked.is_user_turn() {
            Rule::Turn1
        } else {
            Rule::Wake3
        };
        let age = tracked.first_failure.map(|first| format!(", the first {} old", self.now().since(first)));
        breach(
            rule,
            format!(
                "expiry only on a counted failure, with at least {} of them and the first at least {} old",
                self.params.wake_attempts,
                self.lifetime(message)
            ),
            format!("it expired after {}{}", tracked.failures, age.unwrap_or_default()),
        )
    }

    /// The rule against counting an answer that the node seems to have counted.
    fn miscounted(&self, message: MessageRef, expiry: Expiry) -> Option<Rule> {
        let tracked = &self.ledger[message];
        let peer = self.ledger.peer_of(message);
        let waited_offline = peer.is_some_and(|peer| peer.last_offline > tracked.filed.stamp);
        let rule = tracked.uncounted.map(|(rule, _)| rule).or(waited_offline.then_some(Rule::Off1));
        rule.filter(|_| expiry.attempts > tracked.failures)
    }

    fn check_record(&self, message: MessageRef, expiry: Expiry) -> Check {
        let tracked = &self.ledger[message];
        if expiry.attempts != tracked.failures {
            return breach(
                self.miscounted(message, expiry).unwrap_or(Rule::Wake4),
                format!("a record of {} counted failures", tracked.failures),
                format!("`attempts` is {}", expiry.attempts),
            );
        }
        // A node that reports late, within its slack, may give the time of the cause or of the report.
        let cause = match tracked.lapse {
            Lapse::Unreported(failed) => failed.time,
            Lapse::PastCeiling(answered) => answered,
            // Under a shared ceiling, any `offline` answer within the slack may have been the cause.
            Lapse::Alive | Lapse::Reported(_) => {
                let answered =
                    self.lingering_ceiling(message).or(self.outage_of(message).map(|outage| outage.last));
                answered.unwrap_or(self.now()).min(self.now() - self.params.slack_ms)
            }
        };
        if !(cause.min(self.now())..=cause.max(self.now())).contains(&expiry.at_ms) {
            return breach(Rule::Wake4, format!("`at_ms` is {cause}"), format!("it is {}", expiry.at_ms));
        }
        Ok(())
    }

    pub(crate) fn attempted_after_expiry(&self, message: MessageRef) -> Check {
        match self.ledger[message].lapse {
            Lapse::Unreported(_) => {
                breach(Rule::Wake3, self.why_it_expires(message), "it is attempted again")
            }
            _ => breach(Rule::Wake4, "no attempt of an expired message", "it is attempted again"),
        }
    }

    pub(crate) fn expiry_overdue(&mut self, message: MessageRef, late: &Late) {
        let breach = match self.ledger[message].lapse {
            Lapse::Unreported(_) => late.of(Rule::Wake3, "`expired`", &self.why_it_expires(message)),
            _ => {
                let ceiling = self.params.offline_ceiling_ms;
                let why = format!(
                    "an `offline` answer came {ceiling} or more after the first that it waited through"
                );
                late.of(Rule::Off4, "`expired`", &why)
            }
        };
        self.judge(message, Err(breach));
    }

    fn why_it_expires(&self, message: MessageRef) -> String {
        let (failures, lifetime) = (self.ledger[message].failures, self.lifetime(message));
        format!("it expires on counted failure {failures}, when the first is at least {lifetime} old")
    }
}
