//! Wording that the narrator and [`describe`](crate::describe) share. None of it is escaped yet.

use inbox_protocol::{
    Caller, CarryOutcome, Host, Message, Millis, Params, RefusedBy, Session, SessionState, Timestamp,
    WorldEvent,
};
use serde_json::Value;

use crate::text::{list, quoted, shorten, word};

/// A request, well-formed or not, as in `to b/s1: now "hi" key="k"`. Its text is left out if it `says_nothing`.
pub(crate) fn request(request: &Value, says_nothing: impl Fn(&str) -> bool) -> String {
    let Value::Object(fields) = request else { return format!("as {}", value(request)) };
    let plain = |name| fields.get(name).and_then(Value::as_str).filter(|text| !text.is_empty());
    let mut text = match (plain("machine"), plain("session_id")) {
        (Some(machine), session) => format!("to {}/{}:", word(machine), word(session.unwrap_or("?"))),
        (None, session) => format!("to {}:", word(session.unwrap_or("?"))),
    };
    text.extend(plain("delivery").map(|delivery| format!(" {}", word(delivery))));
    text.extend(plain("text").filter(|body| !says_nothing(body)).map(|body| format!(" {}", quoted(body))));

    let mut rest: Vec<_> = fields.iter().collect();
    // A crate elsewhere in a user's build can make serde_json keep the order of insertion.
    rest.sort_by_key(|&(name, _)| name);
    for (name, field) in rest {
        match name.as_str() {
            "machine" | "session_id" | "delivery" | "text" if plain(name).is_some() => {}
            "idempotency_key" => text += &format!(" key={}", value(field)),
            _ => text += &format!(" {}={}", word(name), value(field)),
        }
    }
    text
}

/// As in `notice(m)` and `bounce(m)`.
pub(crate) fn notice_name(subject: &str, bounces: bool) -> String {
    format!("{}({subject})", if bounces { "bounce" } else { "notice" })
}

/// The features that a message asks for, as in ` (steer, with a deadline)`. The time left is not told, so
/// that repeated carries read alike.
pub(crate) fn marks(message: &Message) -> String {
    let marks = [
        message.steer().then_some("steer"),
        message.expires_in_ms().map(|_| "with a deadline"),
        message.bounce_to().map(|_| "can bounce"),
    ];
    let marks = Vec::from_iter(marks.into_iter().flatten());
    if marks.is_empty() { String::new() } else { format!(" ({})", marks.join(", ")) }
}

pub(crate) fn value(value: &Value) -> String {
    value.as_str().map_or_else(|| shorten(&value.to_string(), 60).into_owned(), quoted)
}

/// As in `s1 idle (turn aborted) with a draft (allows ci)`.
pub(crate) fn session(session: &Session) -> String {
    format!("{} {}", word(&session.session_id), state(session, &[]))
}

/// As in `s1 is busy` and `s1 has ended`. Its callers are told only if they are not those that it `allowed`.
pub(crate) fn session_change(session: &Session, allowed: &[Caller]) -> String {
    let verb = if session.state == SessionState::Ended { "has" } else { "is" };
    format!("{} {verb} {}", word(&session.session_id), state(session, allowed))
}

fn state(session: &Session, allowed: &[Caller]) -> String {
    let mut text = session.state.to_string();
    text.extend(session.turn_end.map(|end| format!(" (turn {end})")));
    text.extend(session.draft.then_some(" with a draft"));
    match session.allow.as_slice() {
        callers if callers == allowed => text,
        [] => text + " (allows only its owner)",
        callers => format!("{text} (allows {})", list(callers.iter().map(|caller| word(caller).into()))),
    }
}

/// Those that are not the defaults, as in `last_retry 5s, wake_attempts 3`.
pub(crate) fn params(params: &Params) -> String {
    let changed = params.changed().map(|(param, value)| match param.as_str().strip_suffix("_ms") {
        Some(name) => format!("{name} {}", Millis(value)),
        None => format!("{param} {value}"),
    });
    if *params == Params::default() { "the defaults".to_owned() } else { list(changed) }
}

pub(crate) fn sessions(sessions: &[Session]) -> String {
    if sessions.is_empty() { "no sessions".to_owned() } else { list(sessions.iter().map(session)) }
}

pub(crate) fn carry_outcome(outcome: CarryOutcome, by: Option<RefusedBy>) -> String {
    by.map_or_else(|| outcome.to_string(), |by| format!("{outcome} by the {by}"))
}

pub(crate) fn clock_step(from: Timestamp, to: Timestamp) -> String {
    if to < from {
        format!("clock steps back {}", from.since(to))
    } else {
        format!("clock steps forward {}", to.since(from))
    }
}

pub(crate) fn world(event: &WorldEvent) -> String {
    let name = |host: &Host| match host {
        Host::Hub => "the hub".to_owned(),
        Host::Machine(machine) => word(machine).into_owned(),
    };
    match event {
        WorldEvent::Label { call, label, .. } => format!("call {call} is labelled {}", word(label)),
        WorldEvent::PowerOff { host } => format!("{} loses power", name(host)),
        WorldEvent::PowerOn { host } => format!("{} has power again", name(host)),
        WorldEvent::Partition { from, to } => format!("link from {} to {} is cut", name(from), name(to)),
        WorldEvent::Repair { from, to } => format!("link from {} to {} is repaired", name(from), name(to)),
        WorldEvent::Note { text } => text.clone(),
    }
}
