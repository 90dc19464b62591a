//! `schemas`: a JSON Schema for each format, made from the types that read and write it.

use std::{fs, path::PathBuf, process::ExitCode};

use inbox_driver::wire;
use inbox_protocol::open::{Address, Event, Input, Reply, TraceHeader, Undelivered};
use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde_json::Value;

use super::{Outcome, files::write_file};
use crate::{Baseline, Report, Scenario};

const MESSAGE_FIELDS: &str = "/definitions/Message/properties";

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

/// What features add to a message. The parser keeps these among a message's unknown fields.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct FeatureFields {
    /// With `steer`: it may enter a running turn.
    steer: Option<bool>,
    /// With `deadline`: the time that it had left when its carry began.
    expires_in_ms: Option<u64>,
    /// With `bounce`: the session to tell if it does not get through.
    bounce_to: Option<Address>,
    /// With `bounce`, in a notice that is one: why the message did not get through.
    undelivered: Option<Undelivered>,
    /// With `sender`: the session that sent it.
    from: Option<Address>,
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
    let mut schema = settings.clone().into_generator().into_root_schema_for::<T>();
    if schema.pointer(MESSAGE_FIELDS).is_some() {
        let added = settings.clone().into_generator().into_root_schema_for::<FeatureFields>();
        for (into, from) in [(MESSAGE_FIELDS, "properties"), ("/definitions", "definitions")] {
            if let (Some(Value::Object(into)), Some(Value::Object(from))) =
                (schema.pointer_mut(into), added.get(from))
            {
                into.extend(from.clone());
            }
        }
    }
    schema
}
