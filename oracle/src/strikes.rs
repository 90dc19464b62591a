//! `disk`: DISK-1 to DISK-3 ask that the other rules still hold after a strike. So this stands in front of their
//! checks. It takes out of an event what a strike allows, and names what they then find after the strike.

use std::{collections::BTreeMap, sync::Arc};

use inbox_protocol::open::{
    DiskFault, Event, EventKind, Feature, IdempotencyStatus, InputKind, Level, MessageId, Output, Reason,
    RuleId,
};
use serde_json::Value;

use crate::{
    coverage::Coverage,
    machine::Machine,
    model::{Model, Tracked},
    verdict::{Evidence, Finding},
};

/// The strikes at one machine.
pub(crate) struct Strikes {
    reads_receipts: bool,
    last: Option<Strike>,
    /// The events that the checks saw in another form, by place.
    originals: BTreeMap<usize, Arc<Event>>,
}

struct Strike {
    rule: RuleId,
    evidence: Evidence,
    detail: String,
    /// A request that may or may not have counted, until its repeat tells.
    in_doubt: Option<Value>,
    /// Whether the next event can be the reply that was given on a full disk.
    is_full: bool,
    /// Whether the node has since shown mail that it could have lost.
    is_tested: bool,
}

impl Strikes {
    /// None, unless `event` is the start of a node with `disk`.
    pub(crate) fn if_declared(event: &Event) -> Option<Self> {
        let EventKind::Exchange { reply, .. } = &event.kind else { return None };
        let Output::Ready(ready) = reply.outputs.first()? else { return None };
        let reads_receipts = ready.has(Feature::Receipts);
        ready.has(Feature::Disk).then(|| Self { reads_receipts, last: None, originals: BTreeMap::new() })
    }

    pub(crate) fn judge(
        &mut self,
        evidence: Evidence,
        machine: &mut Machine,
        coverage: &mut Coverage,
    ) -> Vec<Finding> {
        let Some(admitted) = self.admit(evidence, machine.model(), coverage) else { return Vec::new() };
        machine.observe(admitted, coverage).into_iter().map(|finding| self.blame(finding, coverage)).collect()
    }

    /// The event as the checks are to see it, if at all.
    fn admit(&mut self, evidence: Evidence, model: &Model, coverage: &mut Coverage) -> Option<Evidence> {
        let (input, reply) = match &evidence.event.kind {
            EventKind::Strike { fault, request, detail, .. } => {
                let is_full = *fault == DiskFault::FullDisk;
                let rule = match request {
                    None => RuleId::Disk1,
                    Some(_) if is_full => RuleId::Disk3,
                    Some(_) => RuleId::Disk2,
                };
                let (detail, in_doubt) = (detail.clone(), request.clone());
                self.last = Some(Strike { rule, evidence, detail, in_doubt, is_full, is_tested: false });
                return None;
            }
            EventKind::Exchange { input, reply, .. } => (input, reply),
            _ => return Some(evidence),
        };
        let Some(strike) = &mut self.last else { return Some(evidence) };
        // A power cut between two inputs cannot lose mail that comes after it.
        let was_at_risk = |id: &MessageId| {
            let is_older = |it: &Tracked| it.trail.first.index < strike.evidence.index;
            strike.rule != RuleId::Disk1 || model.ledger.find_tracked(id).is_some_and(is_older)
        };
        let shows_mail = |output: &Output| match output {
            Output::State { messages, .. } => messages.iter().any(|it| was_at_risk(&it.message_id)),
            Output::Offer { messages, .. } => messages.iter().any(|it| was_at_risk(&it.message_id)),
            Output::Carry { message, .. } => was_at_risk(&message.message_id),
            _ => false,
        };
        if !strike.is_tested && reply.outputs.iter().any(shows_mail) {
            strike.is_tested = true;
            coverage.count(strike.rule, 1);
        }

        let is_full = std::mem::take(&mut strike.is_full);
        let InputKind::Inject { request, .. } = &input.kind else { return Some(evidence) };
        let Some(request) = strike.in_doubt.take_if(|in_doubt| in_doubt == request) else {
            return Some(evidence);
        };
        let mut event = Event::clone(&evidence.event);
        if let EventKind::Exchange { input, reply, .. } = &mut event.kind
            && let Some(at) = reply.outputs.iter().position(|output| matches!(output, Output::Receipt { .. }))
            && let Output::Receipt { receipt, .. } = &mut reply.outputs[at]
        {
            let has_cause = !self.reads_receipts || receipt.reason == Some(Reason::StorageError);
            if is_full && !receipt.accepted && has_cause {
                (input.kind, strike.in_doubt) = (InputKind::Tick, Some(request));
                reply.outputs.remove(at);
            } else if !is_full && receipt.idempotency_status == Some(IdempotencyStatus::SkippedDuplicate) {
                receipt.idempotency_status = Some(IdempotencyStatus::New);
            }
        }
        self.originals.insert(evidence.index, evidence.event);
        Some(Evidence { index: evidence.index, event: Arc::new(event) })
    }

    /// Charges a breach of a MUST to the last strike, and gives it the events as they really were.
    fn blame(&self, mut finding: Finding, coverage: &mut Coverage) -> Finding {
        for evidence in finding.history.iter_mut().chain([&mut finding.at]) {
            if let Some(original) = self.originals.get(&evidence.index) {
                evidence.event = Arc::clone(original);
            }
        }
        if let Some(strike) = self.last.as_ref().filter(|_| finding.rule.level() == Level::Must) {
            finding.seen = format!("after {}: {}", strike.detail, finding.seen);
            (finding.rule, finding.overdue) = (strike.rule, None);
            let at = finding.history.partition_point(|earlier| earlier.index < strike.evidence.index);
            finding.history.insert(at, strike.evidence.clone());
            coverage.count(strike.rule, 1);
        }
        finding
    }
}
