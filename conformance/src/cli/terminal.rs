//! Standard output and error, progress bars, and Ctrl-C.

use std::{
    fmt::Display,
    io::{self, Write},
    process,
    sync::Mutex,
};

use anstyle::AnsiColor;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const INTERRUPTED: i32 = 130;

/// Held from an interrupt until the process is gone.
static EXITING: Mutex<()> = Mutex::new(());

/// Writes to standard output, with colour where it is wanted.
pub(super) fn print(text: impl Display) -> io::Result<()> {
    write(anstream::stdout().lock(), text)
}

/// Writes to standard output what a program is to read. Taking out colour would take other bytes too.
pub(super) fn print_data(text: impl Display) -> io::Result<()> {
    write(io::stdout().lock(), text)
}

/// A reader that has left is no error.
fn write(mut out: impl Write, text: impl Display) -> io::Result<()> {
    match out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Writes a line to standard error, whose failure there is nobody to tell of.
pub(super) fn log(line: impl Display) {
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

pub(super) fn print_error(error: &impl Display) {
    let red = AnsiColor::Red.on_default().bold();
    let text = error.to_string();
    let lines = Vec::from_iter(text.lines().map(inbox_view::escape));
    log(format_args!("{red}error:{red:#} {}", lines.join("\n")));
}

/// Shows on a terminal alone, and goes when it is dropped.
pub(super) fn progress_bar(length: Option<u64>, unit: &'static str) -> ProgressBar {
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "{bar:30} {pos}/{len} {prefix}, {eta} left {msg}"),
        None => (ProgressBar::no_length(), "{spinner} {pos} {prefix} in {elapsed} {msg}"),
    };
    let style = ProgressStyle::with_template(template).expect("both templates are valid");
    bar.with_style(style).with_prefix(unit).with_finish(ProgressFinish::AndClear)
}

/// Adapters are in process groups of their own, where Ctrl-C does not reach them.
pub(super) fn clean_up_on_interrupt() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        let _exiting = EXITING.lock();
        inbox_simulator::process::clean_up();
        process::exit(INTERRUPTED)
    })
}

/// Never returns after an interrupt: nodes that it killed must not be reported as broken.
pub(super) fn halt_if_interrupted() {
    drop(EXITING.lock());
}
