//! CARRY-1 and CARRY-2.

use inbox_protocol::open::{
    CarryOutcome, FileOutcome, InputKind, MessageState, Millis, Output, Param, Profile, Rule::*, SessionState,
};

use super::{Mutant, breaks, helpers::*};
use crate::{flaw::Flaw, node::Engine};

pub fn all() -> Vec<Mutant> {
    vec![
        breaks(Carry1, "stranger-blocks-the-owners-remote-mail").seen_in_the_field().flaw(Flaw::CallersShareTheLane),
        breaks(Carry1, "opens-one-carry-for-each-machine").flaw(Flaw::OneCarryPerMachine),
        breaks(Carry1, "first-carry-is-a-millisecond-late").after(|node, _| {
            let (here, later) = (node.machine.clone(), node.now + Millis(1));
            node.edit(node.just_filed(), |stored| {
                if stored.message.machine != here {
                    stored.retry_at = Some(later);
                }
            });
        }),
        breaks(Carry1, "takes-unreachable-for-filed").instead(|node, input| {
            for place in node.take_answer(input) {
                if hub_said(input) == Some(CarryOutcome::Unreachable) {
                    node.end_wake(place, MessageState::Carried, false);
                }
            }
        }),
        breaks(Carry1, "drops-mail-that-is-refused").instead(|node, input| {
            let places = node.take_answer(input);
            if hub_said(input) == Some(CarryOutcome::Refused) {
                node.lose(places);
            }
        }),
        breaks(Carry1, "busy-local-namesake-holds-up-a-carry").after(|node, _| {
            let fresh = node.waiting_where(|it| it.message.machine != node.machine && it.failures == 0);
            for place in fresh {
                let busy = node.is(&node.disk.mailbox[&place].message.session_id, SessionState::Busy);
                let until = busy.then(|| node.now + node.params.last_retry_ms);
                node.edit([place], |stored| stored.retry_at = until);
            }
        }),
        breaks(Carry2, "forgets-ids-a-millisecond-early").or(Msg2).forgetful().skewing(Param::FiledIdRetention, -1),
        breaks(Carry2, "restart-forgets-ids").or(Msg2).at_start(|node| node.disk.carried_in.clear()),
        breaks(Carry2, "carrier-node-forgets-an-id-once-delivered")
            .or(Msg2)
            .declaring(&[Profile::Wake, Profile::Carrier])
            .after(|node, _| {
                if let Some(row) = node.disk.finished.last() {
                    node.disk.carried_in.remove(&row.message_id);
                }
            }),
        breaks(Carry2, "checks-an-arrival-before-its-id").flaw(Flaw::ChecksArrivalBeforeItsId),
        breaks(Carry2, "refuses-mail-for-an-ended-session").flaw(Flaw::RefusesMailForEndedSessions),
        breaks(Carry2, "refuses-a-user-turn-that-meets-a-draft").instead(|node, input| match *input {
            InputKind::File { call, ref message } if node.draft_blocks(&message.session_id, message.kind) => {
                node.outputs.push(Output::FileResult { call, outcome: FileOutcome::Refused, detail: None });
            }
            _ => node.take_in(input),
        }),
        breaks(Carry2, "refuses-a-second-copy").instead(|node, input| {
            let known = matches!(input, InputKind::File { message, .. } if node.disk.carried_in.contains_key(&message.message_id));
            node.take_in(input);
            if known {
                answer_file(node, FileOutcome::Refused);
            }
        }),
        breaks(Carry2, "says-filed-for-an-unknown-session").after(|node, input| {
            if matches!(input, InputKind::File { message, .. } if !node.sessions.contains_key(&message.session_id)) {
                answer_file(node, FileOutcome::Filed);
            }
        }),
        breaks(Carry2, "remembers-the-id-of-mail-that-it-refused").after(|node, input| {
            if let InputKind::File { message, .. } = input {
                node.disk.carried_in.entry(message.message_id.clone()).or_insert(node.now);
            }
        }),
        breaks(Carry2, "gives-an-arrival-no-wake").after(|node, input| {
            if matches!(input, InputKind::File { .. }) {
                node.edit(node.just_filed(), |stored| stored.held = true);
            }
        }),
    ]
}

fn answer_file(node: &mut Engine, answer: FileOutcome) {
    if let Some(Output::FileResult { outcome, .. }) = node.outputs.last_mut() {
        *outcome = answer;
    }
}
