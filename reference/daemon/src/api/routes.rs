//! From a request to the daemon's answer.

use http_body_util::Full;
use hyper::{
    Method, Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{ALLOW, CONTENT_TYPE, HeaderValue},
};
use inbox_protocol::{Caller, Reason, SessionId, shorten};
use inbox_reference::rejection;
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::{Value, json};
use tracing::info;

use super::{
    Api, ExpiryList, Mail, MessageList, Problem, SessionList, SessionReport,
    body::{BadBody, read_json},
    check_session_id, named_caller, openapi,
};
use crate::Refusal;

type Answer = Response<Full<Bytes>>;

/// The limit on a body that carries no message.
const MAX_REPORT_BYTES: usize = 64 << 10;

enum Route<'a> {
    Inject,
    Sessions,
    Report(&'a str),
    Read(&'a str),
    Messages(&'a str),
    Status(&'a str),
    Expired,
    Description,
}

fn route<'a>(segments: &[&'a str]) -> Option<(&'static str, Route<'a>)> {
    Some(match *segments.strip_prefix(&["", "v1"])? {
        ["inject"] => ("POST", Route::Inject),
        ["sessions"] => ("GET", Route::Sessions),
        ["sessions", id] => ("PUT", Route::Report(id)),
        ["sessions", id, "read"] => ("POST", Route::Read(id)),
        ["sessions", id, "messages"] => ("GET", Route::Messages(id)),
        ["messages", id] => ("GET", Route::Status(id)),
        ["expired"] => ("GET", Route::Expired),
        ["openapi.json"] => ("GET", Route::Description),
        _ => return None,
    })
}

impl Api {
    /// An error closes the connection with no answer, which is the one true thing to say of a request
    /// that was cut off.
    pub(super) async fn answer(
        &self,
        caller: &Caller,
        request: Request<Incoming>,
    ) -> Result<Answer, Refusal> {
        let (head, body) = request.into_parts();
        let decoded = head.uri.path().split('/').map(|segment| percent_decode_str(segment).decode_utf8());
        let Ok(segments) = decoded.collect::<Result<Vec<_>, _>>() else {
            return Ok(invalid("the path is not UTF-8"));
        };
        match route(&segments.iter().map(AsRef::as_ref).collect::<Vec<_>>()) {
            None => Ok(problem(StatusCode::NOT_FOUND, "not_found", "see /v1/openapi.json for the paths")),
            Some((method, _)) if head.method != method => Ok(wrong_method(&head.method, method)),
            Some((_, route)) => self.call(caller.clone(), route, body).await.or_else(refused),
        }
    }

    async fn call(&self, caller: Caller, route: Route<'_>, body: Incoming) -> Result<Answer, Refusal> {
        let daemon = &self.daemon;
        Ok(match route {
            Route::Inject => self.inject(caller, body).await?,
            Route::Sessions => ok(SessionList { sessions: daemon.sessions(caller).await? }),
            Route::Report(id) => self.report(caller, id.into(), body).await?,
            Route::Read(id) => ok(Mail { messages: daemon.read(caller, id.into()).await? }),
            Route::Messages(id) => ok(MessageList { messages: daemon.messages(caller, id.into()).await? }),
            Route::Status(id) => ok(daemon.status(caller, id.into()).await?),
            Route::Expired => ok(ExpiryList { expired: daemon.expired(caller).await? }),
            Route::Description => ok(openapi()),
        })
    }

    async fn inject(&self, caller: Caller, body: Incoming) -> Result<Answer, Refusal> {
        let request = read_json::<Value>(body, self.max_body_bytes).await;
        // All that a rejection and the log need, so that the text is not copied.
        let field = |name| request.as_ref().map_or(Value::Null, |request| request[name].clone());
        let session_id = field("session_id");
        let outline = json!({ "delivery": field("delivery"), "idempotency_key": field("idempotency_key") });
        let receipt = match request {
            Ok(request) => match self.daemon.inject(caller.clone(), request).await {
                Err(Refusal::Storage(cause)) => rejection(&outline, Reason::StorageError, cause),
                answer => answer?,
            },
            Err(BadBody::TooLarge(detail)) => rejection(&outline, Reason::TooLarge, detail),
            Err(BadBody::Invalid(detail)) => rejection(&outline, Reason::InvalidRequest, detail),
        };
        info!(
            caller = caller.as_str(),
            session_id = session_id.as_str().map(|id| shorten(id, 64)).as_deref(),
            accepted = receipt.accepted,
            reason = receipt.reason.as_ref().map(Reason::as_str),
            key = receipt.idempotency_status.as_ref().map(|status| status.as_str()),
            message_id = receipt.message_id.as_deref(),
            "receipt"
        );
        let status = receipt.reason.as_ref().filter(|_| !receipt.accepted).map_or(StatusCode::OK, status_of);
        Ok(respond(status, receipt))
    }

    async fn report(&self, caller: Caller, id: SessionId, body: Incoming) -> Result<Answer, Refusal> {
        let mut report: SessionReport = match read_json(body, MAX_REPORT_BYTES).await {
            Ok(report) => report,
            Err(BadBody::TooLarge(detail)) => return Ok(rejected(Reason::TooLarge, detail)),
            Err(BadBody::Invalid(detail)) => return Ok(invalid(detail)),
        };
        if let Err(detail) = check_session_id(&id) {
            return Ok(invalid(detail));
        }
        for name in report.allow.iter_mut().flatten() {
            *name = named_caller(name, &self.machine);
        }
        Ok(ok(self.daemon.report(caller, id, report).await?))
    }
}

/// The status that goes with a rejection.
fn status_of(reason: &Reason) -> StatusCode {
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

fn refused(refusal: Refusal) -> Result<Answer, Refusal> {
    Ok(match refusal {
        Refusal::UnknownSession(_) => rejected(Reason::UnknownSession, refusal),
        Refusal::NotOwner(_) => rejected(Reason::Unauthorized, refusal),
        Refusal::Storage(_) => rejected(Reason::StorageError, refusal),
        Refusal::UnknownMessage(_) => problem(StatusCode::NOT_FOUND, "unknown_message", refusal),
        Refusal::Managed(_) => problem(StatusCode::CONFLICT, "managed_session", refusal),
        Refusal::CutOff => return Err(refusal),
    })
}

fn wrong_method(used: &Method, right: &'static str) -> Answer {
    let detail = format!("this path takes {right}, not {used}");
    let mut answer = problem(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", detail);
    answer.headers_mut().insert(ALLOW, HeaderValue::from_static(right));
    answer
}

fn invalid(detail: impl ToString) -> Answer {
    rejected(Reason::InvalidRequest, detail)
}

fn rejected(reason: Reason, detail: impl ToString) -> Answer {
    problem(status_of(&reason), reason.as_str(), detail)
}

fn problem(status: StatusCode, error: &str, detail: impl ToString) -> Answer {
    respond(status, Problem { error: error.into(), detail: detail.to_string() })
}

fn ok(body: impl Serialize) -> Answer {
    respond(StatusCode::OK, body)
}

fn respond(status: StatusCode, body: impl Serialize) -> Answer {
    let mut line = serde_json::to_vec(&body).expect("every body has a JSON form");
    line.push(b'\n');
    let mut answer = Response::new(Full::from(line));
    *answer.status_mut() = status;
    answer.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    answer
}
