//! `adapter`: a driver behind the adapter protocol.

use std::{ffi::OsString, io, process::ExitCode, time::Duration};

use inbox_driver::{AsAdapter, DriverCommand};
use inbox_simulator::process::{DEFAULT_REPLY_TIMEOUT, Stream};
use inbox_view::escape;

use super::{Outcome, duration::positive_duration, terminal};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The real time that the driver has for each answer, and its runtime for a model call [default: 10s]
    #[arg(long, value_name = "DURATION", value_parser = positive_duration)]
    reply_timeout: Option<Duration>,
    /// The command that starts the driver
    #[arg(last = true, required = true, value_name = "DRIVER", value_hint = clap::ValueHint::CommandName)]
    driver: Vec<OsString>,
}

pub(super) fn run(args: Args) -> Outcome {
    terminal::clean_up_on_interrupt()?;
    let driver = DriverCommand::new(&args.driver[0], &args.driver[1..])
        .reply_timeout(args.reply_timeout.unwrap_or(DEFAULT_REPLY_TIMEOUT))
        .tap(|stream, line| {
            if stream == Stream::Log {
                terminal::log(format_args!("{}", escape(line)));
            }
        });
    inbox_protocol::serve(&mut AsAdapter::new(driver), io::stdin().lock(), io::stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}
