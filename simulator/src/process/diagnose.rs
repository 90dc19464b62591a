//! Says what is wrong with an adapter's behaviour on the pipe, and how to mend it (WIRE-1).

use std::{ffi::OsStr, io};

use humantime::format_duration;
use inbox_protocol::open::{
    Call, CancelOutcome, Expiry, FileOutcome, HeldMessage, Message, MessageId, NodeError, Notice, Ready,
    Receipt, Reply, SessionId, Timestamp,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, error::Category};
use serde_path_to_error::Segment;

use super::{MAX_LINE_BYTES, Stream, pipes::Fault, registry::Exit};

const QUOTED_BYTES: usize = 400;
const LOGS: &str = "Standard output is for replies alone: send logs to standard error";

/// Says why `program` could not be started, and how to mend it.
pub fn not_started(program: &OsStr, cause: &io::Error) -> NodeError {
    let program = program.to_string_lossy();
    let hint = match cause.kind() {
        io::ErrorKind::NotFound if program.contains(' ') => {
            ". Give the program and its arguments as separate words, without quotes around them all"
        }
        io::ErrorKind::NotFound if program.contains('/') => ". Check the path, and a script's `#!` line",
        io::ErrorKind::NotFound => ". It is not on PATH; a file in this folder needs `./` before its name",
        io::ErrorKind::PermissionDenied => ". Make it executable, or name its interpreter before it",
        _ => "",
    };
    NodeError::new(format!("cannot start `{program}`: {cause}{hint}"))
}

/// `unread` is what the adapter wrote that was not taken as a reply.
pub(super) fn explain(fault: Fault, unread: &[u8]) -> NodeError {
    let problem = match fault {
        Fault::Unasked => {
            format!("the adapter wrote a line that no input asked for. Each input gets exactly one. {LOGS}")
        }
        Fault::Endless if unread.len() > MAX_LINE_BYTES => format!(
            "the adapter wrote a line of over {} MiB, the limit. End each reply with a newline",
            MAX_LINE_BYTES >> 20
        ),
        Fault::Endless => format!("the adapter keeps writing a line that is not a JSON object. {LOGS}"),
        Fault::NotReading(timeout) => format!(
            "the adapter stopped reading: it did not take its whole input within {}. \
             Keep reading standard input, where a line can be megabytes long",
            format_duration(timeout)
        ),
        Fault::Silent(timeout) if unread.is_empty() => format!(
            "no reply within {}. Answer every input with one line, if only {{\"outputs\":[]}}, and flush \
             standard output after it. A slow adapter needs a longer --reply-timeout",
            format_duration(timeout)
        ),
        Fault::Silent(timeout) => format!(
            "the reply's line had not ended within {}. End it with a newline, and flush standard output",
            format_duration(timeout)
        ),
        Fault::Exited(Exit::Status(status)) => format!(
            "the adapter exited with status {status} instead of replying. It must run until its input ends"
        ),
        Fault::Exited(Exit::Signal(signal)) => {
            format!("the adapter died of signal {signal} instead of replying")
        }
        Fault::Closed(stream) => format!(
            "the adapter closed its standard {}. It must keep that open until its input ends",
            if stream == Stream::Input { "input" } else { "output" }
        ),
        Fault::Io(cause) => format!("the pipe to the adapter failed: {cause}"),
    };
    let first_line = unread.split(|&byte| byte == b'\n').next().filter(|_| !unread.is_empty());
    NodeError { problem, line: first_line.map(quote), stderr: None }
}

pub(super) fn parse(line: &[u8]) -> Result<Reply, NodeError> {
    let problem = match line.trim_ascii_start().first() {
        // Checked first because serde would also read a struct from an array.
        Some(b'{') => match serde_json::from_slice(line) {
            Ok(reply) => return Ok(reply),
            Err(cause) => malformed(line, &cause),
        },
        Some(b'[') if serde_json::from_slice::<Value>(line).is_ok() => {
            "the reply is an array. Wrap the outputs in an object: {\"outputs\":[...]}".to_owned()
        }
        Some(_) => format!("the adapter wrote a line that is not a JSON object. {LOGS}"),
        None => "the adapter wrote an empty line. End each reply with one newline, not two".to_owned(),
    };
    Err(NodeError { problem, line: Some(quote(line)), stderr: None })
}

