//! JSON-RPC over an agent's pipes, one line at a time.
//!
//! The protocol's SDK queues without bound whatever an agent writes. Here a line is read only once the last
//! has been dealt with, so an agent that floods waits for the daemon.

use std::{collections::VecDeque, fmt, mem};

use agent_client_protocol_schema::v1::{Error, ErrorCode};
use inbox_protocol::open::shorten;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    task::coop::consume_budget,
};

use super::incoming::{Lossy, parse};
use crate::json_line;

const MAX_LINE_BYTES: usize = 16 << 20;
/// An agent that leaves this much unread, beside the line that it is reading, is not listened to until it reads.
const MAX_QUEUED_BYTES: usize = 1 << 20;
const MAX_ID_BYTES: usize = 1 << 10;
const MAX_ERROR_CHARS: usize = 500;

pub(super) struct Connection {
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    /// What has come of the next line.
    line: Vec<u8>,
    outgoing: VecDeque<Vec<u8>>,
    /// How much of the first outgoing line is written.
    written: usize,
    /// The size of the lines behind it.
    queued_bytes: usize,
    last_request: RequestId,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct RequestId(u64);

/// A line of the agent's. Its payload stays text, since a tree of it could take many times the memory.
pub(super) enum Incoming {
    Request { id: Value, method: String, params: Box<RawValue> },
    Notification { method: String, params: Box<RawValue> },
    Response(RequestId, Response),
}

pub(super) type Response = Result<Box<RawValue>, AgentError>;

/// An agent's error, with the cause that most of them put in `data`.
pub(super) struct AgentError {
    pub code: Option<ErrorCode>,
    words: String,
}

/// Why the conversation cannot go on.
#[derive(Debug, thiserror::Error)]
pub(super) enum Ended {
    #[error("it closed its output")]
    Closed,
    #[error("{0}")]
    GivenUp(String),
}

#[derive(Deserialize)]
struct Envelope {
    id: Option<Box<RawValue>>,
    method: Option<Lossy>,
    params: Option<Box<RawValue>>,
    result: Option<Box<RawValue>>,
    error: Option<Box<RawValue>>,
}

impl Connection {
    pub fn new(stdin: ChildStdin, stdout: ChildStdout) -> Self {
        Self {
            stdin,
            stdout: BufReader::new(stdout),
            line: Vec::new(),
            outgoing: VecDeque::new(),
            written: 0,
            queued_bytes: 0,
            last_request: RequestId(0),
        }
    }

    /// Queues a request. Like all that is sent, it is written while `next` waits.
    pub fn request(&mut self, method: &str, params: impl Serialize) -> RequestId {
        self.last_request.0 += 1;
        self.send(&json!({ "jsonrpc": "2.0", "id": self.last_request, "method": method, "params": params }));
        self.last_request
    }

    pub fn notify(&mut self, method: &str, params: impl Serialize) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub fn respond(&mut self, id: &Value, response: Result<Value, Error>) {
        self.send(&match response {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            Err(error) => json!({ "jsonrpc": "2.0", "id": id, "error": error }),
        });
    }

    /// The agent's next message. Safe to cancel.
    pub async fn next(&mut self) -> Result<Incoming, Ended> {
        loop {
            // Lines that are already buffered would otherwise keep every other task from running.
            consume_budget().await;
            let unwritten = self.outgoing.front().map_or(&[][..], |line| &line[self.written..]);
            let mut room = (&mut self.stdout).take((MAX_LINE_BYTES + 1 - self.line.len()) as u64);
            tokio::select! {
                biased;
                // If the agent has closed its input, what it still says is read all the same.
                wrote = self.stdin.write(unwritten), if !unwritten.is_empty() => {
                    self.advance(wrote.unwrap_or(unwritten.len()));
                }
                _ = room.read_until(b'\n', &mut self.line), if self.queued_bytes <= MAX_QUEUED_BYTES => {
                    if let Some(incoming) = self.take_line()? {
                        return Ok(incoming);
                    }
                }
            }
        }
    }

    fn send(&mut self, message: &Value) {
        let line = json_line(message).into_bytes();
        if !self.outgoing.is_empty() {
            self.queued_bytes += line.len();
        }
        self.outgoing.push_back(line);
    }

    fn advance(&mut self, bytes: usize) {
        self.written += bytes;
        if self.outgoing.pop_front_if(|line| line.len() == self.written).is_some() {
            self.written = 0;
            self.queued_bytes -= self.outgoing.front().map_or(0, Vec::len);
        }
    }

    /// A line that cannot be read is answered with an error, in case the agent waits for an answer.
    fn take_line(&mut self) -> Result<Option<Incoming>, Ended> {
        let line = mem::take(&mut self.line);
        if line.strip_suffix(b"\n").unwrap_or(&line).len() > MAX_LINE_BYTES {
            return Err(Ended::GivenUp(format!("it wrote a line of over {} MiB", MAX_LINE_BYTES >> 20)));
        }
        match line.trim_ascii() {
            _ if line.is_empty() => Err(Ended::Closed),
            [] => Ok(None),
            line => Ok(read(line).unwrap_or_else(|error| {
                self.respond(&Value::Null, Err(error));
                None
            })),
        }
    }
}

/// `None` for a response to nothing that was asked.
fn read(line: &[u8]) -> Result<Option<Incoming>, Error> {
    let envelope = line.starts_with(b"{").then(|| serde_json::from_str(&String::from_utf8_lossy(line)).ok());
    let Envelope { id, method, params, result, error } = envelope.flatten().ok_or_else(Error::parse_error)?;
    let params = params.unwrap_or_default();
    Ok(match (method, id) {
        (Some(Lossy(method)), None) => Some(Incoming::Notification { method, params }),
        (Some(Lossy(method)), Some(id)) => {
            let id = Some(id).filter(|id| id.get().len() <= MAX_ID_BYTES).and_then(|id| parse(&id));
            Some(Incoming::Request { id: id.ok_or_else(Error::invalid_request)?, method, params })
        }
        (None, id) => id.and_then(|id| parse(&id)).map(|id| {
            let response = error.map_or(Ok(result.unwrap_or_default()), |error| Err(AgentError::new(&error)));
            Incoming::Response(id, response)
        }),
    })
}

impl AgentError {
    fn new(error: &RawValue) -> Self {
        #[derive(Deserialize)]
        struct Fields {
            code: Option<ErrorCode>,
            message: Lossy,
            data: Option<Box<RawValue>>,
        }
        let short = |text: &str| shorten(text, MAX_ERROR_CHARS).into_owned();
        let Some(Fields { code, message: Lossy(message), data }) = parse(error) else {
            return Self { code: None, words: short(error.get()) };
        };
        let data = data.filter(|data| data.get() != "{}").map(|data| format!(" {}", short(data.get())));
        Self { code, words: shorten(&message, MAX_ERROR_CHARS).into_owned() + &data.unwrap_or_default() }
    }
}

impl fmt::Display for AgentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words)
    }
}
