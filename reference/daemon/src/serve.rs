//! `inboxd serve`: joins the loop to the socket, the doors and the hub.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    pin::pin,
    sync::Arc,
};

use futures_util::{Stream, StreamExt, stream};
use inbox_protocol::{MachineId, SessionId};
use inbox_reference::{Record, Store};
use tokio::{runtime, task::spawn_blocking};
use tokio_util::sync::CancellationToken;
use tracing::{error, info};

use crate::{
    Daemon, Recorder, Settings,
    api::Api,
    config::{Config, is_machine_name},
    daemon::{WithCommitMarker, stored_machine, stored_members},
    door::Doors,
    hub::Nats,
    places,
    roster::{Names, Plan, Roster},
    time::now,
};

/// What a request may take beside its text.
const ENVELOPE_BYTES: usize = 64 << 10;
/// A byte of text takes up to this many in JSON, as in `\u0000`.
const MAX_ESCAPE_BYTES: usize = 6;

/// The flags of `serve`, after defaults.
#[derive(Default)]
pub struct ServeOptions {
    /// The data folder.
    pub data: PathBuf,
    /// Where to listen.
    pub socket: PathBuf,
    /// The config file.
    pub config: Option<PathBuf>,
    /// Where to record a trace.
    pub trace: Option<PathBuf>,
    /// Sessions to register, beside those of the config file.
    pub sessions: Vec<SessionId>,
}

/// Why the daemon would not start, or stopped unasked.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ServeError(String);

/// Names what was being used when a step of the start failed.
fn using<E: Display>(what: &str, path: &Path) -> impl Fn(E) -> ServeError {
    move |cause| ServeError(format!("cannot use the {what} {}: {cause}", path.display()))
}

impl ServeOptions {
    fn read_config(&self, file: Option<&PathBuf>) -> Result<Config, ServeError> {
        let read = |path: &PathBuf| Config::read(path).map_err(using("config file", path));
        let mut config = file.map(read).transpose()?.unwrap_or_default();
        for id in &self.sessions {
            config.sessions.entry(id.clone()).or_default();
        }
        Ok(config)
    }
}

/// Runs a daemon on `store` until `stop`.
pub async fn serve(
    options: ServeOptions,
    store: impl Store + Send + 'static,
    stop: impl Future<Output = ()> + Send + 'static,
) -> Result<(), ServeError> {
    serve_and_reload(options, store, stop, stream::pending()).await
}

/// The same, and puts in force each config file that `reloads` names.
pub(crate) async fn serve_and_reload(
    options: ServeOptions,
    store: impl Store + Send + 'static,
    stop: impl Future<Output = ()> + Send + 'static,
    reloads: impl Stream<Item = Option<PathBuf>>,
) -> Result<(), ServeError> {
    let ServeOptions { data, socket, trace, .. } = &options;
    let mut config = options.read_config(options.config.as_ref())?;
    let _claim = places::claim_folder(data).map_err(using("data folder", data))?;
    let mut store = WithCommitMarker::new(store, data).map_err(using("data folder", data))?;
    let records = store.load().map_err(using("data folder", data))?;
    let machine = machine_name(&config, &records).map_err(using("data folder", data))?;
    config.machine = Some(machine.clone());
    let (names, members) =
        (Names::on(machine.clone()), stored_members(&records).map_err(using("data folder", data))?);
    let Plan { declared: sessions, doors: door_configs, doorless } =
        names.plan(&config, &members).map_err(using("data folder", data))?;
    let open =
        |path: &PathBuf| Recorder::open(path, &machine, &records, now()).map_err(using("trace file", path));
    let recorder = trace.as_ref().map(open).transpose()?;
    let params = config.params();
    let max_body_bytes = params.max_text_bytes as usize * MAX_ESCAPE_BYTES + ENVELOPE_BYTES;
    let hub = match &config.nats {
        // A message is its request and a little more.
        Some(nats) => {
            Some(Nats::connect(nats, &machine, max_body_bytes + ENVELOPE_BYTES).await.map_err(ServeError)?)
        }
        None => None,
    };
    let (listener, _socket_file) =
        places::listen(socket, config.socket_access).map_err(using("socket", socket))?;

    let settings = Settings { machine: machine.clone(), params, sessions, clock: Box::new(now), recorder };
    let (doors, hub) = (Arc::new(Doors::new(socket, params.last_retry_ms)), Arc::new(hub));
    let (daemon, handle) = Daemon::new(settings, store, records, doors.clone(), hub.clone())
        .map_err(using("data folder", data))?;

    let stopped = CancellationToken::new();
    doors.start(handle.clone(), door_configs);
    if let Some(nats) = Option::clone(&hub) {
        tokio::spawn(stopped.clone().run_until_cancelled_owned(nats.receive(handle.clone())));
    }
    info!(%machine, socket = %socket.display(), data = %data.display(), "listening");
    // Commits block, so the loop has a thread of its own, and requests gather for the next commit meanwhile.
    let (runtime, when_done) = (runtime::Handle::current(), stopped.clone().drop_guard());
    let daemon = spawn_blocking(move || {
        let _when_done = when_done;
        runtime.block_on(daemon.run(stop));
    });
    let roster =
        Arc::new(Roster { names, daemon: handle.clone(), doors: doors.clone(), config: config.into() });
    roster.explain(doorless).await;
    let api = Api { daemon: handle, roster: roster.clone(), hub: Option::clone(&hub), max_body_bytes };
    tokio::join!(api.serve(listener, stopped.clone()), reload(&options, &roster, reloads, &stopped));
    doors.stop().await;
    daemon.await.map_err(|cause| ServeError(format!("the daemon broke down: {cause}")))?;
    info!("stopped");
    Ok(())
}

async fn reload(
    options: &ServeOptions,
    roster: &Roster,
    reloads: impl Stream<Item = Option<PathBuf>>,
    stop: &CancellationToken,
) {
    let mut reloads = pin!(reloads.take_until(stop.cancelled()));
    while let Some(file) = reloads.next().await {
        match async { roster.reload(options.read_config(file.as_ref())?).await.map_err(ServeError) }.await {
            Ok(()) => info!("the config was reloaded"),
            Err(cause) => error!(%cause, "the reload failed, and the old config stays in force"),
        }
    }
}

/// A folder keeps its first name, since its mail is addressed to that. The host's name can change.
fn machine_name(config: &Config, records: &[Record]) -> Result<MachineId, String> {
    match (stored_machine(records).map_err(|cause| cause.to_string())?, config.machine.clone()) {
        (Some(stored), Some(named)) if stored != named => Err(format!(
            "it holds the mail of machine {stored:?}, and the config names {named:?}: \
             keep the old name, or use a new folder"
        )),
        (Some(name), _) | (_, Some(name)) => Ok(name),
        (None, None) => {
            let system = rustix::system::uname();
            let host = system.nodename().to_str().ok().and_then(|name| name.split('.').next());
            Ok(host.filter(|host| is_machine_name(host)).unwrap_or("localhost").into())
        }
    }
}
