//! Makes other people's text safe and short enough to show.

use std::borrow::Cow;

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
