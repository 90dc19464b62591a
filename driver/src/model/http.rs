//! As much of HTTP/1.1 as a model's clients use. An answer is written by whoever holds the call, with no
//! hand-over to another thread, because `race` aims at the moment of that write.

use std::{
    io::{self, BufRead, Read, Write},
    net::{Shutdown, TcpStream},
    os::unix::net::UnixStream,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// The largest body that the model takes. A call repeats the whole conversation.
pub const MAX_REQUEST_BYTES: usize = 64 << 20;
const MAX_HEAD_BYTES: u64 = 64 << 10;
const MAX_HEADERS: usize = 128;
/// A client that does not read its answer must not hold up the model's owner for ever.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) enum Socket {
    Tcp(TcpStream),
    Unix(UnixStream),
}

/// One client. Its own thread reads from it, and so learns when the client hangs up.
pub(super) struct Connection {
    socket: Socket,
    closed: AtomicBool,
}

impl Connection {
    pub(super) fn new(socket: Socket) -> io::Result<Arc<Self>> {
        match &socket {
            Socket::Tcp(stream) => {
                stream.set_nodelay(true).and(stream.set_write_timeout(Some(WRITE_TIMEOUT)))
            }
            Socket::Unix(stream) => stream.set_write_timeout(Some(WRITE_TIMEOUT)),
        }?;
        Ok(Arc::new(Self { socket, closed: AtomicBool::new(false) }))
    }

    pub(super) fn is_open(&self) -> bool {
        !self.closed.load(Ordering::Acquire)
    }

    pub(super) fn note_hang_up(&self) {
        self.closed.store(true, Ordering::Release);
    }

    pub(super) fn shut(&self, how: Shutdown) {
        self.note_hang_up();
        let _ = match &self.socket {
            Socket::Tcp(stream) => stream.shutdown(how),
            Socket::Unix(stream) => stream.shutdown(how),
        };
    }

    /// A client may hang up at any time, so a failure only closes the connection.
    fn write(&self, text: &str) {
        let written = match &self.socket {
            Socket::Tcp(stream) => (&mut &*stream).write_all(text.as_bytes()),
            Socket::Unix(stream) => (&mut &*stream).write_all(text.as_bytes()),
        };
        if written.is_err() {
            self.shut(Shutdown::Both);
        }
    }
}

impl Read for &Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.socket {
            Socket::Tcp(stream) => (&mut &*stream).read(buffer),
            Socket::Unix(stream) => (&mut &*stream).read(buffer),
        }
    }
}

pub(super) struct Request {
    pub method: String,
    /// Without the query.
    pub path: String,
    /// The request line and the headers, as they came.
    pub head: Vec<u8>,
    pub body: Vec<u8>,
}

/// Why a request is not served.
pub(super) struct Refusal {
    pub status: Status,
    pub cause: String,
}

impl Refusal {
    pub(super) fn bad_request(cause: impl ToString) -> Self {
        Self { status: Status::BAD_REQUEST, cause: cause.to_string() }
    }

