//! JSON that stays on one line, whatever its reader takes for a line break.

use serde::Serialize;
use serde_json::json;

/// JSON lets these stand unescaped, but Python's `splitlines` and Node's `readline` cut a line at them.
const LINE_BREAKS: [(char, &str); 3] =
    [('\u{85}', "\\u0085"), ('\u{2028}', "\\u2028"), ('\u{2029}', "\\u2029")];

/// `value` as one line of JSON, with its line feed.
pub(crate) fn json_line(value: &impl Serialize) -> String {
    let mut line = json!(value).to_string();
    for (line_break, escaped) in LINE_BREAKS {
        if line.contains(line_break) {
            line = line.replace(line_break, escaped);
        }
    }
    line + "\n"
}
