//! Answers, for people. Whatever a sender chose is escaped, so that a terminal only displays it.

use inbox_protocol::{
    Address, CancelOutcome, Expiry, IdempotencyStatus, Message, Millis, Receipt, Session, escape,
};

use crate::{
    bodies::*,
    time::{date, now},
};

/// `text` with its line breaks and tabs kept, and `indent` before each line.
pub(super) fn lines(text: &str, indent: &str) -> String {
    let shown = |line: &str| line.split('\t').map(escape).collect::<Vec<_>>().join("\t");
    text.lines().map(|line| format!("{indent}{}\n", shown(line))).collect()
}

pub(super) fn receipt(receipt: &Receipt) -> String {
    let verdict = if receipt.accepted { "accepted" } else { "rejected" };
    let modes = receipt.delivery_requested.as_ref().zip(receipt.delivery_effective.as_ref());
    let key = receipt.idempotency_status.as_ref().filter(|status| **status != IdempotencyStatus::None);
    fields(&[
        (verdict, receipt.reason.as_ref().map(ToString::to_string)),
        ("message", receipt.message_id.as_ref().map(ToString::to_string)),
        ("delivery", modes.map(|(requested, effective)| format!("{effective} (asked for {requested})"))),
        ("key", key.map(ToString::to_string)),
        ("detail", receipt.detail.clone()),
    ])
}

pub(super) fn session(session: &Session) -> String {
    let draft = if session.draft { ", with a draft" } else { "" };
    format!("{} is {}{draft}\n", escape(&session.session_id), session.state)
}

pub(super) fn added(status: &SessionStatus) -> String {
    format!("{} is added\n", escape(&status.session.session_id))
}

pub(super) fn removal(Removal { session_id, withdrawn }: &Removal) -> String {
    let lines = withdrawn.iter().map(|id| format!("withdrawn {}\n", escape(id)));
    format!("{} is removed\n{}", escape(session_id), lines.collect::<String>())
}

pub(super) fn cancellation(Cancellation { outcome }: &Cancellation) -> String {
    let meaning = match outcome {
        CancelOutcome::TooLate => ": it has arrived, was carried, or is stale",
        CancelOutcome::InFlight => ": it is being delivered; ask again in a moment",
        CancelOutcome::Unconfirmed => ": it is withdrawn, but may have arrived before",
        _ => "",
    };
    format!("{outcome}{meaning}\n")
}

pub(super) fn sessions(SessionList { sessions }: &SessionList) -> String {
    let rows = sessions.iter().map(|status| {
        let SessionStatus { session, since_ms, waiting, wait_reason, stranded, detail, .. } = status;
        let reason = detail.clone().or(wait_reason.map(|reason| reason.to_string()));
        let stranded = (*stranded > 0).then(|| format!("{stranded} expired or unconfirmed"));
        [
            session.session_id.to_string(),
            session.state.to_string(),
            if session.draft { "yes" } else { "no" }.into(),
            session.owner.to_string(),
            if session.allow.is_empty() { "-".into() } else { session.allow.join(", ") },
            since_ms.map_or("-".into(), |since| Millis(now().since(since).0 / 1000 * 1000).to_string()),
            waiting.to_string(),
            reason.into_iter().chain(stranded).collect::<Vec<_>>().join("; "),
        ]
    });
    let heading = ["SESSION", "STATE", "DRAFT", "OWNER", "ALLOWS", "FOR", "WAITING", "BECAUSE"];
    table(heading, rows, "You have no sessions.")
}

pub(super) fn health(health: &Health) -> String {
    fields(&[
        ("health", Some(health.detail.clone().unwrap_or_else(|| "ok".into()))),
        ("machine", Some(health.machine.to_string())),
        ("version", Some(health.version.clone())),
        ("hub", health.hub_connected.map(|up| if up { "connected" } else { "not connected" }.into())),
    ])
}

