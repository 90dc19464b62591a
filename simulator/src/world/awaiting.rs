//! The `await` step.

use inbox_protocol::{ExpiryReason, Millis, RuleId};

use super::{Flow, Halt, World, applies, skip};
use crate::{
    Ending, Miss,
    ledger::{Attempts, MessageRef, Named, REMEMBERED},
    scenario::{Await, Awaited, Label, word},
};

/// An `await` with its expressions worked out.
struct Wanted<'s> {
    step: &'s Await,
    event: Awaited,
    label: &'s Label,
    nth: Option<u64>,
    since: Millis,
}

/// What an `await` has matched.
struct Found {
    at: Millis,
    attempt: Option<u64>,
    notice: Option<MessageRef>,
}

impl World<'_> {
    /// What a label stands for. An expectation about a message that was never sent proves nothing.
    pub(super) fn subject(&self, label: &Label) -> Flow<&Named> {
        applies(!self.altered.contains(label))?;
        self.ledger.named(label).map_or_else(
            || {
                skip(format!(
                    "step {} is about `{label}`, and the step that makes it did not apply",
                    self.step + 1
                ))
            },
            Ok,
        )
    }

    pub(super) fn miss(&self, rule: Option<RuleId>, expected: String, seen: String) -> Halt {
        // A node with `wake` also runs the scenarios of `restart`, whose rule it need not have claimed.
        let binds = |rule: &RuleId| self.machines.values().any(|machine| rule.applies_to(machine.claims));
        let rule_id = rule.filter(|rule| rule.core().is_some() || binds(rule));
        let rule = rule_id.and_then(RuleId::core);
        Ending::Missed(Miss { step: self.step, rule, rule_id, expected, seen }).into()
    }

    pub(super) fn await_event(&mut self, step: &Await) -> Flow {
        let (event, label) = step.event().map_err(|_| Halt::Inapplicable)?;
        let is_altered = self.altered.contains(label);
        self.altered.extend(step.label.clone().filter(|_| is_altered));
        // Later steps may rely on the time that it lets pass, even where it proves nothing.
        let is_optional = step.optional || is_altered;
        let &Named { machine, travels, .. } = if is_optional {
            self.ledger.named(label).ok_or(Halt::Inapplicable)?
        } else {
            self.subject(label)?
        };
        let nth = self.optional(machine, &step.nth)?.map(|nth| nth.max(1));
        let wanted = Wanted { step, event, label, nth, since: self.now };
        let within =
            self.optional(machine, &step.within)?.map_or_else(|| self.ample(&wanted, travels), Millis);
        if let Some((attempts, nth)) = self.attempts(&wanted).zip(nth)
            && nth <= attempts.count
            && attempts.get(nth).is_none()
        {
            return skip(format!("step {} looks back over more than {REMEMBERED} attempts", self.step + 1));
        }

        self.pass_time(self.now + within + self.total_slack(), |world| world.find(&wanted).is_some())?;
        let Some(found) = self.find(&wanted) else {
            let expected = format!("{} within {within}", wanted.phrase());
            return if is_optional {
                Ok(())
            } else {
                Err(self.miss(step.rule_id(), expected, self.history(label)))
            };
        };
        if let Some((message, nth)) = self.ledger.message(label).zip(found.attempt) {
            self.ledger[message].attempts(event == Awaited::Offer).mark_matched(nth);
        }
        if let Some((label, notice)) = step.label.as_ref().zip(found.notice) {
            let machine = self.ledger[notice].first_machine().unwrap_or(machine);
            self.ledger.name(label, Named { machine, travels, message: Some(notice), receipt: None });
        }
        self.marks.extend(step.mark.iter().chain(&step.label).map(|mark| (mark.clone(), found.at)));
        Ok(())
    }

    fn attempts(&self, wanted: &Wanted) -> Option<&Attempts> {
        let record = &self.ledger[self.ledger.message(wanted.label)?];
        match wanted.event {
            Awaited::Offer => Some(&record.offers),
            Awaited::Carry => Some(&record.carries),
            _ => None,
        }
    }

    fn find(&self, wanted: &Wanted) -> Option<Found> {
        let (step, named) = (wanted.step, self.ledger.named(wanted.label)?);
        let record = named.message.map(|message| &self.ledger[message]);
        let (mut attempt, mut notice) = (None, None);
        let at = match wanted.event {
            Awaited::Offer | Awaited::Carry => {
                let attempts = self.attempts(wanted)?;
                attempt = wanted.nth.or_else(|| attempts.next(step.outcome, wanted.since));
                attempts.time_of(attempt?, step.outcome)?
            }
            Awaited::Receipt => named.receipt.as_ref()?.1,
            Awaited::Filed => record?.filed?,
            Awaited::Reached => record?.reached?,
            Awaited::Expired => {
                record?.expiries.iter().find(|it| step.reason.is_none_or(|why| why == it.0))?.1
            }
            Awaited::Stale => record?.stale?,
            Awaited::Bounce => {
                let made =
                    record?.bounces.iter().find(|it| step.undelivered.is_none_or(|why| why == it.0))?;
                notice = Some(made.2);
                made.1
            }
            Awaited::Notice => {
                let made = record?.notices.iter().find(|it| step.says.is_none_or(|says| says == it.0))?;
                notice = Some(made.2);
                made.1
            }
        };
        Some(Found { at, attempt, notice })
    }

    /// Longer than a lawful node takes, for a message at the head of its lane.
    fn ample(&self, wanted: &Wanted, travels: bool) -> Millis {
        let network = self.network.conditions();
        let hops = Millis((network.latency + network.jitter).0.saturating_mul(4));
        let in_transit = if travels { self.post.timeout + hops } else { hops };
        let round = self.largest(|params| params.last_retry_ms + params.slack_ms) + in_transit;
        let attempts = self.machines.values().map(|machine| machine.params.wake_attempts).max();
        let rounds = attempts.max(wanted.nth).unwrap_or_default().saturating_add(2);
        let may_outwait_pacing = wanted.event == Awaited::Bounce
            || (wanted.event == Awaited::Expired && wanted.step.reason != Some(ExpiryReason::Failed));
        let deadline =
            self.sends.get(wanted.label).and_then(|send| self.optional(0, &send.expires_in).ok()?);
        let deadline = deadline.filter(|_| matches!(wanted.event, Awaited::Stale | Awaited::Bounce));
        let lifetimes = self.largest(|params| {
            let spans = [
                (true, params.local_wake_lifetime_ms),
                (travels, params.remote_wake_lifetime_ms),
                (travels && may_outwait_pacing, params.offline_ceiling_ms),
                (wanted.event == Awaited::Notice, params.idle_subscription_lifetime_ms),
            ];
            spans.into_iter().filter(|span| span.0).fold(Millis::ZERO, |sum, span| sum + span.1)
        });
        let setback = self.machines.values().map(|machine| machine.clock.setback(self.now)).max();
        lifetimes
            + Millis(deadline.unwrap_or_default())
            + Millis(round.0.saturating_mul(rounds))
            + setback.unwrap_or_default()
    }

    /// What has become of a message, for someone who expected something else.
    pub(super) fn history(&self, label: &Label) -> String {
        let named = self.ledger.named(label);
        let Some(message) = self.ledger.message(label) else {
            return match named.and_then(|named| named.receipt.as_ref()) {
                None => format!("`{label}` has no receipt"),
                Some((receipt, _)) => {
                    let reason = receipt.reason.as_ref().map(|reason| format!(" as `{reason}`"));
                    format!("`{label}` was rejected{}", reason.unwrap_or_default())
                }
            };
        };
        let record = &self.ledger[message];
        let mut facts = Vec::new();
        for (machine, id) in self.machines.keys().enumerate() {
            facts.push(format!("{} on {id}", word(&self.ledger.standing(message, machine))));
        }
        for (name, attempts) in [("offers", &record.offers), ("carries", &record.carries)] {
            if let Some(last) = attempts.get(attempts.count) {
                let answer = last.answer.map_or("no answer".into(), |(outcome, _)| word(&outcome));
                facts.push(format!("{name}: {}, the last at {} ({answer})", attempts.count, last.began));
            }
        }
        facts.extend(record.expiries.iter().map(|(reason, at)| format!("expired as `{reason}` at {at}")));
        facts.extend(record.notices.iter().take(3).map(|(says, at, _)| format!("notice `{says}` at {at}")));
        facts.extend(record.bounces.iter().take(3).map(|(why, at, _)| format!("bounce `{why}` at {at}")));
        format!("at {}, `{label}` is {}", self.now, facts.join("; "))
    }
}

