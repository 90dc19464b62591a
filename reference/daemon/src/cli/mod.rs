//! The command line.

mod calls;
mod exit;
mod follow;
mod print;
mod remote;
mod rescue;
mod serve;
mod unit;

use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand, value_parser};
use inbox_protocol::SessionId;

use self::{
    exit::{Exit, NO_ANSWER, complain, write_out},
    remote::Remote,
};
use crate::{agents::KnownAgent, api::openapi, hooks, mcp, places};

/// A durable inbox for running coding agents.
#[derive(Parser)]
#[command(name = "inboxd", version, after_help = EXAMPLES)]
struct Arguments {
    /// The daemon's socket [default: inboxd/inboxd.sock in $XDG_RUNTIME_DIR, or else in ~/.local/share]
    #[arg(long, global = true, help_heading = "Common options", env = "INBOXD_SOCKET", value_name = "PATH")]
    socket: Option<PathBuf>,
    #[command(flatten)]
    options: remote::Options,
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  inboxd serve --session demo
  inboxd inject --session demo 'The build is green.'
  inboxd read demo

Exit status: 0 done or accepted; 1 refused or rejected; 2 no answer.";

#[derive(Subcommand)]
enum Command {
    /// Run the daemon, until SIGTERM or Ctrl-C. SIGHUP reloads its config
    Serve(serve::Flags),
    #[command(flatten)]
    Call(calls::Call),
    /// Copy what is sound in a damaged store into a new data folder, and list what is not
    Salvage {
        /// The damaged data folder, which is left as it is [default: that of `serve`]
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
        /// A folder that is new or empty
        folder: PathBuf,
    },
    /// Give an agent its session's inbox as tools, over the Model Context Protocol on standard input and output
    Mcp {
        /// The session to act for
        #[arg(long, value_name = "ID", env = "INBOXD_SESSION", value_parser = serve::session_id)]
        session: SessionId,
        /// Refuse to send once a chain of replies is this long
        #[arg(long, value_name = "N", default_value_t = mcp::DEFAULT_MAX_HOPS, value_parser = value_parser!(u32).range(1..))]
        max_hops: u32,
    },
    /// Print the settings with which an agent reports its state, as that of the session $INBOXD_SESSION
    Hooks { agent: KnownAgent },
    /// Print a systemd user unit that runs the daemon
    SystemdUnit,
    /// Print the OpenAPI description of the HTTP API
    Openapi,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// The `inboxd` program.
pub fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|error| {
        complain(&error);
        NO_ANSWER.into()
    })
}

fn run(Arguments { socket: named_socket, options, command }: Arguments) -> Exit {
    let socket = || named_socket.clone().map_or_else(places::default_socket, Ok);
    match command {
        Command::Serve(flags) => block_on(serve::run(flags, socket()?)),
        Command::Call(call) => block_on(calls::run(call, Remote { socket: socket()?, options })),
        Command::Salvage { data, folder } => {
            rescue::salvage(&data.map_or_else(places::default_data, Ok)?, &folder)
        }
        Command::Mcp { session, max_hops } => {
            let served = mcp::serve(socket()?, session, max_hops);
            block_on(async { served.await.map(|()| ExitCode::SUCCESS) })
        }
        Command::Hooks { agent } => {
            let (settings, file) = hooks::settings(agent);
            eprintln!("These belong in {file}. Start the agent with INBOXD_SESSION set to its session's id.");
            Ok(write_out(settings).map(|()| ExitCode::SUCCESS)?)
        }
        Command::SystemdUnit => Ok(write_out(unit::unit(named_socket)?).map(|()| ExitCode::SUCCESS)?),
        Command::Openapi => Ok(write_out(format!("{:#}\n", openapi())).map(|()| ExitCode::SUCCESS)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "inboxd", &mut script);
            Ok(write_out(script).map(|()| ExitCode::SUCCESS)?)
        }
    }
}

fn block_on(work: impl Future<Output = Exit>) -> Exit {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A write to an output that nobody reads must not keep the process from ending.
    runtime.shutdown_background();
    outcome
}
