//! Faults of real systems that hide in ids, counts and second occurrences.

use std::{collections::BTreeSet, mem};

use inbox_protocol::open::{InputKind, Profile, Rule::*, SessionState};

use super::{Mutant, breaks, helpers::read_without};

pub fn all() -> Vec<Mutant> {
    let mutants = [
        breaks(Msg1, "gives-an-ended-sessions-mail-to-one-whose-id-begins-the-same").after(|node, input| {
            let Some(request) = node.request_in(input).filter(|_| node.asks_for(input, SessionState::Ended))
            else {
                return;
            };
            let mut running = node.sessions.keys().filter(|id| !node.is(id, SessionState::Ended));
            if let Some(other) = running.find(|id| id.starts_with(&*request.to.session_id)).cloned() {
                node.edit(node.just_filed(), |stored| stored.message.session_id = other.clone());
            }
        }),
        breaks(Msg4, "backlog-of-nine-starves-other-sessions").declaring(&[Profile::Queue]).never_attempts(
            |node, head| node.disk.waiting().take(9).all(|(_, stored)| !std::ptr::eq(stored, head)),
        ),
        breaks(Msg4, "sweep-sees-only-100-sessions").declaring(&[Profile::Queue]).never_attempts(
            |node, head| {
                node.sessions.len() > 100 && {
                    let older = node.disk.waiting().take_while(|(_, stored)| !std::ptr::eq(*stored, head));
                    BTreeSet::from_iter(older.map(|(_, stored)| &stored.message.session_id)).len() >= 100
                }
            },
        ),
        breaks(Read1, "read-stops-at-200").instead(|node, input| {
            let InputKind::Read { session_id, .. } = input else { return node.take_in(input) };
            read_without(node.queued_for(session_id).into_iter().skip(200).collect(), node, input);
        }),
        // The subscriber's machine takes the second notice for a copy of the first.
        breaks(Idle4, "restart-numbers-notices-from-the-start")
            .at_start(|node| node.note("notices", 1_000_000))
            .after(|node, _| {
                let notices = node.recall("notices").unwrap_or_default();
                let messages = mem::replace(&mut node.disk.ids_made, notices);
                node.settle();
                let notices = mem::replace(&mut node.disk.ids_made, messages);
                node.note("notices", notices);
            }),
    ];
    mutants.into_iter().map(Mutant::seen_in_the_field).collect()
}
