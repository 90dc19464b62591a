//! WAKE-1 to WAKE-3 and CLOCK-1: counted failures, and the waits between them.

use inbox_protocol::{MessageState, Millis, Params, Rule};

use crate::{
    breach::{Check, breach},
    machine::Machine,
    state::{Duty, Lapse, MessageRef, Pacing, Retry, Stamp, Task},
};

/// The contract's `wait(n)`.
fn wait(params: &Params, failures: u64) -> Millis {
    let doublings = failures.saturating_sub(1).min(u64::BITS.into());
    let doubled = u128::from(params.first_retry_ms.0) << doublings;
    u64::try_from(doubled).map_or(params.last_retry_ms, |doubled| Millis(doubled).min(params.last_retry_ms))
}

impl Machine {
    pub(crate) fn lifetime(&self, message: MessageRef) -> Millis {
        if self.ledger.mailbox_of(message).local {
            self.params.local_wake_lifetime_ms
        } else {
            self.params.remote_wake_lifetime_ms
        }
    }

    pub(crate) fn count_failure(&mut self, message: MessageRef, attempt_began: Stamp) {
        self.exercise(Rule::Wake1);
        self.exercise(Rule::Wake3);
        let failed = self.clock.moment();
        let lifetime = self.lifetime(message);
        let tracked = &mut self.ledger[message];
        tracked.failures += 1;
        let age = failed.time.since(*tracked.first_failure.get_or_insert(failed.time));
        if tracked.failures >= self.params.wake_attempts && age >= lifetime {
            self.ledger.finish(message, MessageState::Expired);
            self.ledger.set_lapse(message, Lapse::Unreported(failed));
            self.duties.set(Task::Expire(message), Some(Duty { message, at: None }), failed.time);
        } else {
            let due = failed.time + wait(&self.params, tracked.failures);
            self.ledger.set_retry(message, Some(Retry { due, attempt_began, failed }));
            self.exercise(Rule::Wake2);
        }
    }

    /// Takes an answer that `rule` says is no counted failure.
    pub(crate) fn count_nothing(&mut self, message: MessageRef, rule: Rule) {
        self.exercise(rule);
        self.ledger[message].uncounted = Some((rule, self.clock.moment()));
    }

    /// WAKE-2: the attempt is not too soon for the message that leads it. Without `queue`, any can lead.
    pub(crate) fn judge_not_sooner(&mut self, attempt: &[MessageRef]) {
        let leaders = if self.is_bound_by(Rule::Queue2) { &attempt[..attempt.len().min(1)] } else { attempt };
        if let Some(&first) = leaders.first()
            && leaders.iter().all(|&message| self.check_not_sooner(message).is_err())
        {
            self.judge(first, self.check_not_sooner(first));
        }
    }

    pub(crate) fn check_not_sooner(&self, message: MessageRef) -> Check {
        let tracked = &self.ledger[message];
        let Some(retry) = tracked.running_wait().filter(|retry| self.now() < retry.due) else {
            return Ok(());
        };
        let mailbox = self.ledger.mailbox_of(message);
        let last_input = mailbox.session.as_ref().map(|session| session.last_input).unwrap_or_default();
        if last_input.max(mailbox.last_success) > retry.attempt_began
            || self.clock.stepped_back_since(retry.failed.stamp).is_some()
        {
            return Ok(());
        }
        let [due, seen] = [retry.due, self.now()].map(|time| time.since(retry.failed.time));
        breach(
            Rule::Wake2,
            format!("the next attempt no sooner than {due} after counted failure {}", tracked.failures),
            format!("an attempt after {seen}"),
        )
    }

    /// CLOCK-1 gives every running wait a second deadline.
    pub(crate) fn clock_stepped_back(&mut self) {
        let mailboxes = self.ledger.mailboxes();
        self.ledger.changed.extend(mailboxes);
        let retrying =
            self.ledger.mailboxes().any(|m| self.ledger[m].lanes.values().any(|l| !l.retries.is_empty()));
        let probing =
            self.ledger.peers.values().any(|peer| peer.pacing != Pacing::Off && !peer.waiting.is_empty());
        if retrying || probing {
            self.exercise(Rule::Clock1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_the_last_retry() {
        let seconds: Vec<u64> = (1..=10).map(|n| wait(&Params::default(), n).0 / 1000).collect();
        assert_eq!(seconds, [2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
    }

    #[test]
    fn waits_do_not_overflow() {
        let params =
            Params { first_retry_ms: Millis(3), last_retry_ms: Millis(u64::MAX), ..Params::default() };
        assert_eq!(wait(&params, 63), Millis(3 << 62));
        assert_eq!(wait(&params, 64), Millis(u64::MAX));
        assert_eq!(wait(&params, u64::MAX), Millis(u64::MAX));
    }
}
