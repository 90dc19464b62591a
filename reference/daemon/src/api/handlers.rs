//! From each request to the daemon's answer.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    Extension,
    body::Body,
    extract::State,
    http::{
        HeaderMap, StatusCode,
        header::{CACHE_CONTROL, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use inbox_protocol::{Caller, MessageId, Reason, Receipt, SessionId, shorten};
use inbox_reference::rejection;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};
use tracing::info;

use super::{
    answer::{Rejection, list, ok, respond, status_of},
    request::{self, Id, Object, Parameters},
};
use crate::{
    Handle, Refusal, SessionReport,
    bodies::{
        Backup, Cancellation, ExpiryList, Health, MessageList, NewSession, Page, SessionList, Standing,
    },
    daemon::EventPage,
    hub::Nats,
    json_line,
    metrics::Metric,
    names::{check_session_id, named_caller},
    roster::Roster,
};

pub(super) const EVENT_STREAM: &str = "text/event-stream";
pub(super) const PROMETHEUS: &str = "text/plain; version=0.0.4";
/// A client that has gone is noticed only by a write, so no wait is longer.
const LONGEST_WAIT_MS: u64 = 60_000;
const KEEP_ALIVE: Duration = Duration::from_secs(15);

pub(crate) struct Api {
    pub daemon: Handle,
    pub roster: Arc<Roster>,
    pub hub: Option<Nats>,
    pub max_body_bytes: usize,
}

type Shared = State<Arc<Api>>;
type Who = Extension<Caller>;
type Answer = Result<Response, Refusal>;

/// How long to wait.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Patience {
    /// When to answer even though the outcome is `pending`. The default, and the most, is 60,000.
    timeout_ms: Option<u64>,
}

/// Where to start.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Resumption {
    /// The id of the last event seen, unless the header `Last-Event-ID` has it. Default: start at the present.
    after: Option<u64>,
}

pub(super) async fn inject(State(api): Shared, Extension(caller): Who, body: Body) -> Answer {
    let request = request::json(body, api.max_body_bytes).await;
    // All that a rejection and the log need, so that the text is not copied.
    let field = |name| request.as_ref().map_or(Value::Null, |request| request[name].clone());
    let session_id = field("session_id");
    let outline = json!({ "delivery": field("delivery"), "idempotency_key": field("idempotency_key") });
    let receipt = match request {
        Ok(request) => match api.daemon.inject(caller.clone(), request).await {
            Err(Refusal::Storage(cause)) => rejection(&outline, Reason::StorageError, cause),
            answer => answer?,
        },
        Err(Rejection(reason, detail)) => rejection(&outline, reason, detail),
    };
    Ok(api.give_receipt(&caller, session_id.as_str(), receipt))
}

impl Api {
    fn give_receipt(&self, caller: &Caller, session_id: Option<&str>, receipt: Receipt) -> Response {
        let reason = receipt.reason.as_ref().map(Reason::as_str);
        info!(
            caller = caller.as_str(),
            session_id = session_id.map(|id| shorten(id, 64)).as_deref(),
            accepted = receipt.accepted,
            reason,
            key = receipt.idempotency_status.as_ref().map(|status| status.as_str()),
            message_id = receipt.message_id.as_deref(),
            "receipt"
        );
        self.daemon.metrics.count(Metric::Receipts, reason.unwrap_or_default());
        respond(
            receipt.reason.as_ref().filter(|_| !receipt.accepted).map_or(StatusCode::OK, status_of),
            receipt,
        )
    }
}

pub(super) async fn status(State(api): Shared, Extension(caller): Who, Id(id): Id<MessageId>) -> Answer {
    api.daemon.status(caller, id).await.map(ok)
}

pub(super) async fn wait(
    State(api): Shared,
    Extension(caller): Who,
    Id(id): Id<MessageId>,
    Parameters(Patience { timeout_ms }): Parameters<Patience>,
) -> Answer {
    let patience = timeout_ms.unwrap_or(LONGEST_WAIT_MS).min(LONGEST_WAIT_MS);
    let deadline = Instant::now() + Duration::from_millis(patience);
    loop {
        match api.daemon.watch(caller.clone(), id.clone()).await? {
            (_, Some(mut change)) if Instant::now() < deadline => {
                _ = timeout_at(deadline, change.changed()).await
            }
            (mut status, _) => {
                if let Some(hub) = api.hub.as_ref().filter(|_| status.state == Standing::Carried) {
                    hub.await_outcome(&mut status, deadline).await;
                }
                return Ok(ok(status));
            }
        }
    }
}

pub(super) async fn cancel(State(api): Shared, Extension(caller): Who, Id(id): Id<MessageId>) -> Answer {
    let outcome = api.daemon.cancel(caller.clone(), id.clone()).await?;
    info!(caller = caller.as_str(), message_id = id.as_str(), %outcome, "cancel");
    Ok(ok(Cancellation { outcome }))
}

pub(super) async fn retry(State(api): Shared, Extension(caller): Who, Id(id): Id<MessageId>) -> Answer {
    Ok(api.give_receipt(&caller, None, api.daemon.retry(caller.clone(), id).await?))
}

