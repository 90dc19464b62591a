//! What the runs showed of one runtime. It is kept, so that one row can be measured again without the others.

use std::{collections::BTreeMap, path::PathBuf};

use inbox_conformance::{
    Check, Report, RuleStatus, RunStatus,
    protocol::{Feature, Level, Param, Profile, RuleId},
};
use serde::{Deserialize, Serialize};

use crate::{Result, catalog::Runtime, files};

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub version: String,
    pub profiles: Vec<Profile>,
    #[serde(default)]
    pub features: Vec<Feature>,
    pub changed_params: BTreeMap<Param, u64>,
    /// How many of the suite's scenarios applied to it.
    pub scenarios: u64,
    pub seeds: u64,
    /// The rules of its profiles and features.
    pub rules: BTreeMap<RuleId, Cell>,
}

/// How one rule fared.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cell {
    Passed,
    Shimmed,
    NotExercised,
    Broken { scenarios: Vec<String>, seeds: Vec<u64> },
}

impl Record {
    /// Fails, with the cause, if the reports are no verdict on the runtime's rules.
    pub fn new(suite: &Report, seeds: &Report) -> Result<Self> {
        check_is_verdict(suite)?;
        check_is_verdict(seeds)?;
        let node = suite.nodes.first().ok_or("the report names no node")?;
        let cell = |rule: RuleId| {
            let either =
                |status| [suite, seeds].iter().any(|report| report.all_rules[&rule].status == status);
            if either(RuleStatus::Failed) {
                let seeds =
                    runs_breaking(seeds, rule).filter_map(|name| name.strip_prefix("seed-")?.parse().ok());
                let scenarios = runs_breaking(suite, rule).map(str::to_owned).collect();
                Cell::Broken { scenarios, seeds: seeds.collect() }
            } else if either(RuleStatus::Shimmed) {
                Cell::Shimmed
            } else if either(RuleStatus::Passed) {
                Cell::Passed
            } else {
                Cell::NotExercised
            }
        };
        let declared = suite.all_rules.iter().filter(|(_, result)| result.status != RuleStatus::NotDeclared);
        Ok(Self {
            version: node.version.clone(),
            profiles: node.profiles.clone(),
            features: node.features.clone(),
            changed_params: node.changed_params.clone(),
            scenarios: suite.passed + suite.failed,
            seeds: seeds.passed + seeds.failed,
            rules: declared.map(|(&rule, _)| (rule, cell(rule))).collect(),
        })
    }

    pub fn load(runtime: Runtime) -> Result<Self> {
        let path = path_of(runtime);
        let record = serde_json::from_str(&files::read(&path)?);
        Ok(record.map_err(|error| format!("{}: {error}", path.display()))?)
    }

    pub fn save(&self, runtime: Runtime) -> Result {
        files::write(&path_of(runtime), &(serde_json::to_string_pretty(self)? + "\n"))
    }

    pub fn broken(&self) -> impl Iterator<Item = RuleId> {
        self.rules.iter().filter(|(_, cell)| matches!(cell, Cell::Broken { .. })).map(|(&rule, _)| rule)
    }

    /// The word for `rule` in the scorecard, if the runtime is judged on it.
    pub fn word(&self, rule: RuleId) -> Option<&'static str> {
        Some(match self.rules.get(&rule)? {
            Cell::Passed => "holds",
            Cell::Shimmed => "shimmed",
            Cell::NotExercised => "not exercised",
            Cell::Broken { .. } if rule.level() == Level::Must => "fails",
            Cell::Broken { .. } => "warns",
        })
    }

    /// Prints how this differs from `kept`, and says whether their rows are the same. The runs that break
    /// a rule are no part of a row, since they change with the suite and the seeds.
    pub fn compare(&self, kept: &Self) -> bool {
        for rule in RuleId::ALL.iter().filter(|rule| self.rules.get(rule) != kept.rules.get(rule)) {
            let [was, is] = [kept, self].map(|record| serde_json::json!(record.rules.get(rule)));
            eprintln!("  {rule} was {was}, and is now {is}");
        }
        if self.version != kept.version {
            eprintln!("  the version was {}, and is now {}", kept.version, self.version);
        }
        self.version == kept.version && RuleId::ALL.iter().all(|&rule| self.word(rule) == kept.word(rule))
    }
}

fn path_of(runtime: Runtime) -> PathBuf {
    runtime.folder().join("record.json")
}

fn runs_breaking(report: &Report, rule: RuleId) -> impl Iterator<Item = &str> {
    report
        .runs
        .iter()
        .filter(move |run| run.broke.contains(&Check::from(rule)))
        .map(|run| run.scenario.as_str())
}

/// WIRE-1 is the adapter's to keep, so its breach says that the runtime hung or died, not how it treats mail.
fn check_is_verdict(report: &Report) -> Result {
    let is_about_mail = |check: Check| check.rule().is_some_and(|rule| rule != RuleId::Wire1);
    let mut breaches = report.violations.iter().filter(|violation| violation.rule != Check::Covers);
    if let Some(violation) = breaches.find(|violation| !is_about_mail(violation.rule)) {
        return Err(violation.to_string().into());
    }
    match report.runs.iter().find(|run| run.status == RunStatus::Undecided) {
        Some(run) => {
            Err(format!("{}: {}", run.scenario, run.reason.as_deref().unwrap_or("undecided")).into())
        }
        None => Ok(()),
    }
}
