//! The `expect` step.

use inbox_protocol::{Feature, IdempotencyStatus, Profile, Reason};
use serde_json::{Value, json};

use super::{Flow, Halt, World, applies, if_applicable};
use crate::scenario::{Comparison, Expect, Label, SessionRef, Standing, Subject, word};

/// How many messages an `expect` has a node list, on average at most.
const MESSAGES_PER_EXPECT: usize = 50;

/// What was expected and what was seen, if they differ.
pub(super) type Difference = Option<(String, String)>;

impl World<'_> {
    pub(super) fn expect(&mut self, expect: &Expect) -> Flow {
        let subject = expect.subject().map_err(|_| Halt::Inapplicable)?;
        let holds = |world: &Self| matches!(world.difference(expect, subject), Ok(None));
        if let Some(at_first) = self.difference(expect, subject)?
            && !self.pass_time(self.now + self.total_slack(), holds)?
        {
            let (expected, seen) = self.difference(expect, subject)?.unwrap_or(at_first);
            return Err(self.miss(expect.rule_id(), expected, seen));
        }
        if let Subject::Message(label, _) = subject {
            self.ask_the_node(self.holder(expect, label)?)?;
        }
        Ok(())
    }

    /// The oracle holds the node's own account to the same outputs. That account lists every message, so a
    /// run with many asks for it less often, and its cost stays linear.
    fn ask_the_node(&mut self, index: usize) -> Flow {
        let machine = &mut self.machines[index];
        machine.inspect_debt = machine.inspect_debt.saturating_sub(MESSAGES_PER_EXPECT);
        if machine.inspect_debt > 0 || !machine.has(Profile::Wake) {
            return Ok(());
        }
        machine.inspect_debt = self.ledger.messages();
        if_applicable(self.inspect(index))
    }

    fn difference(&self, expect: &Expect, subject: Subject) -> Flow<Difference> {
        match subject {
            Subject::Receipt(label) => self.receipt_difference(expect, label),
            Subject::Message(label, state) => self.standing_difference(expect, label, state),
            Subject::Session(session, labels) => self.order_difference(session, labels),
            Subject::Cancel(label, outcome) => self.cancel_difference(label, outcome),
            Subject::That(comparison) => self.value_difference(comparison),
        }
    }

    fn holder(&self, expect: &Expect, label: &Label) -> Flow<usize> {
        let taker = self.subject(label)?.machine;
        expect.on.as_ref().map_or(Ok(taker), |on| self.machine(on))
    }

    fn receipt_difference(&self, expect: &Expect, label: &Label) -> Flow<Difference> {
        let named = self.subject(label)?;
        let machine = &self.machines[named.machine];
        let bare;
        let expect = if machine.has(Feature::Receipts) {
            expect
        } else {
            // Only AC-6 says when the receipt of an urgent or repeated request comes.
            applies(!expect.pending || !Feature::PARTS_OF_INBOX.iter().any(|&part| machine.has(part)))?;
            let is_accepted = named.receipt.as_ref().is_none_or(|(receipt, _)| receipt.accepted);
            bare = without_receipts(expect, is_accepted || !machine.has(Feature::Keys));
            &bare
        };
        let receipt = match (&named.receipt, expect.pending) {
            (None, true) => return Ok(None),
            (None, false) => return Ok(Some((format!("a receipt for `{label}`"), "none has come".into()))),
            (Some((receipt, _)), _) => json!(receipt),
        };
        let differs = |expected: String| Ok(Some((expected, format!("the receipt {receipt}"))));
        if expect.pending {
            return differs(format!("no receipt for `{label}` yet"));
        }
        let fields = [
            ("accepted", json!(expect.accepted)),
            ("queued", json!(expect.queued)),
            ("downgraded", json!(expect.downgraded)),
            ("delivery_requested", json!(expect.delivery_requested)),
            ("delivery_effective", json!(expect.delivery_effective)),
            ("reason", json!(expect.reason)),
            ("idempotency_status", json!(expect.idempotency_status)),
        ];
        let wrong = fields.iter().filter(|(name, wanted)| *wanted != Value::Null && receipt[name] != *wanted);
        let wrong: Vec<_> = wrong.map(|(name, wanted)| format!("{name}: {wanted}")).collect();
        if !wrong.is_empty() {
            return differs(format!("the receipt for `{label}` has {}", wrong.join(", ")));
        }
        for (other, is_same, which) in
            [(&expect.same_as, true, "the"), (&expect.other_than, false, "another")]
        {
            if let Some(other) = other
                && (named.message.is_some() && named.message == self.subject(other)?.message) != is_same
            {
                let joint = if is_same { "of" } else { "than" };
                return differs(format!("the receipt for `{label}` names {which} message {joint} `{other}`"));
            }
        }
        Ok(None)
    }

    fn standing_difference(&self, expect: &Expect, label: &Label, wanted: Standing) -> Flow<Difference> {
        let (machine, message) = (self.holder(expect, label)?, self.ledger.message(label));
        let standing = message.map_or(Standing::Absent, |message| self.ledger.standing(message, machine));
        Ok((standing != wanted).then(|| {
            (format!("`{label}` is {} on {}", word(&wanted), self.machines[machine].id), self.history(label))
        }))
    }

    fn order_difference(&self, session: &SessionRef, labels: &[Label]) -> Flow<Difference> {
        let at = self.session_at(session)?;
        let is_meant = |label: &Label| !self.altered.contains(label);
        let labels = &Vec::from_iter(labels.iter().filter(|label| is_meant(label)).cloned());
        let wanted = labels.iter().map(|label| Ok(self.subject(label)?.message)).collect::<Flow<Vec<_>>>()?;
        let all = self.ledger.mailbox(at.machine, self.address(at)).into_iter().flat_map(|it| &it.reached);
        let (reached, names): (Vec<_>, Vec<_>) = all
            .filter_map(|&message| {
                Some((Some(message), self.ledger[message].label.clone().filter(is_meant)?))
            })
            .unzip();
        let list = |labels: &[Label]| labels.iter().map(Label::as_str).collect::<Vec<_>>().join(", ");
        Ok((reached != wanted).then(|| {
            let expected = format!("[{}] has reached {}, in this order", list(labels), self.address(at));
            (expected, format!("[{}]", list(&names)))
        }))
    }

    fn value_difference(&self, comparison: &Comparison) -> Flow<Difference> {
        let scope = self.scope(0);
        let holds = comparison.holds(&scope).ok_or(Halt::Inapplicable)?;
        let [left, right] =
            [&comparison.left, &comparison.right].map(|side| side.value(&scope).unwrap_or_default());
        Ok((!holds).then(|| (comparison.to_string(), format!("{left} on the left and {right} on the right"))))
    }
}

/// What `expect` says of `accepted` and `message_id`. Without `receipts`, AC-5 lets a node refuse a repeat.
fn without_receipts(expect: &Expect, must_accept_repeat: bool) -> Expect {
    use Reason::{Delivered, DowngradedBusy, DowngradedRemote, DowngradedUnavailable, Queued, Unconfirmed};
    let is_repeat =
        expect.same_as.is_some() || expect.idempotency_status == Some(IdempotencyStatus::SkippedDuplicate);
    if is_repeat && !must_accept_repeat {
        return Expect::default();
    }
    let accepting = [Delivered, Unconfirmed, Queued, DowngradedBusy, DowngradedRemote, DowngradedUnavailable];
    Expect {
        accepted: expect.accepted.or(expect.reason.as_ref().map(|reason| accepting.contains(reason))),
        pending: expect.pending,
        same_as: expect.same_as.clone(),
        other_than: expect.other_than.clone(),
        ..Expect::default()
    }
}
