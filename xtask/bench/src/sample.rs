//! What one piece of work cost.

use std::{
    env,
    ops::Add,
    process::{Command, Stdio},
    time::Instant,
};

use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};
use serde::{Deserialize, Serialize};

use crate::{Fallible, work::Work};

const MAX_RSS_UNIT: f64 = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Sample {
    /// In seconds, user and system, with that of the processes that it started.
    pub cpu: f64,
    /// In seconds.
    pub wall: f64,
    /// The most resident memory that this process has had, in bytes.
    pub peak: f64,
    /// How many inputs the nodes had.
    pub inputs: u64,
}

impl Sample {
    /// Times `work`, which returns how many inputs the nodes had.
    pub fn of(work: impl FnOnce() -> Fallible<u64>) -> Fallible<Self> {
        let (cpu, start) = (cpu_seconds()?, Instant::now());
        let inputs = work()?;
        Ok(Self {
            wall: start.elapsed().as_secs_f64(),
            cpu: cpu_seconds()? - cpu,
            peak: getrusage(UsageWho::RUSAGE_SELF)?.max_rss() as f64 * MAX_RSS_UNIT,
            inputs,
        })
    }

    /// Measures `work` in a new process, so that its peak memory is its own.
    pub fn apart(work: Work) -> Fallible<Self> {
        let json = serde_json::to_string(&work)?;
        let output =
            Command::new(env::current_exe()?).args(["work", &json]).stderr(Stdio::inherit()).output()?;
        if !output.status.success() {
            return Err(format!("the work {json} ended with {}", output.status).into());
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    pub fn scaled(self, by: f64) -> Self {
        Self { cpu: self.cpu * by, wall: self.wall * by, ..self }
    }

    /// Of each figure apart. There must be a sample.
    pub fn median(samples: &[Self]) -> Self {
        let median = |figure: fn(&Self) -> f64| {
            let mut figures = Vec::from_iter(samples.iter().map(figure));
            figures.sort_by(f64::total_cmp);
            figures[figures.len() / 2]
        };
        Self {
            cpu: median(|it| it.cpu),
            wall: median(|it| it.wall),
            peak: median(|it| it.peak),
            ..samples[0]
        }
    }
}

impl Add for Sample {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { cpu: self.cpu + other.cpu, wall: self.wall + other.wall, ..self }
    }
}

fn cpu_seconds() -> Fallible<f64> {
    let mut total = 0;
    for who in [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN] {
        let usage = getrusage(who)?;
        total += (usage.user_time() + usage.system_time()).num_microseconds();
    }
    Ok(total as f64 / 1e6)
}
