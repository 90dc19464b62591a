//! Where checks put what they find: breaches with their evidence, and credit for the rules that were kept.
//!
//! One fault should give one finding. So a message or request that has broken a MUST is judged no further, a
//! SHOULD is reported once for each message, and the pacing of a machine once.

use std::collections::BTreeSet;

use inbox_protocol::open::{Level, MachineId, MessageId, RuleId};

use crate::{
    attribution,
    breach::{Breach, Check},
    coverage::Coverage,
    model::{Doubts, Life, MessageRef, Model, OpenRequest, Subject, Trail},
    verdict::{Evidence, Finding},
};

#[derive(Default)]
pub(crate) struct Findings {
    /// Of the current event.
    found: Vec<Finding>,
    credits: Vec<RuleId>,
    /// Whether a check has failed in the current event, be it reported or not.
    any_failed: bool,
    /// Of the current fact.
    doubts: Option<Doubts>,
    warned: BTreeSet<(MessageRef, RuleId)>,
    badly_paced: BTreeSet<MachineId>,
}

impl Findings {
    /// Counts `rule` as kept, where a node without it would have done otherwise. An event in which any check
    /// fails earns nothing, since it may break this rule under another's name.
    pub fn credit(&mut self, rule: RuleId) {
        self.credits.push(rule);
    }

    /// The same, for what was done with a message that is still judged.
    pub fn credit_for(&mut self, model: &Model, message: MessageRef, rule: RuleId) {
        if model.ledger[message].judged {
            self.credit(rule);
        }
    }

    /// Records a breach of WIRE-1 after which nothing is known of the node's state.
    pub fn of_wire(&mut self, model: &Model, expected: impl Into<String>, seen: impl Into<String>) {
        self.of_broken_node(model, Breach::new(RuleId::Wire1, expected, seen), Vec::new());
    }

    pub fn of_broken_node(&mut self, model: &Model, breach: Breach, history: Vec<Evidence>) {
        if model.life != Life::Broken && !std::mem::replace(&mut self.doubts().broken, true) {
            self.of_machine(model, breach, None, history);
        }
    }

    /// Records a breach that concerns no message that the model holds.
    pub fn of_machine(
        &mut self,
        model: &Model,
        Breach { rule, expected, seen, overdue }: Breach,
        message_id: Option<&MessageId>,
        mut history: Vec<Evidence>,
    ) {
        if !self.binds(model, rule) {
            return;
        }
        if let Some(oldest) = history.iter().map(|evidence| evidence.index).min() {
            history.extend(model.disruptions().filter(|it| it.index > oldest).cloned());
        }
        history.retain(|evidence| evidence.index < model.current.index);
        history.sort_by_key(|evidence| evidence.index);
        history.dedup_by_key(|evidence| evidence.index);
        let (machine, message_id, at) = (model.id.clone(), message_id.cloned(), model.current.clone());
        self.doubts().found = true;
        self.found.push(Finding {
            rule,
            machine,
            message_id,
            expected,
            seen,
            at,
            history,
            overdue: overdue.map(|it| *it),
        });
    }

    /// Records the outcome of a check on a message.
    pub fn of_message(&mut self, model: &Model, message: MessageRef, check: Check) {
        if let Err(breach) = check {
            self.with_trail(model, message, &model.ledger[message].trail, breach);
        }
    }

    /// Records a breach in the order of two messages, of which neither is judged further.
    pub fn of_pair(&mut self, model: &Model, [blamed, other]: [MessageRef; 2], breach: Breach) {
        let mut trail = model.ledger[blamed].trail.clone();
        trail.push(&model.ledger[other].trail.first);
        self.with_trail(model, blamed, &trail, breach);
        self.doubts().messages.push(other);
        self.doubts().pair = Some([blamed, other]);
    }

    fn with_trail(&mut self, model: &Model, message: MessageRef, trail: &Trail, breach: Breach) {
        if !self.binds(model, breach.rule)
            || !model.ledger[message].judged
            || self.doubts().messages.contains(&message)
        {
            return;
        }
        if breach.is_must() {
            self.doubts().messages.push(message);
        } else if !self.warned.insert((message, breach.rule)) {
            return;
        }
        let breach = attribution::deeper_cause(model, message, trail, breach);
        let history = trail.events().chain(model.context_of(message)).cloned().collect();
        self.of_machine(model, breach, Some(&model.ledger[message].message.message_id), history);
    }

    /// Records the outcome of a check on a request.
    pub fn of_request(&mut self, model: &Model, open: &OpenRequest, check: Check) {
        let Err(breach) = check else { return };
        let failed_already = self.doubts().request.is_some_and(|rule| rule.level() == Level::Must);
        if self.binds(model, breach.rule) && open.judged && !failed_already {
            self.doubts().request = Some(breach.rule);
            let history = open.trail.iter().chain(model.context_of_request(&open.request)).cloned().collect();
            self.of_machine(model, breach, open.offer.as_ref().map(|offer| &offer.message_id), history);
        }
    }

    pub fn of_subject(&mut self, model: &Model, subject: Subject, check: Check) {
        match subject {
            Subject::Message(message) => self.of_message(model, message, check),
            Subject::Request(open, _) => self.of_request(model, open, check),
        }
    }

    /// Records a breach of OFF-2. Pacing is about a machine, so its mail is still judged by the other rules.
    pub fn of_pacing(&mut self, model: &Model, to: &MachineId, message: Option<MessageRef>, breach: Breach) {
        self.any_failed = true;
        if let Some(notice) = message
            && let Some(cause) = attribution::cause(attribution::Symptom::OffSchedule, model, notice)
        {
            self.of_message(model, notice, Err(Breach { rule: cause.rule, ..breach }));
        } else if self.badly_paced.insert(to.clone()) {
            let events = |it: MessageRef| model.ledger[it].trail.events().chain(model.context_of(it));
            let history = message.into_iter().flat_map(events).cloned().collect();
            self.of_machine(model, breach, message.map(|it| &model.ledger[it].message.message_id), history);
        }
    }

    pub fn paces_badly(&self, to: &MachineId) -> bool {
        self.badly_paced.contains(to)
    }

    /// Whether a failed check of `rule` counts against this node.
    fn binds(&mut self, model: &Model, rule: RuleId) -> bool {
        let binds = model.is_bound_by(rule);
        self.any_failed |= binds;
        binds
    }

    fn doubts(&mut self) -> &mut Doubts {
        self.doubts.get_or_insert_default()
    }

    pub fn take_doubts(&mut self) -> Option<Doubts> {
        self.doubts.take()
    }

    pub fn end_event(&mut self, model: &Model, coverage: &mut Coverage) -> Vec<Finding> {
        let earned = !std::mem::take(&mut self.any_failed);
        for rule in self.credits.drain(..).filter(|&rule| earned && model.is_bound_by(rule)) {
            coverage.count(rule, 1);
        }
        self.found.iter().for_each(|finding| coverage.count(finding.rule, 1));
        std::mem::take(&mut self.found)
    }
}
