//! Mutants that the generator is never tuned against. They show whether a gain on the others is general.

use inbox_protocol::{
    CarryOutcome, FileOutcome, InputKind, MessageState, OfferOutcome, Output, Rule::*, SessionState,
};

use super::{Mutant, Origin, breaks, handles::*};

pub fn all() -> Vec<Mutant> {
    let mutants = [
        breaks(Queue2, "unreachable-sends-mail-to-the-back").instead(|node, input| {
            let places = node.take_answer(input);
            if hub_said(input) == Some(CarryOutcome::Unreachable) {
                node.requeue(places);
            }
        }),
        breaks(Ac5, "read-frees-the-key").after(|node, _| {
            for message in mail(&mut node.outputs).flatten() {
                node.disk.keys.retain(|used| used.receipt.message_id.as_ref() != Some(&message.message_id));
            }
        }),
        breaks(Auth1, "arrival-takes-an-allowed-callers-user-turn").instead(|node, input| {
            let caller =
                if let InputKind::File { message, .. } = input { message.caller.clone() } else { None };
            node.take_in_believing(input, |session| {
                if let Some(caller) = caller.clone().filter(|caller| session.allow.contains(caller)) {
                    session.owner = caller;
                }
            });
        }),
        breaks(Wake2, "read-ends-the-wait-of-a-user-turn").after(|node, input| {
            if let InputKind::Read { session_id, .. } = input {
                node.end_retry_waits(&node.local(session_id));
            }
        }),
        breaks(Wake3, "busy-door-begins-the-lifetime-again").instead(|node, input| {
            let places = node.take_answer(input);
            if door_said(input) == Some(OfferOutcome::Busy) {
                node.edit(places, |letter| letter.first_failure = None);
            }
        }),
        breaks(Dur2, "unknown-marks-only-the-head-of-a-batch").batching().instead(|node, input| {
            let places = node.take_answer(input);
            if door_said(input) == Some(OfferOutcome::Unknown) {
                node.edit(places.into_iter().skip(1), |letter| letter.state = MessageState::Waiting);
            }
        }),
        breaks(Carry2, "refuses-a-user-turn-that-meets-a-draft").instead(|node, input| match *input {
            InputKind::File { call, ref message } if node.draft_blocks(&message.session_id, message.kind) => {
                node.outputs.push(Output::FileResult { call, outcome: FileOutcome::Refused, detail: None });
            }
            _ => node.take_in(input),
        }),
        breaks(Off4, "new-mail-begins-the-ceiling-again").after(|node, _| {
            if let Some(place) = node.just_filed() {
                let machine = node.disk.letters[&place].message.machine.clone();
                node.mail_for(&machine).for_each(|letter| letter.offline_since = None);
            }
        }),
        breaks(Idle2, "unconfirmed-offer-drops-its-subscription").or(Idle1).after(|node, _| {
            for letter in node.disk.letters.values().filter(|l| l.state == MessageState::Unconfirmed) {
                node.disk.subscriptions.retain(|held| held.message_id != letter.message.message_id);
            }
        }),
        breaks(Turn1, "resuming-a-session-clears-its-draft").before(|node, input| {
            if let InputKind::Session(session) = input
                && session.state != SessionState::Ended
                && node.is(&session.session_id, SessionState::Ended)
            {
                session.draft = false;
            }
        }),
    ];
    mutants.into_iter().map(|mutant| Mutant { origin: Origin::HeldOut, ..mutant }).collect()
}
