//! Nodes that claim something and do not implement it at all. No report may call a rule that one lacks passed.

use inbox_protocol::open::{CarryOutcome, InputKind, Millis, OfferOutcome, Rule, Rule::*, Timestamp};

use super::{Mutant, breaks, helpers::*};
use crate::node::{Engine, disk::Disk};

pub fn all() -> Vec<Mutant> {
    vec![
        lacks(&[Ac5, Key1], "ignores-keys").before(ignore_key),
        lacks(&[Auth1], "ignores-callers").instead(|node, input| {
            let caller = match input {
                InputKind::Inject { caller, .. } => Some(caller),
                InputKind::File { message, .. } => message.caller.as_ref(),
                _ => None,
            };
            node.take_in_believing(input, |session| session.owner = caller.unwrap_or(&session.owner).clone());
        }),
        lacks(&[Wake1, Wake2, Wake3], "ignores-every-failure").or(Read1).before(|_, input| match input {
            InputKind::OfferResult { outcome, .. } => *outcome = OfferOutcome::Ok,
            InputKind::CarryResult { outcome, by, .. } if *outcome != CarryOutcome::Offline => {
                (*outcome, *by) = (CarryOutcome::Filed, None);
            }
            _ => {}
        }),
        lacks(&[Wake2, Wake3], "never-retries").never_attempts(|_, stored| stored.failures > 0),
        lacks(&[Wake3, Wake4, Off4], "never-expires").at_start(|node| {
            (node.params.wake_attempts, node.params.offline_ceiling_ms) = (u64::MAX, Millis(1 << 60));
        }),
        lacks(&[Clock1], "ignores-steps-of-the-clock")
            .at_start(|node| node.disk.last_seen = Timestamp(i64::MIN))
            .after(|node, _| node.disk.last_seen = Timestamp(i64::MIN)),
        lacks(&[Dur1], "forgets-everything-at-a-restart").at_start(forget_everything),
        lacks(&[Off2], "never-paces").instead(|node, input| {
            let places = node.take_answer(input);
            node.disk.peers.values_mut().for_each(|peer| peer.paced = false);
            if hub_said(input) == Some(CarryOutcome::Offline) {
                let soon = node.now + Millis(node.params.last_retry_ms.0.div_ceil(2));
                node.edit(places, |stored| stored.retry_at = Some(soon));
            }
        }),
        lacks(&[Idle2, Idle1, Idle3], "ignores-subscriptions")
            .after(|node, _| node.disk.subscriptions.clear()),
        lacks(&[Turn1], "ignores-drafts")
            .after(|node, _| node.sessions.values_mut().for_each(|session| session.draft = false)),
    ]
}

fn lacks(rules: &[Rule], name: &str) -> Mutant {
    breaks(rules[0], name).lacking(rules)
}

/// Swaps a valid key for one that no accepted request has had.
pub fn ignore_key(node: &mut Engine, input: &mut InputKind) {
    edit_field(input, KEY, |key| if key.len() > 255 { key.into() } else { node.disk.ids_made.to_string() });
}

/// Its ids stay unique, as random ones would.
pub fn forget_everything(node: &mut Engine) {
    node.disk = Disk { ids_made: node.disk.ids_made, ..Disk::default() };
}
