//! OFF-1 to OFF-5.

use inbox_protocol::open::{
    CarryOutcome, ExpiryReason, InputKind, Millis, Output, Param, RefusedBy, Rule::*,
};

use super::{Mutant, breaks, helpers::*};
use crate::{
    flaw::Flaw,
    node::{Engine, disk::StoredMessage},
};

pub fn all() -> Vec<Mutant> {
    [pacing(), returning(), ceiling()].into_iter().flatten().collect()
}

fn pacing() -> Vec<Mutant> {
    vec![
        breaks(Off1, "offline-peer-uses-up-the-retries").seen_in_the_field().flaw(Flaw::CountsOffline),
        breaks(Off1, "record-counts-offline-answers").instead(|node, input| {
            if hub_said(input) == Some(CarryOutcome::Offline) {
                let places = node.answered_by(input).map(|attempt| attempt.places().to_vec());
                node.edit(places.unwrap_or_default(), |stored| stored.failures += 1);
            }
            node.take_in(input);
        }),
        breaks(Off2, "each-message-probes-by-itself").seen_in_the_field().flaw(Flaw::EachMessageProbes),
        breaks(Off2, "new-mail-adds-a-probe").after(|node, _| {
            if let Some(place) = node.just_filed() {
                let machine = node.disk.mailbox[&place].message.machine.clone();
                node.disk
                    .peers
                    .entry(machine)
                    .and_modify(|peer| (peer.last_began, peer.last_ended) = (None, None));
            }
        }),
        breaks(Off2, "restart-adds-a-probe").at_start(|node| {
            node.disk.peers.values_mut().for_each(|peer| (peer.last_began, peer.last_ended) = (None, None));
        }),
        breaks(Off2, "restart-puts-off-the-probe")
            .at_start(|node| node.disk.peers.values_mut().for_each(|peer| peer.last_ended = Some(node.now))),
        breaks(Off2, "probes-a-millisecond-early").instead(|node, input| {
            let to = node.destination(input);
            node.take_in(input);
            if let Some(peer) = to.and_then(|to| node.disk.peers.get_mut(&to.machine)) {
                (peer.last_began, peer.last_ended) = (None, Some(node.now - Millis(1)));
            }
        }),
        breaks(Off2, "probes-while-a-probe-is-open").flaw(Flaw::OverlapsProbes),
        breaks(Off2, "one-machines-answer-ends-the-pacing-of-all").after(|node, input| {
            if hub_said(input) == Some(CarryOutcome::Filed) {
                node.disk.peers.values_mut().for_each(|peer| peer.paced = false);
            }
        }),
        breaks(Off2, "expiry-of-one-message-ends-the-pacing").instead(|node, input| {
            let to = node.destination(input);
            node.take_in(input);
            let expired = node.outputs.iter().any(|output| matches!(output, Output::Expired { .. }));
            if let Some(to) = to.filter(|_| expired) {
                node.disk.peers.entry(to.machine).and_modify(|peer| peer.paced = false);
            }
        }),
        breaks(Off2, "any-arrival-ends-all-pacing").after(|node, input| {
            if matches!(input, InputKind::File { .. }) {
                node.disk.peers.values_mut().for_each(|peer| peer.paced = false);
            }
        }),
    ]
}

fn returning() -> Vec<Mutant> {
    vec![
        breaks(Off3, "mail-trickles-out-when-the-peer-returns").seen_in_the_field().instead(|node, input| {
            let (now, gap) = (node.now, node.params.last_retry_ms);
            on_return(node, input, |stored, _| {
                // Each keeps the rhythm that it would have had if it probed by itself.
                stored.retry_at = Some(now + (gap - Millis(now.since(stored.filed_at).0 % gap.0)));
            });
        }),
        breaks(Off3, "return-releases-only-the-probes-session").instead(|node, input| {
            let later = node.now + node.params.last_retry_ms;
            on_return(node, input, |stored, same_session| {
                if !same_session {
                    stored.retry_at = Some(later);
                }
            });
        }),
        breaks(Off3, "machines-refusal-does-not-end-pacing").instead(|node, input| {
            let paced = node.destination(input).filter(|to| node.peer(&to.machine).paced);
            node.take_in(input);
            if let Some(to) = paced.filter(|_| hub_said(input) == Some(CarryOutcome::Refused)) {
                node.disk.peers.entry(to.machine).and_modify(|peer| peer.paced = true);
            }
        }),
        breaks(Wake2, "return-ends-the-retry-waits").or(Off3).instead(|node, input| {
            let probe = node.answered_by(input).and_then(|attempt| attempt.places().first());
            let probe =
                probe.and_then(|place| node.disk.mailbox.get(place)).map(|it| it.message.message_id.clone());
            on_return(node, input, |stored, _| {
                if Some(&stored.message.message_id) != probe.as_ref() {
                    stored.retry_at = None;
                }
            });
        }),
    ]
}

