//! WIRE-1: replies are well-formed, and calls are paired.

use inbox_protocol::open::{Call, Feature, InputKind, Output, Profile, Ready, Receipt, RuleId};
use rangemap::RangeInclusiveSet;

use crate::{
    breach::Breach,
    findings::Findings,
    model::{Fact, Model},
};

/// The calls of one process. Ranges, so that a month of probes with consecutive numbers takes no room.
#[derive(Default)]
pub(super) struct Wire {
    made: RangeInclusiveSet<u64>,
    answered: RangeInclusiveSet<u64>,
}

impl Wire {
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        match *fact {
            Fact::NoReply { error, previous } => {
                let breach = Breach::new(RuleId::Wire1, "one well-formed reply", error.problem.clone());
                findings.of_broken_node(model, breach, vec![previous.clone()]);
            }
            Fact::Starting(ready) => {
                *self = Self::default();
                check_ready(model, findings, ready);
            }
            Fact::Replied { input, outputs } => {
                findings.credit(RuleId::Wire1);
                check_answers(model, findings, input, outputs);
            }
            Fact::Call { len: 0, .. } => findings.of_wire(model, "one or more messages in an offer", "none"),
            Fact::Call { call, .. } if call > Call::MAX || self.made.contains(&call.0) => {
                let expected = "a call number under 2^53 that this process has not used";
                findings.of_wire(model, expected, format!("call {call}"));
            }
            Fact::Call { call, .. } => self.made.insert(call.0..=call.0),
            Fact::Receipt { open, .. } => self.answered.insert(open.call.0..=open.call.0),
            Fact::UnaskedReceipt { call, receipt, cut_off } => {
                self.unasked(model, findings, call, receipt, cut_off)
            }
            _ => {}
        }
    }

    fn unasked(&self, model: &Model, findings: &mut Findings, call: Call, receipt: &Receipt, cut_off: bool) {
        let breach = if self.answered.contains(&call.0) {
            Breach::new(rule_for_ids(model), format!("one receipt for call {call}"), "a second one")
        } else if cut_off && model.has(Profile::Durable) {
            Breach::new(
                RuleId::Dur1,
                "no receipt for a request that a kill cut off",
                format!("one for call {call}"),
            )
        } else {
            return findings.of_wire(model, ONLY_ANSWERS, format!("`receipt` for call {call}, unasked"));
        };
        findings.of_machine(model, breach, receipt.message_id.as_ref(), Vec::new());
    }
}

const ONLY_ANSWERS: &str = "answers only to what was asked";

fn check_ready(model: &Model, findings: &mut Findings, ready: Option<&Ready>) {
    let Some(ready) = ready else {
        return findings.of_wire(model, "`ready` as the first output of the process", "it is not there");
    };
    if let Err(error) = ready.validate() {
        findings.of_wire(model, "a valid `ready`", error.to_string());
    } else if let Some(before) = model.claims {
        if !before.profiles().eq(ready.claims().profiles()) {
            findings.of_wire(model, "the same profiles after a restart", "`ready` declares others");
        // A recording can span an upgrade, which adds features.
        } else if !before.features().all(|feature| ready.claims().has(feature)) {
            findings.of_wire(model, "the same features after a restart", "`ready` declares fewer");
        }
    }
}

/// The reply holds the one answer that its input needs in it, and no other.
fn check_answers(model: &Model, findings: &mut Findings, input: &InputKind, outputs: &[Output]) {
    let cancels = model.has(Feature::Cancel);
    let mut owed = match input {
        InputKind::Init(_) => Some(("ready", None)),
        InputKind::File { call, .. } => Some(("file_result", Some(*call))),
        InputKind::Read { call, .. } | InputKind::ReadOne { call, .. } => Some(("mail", Some(*call))),
        InputKind::Inspect { call } => Some(("state", Some(*call))),
        InputKind::Cancel { call, .. } if cancels => Some(("cancel_result", Some(*call))),
        _ => None,
    };
    let named = |(name, call): (&str, Option<Call>)| match call {
        Some(call) => format!("`{name}` for call {call}"),
        None => format!("`{name}`"),
    };
    for output in outputs {
        let answer = match output {
            Output::Ready(_) => ("ready", None),
            Output::FileResult { call, .. } => ("file_result", Some(*call)),
            Output::Mail { call, .. } => ("mail", Some(*call)),
            Output::State { call, .. } => ("state", Some(*call)),
            Output::CancelResult { call, .. } if cancels => ("cancel_result", Some(*call)),
            _ => continue,
        };
        if owed.take_if(|owed| *owed == answer).is_none() {
            return findings.of_wire(model, ONLY_ANSWERS, format!("{}, unasked", named(answer)));
        }
    }
    if let Some(owed) = owed {
        findings.of_wire(model, format!("{} in this reply", named(owed)), "it is not there");
    } else if matches!(input, InputKind::Inspect { .. }) && outputs.len() > 1 {
        let breach = Breach::new(RuleId::Read1, "`inspect` changes nothing", "its reply has other outputs");
        findings.of_machine(model, breach, None, Vec::new());
    }
}

/// The rule that asks for ids to be present and unique.
pub(super) fn rule_for_ids(model: &Model) -> RuleId {
    if model.has(Feature::Receipts) { RuleId::Ac6 } else { RuleId::Wire1 }
}

/// The breach in having made an id that the `other` machine has made too.
pub(crate) fn shared_id(model: &Model, other: &str) -> Breach {
    let seen = format!("{other} gave the same id to another message");
    Breach::new(rule_for_ids(model), "an id that is unique across machines", seen)
}
