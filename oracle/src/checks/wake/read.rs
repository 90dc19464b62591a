//! READ-1 and READ-2: `read` and `inspect` tell the truth.

use inbox_protocol::open::{Expiry, HeldMessage, MessageState, RuleId};

use crate::{
    attribution::{self, Symptom},
    breach::{Breach, Check, breach},
    findings::Findings,
    model::{ExpiryState, Fact, MessageRef, Model, Origin},
};

const NOT_IN_OFFER: &str = "no message that is in an open offer";

pub(super) fn observe(fact: &Fact, model: &Model, findings: &mut Findings) {
    match *fact {
        Fact::UndecidedRead(id) => {
            let breach = Breach::new(RuleId::Read1, NOT_IN_OFFER, "it is returned");
            findings.of_machine(model, breach, Some(id), Vec::new());
        }
        Fact::Read(message) if model.ledger[message].is_readable() => {
            findings.credit_for(model, message, RuleId::Read1)
        }
        Fact::Read(message) => {
            let in_offer = model.ledger[message].open_attempts > 0;
            let expected = if in_offer { NOT_IN_OFFER } else { "no user turn that still waits" };
            findings.of_message(model, message, breach(RuleId::Read1, expected, "`read` returns it"));
        }
        Fact::NotRead(message) => {
            let expected = format!("`read` returns it: it is `{}` and unread", model.ledger[message].state);
            let breach = Breach::new(RuleId::Read1, expected, "it is left out");
            findings.of_message(
                model,
                message,
                Err(attribution::named(Symptom::NotRead, model, message, breach)),
            );
        }
        Fact::Mail { returned, .. } => check_order(model, findings, returned),
        Fact::StrayListed(row) => {
            let seen = format!("{} is listed as `{}`", row.message_id, row.state);
            let breach = Breach::new(RuleId::Read1, "only messages that were filed here", seen);
            findings.of_machine(model, breach, Some(&row.message_id), Vec::new());
        }
        Fact::Row { message, row } => {
            findings.credit_for(model, message, RuleId::Read1);
            findings.of_message(model, message, check_row(model, message, row));
        }
        Fact::ListedTwice(message) => {
            let rule = if model.ledger[message].origin == Origin::CarriedIn {
                RuleId::Carry2
            } else {
                RuleId::Read1
            };
            findings.of_message(model, message, breach(rule, "one copy of it", "`inspect` lists two"));
        }
        Fact::NotListed(message) => {
            let expected = format!("it is held as `{}`", model.ledger[message].state);
            let breach = Breach::new(RuleId::Read1, expected, "`inspect` does not list it");
            findings.of_message(
                model,
                message,
                Err(attribution::named(Symptom::NotListed, model, message, breach)),
            );
        }
        _ => {}
    }
}

fn check_order(model: &Model, findings: &mut Findings, returned: &[MessageRef]) {
    let has_a_place =
        |&it: &MessageRef| model.ledger[it].judged && model.ledger[it].origin != Origin::CutOffRequest;
    let returned: Vec<MessageRef> = returned.iter().copied().filter(has_a_place).collect();
    if returned.len() > 1 {
        findings.credit(RuleId::Read2);
    }
    if let Some(pair) = returned.windows(2).find(|pair| pair[0] > pair[1]) {
        let [later, earlier] = [pair[0], pair[1]].map(|it| &model.ledger[it].message.message_id);
        let check = breach(RuleId::Read2, format!("{earlier} before {later}"), "the other way round");
        findings.of_message(model, pair[0], check);
    }
}

fn check_row(model: &Model, message: MessageRef, row: &HeldMessage) -> Check {
    let tracked = &model.ledger[message];
    let also_true = match (tracked.expiry, tracked.state) {
        (ExpiryState::Unreported(_), MessageState::Expired) => Some(MessageState::Waiting),
        // It expired in an open carry, which was then answered `filed`.
        (ExpiryState::Reported(_), MessageState::Carried) => Some(MessageState::Expired),
        (ExpiryState::Reported(_), MessageState::Expired) if tracked.open_attempts > 0 => {
            Some(MessageState::Waiting)
        }
        _ => None,
    };
    if row.state != tracked.state && Some(row.state) != also_true {
        let let_go = (tracked.state, row.state) == (MessageState::Waiting, MessageState::Carried);
        let breach = Breach::new(
            if let_go { RuleId::Carry1 } else { RuleId::Read1 },
            format!("its state is `{}`", tracked.state),
            format!("`inspect` says `{}`", row.state),
        );
        return Err(attribution::named(Symptom::WrongState, model, message, breach));
    }
    let record = match tracked.expiry {
        ExpiryState::Unreported(_) => return Ok(()),
        ExpiryState::Reported(expiry) => Some(expiry),
        ExpiryState::Alive | ExpiryState::PastCeiling(_) => None,
    };
    if row.expiry != record {
        return breach(RuleId::Wake4, tell(record), format!("`inspect` gives {}", tell(row.expiry)));
    }
    Ok(())
}

fn tell(record: Option<Expiry>) -> String {
    record.map_or_else(
        || "no expiry record".to_owned(),
        |Expiry { at_ms, attempts, reason }| {
            format!("an expiry at {at_ms} as `{reason}`, with {attempts} attempts")
        },
    )
}
