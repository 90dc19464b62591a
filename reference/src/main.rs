//! The reference node, speaking the adapter protocol on standard input and output.

use std::{io, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use inbox_protocol::open::{Feature, Input, InputKind, Node, NodeError, OpenNode, Output, Reply, serve};
use inbox_reference::{Driver, MapStore, RedbStore};

/// The reference node of the inbox contract. It speaks the adapter protocol on standard input and
/// output: try `inbox-conformance run -- inbox-reference`.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Where to keep the mail
    #[arg(long, value_enum, default_value = "redb")]
    store: StoreKind,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Clone, Copy, ValueEnum)]
enum StoreKind {
    /// A file in the `data_dir` that `init` names
    Redb,
    /// This process, so a kill loses it. For measuring the pipe without the disk
    Memory,
}

#[derive(Subcommand)]
enum Command {
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Learns its folder from `init`.
#[derive(Default)]
struct OnDisk(Option<Driver<RedbStore>>);

impl OpenNode for OnDisk {
    fn answer(&mut self, input: &Input) -> Result<Reply, NodeError> {
        if let InputKind::Init(init) = &input.kind {
            self.0 = Some(Driver::new(RedbStore::in_folder(&init.data_dir)));
        }
        let driver =
            self.0.as_mut().ok_or_else(|| NodeError::new(inbox_reference::DriverError::NotStarted))?;
        let mut reply = driver.handle_open(input)?;
        // The core cannot know that its store is a file in `data_dir`.
        if let Some(Output::Ready(ready)) = reply.outputs.first_mut() {
            ready.features.push(Feature::Disk.to_string());
        }
        Ok(reply)
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if let Some(Command::Completions { shell }) = arguments.command {
        clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_BIN_NAME"), &mut io::stdout());
        return ExitCode::SUCCESS;
    }
    let mut node: Box<dyn Node> = match arguments.store {
        StoreKind::Redb => Box::new(OnDisk::default()),
        StoreKind::Memory => Box::new(Driver::new(MapStore::default())),
    };
    match serve(&mut *node, io::stdin().lock(), io::stdout().lock()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("inbox-reference: {error}");
            ExitCode::FAILURE
        }
    }
}
