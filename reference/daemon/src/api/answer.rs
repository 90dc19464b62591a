//! Writing an answer: its status, and its body.

use std::{convert::Infallible, iter};

use axum::{
    Extension,
    body::Body,
    http::{
        Method, StatusCode,
        header::{ALLOW, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
};
use futures_util::stream;
use inbox_protocol::Reason;
use serde::Serialize;
use serde_json::Value;

use crate::{Refusal, bodies::Problem, json_line};

pub(super) const JSON: &str = "application/json";
/// A longer list is written in chunks of about this size, as the client takes them.
const CHUNK_BYTES: usize = 1 << 20;

/// A request that is turned down for one of the contract's reasons.
pub(super) struct Rejection(pub Reason, pub String);

/// Closes the connection instead, which is the one true thing to say of a request that was cut off.
#[derive(Clone)]
pub(super) struct NoAnswer;

impl Rejection {
    pub fn invalid(detail: impl ToString) -> Self {
        Self(Reason::InvalidRequest, detail.to_string())
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        problem(status_of(&self.0), self.0.as_str(), self.1)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, error) = match self {
            Self::Invalid(_) => (StatusCode::BAD_REQUEST, "invalid_request"),
            Self::NotOwner(_) | Self::Forbidden(_) => (StatusCode::FORBIDDEN, "unauthorized"),
            Self::UnknownSession(_) => (StatusCode::NOT_FOUND, "unknown_session"),
            Self::UnknownMessage(_) => (StatusCode::NOT_FOUND, "unknown_message"),
            Self::UnknownAgent(_) => (StatusCode::NOT_FOUND, "unknown_agent"),
            Self::Managed(_) => (StatusCode::CONFLICT, "managed_session"),
            Self::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
            Self::Storage(_) => (StatusCode::INSUFFICIENT_STORAGE, "storage_error"),
            Self::CutOff => return Extension(NoAnswer).into_response(),
        };
        problem(status, error, self)
    }
}

/// The status that goes with a rejection.
pub(super) fn status_of(reason: &Reason) -> StatusCode {
    match reason {
        Reason::InvalidRequest => StatusCode::BAD_REQUEST,
        Reason::Unauthorized => StatusCode::FORBIDDEN,
        Reason::UnknownSession => StatusCode::NOT_FOUND,
        Reason::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Reason::QueueFull => StatusCode::TOO_MANY_REQUESTS,
        Reason::StorageError => StatusCode::INSUFFICIENT_STORAGE,
        _ => StatusCode::CONFLICT,
    }
}

pub(super) fn ok(body: impl Serialize) -> Response {
    respond(StatusCode::OK, body)
}

pub(super) fn respond(status: StatusCode, body: impl Serialize) -> Response {
    (status, [(CONTENT_TYPE, JSON)], json_line(&body)).into_response()
}

/// An object with a list under `name`, and the fields of `rest` that are not null. The list is never held
/// whole as JSON.
pub(super) fn list<T: Serialize + Send + 'static>(name: &str, items: Vec<T>, rest: Value) -> Response {
    let fields = rest.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let end = fields.fold("]".to_owned(), |end, (name, value)| format!("{end},\"{name}\":{value}")) + "}\n";
    let separated = items.into_iter().enumerate().map(|(index, item)| {
        format!("{}{}", if index == 0 { "" } else { "," }, json_line(&item).trim_end_matches('\n'))
    });
    let mut pieces = iter::once(format!("{{\"{name}\":[")).chain(separated).chain([end]);
    let mut chunks = iter::from_fn(move || {
        let mut chunk = pieces.next()?;
        while chunk.len() < CHUNK_BYTES
            && let Some(piece) = pieces.next()
        {
            chunk += &piece;
        }
        Some(chunk)
    })
    .peekable();
    let first = chunks.next().unwrap_or_default();
    let body = match chunks.peek() {
        None => Body::from(first),
        Some(_) => Body::from_stream(stream::iter(iter::once(first).chain(chunks).map(Ok::<_, Infallible>))),
    };
    ([(CONTENT_TYPE, JSON)], body).into_response()
}

pub(super) async fn not_found() -> Response {
    problem(StatusCode::NOT_FOUND, "not_found", "see /v1/openapi.json for the paths")
}

/// Gives the router's own refusal of a method a body like any other.
pub(super) async fn explain_wrong_method(used: Method, answer: Response) -> Response {
    let Some(allowed) = answer.headers().get(ALLOW) else { return answer };
    let detail = format!("this path takes {}, not {used}", allowed.to_str().unwrap_or_default());
    ([(ALLOW, allowed)], problem(answer.status(), "method_not_allowed", detail)).into_response()
}

fn problem(status: StatusCode, error: &str, detail: impl ToString) -> Response {
    respond(status, Problem { error: error.into(), detail: detail.to_string() })
}
