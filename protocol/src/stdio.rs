//! The node's side of the adapter protocol.

use std::io::{self, BufRead, Write};

use crate::open::{Input, Node, NodeError};

/// Why [`serve`] stopped before the end of its input.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A line is not an input.
    #[error("line {line} is not an input of the adapter protocol: {cause}")]
    BadInput {
        /// Counted from 1.
        line: usize,
        /// What is wrong with it.
        cause: serde_json::Error,
    },
    /// The node could not reply.
    #[error(transparent)]
    Node(#[from] NodeError),
}

/// Answers each line of `input` with a line on `output`, until the input ends.
pub fn serve(node: &mut dyn Node, input: impl BufRead, mut output: impl Write) -> Result<(), ServeError> {
    for (index, line) in input.lines().enumerate() {
        let input: Input =
            serde_json::from_str(&line?).map_err(|cause| ServeError::BadInput { line: index + 1, cause })?;
        let mut reply = serde_json::to_vec(&node.handle_open(&input)?).map_err(io::Error::from)?;
        reply.push(b'\n');
        output.write_all(&reply)?;
        output.flush()?;
    }
    Ok(())
}
