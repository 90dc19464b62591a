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
pub fn serve(node: &mut dyn Node, mut input: impl BufRead, mut output: impl Write) -> Result<(), ServeError> {
    let (mut text, mut reply) = (String::new(), Vec::new());
    for line in 1.. {
        text.clear();
        if input.read_line(&mut text)? == 0 {
            break;
        }
        let input: Input = serde_json::from_str(text.trim_end_matches(['\n', '\r']))
            .map_err(|cause| ServeError::BadInput { line, cause })?;
        reply.clear();
        serde_json::to_writer(&mut reply, &node.handle_open(&input)?).map_err(io::Error::from)?;
        reply.push(b'\n');
        output.write_all(&reply)?;
        output.flush()?;
    }
    Ok(())
}
