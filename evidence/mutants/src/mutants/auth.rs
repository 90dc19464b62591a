//! AUTH-1.

use inbox_protocol::open::{InputKind, Kind, Rule::*};
use serde_json::Value;

use super::{Mutant, breaks, helpers::*};
use crate::flaw::Flaw;

pub fn all() -> Vec<Mutant> {
    vec![
        breaks(Auth1, "allowed-callers-send-user-turns").flaw(Flaw::AllowedCallersSendUserTurns),
        breaks(Auth1, "anyone-names-any-session-in-from").flaw(Flaw::FromIsNotAuthorised),
        breaks(Auth1, "revoked-caller-learns-of-its-key").flaw(Flaw::ChecksKeyBeforeCaller),
        breaks(Auth1, "trusts-mail-that-is-carried-in").flaw(Flaw::TrustsCarriedMail),
        breaks(Auth1, "arrival-takes-an-allowed-callers-user-turn").instead(|node, input| {
            let caller =
                if let InputKind::File { message, .. } = input { message.caller.clone() } else { None };
            node.take_in_believing(input, |session| {
                if let Some(caller) = caller.clone().filter(|caller| session.allow.contains(caller)) {
                    session.owner = caller;
                }
            });
        }),
        breaks(Auth1, "refuses-a-strangers-notice").or(Idle4).flaw(Flaw::AuthorisesNotices),
        breaks(Auth1, "never-revokes-a-caller").before(|node, input| {
            if let InputKind::Session(session) = input
                && let Some(known) = node.sessions.get(&session.session_id)
            {
                session.allow.extend_from_slice(&known.allow);
                session.allow.sort();
                session.allow.dedup();
            }
        }),
        breaks(Auth1, "sessions-share-their-allowed-callers").instead(|node, input| {
            let everyone: Vec<_> = node.sessions.values().flat_map(|session| session.allow.clone()).collect();
            node.take_in_believing(input, |session| session.allow = everyone.clone());
        }),
        breaks(Auth1, "checks-from-only-with-a-subscription").before(|node, input| {
            let known = field(input, "from").as_str().is_some_and(|id| node.sessions.contains_key(id));
            if known && field(input, "notify_when_idle") != true && field(input, KEY).is_null() {
                set_field(input, "from", Value::Null);
            }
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
        breaks(Auth1, "revoking-a-caller-drops-its-mail").or(Msg4).after(|node, input| {
            let Some(id) = session_in(input).map(|session| &session.session_id) else { return };
            let mut places = node.queued_for(id);
            places.retain(|place| {
                let message = &node.disk.mailbox[place].message;
                message.kind == Kind::Message && !node.admits(id, message.caller.as_ref(), message.kind)
            });
            node.lose(places);
        }),
    ]
}
