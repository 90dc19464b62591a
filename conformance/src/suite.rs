//! A list of scenarios: the embedded ones, or those in files.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use glob::{Pattern, PatternError};
use inbox_protocol::RuleId;
use inbox_simulator::Twist;
use walkdir::{DirEntry, WalkDir};

use crate::{FileError, Scenario, scenario_file::from_yaml, smoke, suggest::did_you_mean, yaml};

/// Scenarios with distinct ids, in a fixed order.
#[derive(Clone, Debug)]
pub struct Suite {
    scenarios: Vec<Scenario>,
    /// Where each id comes from, unless it is embedded.
    files: BTreeMap<String, PathBuf>,
    /// It has every embedded scenario, so what it does not find is not there to be found.
    pub(crate) whole: bool,
    pub(crate) thorough: bool,
    /// It is the sample of `--smoke`.
    pub(crate) is_sample: bool,
}

/// A filter that selects no scenario.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FilterError {
    /// It is not a glob.
    #[error("the filter `{0}` is not a glob: {1}")]
    Malformed(String, String),
    /// No id matches it.
    #[error("no scenario's id matches the filter `{filter}`{hint}")]
    NoMatch {
        /// The filter.
        filter: String,
        /// The end of the sentence, which says what was probably meant.
        hint: String,
    },
    /// No scenario has this rule under `covers`.
    #[error("no scenario of the selection has {0} under `covers`")]
    Uncovered(RuleId),
}

impl Suite {
    /// The contract's own suite.
    pub fn embedded() -> Self {
        Self {
            scenarios: embedded().map(|(scenario, _)| scenario).collect(),
            files: BTreeMap::new(),
            whole: true,
            thorough: false,
            is_sample: false,
        }
    }

    /// Reads files, and every `*.yaml` and `*.yml` under folders.
    pub fn load(paths: &[impl AsRef<Path>]) -> Result<Self, FileError> {
        let mut suite = Self {
            scenarios: Vec::new(),
            files: BTreeMap::new(),
            whole: false,
            thorough: false,
            is_sample: false,
        };
        let mut seen = BTreeSet::new();
        for path in paths {
            for file in files_under(path.as_ref())? {
                if seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
                    suite.add(file)?;
                }
            }
        }
        Ok(suite)
    }

    fn add(&mut self, file: PathBuf) -> Result<(), FileError> {
        let scenario = from_yaml(&file.display().to_string(), &yaml::read(&file)?)?;
        if let Some(other) = self.files.get(&scenario.id) {
            let cause = format!("the id `{}` is already that of {}", scenario.id, other.display());
            return Err(FileError::new(file.display(), cause));
        }
        self.files.insert(scenario.id.clone(), file);
        self.scenarios.push(scenario);
        Ok(())
    }

    /// The scenarios whose id matches `glob`. There must be one.
    pub fn filter(self, glob: &str) -> Result<Self, FilterError> {
        self.filter_any(&[glob])
    }

    /// The scenarios whose id matches one of `globs`, each of which must match some.
    pub(crate) fn filter_any(mut self, globs: &[impl AsRef<str>]) -> Result<Self, FilterError> {
        let patterns = globs.iter().map(|glob| self.pattern(glob.as_ref())).collect::<Result<Vec<_>, _>>()?;
        if !patterns.is_empty() {
            self.retain(|_, scenario| patterns.iter().any(|pattern| pattern.matches(&scenario.id)));
        }
        Ok(self)
    }

    /// The scenarios that cover one of `rules`, each of which must have some. With no rules, all.
    pub fn covering(mut self, rules: &[RuleId]) -> Result<Self, FilterError> {
        let is_uncovered = |&&rule: &&RuleId| !self.scenarios.iter().any(|it| it.covered().contains(&rule));
        if let Some(&rule) = rules.iter().find(is_uncovered) {
            return Err(FilterError::Uncovered(rule));
        }
        self.retain(|_, scenario| rules.is_empty() || scenario.covered().iter().any(|it| rules.contains(it)));
        Ok(self)
    }

    fn pattern(&self, glob: &str) -> Result<Pattern, FilterError> {
        let malformed = |error: PatternError| FilterError::Malformed(glob.into(), error.msg.into());
        let pattern = Pattern::new(glob).map_err(malformed)?;
        let ids = || self.scenarios.iter().map(|scenario| scenario.id.as_str());
        if ids().any(|id| pattern.matches(id)) {
            return Ok(pattern);
        }
        let hint = if ids().any(|id| id.contains(glob)) {
            format!("; did you mean `*{glob}*`?")
        } else if RuleId::from_id(glob).is_some() {
            "; that is a rule, and --rule selects the scenarios that cover it".into()
        } else {
            did_you_mean(glob, ids())
        };
        Err(FilterError::NoMatch { filter: glob.into(), hint })
    }

    /// Keeps the scenarios that `keep` accepts, given each with its position.
    pub(crate) fn retain(&mut self, keep: impl Fn(usize, &Scenario) -> bool) {
        let (before, mut positions) = (self.scenarios.len(), 0..);
        self.scenarios.retain(|scenario| positions.next().is_some_and(|position| keep(position, scenario)));
        self.whole &= self.scenarios.len() == before;
    }

    /// Has every scenario replayed under every twist, but for the largest crowds, which go to a share of them.
    #[must_use]
    pub fn thorough(self) -> Self {
        Self { thorough: true, ..self }
    }

    /// The twists under which `scenario` is replayed. Some embedded scenarios always have a few.
    pub fn twists_of(&self, scenario: &Scenario) -> Vec<Twist> {
        let has_usual = self.file_of(scenario).is_none() && !self.is_sample;
        let usual = inbox_scenarios::twists_of(&scenario.id);
        // What a sample finds, the whole suite must find too.
        let best = smoke::best_twist(&scenario.id).map(Twist::name);
        let is_given = |twist: &Twist| {
            (has_usual && (usual.contains(&twist.name()) || best == Some(twist.name())))
                || (self.thorough && twist.is_for(scenario))
        };
        Twist::ALL.iter().copied().filter(is_given).collect()
    }

    /// The scenarios.
    pub fn scenarios(&self) -> &[Scenario] {
        &self.scenarios
    }

    pub(crate) fn file_of(&self, scenario: &Scenario) -> Option<&Path> {
        self.files.get(&scenario.id).map(PathBuf::as_path)
    }
}

/// Each embedded scenario, with its text.
pub(crate) fn embedded() -> impl Iterator<Item = (Scenario, &'static str)> {
    inbox_scenarios::files().map(|(file, text)| {
        (
            from_yaml(file, text).unwrap_or_else(|error| panic!("an embedded scenario is invalid: {error}")),
            text,
        )
    })
}

/// Whether `path` is named like a scenario file.
pub(crate) fn is_yaml(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("yaml") || it.eq_ignore_ascii_case("yml"))
}

fn files_under(path: &Path) -> Result<Vec<PathBuf>, FileError> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_shown =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
    {
        let entry = entry.map_err(|error| FileError::new(path.display(), error))?;
        if entry.file_type().is_file() && is_yaml(entry.path()) {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        return Err(FileError::new(path.display(), "this folder has no *.yaml or *.yml file"));
    }
    Ok(files)
}
