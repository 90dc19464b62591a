//! The explanations of broken rules: the one part of the scorecard that is written, not measured.

use std::{path::Path, process::Command};

use inbox_conformance::protocol::RuleId;
use serde::Deserialize;
use serde_json::json;

use crate::{
    Result,
    catalog::{Runtime, output_of},
    files,
    record::{Cell, Record},
};

const FILES: [&str; 2] = ["adapters/supercode/differences.yaml", "adapters/agents/differences.yaml"];
const DIRECT: &str = "adapters/agents/direct";

/// Why some runtimes break one rule.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Difference {
    pub runtimes: Vec<String>,
    pub rule: RuleId,
    /// What happens, in one sentence.
    pub what: String,
    /// Whether it breaks only the rule's clause that is marked †.
    #[serde(default)]
    pub in_marked_clause: bool,
    /// The run to shrink, if the one with the fewest steps shows something else or is slow.
    pub from: Option<String>,
    /// Where the runtime's source shows it.
    pub source: Option<String>,
    /// Steps that show it without the harness.
    #[serde(default)]
    pub direct: Vec<String>,
}

pub struct Differences(pub Vec<Difference>);

impl Differences {
    pub fn load() -> Result<Self> {
        let mut all = Vec::new();
        for file in FILES {
            let listed = serde_saphyr::from_str::<Vec<Difference>>(&files::read(Path::new(file))?);
            all.extend(listed.map_err(|error| format!("{file}: {error}"))?);
        }
        for Difference { runtimes, rule, source, direct, .. } in &all {
            if let Some(name) =
                runtimes.iter().find(|&name| Runtime::all().all(|known| known.name() != *name))
            {
                return Err(format!("the difference on {rule} names `{name}`, which is no runtime").into());
            }
            if source.is_none() && direct.is_empty() {
                return Err(
                    format!("the difference on {rule} needs `source` or `direct` to confirm it").into()
                );
            }
        }
        all.sort_by_key(|difference| difference.rule);
        Ok(Self(all))
    }

    pub fn of(&self, runtime: Runtime) -> impl Iterator<Item = &Difference> {
        self.0.iter().filter(move |difference| difference.runtimes.contains(&runtime.name()))
    }

    /// Each broken rule has one explanation, and no other rule has any.
    pub fn check(&self, runtime: Runtime, record: &Record) -> Result {
        let explained = Vec::from_iter(self.of(runtime).map(|difference| difference.rule.as_str()));
        let broken = Vec::from_iter(record.broken().map(RuleId::as_str));
        if explained == broken {
            return Ok(());
        }
        let (name, broken, explained) = (runtime.name(), broken.join(", "), explained.join(", "));
        Err(format!("{name} breaks [{broken}], but differences.yaml explains [{explained}]").into())
    }

    /// A baseline file of the suite's failures, each with its explanation as the reason.
    pub fn baseline(&self, runtime: Runtime, record: &Record) -> Result<String> {
        let mut failures = Vec::new();
        for Difference { rule, what, .. } in self.of(runtime) {
            let Some(Cell::Broken { scenarios, .. }) = record.rules.get(rule) else { continue };
            failures.extend(scenarios.iter().map(|id| json!({"rule": rule, "scenario": id, "reason": what})));
        }
        Ok(serde_saphyr::to_string(&json!({"version": 1, "failures": failures}))?)
    }
}

impl Difference {
    /// The rule's id, with a † if what is broken goes beyond both designs.
    pub fn marked_rule(&self) -> String {
        let mark = if self.rule.is_extension() || self.in_marked_clause { " †" } else { "" };
        format!("{}{mark}", self.rule)
    }

    pub fn runtimes(&self) -> impl Iterator<Item = Runtime> {
        Runtime::all().filter(|runtime| self.runtimes.contains(&runtime.name()))
    }

    /// Runs the `direct` steps and keeps what they print, unless that is already kept for this version.
    pub fn confirm(&self, runtime: Runtime, record: &Record) -> Result {
        if self.direct.is_empty() {
            return Ok(());
        }
        let name = runtime.name();
        let args = Vec::from_iter([&name].into_iter().chain(&self.direct).map(String::as_str));
        let command = format!("$ {DIRECT} {}\n", shlex::try_join(args.iter().copied())?);
        let path = runtime.folder().join(format!("{}.txt", self.rule));
        let head = format!("{command}{name} {}\n", record.version);
        if files::read(&path).is_ok_and(|kept| kept.starts_with(&head)) {
            return Ok(());
        }
        eprintln!("{}: showing {} without the harness", runtime.name(), self.rule);
        let printed = output_of(Command::new(files::root().join(DIRECT)).args(args))?;
        files::write(&path, &(command + &printed))
    }
}
