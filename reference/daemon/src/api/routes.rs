//! The one list of operations, from which both the router and the OpenAPI description are made.

use std::sync::Arc;

use axum::{
    Router,
    http::Method,
    middleware::{from_fn, map_response},
    routing::put,
};
use inbox_protocol::{Receipt, Session};
use serde_json::Value;

use super::{
    answer::{explain_wrong_method, not_found, ok},
    handlers::{self, Api, EVENT_STREAM, PROMETHEUS, Patience, Resumption},
    openapi::{Operation, Statuses, describe},
    request::{INJECT, body_first},
};
use crate::bodies::*;

const INVALID: (u16, &str) = (400, "`invalid_request`.");
const NOT_YOURS: (u16, &str) = (403, "`unauthorized`: the session is somebody else's.");
const NO_SESSION: (u16, &str) = (404, "`unknown_session`.");
const NO_MESSAGE: (u16, &str) = (404, "`unknown_message`: there is none, or it is not the caller's.");
const TOO_LARGE: (u16, &str) = (413, "`too_large`.");
const NO_STORE: (u16, &str) = (507, "`storage_error`: the store cannot be written.");
const REJECTIONS: Statuses = &[
    (400, "Rejected: `invalid_request`."),
    (403, "Rejected: `unauthorized`."),
    (404, "Rejected: `unknown_session`."),
    (409, "Rejected: `busy`, `remote`, `unavailable` or `idempotency_conflict`."),
    (413, "Rejected: `too_large`."),
    (429, "Rejected: `queue_full`."),
    (507, "Rejected: `storage_error`."),
];

pub(super) fn router(api: Api) -> Router {
    let add = |router: Router<_>, operation: Operation| router.route(operation.path, operation.handler);
    let router = operations()
        .into_iter()
        .fold(Router::new(), add)
        .route("/v1/sessions/", put(handlers::no_session_id));
    // The inner router sets `Allow` outside its own layers.
    Router::new()
        .fallback_service(router.fallback(not_found).with_state(Arc::new(api)))
        .layer(map_response(explain_wrong_method))
        .layer(from_fn(body_first))
}

pub(crate) fn openapi() -> Value {
    describe(&operations())
}

fn operations() -> Vec<Operation> {
    [mail(), sessions(), service()].into_iter().flatten().collect()
}

fn mail() -> Vec<Operation> {
    vec![
        Operation::new(Method::POST, INJECT, handlers::inject)
            .about("inject", "Send a message. The body of the answer is always the receipt.")
            .takes::<InjectRequest>()
            .gives::<Receipt>()
            .fails::<Receipt>(REJECTIONS),
        Operation::new(Method::GET, "/v1/messages/{id}", handlers::status)
            .about("getMessage", "Tell a message's state and, if it waits, why.")
            .gives::<MessageStatus>()
            .fails::<Problem>(&[NO_MESSAGE, NO_STORE]),
        Operation::new(Method::GET, "/v1/messages/{id}/wait", handlers::wait)
            .about("wait", "Tell the same, once its `outcome` is no longer `pending` or the time is up.")
            .query::<Patience>()
            .gives::<MessageStatus>()
            .fails::<Problem>(&[INVALID, NO_MESSAGE, NO_STORE]),
        Operation::new(Method::POST, "/v1/messages/{id}/cancel", handlers::cancel)
            .about("cancel", "Withdraw a message.")
            .gives::<Cancellation>()
            .fails::<Problem>(&[NO_MESSAGE, NO_STORE]),
        Operation::new(Method::POST, "/v1/messages/{id}/retry", handlers::retry)
            .about(
                "retry",
                "Withdraw expired or unconfirmed mail, and queue a copy. A repeat gets the same receipt.",
            )
            .gives::<Receipt>()
            .fails::<NotRetried>(&[
                (403, "`unauthorized`: the caller did not send it, or may no longer."),
                (404, "`unknown_message` or `unknown_session`."),
                (409, "`conflict`: it is in another state."),
                TOO_LARGE,
                (429, "`queue_full`."),
                NO_STORE,
            ]),
        Operation::new(Method::GET, "/v1/expired", handlers::expired)
            .about("listExpired", "List the expiry records of the caller's mail.")
            .query::<Page>()
            .gives::<ExpiryList>()
            .fails::<Problem>(&[INVALID, NO_STORE]),
        Operation::new(Method::GET, "/v1/events", handlers::events)
            .about("events", "Follow the caller's messages and sessions, as server-sent events.")
            .query::<Resumption>()
            .gives_as::<Event>(EVENT_STREAM)
            .fails::<Problem>(&[INVALID, NO_STORE]),
    ]
}

