//! `inboxd serve` as a process: its flags, log and signals.

use std::{path::PathBuf, process::ExitCode};

use clap::Args;
use futures_util::{StreamExt, stream};
use inbox_protocol::SessionId;
use inbox_reference::RedbStore;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tracing::{Level, level_filters::LevelFilter};
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use super::exit::Exit;
use crate::{
    ServeOptions,
    names::check_session_id,
    outlet::{STDERR, STDOUT},
    places,
    serve::serve_and_reload,
};

/// Each connection takes a file, and the usual soft limit would let a thousand silent clients shut out the rest.
const WANTED_OPEN_FILES: u64 = 10_240;

#[derive(Args)]
pub(super) struct Flags {
    /// The folder that holds the mail [default: inboxd in $XDG_DATA_HOME, or else in ~/.local/share]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The file that sets doors, hub and limits [default: inboxd/config.toml in $XDG_CONFIG_HOME, or else in
    /// ~/.config, if it is there]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Register a session of your own, which pulls its mail with `read`. Can be repeated
    #[arg(long = "session", value_name = "ID", value_parser = session_id)]
    sessions: Vec<SessionId>,
    /// Record a trace for `inbox-conformance check`. It holds the text of every message
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// How much to log to standard error: off, error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log: LevelFilter,
}

pub(super) fn session_id(id: &str) -> Result<SessionId, String> {
    check_session_id(id).map(|()| id.into())
}

pub(super) async fn run(Flags { data, config, sessions, trace, log }: Flags, socket: PathBuf) -> Exit {
    // The libraries' own logs can quote what they carry.
    let own_lines = Targets::new().with_target(env!("CARGO_CRATE_NAME"), log);
    let lines =
        tracing_subscriber::fmt().with_max_level(Level::TRACE).with_target(false).with_writer(|| &*STDERR);
    lines.log_internal_errors(false).finish().with(own_lines).init();
    raise_open_file_limit();

    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let stop = async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    let mut hangups = signal(SignalKind::hangup())?;
    // Handled, so that a limit on the size of files fails the write, as a full disk does.
    let _file_too_large = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;
    let data = data.map_or_else(places::default_data, Ok)?;
    let store = RedbStore::in_folder(&data);
    let config = config.or_else(places::default_config);
    // The standard file may have been made since the start.
    let file = config.clone();
    let reloads = stream::poll_fn(move |context| hangups.poll_recv(context))
        .map(move |()| file.clone().or_else(places::default_config));
    let served =
        serve_and_reload(ServeOptions { data, socket, config, trace, sessions }, store, stop, reloads).await;
    tokio::join!(STDOUT.drain(), STDERR.drain());
    served?;
    Ok(ExitCode::SUCCESS)
}

fn raise_open_file_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = WANTED_OPEN_FILES.min(maximum.unwrap_or(u64::MAX));
    _ = setrlimit(Resource::Nofile, Rlimit { current: current.map(|now| now.max(wanted)), maximum });
}
