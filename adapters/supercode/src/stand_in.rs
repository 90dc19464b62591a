//! The programs that the crate starts or looks for, each played by this binary under another name.
//!
//! They all run in the data folder, which is how they find the adapter's socket and files.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::{env, fs};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use supercode_harness::mailbox::{Envelope, MailAddress};

/// A running agent session.
pub const CODEX: &str = "codex";
/// The daemon that owns terminal panes, and types into them.
pub const PANES: &str = "panes";
const HUB: &str = "supercode";
const PGREP: &str = "pgrep";
/// Every name that this binary answers to on the crate's `PATH`.
pub const NAMES: [&str; 4] = [CODEX, PANES, HUB, PGREP];

/// Where the adapter takes [`Knock`]s.
pub const SOCKET: &str = "adapter.sock";
/// The process ids of the running sessions, as `pgrep` prints them.
pub const PID_LIST: &str = "pids.txt";
/// The panes of the running sessions, as the pane daemon lists them.
pub const PANE_LIST: &str = "panes.json";

/// A call from the crate that only the harness can answer.
#[derive(Deserialize, Serialize)]
pub enum Knock {
    /// Type `text`, which is the message `id`, into a session's pane.
    Door { pane: String, id: String, text: String },
    /// File a message on another machine.
    Hub(Box<Parcel>),
}

/// What the crate gives to `supercode teams mail`.
#[derive(Deserialize, Serialize)]
pub struct Parcel {
    pub to: MailAddress,
    pub envelope: Envelope,
}

/// Plays the program that this process was started as, or returns `None` if it is the adapter.
pub fn play() -> Option<Result<()>> {
    let arguments: Vec<String> = env::args().collect();
    let (program, arguments) = arguments.split_first()?;
    Some(match Path::new(program).file_name()?.to_str()? {
        CODEX => stay_alive(),
        PGREP => print(PID_LIST),
        HUB => carry(),
        PANES => panes(&arguments.iter().map(String::as_str).collect::<Vec<_>>()),
        _ => return None,
    })
}

/// Says that it is up, and holds its standard output (the rollout) open for as long as the adapter lives.
fn stay_alive() -> Result<()> {
    eprintln!();
    io::stdin().read_to_end(&mut Vec::new())?;
    Ok(())
}

fn print(file: &str) -> Result<()> {
    Ok(io::stdout().write_all(&fs::read(file)?)?)
}

fn carry() -> Result<()> {
    knock(&Knock::Hub(serde_json::from_reader(io::stdin().lock())?))
}

fn panes(arguments: &[&str]) -> Result<()> {
    match *arguments {
        [_, "panes", "ls", ..] => print(PANE_LIST),
        [_, "input", pane, text, "--when-composer-empty", "--message-ids", id, ..] => {
            knock(&Knock::Door { pane: pane.into(), id: id.into(), text: text.into() })
        }
        _ => bail!("the pane daemon's stand-in does not know {arguments:?}"),
    }
}

/// Blocks until the adapter has the harness's answer, and prints that.
fn knock(knock: &Knock) -> Result<()> {
    let mut adapter = UnixStream::connect(SOCKET)?;
    adapter.write_all(&serde_json::to_vec(knock)?)?;
    adapter.shutdown(Shutdown::Write)?;
    let answer: Value = serde_json::from_str(&io::read_to_string(adapter)?)?;
    println!("{answer}");
    Ok(())
}
