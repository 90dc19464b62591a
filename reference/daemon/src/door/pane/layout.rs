//! Where a terminal program shows its input and its work.

use std::{iter, ops::Range};

use regex_lite::Regex;

use super::screen::Screen;
use crate::{agents::KnownAgent, door::SessionConfig};

pub(in crate::door) struct Layout {
    prompt: Regex,
    /// The prompt has the group `draft`, and so describes the whole input box.
    pub(super) is_boxed: bool,
    busy: Option<Regex>,
    placeholder: Option<Regex>,
}

/// The input that has the cursor.
pub(super) struct Input {
    pub range: Range<usize>,
    pub is_empty: bool,
}

/// A layout's expressions, as the config file would give them.
struct Preset {
    prompt: &'static str,
    busy: &'static str,
    placeholder: Option<&'static str>,
}

/// A conversation on the screen can hold any words, so each sign of work is tied to a place where it cannot.
fn preset(agent: KnownAgent) -> Preset {
    match agent {
        KnownAgent::ClaudeCode => Preset {
            prompt: r"─.*\n❯[ \u{a0}]?(?<draft>(?s:.*?))\n─",
            busy: r"\A[◐-◓⠀-⣿] |^[·✢✳✶✻✽*] \S+…|^─.*\n  .*esc to interrupt.*(?:\n.*)?\s*\z",
            placeholder: None,
        },
        // Its box has rules, or else, if it knows the terminal's colours, shaded blank rows above the footer.
        KnownAgent::Codex => Preset {
            prompt: r"(?:─.*)?\n[›»] ?(?<draft>.*(?:\n(?:  .*)?)*?)\n(?:─|(?:\n  .*){1,3}\s*\z)",
            busy: r"\A[⠀-⣿] |^\S.*esc to interrupt\).*\n+[─›»]|^  Waiting for startup.*\s*\z",
            placeholder: None,
        },
        // In a wide pane its side bar shares the rows. Its shell mode has no ` · ` before the model's name.
        KnownAgent::Opencode => Preset {
            prompt: r"[^┃\n]*\n *┃(?: {40}.*)?\n *┃ {0,2}(?<draft>.*(?:\n *┃.*)*?)\n *┃.*\n *┃  \S+ .{0,20}?· .*\n *╹",
            busy: r"^ *╹.*\n.*esc (?:again to )?interrupt",
            placeholder: Some(r"Ask anything….*| {40}.*"),
        },
        KnownAgent::Pi => {
            Preset {
                prompt: r"──.*──\n(?<draft>(?s:.*?))\n──", busy: r"^── [⠀-⣿] ", placeholder: None
            }
        }
    }
}

impl Layout {
    /// The error is for people.
    pub fn new(config: &SessionConfig) -> Result<Self, String> {
        let preset = config.preset.map(preset);
        let prompt = config.prompt.as_deref().or(preset.as_ref().map(|it| it.prompt));
        let busy = config.busy.as_deref().or(preset.as_ref().map(|it| it.busy));
        let placeholder = config.placeholder.as_deref().or(preset.and_then(|it| it.placeholder));
        let prompt =
            compile("prompt", r"\A", prompt.ok_or("a `tmux` door needs a `preset` or a `prompt`")?, "")?;
        Ok(Self {
            is_boxed: prompt.capture_names().any(|name| name == Some("draft")),
            prompt,
            busy: busy.map(|it| compile("busy", "", it, "")).transpose()?,
            placeholder: placeholder.map(|it| compile("placeholder", r"\A", it, r"\z")).transpose()?,
        })
    }

    /// Whether a turn shows only by the prompt's absence.
    pub(super) fn has_no_sign_of_work(&self) -> bool {
        self.busy.is_none()
    }

    pub(super) fn is_working(&self, Screen { title, text, .. }: &Screen) -> bool {
        self.busy.as_ref().is_some_and(|busy| busy.is_match(&format!("{title}\n{text}")))
    }

    /// `None` if the cursor is in no input, as in a dialog or another program.
    pub(super) fn input(&self, screen: &Screen) -> Option<Input> {
        let Screen { text, cursor, has_hint, .. } = screen;
        let range = if self.is_boxed { self.input_box(screen) } else { self.input_line(screen) }?;
        let (before, after) = (&text[range.start..*cursor], &text[*cursor..range.end]);
        let is_blank = !after.contains('\n') && (*has_hint || after.trim().is_empty());
        let is_placeholder = self.placeholder.as_ref().is_some_and(|it| it.is_match(after));
        Some(Input { is_empty: before.is_empty() && (is_blank || is_placeholder), range })
    }

    fn input_box(&self, Screen { text, cursor, .. }: &Screen) -> Option<Range<usize>> {
        let row_starts = text[..*cursor].rmatch_indices('\n').map(|(at, _)| at + 1).chain(iter::once(0));
        let drafts = row_starts.filter_map(|start| {
            let draft = self.prompt.captures(&text[start..])?.name("draft")?;
            Some(start + draft.start()..start + draft.end())
        });
        drafts.into_iter().find(|draft| (draft.start..=draft.end).contains(cursor))
    }

    fn input_line(&self, screen: &Screen) -> Option<Range<usize>> {
        let row = screen.cursor_row();
        let prompt = self.prompt.find(&screen.text[row.clone()])?.as_str();
        let mut start = row.start + prompt.len();
        // People leave the space after a prompt out of their expression.
        if start < screen.cursor && !prompt.ends_with(char::is_whitespace) {
            let next = screen.text[start..].chars().next();
            start += next.filter(|c| c.is_whitespace()).map_or(0, char::len_utf8);
        }
        (start <= screen.cursor).then_some(start..row.end)
    }
}

fn compile(key: &str, before: &str, expression: &str, after: &str) -> Result<Regex, String> {
    let wrapped =
        Regex::new(expression).and_then(|_| Regex::new(&format!("(?m){before}(?:{expression}){after}")));
    wrapped.map_err(|cause| format!("`{key}` is not a regular expression: {cause}"))
}
