//! The systemd user unit.

use std::{env, io};

/// A unit that runs this very program, with the `PATH` of whoever asks.
pub(super) fn unit() -> io::Result<String> {
    let program = quoted(&env::current_exe()?.to_string_lossy());
    let path = quoted(&format!("PATH={}", env::var("PATH").unwrap_or_default()));
    let (start, end) = include_str!("../../inboxd.service").split_once("SEARCH_PATH").unwrap_or_default();
    Ok(format!("{}{path}{end}", start.replace("PROGRAM", &program)))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('%', "%%"))
}
