//! The HTTP API on the Unix socket.

mod answer;
mod client;
mod handlers;
mod openapi;
mod request;
mod routes;

use std::time::Duration;

use axum::Router;
use hyper::{
    Request,
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use inbox_protocol::MachineId;
use tokio::{
    net::{UnixListener, UnixStream},
    task::spawn_blocking,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::{debug, warn};

pub use self::client::{Client, ClientError};
use self::{answer::NoAnswer, request::CLIENT_TIMEOUT};
pub(crate) use self::{client::path_of, handlers::Api, routes::openapi};
use crate::{Refusal, names::caller_of};

/// How long the last answers get to leave, at a shutdown.
const LAST_ANSWERS: Duration = Duration::from_secs(1);

impl Api {
    /// Serves each connection in a task of its own until `stop`, so that a slow client holds up nobody.
    pub async fn serve(self, listener: UnixListener, stop: CancellationToken) {
        let (machine, connections) = (self.roster.names.machine.clone(), TaskTracker::new());
        let router = routes::router(self);
        while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
            match accepted {
                Ok((stream, _)) => {
                    connections.spawn(converse(stream, machine.clone(), router.clone(), stop.clone()));
                }
                Err(cause) => {
                    warn!(%cause, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
        connections.close();
        _ = timeout(LAST_ANSWERS, connections.wait()).await;
    }
}

async fn converse(stream: UnixStream, machine: MachineId, router: Router, stop: CancellationToken) {
    let Ok(uid) = stream.peer_cred().map(|peer| peer.uid()) else { return };
    // The user database can be on the network.
    let Ok(caller) = spawn_blocking(move || caller_of(uid, &machine)).await else { return };
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(caller.clone());
        let answer = router.call(request);
        async {
            let Ok(answer) = answer.await;
            if answer.extensions().get::<NoAnswer>().is_some() { Err(Refusal::CutOff) } else { Ok(answer) }
        }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(CLIENT_TIMEOUT).half_close(true);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    let ended = match stop.run_until_cancelled(connection.as_mut()).await {
        Some(ended) => ended,
        None => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(cause) = ended {
        debug!(%cause, ?caller, "a connection broke off");
    }
}
