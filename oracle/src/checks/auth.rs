//! AUTH-1 for mail that is carried in. For a request it is one of the checks that `inbox` goes through.

use inbox_protocol::open::RuleId;

use crate::{
    breach::breach,
    findings::Findings,
    model::{Fact, Ground, Model},
};

pub(super) fn observe(fact: &Fact, model: &Model, findings: &mut Findings) {
    match *fact {
        Fact::Refused { ground: Some(Ground::Forbidden), .. } => findings.credit(RuleId::Auth1),
        Fact::CarriedIn { message, ground: Some(Ground::Forbidden) } => {
            let to = &model.ledger.mailbox_of(message).address;
            let expected = format!("`refused`: its caller may not send that to {to}");
            findings.of_message(model, message, breach(RuleId::Auth1, expected, "`filed`"));
        }
        _ => {}
    }
}
