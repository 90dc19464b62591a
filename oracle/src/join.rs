//! Compares what different machines said of the same message id.

use std::collections::{BTreeMap, HashMap};

use inbox_protocol::open::{MachineId, MessageId, MessageState, RuleId};

use crate::{
    breach::{Breach, Check, breach},
    checks::{compare_fields, compare_text, shared_id},
    model::{Life, Model, Origin, Tracked},
    verdict::Finding,
};

type Machines<'a> = BTreeMap<&'a MachineId, &'a Model>;

pub(crate) fn compare(machines: &Machines) -> Vec<Finding> {
    if machines.len() < 2 {
        return Vec::new();
    }
    let shared = shared_ids(machines);
    // Arrivals are matched by id, which means nothing once machines share one.
    if shared.is_empty() { wrong_arrivals(machines) } else { shared }
}

fn shared_ids(machines: &Machines) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut made: HashMap<&MessageId, (&Model, &Tracked)> = HashMap::new();
    for machine in machines.values() {
        for sent in machine.ledger.tracked() {
            if sent.origin == Origin::CarriedIn || !sent.judged {
                continue;
            }
            match made.insert(&sent.message.message_id, (machine, sent)) {
                Some((other, first)) if other.id != machine.id => {
                    let breach = shared_id(machine, &format!("machine {}", other.id));
                    findings.push(finding(breach, machine, sent, first));
                }
                _ => {}
            }
        }
    }
    findings
}

fn wrong_arrivals(machines: &Machines) -> Vec<Finding> {
    let mut findings = Vec::new();
    for sender in machines.values() {
        for sent in sender.ledger.tracked() {
            let receiver =
                machines.get(&sent.message.machine).filter(|r| r.id != sender.id && r.life != Life::Broken);
            if let Some(receiver) = receiver.filter(|_| sent.judged)
                && let Err(breach) = check_arrival(sent, receiver)
                && sender.is_bound_by(breach.rule)
                && receiver.is_bound_by(breach.rule)
            {
                let arrived = receiver.ledger.find_tracked(&sent.message.message_id);
                findings.push(finding(breach, receiver, arrived.unwrap_or(sent), sent));
            }
        }
    }
    findings
}

/// In a recording, the hub and the transport are under test too.
fn check_arrival(sent: &Tracked, receiver: &Model) -> Check {
    match receiver.ledger.find_tracked(&sent.message.message_id) {
        Some(arrived) if arrived.judged && sent.origin != Origin::Notice => {
            compare_text(&sent.message, &arrived.message)?;
            compare_fields(&sent.message, &arrived.message, false)
        }
        None if sent.state == MessageState::Carried => breach(
            RuleId::Carry2,
            "`filed` only for a message that the receiving machine has stored",
            format!("the sender was answered `filed`, and the trace of {} has no such filing", receiver.id),
        ),
        _ => Ok(()),
    }
}

fn finding(breach: Breach, machine: &Model, at: &Tracked, other: &Tracked) -> Finding {
    let Breach { rule, expected, seen, .. } = breach;
    let history = vec![other.trail.first.clone()];
    let message_id = Some(at.message.message_id.clone());
    let at = if std::ptr::eq(at, other) { at.trail.last() } else { &at.trail.first };
    Finding {
        rule,
        machine: machine.id.clone(),
        message_id,
        expected,
        seen,
        at: at.clone(),
        history,
        overdue: None,
    }
}
