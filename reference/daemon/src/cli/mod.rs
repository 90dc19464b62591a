//! The command line.

mod calls;
mod print;
mod serve;

use std::{
    error::Error,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};

pub(crate) use self::print::date;
use crate::{api::openapi, places};

/// The daemon said no.
const REFUSED: u8 = 1;
/// There is no answer, or the daemon would not start. Bad usage has this status too.
const NO_ANSWER: u8 = 2;

type Outcome = Result<ExitCode, Box<dyn Error>>;

/// A durable inbox for running coding agents.
#[derive(Parser)]
#[command(name = "inboxd", version, after_help = EXAMPLES)]
struct Arguments {
    /// The daemon's socket [default: inboxd/inboxd.sock in $XDG_RUNTIME_DIR, or else in ~/.local/share]
    #[arg(long, global = true, help_heading = "Common options", env = "INBOXD_SOCKET", value_name = "PATH")]
    socket: Option<PathBuf>,
    #[command(flatten)]
    options: calls::Options,
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  inboxd serve --session demo
  inboxd inject --session demo --delivery after_turn 'The build is green.'
  inboxd read demo

Exit status: 0 done or accepted; 1 refused or rejected; 2 no answer.";

#[derive(Subcommand)]
enum Command {
    /// Run the daemon, until SIGTERM or Ctrl-C
    Serve(serve::Flags),
    #[command(flatten)]
    Call(calls::Call),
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

fn run(Arguments { socket, options, command }: Arguments) -> Outcome {
    let socket = || socket.map_or_else(places::default_socket, Ok);
    match command {
        Command::Serve(flags) => block_on(serve::run(flags, socket()?)),
        Command::Call(call) => block_on(calls::run(call, options, socket()?)),
        Command::Openapi => Ok(write_out(format!("{:#}\n", openapi())).map(|()| ExitCode::SUCCESS)?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "inboxd", &mut script);
            Ok(write_out(script).map(|()| ExitCode::SUCCESS)?)
        }
    }
}

fn block_on(work: impl Future<Output = Outcome>) -> Outcome {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A write to an output that nobody reads must not keep the process from ending.
    runtime.shutdown_background();
    outcome
}

/// A reader that has seen enough, such as `head`, is no error.
fn write_out(text: impl AsRef<[u8]>) -> io::Result<()> {
    match io::stdout().write_all(text.as_ref()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn complain(error: &dyn std::fmt::Display) {
    _ = writeln!(io::stderr(), "error: {}", print::lines(&error.to_string(), "").trim_end());
}