fn ceiling() -> Vec<Mutant> {
    vec![
        breaks(Off4, "mail-for-a-retired-machine-waits-for-ever")
            .seen_in_the_field()
            .skewing(Param::OfflineCeiling, i64::MAX),
        breaks(Off4, "ceiling-is-a-millisecond-high").pure().skewing(Param::OfflineCeiling, 1),
        breaks(Off4, "ceiling-is-a-millisecond-low").skewing(Param::OfflineCeiling, -1),
        breaks(Off4, "restart-begins-the-ceiling-again").at_start(begin_ceiling_again),
        breaks(Off4, "unreachable-begins-the-ceiling-again").after(|node, input| {
            if hub_said(input) == Some(CarryOutcome::Unreachable) {
                begin_ceiling_again(node);
            }
        }),
        breaks(Off4, "hubs-refusal-begins-the-ceiling-again").after(|node, input| {
            if matches!(input, InputKind::CarryResult { by: Some(RefusedBy::Hub), .. }) {
                begin_ceiling_again(node);
            }
        }),
        breaks(Off4, "new-mail-begins-the-ceiling-again").after(|node, _| {
            if let Some(place) = node.just_filed() {
                let machine = node.disk.mailbox[&place].message.machine.clone();
                node.mail_for(&machine).for_each(|stored| stored.offline_since = None);
            }
        }),
        breaks(Off4, "ceiling-runs-on-after-the-machine-answered").instead(|node, input| {
            let since: Vec<_> = node.disk.waiting().map(|(place, it)| (place, it.offline_since)).collect();
            node.take_in(input);
            for (place, since) in since {
                node.edit([place], |stored| stored.offline_since = since.or(stored.offline_since));
            }
        }),
        breaks(Off4, "ceiling-begins-again-only-once").instead(|node, input| {
            let (mail, peers) = (node.disk.mailbox.clone(), node.disk.peers.clone());
            let ends_an_outage = hub_said(input) == Some(CarryOutcome::Refused)
                && peers.values().any(|peer| peer.offline_since.is_some());
            node.take_in(input);
            if ends_an_outage && !node.first_time("outage") {
                for (place, before) in mail {
                    node.edit([place], |stored| stored.offline_since = before.offline_since);
                }
                for (machine, peer) in &mut node.disk.peers {
                    peer.offline_since = peers.get(machine).and_then(|before| before.offline_since);
                }
            }
        }),
        breaks(Off4, "ceiling-runs-on-behind-the-probe").instead(|node, input| {
            let behind = node.disk.waiting().filter(|(_, it)| !it.in_attempt);
            let since: Vec<_> = behind.map(|(place, it)| (place, it.offline_since)).collect();
            node.take_in(input);
            for (place, since) in since {
                node.edit([place], |stored| stored.offline_since = since.or(stored.offline_since));
            }
        }),
        breaks(Off4, "ceiling-runs-from-the-filing").before(|node, input| {
            if let Some(to) =
                node.destination(input).filter(|_| hub_said(input) == Some(CarryOutcome::Offline))
            {
                node.mail_for(&to.machine)
                    .for_each(|it| it.offline_since = it.offline_since.or(Some(it.filed_at)));
            }
        }),
        breaks(Off4, "only-the-probe-waits-through-an-answer").instead(|node, input| {
            let probes = node.take_answer(input);
            if hub_said(input) == Some(CarryOutcome::Offline) {
                let mut others = node.waiting_where(|stored| stored.offline_since == Some(node.now));
                others.retain(|place| !probes.contains(place));
                node.edit(others, |stored| stored.offline_since = None);
            }
        }),
        breaks(Off5, "expires-offline-mail-by-a-timer").flaw(Flaw::ExpiresOfflineMailByTimer),
        breaks(Off5, "sender-that-was-down-expires-mail-without-asking").seen_in_the_field().at_start(
            |node| {
                let overdue =
                    node.waiting_where(|stored| node.ceiling_time(stored).is_some_and(|at| at <= node.now));
                overdue.into_iter().for_each(|place| node.expire(place, ExpiryReason::Offline));
            },
        ),
    ]
}

/// Takes `input` in. If that ends a machine's pacing, `edit` gets each message that waits for the machine,
/// and whether it is for the same session as the probe.
fn on_return(node: &mut Engine, input: &InputKind, edit: impl Fn(&mut StoredMessage, bool)) {
    let paced = node.destination(input).filter(|to| node.peer(&to.machine).paced);
    node.take_in(input);
    if let Some(to) = paced.filter(|to| !node.peer(&to.machine).paced) {
        node.mail_for(&to.machine).for_each(|stored| edit(stored, stored.is_for(&to)));
    }
}

fn begin_ceiling_again(node: &mut Engine) {
    node.disk.waiting_mut().for_each(|stored| stored.offline_since = None);
    node.disk.peers.values_mut().for_each(|peer| peer.offline_since = None);
}
