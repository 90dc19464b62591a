//! An agent's output, printed line by line under its session's name.

use std::mem;

use agent_client_protocol::v1::schema::{ContentBlock, SessionUpdate};
use inbox_protocol::{SessionId, escape};
use tokio::io::{AsyncWriteExt, Stdout, stdout};

/// A line that grows past this is printed as far as it goes.
const MAX_LINE_BYTES: usize = 16 << 10;

pub(super) struct Transcript {
    session_id: SessionId,
    /// Text that no line break has ended yet.
    line: String,
    out: Stdout,
}

impl Transcript {
    pub fn new(session_id: SessionId) -> Self {
        Self { session_id, line: String::new(), out: stdout() }
    }

    pub async fn show(&mut self, update: &SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                if let ContentBlock::Text(content) = &chunk.content {
                    self.say(&content.text).await;
                }
            }
            SessionUpdate::ToolCall(call) => self.remark(&format!("tool call: {}", call.title)).await,
            _ => {}
        }
    }

    /// Prints something other than the agent's own words.
    pub async fn remark(&mut self, remark: &str) {
        self.end_line().await;
        self.print(&format!("[{remark}]")).await;
    }

    pub async fn end_line(&mut self) {
        let line = mem::take(&mut self.line);
        if !line.is_empty() {
            self.print(&line).await;
        }
    }

    async fn say(&mut self, text: &str) {
        self.line += text;
        if let Some(last_break) = self.line.rfind('\n') {
            let rest = self.line.split_off(last_break + 1);
            for line in mem::replace(&mut self.line, rest).lines() {
                self.print(line).await;
            }
        }
        if self.line.len() > MAX_LINE_BYTES {
            self.end_line().await;
        }
    }

    /// Mail does not depend on anyone reading this, so a closed output is no error.
    async fn print(&mut self, line: &str) {
        let line = format!("{} | {}\n", escape(&self.session_id), escape(line));
        _ = self.out.write_all(line.as_bytes()).await;
        _ = self.out.flush().await;
    }
}
