//! A pane's screen as plain text, and the place of its cursor in that.

use std::{ops::Range, sync::LazyLock};

use regex_lite::Regex;
use unicode_width::UnicodeWidthChar;

/// What `capture-pane -e` puts between characters: a style or a link.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A(?:\x1b\[([0-9;:]*)m|\x1b\][^\x1b]*\x1b\\)").expect("it is a valid expression")
});

#[derive(PartialEq)]
pub(super) struct Screen {
    pub title: String,
    /// The rows, without their trailing spaces. The cursor's row reaches at least to the cursor.
    pub text: String,
    /// An offset in `text`.
    pub cursor: usize,
    /// The rest of the cursor's row is dim, as programs show a hint that is not yet input.
    pub has_hint: bool,
}

#[derive(Clone, Copy, Default)]
struct Style {
    dim: bool,
    reverse: bool,
}

impl Screen {
    pub fn new(title: &str, captured: &str, cursor_x: usize, cursor_y: usize) -> Self {
        let mut screen = Self { title: title.into(), text: String::new(), cursor: 0, has_hint: false };
        // A style lasts from one row into the next.
        let mut style = Style::default();
        for (y, row) in captured.split('\n').enumerate() {
            let mut cells = cells(row, &mut style);
            while cells.pop_if(|(c, _)| *c == ' ').is_some() {}
            let mut cells = cells.as_slice();
            if y == cursor_y {
                let mut x = 0;
                while let [(c, _), rest @ ..] = cells
                    && (x < cursor_x || c.width() == Some(0))
                {
                    screen.text.push(*c);
                    (x, cells) = (x + c.width().unwrap_or(0), rest);
                }
                screen.text.extend((x..cursor_x).map(|_| ' '));
                (screen.cursor, screen.has_hint) = (screen.text.len(), is_hint(cells));
            }
            screen.text.extend(cells.iter().map(|(c, _)| c).chain(&['\n']));
        }
        screen
    }

    pub fn cursor_row(&self) -> Range<usize> {
        let (before, after) = self.text.split_at(self.cursor);
        before.rfind('\n').map_or(0, |at| at + 1)..self.cursor + after.find('\n').unwrap_or(after.len())
    }
}

fn cells(mut row: &str, style: &mut Style) -> Vec<(char, Style)> {
    let mut cells = Vec::new();
    while let Some(c) = row.chars().next() {
        let markup = (c == '\x1b').then(|| MARKUP.captures(row)).flatten();
        row = &row[markup.as_ref().map_or(c.len_utf8(), |markup| markup[0].len())..];
        if let Some(codes) = markup.and_then(|markup| markup.get(1)) {
            style.apply(codes.as_str());
        } else if !c.is_control() || c == '\t' {
            cells.push((c, *style));
        }
    }
    cells
}

/// A program that draws its own cursor shows the hint's first character in reverse instead.
fn is_hint(cells: &[(char, Style)]) -> bool {
    let hint = match cells {
        [(_, first), rest @ ..] if first.reverse => rest,
        _ => cells,
    };
    !hint.is_empty() && hint.iter().all(|(c, style)| style.dim || c.is_whitespace())
}

impl Style {
    /// tmux writes each colour as a sequence of its own.
    fn apply(&mut self, codes: &str) {
        for code in codes.split(';') {
            match code {
                "" | "0" => *self = Self::default(),
                "2" | "22" => self.dim = code == "2",
                "7" | "27" => self.reverse = code == "7",
                "38" | "48" | "58" => break,
                _ => {}
            }
        }
    }
}
