//! Puts a reply's outputs in the order of cause and effect, where the contract lets them come in either.

use std::collections::HashMap;

use inbox_protocol::open::{Call, CancelOutcome, Feature, InputKind, MessageId, Output, Reason, Undelivered};

use crate::model::{Model, Urgency};

/// The outputs as given, but with the output that files a message ahead of the first that uses it,
/// and the receipt for the `decided` request ahead of what its repeats get.
pub(super) fn causal<'a>(
    model: &Model,
    input: &'a InputKind,
    decided: Option<Call>,
    outputs: &'a [Output],
) -> Vec<&'a Output> {
    if outputs.len() < 2 {
        return outputs.iter().collect();
    }
    let mut outputs: Vec<&Output> = outputs.iter().collect();
    withdrawal_first(input, &mut outputs);
    let own_offers = own_offers_first(model, &mut outputs);
    let mut filings = HashMap::new();
    for (index, output) in outputs.iter().enumerate() {
        if let Some(id) = filed_by(model, input, output).filter(|id| !own_offers.contains(id)) {
            filings.entry(id).or_insert(index);
        }
    }
    let decision =
        outputs.iter().position(|o| matches!(o, Output::Receipt { call, .. } if Some(*call) == decided));

    let mut taken = vec![false; outputs.len()];
    let mut ordered = Vec::with_capacity(outputs.len());
    for (index, output) in outputs.iter().enumerate() {
        let filing = |id| filings.get(id).copied();
        let mut causes: Vec<usize> = match output {
            Output::Offer { messages, .. } => {
                messages.iter().filter_map(|m| filing(&m.message_id)).chain(decision).collect()
            }
            Output::Carry { message, .. } => filing(&message.message_id).into_iter().collect(),
            Output::Noticed { in_reply_to, .. } => filing(in_reply_to).into_iter().collect(),
            Output::Receipt { .. } => decision.into_iter().collect(),
            _ => Vec::new(),
        };
        // A notice that is moved up takes the filing of its own message with it.
        for position in 0..causes.len() {
            if let Output::Noticed { in_reply_to, .. } = &outputs[causes[position]] {
                causes.extend(filing(in_reply_to));
            }
        }
        causes.sort_by_key(|&cause| (rank(outputs[cause], &filings).max(cause), is_notice(outputs[cause])));
        for next in causes.into_iter().chain([index]) {
            if !std::mem::replace(&mut taken[next], true) {
                ordered.push(outputs[next]);
            }
        }
    }
    ordered
}

/// Moves the answer that withdraws a message ahead of all that may follow from it.
fn withdrawal_first(input: &InputKind, outputs: &mut [&Output]) {
    let InputKind::Cancel { message_id: id, .. } = input else { return };
    let withdraws = |output: &&Output| {
        matches!(
            output,
            Output::CancelResult { outcome: CancelOutcome::Cancelled | CancelOutcome::Unconfirmed, .. }
        )
    };
    let Some(answer) = outputs.iter().position(withdraws) else { return };
    let came_before = |output: &&Output| match output {
        Output::Expired { message_id, .. } | Output::Stale { message_id, .. } => message_id == id,
        Output::Noticed { in_reply_to, undelivered, .. } => {
            in_reply_to == id && *undelivered != Some(Undelivered::Cancelled)
        }
        _ => false,
    };
    let first = outputs[..answer].iter().rposition(came_before).map_or(0, |last| last + 1);
    outputs[first..=answer].rotate_right(1);
}

/// Without `receipts`, no reason tells whether an urgent request was delivered or queued. Its offer in the same
/// reply does, so that goes first. Returns the ids of those messages.
fn own_offers_first<'a>(model: &Model, outputs: &mut [&'a Output]) -> Vec<&'a MessageId> {
    let mut ids = Vec::new();
    if model.has(Feature::Receipts) || !model.judges_requests() {
        return ids;
    }
    for open in model.requests.open.iter().filter(|open| open.offer.is_none()) {
        let Ok(content) = &open.request.content else { continue };
        let accepted = outputs.iter().enumerate().find_map(|(at, output)| match output {
            Output::Receipt { call, receipt } if *call == open.call && receipt.accepted => {
                Some((at, receipt.message_id.as_ref()?))
            }
            _ => None,
        });
        let Some((receipt, id)) = accepted.filter(|_| content.urgency() != Urgency::AfterTurn) else {
            continue;
        };
        // For a session that has ended, the node may queue the message at once and offer it behind other mail.
        let has_ended = model.ledger.find_mailbox(&content.to).is_some_and(|mailbox| mailbox.has_ended());
        let is_own = |output: &&Output| {
            matches!(output, Output::Offer { messages, .. }
                if messages.iter().any(|it| it.message_id == *id) && (messages.len() == 1 || !has_ended))
        };
        if let Some(offer) = outputs.iter().position(is_own).filter(|_| !ids.contains(&id)) {
            ids.push(id);
            if receipt < offer {
                outputs[receipt..=offer].rotate_right(1);
            }
        }
    }
    ids
}

/// The position before which a notice cannot be judged: that of its message's filing.
fn rank(output: &Output, filings: &HashMap<&MessageId, usize>) -> usize {
    match output {
        Output::Noticed { in_reply_to, .. } => filings.get(in_reply_to).copied().unwrap_or(0),
        _ => 0,
    }
}

fn is_notice(output: &Output) -> bool {
    matches!(output, Output::Noticed { .. })
}

/// The message that `output` files as waiting. A `delivered` receipt rightly follows its offer.
fn filed_by<'a>(model: &Model, input: &'a InputKind, output: &'a Output) -> Option<&'a MessageId> {
    match (output, input) {
        (Output::Receipt { receipt, .. }, _)
            if receipt.accepted
                && !(model.has(Feature::Receipts) && receipt.reason == Some(Reason::Delivered)) =>
        {
            receipt.message_id.as_ref()
        }
        (Output::FileResult { .. }, InputKind::File { message, .. }) => Some(&message.message_id),
        (Output::Noticed { message_id, .. }, _) => Some(message_id),
        _ => None,
    }
}
