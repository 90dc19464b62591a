//! The worked exchanges of `docs/adapter-guide.md` are what the Python node does, and are lawful.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    sync::Arc,
};

use inbox_oracle::Oracle;
use inbox_protocol::Params;
use serde_json::{Value, json};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

struct PythonNode {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl PythonNode {
    fn start() -> Self {
        let mut process = Command::new("python3")
            .arg(Path::new(REPOSITORY).join("adapters/python/adapter.py"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("python3 is on PATH");
        Self { replies: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn ask(&mut self, input: &Value) -> Value {
        writeln!(self.process.stdin.as_mut().unwrap(), "{input}").unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap()
    }
}

impl Drop for PythonNode {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// Whether `shown` is `whole` with some fields left out.
fn abridges(shown: &Value, whole: &Value) -> bool {
    match (shown, whole) {
        (Value::Object(fields), _) => fields.iter().all(|(name, value)| abridges(value, &whole[name])),
        (Value::Array(shown), Value::Array(whole)) => {
            shown.len() == whole.len() && shown.iter().zip(whole).all(|(shown, whole)| abridges(shown, whole))
        }
        _ => shown == whole,
    }
}

fn replay(exchange: &str) {
    let folder = tempfile::tempdir().unwrap();
    let mut nodes = BTreeMap::new();
    let mut oracle = Oracle::default();
    let mut lines = exchange.lines().filter(|line| !line.starts_with('#'));
    while let Some(line) = lines.next() {
        let (machine, input) = line.split_once("> ").unwrap();
        let mut input: Value = serde_json::from_str(input).unwrap();
        let shown = lines.next().and_then(|line| line.strip_prefix(&format!("{machine}< "))).unwrap();
        let shown: Value = serde_json::from_str(shown).unwrap();
        if input["type"] == "init" {
            let data_dir = folder.path().join(machine);
            fs::create_dir_all(&data_dir).unwrap();
            input["protocol"] = json!(1);
            input["machine"] = json!(machine);
            input["data_dir"] = json!(data_dir);
            input["params"] = json!(Params::default());
            nodes.insert(machine, PythonNode::start());
        }

        let reply = nodes.get_mut(machine).unwrap().ask(&input);
        assert!(abridges(&shown, &reply), "after {line}\nthe guide has {shown}\nthe node said {reply}");
        assert_eq!(shown["next_tick_ms"], reply["next_tick_ms"], "the timer after {line}");
        let event =
            json!({"at_ms": 0, "event": "exchange", "machine": machine, "input": input, "reply": reply});
        oracle.observe(&Arc::new(serde_json::from_value(event).unwrap()));
    }
    let findings = oracle.finish().findings;
    assert!(findings.is_empty(), "{findings:#?}");
}

#[test]
fn the_worked_exchanges_are_true_and_lawful() {
    let guide = fs::read_to_string(Path::new(REPOSITORY).join("docs/adapter-guide.md")).unwrap();
    let blocks = guide.split("```text\n").skip(1).filter_map(|rest| rest.split_once("```"));
    let exchanges: Vec<&str> = blocks.map(|(block, _)| block).collect();
    assert_eq!(exchanges.len(), 3);
    exchanges.into_iter().for_each(replay);
}
