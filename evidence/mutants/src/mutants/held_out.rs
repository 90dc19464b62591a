//! Mutants that the generator is never tuned against. They show whether a gain on the others is general.

use inbox_protocol::open::{InputKind, Notice, OfferOutcome, Output, Rule::*, SessionState};

use super::{Mutant, Origin, breaks, helpers::*};
use crate::{flaw::Flaw, node::disk::StoredMessage};

pub fn all() -> Vec<Mutant> {
    let mutants = [
        breaks(Queue1, "failed-offer-forgets-a-turn-that-began-meanwhile").instead(|node, input| {
            let door = node.answered_by(input).and_then(|attempt| attempt.door()).cloned();
            let busy = door.filter(|id| node.is(id, SessionState::Busy));
            node.take_in(input);
            if let Some(id) = busy.filter(|_| door_said(input) == Some(OfferOutcome::Failed)) {
                node.sessions.entry(id).and_modify(|session| session.state = SessionState::Idle);
            }
        }),
        breaks(Req2, "user-turns-behind-a-draft-take-no-room").flaw(Flaw::BlockedUserTurnsTakeNoRoom),
        // The age of a key from the future wraps round, and so looks greater than any retention.
        breaks(Ac5, "step-back-frees-the-keys-of-finished-mail").before(|node, _| {
            let waits = |place| node.disk.mailbox.get(&place).is_some_and(StoredMessage::waits);
            node.disk.keys.retain(|used| used.at <= node.now || used.place.is_some_and(waits));
        }),
        breaks(Auth1, "remote-mail-names-any-session-in-from").instead(|node, input| {
            let remote = node.request_in(input).is_some_and(|request| request.to.machine != node.machine);
            match input {
                InputKind::Inject { caller, .. } if remote => {
                    node.take_in_believing(input, |session| session.allow.push(caller.clone()));
                }
                _ => node.take_in(input),
            }
        }),
        breaks(Wake2, "first-wait-of-a-downgrade-runs-from-the-request").instead(|node, input| {
            let undecided = node.answered_by(input).and_then(|attempt| attempt.undecided());
            let asked = undecided.map(|open| (open.message.message_id.clone(), open.arrival.1));
            node.take_in(input);
            if let Some((id, at)) = asked {
                let early = Some(at + node.wait(1));
                let own = node.disk.waiting_mut().filter(|stored| stored.message.message_id == id);
                own.for_each(|stored| stored.retry_at = stored.retry_at.min(early));
            }
        }),
        breaks(Read1, "read-stops-at-a-waiting-user-turn").flaw(Flaw::ReadStopsAtUserTurn),
        breaks(Dur2, "stores-only-the-last-open-offer").at_start(|node| {
            let offers = node.disk.open.iter().filter(|(_, attempt)| attempt.door().is_some());
            let overwritten = offers.rev().skip(1).filter(|(_, attempt)| attempt.undecided().is_none());
            for call in overwritten.map(|&(call, _)| call).collect::<Vec<_>>() {
                node.disk.close(call);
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
        breaks(Idle2, "says-ended-when-a-local-namesake-ends").after(|node, input| {
            let Some(ended) = session_in(input).filter(|session| session.state == SessionState::Ended) else {
                return;
            };
            for held in &mut node.disk.subscriptions {
                if held.receiver.session_id == ended.session_id {
                    held.outcome.get_or_insert(Notice::Ended);
                }
            }
        }),
        breaks(Turn1, "retry-overlooks-a-draft").flaw(Flaw::RetriesIgnoreDraft),
    ];
    mutants.into_iter().map(|mutant| Mutant { origin: Origin::HeldOut, ..mutant }).collect()
}
