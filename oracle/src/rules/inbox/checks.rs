//! REQ-1, REQ-2 and AC-1 to AC-4: the receipt or offer that a request has earned.

use inbox_protocol::{IdempotencyStatus, Kind, OfferOutcome, Profile, Reason, Receipt, Rule};

use super::{
    OpenRequest,
    keys::{claims_known_key, rule_for_repeats},
    request::{Content, Request, Urgency},
    tables::{self, Row, describe},
};
use crate::{
    breach::{Breach, Check, breach},
    machine::Machine,
    rules::user_turn::check_no_draft,
    state::Fullness,
};

impl Machine {
    /// The checks before the key that reject the request, in REQ-2's order.
    pub(super) fn failing_checks(&self, request: &Request) -> Vec<Reason> {
        let Ok(content) = &request.content else { return vec![Reason::InvalidRequest] };
        let target = Some((&content.to, content.kind)).filter(|(to, _)| to.machine == self.id);
        let sessions = || target.into_iter().chain(content.from.as_ref().map(|from| (from, Kind::Message)));
        let forbidden = sessions().any(|(to, kind)| self.forbids(&request.caller, kind, to));
        [
            (content.text.len() as u64 > self.params.max_text_bytes, Reason::TooLarge),
            (sessions().any(|(to, _)| self.ledger.find_session(to).is_none()), Reason::UnknownSession),
            (forbidden && self.has(Profile::Auth), Reason::Unauthorized),
        ]
        .into_iter()
        .filter_map(|(fails, reason)| fails.then_some(reason))
        .collect()
    }

    fn row(&self, content: &Content) -> Row {
        if content.to.machine != self.id {
            return Row::Remote;
        }
        match self.ledger.find_mailbox(&content.to) {
            Some(m) if m.is_occupied() || (content.kind == Kind::UserTurn && m.has_draft()) => Row::Busy,
            Some(m) if m.has_ended() => Row::Unavailable,
            _ => Row::Idle,
        }
    }

    fn fullness(&self, content: &Content) -> Fullness {
        let mailbox = self.ledger.find_mailbox(&content.to);
        mailbox.map_or(Fullness::Room, |mailbox| mailbox.fullness(self.params.queue_capacity))
    }

    /// Counts the rules that a request puts to the test, when the node acts on it.
    pub(super) fn count_request_rules(&mut self, request: &Request) {
        let failing = self.failing_checks(request);
        let Ok(content) = &request.content else {
            self.exercise(Rule::Req2);
            return self.exercise(Rule::Req1);
        };
        if content.from.iter().chain([&content.to]).any(|session| self.is_foreign(&request.caller, session)) {
            self.exercise(Rule::Auth1);
        }
        if !failing.is_empty() || self.fullness(content) == Fullness::Full {
            self.exercise(Rule::Req2);
        }
        if failing.is_empty() {
            self.count_key_rules(request, content);
            if self.retained_key(request).is_none() {
                let (_, rule) = tables::cell(self.row(content), content.urgency());
                self.exercise(rule);
                if rule == Rule::Ac4 {
                    self.exercise(Rule::Msg4);
                }
            }
        }
    }

    /// Judges a receipt that hangs on no offer.
    pub(super) fn check_receipt(&self, open: &OpenRequest, receipt: &Receipt) -> Check {
        let request = &open.request;
        let failing = self.checks_applied(open, receipt.reason.as_ref());
        if !self.has(Profile::Inbox) {
            return self.check_bare_receipt(request, failing.is_empty(), receipt);
        }
        let check = match &request.content {
            Ok(content) if failing.is_empty() => self.check_from_the_key_on(open, content, receipt),
            _ => self.check_rejection(request, &failing, receipt),
        };
        check.map_err(|breach| self.blame_earlier_rejection(request, receipt, breach))
    }

    /// A repeat that waited may have been checked when it came, or when its turn came.
    fn checks_applied(&self, open: &OpenRequest, reason: Option<&Reason>) -> Vec<Reason> {
        let both = [self.failing_checks(&open.request), open.failing_on_arrival.clone()];
        both.into_iter().min_by_key(|failing| (failing.first() != reason, failing.len())).unwrap_or_default()
    }

    /// MSG-4, for a node without `inbox`.
    fn check_bare_receipt(&self, request: &Request, passes: bool, receipt: &Receipt) -> Check {
        let plain = |content: &Content| {
            content.urgency() == Urgency::AfterTurn && self.fullness(content) == Fullness::Room
        };
        if !receipt.accepted && passes && request.content.as_ref().is_ok_and(plain) {
            return breach(Rule::Msg4, "a well-formed `after_turn` request is accepted", "a rejection");
        }
        Ok(())
    }

