//! An agent's output: printed line by line under its session's name, and kept as the answer to its turn.

use std::mem;

use inbox_protocol::open::{SessionId, escape, shorten};

use crate::outlet::STDOUT;

/// A line that grows past this is printed as far as it goes.
const MAX_LINE_BYTES: usize = 16 << 10;
/// Of a longer answer the end is kept, which is where an agent sums up.
const MAX_ANSWER_BYTES: usize = 1 << 20;

pub(super) struct Transcript {
    session_id: SessionId,
    /// Text that no line break has ended yet.
    line: String,
    answer: String,
    /// Something other than words has come since the last of them.
    interrupted: bool,
}

impl Transcript {
    pub fn new(session_id: SessionId) -> Self {
        Self { session_id, line: String::new(), answer: String::new(), interrupted: false }
    }

    pub async fn say(&mut self, mut text: &str) {
        if mem::take(&mut self.interrupted) && !self.answer.is_empty() && !self.answer.ends_with('\n') {
            self.answer.push('\n');
        }
        self.answer += end_of(text);
        if self.answer.len() > 2 * MAX_ANSWER_BYTES {
            self.answer = end_of(&self.answer).into();
        }
        while !text.is_empty() {
            let most = &text[..text.floor_char_boundary(MAX_LINE_BYTES)];
            let piece = most.split_inclusive('\n').next().unwrap_or(most);
            text = &text[piece.len()..];
            self.line += piece;
            if self.line.ends_with('\n') || self.line.len() >= MAX_LINE_BYTES {
                self.end_line().await;
            }
        }
    }

    /// Prints something other than the agent's own words.
    pub async fn remark(&mut self, remark: &str) {
        self.interrupted = true;
        self.end_line().await;
        self.print(&format!("[{}]", shorten(remark, MAX_LINE_BYTES))).await;
    }

    pub async fn end_line(&mut self) {
        if let Some(line) = mem::take(&mut self.line).lines().next() {
            self.print(line).await;
        }
    }

    /// What the agent has said since this was last asked.
    pub fn take_answer(&mut self) -> Option<String> {
        Some(end_of(&mem::take(&mut self.answer)).to_owned()).filter(|answer| !answer.is_empty())
    }

    async fn print(&self, line: &str) {
        STDOUT.put_patiently(format!("{} | {}\n", escape(&self.session_id), escape(line)).as_bytes()).await;
        // One chunk can hold a million lines.
        tokio::task::coop::consume_budget().await;
    }
}

fn end_of(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_ANSWER_BYTES))..]
}
