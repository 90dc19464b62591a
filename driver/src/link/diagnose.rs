//! Says what is wrong with a driver's behaviour on the pipe, and what to look at.

use std::{io, time::Duration};

use humantime::format_duration;
use inbox_simulator::process::{Exit, quote};
use serde_json::{Value, error::Category};

use crate::wire::UNSUPPORTED;

/// The longest answer. None holds a message's text, so this is ample.
pub(super) const MAX_LINE_BYTES: usize = 4 << 20;

const LOGS: &str = "Standard output is for answers alone: send logs, the runtime's too, to standard error";

pub(super) enum Fault {
    NotJson(serde_json::Error),
    NotAnObject,
    AdapterReply,
    NoId,
    NeverAsked,
    AnsweredTwice(u64),
    WrongAnswer { op: &'static str, cause: String },
    Error { op: &'static str, error: String },
    Endless,
    Silent { id: u64, op: &'static str, waited: Duration },
    NotReading(Duration),
    Unfinished(Duration),
    Exited(Exit, Option<&'static str>),
    Closed,
    Io(io::Error),
}

pub(super) fn parse(line: &[u8]) -> Result<Value, Fault> {
    if !line.trim_ascii_start().starts_with(b"{") {
        return Err(Fault::NotAnObject);
    }
    let answer: Value = serde_json::from_slice(line).map_err(Fault::NotJson)?;
    if answer["id"].is_null() && answer["outputs"].is_array() { Err(Fault::AdapterReply) } else { Ok(answer) }
}

impl Fault {
    pub fn explain(self) -> String {
        match self {
            Self::NotJson(cause) if cause.classify() == Category::Eof => {
                "the driver's line ends in the middle of its JSON. Write each answer on one line, not indented".into()
            }
            Self::NotJson(cause) => format!(
                "the driver's line is not valid JSON in UTF-8: {cause}. Write each answer whole, one thread at a time"
            ),
            Self::NotAnObject => format!("the driver wrote a line that is not a JSON object. {LOGS}"),
            Self::AdapterReply => {
                "the command answers as an adapter does, not as a driver. Use `run` or `simulate` without --driver".into()
            }
            Self::NoId => format!("the driver wrote a line with no numeric `id`. Echo the call's. {LOGS}"),
            Self::NeverAsked => "the driver answered a call that nobody made. Echo the call's `id`".into(),
            Self::AnsweredTwice(id) => format!("the driver answered call {id} twice. Each call gets one answer"),
            Self::WrongAnswer { op, cause } => format!(
                "the driver's answer to `{op}` is wrong: {}. docs/driver.md lists its fields",
                quote(cause.as_bytes())
            ),
            Self::Error { op, error } if error == UNSUPPORTED => format!(
                "the driver does not support `{op}`. Only `abort` and `at_rest` can be left out; check the \
                 `features` that it lists"
            ),
            Self::Error { op, error } => format!("the driver could not do `{op}`: {}", quote(error.as_bytes())),
            Self::Endless => format!(
                "the driver wrote a line of over {} MiB, the limit. End each answer with a newline. {LOGS}",
                MAX_LINE_BYTES >> 20
            ),
            Self::Silent { id, op, waited } => format!(
                "the driver did not answer `{op}` (call {id}) within {}. Flush standard output after each answer, \
                 and let none wait for a turn to end. A slow runtime needs a longer --reply-timeout",
                format_duration(waited)
            ),
            Self::NotReading(waited) => format!(
                "the driver stopped reading: it did not take a whole call within {}. Keep reading standard input, \
                 where a line can be megabytes long",
                format_duration(waited)
            ),
            Self::Unfinished(waited) => format!(
                "the driver's line had not ended within {}. End it with a newline, and flush standard output",
                format_duration(waited)
            ),
            Self::Exited(exit, op) => {
                let how = match exit {
                    Exit::Status(status) => format!("exited with status {status}"),
                    Exit::Signal(signal) => format!("died of signal {signal}"),
                };
                let when = op.map(|op| format!(" before it answered `{op}`")).unwrap_or_default();
                format!("the driver {how}{when}. It must run until its input ends")
            }
            Self::Closed => {
                "the driver closed its standard input or output. It must keep both open until its input ends".into()
            }
            Self::Io(cause) => format!("the pipe to the driver failed: {cause}"),
        }
    }
}
