//! The systemd user unit.

use std::{
    env, io,
    path::{self, PathBuf},
};

/// A unit that runs this very program, with the `PATH` and the socket of whoever asks.
pub(super) fn unit(socket: Option<PathBuf>) -> io::Result<String> {
    let program = quoted(&env::current_exe()?.to_string_lossy());
    let path = quoted(&format!("PATH={}", env::var("PATH").unwrap_or_default()));
    let socket = socket.map(path::absolute).transpose()?;
    let socket = socket.map(|it| format!(" {}", quoted(&format!("INBOXD_SOCKET={}", it.display()))));
    let (start, end) = include_str!("../../inboxd.service").split_once("SEARCH_PATH").unwrap_or_default();
    Ok(format!("{}{path}{}{end}", start.replace("PROGRAM", &program), socket.unwrap_or_default()))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('%', "%%"))
}
