//! How a command speaks and ends.

use std::{
    error::Error,
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use super::print;

/// The daemon said no.
pub(super) const REFUSED: u8 = 1;
/// There is no answer, or the daemon would not start. Bad usage has this status too.
pub(super) const NO_ANSWER: u8 = 2;

/// An error is printed, and exits with [`NO_ANSWER`].
pub(super) type Exit = Result<ExitCode, Box<dyn Error>>;

pub(super) fn done_if(done: bool) -> ExitCode {
    if done { ExitCode::SUCCESS } else { REFUSED.into() }
}

/// A reader that has seen enough, such as `head`, is no error.
pub(super) fn write_out(text: impl AsRef<[u8]>) -> io::Result<()> {
    match io::stdout().write_all(text.as_ref()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub(super) fn complain(error: &dyn Display) {
    remark(&format!("error: {error}"));
}

/// Tells the person something that is no part of the output.
pub(super) fn remark(text: &str) {
    _ = io::stderr().write_all(print::lines(text, "").as_bytes());
}
