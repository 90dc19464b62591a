//! FROM-1: a message names the session that sent it, and no other.

use inbox_protocol::open::{Kind, RuleId};

use crate::{
    breach::same_feature_field,
    findings::Findings,
    model::{Fact, Model},
};

pub(super) fn observe(fact: &Fact, model: &Model, findings: &mut Findings) {
    let Fact::Handover { subject, given, .. } = *fact else { return };
    let taken = subject.taken(model);
    let sender = taken.sender();
    // What another machine sent may be no address, and is then passed on as it came or left out.
    let passed_on = sender.is_none() && taken.unknown.get("from") == given.unknown.get("from");
    if taken.kind == Kind::Notice || passed_on {
        return;
    }
    if sender.is_some() {
        findings.credit(RuleId::From1);
    }
    findings.of_subject(
        model,
        subject,
        same_feature_field(RuleId::From1, "from", sender, given, given.sender()),
    );
}