fn malformed(line: &[u8], cause: &serde_json::Error) -> String {
    match serde_json::from_slice::<Value>(line) {
        Err(cause) if cause.classify() == Category::Eof => {
            "the line ends in the middle of its JSON. Write each reply on one line, not indented".to_owned()
        }
        Err(cause) => format!("the line is not valid JSON in UTF-8: {cause}"),
        Ok(reply) if reply.get("outputs").is_none() => {
            format!(
                "the line has no `outputs`. A reply is {{\"outputs\":[...]}}, even if that is empty. {LOGS}"
            )
        }
        Ok(reply) => match wrong_field(&reply) {
            Some((path, cause)) => format!("the reply is wrong at `{path}`: {}", quote(cause.as_bytes())),
            None => format!("the reply is wrong: {}", quote(cause.to_string().as_bytes())),
        },
    }
}

/// A JSON path, and what is wrong there.
type WrongField = (String, String);

/// Serde loses the path inside a tagged enum, so the fields of the wrong output are tried singly.
fn wrong_field(reply: &Value) -> Option<WrongField> {
    let error = serde_path_to_error::deserialize::<_, Reply>(reply).err()?;
    let inside = error.path().iter().nth(1).and_then(|segment| match segment {
        Segment::Seq { index } => {
            let (path, cause) = wrong_output_field(&reply["outputs"][index])?;
            Some((format!("outputs[{index}]{path}"), cause))
        }
        _ => None,
    });
    inside.or_else(|| Some((error.path().to_string(), error.inner().to_string())))
}

fn wrong_output_field(output: &Value) -> Option<WrongField> {
    let kind = output["type"].as_str()?;
    let in_one_field = output.as_object()?.iter().find_map(|(field, value)| {
        let (path, cause) = match (kind, field.as_str()) {
            (_, "call") => check::<Call>(value),
            ("receipt", "receipt") => check::<Receipt>(value),
            ("offer", "session_id") => check::<SessionId>(value),
            ("offer" | "mail", "messages") => check::<Vec<Message>>(value),
            ("state", "messages") => check::<Vec<HeldMessage>>(value),
            ("carry", "message") => check::<Message>(value),
            ("file_result", "outcome") => check::<FileOutcome>(value),
            ("cancel_result", "outcome") => check::<CancelOutcome>(value),
            ("stale", "at_ms") => check::<Timestamp>(value),
            ("expired" | "noticed" | "stale", "message_id" | "in_reply_to") => check::<MessageId>(value),
            ("noticed", "notice") => check::<Notice>(value),
            _ => None,
        }?;
        Some((format!(".{field}{path}"), cause))
    });
    in_one_field.or_else(|| match kind {
        "ready" => check::<Ready>(output),
        "expired" => check::<Expiry>(output),
        _ => None,
    })
}

fn check<T: DeserializeOwned>(value: &Value) -> Option<WrongField> {
    let error = serde_path_to_error::deserialize::<_, T>(value).err()?;
    let steps = error.path().iter().map(|step| match step {
        Segment::Seq { .. } => step.to_string(),
        _ => format!(".{step}"),
    });
    Some((steps.collect(), error.inner().to_string()))
}

/// The start of a line, short enough for an error.
pub fn quote(line: &[u8]) -> String {
    match line.split_at_checked(QUOTED_BYTES) {
        Some((start, [_, ..])) => format!("{}…", String::from_utf8_lossy(start).trim_end_matches('\u{fffd}')),
        _ => String::from_utf8_lossy(line).trim_end_matches('\r').to_owned(),
    }
}
