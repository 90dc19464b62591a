//! `model`: serves the built-in model alone.

use std::{io, path::PathBuf, process::ExitCode, sync::Arc, thread};

use inbox_driver::model::{
    Model,
    alone::{HeldCalls, answer_from_folder},
};
use serde_json::json;

use super::{Outcome, terminal};

#[derive(clap::Args)]
#[command(after_help = r#"It prints {"url": ...}, and then a line for each call, which it holds.
A line on standard input answers the newest, or the one that "call" names:
  {"do": "end", "text": ...}  {"do": "tool", "name": ..., "input": ...}  {"do": "fail"}  {"do": "token"}
It stops at the end of its input."#)]
pub(super) struct Args {
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Also listen on this Unix socket, for a runtime that has no network
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// Read no input, and go by this folder: log to calls.jsonl, wait while `hold` is there, fail if `fail` is
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub(super) fn run(Args { port, socket, folder }: Args) -> Outcome {
    if let Some(folder) = folder.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(format!("{} is not a folder", folder.display()).into());
    }
    let (port, reads_input) = (port.unwrap_or(0), folder.is_none());
    let held = Arc::new(HeldCalls::default());
    let holder = held.clone();
    let model = Model::start_on(port, move |call| match folder.clone() {
        // On a thread of its own, so that the connection's thread can see its client hang up.
        Some(folder) => {
            drop(thread::spawn(move || answer_from_folder(&folder, call).inspect_err(terminal::print_error)))
        }
        None => drop(terminal::print_data(format_args!("{}\n", holder.hold(call)))),
    })
    .map_err(|error| format!("cannot listen on port {port}: {error}"))?;
    if let Some(path) = &socket {
        model.serve_socket(path).map_err(|error| format!("cannot listen on {}: {error}", path.display()))?;
    }
    terminal::print_data(format_args!("{}\n", json!({ "url": model.url() })))?;

    if !reads_input {
        loop {
            thread::park();
        }
    }
    for line in io::stdin().lines() {
        let line = line?;
        if !line.trim().is_empty()
            && let Err(error) = held.obey(&line)
        {
            terminal::print_data(format_args!("{}\n", json!({ "error": error })))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