impl Wanted<'_> {
    fn phrase(&self) -> String {
        let Self { step, label, .. } = self;
        let detail =
            |joint: &str, word: Option<String>| word.map(|it| format!(" {joint} `{it}`")).unwrap_or_default();
        match self.event {
            Awaited::Offer | Awaited::Carry => {
                let (article, noun) =
                    if self.event == Awaited::Offer { ("an", "offer") } else { ("a", "carry") };
                let which = self.nth.map_or(format!("{article} {noun}"), |nth| format!("{noun} {nth}"));
                format!("{which} of `{label}`{}", detail("answered", step.outcome.as_ref().map(word)))
            }
            Awaited::Receipt => format!("a receipt for `{label}`"),
            Awaited::Filed => format!("`{label}` is filed by its machine"),
            Awaited::Reached => format!("`{label}` reaches its session"),
            Awaited::Expired => format!("`{label}` expires{}", detail("as", step.reason.as_ref().map(word))),
            Awaited::Stale => format!("`{label}` goes stale"),
            Awaited::Bounce => {
                format!("a bounce of `{label}`{}", detail("as", step.undelivered.as_ref().map(word)))
            }
            Awaited::Notice => {
                format!("a notice about `{label}`{}", detail("that says", step.says.as_ref().map(word)))
            }
        }
    }
}
