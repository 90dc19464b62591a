//! Makes other people's text safe and short, and numbers readable.

use std::borrow::Cow;

use inbox_protocol::Millis;

/// Makes `text` one line that a terminal only displays. Control characters, line separators and the
/// invisible characters that reorder text are written as escapes, such as `\n` and `\u{202e}`.
pub fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(acts_on_display) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if acts_on_display(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

fn acts_on_display(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// The first `max_chars` characters of `text`, and an ellipsis if it has more.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((cut, _)) => format!("{}…", &text[..cut]).into(),
        None => text.into(),
    }
}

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
