//! Which scenarios failed the last time that this node was judged from this folder. It is only a cache: whatever
//! goes wrong with it, the suite runs in its own order.

use std::{collections::BTreeSet, env, fs, path::PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::files::write_file;
use crate::{Report, RunStatus, recording::hexadecimal};

const VERSION: u32 = 1;

#[derive(Default)]
pub(super) struct LastFailures {
    file: Option<PathBuf>,
    ids: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    failed: BTreeSet<String>,
}

impl LastFailures {
    /// `nodes`: the commands that start them.
    pub fn load(nodes: &str) -> Self {
        let name = hexadecimal(&Sha256::digest(format!("{:?} {nodes}", env::current_dir().ok())));
        let folder = etcetera::choose_base_strategy().ok().map(|it| it.cache_dir().join("inbox-conformance"));
        let file = folder.map(|folder| folder.join(format!("{name}.json")));
        let stored =
            file.as_ref().and_then(|file| serde_json::from_slice::<Stored>(&fs::read(file).ok()?).ok());
        Self { file, ids: stored.filter(|it| it.version == VERSION).map(|it| it.failed).unwrap_or_default() }
    }

    pub fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    /// A scenario that did not run stays as it was.
    pub fn update(self, report: &Report) {
        let Some(file) = self.file else { return };
        let mut failed = self.ids;
        for run in &report.runs {
            _ = match run.status {
                RunStatus::Failed => failed.insert(run.scenario.clone()),
                _ => failed.remove(&run.scenario),
            };
        }
        if failed.is_empty() {
            _ = fs::remove_file(file);
        } else {
            let text = serde_json::json!(Stored { version: VERSION, failed }).to_string();
            _ = write_file(&file, |file| fs::write(file, text));
        }
    }
}
