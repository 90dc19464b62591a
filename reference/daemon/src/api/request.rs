//! Reading a request: its body, within limits of size and time, and its parameters.

use std::time::Duration;

use axum::{
    body::{Body, Bytes, HttpBody},
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::request::Parts,
    middleware::Next,
    response::Response,
};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use inbox_protocol::Reason;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::timeout;

use super::answer::Rejection;

/// How long a client may take over a request's head, and again over its body.
pub(super) const CLIENT_TIMEOUT: Duration = Duration::from_secs(60);
/// The limit on a body that carries no message.
const MAX_SMALL_BODY_BYTES: usize = 64 << 10;
pub(super) const INJECT: &str = "/v1/inject";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A body that is a JSON object.
pub(super) struct Object<T>(pub T);
/// The id in the path.
pub(super) struct Id<T>(pub T);
/// The query.
pub(super) struct Parameters<T>(pub T);

/// Nothing is done for a client that is still writing, since it might then miss the answer.
pub(super) async fn body_first(request: Request, next: Next) -> Result<Response, Rejection> {
    // It reads its own body, which may be large, and answers a bad one with a receipt.
    if request.method() == "POST" && request.uri().path() == INJECT {
        return Ok(next.run(request).await);
    }
    let (head, body) = request.into_parts();
    let body = whole(body, MAX_SMALL_BODY_BYTES).await?;
    Ok(next.run(Request::from_parts(head, body.into())).await)
}

pub(super) async fn json(body: Body, limit: usize) -> Result<Value, Rejection> {
    let bytes = whole(body, limit).await?;
    serde_json::from_slice(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes))
        .map_err(|cause| Rejection::invalid(format!("the body is not JSON in UTF-8: {cause}")))
}

async fn whole(mut body: Body, limit: usize) -> Result<Bytes, Rejection> {
    if body.size_hint().lower() <= limit as u64 {
        match timeout(CLIENT_TIMEOUT, Limited::new(&mut body, limit).collect()).await {
            Ok(Ok(whole)) => return Ok(whole.to_bytes()),
            Ok(Err(cause)) if cause.is::<LengthLimitError>() => {}
            Ok(Err(cause)) => return Err(Rejection::invalid(format!("the body broke off: {cause}"))),
            Err(_) => {
                return Err(Rejection::invalid(format!("the body took over {CLIENT_TIMEOUT:?} to arrive")));
            }
        }
    }
    // Many clients read no answer until they have written all, so the rest is taken and thrown away.
    tokio::spawn(timeout(CLIENT_TIMEOUT, async move { while let Some(Ok(_)) = body.frame().await {} }));
    Err(Rejection(Reason::TooLarge, format!("the body is over {limit} bytes")))
}

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Object<T> {
    type Rejection = Rejection;

    async fn from_request(request: Request, _: &S) -> Result<Self, Rejection> {
        match json(request.into_body(), MAX_SMALL_BODY_BYTES).await? {
            object @ Value::Object(_) => serde_json::from_value(object).map(Self).map_err(Rejection::invalid),
            _ => Err(Rejection::invalid("the body is not a JSON object")),
        }
    }
}

impl<S: Send + Sync, T: From<String>> FromRequestParts<S> for Id<T> {
    type Rejection = Rejection;

    async fn from_request_parts(head: &mut Parts, state: &S) -> Result<Self, Rejection> {
        let id = Path::<String>::from_request_parts(head, state).await;
        id.map(|Path(id)| Self(id.into())).map_err(|_| Rejection::invalid("the path is not UTF-8"))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Parameters<T> {
    type Rejection = Rejection;

    async fn from_request_parts(head: &mut Parts, _: &S) -> Result<Self, Rejection> {
        let query = Query::try_from_uri(&head.uri);
        query.map(|Query(query)| Self(query)).map_err(|cause| Rejection::invalid(cause.body_text()))
    }
}