    fn too_large() -> Self {
        Self {
            status: Status::TOO_LARGE,
            cause: format!("a request is limited to {MAX_REQUEST_BYTES} bytes"),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Status(pub u16);

impl Status {
    pub(super) const OK: Self = Self(200);
    pub(super) const BAD_REQUEST: Self = Self(400);
    pub(super) const NOT_FOUND: Self = Self(404);
    const TOO_LARGE: Self = Self(413);
}

/// Why no request was read.
pub(super) enum Unread {
    HungUp,
    Refused(Refusal),
}

impl From<io::Error> for Unread {
    fn from(_: io::Error) -> Self {
        Self::HungUp
    }
}

impl From<Refusal> for Unread {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// The next request of `connection`, whose bytes `reader` buffers.
pub(super) fn read_request(
    reader: &mut impl BufRead,
    connection: &Arc<Connection>,
) -> Result<(Request, Response), Unread> {
    let head = read_until_blank_line(reader)?;
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(|error| Refusal::bad_request(format!("this is not HTTP/1: {error}")))?;
    let header = |name: &str| {
        let header = parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(String::from_utf8_lossy(header.value).to_ascii_lowercase())
    };

    if let Some(encoding) = header("content-encoding").filter(|encoding| encoding != "identity") {
        return Err(
            Refusal::bad_request(format!("the body is compressed with {encoding}: turn that off")).into()
        );
    }
    let length = header("content-length").map_or(Ok(0), |length| length.parse::<u64>());
    let length = length.map_err(|_| Refusal::bad_request("content-length is not a number"))?;
    if length > MAX_REQUEST_BYTES as u64 {
        return Err(Refusal::too_large().into());
    }
    if header("expect").is_some() {
        connection.write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    let mut body = Vec::new();
    match header("transfer-encoding") {
        Some(_) => read_chunks(reader, &mut body)?,
        None => read_more(reader, length, &mut body)?,
    }

    let is_old = parsed.version == Some(0);
    let is_last = is_old || header("connection").is_some_and(|value| value.contains("close"));
    let response =
        Response { connection: connection.clone(), is_old, is_last, progress: Progress::Unstarted };
    let method = parsed.method.unwrap_or_default().to_owned();
    let path = parsed.path.and_then(|target| target.split('?').next()).unwrap_or_default().to_owned();
    Ok((Request { method, path, head, body }, response))
}

fn read_until_blank_line(reader: &mut impl BufRead) -> Result<Vec<u8>, Unread> {
    let (mut reader, mut lines) = (reader.take(MAX_HEAD_BYTES), Vec::new());
    loop {
        let start = lines.len();
        reader.read_until(b'\n', &mut lines)?;
        match &lines[start..] {
            b"\r\n" | b"\n" => return Ok(lines),
            [] if reader.limit() == 0 => {
                return Err(
                    Refusal::bad_request(format!("headers are limited to {MAX_HEAD_BYTES} bytes")).into()
                );
            }
            [] => return Err(Unread::HungUp),
            _ => {}
        }
    }
}

fn read_more(reader: &mut impl BufRead, length: u64, body: &mut Vec<u8>) -> Result<(), Unread> {
    if length > (MAX_REQUEST_BYTES - body.len()) as u64 {
        return Err(Refusal::too_large().into());
    }
    let start = body.len();
    body.resize(start + length as usize, 0);
    Ok(reader.read_exact(&mut body[start..])?)
}

fn read_chunks(reader: &mut impl BufRead, body: &mut Vec<u8>) -> Result<(), Unread> {
    loop {
        let mut line = Vec::new();
        reader.take(MAX_HEAD_BYTES).read_until(b'\n', &mut line)?;
        match httparse::parse_chunk_size(&line) {
            Ok(httparse::Status::Complete((_, 0))) => return read_until_blank_line(reader).map(drop),
            Ok(httparse::Status::Complete((_, size))) => read_more(reader, size, body)?,
            Ok(httparse::Status::Partial) => return Err(Unread::HungUp),
            Err(error) => return Err(Refusal::bad_request(error).into()),
        }
        read_until_blank_line(reader)?;
    }
}

/// The way back to the client of one request. Dropped unfinished, it hangs up.
pub(super) struct Response {
    connection: Arc<Connection>,
    /// HTTP/1.0, which has no chunks.
    is_old: bool,
    is_last: bool,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Unstarted,
    Streaming,
    Finished,
}

impl Response {
    /// For a request that was not read to its end, after which the connection is of no more use.
    pub(super) fn last(connection: &Arc<Connection>) -> Self {
        Self { connection: connection.clone(), is_old: false, is_last: true, progress: Progress::Unstarted }
    }

    pub(super) fn is_open(&self) -> bool {
        self.connection.is_open()
    }

    pub(super) fn is_streaming(&self) -> bool {
        self.progress == Progress::Streaming
    }

    pub(super) fn json(self, status: Status, body: &serde_json::Value) {
        self.whole(status, "application/json", &body.to_string());
    }

    /// Writes the start of an event stream, and leaves it open.
    pub(super) fn start_stream(&mut self, events: &str) {
        let framing = if self.is_old { "" } else { "transfer-encoding: chunked\r\n" };
        self.connection.write(&(self.head(Status::OK, EVENT_STREAM, framing) + &self.chunk(events)));
        self.progress = Progress::Streaming;
    }

    /// Writes the rest of an event stream, or all of it.
    pub(super) fn end_stream(self, events: &str) {
        if self.is_streaming() {
            let rest = self.chunk(events) + &self.chunk("");
            self.finish(&rest);
        } else {
            self.whole(Status::OK, EVENT_STREAM, events);
        }
    }

    fn whole(self, status: Status, content_type: &str, body: &str) {
        let head = self.head(status, content_type, &format!("content-length: {}\r\n", body.len()));
        self.finish(&(head + body));
    }

    fn finish(mut self, rest: &str) {
        self.connection.write(rest);
        self.progress = Progress::Finished;
        if self.is_last {
            self.connection.shut(Shutdown::Write);
        }
    }

    fn head(&self, Status(status): Status, content_type: &str, framing: &str) -> String {
        let reason = if status == 200 { "OK" } else { "Error" };
        let close = if self.is_last { "connection: close\r\n" } else { "" };
        // Both vendors' clients obey `x-should-retry`.
        format!(
            "HTTP/1.1 {status} {reason}\r\ncontent-type: {content_type}\r\nx-should-retry: false\r\n\
             {close}{framing}\r\n"
        )
    }

    fn chunk(&self, text: &str) -> String {
        if self.is_old { text.to_owned() } else { format!("{:x}\r\n{text}\r\n", text.len()) }
    }
}

const EVENT_STREAM: &str = "text/event-stream";

impl Drop for Response {
    fn drop(&mut self) {
        if self.progress != Progress::Finished {
            self.connection.shut(Shutdown::Both);
        }
    }
}
