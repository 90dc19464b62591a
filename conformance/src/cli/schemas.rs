//! `schemas`: a JSON Schema for each format, made from the types that read and write it.

use std::{fs, path::PathBuf, process::ExitCode};

use inbox_driver::wire;
use inbox_protocol::open::{Event, Input, Reply, TraceHeader};
use schemars::{JsonSchema, Schema, generate::SchemaSettings};

use super::{Outcome, files::write_file};
use crate::{Baseline, Report, Scenario};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder
    dir: PathBuf,
}

/// One line of a trace file: the header, and then events.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum TraceLine {
    Header(TraceHeader),
    Event(Box<Event>),
}

pub(super) fn run(args: Args) -> Outcome {
    // Draft 7 is the newest that every common editor knows.
    let read = SchemaSettings::draft07();
    let schemas = [
        ("input", schema::<Input>(&read)),
        ("reply", schema::<Reply>(&read)),
        ("driver-call", wire::call_schema(read.clone().into_generator())),
        ("driver-answer", wire::answer_schema(read.clone().into_generator())),
        ("scenario", schema::<Scenario>(&read)),
        ("trace", schema::<TraceLine>(&read)),
        ("baseline", schema::<Baseline>(&read)),
        ("report", schema::<Report>(&read.clone().for_serialize())),
    ];
    for (name, schema) in schemas {
        let text = format!("{:#}\n", schema.as_value());
        write_file(&args.dir.join(format!("{name}.schema.json")), |path| fs::write(path, text))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn schema<T: JsonSchema>(settings: &SchemaSettings) -> Schema {
    settings.clone().into_generator().into_root_schema_for::<T>()
}
