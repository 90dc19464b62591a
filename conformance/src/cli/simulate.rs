//! `simulate`: runs made from seeds, and the shrinking of those that fail.

use std::{
    error::Error,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use clap::ArgGroup;
use inbox_protocol::RuleId;

use super::{
    Outcome,
    duration::positive_duration,
    files::make_folder,
    judging::Judging,
    nodes::Nodes,
    shrinking::{self, share_out, shrink_to_plainest},
    watch::Watch,
};
use crate::{Harness, Report, Shrunk, ShrunkFile, tally::Policy};

#[derive(clap::Args)]
#[group(skip)]
#[command(group = ArgGroup::new("which").args(["seed", "seeds", "duration"]).required(true).multiple(true))]
pub(super) struct Args {
    /// Run one seed, and print its timeline and the digest of its trace
    #[arg(long, value_name = "N", conflicts_with_all = ["seeds", "duration", "shard"])]
    seed: Option<u64>,
    /// Run the seeds from A up to B, which is left out. With --for, B need not be given
    #[arg(long, value_name = "A..B", value_parser = seed_range)]
    seeds: Option<RangeInclusive<u64>>,
    /// Begin no further seed after this much real time [default seeds: 0..]
    #[arg(long = "for", value_name = "DURATION", value_parser = positive_duration)]
    duration: Option<Duration>,
    /// For each broken rule, cut its lowest seed down to a short scenario in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The real time that all shrinking may take
    #[arg(long, value_name = "DURATION", default_value = "2m", value_parser = positive_duration)]
    shrink_time: Duration,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    nodes: Nodes,
}

pub(super) fn run(args: Args) -> Outcome {
    args.judging.conclude(|policy| args.judge(policy))
}

impl Args {
    fn judge(&self, policy: Policy) -> Result<Report, Box<dyn Error>> {
        let range = self.seed.map(|seed| seed..=seed).or(self.seeds.clone()).unwrap_or(0..=u64::MAX);
        if *range.end() == u64::MAX && self.seed.is_none() && self.duration.is_none() {
            return Err("a range of seeds without an end needs --for".into());
        }
        let seeds = range.skip(self.nodes.shard.index).step_by(self.nodes.shard.count);
        let count = seeds.size_hint().1.filter(|_| self.duration.is_none());
        let watch = Watch::new(&self.nodes, &self.judging, count.map(|count| count as u64))?;
        self.out.as_deref().map(make_folder).transpose()?;
        let harness = self.nodes.harness(policy)?;

        let (began, mut first_left_out) = (Instant::now(), None);
        let in_time = seeds.map_while(|seed| {
            if self.duration.is_some_and(|duration| began.elapsed() >= duration) {
                first_left_out.get_or_insert(seed);
            }
            first_left_out.is_none().then_some(seed)
        });
        let report = harness
            .batch(in_time, false, |seed| watch.play(&harness, &harness.generate(seed), |_| {}).seeded(seed));
        let mut report = watch.finish(report)?;
        report.notes.extend(first_left_out.map(|seed| format!("the time was up before seed {seed}")));
        for violation in &mut report.violations {
            let args = ["simulate", "--seed", &violation.seed.unwrap_or_default().to_string()];
            violation.repeat = Some(self.nodes.command_line(&args, self.judging.strict));
        }
        self.shrink_failures(&harness, &mut report);
        Ok(report)
    }

    fn shrink_failures(&self, harness: &Harness, report: &mut Report) {
        let mut failures: Vec<(RuleId, u64)> = Vec::new();
        for violation in report.violations.iter().filter(|violation| violation.fails(report.strict)) {
            if let (Some(rule), Some(seed)) = (violation.rule.rule(), violation.seed)
                && failures.iter().all(|(earlier, _)| *earlier != rule)
            {
                failures.push((rule, seed));
            }
        }
        let Some(folder) = &self.out else {
            let advice = "with --out DIR, failing seeds are cut down to short scenarios";
            return report.notes.extend(failures.first().map(|_| advice.to_owned()));
        };
        for (index, &(rule, seed), time) in share_out(self.shrink_time, &failures) {
            let (plainest, shrunk) = shrink_to_plainest(harness, &harness.generate(seed), rule, time);
            if plainest != rule {
                report
                    .notes
                    .push(format!("cut down, seed {seed} shows that its {rule} is a breach of {plainest}"));
                let has_a_file = report.all_shrunk.iter().any(|file| file.rule == plainest);
                if has_a_file || failures[index..].iter().any(|&(later, _)| later == plainest) {
                    continue;
                }
            }
            match self.save(harness, seed, plainest, shrunk, folder) {
                Ok(file) => report.add_shrunk(file),
                Err(error) => report.notes.push(format!("seed {seed} was not shrunk: {error}")),
            }
        }
    }

    fn save(
        &self,
        harness: &Harness,
        seed: u64,
        rule: RuleId,
        shrunk: Shrunk,
        folder: &Path,
    ) -> Result<ShrunkFile<RuleId>, Box<dyn Error>> {
        let mut scenario = shrunk.scenario;
        scenario.id = format!("seed-{seed}-{}", rule.as_str().to_lowercase());
        scenario.about = format!("Cut down from seed {seed}, in which a node broke {rule}.");
        let (path, yaml) = shrinking::save(harness, &scenario, rule, folder)?;
        let file = path.display().to_string();
        Ok(ShrunkFile {
            seed,
            rule,
            steps_before: harness.generate(seed).steps.len(),
            steps: scenario.steps.len(),
            complete: shrunk.complete,
            repeat: self.nodes.command_line(&["run", &file], self.judging.strict),
            file,
            yaml,
        })
    }
}

fn seed_range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let number = |text: &str| {
        text.trim().replace('_', "").parse::<u64>().map_err(|error| format!("`{text}`: {error}"))
    };
    let (start, end) = text.split_once("..").ok_or("expected A..B, as in 0..1000")?;
    match (number(start)?, Some(end).filter(|end| !end.is_empty()).map(number).transpose()?) {
        (start, None) => Ok(start..=u64::MAX),
        (start, Some(end)) if start < end => Ok(start..=end - 1),
        _ => Err("it holds no seed, since A..B leaves out B".into()),
    }
}
