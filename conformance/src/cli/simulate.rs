//! `simulate`: runs made from seeds, and the shrinking of those that fail.

use std::{
    error::Error,
    fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use clap::ArgGroup;
use inbox_protocol::Rule;

use super::{
    Outcome,
    judging::{Judging, write_file},
    nodes::{Nodes, positive_duration},
    terminal,
    watch::Watch,
};
use crate::{Budget, Check, FileError, Harness, Report, ShrunkFile, tally::Policy, to_yaml};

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
        let harness = self.nodes.harness(policy)?;
        if let Some(folder) = &self.out {
            fs::create_dir_all(folder).map_err(|error| FileError::new(folder.display(), error))?;
        }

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
        let mut failures: Vec<(Rule, u64)> = Vec::new();
        for violation in report.violations.iter().filter(|violation| violation.fails(report.strict)) {
            if let (Check::Rule(rule), Some(seed)) = (violation.rule, violation.seed)
                && failures.iter().all(|(earlier, _)| *earlier != rule)
            {
                failures.push((rule, seed));
            }
        }
        let Some(folder) = &self.out else {
            let advice = "with --out DIR, failing seeds are cut down to short scenarios";
            return report.notes.extend(failures.first().map(|_| advice.to_owned()));
        };
        let began = Instant::now();
        for (index, &(rule, seed)) in failures.iter().enumerate() {
            // Each gets an equal share of what is left.
            let time = self.shrink_time.saturating_sub(began.elapsed()) / (failures.len() - index) as u32;
            match self.shrink(harness, seed, rule, Budget { time, ..Budget::default() }, folder) {
                Ok(shrunk) => report.shrunk.push(shrunk),
                Err(error) => report.notes.push(format!("seed {seed} was not shrunk: {error}")),
            }
        }
    }

    fn shrink(
        &self,
        harness: &Harness,
        seed: u64,
        rule: Rule,
        budget: Budget,
        folder: &Path,
    ) -> Result<ShrunkFile, Box<dyn Error>> {
        let generated = harness.generate(seed);
        terminal::log(format_args!("shrinking seed {seed} ({rule}) from {} steps", generated.steps.len()));
        let bar = terminal::progress_bar(None, "tries");
        let shrunk = harness.shrink(&generated, rule, budget, |best| {
            bar.set_message(format!("- down to {} steps", best.scenario.steps.len()));
            bar.inc(1);
        });
        let mut scenario = shrunk.scenario;
        scenario.id = format!("seed-{seed}-{}", rule.as_str().to_lowercase());
        scenario.about = format!("Cut down from seed {seed}, in which a node broke {rule}.");
        let confirmed = harness.run(&scenario).breaks(rule);
        terminal::halt_if_interrupted();
        if !confirmed {
            return Err(
                format!("it does not break {rule} every time, so the node is not deterministic").into()
            );
        }
        let (path, yaml) = (folder.join(format!("{}.yaml", scenario.id)), to_yaml(&scenario));
        write_file(&path, |path| fs::write(path, &yaml))?;
        let file = path.display().to_string();
        Ok(ShrunkFile {
            seed,
            rule,
            steps_before: generated.steps.len(),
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
