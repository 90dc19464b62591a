//! READ-1 and READ-2.

use inbox_protocol::open::{InputKind, MessageState, Rule::*};

use super::{Mutant, breaks, helpers::*};
use crate::flaw::Flaw;

pub fn all() -> Vec<Mutant> {
    vec![
        breaks(Read1, "read-skips-expired-mail").flaw(Flaw::ReadSkipsExpiredMail),
        breaks(Read1, "read-takes-mail-from-an-open-offer").flaw(Flaw::ReadsMailInOpenOffer),
        breaks(Read1, "read-takes-waiting-user-turns").flaw(Flaw::ReadsWaitingUserTurns),
        breaks(Read1, "read-takes-a-remote-namesakes-mail").or(Msg1).flaw(Flaw::ReadsOutgoingMail),
        breaks(Read1, "read-skips-unconfirmed-mail").instead(|node, input| {
            let unconfirmed =
                node.disk.mailbox.iter().filter(|(_, it)| it.state == MessageState::Unconfirmed);
            read_without(unconfirmed.map(|(&place, _)| place).collect(), node, input);
        }),
        breaks(Read1, "read-returns-at-most-three").instead(|node, input| {
            let InputKind::Read { session_id, .. } = input else { return node.take_in(input) };
            read_without(node.queued_for(session_id).into_iter().skip(3).collect(), node, input);
        }),
        breaks(Read1, "read-stops-at-a-waiting-user-turn").flaw(Flaw::ReadStopsAtUserTurn),
        breaks(Read1, "inspect-leaves-out-open-attempts").in_reply(|node, _, reply| {
            for rows in listing(reply) {
                let open =
                    |id| node.disk.waiting().any(|(_, it)| it.in_attempt && it.message.message_id == id);
                rows.retain(|row| !open(row.message_id.clone()));
            }
        }),
        breaks(Read1, "inspect-calls-carried-mail-delivered").in_reply(|_, _, reply| {
            let carried = listing(reply).flatten().filter(|row| row.state == MessageState::Carried);
            carried.for_each(|row| row.state = MessageState::Delivered);
        }),
        breaks(Read1, "inspect-calls-read-mail-waiting").in_reply(|_, _, reply| {
            let read = listing(reply).flatten().filter(|row| row.state == MessageState::Read);
            read.for_each(|row| row.state = MessageState::Waiting);
        }),
        breaks(Read2, "reads-newest-first").flaw(Flaw::ReadsNewestFirst),
        breaks(Read2, "reads-expired-mail-last").after(|node, _| {
            for messages in mail(&mut node.outputs) {
                let rows = &node.disk.finished;
                messages
                    .sort_by_key(|m| rows.iter().any(|r| r.message_id == m.message_id && r.expiry.is_some()));
            }
        }),
    ]
}
