//! The end of an adapter's standard error.

/// Enough for the usual stack trace.
const KEPT_BYTES: usize = 2048;

/// The last few lines that a process has logged.
#[derive(Default)]
pub struct LogTail {
    kept: Vec<u8>,
    cut: bool,
}

impl LogTail {
    /// Takes in more of the log.
    pub fn push(&mut self, bytes: &[u8]) {
        self.kept.extend_from_slice(bytes);
        let excess = self.kept.len().saturating_sub(KEPT_BYTES);
        self.kept.drain(..excess);
        self.cut |= excess > 0;
    }

    /// The kept text, from its first whole line if it has one.
    pub fn text(&self) -> Option<String> {
        let text = String::from_utf8_lossy(&self.kept);
        match text.trim_end() {
            "" => None,
            text if self.cut => Some(format!("…\n{}", text.split_once('\n').map_or(text, |(_, rest)| rest))),
            text => Some(text.to_owned()),
        }
    }
}
