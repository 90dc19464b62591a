//! Answers, for people. Whatever a sender chose is escaped, so that a terminal only displays it.

use std::time::{Duration, UNIX_EPOCH};

use inbox_protocol::{Address, Expiry, IdempotencyStatus, Message, Receipt, Session, Timestamp, escape};

use crate::api::{ExpiryList, Mail, MessageList, MessageStatus, SessionList};

/// The last instant that RFC 3339 can name, at the end of the year 9999.
const LAST_DATE_MS: i64 = 253_402_300_799_999;

pub(crate) fn date(time: Timestamp) -> String {
    let since_epoch = Duration::from_millis(time.0.clamp(0, LAST_DATE_MS).unsigned_abs());
    humantime::format_rfc3339_millis(UNIX_EPOCH + since_epoch).to_string()
}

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

pub(super) fn sessions(SessionList { sessions }: &SessionList) -> String {
    let rows = sessions.iter().map(|session| {
        let (draft, allow) = (if session.draft { "yes" } else { "no" }, session.allow.join(", "));
        [
            session.session_id.to_string(),
            session.state.to_string(),
            draft.into(),
            session.owner.to_string(),
            allow,
        ]
    });
    table(["SESSION", "STATE", "DRAFT", "OWNER", "ALLOWS"], rows, "You have no sessions.")
}

pub(super) fn status(status: &MessageStatus) -> String {
    let expiry =
        |Expiry { at_ms, attempts, reason }| format!("{}: {reason}, after {attempts} failures", date(at_ms));
    fields(&[
        ("message", Some(status.message.message_id.to_string())),
        ("to", Some(status.message.to().to_string())),
        ("from", status.message.caller.as_ref().map(ToString::to_string)),
        ("state", Some(status.state.to_string())),
        ("because", status.wait_reason.map(|reason| reason.to_string())),
        ("behind", status.behind.as_ref().map(ToString::to_string)),
        ("failures", (status.failures > 0).then(|| status.failures.to_string())),
        ("next try", status.next_attempt_ms.map(date)),
        ("expired", status.expiry.map(expiry)),
    ])
}

pub(super) fn mail(Mail { messages }: &Mail) -> String {
    letters(messages.iter().map(|message| letter(message, "")), "No unread mail.")
}

pub(super) fn messages(MessageList { messages }: &MessageList) -> String {
    letters(messages.iter().map(|status| letter(&status.message, &format!(": {}", status.state))), "No mail.")
}

pub(super) fn expired(ExpiryList { expired }: &ExpiryList) -> String {
    let rows = expired.iter().map(|record| {
        let to = Address { machine: record.machine.clone(), session_id: record.session_id.clone() };
        let Expiry { at_ms, attempts, reason } = record.expiry;
        let (id, state) = (record.message_id.to_string(), record.state.to_string());
        [id, to.to_string(), date(at_ms), reason.to_string(), attempts.to_string(), state]
    });
    table(["MESSAGE", "TO", "EXPIRED", "REASON", "FAILURES", "STATE"], rows, "No mail has expired.")
}

/// The text is indented, so that it cannot pass for the heading of another message.
fn letter(message: &Message, suffix: &str) -> String {
    let caller = message.caller.as_deref().unwrap_or("nobody");
    let heading = format!("{} {} from {caller}{suffix}", message.kind, message.message_id);
    format!("{}\n{}", escape(&heading), lines(&message.text, "  "))
}

fn letters(letters: impl Iterator<Item = String>, if_none: &str) -> String {
    letters.reduce(|all, next| all + "\n" + &next).unwrap_or_else(|| format!("{if_none}\n"))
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
