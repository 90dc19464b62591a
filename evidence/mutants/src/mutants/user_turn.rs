//! TURN-1 and TURN-2.

use inbox_protocol::open::{ExpiryReason, InputKind, Kind, OfferOutcome, Rule::*, SessionState};

use super::{Mutant, breaks, helpers::*};
use crate::flaw::Flaw;

pub fn all() -> Vec<Mutant> {
    vec![
        breaks(Turn1, "restart-forgets-drafts").at_start(|node| {
            if !node.disk.mailbox.is_empty() {
                node.sessions.values_mut().for_each(|session| session.draft = false);
            }
        }),
        breaks(Turn1, "learns-nothing-from-the-answer-draft")
            .instead(|node, input| node.learn_nothing_from(OfferOutcome::Draft, input)),
        breaks(Turn1, "end-of-a-turn-clears-the-draft").before(|node, input| {
            if let InputKind::Session(session) = input {
                session.draft &=
                    session.state != SessionState::Idle || !node.is(&session.session_id, SessionState::Busy);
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
        breaks(Turn1, "now-overlooks-a-draft")
            .instead(|node, input| node.take_in_believing(input, |session| session.draft = false)),
        breaks(Turn1, "retry-overlooks-a-draft").flaw(Flaw::RetriesIgnoreDraft),
        breaks(Turn1, "draft-holds-up-all-mail").flaw(Flaw::DraftBlocksAllMail),
        breaks(Turn1, "waiting-user-turn-holds-up-mail-behind-it").flaw(Flaw::UserTurnsShareTheLane),
        breaks(Turn1, "counts-the-answer-draft").or(Turn2).or(Wake1).flaw(Flaw::CountsDraft),
        breaks(Turn1, "gives-up-on-a-draft-after-a-lifetime").or(Wake3).before(|node, _| {
            let stale = node.waiting_where(|stored| {
                stored.message.machine == node.machine
                    && node.draft_blocks(&stored.message.session_id, stored.message.kind)
                    && node.now.since(stored.filed_at) >= node.params.local_wake_lifetime_ms
                    && !stored.in_attempt
            });
            stale.into_iter().for_each(|place| node.expire(place, ExpiryReason::Failed));
        }),
        breaks(Turn2, "batches-user-turns").batching().flaw(Flaw::BatchesUserTurns),
        breaks(Turn2, "emptied-composer-releases-nothing-until-a-turn-ends").before(|node, input| {
            let Some(session) = session_in(input) else { return };
            if node.draft_blocks(&session.session_id, Kind::UserTurn) && !session.draft {
                let places = node.queued_for(&session.session_id);
                node.edit(places, |stored| stored.held = stored.message.kind == Kind::UserTurn);
            }
        }),
    ]
}