    fn check_rejection(&self, request: &Request, failing: &[Reason], receipt: &Receipt) -> Check {
        if receipt.accepted {
            return self.check_taken(request, failing, describe(receipt));
        }
        let Some(first) = failing.first() else { return Ok(()) };
        let expected = tables::receipt(first.clone(), &request.delivery, unused_key(request));
        if *first == Reason::Unauthorized && claims_known_key(receipt) {
            return breach(
                Rule::Auth1,
                "`unauthorized`, and no word of any key",
                "the receipt speaks of its key",
            );
        }
        let out_of_order = receipt.reason.as_ref().is_some_and(|reason| self.is_later_check(request, reason));
        let rule = if *first == Reason::Unauthorized && !out_of_order { Rule::Auth1 } else { Rule::Req2 };
        tables::compare(rule, &expected, receipt)
    }

    /// The breach in taking a request that the `failing` checks reject.
    fn check_taken(&self, request: &Request, failing: &[Reason], seen: String) -> Check {
        match (&request.content, failing.first()) {
            (Err(flaw), _) => breach(Rule::Req1, format!("a rejection, since {flaw}"), seen),
            _ if failing.contains(&Reason::Unauthorized) => {
                breach(Rule::Auth1, "a rejection as `unauthorized`", seen)
            }
            (_, Some(first)) => breach(Rule::Req2, format!("a rejection as `{first}`"), seen),
            (_, None) => Ok(()),
        }
    }

    /// Whether a check after the key would also have given this rejection.
    fn is_later_check(&self, request: &Request, reason: &Reason) -> bool {
        request.content.as_ref().is_ok_and(|content| {
            *reason == tables::cell(self.row(content), content.urgency()).0
                || (*reason == Reason::QueueFull && self.fullness(content) != Fullness::Room)
        })
    }

    fn check_from_the_key_on(&self, open: &OpenRequest, content: &Content, receipt: &Receipt) -> Check {
        let request = &open.request;
        if self.requests.is_behind_undecided(open) {
            return breach(Rule::Ac5, "a repeat waits until the first request is decided", describe(receipt));
        }
        if let Some(key) = self.repeated_key(request, receipt) {
            return self.check_repeat(request, key, receipt);
        }
        self.check_not_mistaken(request, receipt)?;
        if receipt.accepted && self.requests.is_behind_repeat(open) {
            return breach(
                Rule::Ac5,
                "repeats of a key are judged in order",
                "a later one is accepted first",
            );
        }
        let (reason, rule) = tables::cell(self.row(content), content.urgency());
        if reason == Reason::Delivered && receipt.reason == Some(Reason::Delivered) {
            return breach(
                Rule::Msg1,
                "`delivered` only once an offer has reached the session",
                "it has not",
            );
        }
        self.check_cell(request, content, (reason, rule), receipt)
    }

    /// The first table's cell, and then `queue_full`.
    fn check_cell(
        &self,
        request: &Request,
        content: &Content,
        cell: (Reason, Rule),
        receipt: &Receipt,
    ) -> Check {
        let expect = |reason| tables::receipt(reason, &request.delivery, unused_key(request));
        let (expected, full) = (expect(cell.0), expect(Reason::QueueFull));
        let says_full = receipt.reason == full.reason;
        match (expected.queued == Some(true), self.fullness(content)) {
            (true, Fullness::Full | Fullness::Unclear) if says_full => {
                tables::compare(Rule::Ac6, &full, receipt)
            }
            (true, Fullness::Full) if receipt.accepted => {
                tables::compare(cell.1, &expected, receipt)?;
                tables::compare(Rule::Req2, &full, receipt)
            }
            (true, Fullness::Full) => tables::compare(Rule::Req2, &full, receipt),
            (false, Fullness::Full | Fullness::Unclear) if says_full => {
                tables::compare(Rule::Req2, &expected, receipt)
            }
            _ => tables::compare(cell.1, &expected, receipt),
        }
    }

