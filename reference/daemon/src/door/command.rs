//! The command door: messages as JSON on standard input, and the outcome as the exit status.

use std::{
    future::pending,
    io,
    process::{ExitStatus, Stdio},
};

use inbox_protocol::{Kind, Message, OfferOutcome};
use serde_json::json;
use tokio::{io::AsyncWriteExt, time::timeout};
use tracing::warn;

use super::program::{Process, Program};
use crate::json_line;

/// The version of the JSON that the command reads.
const VERSION: u32 = 1;
// Shells and common tools exit with none of these, so that no mishap is taken for one.
const EXIT_BUSY: i32 = 80;
const EXIT_DRAFT: i32 = 81;
const EXIT_UNKNOWN: i32 = 82;

pub(super) async fn offer(program: &Program, messages: &[Message]) -> OfferOutcome {
    let session_id = &program.session_id;
    let process = match program.start(Stdio::inherit()) {
        Ok(process) => process,
        Err(cause) => {
            warn!(?session_id, %cause, "the door failed");
            return OfferOutcome::Failed;
        }
    };
    let input = json_line(&json!({ "version": VERSION, "session_id": session_id, "messages": messages }));
    let Ok(Ok(status)) = timeout(program.timeout, run(process, input)).await else {
        warn!(?session_id, timeout = ?program.timeout, "the door did not answer, and was killed");
        return OfferOutcome::Unknown;
    };
    let outcome = match status.code() {
        Some(0) => OfferOutcome::Ok,
        Some(EXIT_BUSY) => OfferOutcome::Busy,
        // A draft holds up no other mail, which would be offered again at once, and for ever.
        Some(EXIT_DRAFT) if messages.iter().all(|message| message.kind == Kind::UserTurn) => {
            OfferOutcome::Draft
        }
        // A signal can have come after the text went in.
        Some(EXIT_UNKNOWN) | None => OfferOutcome::Unknown,
        Some(_) => OfferOutcome::Failed,
    };
    if matches!(outcome, OfferOutcome::Failed | OfferOutcome::Unknown) {
        warn!(?session_id, %outcome, "the door ended with {status}");
    }
    outcome
}

/// The exit status alone is the answer, whether or not the command read its input.
async fn run(mut process: Process, input: String) -> io::Result<ExitStatus> {
    let stdin = process.0.stdin.take();
    let feed = async {
        if let Some(mut stdin) = stdin {
            _ = stdin.write_all(input.as_bytes()).await;
        }
        pending().await
    };
    tokio::select! {
        status = process.0.wait() => status,
        never = feed => never,
    }
}