fn sessions() -> Vec<Operation> {
    vec![
        Operation::new(Method::GET, "/v1/sessions", handlers::sessions)
            .about("listSessions", "List the caller's sessions.")
            .gives::<SessionList>()
            .fails::<Problem>(&[NO_STORE]),
        Operation::new(Method::POST, "/v1/sessions", handlers::add_session)
            .about("addSession", "Add a session, and start its door. A repeat changes nothing.")
            .takes::<NewSession>()
            .gives::<SessionStatus>()
            .fails::<Problem>(&[
                INVALID,
                (403, "`unauthorized`: the template or the session is somebody else's."),
                (404, "`unknown_agent`: the config has no such template."),
                (409, "`conflict`: the session is there already, with another door."),
                TOO_LARGE,
                NO_STORE,
            ]),
        Operation::new(Method::PUT, "/v1/sessions/{id}", handlers::report)
            .about(
                "setSession",
                "Report a session's state. A new session is registered, owned by the caller.",
            )
            .takes::<SessionReport>()
            .gives::<Session>()
            .fails::<Problem>(&[
                INVALID,
                NOT_YOURS,
                (409, "`managed_session`: the session's door keeps its state."),
                TOO_LARGE,
                NO_STORE,
            ]),
        Operation::new(Method::DELETE, "/v1/sessions/{id}", handlers::remove_session)
            .about("removeSession", "Stop a session's door, withdraw its unread mail, and remove it.")
            .gives::<Removal>()
            .fails::<Problem>(&[NOT_YOURS, NO_SESSION, (409, "`conflict`: the config names it."), NO_STORE]),
        Operation::new(Method::POST, "/v1/sessions/{id}/read", handlers::read)
            .about("read", "Take a session's unread mail, expired and unconfirmed mail included.")
            .gives::<Mail>()
            .fails::<Problem>(&[NOT_YOURS, NO_SESSION, NO_STORE]),
        Operation::new(Method::GET, "/v1/sessions/{id}/messages", handlers::messages)
            .about("listMessages", "List a session's mail without marking it, lately read mail included.")
            .query::<Page>()
            .gives::<MessageList>()
            .fails::<Problem>(&[INVALID, NOT_YOURS, NO_SESSION, NO_STORE]),
    ]
}

fn service() -> Vec<Operation> {
    vec![
        Operation::new(Method::GET, "/v1/health", handlers::health)
            .about("health", "Tell whether the daemon can take mail.")
            .gives::<Health>()
            .fails::<Health>(&[(503, "It cannot.")]),
        Operation::new(Method::GET, "/v1/metrics", handlers::metrics)
            .about("metrics", "Get counts, in Prometheus's text format.")
            .gives_as::<String>(PROMETHEUS),
        Operation::new(Method::GET, "/v1/backup", handlers::backup)
            .about("backup", "Get all that is stored.")
            .gives::<Backup>()
            .fails::<Problem>(&[(403, "`unauthorized`: the caller is not the daemon's own user."), NO_STORE]),
        Operation::new(Method::GET, "/v1/openapi.json", async || ok(openapi()))
            .about("describe", "Get this description.")
            .gives::<Value>(),
    ]
}