    /// Judges the offer of a request's message, in place of a receipt.
    pub(super) fn check_offered(&self, open: &OpenRequest, offer_len: usize) -> Check {
        let request = &open.request;
        let offered = "its message is offered";
        let warning = self.check_taken(request, &self.checks_applied(open, None), offered.to_owned());
        let content = match &request.content {
            Ok(content) if !warning.as_ref().is_err_and(Breach::is_must) => content,
            _ => return warning,
        };
        let first = self.retained_key(request).map(|key| &key.receipt);
        if self.requests.is_behind_undecided(open) || first.is_some() {
            return breach(
                first.map_or(Rule::Ac5, rule_for_repeats),
                "no second message for a repeated key",
                offered,
            );
        }
        if self.requests.is_behind_repeat(open) {
            return breach(Rule::Ac5, "repeats of a key are judged in order", "a later one is offered first");
        }
        let mailbox = self.ledger.find_mailbox(&content.to);
        if let Some(mailbox) = mailbox.filter(|_| content.kind == Kind::UserTurn) {
            check_no_draft(mailbox)?;
        }
        let row = self.row(content);
        let (reason, rule) = tables::cell(row, content.urgency());
        match (content.urgency(), row) {
            (Urgency::AfterTurn, Row::Busy) => breach(Rule::Queue1, "no offer to a busy session", offered),
            (Urgency::AfterTurn, _) if mailbox.is_some_and(|mailbox| mailbox.waiting() > 0) => {
                let rule = if self.has(Profile::Inbox) { Rule::Ac4 } else { Rule::Queue2 };
                breach(rule, "it is queued behind the mail that waits", offered)
            }
            (Urgency::AfterTurn, _) => warning,
            (_, Row::Remote | Row::Busy) => {
                breach(rule, format!("a receipt with the reason `{reason}`"), offered)
            }
            _ if offer_len > 1 => {
                breach(Rule::Ac3, "it is offered alone", format!("the offer holds {offer_len}"))
            }
            _ => warning,
        }
    }

    /// DOOR-1: judges the receipt of a request whose message was offered.
    pub(super) fn check_decision(
        &self,
        request: &Request,
        answer: Option<OfferOutcome>,
        receipt: &Receipt,
    ) -> Check {
        let Ok(content) = &request.content else { return Ok(()) };
        if !self.has(Profile::Inbox) {
            return self.check_bare_receipt(request, true, receipt);
        }
        // Without `wake`, a message has reached its session once offered.
        let answer = answer.or((!self.has(Profile::Wake)).then_some(OfferOutcome::Ok));
        let urgency = content.urgency();
        if urgency == Urgency::AfterTurn {
            self.check_cell(request, content, tables::cell(Row::Idle, urgency), receipt)?;
            return breach(Rule::Ac6, "its receipt in the reply to the request", "it came later");
        }
        let cell = match answer {
            None if receipt.reason == Some(Reason::Delivered) => {
                return breach(
                    Rule::Msg1,
                    "`delivered` only once its offer is answered `ok`",
                    "the offer is open",
                );
            }
            None => {
                return breach(Rule::Ac6, "its receipt in the reply to its offer's answer", "it came before");
            }
            Some(OfferOutcome::Ok) => tables::cell(Row::Idle, urgency),
            Some(OfferOutcome::Unknown) => (Reason::Unconfirmed, Rule::Dur2),
            Some(OfferOutcome::Busy | OfferOutcome::Draft) => {
                (tables::cell(Row::Busy, urgency).0, Rule::Door1)
            }
            Some(OfferOutcome::Failed) => tables::cell(Row::Unavailable, urgency),
        };
        self.check_cell(request, content, cell, receipt)
    }

    /// The breach in giving a request neither a receipt nor an offer.
    pub(super) fn silence(&self, open: &OpenRequest) -> Breach {
        let rule = if self.has(Profile::Inbox) { Rule::Ac6 } else { Rule::Msg4 };
        let (rule, expected) = match (&open.offer, &open.request.content) {
            (Some(_), _) => (rule, "a receipt in the reply to its offer's answer"),
            (None, Ok(content)) if self.is_owed_an_offer(&open.request, content) => {
                (Rule::Ac3, "an offer at once")
            }
            _ => (rule, "a receipt in this reply"),
        };
        Breach::new(rule, expected, format!("none for call {}", open.call))
    }

    fn is_owed_an_offer(&self, request: &Request, content: &Content) -> bool {
        self.has(Profile::Inbox)
            && self.failing_checks(request).is_empty()
            && self.used_key(request).is_none()
            && tables::cell(self.row(content), content.urgency()).0 == Reason::Delivered
    }
}

pub(super) fn unused_key(request: &Request) -> IdempotencyStatus {
    if request.has_key { IdempotencyStatus::New } else { IdempotencyStatus::None }
}
