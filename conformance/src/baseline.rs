//! Known failures: they do not fail a run, and they do when they are gone.

use std::path::Path;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{Check, FileError, Run, RunStatus, yaml};

const VERSION: u32 = 1;

/// A list of known failures.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    /// The format's version: 1.
    #[schemars(range(min = 1, max = VERSION))]
    version: u32,
    /// The failures.
    #[serde(default, deserialize_with = "list_or_nothing")]
    #[schemars(with = "Option<Vec<KnownFailure>>")]
    pub failures: Vec<KnownFailure>,
}

/// A failure that is accepted for now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct KnownFailure {
    /// The rule's id, or `expectation`, `covers` or `snapshot`.
    #[schemars(schema_with = "any_spelling")]
    pub rule: Check,
    /// A scenario's id. Without it and `seed`, the entry holds for every run.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("type" = ["string", "number", "boolean", "null"]))]
    pub scenario: Option<String>,
    /// A seed that shows it. The entry holds for every seed, since one fault fails many.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = u64::MAX))]
    pub seed: Option<u64>,
    /// With `scenario`: a twist that shows it. Only a run with that twist can show that it is gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("type" = ["string", "number", "boolean", "null"]))]
    pub twist: Option<String>,
    /// Why it is accepted.
    #[serde(deserialize_with = "reason")]
    #[schemars(pattern(r"\S"), extend("type" = ["string", "number", "boolean"]))]
    pub reason: String,
}

/// An editor offers the first form, and takes both.
fn any_spelling(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [generator.subschema_for::<Check>(), { "type": "string", "pattern": Check::spellings() }] })
}

/// Whoever deletes the last entry leaves `failures:` with nothing under it.
fn list_or_nothing<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<KnownFailure>, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

fn reason<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Option::<String>::deserialize(deserializer)?
        .filter(|reason| !reason.trim().is_empty())
        .ok_or_else(|| D::Error::custom("a known failure needs a reason"))
}

impl Default for Baseline {
    fn default() -> Self {
        Self { version: VERSION, failures: Vec::new() }
    }
}

impl Baseline {
    /// Reads a baseline file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        yaml::parse_versioned(&path.display().to_string(), &yaml::read(path)?, VERSION)
    }

    pub(crate) fn to_yaml(&self) -> String {
        serde_saphyr::to_string(self).expect("a baseline holds only strings and a number")
    }
}

/// What the runs so far have shown of one entry. Later variants outweigh earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Untried,
    Mended,
    StillFails,
}

/// Holds runs against a baseline.
pub(crate) struct Ledger {
    entries: Vec<(KnownFailure, Standing)>,
    learns: bool,
}

impl Ledger {
    /// With `learns`, each new failure becomes an entry.
    pub(crate) fn new(baseline: &Baseline, learns: bool) -> Self {
        let entries: Vec<_> =
            baseline.failures.iter().map(|entry| (entry.clone(), Standing::Untried)).collect();
        Self { entries, learns }
    }

    /// Marks the violations of `run` that are known.
    pub(crate) fn excuse(&mut self, run: &mut Run, strict: bool) {
        let judged = !matches!(run.status, RunStatus::Skipped | RunStatus::Undecided);
        for (entry, standing) in &mut self.entries {
            if !entry.applies_to(run) {
                continue;
            }
            let tested = match entry.rule.rule() {
                Some(rule) if entry.is_for_every_run() => run.coverage.of(rule) > 0,
                _ if entry.scenario.is_some() => {
                    judged && entry.twist.as_deref().is_none_or(|twist| run.twists.contains(&twist))
                }
                _ => judged && entry.seed.is_none_or(|seed| run.seed == Some(seed)),
            };
            if tested {
                *standing = Standing::Mended.max(*standing);
            }
            for violation in run.violations.iter_mut().filter(|violation| violation.answers_to(entry.rule)) {
                violation.known = Some(entry.reason.clone());
                *standing = Standing::StillFails;
            }
        }
        let new = run.violations.iter().find(|violation| violation.fails(strict));
        if let Some(violation) = new.filter(|_| self.learns) {
            let (rule, reason) = (violation.rule, violation.message.clone());
            let scenario = run.seed.is_none().then(|| run.name.clone());
            let entry = KnownFailure {
                rule,
                scenario,
                seed: run.seed,
                twist: violation.twist.map(String::from),
                reason,
            };
            self.entries.push((entry, Standing::StillFails));
            self.excuse(run, strict);
        }
    }

    /// The entries that now pass, and the baseline without them. Only the whole suite can show that
    /// an entry for every run passes.
    pub(crate) fn close(self, whole_suite: bool) -> (Vec<KnownFailure>, Baseline) {
        let (mut mended, mut rest) = (Vec::new(), Baseline::default());
        for (entry, standing) in self.entries {
            if standing != Standing::Mended || (entry.is_for_every_run() && !whole_suite) {
                rest.failures.push(entry);
            } else if entry.rule != Check::Covers {
                mended.push(entry);
            }
        }
        (mended, rest)
    }

    /// The scenarios that entries name, and that no run has judged.
    pub(crate) fn untried(&self) -> impl Iterator<Item = &str> {
        let untried = self.entries.iter().filter(|(_, standing)| *standing == Standing::Untried);
        untried.filter_map(|(entry, _)| entry.scenario.as_deref())
    }
}

impl KnownFailure {
    fn applies_to(&self, run: &Run) -> bool {
        match &self.scenario {
            Some(scenario) => *scenario == run.name,
            None => self.seed.is_none() || run.seed.is_some(),
        }
    }

    fn is_for_every_run(&self) -> bool {
        self.scenario.is_none() && self.seed.is_none()
    }

    /// Its rule, and where that is broken.
    pub(crate) fn title(&self) -> String {
        let seed = self.seed.map(|seed| format!("seed-{seed}"));
        format!(
            "{} in {}",
            self.rule,
            self.scenario.as_deref().or(seed.as_deref()).unwrap_or("every scenario")
        )
    }

    pub(crate) fn now_passes(&self) -> String {
        format!("{} now passes: take it out of the baseline, or run with --update-baseline", self.title())
    }
}
