//! The command door: messages as JSON on standard input, and the outcome as the exit status.

use std::{
    future::pending,
    io,
    process::{ExitStatus, Stdio},
};

use inbox_protocol::open::{Kind, Message, OfferOutcome};
use serde_json::json;
use tokio::{io::AsyncWriteExt, time::timeout};
use tracing::warn;

use super::{
    program::{Process, Program},
    reporter::Reporter,
};
use crate::json_line;

/// The version of the JSON that the command reads.
const VERSION: u32 = 1;
// Shells and common tools exit with none of these, so that no mishap is taken for one.
const EXIT_BUSY: i32 = 80;
const EXIT_DRAFT: i32 = 81;
const EXIT_UNKNOWN: i32 = 82;

pub(super) async fn offer(program: &Program, reporter: &Reporter, messages: Vec<Message>) -> OfferOutcome {
    let (outcome, trouble) = match attempt(program, &messages).await {
        Ok(outcome) => (outcome, None),
        Err((outcome, cause)) => {
            warn!(session_id = ?program.session_id, %outcome, "{cause}");
            (outcome, Some(cause))
        }
    };
    reporter.remark(trouble).await;
    outcome
}

/// A failure, or a doubt, comes with its cause.
async fn attempt(program: &Program, messages: &[Message]) -> Result<OfferOutcome, (OfferOutcome, String)> {
    let process = program
        .start(Stdio::inherit())
        .map_err(|cause| (OfferOutcome::Failed, format!("the door failed: {cause}")))?;
    let input =
        json_line(&json!({ "version": VERSION, "session_id": program.session_id, "messages": messages }));
    let Ok(Ok(status)) = timeout(program.timeout, run(process, input)).await else {
        let cause = format!("the door did not answer within {:?}, and was killed", program.timeout);
        return Err((OfferOutcome::Unknown, cause));
    };
    let ended = |outcome| Err((outcome, format!("the door ended with {status}")));
    match status.code() {
        Some(0) => Ok(OfferOutcome::Ok),
        Some(EXIT_BUSY) => Ok(OfferOutcome::Busy),
        // A draft holds up no other mail, which would be offered again at once, and for ever.
        Some(EXIT_DRAFT) if messages.iter().all(|message| message.kind == Kind::UserTurn) => {
            Ok(OfferOutcome::Draft)
        }
        // A signal can have come after the text went in.
        Some(EXIT_UNKNOWN) | None => ended(OfferOutcome::Unknown),
        Some(_) => ended(OfferOutcome::Failed),
    }
}

/// The exit status alone is the answer, whether or not the command read its input.
async fn run(mut process: Process, input: String) -> io::Result<ExitStatus> {
    let stdin = process.child.stdin.take();
    let feed = async {
        if let Some(mut stdin) = stdin {
            _ = stdin.write_all(input.as_bytes()).await;
        }
        pending().await
    };
    tokio::select! {
        status = process.child.wait() => status,
        never = feed => never,
    }
}
