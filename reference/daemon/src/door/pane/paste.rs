//! A text as it is pasted, and the signs on the screen that it was submitted.

use inbox_protocol::open::{Message, MessageId, escape};

use super::{layout::Layout, screen::Screen};
use crate::door::wording::{Answers, heading};

/// Codex refuses an input of 1 MiB and leaves it in the box, and all four agents take seconds over this much.
const MAX_PASTE_BYTES: usize = 256 << 10;
/// Follows white space at the end of a text, which agents would drop.
const END: &str = "[end of message]";
/// How much of a text's end is looked for on the screen.
const TAIL_CHARS: usize = 24;

pub(super) struct Paste {
    pub text: String,
    /// The same, as `visible` gives it.
    visible: String,
    message_id: Option<MessageId>,
}

/// What a screen shows of a paste.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Submitted,
    /// The input is empty or gone, and the screen has changed. A person who clears the input causes that too.
    Vanished,
    /// The input holds it, and nothing else.
    InInput,
    /// The input holds something, which may be a program's short form of it.
    Draft,
    None,
}

impl Paste {
    /// The error says why a terminal cannot carry this mail.
    pub fn new(messages: &[Message], max_hops: u32) -> Result<Self, String> {
        let texts = messages.iter().map(|message @ Message { text, .. }| {
            match heading(message, Answers::Unseen, max_hops) {
                Some(heading) if text.ends_with(char::is_whitespace) => format!("{heading} {text}{END}"),
                Some(heading) => format!("{heading} {text}"),
                None => text.to_string(),
            }
        });
        let mut text = harmless(texts.collect::<Vec<_>>().join("\n\n").trim_end());
        if text.len() > MAX_PASTE_BYTES {
            let (size, limit) = (text.len().div_ceil(1024), MAX_PASTE_BYTES >> 10);
            return Err(format!(
                "as it would be typed, the text has {size} KiB, and is too long to paste: the limit is {limit} KiB"
            ));
        }
        if text.is_empty() {
            return Err("a text of white space cannot be submitted in a terminal".into());
        }
        // Else Enter would complete the last word, or after a backslash begin a new line.
        let last_word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
        if last_word.contains(['@', '#', '$', '/', ':', '\\']) {
            text.push(' ');
        }
        let message_id = messages.first().map(|message| message.message_id.clone());
        Ok(Self { visible: visible(&text), text, message_id })
    }

    pub fn sign(&self, layout: &Layout, before: &Screen, now: &Screen) -> Sign {
        let input = layout.input(now);
        let typed = visible(
            &now.text[input.as_ref().map_or(now.cursor_row(), |it| it.range.clone()).start..now.cursor],
        );
        match input {
            Some(_) if typed.len() >= self.tail().len() && self.visible.ends_with(&typed) => Sign::InInput,
            // A long text has pushed the prompt off the cursor's row. It may still be coming in.
            None if !typed.is_empty() && visible(&now.text[..now.cursor]).ends_with(self.tail()) => {
                Sign::InInput
            }
            None if !typed.is_empty() && self.visible.contains(&typed) => Sign::Draft,
            _ if layout.is_working(now) => Sign::Submitted,
            None if layout.has_no_sign_of_work() => Sign::Vanished,
            _ if self.mentions(above(layout, now)) > self.mentions(above(layout, before)) => Sign::Submitted,
            Some(input) if !input.is_empty => Sign::Draft,
            Some(_) if above(layout, now) != above(layout, before) => Sign::Vanished,
            _ => Sign::None,
        }
    }

    fn tail(&self) -> &str {
        &self.visible[self.visible.char_indices().rev().nth(TAIL_CHARS - 1).map_or(0, |(at, _)| at)..]
    }

    /// How often its id, and how often its end, stand in `rows`.
    fn mentions(&self, rows: &str) -> (usize, usize) {
        let rows = visible(rows);
        let count = |part: &str| rows.matches(part).count();
        (self.message_id.as_ref().map_or(0, |id| count(&format!("\"{id}\""))), count(self.tail()))
    }
}

/// The rows before the input.
fn above<'a>(layout: &Layout, screen: &'a Screen) -> &'a str {
    &screen.text[..layout.input(screen).map_or(screen.cursor_row(), |input| input.range).start]
}

/// What is left of a text however a program wraps and frames it.
fn visible(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || ('─'..='╿').contains(&c), "")
}

/// An escape could end the paste, and what follows would be keys. So only line feeds and tabs stay as they are.
fn harmless(text: &str) -> String {
    let mut harmless = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '\n' | '\t' => harmless.push(c),
            _ => harmless += &escape(c.encode_utf8(&mut [0; 4])),
        }
    }
    harmless
}
