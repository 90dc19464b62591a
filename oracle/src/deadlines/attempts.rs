//! When the next offer, carry or probe is due.

use inbox_protocol::open::{Level, MachineId, Profile};

use super::agenda::Due;
use crate::model::{Lane, LaneKey, Mailbox, Model, Pacing, Peer, Stamp};

type ByLevel = [(Level, Option<Due>); 2];

pub(super) fn of_lane(model: &Model, mailbox: &Mailbox, key: &LaneKey, lane: &Lane) -> ByLevel {
    let due = if model.is_shut(mailbox, key) { None } else { by_order_and_waits(model, mailbox, key, lane) };
    if lane.may_be_held {
        return [(Level::Must, None), (Level::Should, due)];
    }
    let sooner =
        due.and_then(|due| after_step_back(model, due, model.ledger[due.message].retry?.failed.stamp));
    [(Level::Must, due), (Level::Should, sooner)]
}

pub(super) fn of_probe(model: &Model, to: &MachineId) -> ByLevel {
    let peer = model.ledger.peers.get(to).filter(|peer| peer.pacing != Pacing::Off && peer.open_carries == 0);
    let due = peer.and_then(|peer| next_probe(model, peer));
    let sooner = peer.zip(due).and_then(|(peer, due)| probe_after_step_back(model, peer, due));
    [(Level::Must, due), (Level::Should, sooner)]
}

/// When the lane's next attempt is due, if nothing but order and retry waits stands in its way.
fn by_order_and_waits(model: &Model, mailbox: &Mailbox, key: &LaneKey, lane: &Lane) -> Option<Due> {
    let head = model.ledger.ready_head(lane)?;
    let unplaced = *key == LaneKey::Unplaced;
    if model.has(Profile::Queue) {
        // An unplaced notice may be ahead of, or behind, the head of any lane.
        let is_older = |other: &LaneKey| mailbox.head(other).is_some_and(|other| other < head);
        let blocked =
            if unplaced { mailbox.lanes.keys().any(is_older) } else { is_older(&LaneKey::Unplaced) };
        return (!blocked)
            .then(|| Due { message: head, at: model.ledger[head].retry.map(|retry| retry.due) });
    }
    // Any order is lawful, so any message of the lane may be the one that the rest wait behind.
    if mailbox.doubtful {
        return None;
    }
    let last_wait = if unplaced {
        mailbox.lanes.values().filter_map(|lane| lane.retries.last()).max()
    } else {
        lane.retries.last()
    };
    Some(last_wait.map_or(Due { message: head, at: None }, |&(at, message)| Due { message, at: Some(at) }))
}

fn next_probe(model: &Model, peer: &Peer) -> Option<Due> {
    let message = peer.waiting.first().copied().filter(|&oldest| model.ledger[oldest].is_binding())?;
    let mut at = Some(peer.next_probe(model.params.last_retry_ms));
    if peer.pacing == Pacing::Either {
        // If the pacing has ended, retry waits are back in force.
        let mailboxes = peer.mailboxes.iter().map(|&mailbox| &model.ledger[mailbox]);
        let lanes = mailboxes.flat_map(|it| {
            it.lanes.iter().filter_map(|(key, lane)| by_order_and_waits(model, it, key, lane))
        });
        at = at.max(lanes.map(|due| due.at).min()?);
    }
    Some(Due { message, at })
}

/// CLOCK-1: the earlier deadline for a wait that began at `since`, if the clock has stepped back.
fn after_step_back(model: &Model, due: Due, since: Stamp) -> Option<Due> {
    let at = Some(model.limit_after_step_back(since)?);
    (at < due.at).then_some(Due { at, ..due })
}

/// CLOCK-1: the earlier deadline for a probe, from a step back or the end of the carry that spanned it.
fn probe_after_step_back(model: &Model, peer: &Peer, due: Due) -> Option<Due> {
    let sooner = after_step_back(model, due, peer.last_began.stamp)?;
    let spanned = model.clock.stepped_back_since(peer.last_ended.stamp).is_none();
    let at = sooner.at.max(spanned.then(|| peer.last_ended.time + model.params.last_retry_ms));
    (at < due.at).then_some(Due { at, ..due })
}
