//! Serves a lawful node or a mutant over the adapter protocol.

use std::{
    io::{self, Write},
    mem,
    process::ExitCode,
};

use clap::Parser;
use inbox_mutants::{Lawful, Mutant};
use inbox_protocol::open::serve;
use serde_json::{Value, json};

/// Serves a lawful node or a mutant on standard input and output.
#[derive(Parser)]
struct Arguments {
    /// A name from `cargo xtask lawful --list` or `cargo xtask mutants --list`, or `drawn-SEED`, `featured-SEED` or `peer-SEED`.
    name: String,
    /// Write `null` for every absent field, and add an unknown field to every object.
    #[arg(long)]
    noisy: bool,
}

fn main() -> ExitCode {
    let Arguments { name, noisy } = Arguments::parse();
    let lawful = Lawful::named(&name).map(|node| node.on_disk());
    let Some(mut node) = lawful.or_else(|| Mutant::named(&name).map(|node| node.on_disk())) else {
        eprintln!(
            "no node is named {name:?}; `cargo xtask lawful --list` and `mutants --list` give the names"
        );
        return ExitCode::from(2);
    };
    let output: Box<dyn Write> = if noisy { Box::new(Noisy(Vec::new())) } else { Box::new(io::stdout()) };
    match serve(node.as_mut(), io::stdin().lock(), output) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// Collects a reply, and writes it with noise when it is flushed.
struct Noisy(Vec<u8>);

impl Write for Noisy {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut reply = serde_json::from_slice(&mem::take(&mut self.0))?;
        add_noise(&mut reply);
        write!(io::stdout(), " {reply} \r\n")
    }
}

/// Every field that some object may lack. On the other objects they are unknown fields.
const OPTIONAL: [&str; 19] = [
    "next_tick_ms",
    "params",
    "shimmed",
    "slack_ms",
    "detail",
    "message_id",
    "expiry",
    "caller",
    "source",
    "importance",
    "notify",
    "in_reply_to",
    "notice",
    "features",
    "steer",
    "expires_in_ms",
    "bounce_to",
    "undelivered",
    "from",
];

fn add_noise(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(add_noise),
        // What was carried in has its noise already.
        Value::Object(fields) if !fields.contains_key("noise") => {
            fields.values_mut().for_each(add_noise);
            for name in OPTIONAL {
                fields.entry(name).or_insert(Value::Null);
            }
            fields.insert("noise".into(), json!([1.5, {"type": "offer"}]));
        }
        _ => {}
    }
}
