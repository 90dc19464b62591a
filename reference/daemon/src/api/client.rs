//! A client of the API.

use std::{
    io,
    path::{Path, PathBuf},
};

use http_body_util::{BodyExt, Full};
use hyper::{
    Request, Response,
    body::{Bytes, Incoming},
    client::conn::http1::{self, SendRequest},
    header::{CONTENT_TYPE, HOST},
};
use hyper_util::rt::TokioIo;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tokio::net::UnixStream;

/// A router matches the fixed parts of a path as they are written.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// One kept-alive connection to a daemon.
pub struct Client(SendRequest<Full<Bytes>>);

/// Why a call got no answer.
#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// Nothing was sent.
    #[error("no daemon answers at {}: {cause}. Is `inboxd serve` running, with the same --socket?", socket.display())]
    Connect {
        /// Where it was looked for.
        socket: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The request may have been carried out.
    #[error("the daemon gave no answer, and may or may not have done it: {0}")]
    Lost(#[from] hyper::Error),
    /// The request cannot be put into HTTP.
    #[error("cannot send that: {0}")]
    Request(#[from] hyper::http::Error),
    /// Something else listens there.
    #[error("the answer is not one of inboxd's: {0}")]
    Answer(#[from] serde_json::Error),
}

impl Client {
    /// Connects to the daemon at `socket`.
    pub async fn connect(socket: &Path) -> Result<Self, ClientError> {
        let stream = UnixStream::connect(socket).await;
        let stream = stream.map_err(|cause| ClientError::Connect { socket: socket.into(), cause })?;
        let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    /// Calls the path that `segments` make under `/v1`, and gives the answer's status and body.
    pub async fn call(
        &mut self,
        method: &str,
        segments: &[&str],
        body: Option<&Value>,
    ) -> Result<(u16, Value), ClientError> {
        let (head, body) = self.send(method, &path_of(segments), body).await?.into_parts();
        Ok((head.status.as_u16(), serde_json::from_slice(&body.collect().await?.to_bytes())?))
    }

    /// Sends a request for a path, with any query, and gives the answer as it begins to come.
    pub(crate) async fn send(
        &mut self,
        method: &str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Response<Incoming>, ClientError> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(HOST, "inboxd")
            .header(CONTENT_TYPE, "application/json")
            .body(body.map(Value::to_string).unwrap_or_default().into())?;
        self.0.ready().await?;
        Ok(self.0.send_request(request).await?)
    }
}

pub(crate) fn path_of(segments: &[&str]) -> String {
    segments.iter().fold("/v1".into(), |path, it| format!("{path}/{}", utf8_percent_encode(it, ESCAPED)))
}
