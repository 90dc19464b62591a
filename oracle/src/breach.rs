//! From a failed check to a finding with its evidence.

use std::collections::VecDeque;

use inbox_protocol::{EventKind, Level, MessageId, Rule};

use crate::{
    Evidence, Finding,
    machine::Machine,
    state::{MessageRef, Origin},
};

/// How many of a message's latest events a finding quotes, besides its first.
const RECENT_EVENTS: usize = 4;

/// A failed check.
pub(crate) struct Breach {
    pub rule: Rule,
    pub expected: String,
    pub seen: String,
}

pub(crate) type Check = Result<(), Breach>;

impl Breach {
    pub fn new(rule: Rule, expected: impl Into<String>, seen: impl Into<String>) -> Self {
        Self { rule, expected: expected.into(), seen: seen.into() }
    }

    pub fn is_must(&self) -> bool {
        self.rule.level() == Level::Must
    }
}

/// Fails a check.
pub(crate) fn breach(rule: Rule, expected: impl Into<String>, seen: impl Into<String>) -> Check {
    Err(Breach::new(rule, expected, seen))
}

/// A message's first event and its latest few.
pub(crate) struct Trail {
    pub first: Evidence,
    recent: VecDeque<Evidence>,
}

impl Trail {
    pub fn new(first: Evidence) -> Self {
        Self { first, recent: VecDeque::new() }
    }

    pub fn push(&mut self, evidence: &Evidence) {
        if self.last().index != evidence.index {
            if self.recent.len() == RECENT_EVENTS {
                self.recent.pop_front();
            }
            self.recent.push_back(evidence.clone());
        }
    }

    pub fn last(&self) -> &Evidence {
        self.recent.back().unwrap_or(&self.first)
    }

    pub fn events(&self) -> impl Iterator<Item = Evidence> {
        std::iter::once(&self.first).chain(&self.recent).cloned()
    }
}

impl Machine {
    /// Whether the node declared the rule's profile.
    pub(crate) fn is_bound_by(&self, rule: Rule) -> bool {
        rule.profile().is_none_or(|profile| self.has(profile))
    }

    /// Counts a moment at which the node could have broken `rule`.
    pub(crate) fn exercise(&mut self, rule: Rule) {
        if self.is_bound_by(rule) {
            self.coverage.count(rule);
        }
    }

    /// Records a finding at the current event.
    pub(crate) fn report(
        &mut self,
        breach: Breach,
        message_id: Option<MessageId>,
        mut history: Vec<Evidence>,
    ) {
        if !self.is_bound_by(breach.rule) {
            return;
        }
        if self.coverage.of(breach.rule) == 0 {
            self.coverage.count(breach.rule);
        }
        if let Some(oldest) = history.iter().map(|evidence| evidence.index).min() {
            history.extend(self.disruptions.iter().flatten().filter(|d| d.index > oldest).cloned());
        }
        history.retain(|evidence| evidence.index < self.current.index);
        history.sort_by_key(|evidence| evidence.index);
        history.dedup_by_key(|evidence| evidence.index);
        let Breach { rule, expected, seen } = breach;
        let (machine, at) = (self.id.clone(), self.current.clone());
        self.findings.push(Finding { rule, machine, message_id, expected, seen, at, history });
    }

    /// Records the outcome of a check on a message. After a MUST the message is judged no further, so
    /// that one fault gives one finding.
    pub(crate) fn judge(&mut self, message: MessageRef, check: Check) {
        let Err(mut breach) = check else { return };
        breach.rule = self.rule_for_its_kind(message, breach.rule).unwrap_or(breach.rule);
        let tracked = &self.ledger[message];
        if !tracked.judged || tracked.warned.contains(&breach.rule) || !self.is_bound_by(breach.rule) {
            return;
        }
        if breach.is_must() && breach.rule != Rule::Dur2 && self.last_changed_in_lost_reply(message) {
            breach.rule = Rule::Dur1;
        }
        let id = tracked.message.message_id.clone();
        let history = self.history_of(message);
        if breach.is_must() {
            self.stop_judging(message);
        } else {
            self.ledger[message].warned.push(breach.rule);
        }
        self.report(breach, Some(id), history);
    }

    /// A notice or user turn that is off schedule by its first retry is not being treated like other mail,
    /// which its own rule says more specifically. A later slip is a fault of the schedule itself.
    pub(crate) fn rule_for_its_kind(&self, message: MessageRef, broken: Rule) -> Option<Rule> {
        let tracked = &self.ledger[message];
        let rule = match broken {
            Rule::Wake2 | Rule::Off2 | Rule::Off3 if tracked.origin == Origin::Notice => Rule::Idle4,
            Rule::Wake2 if tracked.is_user_turn() && self.ledger.mailbox_of(message).local => Rule::Turn2,
            _ => return None,
        };
        (tracked.attempts <= 1 && self.is_bound_by(rule)).then_some(rule)
    }

    pub(crate) fn history_of(&self, message: MessageRef) -> Vec<Evidence> {
        let mailbox = self.ledger.mailbox_of(message);
        let peer = self.ledger.peer_of(message);
        let context = mailbox.last_change.iter().chain(peer.and_then(|peer| peer.last_answer.as_ref()));
        self.ledger[message].trail.events().chain(context.cloned()).collect()
    }

    pub(crate) fn stop_judging(&mut self, message: MessageRef) {
        self.ledger[message].judged = false;
        let mailbox = self.ledger[message].mailbox;
        self.ledger[mailbox].doubtful = true;
        self.ledger.changed.insert(mailbox);
    }

    /// Notes that the current event concerns `message`. Checks come first, since they read the trail.
    pub(crate) fn touch(&mut self, message: MessageRef) {
        self.ledger[message].trail.push(&self.current);
    }

    fn last_changed_in_lost_reply(&self, message: MessageRef) -> bool {
        let last = self.ledger[message].trail.last();
        last.index < self.current.index
            && matches!(last.event.kind, EventKind::Exchange { lost: true, .. })
            && self.is_bound_by(Rule::Dur1)
            && self.ledger[message].last_shown < self.started
    }
}

/// The start of a text, quoted, for a finding.
pub(crate) fn excerpt(text: &str) -> String {
    const SHOWN_CHARS: usize = 40;
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// A field's value for a finding.
pub(crate) fn shown(value: Option<&impl std::fmt::Display>) -> String {
    value.map_or_else(|| "missing".to_owned(), |value| format!("`{value}`"))
}
