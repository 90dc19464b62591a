//! Words, lists and numbers as a reader wants them.

use std::borrow::Cow;

use inbox_protocol::Millis;
pub use inbox_protocol::{escape, shorten};

/// A name or word that a node or a scenario chose. It is in quotes if its ends could not be seen otherwise.
pub(crate) fn word(text: &str) -> Cow<'_, str> {
    let short = shorten(text, 48);
    if text.is_empty() || text.contains(' ') { format!("\"{short}\"").into() } else { short }
}

/// In quotes, with its size if it had to be shortened.
pub(crate) fn quoted(text: &str) -> String {
    match shorten(text, 32) {
        Cow::Borrowed(whole) => format!("\"{whole}\""),
        Cow::Owned(start) => format!("\"{start}\" ({} bytes)", grouped(text.len() as u64)),
    }
}

/// The first few items and how many more there are, or "nothing".
pub(crate) fn list(mut items: impl Iterator<Item = String>) -> String {
    let shown = items.by_ref().take(12).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 if shown.is_empty() => "nothing".to_owned(),
        0 => shown,
        more => format!("{shown} and {} more", grouped(more as u64)),
    }
}

/// As in `259,410`.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// As in `1 attempt` and `8,641 attempts`.
pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// As in `2,010 s` and `1.999 s`: the unit in which the contract gives its schedules.
pub(crate) fn seconds(time: Millis) -> String {
    match time.0 % 1000 {
        0 => format!("{} s", grouped(time.0 / 1000)),
        fraction => format!("{}.{fraction:03} s", grouped(time.0 / 1000)),
    }
}
