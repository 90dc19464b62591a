//! Two ways for another program to own the model: JSON lines, and a folder.

use std::{
    collections::BTreeMap,
    fs::{self, OpenOptions},
    io::{self, Write},
    path::Path,
    sync::{Mutex, PoisonError},
    thread,
    time::Duration,
};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Call};
use crate::wire::Tool;

/// Calls that wait for a line to say what becomes of them.
#[derive(Default)]
pub struct HeldCalls(Mutex<Held>);

#[derive(Default)]
struct Held {
    count: u64,
    calls: BTreeMap<u64, Call>,
}

#[derive(Deserialize)]
struct Order {
    /// By default, the newest that is open.
    call: Option<u64>,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Action {
    Token,
    End { text: Option<String> },
    Tool { name: Option<String>, input: Option<Value> },
    Fail { status: Option<u16> },
}

impl HeldCalls {
    /// Holds `call`, and returns the line that tells of it.
    pub fn hold(&self, call: Call) -> Value {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        held.count += 1;
        let number = held.count;
        let line = json!({ "call": number, "session": call.session(), "texts": call.texts() });
        held.calls.retain(|_, call| call.is_open());
        held.calls.insert(number, call);
        line
    }

    /// Does what `line` says to one of the calls. The error says why it cannot.
    pub fn obey(&self, line: &str) -> Result<(), String> {
        let Order { call, action } = serde_json::from_str(line).map_err(|error| error.to_string())?;
        let calls = &mut self.0.lock().unwrap_or_else(PoisonError::into_inner).calls;
        let number =
            call.or_else(|| calls.iter().rfind(|(_, call)| call.is_open()).map(|(number, _)| *number));
        let (number, mut call) =
            number.and_then(|number| calls.remove_entry(&number)).ok_or("no such call is open")?;
        let mut refuse = |call, why: &str| {
            calls.insert(number, call);
            Err(why.to_owned())
        };
        match action {
            Action::End { text } => call.answer(&text.map_or(Answer::End, Answer::Say)),
            Action::Fail { status: None } => call.answer(&Answer::Fail),
            Action::Fail { status: Some(status @ 400..600) } => call.fail_with(status),
            Action::Fail { .. } => return refuse(call, "a failure's `status` is from 400 to 599"),
            Action::Tool { name: None, .. } if !call.is_plain() => {
                return refuse(call, "this format needs the tool's `name`");
            }
            Action::Tool { name, input } => {
                call.answer(&Answer::Tool(name.map(|name| Tool { name, input: input.unwrap_or(json!({})) })));
            }
            Action::Token => {
                call.first_token();
                calls.insert(number, call);
            }
        }
        Ok(())
    }
}

/// Adds the call's texts to `calls.jsonl` in `folder`, as one JSON array, and waits while a file `hold` is there.
/// If a file `fail` is there, it fails with the status in that. If a file `tool` is there, it removes it
/// and calls the tool with the `name` and `input` in that. Else it ends the turn with "heard: " and the last text.
pub fn answer_from_folder(folder: &Path, call: Call) -> io::Result<()> {
    let mut calls = OpenOptions::new().create(true).append(true).open(folder.join("calls.jsonl"))?;
    calls.write_all(format!("{}\n", json!(call.texts())).as_bytes())?;
    while call.is_open() && folder.join("hold").exists() {
        thread::sleep(Duration::from_millis(20));
    }
    match fs::read_to_string(folder.join("fail")).map(|status| status.trim().parse()) {
        Ok(Ok(status @ 400..600)) => call.fail_with(status),
        Ok(_) => call.answer(&Answer::Fail),
        Err(_) if folder.join("tool").exists() => {
            let tool = serde_json::from_slice(&fs::read(folder.join("tool"))?)?;
            fs::remove_file(folder.join("tool"))?;
            call.answer(&Answer::Tool(Some(tool)));
        }
        Err(_) => {
            let words = format!("heard: {}", call.texts().last().map_or("", String::as_str));
            call.answer(&Answer::Say(words));
        }
    }
    Ok(())
}