pub(super) fn event(Event { id, at_ms, change }: &Event) -> String {
    let what = match change {
        Change::Message { message_id, machine, session_id, state } => {
            format!("message {message_id} for {machine}/{session_id} is {}", word(state))
        }
        Change::Turn { message_id, session_id, end } => {
            format!("turn of {session_id} on {message_id} ended: {}", word(end))
        }
        Change::Session { session_id, state, draft } => {
            format!("session {session_id} is {state}{}", if *draft { ", with a draft" } else { "" })
        }
        Change::Removed { session_id } => format!("session {session_id} is removed"),
        Change::Gap => "gap: the events before this are no longer kept".into(),
    };
    format!("{id} {} {}\n", date(*at_ms), escape(&what))
}

pub(super) fn turn(Turn { end, detail, .. }: &Turn) -> String {
    detail.iter().fold(word(end), |end, detail| format!("{end}: {detail}"))
}

pub(super) fn status(status: &MessageStatus) -> String {
    let expiry =
        |Expiry { at_ms, attempts, reason }| format!("{}: {reason}, after {attempts} failures", date(at_ms));
    let running = status.outcome == Outcome::Pending && status.state == Standing::Delivered;
    fields(&[
        ("message", Some(status.message.message_id.to_string())),
        ("to", Some(status.message.to().to_string())),
        ("from", status.message.caller.as_ref().map(ToString::to_string)),
        ("reply to", status.message.sender().map(|sender| sender.to_string())),
        ("state", Some(word(status.state))),
        ("because", status.wait_reason.map(|reason| reason.to_string())),
        ("detail", status.detail.clone()),
        ("turn", status.turn.as_deref().map(turn).or(running.then(|| "running".into()))),
        ("behind", status.behind.as_ref().map(ToString::to_string)),
        ("failures", (status.failures > 0).then(|| status.failures.to_string())),
        ("next try", status.next_attempt_ms.map(date)),
        ("deadline", status.deadline_ms.map(date)),
        ("expired", status.expiry.map(expiry)),
    ])
}

pub(super) fn mail(Mail { messages }: &Mail) -> String {
    joined(messages.iter().map(|message| with_heading(message, "")), "No unread mail.")
}

pub(super) fn messages(MessageList { messages, .. }: &MessageList) -> String {
    joined(
        messages.iter().map(|status| with_heading(&status.message, &format!(": {}", word(status.state)))),
        "No mail.",
    )
}

pub(super) fn expired(ExpiryList { expired, .. }: &ExpiryList) -> String {
    let rows = expired.iter().map(|record| {
        let to = Address { machine: record.machine.clone(), session_id: record.session_id.clone() };
        let Expiry { at_ms, attempts, reason } = record.expiry;
        let (id, state) = (record.message_id.to_string(), word(record.state));
        [id, to.to_string(), date(at_ms), reason.to_string(), attempts.to_string(), state]
    });
    table(["MESSAGE", "TO", "EXPIRED", "REASON", "FAILURES", "STATE"], rows, "No mail has expired.")
}

/// The text is indented, so that it cannot pass for the heading of another message.
fn with_heading(message: &Message, suffix: &str) -> String {
    let caller = message.caller.as_deref().unwrap_or("nobody");
    let session = message.sender().map(|sender| format!(" in {sender}")).unwrap_or_default();
    let heading = format!("{} {} from {caller}{session}{suffix}", message.kind, message.message_id);
    format!("{}\n{}", escape(&heading), lines(&message.text, "  "))
}

fn joined(messages: impl Iterator<Item = String>, if_none: &str) -> String {
    messages.reduce(|all, next| all + "\n" + &next).unwrap_or_else(|| format!("{if_none}\n"))
}

fn fields(fields: &[(&str, Option<String>)]) -> String {
    fields
        .iter()
        .filter_map(|(name, value)| Some(format!("{name:<9} {}\n", escape(value.as_ref()?))))
        .collect()
}

fn table<const N: usize>(
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    if_none: &str,
) -> String {
    let escaped = rows.map(|row| row.map(|cell| escape(&cell).into_owned()));
    let rows: Vec<_> = [heading.map(String::from)].into_iter().chain(escaped).collect();
    if rows.len() == 1 {
        return format!("{if_none}\n");
    }
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let padded = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.chars().count()));
        format!("{}\n", padded.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
