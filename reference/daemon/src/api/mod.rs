//! The HTTP API on the Unix socket.

mod bodies;
mod body;
mod client;
mod openapi;
mod routes;

use std::{sync::Arc, time::Duration};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use inbox_protocol::{Caller, MachineId};
use tokio::{
    net::{UnixListener, UnixStream},
    task::spawn_blocking,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::{debug, warn};

pub use self::{
    bodies::SessionReport,
    client::{Client, ClientError},
};
pub(crate) use self::{bodies::*, openapi::openapi};
use crate::Handle;

/// How long a client may take over a request's head, and again over its body.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(60);
/// How long the last answers get to leave, at a shutdown.
const LAST_ANSWERS: Duration = Duration::from_secs(1);
const MAX_SESSION_ID_BYTES: usize = 255;

pub(crate) struct Api {
    pub daemon: Handle,
    pub machine: MachineId,
    pub max_body_bytes: usize,
}

impl Api {
    /// Serves each connection in a task of its own until `stop`, so that a slow client holds up nobody.
    pub async fn serve(self, listener: UnixListener, stop: CancellationToken) {
        let (api, connections) = (Arc::new(self), TaskTracker::new());
        while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
            match accepted {
                Ok((stream, _)) => _ = connections.spawn(api.clone().converse(stream, stop.clone())),
                Err(cause) => {
                    warn!(%cause, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
        connections.close();
        _ = timeout(LAST_ANSWERS, connections.wait()).await;
    }

    async fn converse(self: Arc<Self>, stream: UnixStream, stop: CancellationToken) {
        let Ok(uid) = stream.peer_cred().map(|peer| peer.uid()) else { return };
        // The user database can be on the network.
        let Ok(user) = spawn_blocking(move || user_name(uid)).await else { return };
        let caller = qualified(&user, &self.machine);
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(CLIENT_TIMEOUT).half_close(true);
        let service = service_fn(|request| self.answer(&caller, request));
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
}

/// The name of a user, or the number of one who has none.
pub(crate) fn user_name(uid: u32) -> String {
    let name = uzers::get_user_by_uid(uid).and_then(|user| user.name().to_str().map(String::from));
    name.unwrap_or_else(|| uid.to_string())
}

/// The caller who is `user` on `machine`.
pub(crate) fn qualified(user: &str, machine: &MachineId) -> Caller {
    format!("{user}@{machine}").into()
}

/// The caller whom a person means by `name`: without a machine, a user of this one.
pub(crate) fn named_caller(name: &Caller, here: &MachineId) -> Caller {
    if name.contains('@') { name.clone() } else { qualified(name, here) }
}

pub(crate) fn check_session_id(id: &str) -> Result<(), String> {
    if (1..=MAX_SESSION_ID_BYTES).contains(&id.len()) {
        Ok(())
    } else {
        Err(format!("a session id has 1 to {MAX_SESSION_ID_BYTES} bytes"))
    }
}
