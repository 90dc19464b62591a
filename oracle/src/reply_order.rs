//! Puts a reply's outputs in the order of cause and effect, where the contract lets them come in either.

use std::collections::HashMap;

use inbox_protocol::{Call, InputKind, MessageId, Output, Reason};

/// The outputs as given, but with the output that files a message ahead of the first that uses it,
/// and the receipt for the `decided` request ahead of what its repeats get. Without `inbox`, a receipt's
/// `reason` means nothing.
pub(crate) fn causal<'a>(
    input: &'a InputKind,
    decided: Option<Call>,
    outputs: &'a [Output],
    has_inbox: bool,
) -> Vec<&'a Output> {
    if outputs.len() < 2 {
        return outputs.iter().collect();
    }
    let mut filings = HashMap::new();
    for (index, output) in outputs.iter().enumerate() {
        if let Some(id) = filed_by(input, output, has_inbox) {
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
        causes.sort_by_key(|&cause| (rank(&outputs[cause], &filings).max(cause), is_notice(&outputs[cause])));
        for next in causes.into_iter().chain([index]) {
            if !std::mem::replace(&mut taken[next], true) {
                ordered.push(&outputs[next]);
            }
        }
    }
    ordered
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
fn filed_by<'a>(input: &'a InputKind, output: &'a Output, has_inbox: bool) -> Option<&'a MessageId> {
    match (output, input) {
        (Output::Receipt { receipt, .. }, _)
            if receipt.accepted && !(has_inbox && receipt.reason == Some(Reason::Delivered)) =>
        {
            receipt.message_id.as_ref()
        }
        (Output::FileResult { .. }, InputKind::File { message, .. }) => Some(&message.message_id),
        (Output::Noticed { message_id, .. }, _) => Some(message_id),
        _ => None,
    }
}