pub(super) async fn expired(
    State(api): Shared,
    Extension(caller): Who,
    Parameters(page): Parameters<Page>,
) -> Answer {
    let ExpiryList { expired, next } = api.daemon.expired(caller, page).await?;
    Ok(list("expired", expired, json!({ "next": next })))
}

/// A reader asks for more only as its client takes them, so a slow one holds up nobody and piles up nothing.
pub(super) async fn events(
    State(api): Shared,
    Extension(caller): Who,
    Parameters(Resumption { after }): Parameters<Resumption>,
    headers: HeaderMap,
) -> Answer {
    let last_seen = headers.get("last-event-id").filter(|id| !id.is_empty()).map(|id| {
        let id = id.to_str().ok().and_then(|id| id.parse().ok());
        id.ok_or_else(|| Refusal::Invalid("Last-Event-ID is not the id of an event".into()))
    });
    let first = api.daemon.events(caller.clone(), last_seen.transpose()?.or(after)).await?;
    // An id without data gives even a client that has seen nothing a place to resume from.
    let opening = format!("{}id: {}\n\n", frames(&first), first.last_id);
    let later = stream::unfold(first, move |mut page| {
        let (api, caller) = (api.clone(), caller.clone());
        async move {
            let deadline = Instant::now() + KEEP_ALIVE;
            while timeout_at(deadline, page.news.changed()).await.is_ok() {
                page = api.daemon.events(caller.clone(), Some(page.last_id)).await.ok()?;
                if !page.events.is_empty() {
                    return Some((frames(&page), page));
                }
            }
            Some((format!("id: {}\n\n", page.last_id), page))
        }
    });
    let body = Body::from_stream(stream::iter([opening]).chain(later).map(Ok::<_, Infallible>));
    Ok(([(CONTENT_TYPE, EVENT_STREAM), (CACHE_CONTROL, "no-cache")], body).into_response())
}

fn frames(page: &EventPage) -> String {
    page.events.iter().map(|event| format!("id: {}\ndata: {}\n", event.id, json_line(event))).collect()
}

pub(super) async fn sessions(State(api): Shared, Extension(caller): Who) -> Answer {
    Ok(ok(SessionList { sessions: api.daemon.sessions(caller).await? }))
}

pub(super) async fn report(
    State(api): Shared,
    Extension(caller): Who,
    Id(id): Id<SessionId>,
    Object(mut report): Object<SessionReport>,
) -> Answer {
    check_session_id(&id).map_err(Refusal::Invalid)?;
    for name in report.allow.iter_mut().flatten() {
        *name = named_caller(name, &api.roster.names.machine);
    }
    api.daemon.report(caller, id, report).await.map(ok)
}

pub(super) async fn no_session_id() -> Result<(), Refusal> {
    check_session_id("").map_err(Refusal::Invalid)
}

pub(super) async fn add_session(
    State(api): Shared,
    Extension(caller): Who,
    Object(session): Object<NewSession>,
) -> Answer {
    api.roster.add(caller, session).await.map(ok)
}

pub(super) async fn remove_session(
    State(api): Shared,
    Extension(caller): Who,
    Id(id): Id<SessionId>,
) -> Answer {
    api.roster.remove(caller, id).await.map(ok)
}

pub(super) async fn read(State(api): Shared, Extension(caller): Who, Id(id): Id<SessionId>) -> Answer {
    Ok(list("messages", api.daemon.read(caller, id).await?, Value::Null))
}

pub(super) async fn messages(
    State(api): Shared,
    Extension(caller): Who,
    Id(id): Id<SessionId>,
    Parameters(page): Parameters<Page>,
) -> Answer {
    let MessageList { messages, next } = api.daemon.messages(caller, id, page).await?;
    Ok(list("messages", messages, json!({ "next": next })))
}

pub(super) async fn health(State(api): Shared) -> Response {
    /// A loop that takes longer hangs on its disk.
    const PATIENCE: Duration = Duration::from_secs(10);
    let detail = match timeout(PATIENCE, api.daemon.check()).await {
        Ok(checked) => checked.err().map(|refusal| refusal.to_string()),
        Err(_) => Some(format!("the store has not answered for {PATIENCE:?}")),
    };
    let health = Health {
        ok: detail.is_none(),
        detail,
        machine: api.roster.names.machine.clone(),
        version: env!("CARGO_PKG_VERSION").into(),
        hub_connected: api.hub.as_ref().map(Nats::is_connected),
    };
    respond(if health.ok { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, health)
}

pub(super) async fn metrics(State(api): Shared) -> Response {
    api.daemon.measure().await;
    if let Some(hub) = &api.hub {
        api.daemon.metrics.set(Metric::HubConnected, "", hub.is_connected().into());
    }
    ([(CONTENT_TYPE, PROMETHEUS)], api.daemon.metrics.text()).into_response()
}

pub(super) async fn backup(State(api): Shared, Extension(caller): Who) -> Answer {
    if caller != api.roster.names.operator {
        return Err(Refusal::Forbidden(
            "a backup holds everyone's mail, so it is for the daemon's own user".into(),
        ));
    }
    Ok(list("records", api.daemon.records().await?, json!({ "version": Backup::VERSION })))
}
